"""How a run differs from its named set, so that its figure is not taken for the set's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from spiderdesk.errors import UsageError
from spiderdesk.runs.settings import Settings
from spiderdesk.tasks.loading import BUILT_IN
from spiderdesk.tasks.sets import TaskSet, set_named


def set_record(settings: Settings, named: TaskSet) -> dict[str, Any]:
    """It holds the definition, so that shards can be put together on a machine that lacks their suite."""
    return {
        "name": settings.set_name,
        "departures": list(_departures(settings, named)),
        "definition": named.model_dump(mode="json"),
    }


def definition_in(record: dict[str, Any], settings: Settings) -> TaskSet | None:
    """The recorded one, or else that of the suite if this machine has it."""
    try:
        if definition := (record.get("set") or {}).get("definition"):
            return TaskSet.model_validate(definition)
        return set_named(str(settings.set_name), Path(settings.suite or BUILT_IN))
    except (ValidationError, UsageError, OSError):
        return None


def _departures(settings: Settings, named: TaskSet) -> Iterator[str]:
    members = {task: version for task, version in settings.tasks.items() if task in named.templates}
    if len(members) < len(named.templates):
        yield f"{len(members)} of its {len(named.templates)} templates"
    if revised := sum(version != named.templates[task].version for task, version in members.items()):
        yield f"another version of {revised} of the templates"
    has_its_seeds = set(settings.seeds) == set(named.seeds) and all(
        settings.own_seeds.get(task, {}) == named.own_seeds(task, settings.instructions) for task in members
    )
    differences = {
        "other templates": len(members) < len(settings.tasks),
        "private seeds" if settings.private_seeds else "other seeds": not has_its_seeds,
        "other instruction styles": set(settings.instructions) != set(named.instructions),
        "another track": named.track and settings.track != named.track,
        "another screen": named.screen and settings.track != "shell" and settings.screen != named.screen,
        "other turn limits": settings.max_steps,
        "a start at the sign-in pages": settings.signed_out,
        "added latency": settings.latency_ms,
        "help from the reference solution": settings.start_at or settings.handover or settings.grounding,
    }
    yield from (difference for difference, applies in differences.items() if applies)
