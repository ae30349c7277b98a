"""Runs a skill that is a program: JSON on standard input, and an envelope on standard output."""

import atexit
import contextlib
import json
import os
import re
import sys
from typing import Any, Callable, Optional

from skillyard import SkillRefusal

from .result import Broken, Result, as_text, pending_in, result_in
from .skill import Skill

LOG_BYTES = 16384
STATUSES = ("success", "failed", "error")
OBJECT_START = re.compile(r'\{\s*"')


def script(skill: Skill, payload: bytearray) -> Result:
    os.dup2(unnamed_file(payload), 0)
    # To a script that has no callback, a line that says "pending" is just a line that it printed.
    statuses = STATUSES + ("pending",) if "AGENT_SKILL_CALLBACK_URL" in os.environ else STATUSES
    stop, printed = run_captured(lambda: skill.load("__main__"))
    envelope, stray = split_envelope(printed, statuses)
    log(stray)
    if envelope is None:
        if stop is not None and stop.code:
            raise stop
        raise Broken('The skill printed no JSON object whose "status" is "success" or "failed".')
    if envelope["status"] == "success":
        return result_in(envelope)
    if envelope["status"] == "pending":
        return pending_in(envelope)
    words = (as_text(envelope.get("message")), as_text(envelope.get("suggestion")))
    raise SkillRefusal(as_text(envelope.get("error_code")), " ".join(words).strip())


def run_captured(program: Callable[[], object]) -> tuple[Optional[SystemExit], str]:
    """Gives how the program exited, if it asked to, and what it printed. Other exceptions pass."""
    capture, pid, stop = unnamed_file(b""), os.getpid(), None
    os.dup2(capture, 1)
    try:
        program()
    except SystemExit as error:
        stop = error
    except BaseException:
        log(read_back(capture))
        raise
    if os.getpid() == pid:
        atexit._run_exitfuncs()
    return stop, read_back(capture)


def read_back(capture: int) -> str:
    for stream in (sys.stdout, sys.__stdout__):
        with contextlib.suppress(Exception):  # The program may have closed or replaced it.
            if stream:
                stream.flush()
    return os.pread(capture, os.fstat(capture).st_size, 0).decode(errors="replace")


def unnamed_file(content: Any) -> int:
    """A file, unlike a pipe, takes any amount with nobody at the other end."""
    path = os.path.join(os.environ["TMPDIR"], ".stream")
    fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(path)
    with open(fd, "wb", closefd=False) as file:
        file.write(content)
    os.lseek(fd, 0, os.SEEK_SET)
    return fd


def split_envelope(printed: str, statuses: tuple[str, ...] = STATUSES) -> tuple[Optional[dict[str, Any]], str]:
    """Parts the last outermost object that has a known status from all else that was printed."""
    decoder, position = json.JSONDecoder(), 0
    envelope, start, end = None, 0, 0
    while match := OBJECT_START.search(printed, position):
        try:
            value, position = decoder.raw_decode(printed, match.start())
        except json.JSONDecodeError as error:
            position = max(error.pos, match.end())
            continue
        if value.get("status") in statuses:
            envelope, start, end = value, match.start(), position
    return envelope, printed[:start] + printed[end:].lstrip("\r\n")


def log(text: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, text[-LOG_BYTES:].encode(errors="replace"))
