"""Replays one seed's raw actions on another, as an agent would that had learnt them by heart."""

import time
from collections.abc import Callable, Sequence

from spiderdesk.actions import Wait
from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Finding, Task
from spiderdesk.tasks.reference_policy import Played
from spiderdesk.tasks.suite import Suite

_SEEDS_AHEAD = 12
_MOST_SEEDS = 6


def seeds_to_replay_on(suite: Suite, task: Task) -> list[int]:
    """None if the template does not claim that the seed changes the work. Those that ask for something else are first.

    Two seeds may call for the same work by chance, so there are a few.
    """
    if task.seed_changes_work is False or task.seed_twist() or task.only_style:
        return []
    others = (suite.load(task.id, task.seed + ahead) for ahead in range(1, _SEEDS_AHEAD + 1))
    ours, differing, same = task.instruction("verbose"), list[int](), list[int]()
    for other in (each for each in others if not each.seed_twist()):
        (same if other.instruction("verbose") == ours else differing).append(other.seed)
        if len(differing) == _MOST_SEEDS:
            break
    reads_the_screen = any(isinstance(move, Finding) for step in task.steps() for move in step.moves)
    return [*differing, *same][:_MOST_SEEDS] if differing or reads_the_screen or task.seed_changes_work else []


def replay(desktop: Desktop, turns: Sequence[Played], after_turn: Callable[[], object]) -> None:
    """At the first pace or slower, so that it does not fail only for being early."""
    last = time.monotonic()
    for seconds, actions in turns:
        time.sleep(max(0.0, last + seconds - time.monotonic()))
        last = time.monotonic()
        if desktop.has_screen:
            desktop.observe(screenshot=False, elements=False)
        for action in actions:
            if not isinstance(action, Wait):
                desktop.act(action)
        after_turn()
