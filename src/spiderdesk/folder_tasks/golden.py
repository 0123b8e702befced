"""Runs a task's golden solution in a sandbox of its own, and remembers what it gives and what it changes."""

import datetime
import fcntl
import hashlib
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spiderdesk.checks import Unreadable
from spiderdesk.checks.databases.reading import SECONDS, read_database
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.desktop.inspection import BareDesktop, Inspector
from spiderdesk.errors import UsageError
from spiderdesk.guards import Change
from spiderdesk.guards.watch import Watch
from spiderdesk.sandbox import host
from spiderdesk.tasks import File, plain_data
from spiderdesk.tasks.collection import Collection, Exhibit
from spiderdesk.tasks.evidence import RerunFile, Source

if TYPE_CHECKING:
    from spiderdesk.folder_tasks.results import Result
    from spiderdesk.folder_tasks.task import FolderTask

# Each failure costs a sandbox, and many callers ask in turn.
_failures: dict[str, tuple[datetime.datetime, str]] = {}
_FAILURE_STANDS = datetime.timedelta(minutes=1)


@dataclass(frozen=True)
class Golden:
    day: str
    values: list[Any]
    """One for each check, and then one for each check of the rerun."""
    changes: list[Change]
    edited: list[str]
    """The guest's paths of the files that it adds, changes or removes."""
    kinds: dict[str, str]
    """`table` or `view`, for all that a database's file then has, by name."""


def golden_of(task: "FolderTask") -> Golden:
    """It is run again each day, so that one which reads the clock is found out before it can fail right work."""
    key, now = _key_of(task), datetime.datetime.now(datetime.UTC)
    path, today = host.cache_folder() / "golden" / f"{key}.json", now.date().isoformat()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (known := _stored(path)) and known.day == today:
            return known
        if key in _failures and now - _failures[key][0] < _FAILURE_STANDS:
            raise UsageError(_failures[key][1])
        try:
            golden = _run(task, today, known)
        except UsageError as error:
            _failures[key] = datetime.datetime.now(datetime.UTC), str(error)
            raise
        path.write_text(json.dumps(plain_data.encode(golden)))
    return _stored(path) or golden


def _key_of(task: "FolderTask") -> str:
    """It holds no path of the suite's, since a cluster's node unpacks that anew for each episode."""
    own = {os.path.relpath(path, task.path.parent.resolve()): path for path in [task.path, *task.spec.sources()]}
    files = [*own.items(), *((path.name, path) for path in sorted(Path(__file__).parent.glob("*.py")))]
    named = [(name, hashlib.sha256(path.read_bytes()).digest()) for name, path in files]
    return hashlib.sha256(repr((named, [each.key for each in recipes_for(task.apps)])).encode()).hexdigest()


def _stored(path: Path) -> Golden | None:
    try:
        fields = plain_data.decode(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
    return Golden(**fields | {"changes": list(map(Change.from_json, fields["changes"]))})


def _run(task: "FolderTask", today: str, earlier: Golden | None) -> Golden:
    read, database = task.evidence(), File(task.spec.database or "")
    sources = [*(source for _, source in read), *[database] * (task.spec.engine in ("duckdb", "sqlite"))]
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
        folder, collection = Path(scratch), Collection(sources, Path(scratch))
        with Desktop(task.apps, track=None if task.is_solved_only_on_screen else "shell") as desktop:
            task.set_up(desktop)
            watch = Watch(desktop)
            task.solve(desktop)
            Inspector(desktop).stop_user()
            changes, edited = watch.changes(), list(watch.edited_files())
            collection.from_desktop(desktop, watch)
        collection.from_reruns(lambda: BareDesktop.like(desktop, task.apps))
        if (stored := collection.exhibits.get(database, Exhibit())).problem:
            raise UsageError(f"after the solution, {stored.problem}; `database` must name its file")
        values = _values_in(collection, read, folder)
        if earlier:
            _require_the_same(earlier, collection, read, folder)
        objects = read_database(folder / stored.path, seconds=SECONDS)["objects"] if stored.path else {}
    kinds = {name.lower(): each["kind"] for name, each in objects.items()}
    return Golden(today, earlier.values if earlier else values, changes, edited, kinds)


def _values_in(collection: Collection, read: list[tuple["Result", Source]], folder: Path) -> list[Any]:
    """The error names every value that cannot be read."""
    values, faults = [], []
    for result, source in read:
        try:
            if (exhibit := collection.exhibits[source]).problem:
                raise Unreadable(exhibit.problem)
            values.append(result.read(folder / str(exhibit.path)))
        except Unreadable as fault:
            faults.append(f"after the solution{' and `rerun`' * isinstance(source, RerunFile)}, {fault}")
    if faults:
        raise UsageError("\n".join(dict.fromkeys(faults)))
    return values


def _require_the_same(
    earlier: Golden, collection: Collection, read: list[tuple["Result", Source]], folder: Path
) -> None:
    for (result, source), before in zip(read, earlier.values, strict=True):
        if not (same := result.compare(folder / str(collection.exhibits[source].path), before)):
            cause = f"the solution gave other values on {earlier.day}, so it depends on the clock or on chance"
            raise UsageError(f"{cause}; state a date in its place. For {result.subject}: {same.reason}")
