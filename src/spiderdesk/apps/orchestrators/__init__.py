"""What the snapshots of Airflow and Dagster share: records in SQLite, and definitions in Python files.

Definitions are parsed and never run, so reading them takes a moment. Each is known by its name, in whatever file.
"""

import ast
import json
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.apps.orchestrators import _reader
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import Damage

NEW_CODE = ("code/*", "code/*/*", "code/*/*/*")
"""For `App.may_add`."""

_READER = Path(_reader.__file__).read_text()
_MAX_PROJECT_BYTES = 16 << 20


def read(desktop: Desktop, project: str, entry: str, databases: Mapping[str, Mapping[str, str]]) -> Any:
    """The rows of each database's queries under their names, and the definitions under `code`.

    `entry` is a pattern of the project's files that the orchestrator loads.
    """
    wanted = [guest_path(project), entry, {guest_path(path): queries for path, queries in databases.items()}]
    return Inspector(desktop).state(shlex.join(["/usr/bin/python3", "-I", "-c", _READER, json.dumps(wanted)]))


def code_damage(desktop: Desktop, project: str, state: Mapping[str, Any]) -> Iterator[Damage]:
    try:
        files = Inspector(desktop).read_folder(project, _MAX_PROJECT_BYTES, ("__pycache__", "target", "logs", ".*"))
    except OSError:
        return
    for path, source in files.items():
        try:
            found = list(_reader.definitions(ast.parse(source))) if path.endswith(".py") else []
        except SyntaxError:
            continue
        for name, node in found:
            if name in state["code"]:
                edit = partial(partial, _edited, desktop, f"{project}/{path}", source, node.lineno)
                yield Damage("the definition is removed", ("code", name), edit(_remove), removes=True)
                if isinstance(node, _reader.FUNCTIONS):
                    yield Damage("the function only fails", ("code", name, "body"), edit(_break))


def _remove(tree: ast.AST, node: Any) -> None:
    for scope in ast.walk(tree):
        if isinstance(body := getattr(scope, "body", None), list) and node in body:
            body[body.index(node)] = ast.Pass()


def _break(tree: ast.AST, node: Any) -> None:
    node.body = ast.parse("raise NotImplementedError").body


@contextmanager
def _edited(
    desktop: Desktop, path: str, source: bytes, line: int, edit: Callable[[ast.AST, Any], None]
) -> Iterator[None]:
    tree = ast.parse(source)
    edit(tree, next(node for _, node in _reader.definitions(tree) if node.lineno == line))
    desktop.write(path, ast.unparse(tree))
    try:
        yield
    finally:
        desktop.write(path, source)
