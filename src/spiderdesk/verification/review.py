"""What can be seen to be wrong with a template without a sandbox, in words for its author."""

from collections.abc import Iterator
from typing import NamedTuple

from spiderdesk.desktop.app import app_class, load_apps
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import account_of
from spiderdesk.sandbox.recipe import stacked
from spiderdesk.tasks import plain_data
from spiderdesk.tasks.check_grader import checks_of, rules_of
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import METHODS, SOLUTION_FORM, Task

_BOUNDARY_SEEDS = 10


class Review(NamedTuple):
    faults: list[str]
    can_be_tried: bool


def review(suite: Suite, task_id: str, seed: int, network: bool = False) -> Review:
    try:
        task = suite.load(task_id, seed)
        if obstacle := task.obstacle(network):
            return Review([obstacle], can_be_tried=False)
        if faults := list(_missing_parts(task)) or list(_malformed_parts(task)):
            return Review(faults, can_be_tried=False)
        return Review(
            [*_missing_end_states(task), *_faults_of_seeding(suite, task), *_unreached_boundaries(suite, task)],
            can_be_tried=True,
        )
    except Exception as error:  # noqa: BLE001 - a template's own bug is a finding
        return Review([account_of(error)], can_be_tried=False)


def _missing_parts(task: Task) -> Iterator[str]:
    for name, method in METHODS.items():
        if not task.defines_method(name):
            yield f"it needs the method {method}"


def _malformed_parts(task: Task) -> Iterator[str]:
    system = [layer for layer in stacked(app_class(app).recipe for app in task.apps) if layer.system]
    if len(added := [layer.name for layer in system if layer.on is SYSTEM]) > 1:
        yield f"the system layers {' and '.join(added)} would hide each other's files; make them one"
    if not isinstance(request := task.request(), str) or not request.strip():
        yield f"request() must return the request's text, not {request!r:.60}"
    if not task.steps():
        yield SOLUTION_FORM
    if task.defines_method("episode_events") and "mail" not in load_apps(task.apps):
        yield "its events need the application mail, which announces them on the screen"
    rules_of(task)
    for check in checks_of(task):
        try:
            plain_data.encode(check.expected)
        except TypeError as error:
            yield f"in the check “{check.name}”, {error}"


def _missing_end_states(task: Task) -> Iterator[str]:
    if len(task.end_states(False)) < 2:
        yield "it needs at least two methods marked @near_miss"
    if not task.end_states(True):
        yield "it needs at least one method marked @alternative"
    if task.is_graded and len(task.baselines()) < 2:
        yield "graded work needs baselines(self), with a naive method and an ordinary one"
    if task.is_graded and sum(hasattr(each, "earns_nothing") for each in task.end_states(False).values()) < 2:
        yield "graded work needs a hedged and a constant answer, as methods marked @earns_nothing"


def _faults_of_seeding(suite: Suite, task: Task) -> Iterator[str]:
    def expected(each: Task) -> str:
        return repr([check.expected for check in each.checks()])

    again, ours = suite.load(task.id, task.seed), expected(task)
    if ours != expected(again) or task.request() != again.request():
        yield "it differs between two loads of one seed; draw only from self.random and self.company"
    # A draw among a few values repeats now and then.
    elif all(ours == expected(suite.load(task.id, task.seed + ahead)) for ahead in range(1, 9)):
        yield "its expected values are the same on every seed; let self.random choose part of the request"


def _unreached_boundaries(suite: Suite, task: Task) -> Iterator[str]:
    for seed in range(task.seed, task.seed + _BOUNDARY_SEEDS) if task.defines_method("boundaries") else ():
        for name, right, wrong in suite.load(task.id, seed).boundaries():
            if right == wrong:
                yield f"on seed {seed} the data does not reach the boundary “{name}”; plant it in prepare"
                return
