"""Several folders with equal settings, such as a cluster's shards, read as one run. docs/reports.md gives the rules."""

import contextlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spiderdesk.errors import UsageError
from spiderdesk.runs import billing
from spiderdesk.runs.departures import definition_in, set_record
from spiderdesk.runs.folder import RESULT_FILE, TURNS_FILE, Damaged, EpisodeResult, RunFolder, read_result
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.runs.writing import layers_of_both

_UNNAMED_AGENTS = ("mcp", "human")
_RECORDED_CONDITIONS = ("spec", "python_actions")


class _Source(NamedTuple):
    run: RunFolder
    key: EpisodeKey


def distinct(runs: Sequence[RunFolder]) -> list[RunFolder]:
    """A folder that is named twice counts once."""
    return list({run.source.resolve(): run for run in runs}.values())


def merge_equal(runs: Sequence[RunFolder]) -> list[RunFolder]:
    """One run for each group of folders that belong together, in the order of their first."""
    groups: list[list[RunFolder]] = []
    for run in distinct(runs):
        if group := next((each for each in groups if all(_belong_together(run, other) for other in each)), None):
            group.append(run)
        else:
            groups.append([run])
    return [MergedRun(group) if len(group) > 1 else group[0] for group in groups]


def _belong_together(a: RunFolder, b: RunFolder) -> bool:
    if a.settings.conflicts_with(b.settings) or warehouse_of(a) != warehouse_of(b):
        return False
    if any(a.record[name] != b.record[name] for name in _RECORDED_CONDITIONS if name in a.record and name in b.record):
        return False
    # These do not record who played, so two that have the same episodes are more likely two agents than two shards.
    is_unnamed = a.settings.open_ended or a.settings.agent in _UNNAMED_AGENTS or a.source != a.path
    return not (is_unnamed and set(a.episodes()) & set(b.episodes()))


def warehouse_of(run: RunFolder) -> object:
    return (run.record.get("warehouse") or {}).get("fingerprint")


