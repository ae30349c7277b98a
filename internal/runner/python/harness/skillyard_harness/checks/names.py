"""Works out what the names in a syntax tree stand for, such as "os.system" for an alias of it."""

import ast
from typing import Iterator, Optional, Union

IMPORTERS = {"builtins.__import__", "importlib.__import__", "importlib.import_module"}
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scope:
    def __init__(self, parent: Optional["Scope"] = None, is_class: bool = False) -> None:
        # What a class defines is not in scope in its methods.
        self.parent: Optional[Scope] = parent.parent if parent and parent.is_class else parent
        self.is_class: bool = is_class
        # Each name has what it was imported as, and the expressions assigned to it.
        self.bound: dict[str, list[Union[str, ast.expr]]] = {}
        self.starred: list[str] = []
        self.resolved: dict[str, set[str]] = {}

    def note(self, node: ast.AST) -> None:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                self.bound.setdefault(alias.asname or top, []).append(alias.name if alias.asname else top)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            for alias in node.names:
                if alias.name == "*":
                    self.starred.append(module)
                self.bound.setdefault(alias.asname or alias.name, []).append(f"{module}.{alias.name}")
        elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, ast.Name):
                    self.bound.setdefault(target.id, []).append(node.value)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self.bound.setdefault(node.id, [])
        elif isinstance(node, ast.arg):
            self.bound.setdefault(node.arg, [])
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self.bound.setdefault(node.name, [])

    def lookup(self, name: str) -> set[str]:
        if name not in self.bound:
            return self.outer(name)
        if name not in self.resolved:
            self.resolved[name] = self.outer(name)  # What "eval = eval" sees on its right.
            self.resolved[name] = {
                each for value in self.bound[name]
                for each in ({value} if isinstance(value, str) else self.meanings(value))
            }
        return self.resolved[name]

    def outer(self, name: str) -> set[str]:
        if self.parent:
            return self.parent.lookup(name)
        if name == "__builtins__":
            return {"builtins"}
        starred = {f"{module}.{name}" for module in self.starred}
        return starred if "re.compile" in starred else starred | {f"builtins.{name}"}

    def meanings(self, node: ast.AST) -> set[str]:
        """The dotted names that an expression may stand for."""
        if isinstance(node, ast.Name):
            return self.lookup(node.id)
        if isinstance(node, ast.Attribute):
            return self.members(node.value, node.attr)
        if isinstance(node, ast.Subscript) and (key := literal(node.slice)):
            owners = self.meanings(node.value)
            return {key if owner == "sys.modules" else f"{owner.removesuffix('.__dict__')}.{key}" for owner in owners}
        if isinstance(node, ast.Call) and node.args:
            called = self.meanings(node.func)
            if "builtins.getattr" in called and len(node.args) > 1 and (key := literal(node.args[1])):
                return self.members(node.args[0], key)
            if called & IMPORTERS and (key := literal(node.args[0])):
                return {key, key.partition(".")[0]}
        return set()

    def members(self, owner: ast.AST, name: str) -> set[str]:
        return {f"{each}.{name}" for each in self.meanings(owner)}


def literal(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def scoped(tree: ast.AST) -> Iterator[tuple[ast.AST, Scope]]:
    """Every node with its scope. A scope knows all of its names only once this has ended."""
    waiting = [(tree, Scope())]
    while waiting:
        node, scope = waiting.pop()
        scope.note(node)
        yield node, scope
        inner = Scope(scope, isinstance(node, ast.ClassDef)) if isinstance(node, SCOPES) else scope
        if isinstance(node, ast.arguments) and scope.parent:  # Defaults are worked out outside the function.
            for child in ast.iter_child_nodes(node):
                waiting.append((child, scope if isinstance(child, ast.arg) else scope.parent))
        else:
            waiting += [(child, inner) for child in ast.iter_child_nodes(node)]
