"""Notices what changes in a run's folders, without reading its episodes."""

import contextlib
import fcntl
import hashlib
import os
import stat
import threading
from typing import NamedTuple

from spiderdesk.report.stored import StoredEpisode
from spiderdesk.runs.folder import LOCK_FILE, RESULT_FILE, RunFolder
from spiderdesk.runs.merged import MergedRun
from spiderdesk.runs.settings import EpisodeKey


class Stamp(NamedTuple):
    text: str
    """It changes when the episode's files do."""
    has_result: bool = False
    """Whether it is seen to have one that no link leads to."""


class Follower:
    """`run`, `keys`, `stamps` and `stopped` are as the last `refresh` found them."""

    def __init__(self, run: RunFolder) -> None:
        self.run, self.keys = run, _keys_of(run)
        self.stamps: dict[str, Stamp] = {}
        """By id, for each episode that has begun."""
        self.stopped = False
        self.lock = threading.RLock()
        self._revision = ""

    def refresh(self) -> str:
        """Returns a revision, which changes when any episode or the run's record does."""
        with self.lock:
            # A run can grow, and an open-ended one gains its tasks and its settings as their episodes come.
            parts = list(map(_reopened, self.run.parts()))
            # The writers of an open-ended run hold its lock only for moments.
            self.stopped = not any(part.settings.open_ended or _is_locked(part) for part in parts)
            found = {part.path: _stamps_in(part) for part in parts}
            revision = digest(self.stopped, [part.record for part in parts], *map(_in_brief, found.values()))
            if revision != self._revision:
                run = MergedRun(parts) if len(parts) > 1 else parts[0]
                keys, stamps = _keys_of(run), {}
                for name, key in keys.items():
                    part, stored = run.origin(key)
                    if stamp := found[part.path].get(f"{stored.task}/{run.episode_name(stored)}"):
                        stamps[name] = stamp
                self.run, self.keys, self.stamps, self._revision = run, keys, stamps, revision
            return revision


def digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _reopened(run: RunFolder) -> RunFolder:
    again = RunFolder(run.path)
    again.source = run.source
    return again


def _keys_of(run: RunFolder) -> dict[str, EpisodeKey]:
    return {StoredEpisode(run, key).id: key for key in sorted(run.episodes())}


def _is_locked(run: RunFolder) -> bool:
    """Asking for the lock is the one way that also sees a writer on another machine or in another container."""
    with contextlib.suppress(OSError):
        descriptor = os.open(run.path / LOCK_FILE, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
    return False


def _stamps_in(run: RunFolder) -> dict[str, Stamp]:
    stamps, root = {}, os.path.realpath(run.path)
    for task in run.settings.tasks:
        folder = f"{root}/episodes/{task}"
        is_real = os.path.realpath(folder) == folder
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
            for entry in entries:
                if stamp := _stamp(entry.path, is_real and not entry.is_symlink()):
                    stamps[f"{task}/{entry.name}"] = stamp
    return stamps


def _in_brief(stamps: dict[str, Stamp]) -> str:
    return "".join(sorted(name + stamp.text for name, stamp in stamps.items()))


def _stamp(folder: str, is_real: bool) -> Stamp | None:
    try:
        result = os.lstat(f"{folder}/{RESULT_FILE}")
        return Stamp(f"{result.st_mtime_ns:x}-{result.st_size:x}", is_real and stat.S_ISREG(result.st_mode))
    except (FileNotFoundError, NotADirectoryError):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as files:
            sizes = [file.stat(follow_symlinks=False).st_size for file in files]
            return Stamp(f"{os.stat(folder).st_mtime_ns:x}+{sum(sizes):x}")
    return None