class MergedRun(RunFolder):
    """It can only be read. Its `path` is its earliest folder's, and `origin` says where an episode lies."""

    def __init__(self, parts: Sequence[RunFolder]) -> None:
        # So that the order on the command line changes no figure.
        self._parts = sorted(parts, key=lambda run: (str(run.record.get("started")), run.source.resolve()))
        first, *others = self._parts
        self.path, self.source, self.settings = first.path, first.source, first.settings
        for other in others:
            self.settings = self.settings.joined(other.settings)
        self._origins: dict[EpisodeKey, _Source] = {}
        self._others: dict[EpisodeKey, list[_Source]] = defaultdict(list)
        self._placed: dict[_Source, EpisodeKey] = {}
        self._overlaps = Counter[str]()
        self._place_episodes()
        self.settings = self.settings.model_copy(
            update={"attempts": max((key.attempt for key in self._origins), default=1)}
        )
        self.record = self._joined_record()

    def parts(self) -> list[RunFolder]:
        return self._parts

    def origin(self, key: EpisodeKey) -> tuple[RunFolder, EpisodeKey]:
        return self._origins.get(key) or (self._parts[0], key)

    def planned(self) -> list[EpisodeKey]:
        return [key for key in self._origins if not key.retry]

    def retries(self) -> list[EpisodeKey]:
        return [key for key in self._origins if key.retry]

    def further_runs(self) -> list[Path]:
        return [path for part in self._parts for path in part.further_runs()]

    def episode_folder(self, key: EpisodeKey) -> Path:
        part, stored = self.origin(key)
        return part.episode_folder(stored)

    def result(self, key: EpisodeKey) -> EpisodeResult | None:
        part, stored = self.origin(key)
        result = part.result(stored)
        return result.model_copy(update=key._asdict()) if result and stored != key else result

    def save(self, result: EpisodeResult) -> None:
        raise UsageError("folders that are read as one run cannot be written to")

    def try_folders(self) -> dict[EpisodeKey, list[str]]:
        """The tries that two folders both have, as after a copy, are listed once."""
        stored = {part: part.try_folders() for part in self._parts}
        found = {}
        for key, origin in self._origins.items():
            folders = [each for part, own in (origin, *self._others.get(key, ())) for each in stored[part].get(own, ())]
            if key in self._others:
                own_first = sorted(folders, key=lambda each: Path(each) != self.episode_folder(key))
                folders = list({_fingerprint(Path(each)): each for each in reversed(own_first)}.values())
            found[key] = folders
        return found

    def notes(self) -> Iterator[str]:
        yield f"These folders have equal settings and are reported as one: {', '.join(map(str, self.sources()))}."
        if count := self._overlaps["repeated"]:
            yield f"Episodes that were run again in another folder, and count as further attempts: {count:,}."
        if count := self._overlaps["copied"]:
            yield f"Episodes that are copies of another folder's, and count once: {count:,}."
        if count := self._overlaps["disputed"]:
            yield f"Copies with another verdict, where the first folder's counts: {count:,}. Regrade each folder."
        if count := self._overlaps["replaced"]:
            yield f"Errors that count as earlier tries, since another folder has the same episode: {count:,}."
        if self._is_uneven():
            yield "Some tasks have more episodes than others, and weigh more in the figures."
        if len({str(part.record.get("versions", {}).get("spiderdesk")) for part in self._parts}) > 1:
            yield "The folders were made by different releases of spiderdesk."

    def _place_episodes(self) -> None:
        claims = defaultdict(list)
        for part in self._parts:
            for key in part.planned():
                claims[key].append(_Source(part, key))
        self._settle(claims, "attempt")
        claims = defaultdict(list)
        for part in self._parts:
            for key in part.retries():
                claims[self._placed[_Source(part, key.first)]._replace(retry=key.retry)].append(_Source(part, key))
        self._settle(claims, "retry")

    def _settle(self, claims: dict[EpisodeKey, list[_Source]], counter: str) -> None:
        """An episode that was played twice gets the next free number of `counter`."""
        for key, sources in sorted(claims.items()):
            plays = self._plays(sources) if len(sources) > 1 else [sources]
            numbers = itertools.count(getattr(key, counter))
            later = (key._replace(**{counter: number}) for number in numbers)
            free = (each for each in later if each not in claims and each not in self._origins)
            for place, (origin, *others) in zip(itertools.chain([key], free), plays, strict=False):
                self._origins[place] = origin
                self._placed |= dict.fromkeys([origin, *others], place)
                if others:
                    self._others[place] = others

    def _plays(self, sources: list[_Source]) -> list[list[_Source]]:
        """A list for each time that the episode was judged, with the source that counts before those that do not.

        As when a run is resumed, an error or an unfinished try gives way to a verdict.
        """
        judged: dict[Hashable, list[_Source]] = defaultdict(list)
        statuses = {source: _status(source) for source in sources}
        for source, status in statuses.items():
            if status in ("passed", "failed"):
                judged[_fingerprint(source.run.episode_folder(source.key))].append(source)
        plays = list(judged.values()) or [[]]
        counts = Counter(repeated=len(plays) - 1, copied=sum(len(each[1:]) for each in plays))
        counts["disputed"] = sum(statuses[copy] != statuses[each[0]] for each in plays for copy in each)
        plays[0] += [each for status in ("error", "damaged", None) for each in sources if statuses[each] == status]
        counts["replaced"] = sum(statuses[each] == "error" for each in plays[0][1:])
        if not sources[0].key.retry:
            self._overlaps += counts
        return plays

    def _is_uneven(self) -> bool:
        return len(set(Counter(key.task for key in self.planned()).values())) > 1

    def _joined_record(self) -> dict[str, Any]:
        record = dict(self._parts[0].record)
        for other in (part.record for part in self._parts[1:]):
            record["templates"] = other.get("templates", {}) | record.get("templates", {})
            record["versions"] = record.get("versions", {}) | layers_of_both(record, other)
        return record | {"settings": self.settings.model_dump(mode="json"), "set": self._joined_set()}

    def _joined_set(self) -> dict[str, Any] | None:
        if not self.settings.set_name:
            return None
        definitions = (definition_in(part.record, part.settings) for part in self._parts)
        if not (named := next(filter(None, definitions), None)):
            return {"name": self.settings.set_name, "departures": ["departures that only its suite can show"]}
        record = set_record(self.settings, named)
        if {key for key in self.settings.episodes() if key.attempt == 1} - set(self.planned()):
            record["departures"].append("some templates on fewer seeds")
        elif self._is_uneven():
            record["departures"].append("more attempts at some templates")
        return record


def _status(source: _Source) -> str | None:
    try:
        return result.status if (result := source.run.result(source.key)) else None
    except Damaged:
        return "damaged"


def _fingerprint(folder: Path) -> Hashable:
    """Equal for a try and its copy, also once one is regraded. The timings tell two plays apart."""
    outcome: Hashable = None
    with contextlib.suppress(Damaged):
        if billing.is_plain(folder / RESULT_FILE):
            result = read_result(folder / RESULT_FILE)
            outcome = result.seconds or result.model_dump_json()
    files = (folder / name for name in ("episode.json", TURNS_FILE, billing.USAGE_FILE))
    return outcome, *(path.read_bytes() if billing.is_plain(path) else b"" for path in files)
