"""A digest of all that a template's proofs rest on."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from spiderdesk.desktop.app import load_apps
from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.sandbox import runtime
from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite, files_in

_PACKAGE = Path(__file__).resolve().parent.parent
_HARNESS = (
    *("verification", "folder_tasks", "episodes", "tasks", "guards", "desktop", "sandbox", "guest", "protocol"),
    *("actions", "observation", "checks", "company"),
)
_LIBRARIES = ("duckdb", "openpyxl", "pyyaml")


def fingerprint(suite: Suite, task: Task) -> str:
    layers, code = [recipe.key for recipe in recipes_for(task.apps)], _digest(files_of(suite, task))
    return hashlib.sha256(repr((layers, runtime.current().name, _harness(), code)).encode()).hexdigest()


def files_of(suite: Suite, task: Task) -> set[Path]:
    """Its own, its folder's shared ones, its applications' and all that these import, other than the harness."""
    files = {*suite.files_under_a_proof(task.id), *task.files_outside_its_suite()}
    for app in load_apps(task.apps).values():
        source = Path(sys.modules[type(app).__module__].__file__ or "").resolve()
        files.update(files_in(source.parent) if source.is_relative_to(_PACKAGE) else [source])
    return files | with_imports(path for path in files if path.suffix == ".py")


def with_imports(sources: Iterable[Path]) -> set[Path]:
    """These files and all that they import, at any depth, other than the standard library and the harness."""
    found, waiting = set[Path](), list(sources)
    while waiting:
        path = waiting.pop()
        if path not in found and not any(path.is_relative_to(_PACKAGE / package) for package in _HARNESS):
            found.add(path)
            # An installed library's first files stand for the rest, and spiderdesk's own imports everything.
            is_library = "site-packages" in path.parts and not path.is_relative_to(_PACKAGE)
            if path.suffix == ".py" and not is_library and path != _PACKAGE / "__init__.py":
                waiting += (each for dots, name in _imports_of(path.read_bytes()) for each in _files(path, dots, name))
    return found


@cache
def _imports_of(source: bytes) -> list[tuple[int, str]]:
    """Each name that may be a module's, with the number of dots before it."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []
    plain = [(0, each.name) for node in nodes if isinstance(node, ast.Import) for each in node.names]
    parts = [(node, each) for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names]
    return plain + [(node.level, f"{node.module or ''}.{each.name}".lstrip(".")) for node, each in parts]


def _files(importer: Path, dots: int, name: str) -> Iterator[Path]:
    """Of each package on the way to a module, and of the module. Nothing is imported."""
    first = name.partition(".")[0]
    if not dots and first in sys.stdlib_module_names:
        return
    places = [str(importer.parents[dots - 1])] if dots else list(sys.path)
    if not dots and (loaded := getattr(sys.modules.get(first), "__file__", None)):
        # An editable install is on no path.
        places = [str(Path(loaded).parents[Path(loaded).stem == "__init__"])]
    for part in name.split("."):
        spec = PathFinder.find_spec(part, places)
        if spec and spec.origin:
            yield Path(spec.origin).resolve()
        places = [folder for place in places if Path(folder := f"{place}/{part}").is_dir()]


@cache
def _harness() -> tuple[str, ...]:
    code = _digest(path for package in _HARNESS for path in files_in(_PACKAGE / package))
    return code, *map(metadata.version, _LIBRARIES)


def _digest(paths: Iterable[Path]) -> str:
    parts = sorted(path.name.encode() + hashlib.sha256(path.read_bytes()).digest() for path in paths)
    return hashlib.sha256(b"".join(parts)).hexdigest()
