"""What each of the four systems wrote down of a person, with the slips of those who typed it."""

import datetime
import itertools
import random
import string
from dataclasses import dataclass
from typing import NamedTuple

from spiderdesk.suite.case.people import names
from spiderdesk.suite.case.people.population import Life, Population

CLUB, RENTALS, WORKSHOP, NEWSLETTER = SOURCES = "club", "rentals", "workshop", "newsletter"

_SHARES = (0.33, 0.21, 0.18, 0.28)
_RECORDS_OF_A_PERSON = (34, 33, 19, 9, 4, 1)
"""How many people in a hundred have one, two and so on."""
_FIELDS = {
    CLUB: {"first": 0, "last": 0, "born": 0.25, "zip": 0.08, "phone": 0.05, "email": 0.25},
    RENTALS: {"first": 0, "last": 0, "born": 0.02, "street": 0.03, "zip": 0.02, "phone": 0.1, "email": 0.15},
    WORKSHOP: {"first": 0.05, "last": 0, "street": 0.35, "phone": 0.02, "email": 0.5},
    NEWSLETTER: {"first": 0.12, "last": 0.25, "zip": 0.3, "email": 0},
}
"""What each asks for, and how often that is left empty."""
_CARELESS = {CLUB: 1.3, RENTALS: 0.6, WORKSHOP: 1.6, NEWSLETTER: 0.4}


class Size(NamedTuple):
    people: int
    noise: float
    """It scales each chance of a slip, a gap or a change in someone's life. At most 2."""
    quirks: int
    """How many of the systems' own faults the seed draws."""


@dataclass(slots=True)
class Record:
    source: str
    person: int
    day: datetime.date
    town: str
    id: str = ""
    first: str = ""
    last: str = ""
    born: str = ""
    street: str = ""
    zip: str = ""
    phone: str = ""
    email: str = ""


def drawn(draw: random.Random, size: Size) -> list[Record]:
    """In the order in which they were made, which is all that their ids tell."""
    population, records = Population(draw, size.noise), []
    for person, life in enumerate(itertools.islice(population.lives(), size.people)):
        (count,) = draw.choices(range(1, len(_RECORDS_OF_A_PERSON) + 1), _RECORDS_OF_A_PERSON)
        for source in draw.choices(SOURCES, _SHARES, k=count):
            records.append(_noted(life, Record(source, person, population.day(), ""), draw, size.noise))
    draw.shuffle(records)
    records.sort(key=lambda record: record.day)
    numbers = {source: itertools.count(draw.randrange(10_000, 90_000)) for source in SOURCES}
    for record in records:
        record.id = {CLUB: "LC{}", NEWSLETTER: "s_{:x}"}.get(record.source, "{}").format(next(numbers[record.source]))
    return records


def _noted(life: Life, record: Record, draw: random.Random, noise: float) -> Record:
    now, slips = life.on(record.day), noise * _CARELESS[record.source]
    given = {
        "first": life.goes_by if record.source != RENTALS and draw.random() < 0.4 else now.first,
        "last": now.last,
        "born": str(now.born),
        "street": now.home.street,
        "zip": now.home.zip,
        "phone": (life.family if draw.random() < 0.15 * noise else now).phone,
        "email": (life.family if draw.random() < 0.1 * noise else now).email,
    }
    if draw.random() < 0.5:
        road, _, kind = given["street"].rpartition(" ")
        given["street"] = f"{road} {names.ROAD_KINDS[kind]}"
    if record.source == WORKSHOP and draw.random() < 0.15 * noise:
        given["first"] = given["first"][0]
    record.town = now.home.town
    for field, empty in _FIELDS[record.source].items():
        if draw.random() >= empty * noise:
            is_mistyped = field != "born" and len(given[field]) > 3 and draw.random() < 0.05 * slips
            setattr(record, field, _mistyped(given[field], draw) if is_mistyped else given[field])
    return record


def _mistyped(text: str, draw: random.Random) -> str:
    at = draw.randrange(1, len(text.partition("@")[0]) - 1)
    other = draw.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
    swapped, replaced = text[:at] + text[at + 1] + text[at] + text[at + 2 :], text[:at] + other + text[at + 1 :]
    return draw.choice([swapped, replaced, *[text[:at] + text[at + 1 :]] * (not text.isdigit())])
