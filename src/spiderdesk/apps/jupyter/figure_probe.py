"""Records the data of each matplotlib figure that is shown inline or saved, for `checks.compare_figure`.

This file runs in the guest and stands alone. Import it before a script, or make it an IPython start-up file. It does
nothing unless SPIDERDESK_FIGURES names the JSON file to write.
"""

import datetime
import functools
import importlib.util
import itertools
import json
import math
import numbers
import os
import sys
import weakref
from collections.abc import Iterator
from typing import Any

FORMAT_VERSION = 1
MAX_POINTS = 20_000

Record = dict[str, Any]


def install(path: str) -> None:
    """Record to `path` from now on. The inline backend and `savefig` both draw through `print_figure`."""
    from matplotlib import rcParams
    from matplotlib.backend_bases import FigureCanvasBase

    draw = FigureCanvasBase.print_figure
    # Resolved now, because the code under test may change directory.
    path = os.path.abspath(path)
    records: list[Record] = []
    latest: weakref.WeakKeyDictionary[Any, Record] = weakref.WeakKeyDictionary()

    def write() -> None:
        with open(path, "w", encoding="utf-8") as file:
            json.dump({"version": FORMAT_VERSION, "figures": records}, file)

    @functools.wraps(draw)
    def print_figure(canvas: Any, filename: Any, *args: Any, **kwargs: Any) -> Any:
        result = draw(canvas, filename, *args, **kwargs)
        try:
            record = describe(canvas.figure, (kwargs.get("bbox_inches") or rcParams["savefig.bbox"]) == "tight")
        except Exception as fault:  # noqa: BLE001 - the probe must not change how the code under test ends
            record = {"axes": [], "error": repr(fault)}
        record["file"] = _file_name(filename, kwargs.get("format"))
        if record["file"] is not None:
            # The file now holds this figure, and no longer an earlier one.
            for earlier in records:
                if earlier["file"] == record["file"]:
                    earlier["file"] = None
        if record["file"] is not None or latest.get(canvas.figure) != record:
            records.append(record)
        latest[canvas.figure] = record | {"file": None}
        write()
        return result

    setattr(FigureCanvasBase, "print_figure", print_figure)  # noqa: B010 - mypy refuses the plain assignment
    write()


def _file_name(target: Any, requested_format: str | None) -> str | None:
    from matplotlib import rcParams

    if not isinstance(target, str | os.PathLike):
        name = getattr(target, "name", None)
        return os.path.abspath(name) if isinstance(name, str) else None
    path = os.path.abspath(os.fspath(target))
    return path if requested_format or os.path.splitext(path)[1] else f"{path}.{rcParams['savefig.format']}"


def describe(figure: Any, tight: bool = False) -> Record:
    """The figure as plain data. It must have been drawn, so that its ticks have their labels.

    A `tight` picture grows to take in what lies outside the figure.
    """
    return {"axes": [_axes(axes, figure, tight) for axes in figure.axes if axes.get_visible()]}


def _axes(axes: Any, figure: Any, tight: bool) -> Record:
    legend = axes.get_legend() or next(iter(figure.legends), None)
    legend = legend if legend is not None and legend.get_visible() else None
    names = _names_by_color(legend)
    bars = list(_bars(axes, legend))
    series = [*bars, *_lines(axes, names, bool(bars)), *_scatters(axes, names), *_pies(axes, legend)]
    if sum(len(each["y"]) for each in series) > MAX_POINTS:
        raise ValueError(f"more than {MAX_POINTS} points")
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    return {
        "title": next(filter(None, titles), figure.get_suptitle()),
        "x_label": axes.get_xlabel() or figure.get_supxlabel(),
        "y_label": axes.get_ylabel() or figure.get_supylabel(),
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "series": series,
        "legend_cut": legend is not None and not tight and _is_cut(legend, figure),
        "bars_cut": _bars_are_cut(axes),
        "bars_overlap": _bars_overlap(axes),
    }


def _color(artist: Any) -> str:
    from matplotlib.colors import to_hex, to_rgba_array

    colors = to_rgba_array(artist.get_facecolor() if hasattr(artist, "get_facecolor") else artist.get_color())
    return to_hex(tuple(colors[0])) if len(colors) else ""


def _names_by_color(legend: Any) -> dict[str, str]:
    """seaborn and `legend([...])` name a series only in the legend, where a reader matches it by colour."""
    entries = zip(legend.legend_handles, legend.get_texts(), strict=False) if legend else ()
    named = [(_color(handle), text.get_text()) for handle, text in entries if handle is not None]
    colors = [color for color, _ in named]
    return {color: name for color, name in named if colors.count(color) == 1}


