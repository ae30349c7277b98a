"""Helpers for skills in the spec-and-code layout."""

from skillyard import SkillRefusal

__all__ = ["SkillRefusal"]
