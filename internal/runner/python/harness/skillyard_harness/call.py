"""One call, in its own forked process, from its set-up to its verdict."""

import importlib
import io
import json
import os
import sys
import traceback
from typing import Any, Callable, NoReturn

from skillyard import Pending, SkillCallError, SkillRefusal
from skillyard.calls import LINE

from . import limits
from .channel import DATA, INPUT, READY, SETUP, VERDICT, Channel
from .conventions import CONVENTIONS, keywords_for
from .fence import Fence
from .result import Broken, Result, decode, encode
from .skill import Skill

MAX_TEXT = 2000


def warm_up() -> None:
    """Does once, in the parent, what every child would otherwise do for itself."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Whole lines reach the log even if the call is killed.
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    for _ in range(64):  # Python rewrites code as it warms, which in a child would copy its pages.
        rehearse()


def rehearse() -> None:
    encode(keywords_for(encode, decode(bytearray(b'{"data": [1, 1.5, "a"]}'))))


def run(skill: Skill, fence: Fence, fd: int) -> NoReturn:
    channel = Channel(fd)
    try:
        fence.close()
        rehearse()  # A spare has time to copy the pages that its call will write.
        setup = decode(channel.receive(SETUP))
        for name, value in setup["variables"].items():
            os.environ[name] = value
        limits.apply(setup["limits"])
        channel.send(READY)
    except EOFError:  # A spare that was not needed.
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)

    pid = os.getpid()
    LINE.open(channel, pid)
    verdict, data = attempt(skill, channel, setup.get("task", ""), setup["limits"])
    for stream in (sys.stdout, sys.__stdout__, sys.__stderr__):
        try:
            if stream:
                stream.flush()
        except Exception:
            pass  # The skill closed or replaced it, which is no reason to lose its result.
    if os.getpid() == pid:  # A process that the skill forked gets here too, and has no say.
        LINE.close()
        verdict["alone"] = fence.is_alone()
        channel.send(VERDICT, encode(verdict))
        if data:
            channel.send(DATA, data)
        os.closerange(1, 3)  # Ends the log now, not once the kernel has freed this process's memory.
    os._exit(verdict.get("exit_code", 0))  # For a forked process, whose parent may be waiting.


def attempt(skill: Skill, channel: Channel, task: str, bounds: dict[str, int]) -> tuple[dict[str, Any], bytes]:
    try:
        skill.activate_packages()
        perform = find_task(skill, task) if task else CONVENTIONS[skill.convention]
        result = perform(skill, channel.receive(INPUT))
        if type(result.data) is Pending:
            return {"outcome": "pending", "task_id": result.data.task_id[:MAX_TEXT]}, b""
        return {"outcome": "succeeded", "units": result.units}, encode(result.data)
    except SkillRefusal as refusal:
        code, message = str(refusal.code or ""), str(refusal.message or "")
        return {"outcome": "refused", "code": code[:MAX_TEXT], "message": shorten(message, MAX_TEXT)}, b""
    except SkillCallError as error:
        log_traceback(error)
        verdict, data = failure(f"The skill raised {describe(error)}.")
        return {**verdict, "child": error.number if type(error.number) is int else 0}, data
    except Broken as broken:
        return failure(str(broken))
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            status = (stop.code or 0) & 0xFF
            return failure(f"The skill exited with status {status} before it returned a result.", status)
        return failure(f"The skill exited before it returned a result: {stop.code}")
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # Frees memory, in case the skill used it all.
        log_traceback(error)
        return failure(f"The skill raised {describe(error)}. {limits.reached(error, bounds)}".strip())


def find_task(skill: Skill, name: str) -> Callable[[Skill, bytearray], Result]:
    """Each of the gate's checks is a module with a function named run."""
    with skill.hidden():
        module = importlib.import_module(f"{__package__}.checks.{name}")
    return lambda skill, payload: Result(module.run(skill, json.loads(payload)))


def failure(message: str, exit_code: int = 1) -> tuple[dict[str, Any], bytes]:
    return {"outcome": "failed", "message": shorten(message, MAX_TEXT), "exit_code": exit_code}, b""


def shorten(text: str, limit: int) -> str:
    """Never cuts through a variable's value: the server hides a secret only if it sees all of it."""
    values = [value.strip() for value in os.environ.values()]
    while len(text) > limit:
        starts = [text.find(value, max(0, limit - len(value) + 1), limit + len(value) - 1) for value in values]
        across = [start for start in starts if 0 <= start < limit]
        if not across:
            break
        limit = min(across)
    return text[:limit]


def describe(error: BaseException) -> str:
    name = type(error).__name__
    try:
        message = shorten(str(error), MAX_TEXT // 2).rstrip(". \n")
    except Exception:
        return name
    return f"{name}: {message}" if message else name


def log_traceback(error: BaseException) -> None:
    """Prints the traceback from the skill's first frame on."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    try:
        os.write(2, "".join(traceback.format_exception(type(error), error, frames))[-16384:].encode(errors="replace"))
    except Exception:
        pass  # No memory is left, or the skill closed the stream. The verdict matters more.
