"""What the page knows of a whole run. Only the episodes whose files have changed are read again."""

import math
import time
from dataclasses import dataclass
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.cache import Cache
from spiderdesk.report.failures import TAGS
from spiderdesk.report.layout import track_in_words
from spiderdesk.report.splits import SPLITS, facts_of, labels_of
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.report.summary import Finished, bill_of, finished, overview
from spiderdesk.report.tracks import action_counts, settings_used
from spiderdesk.report.viewer.following import Follower, Stamp
from spiderdesk.runs import billing
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, RunFolder

_NOTE_LENGTH = 200
_SECONDS_BETWEEN_SAVES = 60
_IN_A_ROW = ("status", "turns", "gui_actions", "code_actions", "seconds", "cost")


@dataclass(frozen=True)
class _Entry:
    stamp: Stamp
    row: dict[str, Any]
    outcome: Finished | None


class Index:
    def __init__(self, run: RunFolder) -> None:
        self.follower = Follower(run)
        self._cache, self._saved_at = Cache(run), -math.inf
        self._entries: dict[str, _Entry] = {}
        self._contents: dict[str, Any] = {}

    def contents(self) -> dict[str, Any]:
        with self.follower.lock:
            if (revision := self.follower.refresh()) != self._contents.get("revision"):
                self._contents = {"revision": revision, **self._describe()}
            return self._contents

    def unproved(self) -> list[str]:
        run = self.follower.run
        return [task for task in run.settings.tasks if facts_of(run, task).get("unproved") is True]

    def _save(self) -> None:
        """A run that is going changes every few seconds, and its cache is written whole."""
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self._cache.save()
            self._saved_at = time.monotonic()

    def _describe(self) -> dict[str, Any]:
        run, known = self.follower.run, self._entries
        self._entries = {
            name: known[name] if name in known and known[name].stamp == stamp else self._read(name, stamp)
            for name, stamp in self.follower.stamps.items()
        }
        outcomes = [entry.outcome for entry in self._entries.values() if entry.outcome]
        versions = run.record.get("versions", {})
        others = billing.other_tries(run, (each.result for each in outcomes))
        summary = overview(run, outcomes, others, self._cache)
        self._save()
        return {
            "name": " + ".join(folder.resolve().name for folder in run.sources()[:3]) + " …" * (len(run.sources()) > 3),
            "stopped": self.follower.stopped,
            "unproved": self.unproved(),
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
                each.row | bill_of(each.outcome.result, others) if each.outcome else each.row
                for each in self._entries.values()
            ],
        }

    def _read(self, name: str, stamp: Stamp) -> _Entry:
        run, key = self.follower.run, self.follower.keys[name]
        row = {"id": name, **key._asdict(), "stamp": stamp.text, "status": "unfinished", "tags": [], "note": ""}
        try:
            if not (result := (stamp.has_result or StoredEpisode(run, key).file(RESULT_FILE)) and run.result(key)):
                episode = StoredEpisode(run, key)
                so_far = {"turns": episode.read(TURNS_FILE).count(b"\n"), **action_counts(episode)}
                return _Entry(stamp, row | so_far, None)
            outcome = finished(run, result, self._cache)
        except UsageError as error:
            return _Entry(stamp, row | {"status": "damaged", "note": str(error)[-_NOTE_LENGTH:]}, None)
        note = result.error or next((f"✗ {check.name}" for check in result.checks if not check.passed), "")
        row |= {name: getattr(outcome.result, name) for name in _IN_A_ROW}
        more = {"tags": outcome.tags, "reference_turns": outcome.reference_turns, "note": note[:_NOTE_LENGTH]}
        return _Entry(stamp, row | more | {"quality": outcome.quality}, outcome)
