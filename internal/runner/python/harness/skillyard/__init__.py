"""What Skillyard offers to a skill's code."""

from typing import Any


class SkillRefusal(Exception):
    """Raise this to decline a call with a code of your own. It is an answer, not a failure."""

    def __init__(self, code: str, message: str = "") -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message


def ok(data: Any = None) -> dict[str, Any]:
    """A success, for a skill in the parameters style."""
    return {"success": True, "data": data}


def fail(error: Any) -> dict[str, Any]:
    """A refusal, for a skill in the parameters style."""
    return {"success": False, "error": error}
