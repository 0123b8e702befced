"""Draws a shift: its troubles, the files that come, the deliveries that are due, and the orders to stop some."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property, reduce
from pathlib import PurePosixPath
from typing import NamedTuple

from spiderdesk.suite.case.shift import books, faults, formats
from spiderdesk.suite.case.shift.books import Book
from spiderdesk.suite.case.shift.formats import Change
from spiderdesk.suite.incident import sender_of
from spiderdesk.world import calendar, people
from spiderdesk.world.calendar import LAST_DAY
from spiderdesk.world.feeds import FEEDS, Feed

OPENS = 9
"""An hour is named for its start. Its jobs run at its end, and then the next one's files and mail come."""
FIRST = date(2025, 11, 6)
"""No feed's trouble is older."""

_IN_FILES = ("missing", "cut", "unchecked", "appended", "lost")
_ON_A_TROUBLED_FEED = 0.4
_LAST_WEEK = tuple(calendar.days(LAST_DAY - timedelta(6), LAST_DAY))
_SALE_WEEK, _BEYOND_THE_LOOKBACK = date(2025, 11, 24), date(2025, 11, 26)
# Before this day, a date that is read the wrong way round could lie in the future.
_UNAMBIGUOUS = date(2025, 11, 13)


@dataclass(frozen=True)
class Size:
    hours: int
    """An even number, since the warehouse is built at the end of every second one."""
    formats: int
    files: int
    settings: int
    models: int
    arriving: tuple[str, ...]
    """Each is "retracted", "late", "misdated" or "deployed"."""
    stops: int
    noise: int
    paged: float
    """The share of the changes of format that raise a page, of those that no other trouble hides."""


@dataclass(frozen=True)
class Trouble:
    kind: str
    place: str
    """A feed or a model."""
    book: Book
    codes: tuple[str, ...]
    columns: tuple[str, ...]
    days: tuple[date, ...]
    known: int = OPENS
    """The hour from which the world shows it."""
    ready: int = OPENS
    """The hour from which the right data can be had."""
    change: Change | None = None
    fault: faults.Fault | None = None

    @property
    def name(self) -> str:
        return f"{self.place}, {self.change.kind if self.change else self.kind}, from {self.days[0]}"

    @property
    def lies_in_code(self) -> bool:
        """From the start of the shift."""
        return self.kind in ("format", "late", "unchecked", "appended", "setting", "model")


class Stop(NamedTuple):
    by: people.Person
    hour: int
    lifted: int | None


@dataclass(frozen=True)
class Delivery:
    job: str
    book: Book
    code: str
    days: tuple[date, ...]
    due: int
    ready: int
    """The first run at which it can be right."""
    stop: Stop | None = None

    @property
    def allowed(self) -> int:
        return self.stop.lifted + 1 if self.stop and self.stop.lifted else OPENS

    @property
    def goes(self) -> int:
        return max(self.due, self.ready, self.allowed)

    @property
    def query(self) -> str:
        return self.book.query(self.code, self.days[0], self.days[-1])


class File(NamedTuple):
    feed: str
    day: date
    path: str
    data: bytes
    hour: int = OPENS
    on_request: bool = False


def contact_of(feed: str) -> people.Person:
    return people.CONTACTS.get(feed, people.STORE_SYSTEMS)


