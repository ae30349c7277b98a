"""The ways to call a skill. Each takes the input's JSON, and returns a Result or raises."""

import inspect
import json
from typing import Any, Callable

from .result import Result, unwrap
from .skill import Skill


def keywords(skill: Skill, payload: bytearray) -> Result:
    arguments = json.loads(payload)
    function = skill.load_function()
    return unwrap(awaited(function(**keywords_for(function, arguments))))


def execute(skill: Skill, payload: bytearray) -> Result:
    arguments = json.loads(payload)
    return unwrap(awaited(skill.load_function()(arguments)))


CONVENTIONS: dict[str, Callable[[Skill, bytearray], Result]] = {"keywords": keywords, "execute": execute}


def keywords_for(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Drops what the function does not take, since a schema may allow more than the code uses."""
    parameters = inspect.signature(function).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return arguments
    names = {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    return {name: value for name, value in arguments.items() if name in names}


def awaited(value: Any) -> Any:
    if not inspect.iscoroutine(value):
        return value
    import asyncio

    return asyncio.run(value)
