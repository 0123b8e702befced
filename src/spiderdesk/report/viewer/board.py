"""What the page knows of several runs. Its figures are those of `report` and `compare`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.comparison import compare
from spiderdesk.report.leaderboard import flips, table_of
from spiderdesk.report.stored import episode_id
from spiderdesk.report.viewer.following import digest
from spiderdesk.report.viewer.index import Index
from spiderdesk.runs.settings import EpisodeKey

_KEY = ("task", "seed", "instruction", "attempt")


class Board:
    """Its rows are numbered from 1, in the order of `indexes`."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self._indexes = indexes
        self._table: dict[str, Any] = {}

    def refresh(self) -> str:
        return digest([index.follower.refresh() for index in self._indexes])

    def contents(self) -> dict[str, Any]:
        table = self._current()
        rows = zip(table["rows"], self._indexes, strict=True)
        return table | {"rows": [_row(number, *each) for number, each in enumerate(rows, 1)]}

    def flips(self, a: int, b: int) -> dict[str, Any]:
        rows = (self._table or self._current())["rows"]
        try:
            comparison = compare(*(self._indexes[each - 1].follower.run for each in (a, b)))
        except UsageError as error:
            return {"problem": f"{error}."}
        only: dict[str, dict[str, list[object]]] = {side: defaultdict(list) for side in "ab"}
        for ours, theirs in flips(rows[a - 1], rows[b - 1]):
            pair = {"a": _episode(ours), "b": _episode(theirs)}
            only["a" if ours["status"] == "passed" else "b"][ours["task"]].append(pair)
        return {
            **{name: comparison[name] for name in ("pairs", "difference", "interval", "p_value", "warnings")},
            "unproved": self._indexes[a - 1].unproved(),
            "only": {side: sorted(tasks.items(), key=lambda each: -len(each[1])) for side, tasks in only.items()},
        }

    def _current(self) -> dict[str, Any]:
        if (revision := self.refresh()) != self._table.get("revision"):
            runs = [index.follower.run for index in self._indexes]
            self._table = {"revision": revision, **table_of(runs, [part for run in runs for part in run.parts()])}
        return self._table


def _row(number: int, row: dict[str, Any], index: Index) -> dict[str, Any]:
    summary, effort = index.contents()["summary"], {"cost": row["cost_per_episode"]}
    if total := summary["total"]:
        effort["tokens"] = (summary["input_tokens"] + summary["output_tokens"]) / total or None
        effort |= {"turns": summary["mean_turns"], "seconds": summary["seconds"] / total or None}
    figures = {name: value for name, value in row.items() if name not in ("episodes", "damaged")}
    return figures | {"number": number, "effort": effort, "stopped": index.follower.stopped}


def _episode(episode: dict[str, Any]) -> dict[str, Any]:
    key = EpisodeKey(*(episode[name] for name in _KEY))
    return {"id": episode_id(key), **key._asdict(), "status": episode["status"]}
