"""Runs the bundle's tests: with pytest if the skill has it, and otherwise with unittest."""

import asyncio
import contextlib
import importlib
import importlib.util
import inspect
import os
import sys
import unittest
from types import ModuleType
from typing import Any, Callable, Iterator, Optional

from ..skill import Skill
from .findings import Finding, OutOfTime, explain, finding, place_of, source_line, stop_after

HARNESS = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


def run(skill: Skill, request: dict[str, Any]) -> dict[str, Any]:
    paths = [os.path.join(skill.root, file) for file in request["files"]]
    report = Report(skill, paths[0], request["seconds"])
    # For tests that start the skill as a program.
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [*skill.folders, skill.packages, HARNESS])))
    stop_after(request["seconds"])
    try:
        if skill.packages and importlib.util.find_spec("pytest"):
            with_pytest(report, paths)
        else:
            for path in paths:
                with_unittest(report, path)
    except BaseException as error:
        report.failed("The test run", error)
    finally:
        stop_after(0)
    return {"findings": report.findings}


class Report(unittest.TestResult):
    """Collects failures, as unittest's result and as a plugin of pytest."""

    def __init__(self, skill: Skill, path: str, seconds: float) -> None:
        super().__init__()
        self.skill, self.path, self.seconds = skill, path, seconds
        self.findings: list[Finding] = []

    def failed(self, test: str, error: BaseException) -> None:
        path, line = place_of(self.skill, error, self.path, prefer_default=True)
        reason, fix = f"{test} failed: {explain(error)}.", "Correct the code or the test."
        if isinstance(error, OutOfTime):
            reason, fix = f"The tests were still running after {self.seconds:g} seconds.", "Make them quicker."
        elif isinstance(error, AssertionError) and not error.args:
            reason = f"{test} failed: {source_line(path, line)}"
        elif isinstance(error, ModuleNotFoundError):
            fix = "Add the package that provides it to requirements.txt."
        self.findings.append(finding(self.skill, "test-failed", path, line, reason, fix))

    def needs_pytest(self, what: str, line: int) -> None:
        self.findings.append(finding(self.skill, "not-run", self.path, line, f"{what} was not run: it needs pytest.",
                                     "Add pytest to requirements.txt.", "warning"))

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.failed(str(test).partition(" ")[0], err[1])

    def addFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.failed(str(test).partition(" ")[0], AssertionError("it passed, but is marked as an expected failure"))

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        error = call.excinfo.value
        self.path = str(node.path)
        self.failed(node.name, (call.when == "collect" and error.__cause__) or error)

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if isinstance(excinfo.value, OutOfTime):
            self.failed("The test run", excinfo.value)


def with_pytest(report: Report, paths: list[str]) -> None:
    # The author's own options may name plugins that are not here, or files that cannot be written.
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", "-o", "addopts=", "--rootdir", report.skill.root]
    options += ["--basetemp", os.path.join(os.environ["TMPDIR"], "pytest")]
    status = int(importlib.import_module("pytest").main(options + paths, plugins=[report]))
    no_tests = 5
    if status not in (0, no_tests) and not report.findings:
        raise RuntimeError(f"pytest exited with status {status}")


def with_unittest(report: Report, path: str) -> None:
    report.path = path
    with recording(report, f"Loading {os.path.basename(path)}"):
        module = import_test(path)
        unittest.TestLoader().loadTestsFromModule(module).run(report)
        for name, value in list(vars(module).items()):
            if getattr(value, "__module__", None) != module.__name__:
                continue
            if name.startswith("test") and inspect.isfunction(value):
                run_plain(report, name, value, module, "function")
            elif name.startswith("Test") and inspect.isclass(value) and not issubclass(value, unittest.TestCase):
                for method in (each for each in dir(value) if each.startswith("test")):
                    instance = value()
                    if callable(getattr(instance, method)):
                        run_plain(report, method, getattr(instance, method), instance, "method")


@contextlib.contextmanager
def recording(report: Report, test: str) -> Iterator[None]:
    try:
        yield
    except unittest.SkipTest:
        pass
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "pytest":
            report.needs_pytest(os.path.basename(report.path), place_of(report.skill, error, report.path, True)[1])
        else:
            report.failed(test, error)


def import_test(path: str) -> ModuleType:
    """Imports the file within its package, if it has one, so that relative imports work."""
    folder, name = os.path.split(path[:-3])
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder) in ("tests", "test"):
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_plain(report: Report, name: str, test: Callable[..., Any], owner: object, kind: str) -> None:
    try:
        if not hasattr(test, "patchings"):  # unittest.mock supplies arguments itself.
            inspect.signature(test).bind()
    except TypeError:  # It takes fixtures.
        report.needs_pytest(name, inspect.unwrap(test).__code__.co_firstlineno)
        return
    with recording(report, name):
        call_hook(getattr(owner, f"setup_{kind}", None), test)
        try:
            if inspect.iscoroutine(result := test()):
                asyncio.run(result)
        finally:
            call_hook(getattr(owner, f"teardown_{kind}", None), test)


def call_hook(hook: Optional[Callable[..., Any]], test: Callable[..., Any]) -> None:
    if hook:
        hook(*[test][:len(inspect.signature(hook).parameters)])
