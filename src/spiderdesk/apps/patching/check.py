"""Runs in a layer's build: check.py FIRST FILE... It fails if a file patches something that is no longer there.

Python would set an attribute that nothing reads, or override a method that nothing calls, without a word.
FIRST is code that must run before the files' imports can. The files themselves are only parsed.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# A hook that Python itself calls, so that a class need not have had it.
_HOOKS = {"__getattr__"}


def _statements(scope: ast.AST) -> Iterator[ast.AST]:
    """Not those within its functions."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _statements(node)


def _patches(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """Each is an object, and the name of what it must have."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        yield node.value, node.attr
    elif isinstance(node, ast.ClassDef) and node.bases:
        yield from ((node.bases[0], each.name) for each in node.body if isinstance(each, ast.FunctionDef))


def _root(node: ast.expr) -> str:
    return _root(node.value) if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def missing(scope: ast.AST, outer_imports: list[ast.stmt], known: dict[str, Any]) -> Iterator[str]:
    """Only the modules that are patched are imported."""
    nodes = list(_statements(scope))
    imports = [*outer_imports, *(node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))]
    for owner, name in (patch for node in nodes for patch in _patches(node)):
        names, root = dict(known), _root(owner)
        for statement in imports:
            if root in ((each.asname or each.name).partition(".")[0] for each in getattr(statement, "names", ())):
                exec(ast.unparse(statement), names)
        if root in names and name not in _HOOKS and not hasattr(eval(ast.unparse(owner), names), name):
            yield f"{ast.unparse(owner)}.{name}"
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from missing(node, imports, known)


def main(first: str, *files: str) -> None:
    known: dict[str, Any] = {}
    sys.path += {str(Path(file).parent) for file in files}
    exec(first, known)
    gone = [f"{file}: {each}" for file in files for each in missing(ast.parse(Path(file).read_bytes()), [], known)]
    if gone:
        sys.exit("\n".join(["These patches no longer apply:", *gone]))


if __name__ == "__main__":
    main(*sys.argv[1:])