def _label(artist: Any, sample: Any, names: dict[str, str]) -> str:
    own = str(artist.get_label() or "")
    return names.get(_color(sample), "" if own.startswith("_") else own)


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, numbers.Real) and math.isfinite(value) else None


def _positions(axis: Any, coordinates: Any, bars: bool = False) -> list[Any]:
    """Coordinates as the axis spells them: categories, dates or numbers. None is a category with no tick label."""
    from matplotlib import category, dates, ticker

    values = [_number(value) for value in coordinates]
    formatter = axis.get_major_formatter()
    if frequency := getattr(axis, "freq", None) or getattr(formatter, "freq", None):
        period = sys.modules["pandas"].Period
        return [None if at is None else _date(period(ordinal=round(at), freq=frequency).start_time) for at in values]
    if "Date" in type(axis.get_converter()).__name__ or isinstance(axis.get_major_locator(), dates.DateLocator):
        return [None if at is None else _date(dates.num2date(at)) for at in values]  # type: ignore[no-untyped-call]
    ticks = {
        float(at): text.get_text()
        for at, text in zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
    }
    if isinstance(axis.units, category.UnitData):
        # The units know every category, where the ticks may show only some.
        categories = {round(at): name for name, at in axis.units._mapping.items()}
        return [None if at is None else ticks.get(round(at)) or categories.get(round(at)) for at in values]
    fixed = isinstance(axis.get_major_locator(), ticker.FixedLocator)
    named = any(text and text.replace("−", "-") != f"{at:g}" for at, text in ticks.items())
    # Only bars, and points at whole positions, stand for the categories that such ticks name.
    categorical = bars or all(at is None or at.is_integer() for at in values)
    if not (fixed and named and categorical) or isinstance(formatter, ticker.ScalarFormatter):
        return values
    return [None if at is None else _nearest_label(at, ticks) for at in values]


def _nearest_label(position: float, ticks: dict[float, str]) -> str | None:
    nearest = min(ticks, key=lambda at: abs(at - position))
    return ticks[nearest] or None if abs(nearest - position) <= 0.5 else None


def _date(moment: datetime.datetime) -> str:
    rounded = (moment + datetime.timedelta(milliseconds=500)).replace(microsecond=0, tzinfo=None)
    return rounded.isoformat(" ").removesuffix(" 00:00:00")


def _bar_groups(axes: Any) -> Iterator[tuple[Any, list[Any]]]:
    from matplotlib.container import BarContainer

    for container in axes.containers:
        bars = container if isinstance(container, BarContainer) else ()
        if drawn := [bar for bar in bars if bar.get_visible() and bar.axes is not None]:
            yield container, drawn


def _extent(bar: Any, lying: bool) -> tuple[float, float, float]:
    """The bar's middle along the categories, its base and its value."""
    if lying:
        return bar.get_y() + bar.get_height() / 2, bar.get_x(), bar.get_width()
    return bar.get_x() + bar.get_width() / 2, bar.get_y(), bar.get_height()


def _paint(artist: Any) -> tuple[str, str]:
    from matplotlib.colors import to_hex

    color = to_hex(artist.get_markerfacecolor()) if hasattr(artist, "get_markerfacecolor") else _color(artist)
    return color, artist.get_hatch() or "" if hasattr(artist, "get_hatch") else ""


def _bars(axes: Any, legend: Any) -> Iterator[Record]:
    """Where there is a legend, it alone names the bars, since a reader has nothing else to go by."""
    entries = zip(legend.legend_handles, legend.get_texts(), strict=False) if legend else ()
    named = {(_paint(handle), text.get_text()) for handle, text in entries if handle is not None}
    names = {paint: name for paint, name in named if sum(other == paint for other, _ in named) == 1}
    groups = [
        (names.get(_paint(bars[0]), "") if legend else _label(container, bars[0], {}), container.orientation, bars)
        for container, bars in _bar_groups(axes)
    ]
    every = [bar for *_, bars in groups for bar in bars]
    if len({orientation for _, orientation, _ in groups}) == 1 and all(_paint(bar) in names for bar in every):
        # A series is what has one colour, whether it was drawn by one call, stack by stack or bar by bar.
        orientation = groups[0][1]
        every.sort(key=lambda bar: _extent(bar, orientation == "horizontal")[0])
        labels = dict.fromkeys(names[_paint(bar)] for bar in every)
        groups = [(label, orientation, [bar for bar in every if names[_paint(bar)] == label]) for label in labels]
    for label, orientation, bars in groups:
        lying = orientation == "horizontal"
        middles, bases, values = zip(*(_extent(bar, lying) for bar in bars), strict=True)
        formatter = (axes.xaxis if lying else axes.yaxis).get_major_formatter()
        yield {
            "kind": "barh" if lying else "bar",
            "label": label,
            "x": _positions(axes.yaxis if lying else axes.xaxis, middles, bars=True),
            "y": [_number(value) for value in values],
            "raised": any(_number(base) for base in bases),
            # An axis of percentages shows 0.25 as 25.
            "scale": 100 / getattr(formatter, "xmax", 100),
        }


