"""Compares a skill's function with its convention and its schema, through any decorators."""

import ast
import inspect
import textwrap
from typing import Any, Callable, Iterator

from ..conventions import signature_of
from ..skill import Skill

Function = Callable[..., Any]


def mismatches(skill: Skill, function: Function, properties: list[str], always: list[str]) -> Iterator[tuple[str, str]]:
    """always names what every input holds: the properties that are required or have a default."""
    name = skill.function
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        yield f"{name} is a generator, and a skill gives one result.", "Use return in place of yield."
    layers = layers_of(function)
    supplied = any(alters_arguments(layer) for layer in layers[:-1])
    try:
        signature = signature_of(function)
        if not supplied and is_open(signature):  # A decorator that does without functools.wraps.
            signature = signature_of(layers[-1])
    except (TypeError, ValueError):  # Compiled code may have no signature to compare.
        return
    own = inspect.signature(function, follow_wrapped=False) if inspect.isfunction(function) else None
    supplied = supplied and signature != own
    if skill.convention != "keywords":
        try:
            (signature.bind_partial if supplied else signature.bind)({})
        except TypeError:
            yield f"{name}{signature} cannot be called with the input as its one argument.", f"Define {name}(data)."
        return
    parameters = signature.parameters.values()
    named = {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    for each in parameters:
        if supplied or each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            continue
        if each.kind is each.POSITIONAL_ONLY:
            yield f"{name} takes {each.name} by position only, and input is passed by name.", "Remove the / after it."
        elif each.name not in always:
            yield (f"{name} needs the argument {each.name}, which the schema neither requires nor gives a default.",
                   f"Make {each.name} a required property, or give it a default in the schema or in the function.")
    if not any(each.kind is each.VAR_KEYWORD for each in parameters):
        for unknown in (each for each in properties if each not in named):
            yield (f"The schema has the property {unknown!r}, which {name} cannot take.",
                   "Add an argument of that name or **kwargs, or remove the property.")


def is_open(signature: inspect.Signature) -> bool:
    kinds = [each.kind for each in signature.parameters.values()]
    return bool(kinds) and set(kinds) <= {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}


def layers_of(function: Function) -> list[Function]:
    """The decorators' wrappers from the outside in, then the function itself."""
    layers = [function]
    while True:
        inner = getattr(layers[-1], "__wrapped__", None) or enclosed(layers[-1])
        if inner is None or inner in layers:
            return layers
        layers.append(inner)


def enclosed(wrapper: Function) -> Any:
    if not inspect.isfunction(wrapper) or not is_open(inspect.signature(wrapper)):
        return None
    try:
        functions = [cell.cell_contents for cell in wrapper.__closure__ or () if inspect.isfunction(cell.cell_contents)]
    except ValueError:  # An empty cell.
        return None
    return functions[0] if len(functions) == 1 else None


def alters_arguments(wrapper: Function) -> bool:
    """Whether a decorator may add arguments of its own, in which case the schema need not."""
    if not inspect.isfunction(wrapper):
        return False
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(wrapper.__code__)))
    except (OSError, SyntaxError):
        return True
    spec = inspect.getfullargspec(wrapper)
    passed = [star + name for star, name in (("*", spec.varargs), ("**", spec.varkw)) if name]
    forwards = False
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            forwards |= bool(passed) and [ast.unparse(each) for each in (*node.args, *node.keywords)] == passed
        stores = isinstance(getattr(node, "ctx", None), ast.Store)
        if stores or getattr(node, "attr", "") in ("setdefault", "update", "pop"):
            if getattr(getattr(node, "value", node), "id", "") in (spec.varargs, spec.varkw):
                return True
    return not forwards
