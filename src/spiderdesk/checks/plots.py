"""What a chart shows, and how that differs from a description. Workbook charts and matplotlib figures share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Required, cast

from typing_extensions import TypedDict

from spiderdesk.checks.values import Scalar, is_number, label_key, mismatch, require, same_value, shown, unpaired

Stacking = Literal["none", "stacked", "percent"]


class Series(TypedDict, total=False):
    """One series of a chart. `x` is for points with positions of their own, as in a scatter chart."""

    name: str
    values: Required[list[float | None]]
    x: list[Scalar]


class Description(TypedDict, total=False):
    """What is left out is not checked, except that the chart has no other series."""

    title: str
    x_title: str
    y_title: str
    legend: bool
    stacking: Stacking
    categories: list[Scalar]
    series: Required[list[Series]]


@dataclass(frozen=True)
class Plotted:
    """A series as drawn. A point's label is `...` where the picture leaves it out for lack of room."""

    kind: str
    name: str
    points: list[tuple[object, object]]
    stacking: str = "none"


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    y_title: str
    legend: bool
    series: list[Plotted]
    flaw: str = ""
    """Why a reader cannot see all that is plotted."""


def check_description(expected: Description) -> None:
    require(expected["series"], "expected.series is empty")
    for series in expected["series"]:
        require(any(value is not None for value in series["values"]), "a series in expected has no values")
        labels = series.get("x", expected.get("categories", series["values"]))
        require(len(labels) == len(series["values"]), "a series in expected needs one value for each category or x")


def closest_difference(
    plots: Sequence[Plot],
    expected: Description,
    kinds: Sequence[str],
    *,
    ordered: bool,
    tolerance: float,
    rivals: Sequence[Plot] = (),
) -> str | None:
    """None if any plot fits, and otherwise the differences of the one that comes closest.

    `rivals` are those that a reader could take for the answer, which must all fit.
    """
    if not plots:
        return f"expected a {' or '.join(kinds)} chart, found no chart"
    if closest := min((_differences(plot, expected, kinds, ordered, tolerance) for plot in plots), key=len):
        return ("" if len(plots) == 1 else f"in the closest of {len(plots)} charts, ") + "; ".join(closest)
    for rival in rivals:
        if differences := _differences(rival, expected, kinds, ordered, tolerance):
            return "in another chart beside the right one, " + "; ".join(differences)
    return None


def _differences(plot: Plot, expected: Description, kinds: Sequence[str], ordered: bool, tolerance: float) -> list[str]:
    differences = [f"expected all of the chart to show, found that {plot.flaw}"] if plot.flaw else []
    if any(series.kind not in kinds for series in plot.series):
        found = " and ".join(sorted({series.kind for series in plot.series}))
        differences.append(mismatch("kind", " or ".join(kinds), found))
    for key, text in (("title", plot.title), ("x_title", plot.x_title), ("y_title", plot.y_title)):
        if key in expected and label_key(text) != label_key(expected.get(key)):
            differences.append(mismatch(key, expected.get(key), text or None))
    if expected.get("legend", plot.legend) != plot.legend:
        differences.append(mismatch("legend", expected["legend"], plot.legend))
    for series in plot.series:
        if expected.get("stacking", series.stacking) != series.stacking:
            differences.append(mismatch("stacking", expected["stacking"], series.stacking))
            break
    if difference := _data_difference(plot.series, expected, ordered, tolerance):
        differences.append(difference)
    return differences


def _data_difference(found: list[Plotted], expected: Description, ordered: bool, tolerance: float) -> str | None:
    wanted = expected["series"]
    if len(found) != len(wanted):
        return f"expected {len(wanted)} series, found {len(found)}: {shown([series.name for series in found])}"

    def difference(first: int, second: int) -> str | None:
        labels = wanted[first].get("x", expected.get("categories"))
        return _series_difference(found[second], wanted[first], labels, ordered, tolerance)

    lone = unpaired(len(wanted), len(found), lambda first, second: difference(first, second) is None)
    if lone is None:
        return None
    namesakes = [index for index, series in enumerate(found) if series.name == wanted[lone].get("name")]
    differences = (difference(lone, index) for index in [*namesakes, lone, *range(len(found))])
    return f"series {lone + 1} {next(filter(None, differences), 'is missing')}"


def _series_difference(
    found: Plotted, wanted: Series, labels: list[Scalar] | None, ordered: bool, tolerance: float
) -> str | None:
    if "name" in wanted and label_key(found.name) != label_key(wanted["name"]):
        return mismatch("name", wanted["name"], found.name or None)
    goal = [(labels[index] if labels else ..., value) for index, value in enumerate(wanted["values"])]
    # A gap draws nothing, so a range may take in empty rows.
    goal = [point for point in goal if point[1] is not None]
    points = [point for point in found.points if point[1] is not None]

    def fits(first: int, second: int) -> bool:
        (label, value), (found_label, found_value) = goal[first], points[second]
        return same_value(found_value, value, tolerance) and _same_label(found_label, label, tolerance)

    if len(goal) == len(points):
        if all(fits(index, index) for index in range(len(goal))):
            return None
        if (not ordered or found.kind == "scatter") and all(is_number(value) for _, value in points):
            for side in (goal, points):
                side.sort(key=lambda point: (cast(float, point[1]), label_key(point[0])))
            if unpaired(len(goal), len(goal), fits) is None:
                return None
    first = next((index for index in range(min(len(goal), len(points))) if not fits(index, index)), None)
    start = first if first is not None and first >= 6 else 0
    sides = ([point if labels else point[1] for point in each[start : start + 13]] for each in (goal, points))
    counts = "" if len(goal) == len(points) else f" ({len(points)} instead of {len(goal)})"
    return mismatch(f"points{f' from number {start + 1}' if start else ''}{counts}", *sides)


def _same_label(found: object, expected: object, tolerance: float) -> bool:
    if found is ... or expected is ...:
        return True
    if is_number(found) and is_number(expected):
        return same_value(found, expected, tolerance)
    return label_key(found) == label_key(expected)
