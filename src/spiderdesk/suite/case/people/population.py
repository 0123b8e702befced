"""The real people behind the records: who lives with whom, and what has changed about them."""

import datetime
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from spiderdesk.suite.case.people import names
from spiderdesk.world import calendar
from spiderdesk.world.people import plain

SINCE = datetime.date(2018, 1, 1)


class Home(NamedTuple):
    street: str
    town: str
    zip: str


@dataclass(frozen=True)
class Details:
    first: str
    last: str
    born: datetime.date
    home: Home
    phone: str
    email: str


@dataclass(frozen=True)
class Life:
    before: Details
    after: Details
    changed: dict[str, datetime.date]
    """The day on which each detail became what it is `after`."""
    goes_by: str
    family: Details
    """The one of the household whose phone and address the others may give."""

    def on(self, day: datetime.date) -> Details:
        changes = {name: getattr(self.after, name) for name, since in self.changed.items() if since <= day}
        return replace(self.before, **changes) if changes else self.before


class Population:
    def __init__(self, draw: random.Random, noise: float) -> None:
        self._draw, self._noise = draw, noise
        self._first, self._last = self._by_rank(names.FIRST_NAMES, 25), self._by_rank(names.LAST_NAMES, 12)
        self._town = self._by_rank(list(names.TOWNS), 4)
        self._taken: set[str] = set()

    def day(self) -> datetime.date:
        return SINCE + datetime.timedelta(self._draw.randrange((calendar.LAST_DAY - SINCE).days))

    def lives(self) -> Iterator[Life]:
        """Household after household, without end."""
        draw = self._draw
        while True:
            head = self._person(self._first(), self._last(), self._birthday(1950, 2003), self._home())
            members = [head]
            if draw.random() < 0.4:
                last = head.last if draw.random() < 0.7 else self._last()
                born = self._birthday(head.born.year - 4, head.born.year + 4)
                members.append(self._person(self._other_than(head.first), last, born, head.home))
            if head.born.year < 1982 and draw.random() < 0.25:
                born = self._birthday(head.born.year + 22, 2006)
                child = head.first if draw.random() < 0.15 else self._first()
                twins = [child, *[self._other_than(child)] * (draw.random() < 0.1)]
                members += (self._person(first, head.last, born, head.home) for first in twins)
            move = (
                (self.day(), self._home(head.home.town if draw.random() < 0.75 else "")) if self._befalls(0.3) else None
            )
            yield from (self._life(each, head, move) for each in members)

    def _life(self, before: Details, head: Details, move: tuple[datetime.date, Home] | None) -> Life:
        after, changed = before, {}
        if move:
            after, changed["home"] = replace(after, home=move[1]), move[0]
        if self._befalls(0.05):
            after, changed["last"] = replace(after, last=self._last()), self.day()
        if self._befalls(0.15):
            after, changed["phone"] = replace(after, phone=self._phone(after.home)), self.day()
        if self._befalls(0.25):
            after, changed["email"] = replace(after, email=self._email(after.first, after.last)), self.day()
        return Life(before, after, changed, self._draw.choice(names.SHORT_FORMS[before.first] or [before.first]), head)

    def _befalls(self, chance: float) -> bool:
        return self._draw.random() < chance * self._noise

    def _by_rank(self, values: Sequence[str], flatness: int) -> Callable[[], str]:
        weights = list(itertools.accumulate(1 / (rank + flatness) for rank in range(len(values))))
        return lambda: self._draw.choices(values, cum_weights=weights)[0]

    def _other_than(self, first: str) -> str:
        return next(each for each in iter(self._first, None) if each != first)

    def _birthday(self, earliest: int, latest: int) -> datetime.date:
        return datetime.date(self._draw.randint(earliest, latest), 1, 1) + datetime.timedelta(self._draw.randrange(365))

    def _home(self, town: str = "") -> Home:
        draw, town = self._draw, town or self._town()
        street = f"{draw.randint(10, 4999)} {draw.choice(names.ROADS)} {draw.choice(list(names.ROAD_KINDS))}"
        return Home(street, town, f"{names.TOWNS[town][0] + draw.randrange(9):05}")

    def _person(self, first: str, last: str, born: datetime.date, home: Home) -> Details:
        return Details(first, last, born, home, self._phone(home), self._email(first, last))

    def _phone(self, home: Home) -> str:
        """No real number has an exchange that starts with 0 or 1."""
        return self._unused(lambda: f"{names.TOWNS[home.town][1]}{self._draw.randrange(2_000_000):07}")

    def _email(self, first: str, last: str) -> str:
        draw, first, last = self._draw, plain(first), plain(last)

        def address() -> str:
            handle = draw.choice(names.ROADS).lower() + draw.choice(("hiker", "trail", "rider", "fox", "owl", "peak"))
            name = draw.choice((f"{first}.{last}", f"{first}.{last}", f"{first[0]}{last}", first + last[0], handle))
            return (
                f"{name}{draw.choice(('', draw.randrange(100), draw.randrange(1000)))}@{draw.choice(names.PROVIDERS)}"
            )

        return self._unused(address)

    def _unused(self, make: Callable[[], str]) -> str:
        value = next(each for each in iter(make, None) if each not in self._taken)
        self._taken.add(value)
        return value
