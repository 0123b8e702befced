"""Faults of a whole system, of which the seed draws a few. Each changes records, and returns what its owner can say."""

import datetime
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from spiderdesk.suite.case.people import names
from spiderdesk.suite.case.people.population import SINCE
from spiderdesk.suite.case.people.records import CLUB, NEWSLETTER, RENTALS, WORKSHOP, Record


class Known(NamedTuple):
    source: str
    sentence: str


def _spell(draw: random.Random, records: Sequence[Record], source: str) -> tuple[list[Record], int]:
    """A source's records of a year or more, and roughly which year that was."""
    first = SINCE + datetime.timedelta(draw.randrange(2000))
    last = first + datetime.timedelta(draw.randint(365, 800))
    return [each for each in records if each.source == source and first <= each.day <= last], (
        first.year + last.year
    ) // 2


def _stand_ins(draw: random.Random, records: Sequence[Record]) -> Known:
    phones = {town: f"{code}{draw.randrange(200):03}0100" for town, (_, code) in names.TOWNS.items()}
    for record in (each for each in records if each.source == CLUB and draw.random() < 0.12):
        record.phone, record.email = phones[record.town], f"{draw.choice(('none', 'no', 'na'))}@{names.PROVIDERS[0]}"
    return Known(
        CLUB, "If a customer won't give a phone and an e-mail, cashiers put in something to get past the screen."
    )


def _swapped_names(draw: random.Random, records: Sequence[Record]) -> Known:
    spoiled, year = _spell(draw, records, source := draw.choice((RENTALS, NEWSLETTER)))
    for record in spoiled:
        record.first, record.last = record.last, record.first
    return Known(source, f"Around {year} the form had its two name boxes the wrong way round.")


def _day_for_month(draw: random.Random, records: Sequence[Record]) -> Known:
    spoiled, year = _spell(draw, records, RENTALS)
    for record in (each for each in spoiled if each.born and each.born[8:] <= "12"):
        record.born = f"{record.born[:4]}-{record.born[8:]}-{record.born[5:7]}"
    return Known(RENTALS, f"Around {year} the tablets were set to British dates, and took the month for the day.")


def _usual_birthday(draw: random.Random, records: Sequence[Record]) -> Known:
    source, usual = draw.choice((CLUB, RENTALS)), f"{draw.choice((1970, 1980, 1990))}-01-01"
    for record in (each for each in records if each.source == source and draw.random() < 0.2):
        record.born = usual
    return Known(source, "The birthday is filled in already when the form opens, and not everyone changes it.")


def _counters_code(draw: random.Random, records: Sequence[Record]) -> Known:
    code = draw.choice(list(names.TOWNS.values()))[1]
    spoiled, year = _spell(draw, records, WORKSHOP)
    for record in (each for each in spoiled if each.phone):
        record.phone = code + record.phone[3:]
    return Known(WORKSHOP, f"Around {year} the booking form put one area code before every number, in all the stores.")


def _tagged_addresses(draw: random.Random, records: Sequence[Record]) -> Known:
    for record in (each for each in records if each.source == NEWSLETTER and draw.random() < 0.2):
        record.email = record.email.replace("@", f"+{draw.choice(('larkfell', 'news', 'shop', 'deals'))}@")
    return Known(NEWSLETTER, "Plenty of subscribers put a tag into their address, so that they can filter us.")


def _renamed_provider(draw: random.Random, records: Sequence[Record]) -> Known:
    old = draw.choice(names.PROVIDERS)
    for record in (each for each in records if each.source == NEWSLETTER):
        record.email = record.email.replace(old, "northpost.example")
    return Known(NEWSLETTER, "One mail provider changed its name, and our mailing service rewrote those addresses.")


def _shifted_phones(draw: random.Random, records: Sequence[Record]) -> Known:
    spoiled, year = _spell(draw, records, CLUB)
    for record, phone in zip(spoiled, ["", *(each.phone for each in spoiled)], strict=False):
        record.phone = phone
    return Known(
        CLUB, f"Members from around {year} were pasted in from a sheet, and some have had other people's calls."
    )


QUIRKS: tuple[Callable[[random.Random, Sequence[Record]], Known], ...] = (
    *(_stand_ins, _swapped_names, _day_for_month, _usual_birthday),
    *(_counters_code, _tagged_addresses, _renamed_provider, _shifted_phones),
)
