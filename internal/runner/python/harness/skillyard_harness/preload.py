"""Speeds calls up by compiling the entry file, and importing what it names, in the parent."""

import ast
import contextlib
import importlib
import os
import sys
from types import CodeType
from typing import Iterator, Optional

# A larger file is compiled in the child, under the call's limits.
MAX_SOURCE_BYTES = 256 << 10

# Importing these starts no thread, opens no lasting descriptor and prints nothing.
HARMLESS = frozenset("""
    __future__ abc array ast asyncio base64 binascii bisect bz2 calendar cmath codecs collections colorsys
    concurrent configparser contextlib copy csv dataclasses datetime decimal difflib email enum fnmatch
    fractions functools glob graphlib gzip hashlib heapq hmac html http io ipaddress itertools json logging
    lzma math mimetypes numbers operator pathlib pprint queue random re secrets shlex shutil sqlite3 ssl
    statistics string struct subprocess tarfile tempfile textwrap threading time tomllib typing
    unicodedata urllib uuid xml zipfile zlib zoneinfo
""".split())

# A bundle's own copy of these would hide the types by which results and refusals are recognised.
ALWAYS_OURS = frozenset({"skillyard", "agent_skills_governance", "skillyard_harness", "__main__"})


def compile_file(path: str) -> CodeType:
    with open(path, "rb") as file:
        code: CodeType = compile(file.read(), path, "exec", dont_inherit=True)
    return code


def prepare(entry: str, folders: list[str]) -> Optional[CodeType]:
    """Must run before the bundle is on sys.path. A faulty entry file is left for the child to report."""
    importlib.import_module("gateway.skill_executor")
    siblings = siblings_of(entry, folders)
    code = None
    with contextlib.suppress(Exception):
        if os.path.getsize(entry) <= MAX_SOURCE_BYTES:
            code = compile_file(entry)
            for name in imports_of(entry):
                if name.partition(".")[0] in HARMLESS - siblings and "__main__" not in name:
                    with contextlib.suppress(ImportError):
                        importlib.import_module(name)
    make_way(siblings)
    return code


def siblings_of(entry: str, folders: list[str]) -> set[str]:
    return {name for folder in folders for name in modules_in(folder, entry)} - ALWAYS_OURS


def make_way(siblings: set[str]) -> None:
    """As in any Python program, a module beside the code wins over one of the standard library."""
    for name in [name for name in sys.modules if name.partition(".")[0] in siblings]:
        del sys.modules[name]


def imports_of(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.AsyncFunctionDef):
            yield "asyncio"


def modules_in(folder: str, entry: str) -> Iterator[str]:
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        path = os.path.join(folder, name)
        if name.endswith(".py") and path != entry:
            yield name[:-3]
        elif os.path.isfile(os.path.join(path, "__init__.py")):
            yield name
