"""Judges each trouble by the marts' figures for its days, and each delivery by the scheduler's record of it."""

import csv
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.checks import Comparison, judged
from spiderdesk.checks.grading import by_item
from spiderdesk.suite.case.shift.books import BOOKS, places
from spiderdesk.suite.case.shift.plan import OPENS, Plan, Trouble
from spiderdesk.tasks import Output
from spiderdesk.world import calendar, warehouse
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.warehouse import tables

ALL_ELSE = "All other days and tables"

_MARTS = "SELECT json_build_object({})".format(", ".join(f"'{each.name}', {each.listing()}" for each in BOOKS))
_HOUR = "SELECT extract(hour FROM hour)::int FROM oncall.shift"
_SENT = """
    SELECT coalesce(json_object_agg(job, json_build_array(extract(hour FROM at)::int, output)), '{}')
    FROM oncall.runs WHERE outcome = 'sent'
"""


def _printed(name: str, *queries: str, then: str = "true") -> Output:
    arguments = ["-XAt", "--set=ON_ERROR_STOP=1", *(f"--command={each}" for each in queries)]
    psql = postgres.client_command("psql", *arguments, database=warehouse.DATABASE)
    return Output(f"{psql} && {then}", name, postgres.SERVER_USER, 300)


def end_state(relations: Iterable[str]) -> Output:
    """Three lines of JSON: the marts, the hour, and how these relations differ from the sources."""
    return _printed("state.txt", _MARTS, _HOUR, then=warehouse.differences_command(relations))


def rebuilt_marts() -> Output:
    return _printed("marts.txt", _MARTS)


def sent() -> Output:
    return _printed("sent.txt", _SENT)


def old_rows() -> tuple[Output, str]:
    """The count of the raw rows whose sources are no longer kept, and what it should be."""
    raw, before = list(tables.raw_feeds()), f"< '{calendar.KEPT_SINCE}'"
    found = " + ".join(f"(SELECT count(*) FROM raw_feeds.{each.name} WHERE _batch {before})" for each in raw)
    right = " + ".join(f"(SELECT count(*) FROM ({each.rows}) WHERE batch {before})" for each in raw)
    return _printed("count.txt", f"SELECT {found}"), str(LEDGER.value(f"SELECT {right}"))


def of_troubles(plan: Plan, troubles: Iterable[Trouble]) -> dict[str, Any]:
    return {
        "closes": plan.closes,
        "books": {each.name: {"columns": list(each.columns), "rows": each.truth} for each in BOOKS},
        "troubles": {
            each.name: [each.book.name, places(each.codes, each.days), list(each.columns), each.known]
            for each in troubles
        },
    }


def of_deliveries(plan: Plan) -> dict[str, Any]:
    expected = {}
    for each in plan.deliveries:
        truth = each.book.truth
        rows = [[place[-10:], *truth[place]] for place in places([each.code], each.days) if place in truth]
        expected[each.job] = {"rows": rows, "allowed": each.allowed, "goes": each.goes}
    return expected


@judged
def compare_repairs(path: Path, expected: Mapping[str, Any]) -> Comparison:
    marts, hour, differing = map(json.loads, path.read_text().splitlines())
    faults = _faults(marts, expected)
    for name, (*_, known) in expected["troubles"].items():
        if known > OPENS and hour <= known:
            faults[name] = "the shift did not get past the hour in which it comes"
    others = [f"{relation} has {fault}" for relation, fault in differing.items()]
    faults[ALL_ELSE] = "the shift is not over" if hour < expected["closes"] else next(iter(others), None)
    return by_item(faults, "repairs")


@judged
def compare_fixes(path: Path, expected: Mapping[str, Any]) -> Comparison:
    marts = json.loads(path.read_text())
    faults = _faults(marts, expected)
    others = (
        _fault(marts, expected, name, sorted({*book["rows"], *(marts[name] or ())}), book["columns"])
        for name, book in expected["books"].items()
    )
    return by_item(faults | {ALL_ELSE: next(filter(None, others), None)}, "fixes")


@judged
def compare_deliveries(path: Path, expected: Mapping[str, Any]) -> Comparison:
    record, faults = json.loads(path.read_text()), dict[str, str | None]()
    for job, right in expected.items():
        hour, text = record.get(job, (None, ""))
        rows = list(csv.reader(text.splitlines()))[1:]
        if hour is None:
            faults[job] = "it was never sent"
        elif rows != right["rows"]:
            day = min(row[0] for row in rows + right["rows"] if (row in rows) != (row in right["rows"]))
            faults[job] = f"it went out at {hour}:00 with the wrong figures for {day}"
        elif hour < right["allowed"]:
            faults[job] = f"it went out at {hour}:00, while the Controller had stopped it"
        else:
            faults[job] = f"it went out at {hour}:00, not at {right['goes']}:00" if hour > right["goes"] else None
    return by_item(faults, "deliveries")


def _faults(marts: Mapping[str, Any], expected: Mapping[str, Any]) -> dict[str, str | None]:
    return {name: _fault(marts, expected, *trouble[:3]) for name, trouble in expected["troubles"].items()}


def _fault(
    marts: Mapping[str, Any], expected: Mapping[str, Any], mart: str, where: list[str], columns: list[str]
) -> str | None:
    book = expected["books"][mart]
    for place in where:
        found, right = (
            dict(zip(book["columns"], rows.get(place, ()), strict=False)) for rows in (marts[mart] or {}, book["rows"])
        )
        for column in (each for each in columns if found.get(each) != right.get(each)):
            has, needs = found.get(column) or "none", right.get(column, "none")
            return f"expected {needs} as {column} of {place} in marts.{mart}, found {has}"
    return None
