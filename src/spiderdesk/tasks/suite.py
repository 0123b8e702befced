"""Finds templates by their files, and loads one only when it is asked for."""

import fnmatch
import functools
import hashlib
import importlib.util
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from spiderdesk import registry
from spiderdesk.errors import UsageError
from spiderdesk.tasks.task import CATEGORIES, INTERFACES, Task

_BUILT_IN = Path(__file__).parent.parent / "suite"
_loading = threading.RLock()


class Suite:
    """A folder of `APP/NAME.py` files, each with one subclass of `Task`. By default, spiderdesk's own.

    A clone of Spider2-V gives the subclass that reads it.
    """

    def __new__(cls, folder: str | os.PathLike[str] | None = None) -> "Suite":
        is_clone = cls is Suite and folder is not None and Path(folder, "evaluation_examples").is_dir()
        return super().__new__(registry.resolve("suite", "spider2v", registry.SUITES) if is_clone else cls)

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = _BUILT_IN if folder is None else Path(folder).resolve()
        self.files = {
            f"{path.parent.name}/{path.stem}".replace("_", "-"): path
            for path in sorted(self.folder.glob("*/*.py"))
            if not path.name.startswith(("_", ".")) and not path.parent.name.startswith(("_", "."))
        }
        if not self.files:
            raise UsageError(f"{self.folder} is no suite: it holds no APP/NAME.py")

    def select(self, patterns: Sequence[str] = ()) -> list[str]:
        """The ids that match any pattern, or all of them. An application's name matches its templates."""
        chosen: set[str] = set()
        for pattern in patterns or ["*"]:
            matches = fnmatch.filter(self.files, pattern) or fnmatch.filter(self.files, f"{pattern.rstrip('/')}/*")
            if not matches:
                raise self._unknown(pattern)
            chosen.update(matches)
        return sorted(chosen)

    def load(self, task_id: str, seed: int = 0) -> Task:
        if task_id not in self.files:
            raise self._unknown(task_id)
        if not isinstance(seed, int) or seed < 0:
            raise UsageError(f"a seed is a whole number from 0 up, not {seed!r}")
        with _loading:
            template = _template_in(self.files[task_id])
        return template(task_id, seed)

    def files_under_a_proof(self, task_id: str) -> list[Path]:
        """The template's file, and a suite's shared modules and data files: whatever in it is no template."""
        shared = [] if self.folder == _BUILT_IN else files_in(self.folder)
        return [self.files[task_id], *(path for path in shared if path not in self.files.values())]

    def _unknown(self, name: str) -> UsageError:
        return registry.unknown("task", name, self.files, "`spiderdesk tasks` lists them")


@functools.cache
def _template_in(path: Path) -> type[Task]:
    name = f"spiderdesk_template_{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise UsageError(f"{path} does not load: {type(error).__name__}: {error}") from error
    found = [each for each in vars(module).values() if isinstance(each, type) and issubclass(each, Task)]
    templates = [each for each in found if each.__module__ == name]
    if len(templates) != 1:
        raise UsageError(f"{path} must define one subclass of Task, not {len(templates)}")
    template: type[Task] = templates[0]
    for attribute, allowed in (("category", CATEGORIES), ("interface", INTERFACES)):
        if getattr(template, attribute, None) not in allowed:
            raise UsageError(f"{path} must set `{attribute}` to one of {', '.join(allowed)}")
    if not isinstance(getattr(template, "apps", None), tuple | list):
        raise UsageError(f'{path} must set `apps` to a tuple of names, such as ("calc",)')
    return template


def files_in(folder: Path) -> list[Path]:
    """Those that are not hidden, at any depth."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    )