def _is_cut(legend: Any, figure: Any) -> bool:
    whole = legend.get_window_extent()
    shown = whole.intersection(whole, figure.bbox)
    return shown is None or bool(shown.width * shown.height < 0.85 * whole.width * whole.height)


def _spans(axes: Any) -> Iterator[tuple[float, float, float, bool]]:
    """Each bar's middle, its lower and upper end, and whether it lies."""
    for container, bars in _bar_groups(axes):
        lying = container.orientation == "horizontal"
        for middle, base, value in (_extent(bar, lying) for bar in bars):
            if _number(value) and _number(base) is not None:
                yield round(middle, 6), min(base, base + value), max(base, base + value), lying


def _bars_are_cut(axes: Any) -> bool:
    limits = {True: sorted(axes.get_xlim()), False: sorted(axes.get_ylim())}
    return any(top > limits[lying][1] + (top - bottom) / 50 for _, bottom, top, lying in _spans(axes))


def _bars_overlap(axes: Any) -> bool:
    pairs = itertools.pairwise(sorted(_spans(axes)))
    return any(place == at and start < top - (top - bottom) / 50 for (place, bottom, top, _), (at, start, *_) in pairs)


def _lines(axes: Any, names: dict[str, str], has_bars: bool) -> Iterator[Record]:
    for line in axes.lines:
        points = line.get_xydata()
        # Guides such as axhline are not in data coordinates, and seaborn's legend keys have no points.
        if not line.get_visible() or line.get_transform() != axes.transData or not len(points):
            continue
        drawn = [(x, y) for x, y in points if _number(x) is not None and _number(y) is not None]
        error_bar = len(drawn) <= 6 and str(line.get_label()).startswith("_") and _is_whisker(drawn, len(points))
        if has_bars and error_bar:
            continue
        yield {
            "kind": "scatter" if line.get_linestyle() == "None" else "line",
            "label": _label(line, line, names),
            "x": _positions(axes.xaxis, points[:, 0]),
            "y": [_number(value) for value in points[:, 1]],
        }


def _is_whisker(drawn: list[tuple[float, float]], count: int) -> bool:
    """seaborn draws an error bar as one straight stroke, or with caps as three strokes parted by gaps."""
    return (
        len({x for x, _ in drawn}) <= 1 or (count == 2 and drawn[0][1] == drawn[1][1]) or (count, len(drawn)) == (8, 6)
    )


def _scatters(axes: Any, names: dict[str, str]) -> Iterator[Record]:
    from matplotlib.collections import PathCollection
    from matplotlib.colors import to_hex

    for dots in axes.collections:
        points, faces = dots.get_offsets(), dots.get_facecolor()
        if not isinstance(dots, PathCollection) or not dots.get_visible():
            continue
        # seaborn draws all its groups as one collection, and tells them apart by colour.
        labels = [names.get(to_hex(face), "") for face in faces]
        if len(labels) != len(points) or not all(labels):
            labels = [_label(dots, dots, names if len(faces) == 1 else {})] * len(points)
        for label in dict.fromkeys(labels):
            group = [point for point, own in zip(points, labels, strict=True) if own == label]
            yield {
                "kind": "scatter",
                "label": label,
                "x": _positions(axes.xaxis, [point[0] for point in group]),
                "y": [_number(point[1]) for point in group],
            }


def _pies(axes: Any, legend: Any) -> Iterator[Record]:
    """A pie keeps only its shares, which sum to 1."""
    from matplotlib.patches import Wedge

    if wedges := [patch for patch in axes.patches if isinstance(patch, Wedge) and patch.get_visible()]:
        names = _names_by_color(legend)
        yield {
            "kind": "pie",
            "label": "",
            "x": [_label(wedge, wedge, names) for wedge in wedges],
            "y": [float(wedge.theta2 - wedge.theta1) / 360 for wedge in wedges],
        }


def _move_out_of(namespace: dict[str, Any]) -> None:
    """A start-up file shares its names with the notebook, which could then lean on our imports or rebind them."""
    spec = importlib.util.spec_from_file_location("figure_probe", namespace["__file__"])
    assert spec is not None and spec.loader is not None
    module = sys.modules["figure_probe"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    for name in vars(module):
        if not name.startswith("__"):
            namespace.pop(name, None)


if __name__ == "__main__":
    _move_out_of(globals())
elif os.environ.get("SPIDERDESK_FIGURES"):
    install(os.environ["SPIDERDESK_FIGURES"])
