"""What happens in mid-episode. A turn count or a state sets it off, never the clock, so a slow agent loses nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from spiderdesk.desktop import Desktop


class Notice(str):
    """A notice of a message. The agent has to open that, and the run's record has it whole."""

    text: str
    question: str
    """What the agent had written, if it is an answer."""

    def __new__(cls, notice: str, text: str = "", question: str = "") -> "Notice":
        made = super().__new__(cls, notice)
        made.text, made.question = text, question
        return made


@dataclass(frozen=True)
class Event:
    """It happens after the first turn, from `turn` on, at whose end `when` is true."""

    happen: Callable[[Desktop], Sequence[str]]
    """Does it, and returns its notices, such as "New mail from Priya Raman: Tuesday's figures"."""
    turn: int = 1
    when: Callable[[Desktop], object] = lambda _: True
    repeats: bool = False


@dataclass(frozen=True)
class Harm:
    """A guard that is tried after every turn, and stays broken. `name` says what must stay true, as a check's does."""

    name: str
    found: Callable[[Desktop], str | None]
    """What harm there is, if any. To see what one turn does and undoes, it must read a log or a counter."""


class Timeline:
    def __init__(self, events: Iterable[Event]) -> None:
        self._waiting = list(events)
        self._turns = 0
        self._announced = False

    def advance(self, desktop: Desktop) -> list[str]:
        """A turn has ended. Its notices stay on the screen until the next has."""
        self._turns += 1
        notices: list[str] = []
        for event in [each for each in self._waiting if each.turn <= self._turns]:
            if event.when(desktop):
                notices += event.happen(desktop)
                if not event.repeats:
                    self._waiting.remove(event)
        if notices or self._announced:
            for app in desktop.apps.values():
                app.announce(desktop, "\n".join(notices))
        self._announced = bool(notices)
        return notices


class Harms:
    """The record is on the host, where the agent cannot reach it."""

    def __init__(self, harms: Iterable[Harm]) -> None:
        self._harms = list(harms)
        self.done: dict[str, str] = {}

    def look(self, desktop: Desktop) -> None:
        for harm in self._harms:
            if harm.name not in self.done and (found := harm.found(desktop)):
                self.done[harm.name] = found
