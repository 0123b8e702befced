"""Turns a source's record into a row of our table: our names, our units, and ISO dates."""

import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Any


def convert(record: dict[str, Any], feed: dict[str, Any], types: dict[str, str]) -> dict[str, object]:
    row: dict[str, object] = dict(feed.get("set", {}))
    for name, given in feed["columns"].items():
        rule = {"from": given} if isinstance(given, str) else given
        text = "" if record[rule["from"]] is None else str(record[rule["from"]]).strip()
        kind = rule.get("as", types[name])
        if not text:
            row[name] = None
        elif kind in ("integer", "bigint", "numeric"):
            row[name] = number(text, rule, record, feed, whole=kind != "numeric")
        elif kind == "date":
            row[name] = datetime.datetime.strptime(text, feed.get("date_format", "%Y-%m-%d")).date()
        elif kind.startswith("timestamp"):
            row[name] = datetime.datetime.strptime(text, feed.get("time_format", "%Y-%m-%d %H:%M:%S"))
        else:
            row[name] = rule.get("codes", {}).get(text, text)
    return row


def number(text: str, rule: dict[str, Any], record: dict[str, Any], feed: dict[str, Any], whole: bool) -> object:
    value = parsed(text, feed)
    for key in ("times", "divided_by"):
        if key in rule:
            by = parsed(str(record[rule[key]]), feed) if isinstance(rule[key], str) else Decimal(str(rule[key]))
            value = value * by if key == "times" else value / by
    if "round" in rule:
        value = value.quantize(Decimal(10) ** -rule["round"], ROUND_HALF_UP)
    return int(value) if whole else value


def parsed(text: str, feed: dict[str, Any]) -> Decimal:
    """All but the digits, the sign and the decimal mark is dropped: currency signs, spaces and separators."""
    mark = feed.get("decimal", ".")
    return Decimal("".join(each for each in text if each.isdigit() or each in ("-", mark)).replace(mark, "."))