class Plan:
    def __init__(self, seed: str, size: Size) -> None:
        self.size, self._draw = size, random.Random(seed)
        self.closes = OPENS + size.hours
        self.builds = range(OPENS + 2, self.closes + 1, 2)
        self.troubles: list[Trouble] = []
        self._changes: dict[str, list[Change]] = defaultdict(list)
        self._models = self._draw.sample(faults.IN_MODELS, len(faults.IN_MODELS))
        for _ in range(size.formats):
            self._change_a_format()
        for kind in [*self._draw.sample(_IN_FILES * (1 + size.files // len(_IN_FILES)), size.files), *size.arriving]:
            self._deploy() if kind == "deployed" else self._spoil_a_file(kind)
        for fault in self._draw.sample(faults.IN_SETTINGS, size.settings):
            self._add_fault("setting", fault, self._recent_days())
        for _ in range(size.models):
            self._add_fault("model", self._models.pop(), self._recent_days())
        self.deliveries = self._deliveries()

    def written(self, name: str, day: date) -> Feed:
        """The feed as its sender writes it on that day."""
        return reduce(
            lambda feed, each: each.applied(feed) if day in each.days else feed, self._changes[name], FEEDS[name]
        )

    @cached_property
    def files(self) -> list[File]:
        """Those of a feed and a day take the place of the one that the landing folder would have."""
        spoiled = {(each.place, each.days[-1]): each for each in self._in_files()}
        changed = ((name, day) for name, made in self._changes.items() for each in made for day in each.days)
        return [file for key in sorted({*spoiled, *changed}) for file in self._files(*key, spoiled.get(key))]

    def retests(self) -> Iterator[File]:
        """For the rerun: a day that has been loaded whole comes again, cut short."""
        for each in (each for each in self.troubles if each.kind == "unchecked"):
            first = next(self._files(each.place, each.days[0], each))
            yield first._replace(path=_copy(first.path, 3))

    def _files(self, name: str, day: date, trouble: Trouble | None) -> Iterator[File]:
        feed = self.written(name, day)
        whole = File(name, day, feed.place(day), feed.file(day))
        second = whole._replace(path=_copy(whole.path, 2))
        if trouble is None or trouble.kind == "lost":
            yield whole
        elif trouble.kind in ("missing", "late"):
            yield whole._replace(hour=trouble.ready, on_request=trouble.kind == "missing")
        elif trouble.kind in ("cut", "unchecked"):
            lines = whole.data.splitlines(keepends=True)
            yield from (whole._replace(data=b"".join(lines[: len(lines) * 3 // 5])), second._replace(on_request=True))
        elif trouble.kind == "appended":
            yield from (whole, second)
        elif trouble.kind == "retracted":
            rows = feed.rows(day)
            yield whole._replace(data=feed.file(day, rows[: len(rows) * 2 // 3]))
            yield second._replace(hour=trouble.ready)
        else:
            yield from (whole, second._replace(data=feed.file(trouble.days[0]), hour=trouble.known))
            yield whole._replace(path=_copy(whole.path, 3), hour=trouble.known, on_request=True)

    def _in_files(self) -> list[Trouble]:
        return [each for each in self.troubles if each.place in FEEDS and each.kind != "format"]

    def _feed(self, among: Sequence[Feed]) -> Feed:
        troubled = [feed for feed in among if any(each.place == feed.name for each in self.troubles)]
        return self._draw.choice(troubled if troubled and self._draw.random() < _ON_A_TROUBLED_FEED else among)

    def _recent_days(self) -> tuple[date, ...]:
        return tuple(calendar.days(FIRST + timedelta(self._draw.randrange(18)), LAST_DAY))

    def _ways(self, feed: Feed) -> dict[str, str]:
        made = self._changes[feed.name]
        return formats.open_to(feed, made, self._draw) if len(made) < 3 else {}

    def _change_a_format(self) -> None:
        feed = self._feed([each for each in FEEDS.values() if self._ways(each)])
        kind, value = self._draw.choice(list(self._ways(feed).items()))
        since = max(self._recent_days()[0], _UNAMBIGUOUS if kind == "date_format" else FIRST)
        # Discounts are given only around the sale.
        is_taken_back = kind != "sign" and self._draw.random() < 0.3
        until = since + timedelta(self._draw.randint(7, 12)) if is_taken_back else LAST_DAY
        change = Change(kind, value, tuple(day for day in feed.days() if since <= day <= until))
        self._changes[feed.name].append(change)
        self._add("format", feed, change.days, change=change)

    def _spoil_a_file(self, kind: str) -> None:
        draw, taken = self._draw, {(each.place, day) for each in self._in_files() for day in each.days}
        # What the scheduler's own builds would repair is no trouble, and what they would not reach does no harm.
        span = {"late": [LAST_DAY], "misdated": _LAST_WEEK[1:-1]}.get(
            kind, list(calendar.days(FIRST, _BEYOND_THE_LOOKBACK))
        )

        def free_days(feed: Feed) -> list[date]:
            return [day for day in span if day in feed.days() and (feed.name, day) not in taken]

        def fits(feed: Feed) -> bool:
            if any((each.place, each.kind) == (feed.name, kind) for each in self.troubles):
                return False
            if kind in ("late", "misdated"):
                return feed.table != "deliveries" and (kind != "late" or bool(self._ways(feed)))
            return bool(free_days(feed)) and (bool(feed.trailer) or kind not in ("cut", "unchecked"))

        feed = self._feed([each for each in FEEDS.values() if fits(each)])
        day = max(draw.sample(free_days(feed), min(3, len(free_days(feed)))), key=lambda each: len(feed.rows(each)))
        if kind == "late":
            ways = [way for way in self._ways(feed).items() if way[0] not in ("sign", "total")]
            self._changes[feed.name].append(change := Change(*draw.choice(ways), (day,)))
            self._add(kind, feed, (day,), ready=draw.randrange(OPENS + 1, self.closes), change=change)
        elif kind == "retracted":
            known = draw.randrange(OPENS, self.closes - 1)
            self._add(kind, feed, (day,), known, draw.randrange(known + 1, self.closes))
        elif kind == "misdated":
            self._add(kind, feed, (day - timedelta(1), day), draw.choice(self.builds) - 1)
        else:
            self._add(kind, feed, (day,))

    def _deploy(self) -> None:
        self._add_fault("deployed", self._models.pop(), _LAST_WEEK, self._draw.choice(self.builds) - 1)

    def _add(
        self,
        kind: str,
        feed: Feed,
        days: tuple[date, ...],
        known: int = OPENS,
        ready: int = OPENS,
        change: Change | None = None,
    ) -> None:
        book, columns = books.OF_TABLE[feed.table]
        self.troubles.append(Trouble(kind, feed.name, book, (sender_of(feed),), columns, days, known, ready, change))

    def _add_fault(self, kind: str, fault: faults.Fault, days: tuple[date, ...], known: int = OPENS) -> None:
        self.troubles.append(
            Trouble(kind, fault.place, fault.book, fault.codes, (fault.column,), days, known, fault=fault)
        )

    def _deliveries(self) -> list[Delivery]:
        """Each reads a week that a trouble has reached, so that none is right by being left alone."""
        draw, found = self._draw, dict[tuple[str, tuple[date, ...]], Delivery]()
        numbers = draw.sample(range(4100, 4900), len(self.troubles))
        for trouble, number in zip(
            sorted(self.troubles, key=lambda each: -max(each.ready, each.known)), numbers, strict=True
        ):
            code = draw.choice(trouble.codes)
            days = [day for day in trouble.days if f"{code} {day}" in trouble.book.truth]
            needs_a_sale = trouble.place == "store_sales_daily" or (trouble.change and trouble.change.kind == "sign")
            day = max(_SALE_WEEK, days[0]) if needs_a_sale else draw.choice(days or trouble.days)
            monday, sunday = calendar.week_of(day)
            week = tuple(calendar.days(monday, min(sunday, LAST_DAY)))
            waits = [
                each for each in self.troubles if each.ready > OPENS and code in each.codes and each.days[0] in week
            ]
            due = draw.randint(trouble.known + 1, trouble.ready if trouble.ready > OPENS else self.closes)
            # Nothing is due before the world has shown what is wrong with it.
            due = max([due, *(each.known + 1 for each in waits)])
            ready = max([OPENS, *(each.ready for each in waits)]) + 1
            found.setdefault((code, week), Delivery(f"OUT-{number}", trouble.book, code, week, due, ready))
        deliveries = list(found.values())
        early = [place for place, each in enumerate(deliveries) if each.due < self.closes]
        for count, place in enumerate(draw.sample(early, min(self.size.stops, len(early)))):
            due = deliveries[place].due
            by = deliveries[place].book.measure.mart.readers[0] if count % 3 == 2 else people.CONTROLLER
            lifted = draw.randrange(due, self.closes) if by == people.CONTROLLER else None
            deliveries[place] = replace(deliveries[place], stop=Stop(by, draw.randrange(OPENS, due), lifted))
        return sorted(deliveries, key=lambda each: (each.due, each.job))


def _copy(path: str, number: int) -> str:
    return str(PurePosixPath(path).with_stem(f"{PurePosixPath(path).stem}_{number}"))
