"""What the page knows of a whole run. Only the episodes whose files have changed are read again."""

import contextlib
import hashlib
import os
import threading
from dataclasses import dataclass
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.failures import TAGS
from spiderdesk.report.splits import SPLITS, labels_of
from spiderdesk.report.stored import StoredEpisode, episode_id
from spiderdesk.report.summary import Finished, bill_of, finished, overview
from spiderdesk.runs import billing
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, RunFolder
from spiderdesk.runs.settings import EpisodeKey

_NOTE_LENGTH = 200


@dataclass(frozen=True)
class _Entry:
    stamp: str
    row: dict[str, Any]
    outcome: Finished | None


class Index:
    def __init__(self, run: RunFolder) -> None:
        self.run = run
        self.keys = {StoredEpisode(run, key).id: key for key in sorted(run.episodes())}
        self._entries: dict[str, _Entry] = {}
        self._contents: dict[str, Any] = {}
        self._lock = threading.RLock()

    def refresh(self) -> str:
        """Returns a revision, which changes when any episode does."""
        with self._lock:
            entries, root = {}, self.run.path / "episodes"
            for name, key in self.keys.items():
                if stamp := _stamp(f"{root}/{name}"):
                    known = self._entries.get(name)
                    entries[name] = known if known and known.stamp == stamp else self._read(key, stamp)
            self._entries = entries
            return hashlib.sha256(repr([(name, entry.stamp) for name, entry in entries.items()]).encode()).hexdigest()[
                :16
            ]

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
                **{name: value for name, value in run.record["settings"].items() if name not in ("tasks", "suite")},
                **{name: value for name, value in versions.items() if isinstance(value, str)},
            },
            # As pairs, since a script would put the labels that are numbers first.
            "splits": [[split, title, list(summary["by"][split].items())] for split, title in SPLITS.items()],
            "summary": {name: value for name, value in summary.items() if name != "by"},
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
                return _Entry(stamp, row | {"turns": episode.read(TURNS_FILE).count(b"\n")}, None)
            outcome = finished(self.run, result)
        except UsageError as error:
            return _Entry(stamp, row | {"status": "damaged", "note": str(error)[-_NOTE_LENGTH:]}, None)
        note = result.error or next((f"✗ {check.name}" for check in result.checks if not check.passed), "")
        row |= {name: getattr(result, name) for name in ("status", "turns", "seconds", "cost")}
        more = {"tags": outcome.tags, "reference_turns": outcome.reference_turns, "note": note[:_NOTE_LENGTH]}
        return _Entry(stamp, row | more, outcome)


def _stamp(folder: str) -> str:
    """Empty for an episode that has not begun."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        result = os.lstat(f"{folder}/{RESULT_FILE}")
        return f"{result.st_mtime_ns:x}-{result.st_size:x}"
    with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as files:
        sizes = [file.stat(follow_symlinks=False).st_size for file in files]
        return f"{os.stat(folder).st_mtime_ns:x}+{sum(sizes):x}"
    return ""
