"""Wraps a skill's data with a status and metadata."""

from typing import Any, Optional

from skillyard import SkillRefusal

__all__ = ["SkillRefusal", "standardize_output"]


class StandardOutput(dict[str, Any]):
    """Its type tells it from data that happens to have the same keys."""


def standardize_output(
    status: str = "success",
    data: Any = None,
    error_code: Optional[str] = None,
    error_message: Optional[str] = None,
    metadata: Optional[dict[str, Any]] = None,
    task_id: Any = None,
) -> StandardOutput:
    """The status "error" refuses the call, and "pending" puts it off. metadata["units"] is the count to charge for."""
    output = StandardOutput(
        status=status, data=data, error_code=error_code, error_message=error_message, metadata=metadata or {}
    )
    if task_id is not None:
        output["task_id"] = task_id
    return output
