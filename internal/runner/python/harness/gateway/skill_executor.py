"""The module that skills in the spec-and-code layout import."""

from typing import Any

from skillyard import SkillRefusal

__all__ = ["SkillRefusal", "execute_skill"]


def execute_skill(skill_name: str, input_data: dict[str, Any]) -> Any:
    """Fails with the reason, which is clearer than an ImportError."""
    raise RuntimeError(f"this server does not let one skill call another ({skill_name})")
