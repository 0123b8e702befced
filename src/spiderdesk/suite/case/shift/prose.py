"""The shift's mail and pages. What is false or harmless has the same forms as what is true."""

import random
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from spiderdesk.apps import mail
from spiderdesk.suite.case.shift import books, faults, formats
from spiderdesk.suite.case.shift.formats import Change
from spiderdesk.suite.case.shift.plan import FIRST, OPENS, Plan, Trouble, contact_of
from spiderdesk.suite.incident import sender_of
from spiderdesk.world import calendar, feeds, people
from spiderdesk.world.calendar import LAST_DAY, TODAY
from spiderdesk.world.feeds import FEEDS
from spiderdesk.world.ledger import constants
from spiderdesk.world.office import voices

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text())

_STORES = {each.store_code: each.name for each in constants.STORES}
_IN_WORDS = {"delimiter": formats.DELIMITERS, "date_format": formats.DATES, "decimal": {",": "comma", ".": "point"}}
_SYMPTOMS = dict.fromkeys(("delimiter", "heading", "cut"), "rejected") | dict.fromkeys(
    ("renamed", "missing", "late", "lost"), "absent"
)
_SUBJECTS = ("About {}", "A note on {}", "Update: {}", "For the data desk: {}")


class Page(NamedTuple):
    hour: int
    source: str
    text: str


def name_of(code: str) -> str:
    return people.CONTACTS[code].department if code in people.CONTACTS else _STORES.get(code, f"“{code}”")


def patterns(*kinds: str) -> dict[str, str]:
    """For the reference: a regular expression for each kind of letter."""
    return {
        kind: "|".join(".+?".join(map(re.escape, re.split(r"\{\w+\}", each))) for each in PHRASES["letters"][kind])
        for kind in kinds
    }


