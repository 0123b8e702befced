"""The metric on workbooks. It is defined by what pandas and openpyxl make of a file, so it uses them."""

import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, Unreadable
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.ranges import address, parse_range
from spiderdesk.errors import missing_extra
from spiderdesk.spider2v.metrics.conditions import condition_of
from spiderdesk.spider2v.metrics.differences import PASSED, failure, first_failure, numbered, same

_MOST_CELLS = 2_000_000

Rule = Mapping[str, Any]


class Book:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._unread: dict[str, set[str | None]] = {}
        # Our reader has the limits that those libraries lack.
        self.own = read_workbook(path)
        for sheet in map(self.own.sheet, self.own.names):
            rows, columns = (max(axis) for axis in zip((1, 1), *sheet.cells, strict=True))
            if rows * columns > _MOST_CELLS:
                raise Unreadable(f"the sheet {sheet.name} spans more cells than the limit of {_MOST_CELLS:,}")

    @cached_property
    def opened(self) -> Any:
        import openpyxl

        return openpyxl.load_workbook(self.path)

    def sheet(self, name: str) -> Any:
        """None if there is none of just that name."""
        return self.opened[name] if name in self.own.names else None

    def value(self, sheet: str, position: tuple[int, int]) -> Any:
        """A truth, an error and a text that is stored within its cell all count as nothing."""
        if sheet not in self._unread:
            cells = self.own.package.xml(self.own.sheet(sheet).part).iterfind("sheetData/row/c")
            self._unread[sheet] = {cell.get("r") for cell in cells if cell.get("t", "n") not in ("n", "s", "str")}
        return None if address(position) in self._unread[sheet] else self.own.sheet(sheet).cell(position).stored


def compare_table(result: Path, gold: Path, rules: Sequence[Rule]) -> Comparison:
    books = {"R": Book(result), "E": Book(gold)}
    with warnings.catch_warnings(action="ignore"):
        return first_failure(by_rule(rule, books) for rule in rules)


def sheets_of(rule: Rule, books: Mapping[str, Book]) -> list[tuple[Book, str]]:
    """A sheet is R or E, for the result or the expected book, then I and a position, or N and a name."""
    found = []
    for index in (rule[key] for key in ("sheet_idx", "sheet_idx0", "sheet_idx1") if key in rule):
        text = f"RI{index}" if isinstance(index, int) else index
        book = books[text[0]]
        found.append((book, text[2:] if text[1] == "N" else [*book.own.names[int(text[2:]) :], ""][0]))
    return found


def by_rule(rule: Rule, books: Mapping[str, Book]) -> Comparison:
    sheets = sheets_of(rule, books)
    book, name = sheets[0]
    title = f"{rule['type']} of {name or 'a sheet that is missing'}"
    # To the other rules, a sheet that is missing has no charts, pivot tables or styles.
    if rule["type"] in ("check_cell", "sheet_data") and name not in book.own.names:
        return failure(title, f"the sheets {book.own.names}", "that sheet")
    if rule["type"] == "check_cell":
        return _check_cell(f"{title}, {rule['coordinate']}", book, name, rule)
    ours, theirs = (_VIEWS[rule["type"]](book, name, rule) for book, name in sheets)
    if rule["type"] == "sheet_data":
        return _compare_frames(title, ours, theirs)
    return same(title + f" (the sheets are {book.own.names})" * (name not in book.own.names), ours, theirs)


def _compare_frames(title: str, ours: Any, theirs: Any) -> Comparison:
    def cells(frame: Any) -> dict[str, Any]:
        rows = [list(frame.columns), *frame.astype(object).where(frame.notna(), None).itertuples(index=False)]
        return {
            address((r, c)): each for r, row in enumerate(rows, 1) for c, each in enumerate(row, 1) if each is not None
        }

    def form(frame: Any) -> dict[str, Any]:
        return {"rows and columns": frame.shape, **numbered("the type of column", map(str, frame.dtypes))}

    if ours.equals(theirs):
        return PASSED
    differences = (same(title, view(ours), view(theirs)) for view in (cells, form))
    return next((each for each in differences if not each.passed), failure(title, "others", "the gold sheet's values"))


