"""Charts, by the cells that they plot. The copy of the data that a chart caches is not trusted."""

import itertools
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Required
from xml.etree.ElementTree import Element

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.plots import Description, Plot, Plotted, check_description, closest_difference
from spiderdesk.checks.values import TOLERANCE, Scalar, check_tolerance, is_number, require, validated, verdict
from spiderdesk.checks.workbooks.book import Sheet, read_workbook
from spiderdesk.checks.workbooks.package import flag, link_id, reads_xml, setting
from spiderdesk.checks.workbooks.ranges import Range

Kind = Literal["column", "bar", "line", "area", "pie", "doughnut", "scatter", "radar", "bubble"]

_STACKING = {"stacked": "stacked", "percentStacked": "percent"}
_PIECE = re.compile(r"(?:'[^']*+'?|[^,;()'])++")
# How Calc refers to data that a chart contains itself, as a pivot chart does. There the cache is the data.
_OWN_DATA = re.compile(r"\d+|label \d+|categories|PT@.*")
# An application would calculate it and plot it, so it is no gap.
_UNCALCULATED = "a formula with no stored result"


class Chart(Description, total=False):
    """A `column` chart's bars stand and a `bar` chart's lie. `x_title` is that of the category axis in both."""

    kind: Required[Kind | list[Kind]]


@judged
def compare_chart(
    actual_path: str | Path,
    expected: Chart,
    *,
    sheet: str | None = None,
    ordered: bool = True,
    only: bool = False,
    tolerance: float = TOLERANCE,
) -> Comparison:
    """Some chart, on `sheet` or on any sheet, fits the description. With `only`, every chart there does.

    `ordered` is about points, not series. A pie, and `percent` stacking, are compared by shares, as is their tolerance.
    """
    wanted = validated(expected, Chart)
    check_description(wanted)
    check_tolerance(tolerance)
    kinds = [wanted["kind"]] if isinstance(wanted["kind"], str) else wanted["kind"]
    require(kinds, "expected.kind is empty")
    plots = [plot for each in read_workbook(actual_path).searched(sheet) for plot in read_charts(each)]
    percent = wanted.get("stacking") == "percent"
    if percent or set(kinds) <= {"pie", "doughnut"}:
        wanted, plots = _expected_shares(wanted, percent), [_plotted_shares(plot, percent) for plot in plots]
    rivals = plots if only else ()
    difference = closest_difference(plots, wanted, kinds, ordered=ordered, tolerance=tolerance, rivals=rivals)
    return verdict(difference, "a chart plots the expected data")


def _expected_shares(wanted: Chart, stacked: bool) -> Chart:
    shares, _ = _shares([series["values"] for series in wanted["series"]], stacked)
    pairs = zip(wanted["series"], shares, strict=True)
    return {**wanted, "series": [{**series, "values": values} for series, values in pairs]}


def _plotted_shares(plot: Plot, stacked: bool) -> Plot:
    """Shares that were worked out in cells and simply stacked look the same as a chart that works them out."""
    shares, totals = _shares([[value for _, value in series.points] for series in plot.series], stacked)
    full = any(all(abs(total / whole - 1) < 0.005 for total in totals if total) for whole in (1, 100))
    series = [
        replace(
            each,
            points=[(label, share) for (label, _), share in zip(each.points, values, strict=True)],
            stacking="percent" if full and each.stacking == "stacked" else each.stacking,
        )
        for each, values in zip(plot.series, shares, strict=True)
    ]
    return replace(plot, series=series)


def _shares(series: list[list[Any]], stacked: bool) -> tuple[list[list[Any]], list[float]]:
    """Each number as a share of its stack, or else of its series, and the totals of those."""
    totals: dict[int, float] = defaultdict(float)
    keyed = [[(at if stacked else own, value) for at, value in enumerate(each)] for own, each in enumerate(series)]
    for key, value in itertools.chain(*keyed):
        totals[key] += abs(value) if is_number(value) else 0
    shares = [[value / totals[key] if value and is_number(value) else value for key, value in each] for each in keyed]
    return shares, list(totals.values())


@reads_xml
def read_charts(sheet: Sheet) -> list[Plot]:
    package = sheet.book.package
    drawings = package.related(sheet.part, "drawing")
    plots = []
    for drawing in (drawings[link_id(element)] for element in sheet.xml.findall("drawing")):
        charts = package.related(drawing, "chart")
        for frame in package.xml(drawing).iter("chart"):
            if link_id(frame) in charts:
                plots += [_plot(chart, sheet) for chart in package.xml(charts[link_id(frame)]).findall("chart")]
    return plots


