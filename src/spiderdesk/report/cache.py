"""Keeps what is slow to work out about a large run. It lies in the user's cache folder, and never in the run's.

Verdicts are always read anew. An entry is used only while all that it was worked out from is unchanged, our code too.
"""

import contextlib
import functools
import hashlib
import json
import marshal
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from spiderdesk.errors import HostError
from spiderdesk.report.stored import StoredEpisode, episode_id
from spiderdesk.runs.folder import RunFolder
from spiderdesk.sandbox import host

LEAST_EPISODES = 500
"""A smaller run is read in under a second."""
SETTLED_NS = 2_000_000_000
"""A file that is younger could change again within the same tick of its file system's clock."""
_MOST_RUNS = 50

_Value = TypeVar("_Value")


class Cache:
    """What `save`, or the end of a `with` block, finds to have been used is kept. Values must be plain JSON."""

    def __init__(self, run: RunFolder) -> None:
        self._path = _file_for(run)
        self._stored = _load(self._path) if self._path else {}
        self._used: dict[str, list[Any]] = {}
        self._is_changed = False
        self._real_path = functools.cache(os.path.realpath)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.save()

    def of_episode(self, episode: StoredEpisode, given: object, work: Callable[[], _Value]) -> _Value:
        """`work` may depend on what is `given`, and on the files that it reads through `episode`."""
        if not self._path:
            return work()
        part, key = episode.run.origin(episode.key)
        parent, _, name = f"{part.path}/episodes/{episode_id(key)}".rpartition("/")
        folder = f"{self._real_path(parent)}/{name}"
        with contextlib.suppress(KeyError, OSError):
            digest, names, value = entry = self._stored[folder]
            if digest == _digest([given, [_stamp(os.lstat(f"{folder}{each}")) for each in names]]):
                self._used[folder] = entry
                return cast(_Value, value)
        # The folder's own stamp changes when a file comes or goes.
        try:
            seen = {"": os.lstat(folder)}
        except OSError:
            return work()
        settled, value = time.time_ns() - SETTLED_NS, work()
        seen |= {f"/{name}": status for name, status in episode.files_seen.items()}
        if all(status.st_ctime_ns < settled for status in seen.values()) and not os.path.islink(folder):
            self._keep(folder, [_digest([given, list(map(_stamp, seen.values()))]), list(seen), value])
        return value

    def of_run(self, given: Callable[[], object], work: Callable[[], _Value]) -> _Value:
        """`work` may depend only on what `given` returns."""
        if not self._path:
            return work()
        digest = _digest(given())
        if (entry := self._stored.get("")) and entry[0] == digest:
            self._used[""] = entry
        else:
            self._keep("", [digest, json.dumps(work())])
        return cast(_Value, json.loads(self._used[""][1]))

    def save(self) -> None:
        """A cache that cannot be written is done without."""
        if not (self._path and self._is_changed):
            return
        self._is_changed, content = False, json.dumps(self._used, separators=(",", ":")).encode()
        with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=self._path.parent) as scratch:
            (draft := Path(scratch, "draft")).write_bytes(_checksum(content) + content)
            draft.replace(self._path)
            for old in sorted(self._path.parent.glob("*.cache"), key=os.path.getmtime)[:-_MOST_RUNS]:
                old.unlink()

    def _keep(self, name: str, entry: list[Any]) -> None:
        self._stored[name] = self._used[name] = entry
        self._is_changed = True


def _file_for(run: RunFolder) -> Path | None:
    if run.source != run.path or len(run.planned()) < LEAST_EPISODES:
        return None
    try:
        folder = host.cache_folder() / f"reports-{os.geteuid()}"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, HostError):
        return None
    # Several users may share a cache folder.
    is_private = status.st_uid == os.geteuid() and not status.st_mode & 0o022
    return folder / f"{_digest([str(each.resolve()) for each in run.sources()])}.cache" if is_private else None


def _load(path: Path) -> dict[str, list[Any]]:
    try:
        stored = path.read_bytes()
    except OSError:
        return {}
    checksum, content = stored[:32], stored[32:]
    return cast(dict[str, list[Any]], json.loads(content)) if checksum == _checksum(content) else {}


def _checksum(content: bytes) -> bytes:
    """It no longer matches once the content is damaged, or spiderdesk is changed."""
    return hashlib.sha256(_code().encode() + content).digest()


@functools.cache
def _code() -> str:
    return _digest([_stamp(path.stat()) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """No program can set a file's ctime, so an edit shows even if it keeps the size and the mtime."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(value: Any) -> str:
    # Later versions of this encoding depend on which objects are shared.
    return hashlib.blake2b(marshal.dumps(value, 2), digest_size=16).hexdigest()
