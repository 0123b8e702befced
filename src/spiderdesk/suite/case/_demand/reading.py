"""Runs in the guest. Reads the Pantry's tables and mail into arrays, whose axes are store, product and week."""

import email
import re
from collections.abc import Iterable
from datetime import date, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spiderdesk.suite.case._warehouse import rows

Array = NDArray[Any]

MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
KINDS = ("Marathon|50K|Relay|Trail Run", "Festival|Fair|Carnival|Jamboree", "Expo|Conference|Trade Show|Symposium")


class Message(NamedTuple):
    key: str
    answers: str
    sender: str
    text: str
    days: list[date]
    """Those that it names."""


def messages(files: Iterable[bytes]) -> list[Message]:
    """The oldest first."""
    found = []
    for each in map(email.message_from_bytes, files):
        sent, text = parsedate_to_datetime(each["Date"]), " ".join(str(each.get_payload()).split())
        days = []
        for month, day in re.findall(rf"\b({'|'.join(MONTHS)})[a-z]* ([12]\d|3[01]|[1-9])\b", text):
            number = MONTHS.index(month) + 1
            days.append(date(sent.year + (number < sent.month - 3), number, 1) + timedelta(int(day) - 1))
        found.append((sent, Message(each["Message-ID"], each["In-Reply-To"] or "", str(each["From"]), text, days)))
    return [message for _, message in sorted(found)]


def local_news(mail: list[Message], towns: list[str], first: date, weeks: int) -> tuple[Array, Array]:
    """The size of the crowds, by kind, store and week, and the share of each store's week that its counter is open."""
    threads: dict[str, list[Message]] = {}
    for message in mail:
        threads.setdefault(message.answers or message.key, []).append(message)
    crowds, shut = np.zeros((len(KINDS), len(towns), weeks)), np.zeros((len(towns), 7 * weeks))
    for thread in threads.values():
        text = " ".join(each.text for each in thread)
        named = [at for at, town in enumerate(towns) if town in text]
        dated = [[(day - first).days for day in each.days] for each in thread if each.days]
        if not named or not dated or re.search("called off|canceled|not going ahead", text):
            continue
        sizes = re.findall(r"\b(?:\d,)?\d00\b", text)
        kinds = [at for at, words in enumerate(KINDS) if re.search(rf"\b({words})\b", text)]
        if re.search("counter is shut|sold from the Pantry|have to rope", text):
            shut[named[0], dated[-1][0] : dated[-1][-1] + 1] = 1
        elif kinds and sizes and dated[-1][0] < 7 * weeks:
            crowds[kinds[0], named[0], dated[-1][0] // 7] += np.sqrt(int(sizes[-1].replace(",", "")) / 3000)
    return crowds, 1 - shut.reshape(len(towns), weeks, 7).mean(-1)


class Pantry:
    """`ahead` is the number of weeks to allow for after the last one that has sales."""

    def __init__(self, ahead: int) -> None:
        self.stores, towns = map(list, zip(*rows("TABLE pantry.stores ORDER BY 1"), strict=True))
        products = rows("SELECT sku, department, product_group FROM pantry.products ORDER BY 1")
        self.skus = [each[0] for each in products]
        self.department, self.group = (
            np.unique([row[at] for row in products], return_inverse=True)[1] for at in (1, 2)
        )
        span = rows("SELECT min(week), max(week) FROM pantry.weekly WHERE units_sold IS NOT NULL")[0]
        self.first, last = map(date.fromisoformat, span)
        self.past = (last - self.first).days // 7 + 1
        self.weeks = [self.first + timedelta(7 * n) for n in range(self.past + ahead)]
        self.shape = len(self.stores), len(self.skus), len(self.weeks)
        self.sold, self.closing = self.grids("units_sold, closing_stock", "pantry.weekly WHERE units_sold IS NOT NULL")
        offers = "pantry.promotions, generate_series(starts_on, ends_on, '7 days') week"
        self.cut, self.display = self.grids("percent_off / 100.0, on_display::int", offers)
        self.price = np.ones(self.shape[1:])
        for sku, since, price in rows("SELECT sku, valid_from, price FROM pantry.prices ORDER BY 2"):
            self.price[self.skus.index(sku), self.week(date.fromisoformat(since)) :] = float(price)
        self.departure = np.zeros((len(towns), 1, len(self.weeks)))
        """From the normal temperature."""
        self.mail = messages(each.read_bytes() for each in Path.home().glob("Mail/*/cur/*"))
        self.crowds, self.open = local_news(self.mail, towns, self.first, len(self.weeks))

    def week(self, day: date) -> int:
        return (day - self.first).days // 7

    def grids(self, values: str, source: str) -> Array:
        """One for each value. `source` has the columns store_code, sku and week."""
        query = f"SELECT store_code, sku, (week::date - '{self.first}') / 7, {values} FROM {source}"
        places = {code: at for codes in (self.stores, self.skus) for at, code in enumerate(codes)}
        found = np.array([(places[row[0]], places[row[1]], *map(float, row[2:])) for row in rows(query)])
        found = found[found[:, 2] < len(self.weeks)]
        grids = np.zeros((found.shape[1] - 3, *self.shape))
        for grid, column in zip(grids, found.T[3:], strict=True):
            grid[tuple(found.T[:3].astype(int))] = column
        return grids


def by_least_squares(pantry: Pantry) -> Array:
    """The ordinary forecast: recent sales, scaled by each group's regression on season, price and promotion."""
    turn, sold = 2 * np.pi * np.arange(len(pantry.weeks)) * 7 / 365.25, pantry.sold
    waves = [wave(times * turn) for wave in (np.cos, np.sin) for times in (1, 2)]
    advent = np.array([week.month == 12 and week.day < 21 for week in pantry.weeks])
    columns = np.stack(np.broadcast_arrays(*waves, advent, pantry.cut, pantry.display, np.log(pantry.price)), -1)
    columns -= columns[:, :, : pantry.past].mean(2, keepdims=True)
    logs = np.log(sold.clip(1)) - np.log(sold.clip(1)).sum(-1, keepdims=True) / (sold > 0).sum(-1, keepdims=True)
    shape, recent = np.ones(pantry.shape), slice(pantry.past - 13, pantry.past)
    for alike in (pantry.group == each for each in np.unique(pantry.group)):
        used = (sold > 0) & alike[:, None]
        shape[:, alike] = np.exp(columns[:, alike] @ np.linalg.lstsq(columns[used], logs[used])[0])
    return np.asarray(shape * sold[..., recent].sum(-1, keepdims=True) / shape[..., recent].sum(-1, keepdims=True))