def _plot(chart: Element, sheet: Sheet) -> Plot:
    visible_only = flag(chart.find("plotVisOnly"), default=True)
    series = []
    for group in chart.iterfind("plotArea/*"):
        kind = group.tag.removesuffix("Chart").removesuffix("3D")
        if kind == "bar" and setting(group, "barDir", "col") == "col":
            kind = "column"
        stacking = _STACKING.get(setting(group, "grouping"), "none")
        # A pie draws only its first series.
        for each in group.findall("ser")[: 1 if kind == "pie" else None]:
            labels, values = (
                [value for tag in tags for value in _data(each.find(tag), sheet, visible_only)]
                for tags in (("cat", "xVal"), ("val", "yVal"))
            )
            labels += range(len(labels) + 1, len(values) + 1) if not labels else [None] * len(values)
            numbers = [value if is_number(value) or value == _UNCALCULATED else None for value in values]
            points: list[tuple[object, object]] = list(zip(labels, numbers, strict=False))
            series.append(Plotted(kind, _text(each.find("tx"), sheet), points, stacking))
    # Categories have an axis type of their own. A scatter chart has two value axes, x first.
    axes = [axis for tag in ("catAx", "dateAx", "valAx") for axis in chart.iterfind(f"plotArea/{tag}")]
    titles = [_text(axis.find("title/tx"), sheet) for axis in axes if not flag(axis.find("delete"), default=True)]
    x_title, y_title = [*titles, "", ""][:2]
    title, legend = _text(chart.find("title/tx"), sheet), chart.find("legend") is not None
    return Plot(title, x_title, y_title, legend, series, _cut_off(chart, series))


def _cut_off(chart: Element, series: list[Plotted]) -> str:
    """Limits that were set on the one value axis may hide the top of a bar, or the foot of a stack."""
    axes = chart.findall("plotArea/valAx")
    if len(axes) != 1 or not series or any(each.kind not in ("column", "bar") for each in series):
        return ""
    heights: dict[object, float] = defaultdict(float)
    for own, each in enumerate(series):
        for at, (_, value) in enumerate(each.points):
            if isinstance(value, float | int) and value > 0:
                heights[(own, at) if each.stacking == "none" else at] += value
    top = 1 if series[0].stacking == "percent" else max(heights.values(), default=0)
    if float(setting(axes[0], "scaling/max", "inf")) < top * 0.999:
        return "a bar runs off its axis"
    if series[0].stacking != "none" and float(setting(axes[0], "scaling/min", "0")) > 0:
        return "the axis cuts off the foot of each stack"
    return ""


def _text(holder: Element | None, sheet: Sheet) -> str:
    if holder is None:
        return ""
    lines = ["".join(run.findtext("t", "") for run in line) for line in holder.iterfind("rich/p")]
    parts = lines or [str(value) for value in _data(holder, sheet, False) if value is not None]
    return " ".join(parts) or holder.findtext("v", "")


def _data(holder: Element | None, sheet: Sheet, visible_only: bool) -> list[Scalar]:
    if holder is None or len(holder) == 0:
        return []
    source = holder[0]
    reference = source.findtext("f")
    if reference is None or _OWN_DATA.fullmatch(reference):
        return _own_data(source, sheet)
    values: list[Scalar] = []
    for piece in _PIECE.finditer(reference):
        if (place := sheet.book.resolve(piece[0].strip(), sheet)) is None:
            return []
        values += _cell_data(*place, visible_only)
    sheet.book.package.spend("characters of text", sum(len(value) for value in values if isinstance(value, str)))
    return values


def _own_data(source: Element, sheet: Sheet) -> list[Scalar]:
    points = {int(point.attrib["idx"]): point.findtext("v") for point in source.iter("pt")}
    count = max(points, default=-1) + 1
    sheet.book.package.spend("cells visited by charts, pivot tables and rules", max(count, 0))
    texts = [points.get(index) for index in range(count)]
    return [float(text) if text and source.tag.startswith("num") else text for text in texts]


def _cell_data(sheet: Sheet, cells: Range, visible_only: bool) -> list[Scalar]:
    """The values along a range. Categories of several levels are joined with spaces, outermost first."""
    downwards = cells.bottom - cells.top >= cells.right - cells.left
    lines: dict[int, list[Scalar]] = {}
    for row, column in sheet.walk(cells.overlap(sheet.used)):
        if not (visible_only and (row in sheet.hidden_rows or column in sheet.hidden_columns)):
            cell = sheet.cells.get((row, column))
            value = _UNCALCULATED if cell and cell.formula and cell.stored is None else sheet.value((row, column))
            lines.setdefault(row if downwards else column, []).append(value)
    return [
        line[0] if len(line) == 1 else " ".join(str(value) for value in line if value is not None)
        for line in lines.values()
    ]