def _data(book: Book, name: str, rule: Rule) -> Any:
    try:
        import pandas
    except ImportError:
        raise missing_extra("Grading Spider2-V's workbooks", "spider2v") from None
    return pandas.read_excel(book.path, name, engine="openpyxl").round(rule.get("precision", 4))


def _charts(book: Book, name: str, rule: Rule) -> dict[Any, Any]:
    """A chart is known by the references of its series, as they are spelt."""

    def reference(source: Any) -> str:
        return next((each.f for each in (getattr(source, kind, None) for kind in ("numRef", "strRef")) if each), "")

    charts = {}
    for chart in getattr(book.sheet(name), "_charts", ()):
        try:
            title = chart.title.tx.rich.p[0].r[0].t
        except (AttributeError, IndexError, TypeError):
            title = None
        facts = {"type": chart.tagname, "title": title, "legend": chart.legend and chart.legend.position}
        key = tuple((reference(series.val), reference(series.cat)) for series in chart.series)
        charts[f"a chart of {list(key)}"] = {each: facts[each] for each in rule.get("chart_props", ())}
    return charts


def _pivots(book: Book, name: str, rule: Rule) -> dict[Any, Any]:
    """A pivot table is known by its source, less the columns at either side whose fields list no item."""
    pivots = {}
    for pivot in getattr(book.sheet(name), "_pivots", ()):
        items = [{(item.h, item.x) for item in field.items if item.x is not None} for field in pivot.pivotFields]
        used = [index for index, each in enumerate(items) if each]
        first, end = (used[0], used[-1] + 1) if used else (len(items), len(items))
        source = pivot.cache.cacheSource
        top, left, bottom, right = parse_range(source.worksheetSource.ref)
        facts = {
            "filter": (items[first:end], {field.fld for field in pivot.pageFields}),
            "row_fields": [field.x - first for field in pivot.rowFields],
            "col_fields": [field.x - first for field in pivot.colFields],
            "data_fields": [(field.fld - first, field.subtotal, field.showDataAs) for field in pivot.dataFields],
        }
        extent = f"rows {top} to {bottom}, columns {left + first} to {right - len(items) + end}"
        key = f"a pivot table of the {source.type} {source.worksheetSource.sheet!r}, {extent}"
        pivots[key] = {each: facts[each] for each in rule.get("pivot_props", ())}
    return pivots


def _styles(book: Book, name: str, rule: Rule) -> dict[str, dict[str, Any]]:
    if not (sheet := book.sheet(name)):
        return {}
    properties = rule.get("props", ())
    styles = {cell.coordinate: {each: _style(cell, cell, each) for each in properties} for row in sheet for cell in row}
    for area in sheet.conditional_formatting:
        if sum(cells.size["rows"] * cells.size["columns"] for cells in area.cells) > _MOST_CELLS:
            raise Unreadable(f"a conditional format covers more cells than the limit of {_MOST_CELLS:,}")
        for condition in area.rules:
            if condition.type != "expression":
                raise NotImplementedError(f"a conditional format of the type {condition.type}")
            test = condition_of(condition.formula[0], lambda position: book.value(name, position))
            for cell in (sheet.cell(*at) for cells in area.cells for at in cells.cells if test(at)):
                styles[cell.coordinate] = {each: _style(cell, condition.dxf, each) for each in properties}
    return styles


def _style(cell: Any, look: Any, name: str) -> Any:
    """`bgcolor` is the pattern's background, which a solid fill does not show."""
    if name == "bgcolor":
        return look.fill.bgColor.rgb if getattr(look.fill, "bgColor", None) else None
    if cell.value is None:
        return None
    return look.font.color.rgb if name == "font_color" else getattr(look.font, name.removeprefix("font_"))


def _check_cell(title: str, book: Book, name: str, rule: Rule) -> Comparison:
    cell = book.sheet(name)[rule["coordinate"]]
    tests = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
    for key, wanted in rule["props"].items():
        found = book.value(name, (cell.row, cell.column)) if key == "value" else _style(cell, cell, key)
        if not tests[wanted["method"]](found, wanted["ref"]):
            return failure(f"{title}, {key}", repr(found), f"{wanted['method']} {wanted['ref']!r}".removeprefix("eq "))
    return PASSED


_VIEWS: dict[str, Callable[[Book, str, Rule], Any]] = {
    "sheet_data": _data,
    "chart": _charts,
    "pivot_table": _pivots,
    "style": _styles,
}
