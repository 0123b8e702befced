"""What the faults in the workbooks' charts share."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from spiderdesk.actions import Click
from spiderdesk.checks import Comparison, compare_chart, judged
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.ranges import parse_range
from spiderdesk.observation import Observation
from spiderdesk.tasks import Check, Step, Target, click, press, see, see_gone
from spiderdesk.tasks.steps import Gesture
from spiderdesk.world.workbooks.contents import contents
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import Book, Report


@judged
def compare_live(path: Path, expected: Mapping[str, str]) -> Comparison:
    """A chart of a copy of the figures would not follow them, and nor would a fixed axis."""
    book = read_workbook(path)
    sheet, package = book.sheet(expected["sheet"]), book.package
    drawings = package.related(sheet.part, "drawing").values()
    for chart in (package.xml(part) for each in drawings for part in package.related(each, "chart").values()):
        for source in (each.findtext("*/f", "") for each in chart.iterfind(".//ser/val")):
            if book.resolve(source, sheet) != (sheet, parse_range(expected["cells"])):
                return Comparison(False, f"expected a chart of {expected['cells']}, found one of {source[:80]!r}")
        for limit in chart.iterfind(".//valAx/scaling/*"):
            if limit.tag in ("min", "max", "logBase") and (limit.tag, limit.get("val")) != ("min", "0"):
                return Comparison(False, f"expected an automatic axis, found one with a fixed {limit.tag}")
    return Comparison(True, "the chart follows the table")


def chart_checks(book: Book, report: Report) -> Iterator[Check]:
    held = contents(book)
    calculation, column = Calculation(held), report.column(report.charted)
    chart = {
        "kind": "column",
        "title": report.chart_title,
        "categories": [line.label for line in report.lines],
        "series": [{"values": [calculation.value(report.name, row, column) for row in report.rows]}],
    }
    options = {"sheet": report.name, "only": True, "tolerance": 1e-4}
    yield Check("The chart shows what its title says", book.path, compare_chart, chart, goal=True, **options)
    source = {"sheet": report.name, "cells": held.sheets[report.name].charted}
    yield Check("The chart follows the table", book.path, compare_live, source, goal=True)


def enter_chart(seen: Observation) -> Gesture:
    """It lies under the table, and is no element until it is open."""
    total = Target("table-cell", "A*", text="Total")(seen).box
    return Gesture([Click(total.x + total.width, total.y + 4 * total.height, count=2)])


def leave_chart() -> list[Step]:
    return [
        Step("Click the sheet's title, to leave the chart.", click("table-cell", "A1"), press("escape")),
        Step("See that the sheet's menus are back.", see("menu", "Sheet"), see_gone("text", "Main Title")),
    ]
