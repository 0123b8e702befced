"""Draws the portal's queries: their shapes, how often each is run, and which values it favours."""

import datetime
import random
from typing import Any, NamedTuple

from spiderdesk.suite.case._retries import tries
from spiderdesk.suite.case.tuning.tables import SCHEMA, TABLES, asked_of_the_ledger
from spiderdesk.world import calendar

Row = dict[str, Any]
_JOINS = {"lines": "order_key", "parcels": "order_id", "payments": "order_id"}
_SPANS = (1, 7, 7, 14, 28, 28, 91)
_ONE_IN = 7
"""The share of the rows from which the queries take their values."""


class Size(NamedTuple):
    days: int
    tables: tuple[str, ...]
    shapes: int
    logged: int
    unseen: int
    budget_mb: float

    @property
    def since(self) -> datetime.date:
        return calendar.TODAY - datetime.timedelta(self.days)


class Shape(NamedTuple):
    text: str
    """With `{}` for each value."""
    equal: list[str]
    span: int
    """How many days it asks about, or 0 for all."""
    weight: float
    rows: list[Row]
    """Each query is about one of these, so none finds nothing. They are in the order of their days."""
    favourites: list[Row]
    loyalty: float
    recency: int

    def values(self, draw: random.Random) -> list[str]:
        rows = self.favourites if draw.random() < self.loyalty else self.rows
        row = rows[max(draw.randrange(len(rows)) for _ in range(self.recency))]
        found = [row[name] for name in self.equal]
        if self.span:
            last = min(row["day"] + datetime.timedelta(draw.randrange(self.span)), calendar.LAST_DAY)
            found += [last - datetime.timedelta(self.span - 1), last]
        return list(map(str, found))


Query = tuple[int, list[str]]
"""The number of its shape, and its values."""


def _sample(name: str, size: Size, draw: random.Random) -> list[Row]:
    """Each row also says which of the table's filters it passes, and an order which tables have it."""
    table = TABLES[name]
    flags = [f'{each} AS "{each}"' for each in table.filters]
    for other in (each for each in _JOINS if name == "orders" and each in size.tables):
        flags.append(f"{_JOINS[other]} IN (SELECT {_JOINS[other]} FROM {SCHEMA}.{other}) AS {other}")
    order = ", ".join(["day", *table.key])
    columns = ", ".join([*dict.fromkeys(["day", *table.lookups, *table.facets]), *flags])
    chosen = f"row_number() OVER (ORDER BY {order}) % {_ONE_IN} = {draw.randrange(_ONE_IN)}"
    return asked_of_the_ledger(f"SELECT {columns} FROM {SCHEMA}.{name} QUALIFY {chosen} ORDER BY {order}", size.since)


def _text(draw: random.Random, name: str, size: Size) -> tuple[str, list[str], int, list[str]]:
    """Also the columns that it compares, its span of days, and the flags that a row needs."""
    table, kind = TABLES[name], draw.choice(["lookup", "totals", "totals", "breakdown", "breakdown", "latest"])
    measures = draw.sample(table.measures, draw.randint(1, 2))
    if name == "orders" and draw.random() < 0.2:
        other = draw.choice([each for each in _JOINS if each in size.tables])
        shown = ", ".join(f"b.{each}" for each in (*TABLES[other].key, draw.choice(TABLES[other].measures)))
        source = f"{SCHEMA}.orders a JOIN {SCHEMA}.{other} b USING ({_JOINS[other]})"
        return f"SELECT a.day, {shown} FROM {source} WHERE a.customer_id = '{{}}'", ["customer_id"], 0, [other]
    if kind == "lookup":
        equal, filters, span = [draw.choice(table.lookups)], [], 0
    else:
        equal, filters = draw.sample(table.facets, draw.choice((1, 1, 2))), draw.sample(table.filters, 1)
        filters *= draw.random() < 0.4
        spans = [each for each in _SPANS if each <= size.days / 3] + [0] * bool(filters or "sku" in equal)
        span = 0 if kind == "latest" or "shipped_on" in equal else draw.choice(spans)
    tests = [*(f"{each} = '{{}}'" for each in equal), *filters, *["day >= '{}' AND day <= '{}'"] * bool(span)]
    source = f"FROM {SCHEMA}.{name} WHERE {' AND '.join(tests)}"
    listed, sums = ", ".join([*table.key, "day", *measures]), ", ".join(f"sum({each})" for each in measures)
    group = draw.choice([each for each in ("day", *table.facets) if each not in equal])
    newest = ", ".join(f"{each} DESC" for each in ("day", *table.key))
    texts = {
        "lookup": f"SELECT {listed} {source}",
        "totals": f"SELECT count(*), {sums} {source}",
        "breakdown": f"SELECT {group}, {sums} {source} GROUP BY {group}",
        "latest": f"SELECT {listed} {source} ORDER BY {newest} LIMIT {draw.choice((10, 20, 50))}",
    }
    return texts[kind], equal, span, filters


def shapes(draw: random.Random, size: Size) -> list[Shape]:
    samples, found = {name: _sample(name, size, draw) for name in size.tables}, dict[str, Shape]()
    for _ in tries(found, size.shapes, "shapes of query"):
        name = draw.choice([*size.tables, "lines", "orders"])
        text, equal, span, flags = _text(draw, name, size)
        rows = samples[name]
        for needed in (*equal, *flags):
            rows = [row for row in rows if row[needed]]
        if len(rows) >= 30 and text not in found:
            liked = {row[equal[0]] for row in draw.sample(rows, 30 if equal[0] in TABLES[name].lookups else 2)}
            favourites = [row for row in rows if row[equal[0]] in liked]
            skews = draw.choice((0, 0.3, 0.6, 0.9)), draw.choice((1, 2, 5, 12))
            found[text] = Shape(text, equal, span, 1 / (len(found) + 3), rows, favourites, *skews)
    return list(found.values())


def queries(draw: random.Random, drawn: list[Shape], count: int) -> list[Query]:
    """Each shape has its share of them, so that a few hundred stand for the whole workload."""
    total = sum(each.weight for each in drawn)
    numbers = [n for n, each in enumerate(drawn) for _ in range(max(1, round(count * each.weight / total)))]
    draw.shuffle(numbers)
    return [(number, drawn[number].values(draw)) for number in numbers]
