"""What Skillyard offers to a skill's code."""

import os
from typing import Any

from .calls import SkillCallError, execute_skill

__all__ = ["SkillCallError", "SkillRefusal", "callback", "execute_skill", "fail", "ok", "pending"]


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


class Pending:
    """What pending() gives. Its type tells it from data."""

    def __init__(self, task_id: Any) -> None:
        self.task_id = "" if task_id is None else str(task_id)


def pending(task_id: Any) -> Pending:
    """Return this to finish later, by the callback. The manifest must set max_pending_sec."""
    return Pending(task_id)


def callback() -> dict[str, str]:
    """The "url" and the "token" with which whoever does the work finishes this call, once."""
    try:
        return {"url": os.environ["AGENT_SKILL_CALLBACK_URL"], "token": os.environ["AGENT_SKILL_CALLBACK_TOKEN"]}
    except KeyError:
        raise RuntimeError("there is no callback unless runtime_constraints.max_pending_sec is set") from None
