"""Lists a file's imports, and finds out whether each is there."""

import ast
import importlib
import importlib.util
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Iterable, Iterator, NamedTuple, Optional

from ..skill import Skill
from .findings import in_bundle

IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}
# Which branch of such a test runs is settled by the host, not by the input.
HOST_TEST = re.compile(r"\b(version_info|sys\.platform|os\.name|platform\.system|find_spec)\b")
TYPES_ONLY = re.compile(r"(not )?(\w+\.)?TYPE_CHECKING")


class Import(NamedTuple):
    module: str
    line: int
    level: int = 0
    names: tuple[str, ...] = ()
    optional: bool = False
    # In an "except ImportError" block, the imports that it stands in for. mypy cannot type the recursion.
    instead_of: tuple = ()  # type: ignore[type-arg]


def imports_in(tree: ast.AST, named: dict[ast.AST, str]) -> list[Import]:
    """named holds the calls, such as importlib.import_module("json"), that name a module."""
    def walk(nodes: Iterable[ast.AST], optional: bool) -> Iterator[Import]:
        for node in nodes:
            if isinstance(node, ast.Import):
                yield from (Import(alias.name, node.lineno, optional=optional) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield Import(node.module or "", node.lineno, node.level, tuple(a.name for a in node.names), optional)
            elif isinstance(node, ast.Call) and node in named:
                yield Import(named[node], node.lineno, optional=optional)
            elif isinstance(node, ast.Try) and is_guard(node):
                tried = tuple(walk(node.body, True))
                yield from tried
                yield from (each._replace(instead_of=tried) for each in walk(node.handlers, optional))
                yield from walk(node.orelse, True)
                yield from walk(node.finalbody, optional)
            elif isinstance(node, ast.If) and TYPES_ONLY.fullmatch(ast.unparse(node.test)):
                negated = isinstance(node.test, ast.UnaryOp)
                yield from walk(node.body, optional or not negated)
                yield from walk(node.orelse, optional or negated)
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):  # It runs later, outside any try.
                yield from walk(ast.iter_child_nodes(node), False)
            else:
                yield from walk(ast.iter_child_nodes(node), optional or is_conditional(node))

    return list(walk([tree], False))


def words_in(nodes: Iterable[Optional[ast.AST]]) -> set[str]:
    inside = [each for node in nodes if node for each in ast.walk(node)]
    return {each.id if isinstance(each, ast.Name) else each.attr
            for each in inside if isinstance(each, (ast.Name, ast.Attribute))}


def is_guard(node: ast.Try) -> bool:
    """A catch-all around real work handles errors; it does not make an import optional."""
    caught = words_in(handler.type for handler in node.handlers)
    catches_all = caught & {"Exception", "BaseException"} or any(not handler.type for handler in node.handlers)
    only_imports = all(isinstance(each, (ast.Import, ast.ImportFrom)) or
                       isinstance(each, ast.Assign) and isinstance(each.value, (ast.Constant, ast.Name))
                       for each in node.body)
    return bool(caught & IMPORT_ERRORS or catches_all and only_imports)


def is_conditional(node: ast.AST) -> bool:
    if isinstance(node, ast.With):
        words = words_in(item.context_expr for item in node.items)
        return "suppress" in words and bool(words & IMPORT_ERRORS)
    return isinstance(node, ast.If) and bool(HOST_TEST.search(ast.unparse(node.test)))


class Finder:
    """Looks modules up as Python would, but runs none of the bundle's."""

    def __init__(self, skill: Skill, files: list[str]) -> None:
        self.skill = skill
        self.folders = sorted({os.path.dirname(path) for path in files} |
                              {os.path.dirname(os.path.dirname(path)) for path in files if in_subfolder(skill, path)})
        # Once the code changes sys.path, a module may be in any folder of the bundle.
        self.anywhere = False

    def find(self, wanted: Import, importer: str) -> tuple[bool, list[str]]:
        """Says whether the module is there, and which of the bundle's files importing it runs."""
        parts = wanted.module.split(".") if wanted.module else []
        if wanted.level:
            folder = os.path.normpath(os.path.join(importer, *[".."] * wanted.level))
            if importer == self.skill.path or not in_bundle(self.skill, folder):
                return False, []
            specs = [PathFinder.find_spec(os.path.basename(folder), [os.path.dirname(folder)])]
        else:
            specs = [self.top(parts.pop(0))]
        for part in parts:
            specs.append(inside(specs[-1], part))
        found = specs[-1] is not None
        if specs[0] and not found and not self.is_own(specs[0]):
            found = importable(wanted.module)  # Such as os.path, which is no file.
        specs += [inside(specs[-1], name) for name in wanted.names]
        origins = [spec.origin for spec in specs if spec and spec.origin]
        return found, [path for path in origins if path.endswith(".py") and in_bundle(self.skill, path)]

    def top(self, name: str) -> Optional[ModuleSpec]:
        if name in sys.modules:
            return getattr(sys.modules[name], "__spec__", None) or ModuleSpec(name, None)
        return importlib.util.find_spec(name) or (PathFinder.find_spec(name, self.folders) if self.anywhere else None)

    def is_own(self, spec: ModuleSpec) -> bool:
        places = [spec.origin or "/", *(spec.submodule_search_locations or [])]
        return any(in_bundle(self.skill, place) for place in places)


def in_subfolder(skill: Skill, path: str) -> bool:
    return os.path.dirname(path) != skill.root


def inside(package: Optional[ModuleSpec], name: str) -> Optional[ModuleSpec]:
    folders = list(package.submodule_search_locations or []) if package else []
    return PathFinder.find_spec(name, folders) if folders else None


def importable(module: str) -> bool:
    try:
        importlib.import_module(module)
    except BaseException as error:
        return not isinstance(error, ImportError)
    return True
