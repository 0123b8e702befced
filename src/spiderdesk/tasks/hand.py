"""The hand that performs reference solutions. Like any agent, it sees only observations and sends only actions."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from spiderdesk.actions import Action, Click, Done, Drag, Fail, Move, Press, Scroll, Wait, Write
from spiderdesk.actions.types import Button
from spiderdesk.desktop import Desktop
from spiderdesk.errors import SpiderdeskError, UsageError
from spiderdesk.observation import Element, Observation

_T = TypeVar("_T")
# Each wait costs a turn, and ends as soon as the screen has changed and come to rest. The long ones let a busy host
# finish its work within the turn limit.
_WAIT_SECONDS = (5, 30, 30, 30, *[5] * 8)


class NotYet(Exception):
    """The screen does not show what a move needs. The message says what that is."""


class Stuck(SpiderdeskError):
    """A solution waited in vain."""


class Gesture(NamedTuple):
    actions: Sequence[Action] = ()
    element: Element | None = None
    again: bool = False
    """Whether the same move is to look again, on the next turn."""


Look = Callable[[Observation], Gesture]
"""A move that needs a fresh observation. It raises NotYet to wait for a later one."""
Work = Action | Look | Sequence["Work"]


class Step:
    """One click, one field or one command: its sentence for the verbose instruction, and the work that does it."""

    def __init__(self, sentence: str, *work: Work) -> None:
        self.sentence = sentence
        self.moves = list(_flattened(work))


def _flattened(work: Work) -> Iterator[Action | Look]:
    if isinstance(work, Action) or callable(work):
        yield work
    elif isinstance(work, Iterable) and not isinstance(work, str):
        for part in work:
            yield from _flattened(part)
    else:
        raise UsageError(f"a step's work is such as click(...), write(...) or press(...), not {work!r:.60}")


@dataclass(frozen=True)
class Target:
    """An element, by the patterns of `Observation.find_all`. `nth` picks among several, and -1 is the last."""

    role: str = "*"
    name: str = "*"
    text: str = "*"
    window: str = "*"
    state: str | None = None
    nth: int = 0

    def find(self, seen: Observation) -> Element | None:
        matches = seen.find_all(self.role, self.name, text=self.text, window=self.window, state=self.state)
        return matches[self.nth] if -len(matches) <= self.nth < len(matches) else None

    def __call__(self, seen: Observation) -> Element:
        if element := self.find(seen):
            return element
        raise NotYet(str(self))

    def __str__(self) -> str:
        return ", ".join(f"{name} {value!r}" for name, value in vars(self).items() if value not in ("*", None, 0))


def click(role: str = "*", name: str = "*", *, count: int = 1, button: Button = "left", **where: Any) -> Look:
    """Click the middle of an element. `where` takes the other fields of `Target`."""
    target = Target(role, name, **where)

    def look(seen: Observation) -> Gesture:
        element = target(seen)
        return Gesture([Click(*element.box.center, button=button, count=count)], element)

    return look


def drag(source: Target, destination: Target) -> Look:
    return lambda seen: Gesture([Move(*source(seen).box.center), Drag(*destination(seen).box.center)], source(seen))


def scroll_to(target: Target, *, over: Target, up: int = -5) -> Look:
    """Turn the wheel over an element, `up` clicks a turn, until the target shows."""

    def look(seen: Observation) -> Gesture:
        if found := target.find(seen):
            return Gesture(element=found)
        return Gesture([Scroll(*over(seen).box.center, up=up)], over(seen), again=True)

    return look


def press(*chords: str) -> list[Action]:
    """Press each in turn: `press("ctrl+a", "delete")`."""
    return [Press(tuple(chord.split("+"))) for chord in chords]


def write(text: str | Callable[[], str]) -> Work:
    """Type a text. A function gives it when the step is reached, so that it can use a `Finding`."""
    return Write(text) if isinstance(text, str) else lambda _: Gesture([Write(text())])


def see(role: str = "*", name: str = "*", **where: Any) -> Look:
    """Wait until an element is on the screen."""
    target = Target(role, name, **where)
    return lambda seen: Gesture(element=target(seen))


def see_gone(role: str = "*", name: str = "*", **where: Any) -> Look:
    """Wait until no such element is on the screen."""
    target = Target(role, name, **where)

    def look(seen: Observation) -> Gesture:
        if seen.partial or target.find(seen):
            raise NotYet(f"the last of {target}")
        return Gesture()

    return look


class Finding(Generic[_T]):
    """What a solution reads off the screen. As a move, it waits until `read` gives a value other than None."""

    value: _T

    def __init__(self, what: str, read: Callable[[Observation], _T | None]) -> None:
        self._what = what
        self._read = read

    def __call__(self, seen: Observation) -> Gesture:
        if (value := self._read(seen)) is None:
            raise NotYet(self._what)
        self.value = value
        return Gesture()


@dataclass
class HandTurn:
    step: int
    """Counted from 1. The closing DONE or FAIL belongs to the last step."""
    sentence: str
    actions: list[Action] = field(default_factory=list)
    element: Element | None = None
    """What the actions aim at."""
    awaited: str | None = None
    """What the screen lacks, if the turn is a wait for it."""


class Hand:
    def __init__(self, steps: Sequence[Step], feasible: bool = True) -> None:
        self._steps = steps
        self._pending = deque((number, move) for number, step in enumerate(steps, 1) for move in step.moves)
        self._closing = Done() if feasible else Fail()
        self._waits = 0

    def next_turn(self, seen: Observation) -> HandTurn:
        """As much of one step as can be done without looking again."""
        while self._pending:
            number, move = self._pending[0]
            turn = HandTurn(number, self._steps[number - 1].sentence)
            if not isinstance(move, Action):
                try:
                    gesture = move(seen)
                except NotYet as missing:
                    return self._wait(turn, missing)
                turn.actions, turn.element = list(gesture.actions), gesture.element
                if gesture.again:
                    return turn
                self._pending.popleft()
                self._waits = 0
            while self._pending and self._pending[0][0] == number and isinstance(action := self._pending[0][1], Action):
                turn.actions.append(action)
                self._pending.popleft()
            if turn.actions:
                return turn
        return HandTurn(len(self._steps), "Finish.", [self._closing])

    def _wait(self, turn: HandTurn, missing: NotYet) -> HandTurn:
        if self._waits == len(_WAIT_SECONDS):
            raise Stuck(f"step {turn.step} ({turn.sentence}) never saw {missing}")
        turn.actions, turn.awaited = [Wait(_WAIT_SECONDS[self._waits])], str(missing)
        self._waits += 1
        return turn


def perform(desktop: Desktop, steps: Sequence[Step], most_turns: int = 200) -> None:
    """Do steps on the screen, for an end state that is easier to reach there. Raises Stuck."""
    hand = Hand(steps)
    for count in itertools.count(1):
        turn = hand.next_turn(desktop.observe())
        if turn.actions == [Done()]:
            return
        if count == most_turns:
            fault = f"never saw {turn.awaited}" if turn.awaited else "came after the turns ran out"
            raise Stuck(f"step {turn.step} ({turn.sentence}) {fault}")
        for action in turn.actions:
            if error := desktop.act(action).error:
                raise Stuck(f"step {turn.step} ({turn.sentence}) went wrong: {error}")
