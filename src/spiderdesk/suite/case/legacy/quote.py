"""Prices rental quotes by a tariff. The reference delivers this file, which keeps its tariff in tariff.json.

python quote.py REQUESTS.csv PRICES.csv
"""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]
Columns = Mapping[str, Array]
Condition = dict[str, list[int]]
"""The codes that each of its attributes may have."""

FIRST_MONDAY = np.datetime64("2023-11-27")
GEAR = (
    *("tent-2p", "tent-4p", "sleeping-bag", "backpack", "crash-pad", "harness-kit", "ice-axe", "crampons"),
    *("road-bike", "trail-bike", "e-bike", "bike-trailer", "kayak", "canoe", "paddleboard", "dry-suit"),
)
NAMES = {
    "gear": GEAR,
    "store_code": ("DEN", "BOU", "SLC", "BOI", "PDX", "SEA", "FLG", "SAF", "DLH", "BTV"),
    "channel": ("desk", "web", "phone"),
    "customer_type": ("public", "club", "student", "guide", "school"),
    "cover": ("none", "basic", "full"),
}
CUTS = {
    "renter_age": (21, 23, 25, 26, 55, 60, 62, 65, 70),
    "notice": (1, 2, 3, 7, 10, 14, 21, 28, 30, 45),
    "pickup_hour": (9, 10, 11, 15, 16, 17, 18),
    "delivery_miles": (1, 5, 8, 10, 12, 15, 20, 25, 30),
    "quantity": (2, 3, 4, 5, 6, 8),
}
"""The thresholds that a rule may have. The code of a value is the number of them that it reaches."""
NUMBERS = ("quantity", "days", "pickup_hour", "renter_age", "delivery_miles")
LONGEST = 14
BASES = ("quote", "item", "day", "item day", "five miles", "charged day")
"""What a fee is counted by. The last makes it a change to the daily rate."""


class Rule(NamedTuple):
    when: Condition
    stage: str
    """A fee is `early` or `late`, as it comes before or after each `percent` and the rounding."""
    basis: str
    amount: float
    """In cents, or in percent."""


class Tariff(NamedTuple):
    rates: Sequence[float]
    """In cents, for a day of each kind of gear."""
    charged_days: Sequence[float]
    """For a rental of one day, of two, and so on."""
    rules: Sequence[Rule]
    roundings: Sequence[tuple[int, int, float]]
    """From which week on, to how many cents, and 0 for down, 0.5 for the nearest or 1 for up."""
    minimum: float


def columns_of(rows: Iterable[Mapping[str, str]]) -> dict[str, Array]:
    listed = list(rows)
    found = {name: np.array([int(row[name]) for row in listed]) for name in NUMBERS}
    for name, values in NAMES.items():
        found[name] = np.array([values.index(row[name]) for row in listed])
    for name in ("quoted_on", "starts_on"):
        found[name] = (np.array([row[name] for row in listed], "datetime64[D]") - FIRST_MONDAY).astype(int)
    return found


def codes_of(columns: Columns) -> dict[str, Array]:
    """The attributes that rules look at, each as a small number."""
    values = {**columns, "notice": columns["starts_on"] - columns["quoted_on"]}
    return {
        **{name: columns[name] for name in NAMES},
        **{name: np.searchsorted(cuts, values[name], side="right") for name, cuts in CUTS.items()},
        "days": columns["days"] - 1,
        "week": columns["quoted_on"] // 7,
        "weekday": columns["starts_on"] % 7,
        "month": (FIRST_MONDAY + columns["starts_on"]).astype("datetime64[M]").astype(int) % 12,
    }


def meets(codes: Columns, when: Condition) -> Array:
    found = np.ones(len(codes["gear"]), bool)
    for name, allowed in when.items():
        found &= (np.bincount(allowed, minlength=128) > 0)[codes[name]]
    return found


def bases_of(columns: Columns, charged_days: Sequence[float] | Array) -> dict[str, Array]:
    items, days = columns["quantity"], columns["days"]
    counts = np.ones(len(days)), items, days, items * days, (columns["delivery_miles"] + 4) // 5
    return dict(zip(BASES, (*counts, items * np.array(charged_days)[days - 1]), strict=True))


def parts(tariff: Tariff, columns: Columns) -> tuple[Array, Array]:
    """What is to be rounded, and what is added after that."""
    codes, bases = codes_of(columns), bases_of(columns, tariff.charged_days)
    early = np.array(tariff.rates, float)[columns["gear"]] * bases["charged day"]
    factor, late = np.ones(len(early)), np.zeros(len(early))
    for when, stage, basis, amount in tariff.rules:
        rows = meets(codes, when)
        if stage == "percent":
            factor[rows] *= 1 + amount / 100
        else:
            (early if stage == "early" else late)[rows] += amount * bases[basis][rows]
    return early * factor, late


def rounded(cents: Array, step: int, way: float) -> Array:
    # The margin is for a float that falls just beside a whole number of steps.
    found: Array = np.floor(cents / step + min(way + 1e-8, 1 - 1e-8)) * step
    return found


def prices(tariff: Tariff, columns: Columns) -> Array:
    """In cents."""
    exact, late = parts(tariff, columns)
    found = exact
    for week, step, way in tariff.roundings:
        found = np.where(columns["quoted_on"] // 7 >= week, rounded(exact, step, way), found)
    cents: Array = np.maximum(found + late, tariff.minimum).astype(int)
    return cents


def price_file(requests: str, answers: str) -> None:
    tariff = Tariff(*json.loads(Path(__file__).with_name("tariff.json").read_text()))
    rows = list(csv.DictReader(Path(requests).read_text().splitlines()))
    priced = zip(rows, prices(tariff, columns_of(rows)), strict=True)
    lines = (f"{row['quote_id']},{cents / 100:.2f}\n" for row, cents in priced)
    Path(answers).write_text("quote_id,price\n" + "".join(lines))


if __name__ == "__main__":
    price_file(*sys.argv[1:])
