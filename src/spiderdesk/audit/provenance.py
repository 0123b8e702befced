"""Whether a run is of the set, the tasks and the software that it states."""

from collections.abc import Iterator
from importlib import metadata
from typing import Any

from pydantic import ValidationError

from spiderdesk.audit.claim import Claim
from spiderdesk.audit.findings import Finding, fault, note, unchecked
from spiderdesk.episodes.spec import EpisodeOptions
from spiderdesk.errors import UsageError
from spiderdesk.runs.departures import set_record
from spiderdesk.sandbox import layers
from spiderdesk.sandbox.recipe import stacked
from spiderdesk.tasks.sets import TaskSet, set_named
from spiderdesk.tasks.task import recipes_of
from spiderdesk.wording import counted


def true_set(claim: Claim) -> dict[str, Any] | None:
    """What a run with these settings records of its set."""
    return set_record(claim.settings, named) if (named := _named(claim)) else None


def check_set(claim: Claim) -> Iterator[Finding]:
    settings, stated, named = claim.settings, claim.stated.set, _named(claim)
    if (stated and stated.name) != settings.set_name:
        yield fault("", f"it states the set {stated and stated.name}, and its settings have {settings.set_name}")
    if settings.set_name and not named:
        yield fault("", f"it states the set {settings.set_name}, which this suite does not define")
        return
    limits = {task: member.turns for task, member in named.templates.items()} if named else {}
    if other := [task for task in settings.tasks if settings.turn_limits.get(task) != limits.get(task)]:
        given, due = settings.turn_limits.get(other[0]), limits.get(other[0])
        yield fault("", f"{counted(len(other), 'turn limit')} came from no set: {other[0]} had {given}, not {due}")
    if not (named and stated):
        return
    true = set_record(settings, named)
    if hidden := [each for each in true["departures"] if each not in stated.departures]:
        yield fault("", f"it does not state that it departs from the set {stated.name} with {'; '.join(hidden)}")
    if stated.definition and not _is_defined_as(stated.definition, named):
        yield fault("", f"its definition of the set {stated.name} is not this suite's")
    if settings.open_ended:
        yield fault("", "it states a set, but is open-ended, so that it owes none of the set's episodes")


def check_tasks(claim: Claim) -> Iterator[Finding]:
    for task_id, obstacle in claim.obstacles.items():
        yield unchecked(task_id, f"its episodes cannot be judged here: {obstacle}")
    for task_id, task in claim.tasks.items():
        stated, true = claim.stated.templates.get(task_id, {}), claim.facts_of(task_id)
        for name in (name for name in true if stated.get(name, true[name]) != true[name]):
            yield fault(task_id, f"the run gives its {name} as {stated[name]!r}, and the task as {true[name]!r}")
        if not claim.settings.open_ended and claim.settings.own_styles.get(task_id) != task.only_style:
            yield fault(task_id, "the run gives it another style of instruction than its own")


def check_settings(claim: Claim) -> Iterator[Finding]:
    settings, stated = claim.settings, claim.stated
    if settings.track and stated.track not in (None, settings.track):
        yield fault("", f"it states the {stated.track} track, and its settings have {settings.track}")
    if not settings.track and stated.track not in (None, "gui", "hybrid"):
        yield fault("", f"it states the {stated.track} track, and its settings have none")
    options = settings.model_dump(mode="json", include=set(EpisodeOptions.model_fields))
    for name in (name for name, value in options.items() if stated.spec.get(name, value) != value):
        yield fault("", f"its spec has {name} {stated.spec[name]!r}, and its settings have {options[name]!r}")
    if settings.start_at or settings.handover or settings.grounding:
        yield note(f"the reference solution did {'all' if settings.grounding else 'the first steps'} of each task")
    if settings.private_seeds:
        yield note("its seeds are private, and only the holder of their secret can show that they were not picked")
    if settings.max_steps:
        yield note(f"every task had a limit of {counted(settings.max_steps, 'turn')}, and not its own")
    if settings.open_ended and stated.spec.get("max_steps", "task") is None:
        yield note("its episodes had no turn limit")
    if extras := [name for name in ("limits", "with_apps") if stated.spec.get(name)]:
        yield note(f"its desktops had {' and '.join(f'{name} {stated.spec[name]}' for name in extras)}")


def check_software(claim: Claim) -> Iterator[Finding]:
    """Ask after the replays, which may have built layers."""
    stated, own = claim.stated.versions, metadata.version("spiderdesk")
    if stated.spiderdesk != own:
        yield unchecked(
            "", f"it ran on spiderdesk {stated.spiderdesk or '?'}, and this is {own}; check it with that one"
        )
    digests = [each.partition("@") for each in stated.digests or ()]
    if stated.digests is not None and {key for key, _, _ in digests} != set(stated.layers):
        yield fault("", "its layers' digests are not of the layers that it lists")
    recipes = stacked(recipes_of(claim.tasks.values(), claim.settings.track)) if claim.tasks else []
    own_keys = {recipe.key for recipe in recipes}
    others = set(stated.layers) - own_keys if not claim.obstacles else set()
    if differing := sorted({key.rpartition("-")[0] for key in (own_keys - set(stated.layers)) | others}):
        why = "so its desktops came from other code than this spiderdesk's and this suite's"
        yield unchecked("", f"its layers have other recipes ({', '.join(differing)}), {why}")
    here = {layer.key: layer for layer in layers.present(recipes)}
    if rebuilt := sorted({here[key].name for key, _, digest in digests if key in here and here[key].digest != digest}):
        remedy = "for the very same, import the packer's `spiderdesk layers export`"
        yield note(f"this machine has other builds of the same recipes ({', '.join(rebuilt)}); {remedy}")
    if stated.digests is None:
        yield note("it records no digests of its layers")
    elif absent := (own_keys & set(stated.layers)) - here.keys():
        yield note(f"the digests of {counted(len(absent), 'layer')} were not compared, since this machine lacks them")


def _is_defined_as(definition: object, named: TaskSet) -> bool:
    try:
        return TaskSet.model_validate(definition) == named
    except ValidationError:
        return False


def _named(claim: Claim) -> TaskSet | None:
    try:
        return set_named(claim.settings.set_name, claim.suite.folder) if claim.settings.set_name else None
    except UsageError:
        return None
