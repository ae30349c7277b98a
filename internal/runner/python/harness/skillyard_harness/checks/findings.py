"""What the checks report, and where in the bundle an exception came from."""

import linecache
import os
import signal
import traceback
from typing import Any, NoReturn

from ..call import describe
from ..skill import Skill

Finding = dict[str, Any]


class OutOfTime(KeyboardInterrupt):
    """Neither a skill's "except Exception" nor a test runner swallows a KeyboardInterrupt."""


def finding(skill: Skill, rule: str, path: str, line: int, reason: str, fix: str, severity: str = "error") -> Finding:
    file = os.path.relpath(path, skill.root)
    return {"severity": severity, "rule": rule, "file": file, "line": max(line, 1), "reason": reason, "fix": fix}


def stop_after(seconds: float) -> None:
    """Interrupts the code where it is, which tells the author more than killing it would."""
    def interrupt(*_: object) -> NoReturn:
        raise OutOfTime

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)


def in_bundle(skill: Skill, path: str) -> bool:
    return os.path.realpath(path).startswith(os.path.realpath(skill.root) + os.sep) and os.path.exists(path)


def place_of(skill: Skill, error: BaseException, default: str, prefer_default: bool = False) -> tuple[str, int]:
    """The innermost of the bundle's lines that led to the error."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno or 1))
    places = [(path, line or 1) for path, line in places if in_bundle(skill, path)]
    preferred = [place for place in places if prefer_default and place[0] == default]
    return (preferred or places or [(default, 1)])[-1]


def source_line(path: str, line: int) -> str:
    return linecache.getline(path, line).strip()


def explain(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {str(error.msg).rstrip('.')}"
    return describe(error)


def missing_module(skill: Skill, path: str, line: int, name: str) -> Finding:
    return finding(skill, "missing-module", path, line, f"The module {name} is not there.",
                   "Add the package that provides it to requirements.txt, or add its file to the skill.")
