"""What the page knows of a whole run. Only the episodes whose files have changed are read again."""

from dataclasses import dataclass
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.failures import TAGS
from spiderdesk.report.layout import track_in_words
from spiderdesk.report.splits import SPLITS, facts_of, labels_of
from spiderdesk.report.stored import StoredEpisode, episode_id
from spiderdesk.report.summary import Finished, bill_of, finished, overview
from spiderdesk.report.tracks import action_counts, settings_used
from spiderdesk.report.viewer.following import Follower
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
        self.follower = Follower(run)
        self._entries: dict[str, _Entry] = {}
        self._contents: dict[str, Any] = {}

    def contents(self) -> dict[str, Any]:
        with self.follower.lock:
            if (revision := self.follower.refresh()) != self._contents.get("revision"):
                self._contents = {"revision": revision, **self._describe()}
            return self._contents

    def outcomes(self) -> list[Finished]:
        """As of the follower's last refresh."""
        with self.follower.lock:
            known, keys = self._entries, self.follower.keys
            self._entries = {
                name: known[name] if name in known and known[name].stamp == stamp else self._read(keys[name], stamp)
                for name, stamp in self.follower.stamps.items()
            }
            return [entry.outcome for entry in self._entries.values() if entry.outcome]

    def unproved(self) -> list[str]:
        run = self.follower.run
        return [task for task in run.settings.tasks if facts_of(run, task).get("unproved") is True]

    def _describe(self) -> dict[str, Any]:
        run, outcomes = self.follower.run, self.outcomes()
        versions = run.record.get("versions", {})
        others = billing.other_tries(run, (each.result for each in outcomes))
        summary = overview(run, outcomes, others)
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

    def _read(self, key: EpisodeKey, stamp: str) -> _Entry:
        row = {"id": episode_id(key), **key._asdict(), "stamp": stamp, "status": "unfinished", "tags": [], "note": ""}
        run = self.follower.run
        episode = StoredEpisode(run, key)
        try:
            if not (result := episode.file(RESULT_FILE) and run.result(key)):
                so_far = {"turns": episode.read(TURNS_FILE).count(b"\n"), **action_counts(episode)}
                return _Entry(stamp, row | so_far, None)
            outcome = finished(run, result)
        except UsageError as error:
            return _Entry(stamp, row | {"status": "damaged", "note": str(error)[-_NOTE_LENGTH:]}, None)
        note = result.error or next((f"✗ {check.name}" for check in result.checks if not check.passed), "")
        row |= {name: getattr(outcome.result, name) for name in _IN_A_ROW}
        more = {"tags": outcome.tags, "reference_turns": outcome.reference_turns, "note": note[:_NOTE_LENGTH]}
        return _Entry(stamp, row | more | {"quality": outcome.quality}, outcome)
