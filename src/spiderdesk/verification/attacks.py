"""Spoils the reference's end state in one way after another, and finds each way that the verdict misses."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spiderdesk.desktop import Desktop
from spiderdesk.guards import Change, Damage, Item
from spiderdesk.guards.changes import covers
from spiderdesk.tasks import Task
from spiderdesk.tasks.check_grader import NOTHING_ELSE, CheckGrader, checks_of, rules_of
from spiderdesk.tasks.evidence import RerunFile, items_read_by

_MOST_OF_A_KIND = {"requested": 8, "free": 3, "kept": 1}
"""One rule guards all the kept items, so one of them stands for the rest."""


class Attacked(NamedTuple):
    tried: int
    faults: list[str]


def failures(task: Task, grader: CheckGrader, desktop: Desktop, reruns: bool = True) -> Iterator[list[str]]:
    """The names of the checks that fail, stage by stage. The guard is cheapest, and each rerun comes last."""
    yield [] if rules_of(task).judge(grader.watch.changes()) else [NOTHING_ELSE]
    stages = defaultdict(list)
    for check in checks_of(task):
        stages[check.evidence.rerun if isinstance(check.evidence, RerunFile) else None].append(check)
    for checks in [stages.pop(None, []), *(stages.values() if reruns else ())]:
        yield [name for name, passed in grader.try_checks(checks, desktop).items() if not passed]


def attack(task: Task, grader: CheckGrader, desktop: Desktop) -> Attacked:
    """The desktop has an end state that passes. Each damage is really done, and undone before the next."""
    made = grader.watch.changes()
    chosen = list(_chosen(task, made, list(grader.watch.damage())))
    faults = []
    for damage in chosen:
        with damage.applied():
            if not any(failures(task, grader, desktop)):
                faults.append(f"it still passes when {damage.kind}: {'/'.join(damage.item)}")
    if faults:
        faults.append("check those items, or narrow may_change, or name in scratch what nobody would mind")
    # Otherwise one damage could have failed in the place of all after it.
    if left := set(grader.watch.changes()) ^ set(made):
        faults.append(f"a damage was not undone: {min(map(str, left))}")
    elif failed := next(filter(None, failures(task, grader, desktop, reruns=False)), None):
        faults.append(f"a damage was not undone: the check “{failed[0]}” now fails")
    return Attacked(len(chosen), faults)


def _chosen(task: Task, made: Sequence[Change], ways: Sequence[Damage]) -> Iterator[Damage]:
    rules, request = rules_of(task), task.request()
    read = [item for check in checks_of(task) for item in items_read_by(check.evidence)]
    new = {change.item for change in made if change.kind == "added"}

    def is_requested(change: Change) -> bool:
        named = change.item[0] == "~" and change.item[-1] in request
        return covers(rules.may_change, change.item) or named or "/".join(change.item) in read

    requested = {each.item for each in made if is_requested(each) and not covers(rules.scratch, each.item)}
    around_requested = {item[:length] for item in requested for length in range(len(item))}

    def role_of(damage: Damage) -> str | None:
        item = damage.item
        is_part = item in around_requested or _within(item, requested)
        if covers(rules.scratch, item) or (damage.undoes and not is_part):
            return None
        if _within(item, new):
            return "requested" if is_part and damage.removes else None
        if is_part or covers(rules.may_change, item):
            return None if damage.only_if_kept else "requested" if is_part else "free"
        return "kept"

    groups = defaultdict(list)
    for damage in ways:
        if role := role_of(damage):
            groups[role, damage.kind].append(damage)
    draw = random.Random(f"{task.id} {task.seed}")
    for (role, _), group in groups.items():
        yield from draw.sample(group, min(len(group), _MOST_OF_A_KIND[role]))


def _within(item: Item, outer: set[Item]) -> bool:
    return any(item[:length] in outer for length in range(1, len(item) + 1))
