"""Judges the company's charts and dashboards by what a reader would see, and by the handbook's rules for that."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.apps import superset
from spiderdesk.checks import Comparison, Unreadable, judged
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.values import shown, verdict
from spiderdesk.tasks import Check, Output
from spiderdesk.world.dashboards import boards
from spiderdesk.world.dashboards.datasets import COUNT, DOLLARS
from spiderdesk.world.dashboards.panels import Form, Panel, cells_of

ASPECTS = {
    "titles": "Each chart is in its place, under its own name",
    "filters": "The filters hide nothing, and reach the charts that they should",
    "colours": "The dashboard has the house colours",
}

Facts = Mapping[str, Any]
_HALF_A_CENT = 0.0051
_D3_FORMAT = re.compile(r"(?:.?[<>=^])?[-+( ]?[$#]?0?\d*,?(?:\.(?P<digits>\d+))?~?(?P<kind>[a-z%]?)")
_GARBLED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)


def _reading(*arguments: str) -> Output:
    return Output(superset.evidence_command(*arguments), "answer.json", superset.SERVER_USER)


def _first(faults: Iterator[str], sound: str) -> Comparison:
    """The REST API stores any JSON as settings."""
    try:
        return verdict(next(faults, None), sound)
    except _GARBLED as error:
        raise Unreadable(f"expected what Superset can draw, but {error!r}"[:300]) from None


def figures(panel: Panel, board: boards.Board, *, goal: bool) -> Check:
    evidence, expected = _reading("chart", panel.name, board.title), {"keys": len(panel.keys), "cells": panel.truth}
    return Check(f"“{panel.name}” has the right figures", evidence, compare_cells, expected, goal=goal, guard=not goal)


def dataset_gives(name: str, panel: Panel, only: str = "", user: str = "") -> Check:
    """A goal: that the dataset itself gives a user the figures of a table, or `only` one row of them."""
    query = json.dumps(
        {"columns": [panel.by], "metrics": panel.metrics.split(), "filters": panel.chart.query["filters"]}
    )
    cells = {key: values for key, values in panel.truth.items() if only in ("", key)}
    evidence = _reading("dataset", panel.dataset.name, query, *[user] * bool(user))
    return Check(name, evidence, compare_cells, {"keys": 1, "cells": cells}, goal=True)


@judged
def compare_cells(path: Path, expected: Facts) -> Comparison:
    def faults() -> Iterator[str]:
        found = cells_of(read_json(path), expected["keys"])
        for key in {**expected["cells"], **found}:
            right, theirs = expected["cells"].get(key, []), found.get(key, [])
            if len(right) != len(theirs) or any(abs(a - b) > _HALF_A_CENT for a, b in zip(right, theirs, strict=True)):
                yield f"for {shown(key or 'the total')}, expected {shown(right)}, found {shown(theirs)}"

    return _first(faults(), "they are the ledger's")


def drawing(panel: Panel, board: boards.Board, *, goal: bool) -> Check:
    """For a headline number, or a chart of bars or lines."""
    heights: dict[str, float] = {}
    for key, (value, *_) in panel.truth.items():
        place = key.partition(", ")[0] if panel.form is Form.STACKS else key
        heights[place] = heights.get(place, 0) + value
    expected = {
        "form": panel.form.name,
        "metrics": panel.metrics.split(),
        "money": panel.metric.format == DOLLARS,
        "greatest": max(heights.values()),
    }
    evidence = _reading("settings", panel.name, board.title)
    return Check(f"“{panel.name}” is drawn truthfully", evidence, compare_drawing, expected, goal=goal, guard=not goal)


@judged
def compare_drawing(path: Path, expected: Facts) -> Comparison:
    def faults() -> Iterator[str]:
        settings, form = read_json(path)["settings"], Form[expected["form"]]
        if (settings.get("metrics") or [settings.get("metric")]) != expected["metrics"]:
            yield "a metric other than the saved one"
        if form is not Form.TILE:
            yield from _in_the_shape(settings, form, expected["greatest"])
        # A headline number takes its saved metric's format, whatever its own is.
        own = settings.get("y_axis_format", "SMART_NUMBER") if form is not Form.TILE else None
        text = own or (DOLLARS if expected["money"] else COUNT)
        yield from _in_the_numbers(text, settings.get("currency_format"), expected["money"])

    return _first((f"expected the figures as they are, found {each}" for each in faults()), "nothing distorts it")


def _in_the_shape(settings: Facts, form: Form, greatest: float) -> Iterator[str]:
    low, high = (None if each in (None, "") else float(each) for each in settings.get("y_axis_bounds") or (None, None))
    if low or (low is None and settings.get("truncateYAxis")):
        yield "an axis that does not begin at zero"
    if high is not None and high < greatest:
        yield "an axis that cuts off the largest"
    if settings.get("logAxis"):
        yield "a logarithmic axis"
    stack = "Stack" if settings.get("stack") is True else settings.get("stack") or None
    allowed = {Form.STACKS: ["Stack"], Form.LINES: [None] if settings.get("groupby") else [None, "Stack"]}
    if stack not in allowed.get(form, [None, "Stack"]) or (stack and settings.get("stackDimension")):
        yield f"the stacked style {shown(stack)}"


def _in_the_numbers(text: str, currency: Facts | None, money: bool) -> Iterator[str]:
    symbol = (currency or {}).get("symbol") or ("USD" if "$" in text else None)
    if symbol != ("USD" if money else None):
        yield f"the currency {symbol}" if symbol else "money with no dollar sign"
    parts = _D3_FORMAT.fullmatch(text)
    if not (parts["kind"] in "defgnrs" if parts else text.startswith("SMART_NUMBER")):
        yield f"the number format {shown(text)}"


def written_out(tile: Panel) -> Check:
    """A goal: that the saved metric of an amount has it written in full."""
    sql = f"SELECT * FROM sql_metrics WHERE table_id = {tile.dataset.id} AND metric_name = '{tile.metrics}'"
    tables = (each for each in boards.PANELS if each.form is Form.TABLE and each.dataset is tile.dataset)
    # With no format there, a headline number takes its own, and a table abbreviates.
    fallback = "SMART_NUMBER" if any(tile.metrics in each.metrics.split() for each in tables) else DOLLARS
    expected = {"digits": len(str(int(tile.truth[""][0]))), "fallback": fallback}
    return Check("The metric is written out in dollars", _reading("metadata", sql), compare_format, expected, goal=True)


@judged
def compare_format(path: Path, expected: Facts) -> Comparison:
    def faults() -> Iterator[str]:
        (metric,) = read_json(path)
        text = (metric["d3format"] or "").strip() or expected["fallback"]
        yield from _in_the_numbers(text, json.loads(metric["currency"] or "{}"), money=True)
        parts = _D3_FORMAT.fullmatch(text)
        digits = int(parts["digits"] or (6 if parts["kind"] else 12)) if parts else 0
        if (
            not parts
            or parts["kind"] in ("e", "s")
            or (parts["kind"] not in ("d", "f") and digits < expected["digits"])
        ):
            yield f"the number format {shown(text)}"

    return _first((f"expected every dollar to be written, found {each}" for each in faults()), "it is")


def dashboard(board: boards.Board, wrong: str) -> Iterator[Check]:
    """The aspect that is `wrong` is a goal, and the others are guards."""
    sql = f"""
        SELECT position_json, json_metadata, (SELECT json_group_object(id, slice_name) FROM slices) AS names
        FROM dashboards WHERE id = {board.id}
    """
    evidence, names = _reading("metadata", sql), {str(boards.id_of(panel)): panel.name for panel in board.panels}
    having = {each: [panel.name for panel in board.panels if panel.dataset.has(each)] for each in board.filters}
    rules = {"having": having, "in any order": wrong == "titles"}
    for aspect, facts in _facts(board.positions(), board.details(), names, rules).items():
        expected, goal = {"aspect": aspect, "facts": facts, **rules}, aspect == wrong
        yield Check(ASPECTS[aspect], evidence, compare_dashboard, expected, goal=goal, guard=not goal)


@judged
def compare_dashboard(path: Path, expected: Facts) -> Comparison:
    def faults() -> Iterator[str]:
        (saved,) = read_json(path)
        parts, details, names = (json.loads(saved[key]) for key in ("position_json", "json_metadata", "names"))
        found, right = _facts(parts, details, names, expected)[expected["aspect"]], expected["facts"]
        # A colour for one more label does no harm.
        for key in right if expected["aspect"] == "colours" else {**right, **found}:
            if found.get(key) != right.get(key):
                yield f"for {shown(key)}, expected {shown(right.get(key))}, found {shown(found.get(key))}"

    return _first(faults(), "it is as the handbook says")


def _facts(parts: Facts, details: Facts, names: Mapping[str, str], rules: Facts) -> dict[str, dict[str, Any]]:
    """By aspect."""
    paths = list(_paths(parts, ["ROOT_ID"]))
    charts = {parts[path[-1]]["meta"]["chartId"]: path for path in paths if parts[path[-1]]["type"] == "CHART"}
    titles: dict[str, list[str]] = {}
    for path in paths:
        kind, meta = parts[path[-1]]["type"], parts[path[-1]].get("meta") or {}
        tab = " / ".join(parts[each]["meta"]["text"] for each in path if parts[each]["type"] == "TAB") or "the page"
        if kind == "CHART":
            name = names[str(meta["chartId"])]
            title = (meta.get("sliceNameOverride") or name).strip()
            titles.setdefault(tab, []).append(name if title == name else f"{name} as {title}")
        elif kind in ("MARKDOWN", "HEADER"):
            titles.setdefault(tab, []).append(meta.get("code") or meta.get("text") or "")
    filters: dict[str, Any] = {}
    for each in details.get("native_filter_configuration") or ():
        column, scope = ((each["targets"] or [{}])[0].get("column") or {}).get("name"), each["scope"]
        reached = (
            names[str(number)]
            for number, path in charts.items()
            if set(path) & set(scope["rootPath"]) and number not in scope["excluded"]
        )
        name = each["name"].strip()
        name += " again" * (name in filters)
        filters |= {name: [each["filterType"], column], f"what narrows {name}": _narrowing(each)}
        filters |= {f"{name} on {chart}": True for chart in reached if chart in rules["having"].get(column, [chart])}
    return {
        "titles": {tab: sorted(each) if rules["in any order"] else each for tab, each in titles.items()},
        "filters": filters,
        "colours": {label: str(code).upper() for label, code in (details.get("label_colors") or {}).items()},
    }


def _paths(parts: Facts, path: Sequence[str]) -> Iterator[Sequence[str]]:
    yield path
    for child in parts[path[-1]].get("children") or ():
        yield from _paths(parts, [*path, child])


def _narrowing(saved: Facts) -> list[str]:
    controls, mask = saved.get("controlValues") or {}, saved.get("defaultDataMask") or {}
    ways = {
        "a default": any((mask.get("extraFormData") or {}).values()) or (mask.get("filterState") or {}).get("value"),
        "its first value": controls.get("defaultToFirstItem"),
        "a value is required": controls.get("enableEmptyFilter"),
        "an inverse selection": controls.get("inverseSelection"),
        "a pre-filter": saved.get("adhoc_filters") or saved.get("time_range") not in (None, "No filter"),
    }
    return [way for way, holds in ways.items() if holds]
