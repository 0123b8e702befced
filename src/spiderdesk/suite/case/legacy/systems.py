"""The old system's quotes as they are in the warehouse, and what the company still knows of it."""

import random
from collections.abc import Iterator

import numpy as np

from spiderdesk.suite.case import as_csv, filled
from spiderdesk.suite.case.legacy import quote
from spiderdesk.suite.case.legacy.quote import Array, Columns, Rule, Tariff

TABLE = "archive.rental_quotes"
_INPUTS = {
    "quote_id": "integer PRIMARY KEY",
    "quoted_on": "date",
    "store_code": "text",
    "channel": "text",
    "customer_type": "text",
    "renter_age": "integer",
    "gear": "text",
    "quantity": "integer",
    "starts_on": "date",
    "pickup_hour": "integer",
    "days": "integer",
    "cover": "text",
    "delivery_miles": "integer",
}
NOTES = """
    You asked what we have on Trailhead, the rental desks' pricing program, before its server is switched off. Its
    maker closed years ago, and there is no source and no manual. This is from the last person who looked after it.

    It starts from a daily rate for each kind of gear, and charges long rentals for fewer days than they last. Over the
    years many surcharges, discounts and fees were added, some for quite particular cases, and some changed on a date.
    It rounds, but not to the cent. It sees only what is on the request: never the quote's number, or any other quote.

    Staff can type a price of their own over Trailhead's, also on a web quote. The export keeps only the final price.
    They are meant to give a reason.
"""
_ABOUT = {
    "gear": "the kind of gear",
    "store_code": "the store",
    "channel": "how people booked",
    "customer_type": "the type of customer",
    "cover": "the damage cover",
    "renter_age": "the renter's age",
    "notice": "how far ahead people booked",
    "pickup_hour": "the hour of the pickup",
    "delivery_miles": "how far we delivered",
    "quantity": "how many items were taken",
    "days": "the length of the rental",
    "weekday": "the day of the week on which the rental began",
    "month": "the time of year at which the rental began",
    "week": "when the quote was made",
}


def _rows(columns: Columns, first_id: int, *more: Array) -> Iterator[tuple[object, ...]]:
    shown = {**columns, "quote_id": first_id + np.arange(len(columns["gear"]))}
    shown |= {name: np.array(names, object)[columns[name]] for name, names in quote.NAMES.items()}
    dates = (quote.FIRST_MONDAY + np.arange(columns["starts_on"].max() + 1)).astype(str).astype(object)
    shown |= {name: dates[columns[name]] for name in ("quoted_on", "starts_on")}
    return zip(*(each.tolist() for each in (*map(shown.__getitem__, _INPUTS), *more)), strict=True)


def as_requests(columns: Columns, first_id: int) -> str:
    return as_csv([_INPUTS, *_rows(columns, first_id)])


def as_table(columns: Columns, first_id: int, cents: Array, reasons: Array) -> str:
    kinds = "".join(f"{name} {kind}, " for name, kind in _INPUTS.items()) + "price numeric(9, 2), override_reason text"
    return filled(TABLE, kinds, _rows(columns, first_id, cents / 100, reasons))


def _recalled(rule: Rule) -> str:
    what = "fee" if rule.stage != "percent" else "surcharge" if rule.amount > 0 else "discount"
    return f"There was a {what} that went by {' together with '.join(_ABOUT[name] for name in rule.when)}."


def memories(draw: random.Random, tariff: Tariff) -> str:
    """A quarter of the rules, without their figures."""
    rules = [each for each in tariff.rules if each.basis != "charged day"]
    return " ".join(
        [
            "I remember no figures. Percentages were taken one on top of another, and it rounded once, after them all.",
            "Some fees went in before the percentages, and others were added after the rounding.",
            *["No quote came out below a minimum charge."] * bool(tariff.minimum),
            *map(_recalled, draw.sample(rules, 1 + len(rules) // 4)),
            "There were more, which I have forgotten.",
        ]
    )
