"""Carries out a solution's steps. Like any agent, it sees only observations and sends only actions."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spiderdesk.actions import Action, Done, Fail, Shell, Wait
from spiderdesk.desktop import Desktop
from spiderdesk.errors import SpiderdeskError
from spiderdesk.observation import Element, Observation
from spiderdesk.tasks.steps import Finding, NotYet, Step, Target

# Each wait costs a turn, and ends as soon as the screen has changed and is stable. The long ones let a busy host
# finish its work within the turn limit.
_WAIT_SECONDS = (5, 30, 30, 30, *[5] * 8)


class Stuck(SpiderdeskError):
    """A solution waited in vain."""


@dataclass
class PlannedTurn:
    step: int
    """Counted from 1. The closing DONE or FAIL belongs to the last step."""
    sentence: str
    actions: list[Action] = field(default_factory=list)
    element: Element | None = None
    """What the actions aim at."""
    awaited: str | None = None
    """What the screen lacks, if the turn is a wait for it."""
    missing: Target | None = None
    """The same, where it is an element."""
    phase: str = ""
    searching: bool = False
    """Whether the actions only bring something into view, as a scroll does."""
    read: list[tuple[str, object]] = field(default_factory=list)
    """What each `Finding` is of, and its value, for those that were read on this screen."""
    confirmed: list[Element] = field(default_factory=list)
    """The elements that were waited for, and are on this screen."""


class ReferencePolicy:
    def __init__(
        self, steps: Sequence[Step], feasible: bool = True, turn_limit: int | None = None, seed: str = ""
    ) -> None:
        """`turn_limit` and `seed` are the episode's. They are for an agent that strays from the solution."""
        self.turn_limit, self.seed = turn_limit, seed
        self._steps = steps
        self._pending = deque((number, move) for number, step in enumerate(steps, 1) for move in step.moves)
        self._closing = Done() if feasible else Fail()
        self._waits = 0

    def next_turn(self, seen: Observation) -> PlannedTurn:
        """As much of one step as can be done without looking again."""
        read, confirmed = list[tuple[str, object]](), list[Element]()
        while self._pending:
            number, move = self._pending[0]
            step = self._steps[number - 1]
            turn = PlannedTurn(number, step.sentence, phase=step.phase, read=read, confirmed=confirmed)
            if not isinstance(move, Action):
                try:
                    gesture = move(seen)
                except NotYet as missing:
                    return self._wait(turn, missing)
                turn.actions, turn.element = list(gesture.actions), gesture.element
                if gesture.again:
                    turn.searching = True
                    return turn
                if isinstance(move, Finding):
                    read.append((move.what, move.value))
                elif gesture.element and not gesture.actions:
                    confirmed.append(gesture.element)
                self._pending.popleft()
                self._waits = 0
            while self._pending and self._pending[0][0] == number and isinstance(action := self._pending[0][1], Action):
                turn.actions.append(action)
                self._pending.popleft()
            if turn.actions:
                return turn
        return PlannedTurn(len(self._steps), "Finish.", [self._closing], read=read, confirmed=confirmed)

    def most_turns_left(self) -> int:
        """If nothing has to be waited for or scrolled to. A turn begins at a look or a step, and the last is DONE."""
        before = [None, *(number for number, _ in self._pending)]
        moves = zip(before, self._pending, strict=False)
        return 1 + sum(last != number or not isinstance(move, Action) for last, (number, move) in moves)

    def _wait(self, turn: PlannedTurn, missing: NotYet) -> PlannedTurn:
        if self._waits == len(_WAIT_SECONDS):
            raise Stuck(f"step {turn.step} ({turn.sentence}) never saw {missing}")
        turn.actions, turn.awaited = [Wait(_WAIT_SECONDS[self._waits])], str(missing)
        turn.missing = missing.missing
        self._waits += 1
        return turn


class Played(NamedTuple):
    seconds: float
    """How long after the turn before it this one began."""
    actions: list[Action]


def perform(desktop: Desktop, steps: Sequence[Step], most_turns: int = 200) -> None:
    """Do steps on the screen, for an end state that is easier to reach there. Raises Stuck."""
    play(desktop, steps, most_turns)


def play(
    desktop: Desktop, steps: Sequence[Step], most_turns: int, after_turn: Callable[[], object] = lambda: None
) -> list[Played]:
    """As `perform`, and returns the raw actions. `after_turn` lets a task's events happen."""
    policy, played, last = ReferencePolicy(steps), list[Played](), time.monotonic()
    # Shell commands alone need no screen.
    looks = not all(isinstance(move, Shell) for step in steps for move in step.moves)
    while True:
        turn = policy.next_turn(desktop.observe() if looks else Observation(b"", []))
        done = turn.actions == [Done()]
        played.append(Played(time.monotonic() - last, [] if done else turn.actions))
        last = time.monotonic()
        if done:
            return played
        if len(played) == most_turns:
            fault = f"never saw {turn.awaited}" if turn.awaited else "came after the turns ran out"
            raise Stuck(f"step {turn.step} ({turn.sentence}) {fault}")
        for action in turn.actions:
            if error := desktop.act(action).error:
                raise Stuck(f"step {turn.step} ({turn.sentence}) went wrong: {error}")
        after_turn()
