"""All that can be seen to be wrong with a template before its claims are tried, in words for its author."""

from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from spiderdesk.checks.values import shown
from spiderdesk.desktop.app import app_class, load_apps
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.errors import account_of
from spiderdesk.sandbox.recipe import stacked
from spiderdesk.tasks import plain_data
from spiderdesk.tasks.check_grader import checks_of, rules_of
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import METHODS, SOLUTION_FORM, Task

_BOUNDARY_SEEDS = 10
_MOST_DIFFERENCES = 3


class Review(NamedTuple):
    faults: list[str]
    can_be_tried: bool


def review(suite: Suite, task_id: str, seed: int, network: bool = False) -> Review:
    try:
        task = suite.load(task_id, seed)
    except Exception as error:  # noqa: BLE001 - a template's own bug is a finding
        return Review([account_of(error)], can_be_tried=False)
    here, request, solution, checks = (_found(part, task) for part in (_desktop, _request, _solution, _checks))
    fatal = [*filter(None, [task.obstacle(network)]), *here, *request, *solution, *checks]
    is_solved = bool(solution or task.steps())
    lack = "it has no solution" if task.defines_method("solution") else _lacks("solution")
    others = _found(type(task).faults_of_design, task) if is_solved else [f"{lack}, so it runs but stays unproved"]
    if task.has_seeds and not (request or checks):
        others += _found(_faults_of_seeding, suite, task)
    others += _found(_unreached_boundaries, suite, task)
    return Review(list(dict.fromkeys([*fatal, *others])), can_be_tried=not fatal)


def _found(look: Callable[..., Iterable[str]], *subjects: object) -> list[str]:
    """One part that raises does not hide the faults of the others."""
    faults = []
    try:
        for fault in look(*subjects):
            faults.append(fault)
    except Exception as error:  # noqa: BLE001 - a template's own bug is a finding
        faults.append(account_of(error))
    return faults


def _desktop(task: Task) -> Iterator[str]:
    if not task.defines_method("set_up"):
        yield _lacks("set_up")
    system = [layer for layer in stacked(app_class(app).recipe for app in task.apps) if layer.system]
    if len(added := [layer.name for layer in system if layer.on is SYSTEM]) > 1:
        yield f"the system layers {' and '.join(added)} would hide each other's files; make them one"
    if task.defines_method("episode_events") and "mail" not in load_apps(task.apps):
        yield "its events need the application mail, which announces them on the screen"


def _request(task: Task) -> Iterator[str]:
    if not task.defines_method("request"):
        yield _lacks("request")
    elif not isinstance(request := task.request(), str) or not request.strip():
        yield f"request() must return the request's text, not {request!r:.60}"


def _solution(task: Task) -> Iterator[str]:
    if not task.steps() and task.solution():
        yield SOLUTION_FORM


def _checks(task: Task) -> Iterator[str]:
    if not task.defines_method("checks"):
        yield _lacks("checks")
        return
    for check in checks_of(task):
        try:
            plain_data.encode(check.expected)
        except TypeError as error:
            yield f"in the check “{check.name}”, {error}"
    rules_of(task)


def _lacks(method: str) -> str:
    return f"it needs the method {METHODS[method]}"


def _faults_of_seeding(suite: Suite, task: Task) -> Iterator[str]:
    def expected(each: Task) -> dict[str, Any]:
        return {f"the expected value of “{check.name}”": check.expected for check in each.checks()}

    again, ours = suite.load(task.id, task.seed), expected(task)
    if found := list(
        _differences(ours | {"the request": task.request()}, expected(again) | {"the request": again.request()})
    ):
        listed = [*found[:_MOST_DIFFERENCES], *list(_differences(_drawn(task), _drawn(again)))[:_MOST_DIFFERENCES]]
        yield "\n".join(
            ["it differs between two loads of one seed; draw only from self.random and self.company", *listed]
        )
    # A draw among a few values repeats now and then.
    elif all(
        repr([*ours.values()]) == repr([*expected(suite.load(task.id, task.seed + ahead)).values()])
        for ahead in range(1, 9)
    ):
        yield "its expected values are the same on every seed; let self.random choose part of the request"


def _drawn(task: Task) -> dict[str, Any]:
    """The plain values that `prepare` has left, among which the cause usually is."""
    plain = {}
    for name, value in vars(task).items():
        try:
            plain[f"self.{name}"] = plain_data.encode(value)
        except TypeError:
            continue
    return plain


def _differences(first: dict[str, Any], second: dict[str, Any]) -> Iterator[str]:
    for name in {**first, **second}:
        if repr(first.get(name)) != repr(second.get(name)):
            yield name + _first_difference(first.get(name), second.get(name))


def _first_difference(first: Any, second: Any) -> str:
    if isinstance(first, list | tuple) and isinstance(second, list | tuple) and len(first) == len(second):
        first, second = dict(enumerate(first)), dict(enumerate(second))
    if isinstance(first, dict) and isinstance(second, dict):
        for key in {**first, **second}:
            if repr(first.get(key)) != repr(second.get(key)):
                return f", at {key!r}{_first_difference(first.get(key), second.get(key))}"
    if isinstance(first, str) and isinstance(second, str):
        words = first.split(), second.split()
        for kind, start, end, other_start, other_end in SequenceMatcher(None, *words).get_opcodes():
            if kind != "equal":
                first, second = " ".join(words[0][start:end]), " ".join(words[1][other_start:other_end])
                break
    return f": first {shown(first)}, then {shown(second)}"


def _unreached_boundaries(suite: Suite, task: Task) -> Iterator[str]:
    unreached: dict[str, int] = {}
    for seed in range(task.seed, task.seed + _BOUNDARY_SEEDS) if task.defines_method("boundaries") else ():
        for name, right, wrong in suite.load(task.id, seed).boundaries():
            if right == wrong:
                unreached.setdefault(name, seed)
    for name, seed in unreached.items():
        yield f"on seed {seed} the data does not reach the boundary “{name}”; plant it in prepare"
