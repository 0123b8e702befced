"""The packs' pages, with one chart on each."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from spiderdesk.suite.case._scans import CARLITO, DEJAVU, MIDDLE, OPEN_SANS, RIGHT, SANS, Sheet
from spiderdesk.suite.case.charts.counts import QUARTER, Chart

FOLDER = "~/archive/store_packs"
INKS = ("#2864b4", "#e6821e")

_TITLES = {
    "stack": "Visitors a week, stacked",
    "logarithmic": "Visitors a week, on a logarithmic scale",
    "index": "Index of visitors (the earlier quarter's average week is 100)",
    "running": "Running total of visitors within each quarter",
}
_BARS = ("bars", "cut bars", "stack")
_STEPS = (10, 20, 50, 100, 200, 250, 500, 1000, 2000, 5000, 10000, 20000)
_LOGARITHMIC_TICKS = (100, 200, 500, 1000, 2000, 5000, 10000, 20000)
_TYPE = ((SANS, 16), (OPEN_SANS, 15), (CARLITO, 18), (DEJAVU, 15))


class Axis(NamedTuple):
    ticks: list[int]
    is_logarithmic: bool = False

    def share(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return math.log(value / low, high / low) if self.is_logarithmic else (value - low) / (high - low)


def pages(draw: random.Random, charts: Sequence[Chart], wear: float) -> dict[str, Sheet]:
    sheets = {}
    for day, pack in itertools.groupby(charts, lambda each: each.printed_on):
        faces, size = draw.choice(_TYPE)
        for number, chart in enumerate(pack, draw.randint(3, 6)):
            sheet = Sheet(880, 560, faces, size, wear * draw.uniform(0.6, 1), draw.random(), in_colour=True)
            sheet.text(50, 42, f"Larkfell Outdoor store pack, printed {day:%B} {day.day}, {day.year}", size=size - 2)
            sheet.text(830, 42, f"Page {number}", RIGHT, size=size - 2)
            _draw_chart(sheet, chart, (125, 110, draw.randint(720, 770), draw.randint(370, 420)))
            if draw.random() < 0.4 * wear:
                sheet.stamps.append((draw.randint(240, 620), draw.randint(185, 290), f"FILE COPY\n{day:%b %Y}".upper()))
            sheets[f"{FOLDER}/{day}/page-{number:02}.jpg"] = sheet
    return sheets


def _plotted(chart: Chart) -> list[list[float]]:
    series = [list(map(float, each)) for each in chart.shown.values()]
    first = series[0]
    if chart.kind == "stack":
        return [first, [a + b for a, b in zip(*series, strict=True)]]
    if chart.kind == "index":
        return [[100 * QUARTER * each / sum(first[:QUARTER]) for each in first]]
    if chart.kind == "running":
        return [[*itertools.accumulate(first[:QUARTER]), *itertools.accumulate(first[QUARTER:])]]
    return series


def _axis(kind: str, values: Sequence[float]) -> Axis:
    low, high = min(values), max(values)
    if kind == "logarithmic":
        return Axis([each for each in _LOGARITHMIC_TICKS if low / 3 < each < high * 3], True)
    margin = (high - low) / 14
    low, high = max(0, low - margin) if kind in ("cut bars", "two axes", "index") else 0, high + margin
    step = next(each for each in _STEPS if (high - low) / each <= 6)
    return Axis([n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)])


def _draw_chart(sheet: Sheet, chart: Chart, frame: tuple[int, int, int, int]) -> None:
    left, top, right, bottom = frame
    series, slot, has_two = _plotted(chart), (right - left) / len(chart.weeks), chart.kind == "two axes"
    axes = [_axis(chart.kind, each if has_two else [*itertools.chain(*series)]) for each in series]
    xs = [left + slot * (n + 0.5) for n in range(len(chart.weeks))]

    def height(axis: Axis, value: float) -> float:
        return bottom - (bottom - top) * axis.share(value)

    sheet.text(left, top - 30, _TITLES.get(chart.kind, "Visitors a week"), bold=True, size=sheet.size + 1)
    for tick in axes[0].ticks:
        y = height(axes[0], tick)
        sheet.box(left, y - 0.5, right, y + 0.5, "#c8c8c8")
        sheet.text(left - 12, y, f"{tick:,}", RIGHT)
    for tick in axes[1].ticks if has_two else ():
        y = height(axes[1], tick)
        sheet.box(right - 6, y - 0.5, right, y + 0.5, "#303030")
        sheet.text(right + 12, y, f"{tick:,}")
    sheet.box((left + right - 1) / 2, top, (left + right + 1) / 2, bottom, "#c8c8c8")

    for values, axis, ink in reversed(list(zip(series, axes, INKS, strict=False))):
        points = [(x, height(axis, value)) for x, value in zip(xs, values, strict=True)]
        for n, (x, y) in enumerate(points):
            if chart.kind in _BARS:
                sheet.box(x - slot * 0.36, y, x + slot * 0.36, bottom, ink)
                continue
            sheet.dot(x, y, 4, ink)
            if n and not (chart.kind == "running" and n == QUARTER):
                sheet.line(points[n - 1], (x, y), ink)

    for y in (top, bottom):
        sheet.box(left - 1, y - 1, right + 1, y + 1, "#202020")
    for x in (left, right):
        sheet.box(x - 1, top, x + 1, bottom, "#202020")
    for n, (x, week) in enumerate(zip(xs, chart.weeks, strict=True)):
        sheet.box(x - 0.5, bottom, x + 0.5, bottom + (4 if n % 4 else 8), "#606060")
        if n % 4 == 0:
            sheet.text(x + 0.5, bottom + 22, f"{week:%b} {week.day}", MIDDLE, size=sheet.size - 2)
    for n, (store, counts) in enumerate(chart.shown.items()):
        y, side = bottom + 62 + 28 * n, (" (left axis)", " (right axis)")[n] * has_two
        sheet.box(left, y - 6, left + 18, y + 6, INKS[n])
        sheet.text(left + 30, y, f"{store.name}{side}: {sum(counts[:QUARTER]):,} in the earlier quarter")
