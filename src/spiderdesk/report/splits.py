"""The groups that an episode belongs to, from its key and the facts that its run recorded."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.spider2v.faulty import FAULTY

SPLITS = {
    "kind": "kind",
    "family": "family",
    "level": "level",
    "category": "category",
    "application": "application",
    "difficulty": "difficulty",
    "instruction": "instruction",
    "interface": "interface",
    "sign_in": "sign-in",
    "application_count": "app count",
    "stand_ins": "stand-ins",
    "fault": "known fault",
    "task": "task",
}
"""Each split's key in JSON, and its heading."""

_UNKNOWN = "unknown"
_NATURAL_ORDER = ["easy", "medium", "hard", "abstract", "outline", "verbose", "cli", "gui", "cli+gui"]
_Item = TypeVar("_Item")


def facts_of(run: RunFolder, task: str) -> dict[str, Any]:
    facts: dict[str, Any] = run.record.get("templates", {}).get(task, {})
    return facts


def is_published(run: RunFolder, task: str) -> bool:
    """Whether it is one of Spider2-V's. Only they have a style of their own."""
    return task in run.settings.own_styles or "instruction" in facts_of(run, task)


def unproved_among(run: RunFolder) -> int:
    """How many of its tasks have no solution, so that nothing shows that they can be passed."""
    return sum(facts_of(run, task).get("unproved") is True for task in run.settings.tasks)


def family_of(run: RunFolder, task: str) -> str:
    """A case's levels are related, as a template's seeds are. Any other task is a family by itself."""
    return str(facts_of(run, task).get("family", task))


def quality_of(run: RunFolder, result: EpisodeResult) -> float | None:
    """For graded work. An error has 0."""
    return (result.quality or 0.0) if facts_of(run, result.task).get("graded") else None


def labels_of(run: RunFolder, task: str, instruction: str) -> dict[str, list[str]]:
    """One label for each split, except that an episode counts under each of its applications.

    Only a case has a family and a level, and only a published task has stand-ins or a known fault.
    """
    facts = facts_of(run, task)
    apps = [str(app) for app in facts.get("apps", [])]
    signed = "signed out" if run.record["settings"].get("signed_out") else "signed in"
    return {
        **{split: [str(facts.get(split, _UNKNOWN))] for split in ("category", "difficulty", "interface")},
        "kind": [str(facts.get("kind", "template"))],
        **{split: [str(facts[split])] if split in facts else [] for split in ("family", "level")},
        "application": apps or [_UNKNOWN],
        "instruction": [instruction],
        "sign_in": [signed if facts.get("sign_in") else "none needed"],
        "application_count": [str(len(apps)) if apps else _UNKNOWN],
        "stand_ins": ["on stand-ins" if facts.get("stand_ins") else "none"] * is_published(run, task),
        "fault": ["faulty" if task in FAULTY else "none"] * is_published(run, task),
        "task": [task],
    }


def grouped(
    run: RunFolder, items: Iterable[_Item], task_and_style: Callable[[_Item], tuple[str, str]]
) -> dict[str, dict[str, list[_Item]]]:
    """The items under each label of each split, with the labels in order."""
    alike = defaultdict(list)
    for item in items:
        alike[task_and_style(item)].append(item)
    groups: dict[str, dict[str, list[_Item]]] = {split: defaultdict(list) for split in SPLITS}
    for (task, style), members in alike.items():
        for split, labels in labels_of(run, task, style).items():
            for label in labels:
                groups[split][label] += members
    return {split: {label: each[label] for label in sorted(each, key=_place)} for split, each in groups.items()}


def _place(label: str) -> tuple[int, str]:
    return _NATURAL_ORDER.index(label) if label in _NATURAL_ORDER else len(_NATURAL_ORDER), label


def set_of(run: RunFolder) -> str | None:
    """The named set that it ran, with each way in which it departed from it."""
    if not (named := run.record.get("set")):
        return None
    return str(named["name"]) + f", but with {'; '.join(named['departures'])}" * bool(named["departures"])
