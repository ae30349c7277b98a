"""Reads the skill's code without running it: its syntax, its imports and the commands it runs."""

import ast
import fnmatch
import os
from typing import Any

from ..skill import Skill
from .commands import Commands
from .findings import Finding, explain, finding, missing_module
from .imports import Finder, imports_in

NOT_THE_SKILLS = {"node_modules", "site-packages", "venv", "__pycache__"}
TEST_FOLDERS = {"tests", "test"}


def run(skill: Skill, request: dict[str, Any]) -> dict[str, Any]:
    files = python_files(skill.root)
    scan = Scan(skill, files)
    findings = scan.follow([skill.path] + [os.path.join(skill.root, file) for file in request["also"]])
    unused = [path for path in files if path not in scan.seen]
    others = [path for path in unused if not is_for_tests(skill, path)]
    if scan.loads_files:
        findings += scan.follow(others)
    else:  # A build script, say. It cannot harm a call, so it does not stop a publish.
        for note in scan.follow(others):
            reason = f"{note['reason']} The skill does not import this file."
            findings.append({**note, "severity": "warning", "reason": reason})
    tests = [os.path.relpath(path, skill.root) for path in unused if is_test(skill, path)]
    return {"findings": findings, "tests": tests}


class Scan:
    def __init__(self, skill: Skill, files: list[str]) -> None:
        self.skill = skill
        self.finder = Finder(skill, files)
        self.seen: set[str] = set()
        self.loads_files = False

    def follow(self, paths: list[str]) -> list[Finding]:
        """Reads these files, and each of the bundle's that they import."""
        findings, waiting = [], list(paths)
        while waiting:
            path = waiting.pop(0)
            if path in self.seen:
                continue
            self.seen.add(path)
            try:
                findings += self.read(path, waiting)
            except (SyntaxError, ValueError, RecursionError, MemoryError, FileNotFoundError) as error:
                findings.append(finding(self.skill, "does-not-load", path, getattr(error, "lineno", 1) or 1,
                                        f"Python cannot read the file: {explain(error)}.", "Correct the code there."))
        return findings

    def read(self, path: str, waiting: list[str]) -> list[Finding]:
        with open(path, "rb") as file:
            source = file.read()
        compile(source, path, "exec", dont_inherit=True)  # Parsing alone misses some syntax errors.
        tree = ast.parse(source, path)
        commands = Commands(tree)
        self.loads_files |= commands.loads_files
        self.finder.anywhere |= commands.changes_path
        findings = [
            finding(self.skill, "runs-commands", path, line, f"The code uses {name}, which {effect}.",
                    "Do the work in Python itself, such as with json.loads or ast.literal_eval, "
                    "or ask a curator to waive this rule.")
            for line, name, effect in commands.found()
        ]
        for wanted in imports_in(tree, commands.named_modules):
            found, own_files = self.finder.find(wanted, path)
            waiting += own_files
            fallback_unused = wanted.instead_of and all(self.finder.find(each, path)[0] for each in wanted.instead_of)
            if not (found or wanted.optional or fallback_unused):
                findings.append(missing_module(self.skill, path, wanted.line, "." * wanted.level + wanted.module))
        return findings


def python_files(root: str) -> list[str]:
    files = []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in NOT_THE_SKILLS and not name.startswith(".")]
        files += [os.path.join(folder, name) for name in names if name.endswith(".py") and not name.startswith(".")]
    return sorted(files)


def in_test_folder(skill: Skill, path: str) -> bool:
    return not TEST_FOLDERS.isdisjoint(os.path.relpath(path, skill.root).split(os.sep))


def is_test(skill: Skill, path: str) -> bool:
    patterns = ("test*.py", "*_test.py") if in_test_folder(skill, path) else ("test_*.py", "tests.py")
    return any(fnmatch.fnmatchcase(os.path.basename(path), pattern) for pattern in patterns)


def is_for_tests(skill: Skill, path: str) -> bool:
    return in_test_folder(skill, path) or is_test(skill, path) or os.path.basename(path) == "conftest.py"
