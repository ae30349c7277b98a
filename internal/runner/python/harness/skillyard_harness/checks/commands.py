"""Finds where code runs commands or evaluates strings. It is a review aid: the sandbox is the barrier."""

import ast
import re

from .names import IMPORTERS, Scope, literal, scoped

EFFECTS = {
    "runs commands": re.compile(
        r"subprocess\.(run|call|check_call|check_output|Popen|getoutput|getstatusoutput)|pty\.(spawn|fork)"
        r"|(os|posix|nt)\.(system|popen|startfile|exec[lv]p?e?|spawn[lv]p?e?|posix_spawnp?)"
        r"|asyncio\.(subprocess\.)?create_subprocess_(exec|shell)"),
    "evaluates strings as code": re.compile(r"builtins\.(eval|exec|compile)"),
}
COMMAND_MODULES = {"subprocess", "pty"}
FILE_LOADERS = re.compile(r"(runpy|pkgutil|importlib\.machinery)\..*|importlib\.util\.spec_from_.*")


class Commands:
    def __init__(self, tree: ast.AST) -> None:
        self.uses: set[tuple[int, str, str]] = set()
        self.imported: set[tuple[int, str, str]] = set()
        self.named_modules: dict[ast.AST, str] = {}
        self.loads_files = self.changes_path = False
        for node, scope in list(scoped(tree)):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self.note_import(node.lineno, getattr(node, "module", None), [alias.name for alias in node.names])
            elif isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                self.note_expression(node, scope)

    def found(self) -> list[tuple[int, str, str]]:
        """Each line, name and effect. An import counts only where no use of it was seen."""
        used = {name for _, name, _ in self.uses}
        used |= {name.partition(".")[0] for name in used}
        return sorted(self.uses | {each for each in self.imported if each[1] not in used})

    def note_import(self, line: int, module: object, names: list[str]) -> None:
        for name in names:
            dotted = f"{module}.{name}" if module else name
            if effect := "runs commands" if dotted in COMMAND_MODULES else effect_of(dotted):
                self.imported.add((line, dotted.removeprefix("builtins."), effect))

    def note_expression(self, node: ast.expr, scope: Scope) -> None:
        for name in scope.meanings(node):
            self.changes_path |= name in ("sys.path", "site.addsitedir")
            self.loads_files |= bool(FILE_LOADERS.fullmatch(name))
            if effect := effect_of(name):
                self.uses.add((node.lineno, name.removeprefix("builtins."), effect))
        if isinstance(node, ast.Call) and (importers := scope.meanings(node.func) & IMPORTERS):
            arguments = node.args + [keyword.value for keyword in node.keywords if keyword.arg == "name"]
            module = literal(arguments[0]) if arguments else ""
            self.loads_files |= not module or module.startswith(".")
            if not module:
                name = min(importers).removeprefix("builtins.")
                self.uses.add((node.lineno, name, "here imports a module that is named only at run time"))
            elif not module.startswith("."):
                self.named_modules[node] = module
                self.note_import(node.lineno, None, [module])


def effect_of(name: str) -> str:
    return next((effect for effect, pattern in EFFECTS.items() if pattern.fullmatch(name)), "")
