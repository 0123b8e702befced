"""Runs in the guest, with only the standard library: prints the rows of some queries, and a project's definitions."""

import ast
import copy
import hashlib
import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MAX_MODULE_BYTES = 1 << 20


def rows(database: str, queries: dict[str, str]) -> dict[str, list[Any]]:
    """From a copy, since a paused server may hold a lock."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal"):
            if os.path.isfile(database + suffix):
                shutil.copyfile(database + suffix, f"{folder}/copy{suffix}")
        with closing(sqlite3.connect(f"{folder}/copy")) as connection:
            return {name: connection.execute(query).fetchall() for name, query in queries.items()}


def modules(project: str, entry: str) -> dict[str, str]:
    """The source of the files that match `entry`, and of those that they name. A spare copy is named by none."""
    spare = {}
    for folder, folders, names in os.walk(project):
        folders[:] = [name for name in folders if name[0] != "." and not Path(folder, name, "pyvenv.cfg").exists()]
        for path in (Path(folder, name) for name in names if name.endswith(".py")):
            if path.is_file() and path.stat().st_size <= _MAX_MODULE_BYTES:
                spare[path] = path.read_text(errors="replace")
    used = {path: spare.pop(path) for path in Path(project).glob(entry) if path in spare}
    while True:
        words = set(re.findall(r"\w+", "\n".join(used.values())))
        named = [path for path in spare if words & set(path.relative_to(project).with_suffix("").parts)]
        if not named:
            return {str(path): source for path, source in used.items()}
        used |= {path: spare.pop(path) for path in named}


def definitions(scope: Any) -> Iterator[tuple[str, Any]]:
    """A module's classes and variables, and its functions at any depth. A later one hides an earlier of its name."""
    found: dict[str, Any] = {}
    waiting = scope.body[::-1]
    while waiting:
        node = waiting.pop()
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(scope, ast.Module) and node in scope.body and isinstance(target, ast.Name):
                found[target.id] = node
        elif not isinstance(node, ast.expr):
            waiting += list(ast.iter_child_nodes(node))[::-1]
    for name, node in found.items():
        yield name, node
        if isinstance(node, FUNCTIONS):
            yield from definitions(node)


def _parts(node: Any) -> dict[str, list[Any]]:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return {"body": [node.value] if node.value else []}
    bare = copy.deepcopy(node)
    for inner in ast.walk(bare):
        if isinstance(inner, (*FUNCTIONS, ast.ClassDef)) and ast.get_docstring(inner) is not None:
            del inner.body[0]
        if isinstance(inner, FUNCTIONS):
            inner.returns = None
        elif isinstance(inner, ast.arg):
            inner.annotation = None
    if isinstance(bare, FUNCTIONS):
        bare.body = [each for each in bare.body if not isinstance(each, FUNCTIONS)]
    bare.decorator_list = []
    return {"decorators": node.decorator_list, "body": [bare]}


def code(project: str, entry: str) -> dict[str, Any]:
    """Each version is an item of its own, since two modules may use one name."""
    found: dict[str, Any] = {}
    for source in modules(project, entry).values():
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            for name, node in definitions(ast.parse(source.lstrip("\ufeff"))):
                for part, nodes in _parts(node).items():
                    version = hashlib.sha256(ascii(list(map(ast.dump, nodes))).encode()).hexdigest()[:12]
                    found.setdefault(name, {}).setdefault(part, {})[f"version {version}"] = True
    return found


if __name__ == "__main__":
    project, entry, databases = json.loads(sys.argv[1])
    try:
        answers = {name: found for each in databases.items() for name, found in rows(*each).items()}
    except sqlite3.Error as error:
        sys.exit(str(error))
    json.dump(answers | {"code": code(project, entry)}, sys.stdout, default=repr)
