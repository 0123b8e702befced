"""What the page knows of a whole run. Only the episodes whose files have changed are read again."""

import contextlib
import hashlib
import os
import threading
from dataclasses import dataclass
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.failures import TAGS
from spiderdesk.report.layout import track_in_words
from spiderdesk.report.splits import SPLITS, labels_of
from spiderdesk.report.stored import StoredEpisode, episode_id
from spiderdesk.report.summary import Finished, bill_of, finished, overview
from spiderdesk.report.tracks import action_counts, settings_used
from spiderdesk.runs import billing
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, RunFolder
from spiderdesk.runs.settings import EpisodeKey

_NOTE_LENGTH = 200
_IN_A_ROW = ("status", "turns", "gui_actions", "code_actions", "seconds", "cost")


@dataclass(frozen=True)
class _Entry:
    stamp: str
    row: dict[str, Any]
    outcome: Finished | None


class Index:
    def __init__(self, run: RunFolder) -> None:
        self.run, self.keys = run, _keys_of(run)
        self._entries: dict[str, _Entry] = {}
        self._contents: dict[str, Any] = {}
        self._lock = threading.RLock()

    def refresh(self) -> str:
        """Returns a revision, which changes when any episode or the run's record does."""
        with self._lock:
            if self.run.settings.open_ended:
                # Its record gains a task with that task's first episode, and its settings with the first of all.
                self.run = RunFolder(self.run.path)
                self.keys = _keys_of(self.run)
            entries, root = {}, self.run.path / "episodes"
            for name, key in self.keys.items():
                if stamp := _stamp(f"{root}/{name}"):
                    known = self._entries.get(name)
                    entries[name] = known if known and known.stamp == stamp else self._read(key, stamp)
            self._entries = entries
            stamps = [(name, entry.stamp) for name, entry in entries.items()]
            return hashlib.sha256(repr((self.run.record, stamps)).encode()).hexdigest()[:16]

    def begun(self) -> list[EpisodeKey]:
        return [self.keys[name] for name in self._entries]

    def contents(self) -> dict[str, Any]:
        with self._lock:
            if (revision := self.refresh()) != self._contents.get("revision"):
                self._contents = {"revision": revision, **self._describe()}
            return self._contents

    def _describe(self) -> dict[str, Any]:
        run, entries = self.run, list(self._entries.values())
        versions = run.record.get("versions", {})
        outcomes = [entry.outcome for entry in entries if entry.outcome]
        others = billing.other_tries(run, (each.result for each in outcomes))
        summary = overview(run, outcomes, others)
        return {
            "name": run.path.resolve().name,
            "started": run.record.get("started"),
            "settings": {
                **settings_used(run),
                **{name: value for name, value in versions.items() if isinstance(value, str)},
            },
            # As pairs, since a script would put the labels that are numbers first.
            "splits": [[split, title, list(summary["by"][split].items())] for split, title in SPLITS.items()],
            "summary": {name: value for name, value in summary.items() if name != "by"},
            "track_in_words": track_in_words(summary),
            "tags": TAGS,
            "labels": {task: labels_of(run, task, "") for task in run.settings.tasks},
            "episodes": [
                each.row | bill_of(each.outcome.result, others) if each.outcome else each.row for each in entries
            ],
        }

    def _read(self, key: EpisodeKey, stamp: str) -> _Entry:
        row = {"id": episode_id(key), **key._asdict(), "stamp": stamp, "status": "unfinished", "tags": [], "note": ""}
        episode = StoredEpisode(self.run, key)
        try:
            if not (result := episode.file(RESULT_FILE) and self.run.result(key)):
                so_far = {"turns": episode.read(TURNS_FILE).count(b"\n"), **action_counts(episode)}
                return _Entry(stamp, row | so_far, None)
            outcome = finished(self.run, result)
        except UsageError as error:
            return _Entry(stamp, row | {"status": "damaged", "note": str(error)[-_NOTE_LENGTH:]}, None)
        note = result.error or next((f"✗ {check.name}" for check in result.checks if not check.passed), "")
        row |= {name: getattr(outcome.result, name) for name in _IN_A_ROW}
        more = {"tags": outcome.tags, "reference_turns": outcome.reference_turns, "note": note[:_NOTE_LENGTH]}
        return _Entry(stamp, row | more | {"quality": outcome.quality}, outcome)


def _keys_of(run: RunFolder) -> dict[str, EpisodeKey]:
    return {StoredEpisode(run, key).id: key for key in sorted(run.episodes())}


def _stamp(folder: str) -> str:
    """Empty for an episode that has not begun."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        result = os.lstat(f"{folder}/{RESULT_FILE}")
        return f"{result.st_mtime_ns:x}-{result.st_size:x}"
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as files:
        sizes = [file.stat(follow_symlinks=False).st_size for file in files]
        return f"{os.stat(folder).st_mtime_ns:x}+{sum(sizes):x}"
    return ""
