"""A run that is given more tasks, seeds or attempts, or whose failed episodes are run again."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spiderdesk.runs.departures import definition_in, set_record
from spiderdesk.runs.folder import RUN_FILE, RunFolder, write_json
from spiderdesk.runs.settings import EXTENT, EpisodeKey, Settings
from spiderdesk.runs.writing import note_layers, open_for_writing


@contextmanager
def open_to_extend(path: Path, named: Settings, description: dict[str, Any], retries: int = 0) -> Iterator[RunFolder]:
    """Start a run, or give the one that is there what `named` has and it lacks. It loses nothing."""
    with open_for_writing(path, named, description, may_grow=True) as run:
        if (settings := run.settings.joined(named)) != run.settings:
            _extend(run, settings, description)
        if any(due(run, named, retry) for retry in range(retries + 1)):
            note_layers(run, description)
        yield run


def _extend(run: RunFolder, settings: Settings, description: dict[str, Any]) -> None:
    record, run.settings = run.record, settings
    record["settings"] |= settings.model_dump(mode="json", include=set(EXTENT))
    record["templates"] = description.get("templates", {}) | record.get("templates", {})
    if settings.set_name and (definition := definition_in(description, settings)):
        record["set"] = set_record(settings, definition)
    write_json(run.path / RUN_FILE, record)


def due(run: RunFolder | None, named: Settings, retry: int = 0) -> list[EpisodeKey]:
    """The episodes that `named` calls for and that have no verdict, or with `retry`, their retries of that number.

    A retry is due only if the one before it failed, so the same command never adds more.
    """
    statuses = {result.key: result.status for result in run.results()} if run else {}
    keys = [key._replace(retry=retry) for key in named.episodes()]
    if retry:
        keys = [key for key in keys if all(statuses.get(key._replace(retry=n)) == "failed" for n in range(retry))]
    return [key for key in keys if statuses.get(key, "error") == "error"]


def rounds(run: RunFolder, named: Settings, retries: int) -> Iterator[list[EpisodeKey]]:
    """The episodes to play, and then each round of retries, which is chosen once the one before has been played."""
    yield due(run, named)
    yield from filter(None, (due(run, named, retry) for retry in range(1, retries + 1)))
