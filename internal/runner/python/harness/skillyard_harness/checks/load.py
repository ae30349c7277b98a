"""Loads the entry file as a call would, and compares its function with the schema."""

from typing import Any

from ..skill import Skill
from .findings import Finding, OutOfTime, explain, finding, in_bundle, missing_module, place_of, source_line, stop_after
from .signature import layers_of, mismatches


def run(skill: Skill, request: dict[str, Any]) -> dict[str, Any]:
    stop_after(request["seconds"])
    try:
        function = getattr(skill.load(skill.module_name), skill.function, None)
    except BaseException as error:
        return {"findings": [load_failure(skill, error, request["seconds"])]}
    finally:
        stop_after(0)
    if not callable(function):
        return {"findings": [finding(skill, "signature", skill.path, 1,
                                     f"Once loaded, the file has no function named {skill.function}.",
                                     "Define it at the top level of the file.")]}
    code = getattr(layers_of(function)[-1], "__code__", None)
    place = (code.co_filename, def_line(code)) if code and in_bundle(skill, code.co_filename) else (skill.path, 1)
    problems = mismatches(skill, function, request["properties"], request["always"])
    return {"findings": [finding(skill, "signature", *place, reason, fix) for reason, fix in problems]}


def load_failure(skill: Skill, error: BaseException, seconds: float) -> Finding:
    path, line = place_of(skill, error, skill.path)
    if isinstance(error, ModuleNotFoundError) and error.name:
        return missing_module(skill, path, line, error.name)
    reason = f"Loading the code raised {explain(error)}."
    fix = "Correct the code there. It is loaded with no network, and can write only in /tmp."
    if isinstance(error, OutOfTime):
        reason = f"The code was still loading after {seconds:g} seconds."
        fix = "Move slow work into the function, or under if __name__ == '__main__'."
    elif isinstance(error, SystemExit):
        reason, fix = "The code exits while it loads.", "Move that under if __name__ == '__main__'."
    elif isinstance(error, MemoryError):
        fix = "Load less, or raise memory_mb."
    elif isinstance(error, KeyError) and "environ" in source_line(path, line):
        fix = "Declare the variable in required_env_vars."
    return finding(skill, "does-not-load", path, line, reason, fix)


def def_line(code: Any) -> int:
    """A decorated function's code begins at its first decorator."""
    first: int = code.co_firstlineno
    lines = range(first, first + 50) if source_line(code.co_filename, first).startswith("@") else ()
    return next((at for at in lines if source_line(code.co_filename, at).startswith(("def ", "async def "))), first)
