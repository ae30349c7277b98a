"""Helpers for skills in the manifest layout."""

from skillyard import SkillRefusal

__all__ = ["SkillRefusal"]
