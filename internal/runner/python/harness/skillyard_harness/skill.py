"""A skill's code: prepared in the parent without running it, and loaded in each child."""

import builtins
import os
import sys
from types import CodeType, ModuleType
from typing import Any, Callable, Optional

from skillyard import SkillRefusal

from . import preload
from .result import Broken


class Skill:
    def __init__(self, root: str, file: str, function: str, convention: str) -> None:
        self.file, self.function, self.convention = file, function, convention
        self.path = os.path.join(root, file)
        folders = list(dict.fromkeys([os.path.dirname(self.path), root]))
        self.code: Optional[CodeType] = preload.prepare(self.path, folders)
        self.module_name = os.path.splitext(os.path.basename(file))[0].replace(".", "_")
        if self.module_name in sys.modules:
            self.module_name += "_skill"

        # From here on the parent imports nothing, or it could run a module of the bundle.
        os.chdir(root)
        sys.argv = [self.path]
        sys.path[:0] = folders
        vars(builtins).update(SkillRefusal=SkillRefusal, exit=sys.exit, quit=sys.exit)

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
