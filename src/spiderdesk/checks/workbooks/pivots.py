"""Pivot tables, by their fields and by the figures that they show, wherever they are placed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Required
from xml.etree.ElementTree import Element

from typing_extensions import TypedDict

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import (
    TOLERANCE,
    Scalar,
    check_tolerance,
    label_key,
    mismatch,
    require,
    same_value,
    shown,
    validated,
    verdict,
)
from spiderdesk.checks.workbooks.book import Sheet, read_workbook
from spiderdesk.checks.workbooks.package import reads_xml
from spiderdesk.checks.workbooks.ranges import Range, parse_range

MAX_FIELDS = 32

# In a list of row or column fields, this index stands for the names of the measures.
_MEASURES = -2
_TOTAL = re.compile(r"(^|\s)(total|result)(\s|$)")

# A figure is found by the index of its measure and by its label in each field.
_Figures = dict[tuple[int, frozenset[tuple[str, str]]], Scalar]


class Measure(TypedDict, total=False):
    """`field` may be left out where any would do, as in a count of rows."""

    field: str
    function: Required[Literal["sum", "count", "average", "median", "max", "min", "product", "stdDev", "var"]]


class Pivot(TypedDict, total=False):
    """Each row of `figures` gives a label for each of `rows` and `columns`, then a figure for each of `values`.

    Totals are left out.
    """

    rows: list[str]
    columns: list[str]
    values: Required[list[Measure]]
    figures: Required[list[list[Scalar]]]


@dataclass(frozen=True)
class FoundPivot:
    area: Range
    rows: list[str]
    columns: list[str]
    measures: list[tuple[str, str]]
    figures: _Figures


@judged
def compare_pivot(
    actual_path: str | Path,
    expected: Pivot,
    *,
    sheet: str | None = None,
    any_layout: bool = False,
    only: bool = False,
    tolerance: float = TOLERANCE,
) -> Comparison:
    """Some pivot table, on `sheet` or on any sheet, shows these figures. With `only`, every one there does.

    `any_layout` frees the fields' sides.
    """
    wanted: Pivot = validated(expected, Pivot)
    check_tolerance(tolerance)
    fields = [*wanted.get("rows", []), *wanted.get("columns", [])]
    require(fields and wanted["values"] and wanted["figures"], "expected needs rows or columns, values and figures")
    width = len(fields) + len(wanted["values"])
    require(all(len(row) == width for row in wanted["figures"]), f"each row of expected.figures needs {width} items")
    pivots = [pivot for each in read_workbook(actual_path).searched(sheet) for pivot in read_pivots(each)]
    if not pivots:
        return Comparison(False, "expected a pivot table, found none")
    results = (_difference(pivot, wanted, any_layout, tolerance) for pivot in pivots)
    _, difference = (min if only else max)(results, key=lambda result: result[0])
    return verdict(difference, "a pivot table shows the expected figures")


def _difference(found: FoundPivot, wanted: Pivot, any_layout: bool, tolerance: float) -> tuple[int, str | None]:
    """How many stages of the comparison the table passes, and the difference that stops it."""
    rows, columns = ([label_key(name) for name in side] for side in (wanted.get("rows", []), wanted.get("columns", [])))
    fields = rows + columns
    if sorted(found.rows + found.columns) != sorted(fields) or not (
        any_layout or (found.rows, found.columns) == (rows, columns)
    ):
        return 0, mismatch("row and column fields", [rows, columns], [found.rows, found.columns])
    order: list[int] = []
    for measure in sorted(wanted["values"], key=lambda measure: "field" not in measure):
        order += [
            index
            for index, (field, function) in enumerate(found.measures)
            if index not in order
            and function == measure["function"]
            and label_key(measure.get("field", field)) == field
        ][:1]
    if not len(order) == len(wanted["values"]) == len(found.measures):
        names = [f"{function} of {field}" for field, function in found.measures[:13]]
        goal = [f"{measure['function']} of {measure.get('field', 'any field')}" for measure in wanted["values"]]
        return 1, mismatch("values", goal, names)
    offsets = sorted(range(len(order)), key=lambda offset: "field" not in wanted["values"][offset])
    left = dict(found.figures)
    for row in wanted["figures"]:
        labels = frozenset(zip(fields, map(label_key, row), strict=False))
        for offset, index in zip(offsets, order, strict=True):
            figure, value = row[len(fields) + offset], left.pop((index, labels), None)
            if not same_value(value, figure, tolerance):
                return 2, mismatch(f"the figure for {shown(row[: len(fields)])}", figure, value)
    for (_, labels), value in left.items():
        return 3, mismatch(f"the figure for {shown(sorted(label for _, label in labels))}", None, value)
    return 4, None


@reads_xml
def read_pivots(sheet: Sheet) -> list[FoundPivot]:
    package = sheet.book.package
    return [
        _pivot(package.xml(part), package.xml(cache), sheet)
        for part in package.related(sheet.part, "pivotTable").values()
        for cache in package.related(part, "pivotCacheDefinition").values()
    ]


def _pivot(table: Element, cache: Element, sheet: Sheet) -> FoundPivot:
    sources = cache.findall("cacheFields/cacheField")
    names = [label_key(source.get("name")) for source in sources]
    items = {
        index: {label_key(item.get("v")) for item in source.iterfind("sharedItems/*")}
        for index, source in enumerate(sources)
    }
    data = table.findall("dataFields/dataField")
    measures = [(names[int(each.attrib["fld"])], each.get("subtotal", "sum").removesuffix("Nums")) for each in data]
    captions = {label_key(each.get("name")): index for index, each in enumerate(data)}
    items[_MEASURES] = set(captions)
    down, across = (
        [int(each.attrib["x"]) for each in table.iterfind(f"{side}Fields/field")] for side in ("row", "col")
    )
    if len(data) < 2:
        down, across = ([field for field in side if field != _MEASURES] for side in (down, across))
    if len(down + across) + len(data) > MAX_FIELDS:
        raise ValueError(f"a pivot table has more than {MAX_FIELDS} fields in use")

    location = table.findall("location")[0].attrib
    area = parse_range(location["ref"])
    top, left = area.top + int(location["firstDataRow"]), area.left + int(location["firstDataCol"])
    body = area.overlap(area._replace(top=top, left=left)).overlap(sheet.used)
    positions = list(sheet.walk(body))
    sheet.book.package.spend("cells visited by charts, pivot tables and rules", len(positions) * len(down + across))
    rows, columns = sorted({row for row, _ in positions}), sorted({column for _, column in positions})
    row_heads = [[sheet.value((row, column)) for column in range(left - len(down), left)] for row in rows]
    column_heads = [[sheet.value((row, column)) for row in range(top - len(across), top)] for column in columns]
    row_labels = dict(zip(rows, _labels(row_heads, down, items, sheet), strict=True))
    column_labels = dict(zip(columns, _labels(column_heads, across, items, sheet), strict=True))

    figures: _Figures = {}
    for row, column in positions:
        beside, above, value = row_labels[row], column_labels[column], sheet.value((row, column))
        if beside is not None and above is not None and value is not None:
            labels = beside | above
            measure = captions.get(labels.pop(_MEASURES, ""), 0)
            figures[measure, frozenset((names[field], label) for field, label in labels.items())] = value
    rows_named, columns_named = ([names[field] for field in side if field != _MEASURES] for side in (down, across))
    return FoundPivot(area, rows_named, columns_named, measures, figures)


def _labels(
    heads: Sequence[Sequence[Scalar]], fields: list[int], items: dict[int, set[str]], sheet: Sheet
) -> list[dict[int, str] | None]:
    """For each row or column, its label in each field, or None for a total. An outer label is written only once."""
    current: list[str | None] = [None] * len(fields)
    labels: list[dict[int, str] | None] = []
    for head in heads:
        for depth, value in enumerate(head):
            if value is not None:
                text = label_key(value)
                sheet.book.package.spend("characters of text", len(text))
                total = text not in items[fields[depth]] and _TOTAL.search(text)
                current[depth:] = [None if total else text] + [None] * (len(fields) - depth - 1)
        known = {field: label for field, label in zip(fields, current, strict=True) if label is not None}
        labels.append(known if len(known) == len(fields) else None)
    return labels
