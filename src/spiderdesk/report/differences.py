"""What tells several runs apart: a name for each, and the reasons why their figures cannot be compared."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from spiderdesk.episodes.spec import EpisodeOptions
from spiderdesk.report.tracks import track_label
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.merged import warehouse_of
from spiderdesk.runs.settings import EXTENT, SCREEN_SETTINGS, Settings, seeds_in_words
from spiderdesk.wording import some_of

_WHO = ("agent", "model")
_TELLING = ("track", "observation", "action_space", "effort", "instructions", "set_name", "protocol", "rag")
_SETTINGS = [name for name in dict.fromkeys([*_TELLING, *Settings.model_fields]) if name not in (*_WHO, *EXTENT)]
_SETTINGS.remove("api_key_env")
_CONDITIONS = (*EpisodeOptions.model_fields, "instructions", "suite", "max_steps", "network", "handover", "grounding")
"""The settings that change the work, and not the agent."""
_PRIVATE = ("base_url", "suite")
"""Their values name the user's machines and folders, which do not belong in a paper."""
_WORDS = {"set_name": "set", "instructions": "instruction"}
_NAMES_SHOWN = 4

_Item = TypeVar("_Item")


def labels_for(runs: Sequence[RunFolder]) -> list[str]:
    """The agent and the model where they differ, then as few settings as tell the rest apart, and last the folder."""
    who = [name for name in _WHO if len({getattr(run.settings, name) for run in runs}) > 1 or len(runs) == 1]
    names = {run: [" ".join(filter(None, (getattr(run.settings, name) for name in who)))] for run in runs}
    for run in runs:
        names[run][0] = names[run][0] or run.settings.agent * bool(who)
    for setting in (each for each in _SETTINGS if each not in _PRIVATE):
        for tied in _grouped(runs, lambda run: str(names[run])).values():
            if len(_by_value(tied, setting)) > 1:
                for run in filter(lambda each: _applies(each, setting), tied):
                    names[run].append(f"{_word(setting)} {_value(run, setting)}")
    for tied in _grouped(runs, lambda run: str(names[run])).values():
        if len(tied) > 1:
            for run, folder in zip(tied, _short_folders(tied), strict=True):
                names[run].append(folder)
    return [", ".join(filter(None, names[run])) for run in runs]


def caveats(rows: Mapping[RunFolder, str]) -> Iterator[str]:
    """Takes each run's label, and gives a sentence for each way in which they were not given the same work."""
    runs = list(rows)
    cases = {run: {(key.task, key.seed) for key in run.planned()} for run in runs}
    tasks = {run: {task for task, _ in cases[run]} for run in runs}
    shared = set.intersection(*tasks.values())
    if any(each != shared for each in tasks.values()):
        counts = _listed(rows, _grouped(runs, lambda run: f"{len(tasks[run]):,}"))
        yield f"The tasks differ: {counts}. All rows have {len(shared):,} in common."
    if len({frozenset(case for case in each if case[0] in shared) for each in cases.values()}) > 1:
        seeds = _grouped(runs, lambda run: _some_of(seeds_in_words(seed for _, seed in cases[run]).split(",")))
        yield f"The seeds differ{f': {_listed(rows, seeds)}' if len(seeds) > 1 else ' for some tasks'}."
    if revised := _unequal(run.settings.tasks for run in runs):
        yield f"The versions of these tasks differ: {_some_of(revised)}."
    for setting in _CONDITIONS:
        if len(values := _by_value(runs, setting)) > 1:
            yield _differs(setting, rows, values)
    limited = [run.settings.turn_limits for run in runs if not run.settings.max_steps]
    if other := _unequal({task: limits.get(task) for task in shared} for limits in limited):
        yield f"The turn limits of these tasks do not come from the same set: {_some_of(other)}."
    releases = _grouped(runs, lambda run: str(run.record.get("versions", {}).get("spiderdesk", "unknown")))
    if len(releases) > 1:
        yield f"The release of spiderdesk differs: {_listed(rows, releases)}."
    if layers := _unequal(map(_layers, runs)):
        yield f"The versions of these layers differ: {_some_of(layers)}."


def unnamed_differences(rows: Mapping[RunFolder, str]) -> Iterator[str]:
    """The agents' settings that differ, and that not every label shows."""
    for setting in (each for each in _SETTINGS if each not in (*_CONDITIONS, "set_name")):
        values = _by_value(list(rows), setting)
        is_shown = all(f"{_word(setting)} {value}" in rows[run] for value, runs in values.items() for run in runs)
        if len(values) > 1 and not is_shown:
            yield _differs(setting, rows, values)
    if len({str(found) for run in rows if (found := warehouse_of(run))}) > 1:
        yield "The document warehouses differ."


def _word(setting: str) -> str:
    return _WORDS.get(setting, setting.replace("_", " "))


def _differs(setting: str, rows: Mapping[RunFolder, str], values: Mapping[str, Sequence[RunFolder]]) -> str:
    subject = _word(setting) if setting in ("track", "screen", "instructions") else f"setting {setting}"
    return f"The {subject} differs{'' if setting in _PRIVATE else f': {_listed(rows, values)}'}."


def _applies(run: RunFolder, setting: str) -> bool:
    return not (setting in SCREEN_SETTINGS and run.settings.track == "shell")


def _by_value(runs: Sequence[RunFolder], setting: str) -> dict[str, list[RunFolder]]:
    return _grouped([run for run in runs if _applies(run, setting)], lambda run: _value(run, setting))


def _value(run: RunFolder, setting: str) -> str:
    value = getattr(run.settings, setting)
    if setting == "track":
        return track_label(run)
    if setting == "instructions":
        return " and ".join(sorted(value))
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict) and value:
        return json.dumps(value, sort_keys=True, ensure_ascii=False)
    return "unset" if value in (None, {}) else str(value).removesuffix(".0" * isinstance(value, float))


def _grouped(items: Iterable[_Item], key: Callable[[_Item], str]) -> dict[str, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _short_folders(runs: Sequence[RunFolder]) -> list[str]:
    """As few of their paths' last parts as differ."""
    paths = [run.source.resolve().parts for run in runs]
    enough = next((n for n in range(1, max(map(len, paths))) if len({each[-n:] for each in paths}) == len(paths)), 0)
    return ["/".join(each[-enough:]) for each in paths]


def _listed(rows: Mapping[RunFolder, str], values: Mapping[str, Sequence[RunFolder]]) -> str:
    places = {value: _some_of([f"“{rows[run]}”" for run in runs]) for value, runs in values.items()}
    usual = max(values, key=lambda value: len(values[value]))
    if len(values[usual]) > 1 and sum(map(len, values.values())) == len(rows):
        del places[usual]
        places[usual] = "the others"
    return "; ".join(f"{value} in {place}" for value, place in places.items())


def _some_of(names: Sequence[str]) -> str:
    return some_of(names, _NAMES_SHOWN)


def _unequal(tables: Iterable[Mapping[str, Any]]) -> list[str]:
    """The names that two of them give different values."""
    values = defaultdict(set)
    for table in tables:
        for name, value in table.items():
            values[name].add(value)
    return sorted(name for name, found in values.items() if len(found) > 1)


def _layers(run: RunFolder) -> dict[str, frozenset[str]]:
    keys = _grouped(run.record.get("versions", {}).get("layers", []), lambda key: str(key).rpartition("-")[0])
    return {name: frozenset(each) for name, each in keys.items()}
