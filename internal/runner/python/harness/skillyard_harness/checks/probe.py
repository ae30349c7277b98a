"""Runs the health probe's command as a program."""

import os
import runpy
import sys
from typing import Any

from ..call import log_traceback
from ..script import log, run_captured
from ..skill import Skill
from .findings import OutOfTime, stop_after


def run(skill: Skill, request: dict[str, Any]) -> dict[str, Any]:
    probe = request["probe"]
    path = os.path.join(skill.root, probe.get("file", ""))
    sys.argv = [path, *probe.get("args", [])]

    def program() -> None:
        if "module" in probe:
            runpy.run_module(probe["module"], run_name="__main__", alter_sys=True)
        else:
            sys.path.insert(0, os.path.dirname(path))
            runpy.run_path(path, run_name="__main__")

    stop_after(request["seconds"])
    try:
        stop, printed = run_captured(program)
    except BaseException as error:
        log_traceback(error)
        return {"exit_code": 1, "timed_out": isinstance(error, OutOfTime)}
    finally:
        stop_after(0)
    log(printed)
    code = stop.code if stop and stop.code is not None else 0
    if not isinstance(code, int):
        log(f"{code}\n")
        code = 1
    return {"exit_code": code & 0xFF, "printed_expected": probe.get("stdout_contains", "") in printed}
