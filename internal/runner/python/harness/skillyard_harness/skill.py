"""A skill's code: prepared in the parent without running it, and loaded in each child."""

import builtins
import contextlib
import os
import sys
from types import CodeType, ModuleType
from typing import Any, Callable, Iterator, Optional

from skillyard import SkillRefusal, fail, ok

from . import preload
from .result import Broken


class Skill:
    def __init__(self, root: str, packages: str, file: str, function: str, convention: str) -> None:
        self.file, self.function, self.convention = file, function, convention
        self.root, self.packages = root, packages
        self.has_path_files = bool(packages) and any(name.endswith(".pth") for name in os.listdir(packages))
        self.path = os.path.join(root, file)
        self.folders = folders = list(dict.fromkeys([os.path.dirname(self.path), root]))
        self.code: Optional[CodeType] = preload.prepare(self.path, folders)
        self.module_name = os.path.splitext(os.path.basename(file))[0].replace(".", "_")
        if self.module_name in sys.modules:
            self.module_name += "_skill"

        # From here on the parent imports nothing, or it could run a module of the bundle.
        os.chdir(folders[0] if convention == "script" else root)
        sys.argv = [self.path]
        sys.path[:0] = folders
        vars(builtins).update(SkillRefusal=SkillRefusal, exit=sys.exit, quit=sys.exit)
        if convention == "params":
            vars(builtins).update(ok=ok, fail=fail)

    def activate_packages(self) -> None:
        """Only a child may do this, since a package's .pth files are code."""
        if self.has_path_files:
            with self.hidden():
                import site

                site.addsitedir(self.packages)
        elif self.packages:
            sys.path.append(self.packages)

    @contextlib.contextmanager
    def hidden(self) -> Iterator[None]:
        """Lets the harness import what it needs, though the bundle may have modules of the same names."""
        del sys.path[:len(self.folders)]
        try:
            yield
        finally:
            preload.make_way(preload.siblings_of(self.path, self.folders))
            sys.path[:0] = self.folders

    def load(self, name: str) -> ModuleType:
        """Runs the entry file as the module of that name."""
        try:
            code = self.code or preload.compile_file(self.path)
        except FileNotFoundError:
            raise Broken(f"The skill's bundle has no file {self.file}.") from None
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = self.path
        exec(code, vars(module))
        return module

    def load_function(self) -> Callable[..., Any]:
        function: Optional[Callable[..., Any]] = getattr(self.load(self.module_name), self.function, None)
        if not callable(function):
            raise Broken(f"{self.file} defines no function named {self.function}.")
        return function
