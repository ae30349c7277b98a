"""Lets a skill call the skills that its manifest declares."""

import _thread
import json
import os
from typing import Any, Optional

CALL, ANSWER = b"c", b"a"
ENCODE = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
SCAN = json.JSONDecoder().raw_decode


class SkillCallError(RuntimeError):
    """Another skill gave no answer. If it is not caught, the call ends as that skill's did."""

    def __init__(self, skill: str, code: str, message: str = "", number: int = 0) -> None:
        super().__init__(skill, code, message, number)
        self.skill = skill
        self.code = code
        self.message = message
        self.number = number  # The gateway's, by which it knows the failure again.

    def __str__(self) -> str:
        return f"{self.skill} gave {self.code}: {self.message}"


class Line:
    """The call's channel, which carries one request at a time. The harness opens it."""

    def __init__(self) -> None:
        self.lock = _thread.allocate_lock()
        self.channel: Any = None
        self.pid = 0
        self.unanswered = False

    def open(self, channel: Any, pid: int) -> None:
        self.channel, self.pid = channel, pid

    def close(self) -> None:
        """Waits for any thread's request, and lets no other begin."""
        self.lock.acquire()

    def ask(self, request: bytes) -> Any:
        if os.getpid() != self.pid:
            raise RuntimeError("execute_skill works only in the process that the call began in")
        with self.lock:
            if self.unanswered:  # The next answer on the channel belongs to that request.
                raise RuntimeError("an earlier execute_skill was interrupted, so no other can follow it")
            self.unanswered = True
            self.channel.send(CALL, request)
            answer = self.channel.receive(ANSWER)
            self.unanswered = False
        return SCAN(answer.decode(errors="surrogatepass"))[0]


LINE = Line()


def execute_skill(skill_name: str, input_data: Optional[dict[str, Any]] = None) -> Any:
    """Returns a dependency's data, or None if it failed and ignore_failure_for names it."""
    if not isinstance(skill_name, str):
        raise TypeError(f"skill_name must be a str, not {type(skill_name).__name__}")
    answer = LINE.ask(ENCODE({"skill": skill_name, "input": input_data}).encode(errors="backslashreplace"))
    if "error" in answer:
        raise SkillCallError(skill_name, **answer["error"])
    return answer["data"]