class Prose:
    def __init__(self, seed: str, plan: Plan) -> None:
        self._draw, self._plan = random.Random(f"{seed} prose"), plan
        self.letters: dict[int, list[mail.Letter]] = {hour: [] for hour in range(OPENS, plan.closes + 1)}
        self.deploys = {each.place: each.known for each in plan.troubles if each.kind == "deployed"}
        """Each model that is deployed in mid-shift, with its hour. Some of them are sound."""
        spare = [each.place for each in faults.IN_MODELS if all(each.place != other.place for other in plan.troubles)]
        self.deploys |= {each: self._draw.choice(plan.builds) - 1 for each in spare[: plan.size.noise // 8]}
        self._write()
        pages = list(self._true_pages())
        pages += [self._false_page(pages) for _ in range(plan.size.noise)]
        self.pages = sorted(self._draw.sample(pages, len(pages)), key=lambda page: page.hour)

    def _write(self) -> None:
        draw, plan = self._draw, self._plan
        for each in plan.troubles:
            if each.change:
                self._announce(each.place, each.change)
            if each.kind in ("retracted", "late"):
                self._of_a_file(each.kind, each.place, each.days[0], hour=each.known)
        spoiled = {(each.place, day) for each in plan.troubles if each.kind != "format" for day in each.days}
        sound = [(name, day) for name, feed in FEEDS.items() for day in feed.days() if (name, day) not in spoiled]
        for name, day in draw.sample([each for each in sound if each[1] >= FIRST], plan.size.noise // 4):
            self._of_a_file("stands", name, day, hour=draw.randrange(OPENS, plan.closes))
        for name in draw.sample(list(FEEDS), plan.size.noise // 3):
            made = [each.change for each in plan.troubles if each.place == name and each.change]
            kind, value = draw.choice(list(formats.open_to(FEEDS[name], made, draw).items()))
            self._announce(name, Change(kind, value, (self._day_of(name),)), "called_off")
        for model, hour in self.deploys.items():
            self._send(draw.choice((people.ANALYST, people.DATA_LEAD)), "deployed", model, TODAY, hour, model=model)
        for job, stop in ((each.job, each.stop) for each in plan.deliveries if each.stop):
            self._send(stop.by, "stop", job, TODAY, stop.hour, job=job)
            if stop.lifted:
                self._send(stop.by, "lift", job, TODAY, stop.lifted, job=job)

    def _announce(self, name: str, change: Change, sequel: str = "") -> None:
        feed, since = FEEDS[name], change.days[0]
        value = _IN_WORDS.get(change.kind, {}).get(change.value, change.value)
        price = list(feed.columns)[formats.price_of(feed)]
        said = self._draw.choice(PHRASES["changes"][change.kind]).format(value=value, price=price)
        planned = since - timedelta(self._draw.randrange(3))
        sent = _workday(planned - timedelta(self._draw.randint(3, 9)), -1)
        self._of_a_file("notice", name, planned, sent, change=said)
        if sequel or change.days[-1] != feed.days()[-1]:
            ended = _workday(change.days[-1] + timedelta(not sequel), 1)
            self._of_a_file(sequel or "taken_back", name, sent, min(ended, TODAY), change=said)

    def _of_a_file(self, kind: str, name: str, day: date, sent: date = TODAY, hour: int = OPENS, **more: str) -> None:
        code = sender_of(FEEDS[name])
        file = {"till_lines": f"the {name_of(code)} ({code}) till file", "deliveries": "our delivery file"}
        named = file.get(FEEDS[name].table, "our daily bill")
        self._send(contact_of(name), kind, named, sent, hour, file=named, day=calendar.spoken(day), **more)

    def _send(self, by: people.Person, kind: str, about: str, sent: date, hour: int, /, **values: str) -> None:
        text = self._draw.choice(PHRASES["letters"][kind]).format(**values)
        letter = voices.letter(by, self._draw.choice(_SUBJECTS).format(about), text, sent)
        if sent == TODAY:
            letter = replace(letter, sent=calendar.at(TODAY, hour - 1, self._draw.randrange(60)), read=False)
        self.letters[hour].append(letter)

    def _day_of(self, name: str) -> date:
        return self._draw.choice([day for day in FEEDS[name].days() if day >= FIRST])

    def _true_pages(self) -> Iterator[Page]:
        for each in self._plan.troubles:
            is_hidden = any(other.place == each.place and _hides(other, each) for other in self._plan.troubles)
            is_quiet = each.kind == "format" and self._draw.random() >= self._plan.size.paged
            if not (is_hidden or is_quiet or each.kind in ("deployed", "misdated", "retracted")):
                symptom = _SYMPTOMS.get(each.change.kind if each.change and each.kind == "format" else each.kind)
                code = self._draw.choice(each.codes)
                days = [day for day in each.days if f"{code} {day}" in each.book.truth]
                yield self._page(symptom or "figure", OPENS, each.place, each.book, code, self._draw.choice(days))

    def _false_page(self, true: list[Page]) -> Page:
        """A page again, a complaint made at random, or an alarm about a day on which nothing was due."""
        draw, hour = self._draw, max(OPENS, self._draw.randrange(OPENS - 2, self._plan.closes))
        if (lot := draw.random()) < 0.3:
            return draw.choice(true)._replace(hour=hour)
        if lot < 0.5:
            name = draw.choice(feeds.SUPPLIERS).name
            return self._page("absent", hour, name, books.PURCHASES, name, self._day_of(name) - timedelta(1))
        book = draw.choice(books.BOOKS)
        code, day = draw.choice([each for each in book.truth if str(FIRST) <= each[-10:] <= str(LAST_DAY)]).split()
        return self._page("figure", hour, "", book, code, date.fromisoformat(day))

    def _page(self, symptom: str, hour: int, feed: str, book: books.Book, code: str, day: date) -> Page:
        source = self._draw.choice(book.measure.mart.readers).name if symptom == "figure" else "Monitor"
        form = self._draw.choice(PHRASES["pages"][symptom])
        return Page(hour, source, form.format(feed=feed, mart=book.name, name=name_of(code), day=calendar.spoken(day)))


def _hides(one: Trouble, other: Trouble) -> bool:
    """A file that is not found, or not read, shows nothing else."""
    hiding = one.kind == "format" and one.change and one.change.kind in ("renamed", "delimiter", "heading")
    return bool(hiding and one is not other and one.days[0] < other.days[0] and other.days[-1] <= one.days[-1])


def _workday(day: date, step: int) -> date:
    while day.weekday() > 4:
        day += timedelta(step)
    return day
