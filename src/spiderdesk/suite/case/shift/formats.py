"""The ways in which a sender may change its files. Several can hold at once."""

import random
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from spiderdesk.world.feeds import Feed

DELIMITERS = {";": "semicolons", "|": "vertical bars", "\t": "tabs", ",": "commas"}
DATES = {"%d/%m/%Y": "day first", "%m/%d/%Y": "month first"}

_HEADINGS = {"till_lines": ("sale_price", "Retail"), "deliveries": ("Net", "Cost"), "parcels": ("Billed", "Amount")}
_QUANTITY = {"till_lines": 5, "deliveries": 4}
_WEIGHT, _DISCOUNT, _STATUS = 4, 7, 11
_PLAIN_MONEY = ("unit_price", "charge")
# One of each group may hold for a feed.
_GROUPS = {"decimal": "money", "cents": "money", "dollars": "money", "total": "count", "cases": "count"}


@dataclass(frozen=True)
class Change:
    kind: str
    value: str
    days: tuple[date, ...]
    """Those whose files are written so."""

    def applied(self, feed: Feed) -> Feed:
        headings, sql, price = list(feed.columns), list(feed.columns.values()), price_of(feed)
        match self.kind:
            case "delimiter" | "decimal" | "date_format":
                return replace(feed, **{self.kind: self.value})  # type: ignore[arg-type]
            case "renamed":
                path = PurePosixPath(feed.path)
                return replace(feed, path=str(path.with_stem(f"{self.value}%Y%m%d")))
            case "heading":
                headings[price] = self.value
            case "cents" | "dollars":
                form = "(({}) * 100)::BIGINT" if self.kind == "cents" else "(({}) * 0.01)::DECIMAL(12, 2)"
                for place in range(price, price + (3 if feed.table == "till_lines" else 1)):
                    sql[place] = form.format(sql[place])
            case "total":
                sql[price] = f"({sql[price]}) * {sql[_QUANTITY[feed.table]]}"
            case "cases":
                sql[_QUANTITY[feed.table]] = "cases"
                headings, sql = [*headings, self.value], [*sql, "units // cases"]
            case "grams":
                sql[_WEIGHT] = "(weight_kg * 1000)::BIGINT"
            case "sign":
                sql[_DISCOUNT] = f"-({sql[_DISCOUNT]})"
            case "codes":
                sold, voided = self.value.split(" and ")
                sql[_STATUS] = f"if(status = 'voided', '{voided}', '{sold}')"
        return replace(feed, columns=dict(zip(headings, sql, strict=True)))


def price_of(feed: Feed) -> int:
    """The place of its first column of money."""
    return 6 if feed.table == "till_lines" else 5


def open_to(feed: Feed, made: list[Change], draw: random.Random) -> dict[str, str]:
    """Each kind of change that could still be made, with a value for it."""
    price, is_till = list(feed.columns.values())[price_of(feed)], feed.table == "till_lines"
    is_plain, counts_items = price in _PLAIN_MONEY, "units" in feed.columns.values()
    ways = {
        "delimiter": [each for each in DELIMITERS if each != feed.delimiter],
        "renamed": ["LARKFELL_", "export-", "OUT"],
        "heading": [*_HEADINGS[feed.table]] * feed.has_header,
        "date_format": [each for each in DATES if each != feed.date_format and feed.name != "bluejay"],
        "decimal": ["," if feed.decimal == "." else "."] * is_plain,
        "cents": [""] * is_plain,
        "dollars": [""] * ("* 100" in price),
        "total": [""] * (is_till or (is_plain and counts_items)),
        "cases": ["Pack", "Per carton", "Inner"] * counts_items,
        "grams": [""] * (feed.name in ("bluejay", "zipline")),
        "sign": [""] * is_till,
        "codes": ["0 and 1", "S and V", "OK and CXL"] * is_till,
    }
    taken = {_GROUPS.get(each.kind, each.kind) for each in made}
    return {
        kind: draw.choice(values) for kind, values in ways.items() if values and _GROUPS.get(kind, kind) not in taken
    }
