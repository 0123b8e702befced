"""Finds templates by their files, and loads one only when it is asked for."""

import fnmatch
import os
import threading
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from spiderdesk import registry
from spiderdesk.errors import SpiderdeskError, UsageError, account_of
from spiderdesk.tasks.loading import BUILT_IN, template_in
from spiderdesk.tasks.sets import set_named
from spiderdesk.tasks.task import Task

ENTRY_POINTS = "spiderdesk.suites"
TASK_FILE = "task.toml"

_loading = threading.RLock()


class Suite:
    """A folder of `APP/NAME.py` files, each with one subclass of `Task`, and of `APP/NAME/task.toml` folders.

    By default it is spiderdesk's own. A clone of Spider2-V gives the subclass that reads it.
    """

    is_published = False
    """Whether its tasks are another benchmark's, of which some are known not to run here."""

    def __new__(cls, folder: str | os.PathLike[str] | None = None) -> "Suite":
        is_clone = cls is Suite and folder is not None and Path(folder, "evaluation_examples").is_dir()
        return super().__new__(registry.resolve("suite", "spider2v", registry.SUITES) if is_clone else cls)

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = BUILT_IN if folder is None else _folder_named(folder)
        self.files = tasks_in(self.folder)
        if not self.files:
            raise UsageError(f"{self.folder} is no suite: it holds no APP/NAME/{TASK_FILE} and no APP/NAME.py")

    def select(self, patterns: Sequence[str] = (), set_name: str | None = None) -> list[str]:
        """The ids that match any pattern, or all of them. An application's name matches its templates."""
        chosen: set[str] = set()
        for pattern in patterns or ["*"]:
            matches = fnmatch.filter(self.files, pattern) or fnmatch.filter(self.files, f"{pattern.rstrip('/')}/*")
            if not matches:
                raise self._unknown(pattern)
            chosen.update(matches)
        if set_name:
            members = set_named(set_name, self.folder).templates
            if lacking := sorted(members.keys() - self.files.keys()):
                raise UsageError(f"the set {set_name} has {lacking[0]}, which is no template of this suite")
            if not (chosen := chosen & members.keys()):
                raise UsageError(f"the set {set_name} has no template that matches {' or '.join(patterns)}")
        return sorted(chosen)

    def load(self, task_id: str, seed: int = 0) -> Task:
        if task_id not in self.files:
            raise self._unknown(task_id)
        if not isinstance(seed, int) or seed < 0:
            raise UsageError(f"a seed is a whole number from 0 up, not {seed!r}")
        with _loading:
            path = self.files[task_id]
            read = registry.resolve("reader", path.name, registry.READERS) if path.name == TASK_FILE else template_in
            template: type[Task] = read(path)
        try:
            return template(task_id, seed)
        except SpiderdeskError:
            raise
        except Exception as error:
            raise UsageError(f"{task_id} cannot be prepared on seed {seed}: {account_of(error)}") from error

    def files_under_a_proof(self, task_id: str) -> list[Path]:
        """The template's file, and a suite's shared modules and data files: whatever in it is no template."""
        if self.files[task_id].name == TASK_FILE:
            return files_in(self.files[task_id].parent)
        shared = files_in(self.files[task_id].parent if self.folder == BUILT_IN else self.folder)
        templates, own = set(self.files.values()), self.files[task_id]
        # The folder of another family of cases, as people/ is that of people_1.py.
        others = {
            each.with_name(each.stem.rpartition("_")[0] or "-") for each in templates if each.parent.name == "case"
        }
        others -= {own.with_name(own.stem.rpartition("_")[0] or "-")}
        others |= {each.parent for each in templates if each.name == TASK_FILE}
        return [own, *(path for path in shared if path not in templates and others.isdisjoint(path.parents))]

    def _unknown(self, name: str) -> UsageError:
        return registry.unknown("task", name, self.files, "`spiderdesk tasks` lists them")


def tasks_in(folder: Path) -> dict[str, Path]:
    """Each task's file, by its id."""
    found: dict[str, Path] = {}
    for path in sorted([*folder.glob("*/*.py"), *folder.glob(f"*/*/{TASK_FILE}")]):
        area, name, *_ = path.relative_to(folder).with_suffix("").parts
        if not (area.startswith(("_", ".")) or name.startswith(("_", "."))):
            task_id = f"{area}/{name}".replace("_", "-")
            if found.setdefault(task_id, path) != path:
                raise UsageError(f"{found[task_id]} and {path} are both {task_id}; rename or remove one")
    return found


def _folder_named(name: str | os.PathLike[str]) -> Path:
    """A folder, or else the package that an entry point gives that name."""
    if Path(name).exists():
        return Path(name).resolve()
    installed = {point.name: point for point in metadata.entry_points(group=ENTRY_POINTS)}
    if os.fspath(name) not in installed:
        raise registry.unknown("folder or installed suite", os.fspath(name), installed)
    try:
        return Path(next(iter(installed[os.fspath(name)].load().__path__))).resolve()
    except Exception as error:
        raise UsageError(f"the suite {name} must be a package that can be imported: {account_of(error)}") from error


def files_in(folder: Path) -> list[Path]:
    """Those that are not hidden, at any depth."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts)
    )
