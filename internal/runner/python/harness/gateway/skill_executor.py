"""The module that skills in the spec-and-code layout import."""

from skillyard import SkillCallError, SkillRefusal, execute_skill

__all__ = ["SkillCallError", "SkillRefusal", "execute_skill"]
