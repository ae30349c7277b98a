"""The ways to call a skill. Each takes the input's JSON, and returns a Result or raises."""

import inspect
from types import CoroutineType, FunctionType
from typing import Any, Callable

from .result import Result, decode, unwrap, unwrap_params
from .script import script
from .skill import Skill


def keywords(skill: Skill, payload: bytearray) -> Result:
    arguments = decode(payload)
    function = skill.load_function()
    return unwrap(awaited(function(**keywords_for(function, arguments))))


def execute(skill: Skill, payload: bytearray) -> Result:
    arguments = decode(payload)
    return unwrap(awaited(skill.load_function()(arguments)))


def params(skill: Skill, payload: bytearray) -> Result:
    arguments = decode(payload)
    return unwrap_params(awaited(skill.load_function()(arguments)))


CONVENTIONS: dict[str, Callable[[Skill, bytearray], Result]] = {
    "keywords": keywords, "execute": execute, "params": params, "script": script,
}


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Looks through decorators, up to one that names all of its own parameters."""
    def is_explicit(layer: Any) -> bool:
        open_ended = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
        return hasattr(layer, "__signature__") or inspect.isfunction(layer) and not layer.__code__.co_flags & open_ended

    layer = inspect.unwrap(function, stop=is_explicit)
    return inspect.signature(layer, follow_wrapped=not is_explicit(layer))


def keywords_for(function: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Drops what the function does not take, since a schema may allow more than the code uses."""
    if type(function) is FunctionType and not function.__dict__:  # Undecorated, so its code tells all, and far sooner.
        code = function.__code__
        if code.co_flags & inspect.CO_VARKEYWORDS:
            return arguments
        taken = code.co_varnames[code.co_posonlyargcount:code.co_argcount + code.co_kwonlyargcount]
        return {name: value for name, value in arguments.items() if name in taken}
    parameters = signature_of(function).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return arguments
    names = {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    return {name: value for name, value in arguments.items() if name in names}


def awaited(value: Any) -> Any:
    if type(value) is not CoroutineType:
        return value
    import asyncio

    return asyncio.run(value)
