"""matplotlib figures, by the data that `apps/jupyter/figure_probe.py` recorded as they were drawn."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Required

from spiderdesk.checks.answer_file import MIB, Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.documents import parse_json, text_within
from spiderdesk.checks.plots import Description, Plot, Plotted, check_description, closest_difference
from spiderdesk.checks.values import (
    TOLERANCE,
    check_tolerance,
    is_number,
    label_key,
    require,
    shown,
    validated,
    verdict,
)

FORMAT_VERSION = 1
MAX_RECORD_BYTES = 8 * MIB

Kind = Literal["line", "bar", "barh", "scatter", "pie"]


class Figure(Description, total=False):
    """One axes of a figure. `x_title` is the label along the bottom, in `barh` too. `file` is how its path ends."""

    kind: Required[Kind | list[Kind]]
    file: str


@judged
def compare_figure(
    actual_path: str | Path, expected: Figure, *, ordered: bool = True, only: bool = False, tolerance: float = TOLERANCE
) -> Comparison:
    """Some axes in the probe's record fit the description. A pie is compared by shares, and so is its tolerance.

    With `only`, all that have the expected title must fit, so that a draft fails and a look at the data does not.
    """
    wanted = validated(expected, Figure)
    check_description(wanted)
    check_tolerance(tolerance)
    kinds = [wanted["kind"]] if isinstance(wanted["kind"], str) else wanted["kind"]
    require(kinds, "expected.kind is empty")
    require(wanted.get("stacking") != "percent", "a figure stacks percentages as it does any values: use 'stacked'")
    total = sum(value or 0 for value in wanted["series"][0]["values"])
    require("pie" not in kinds or total > 0, "the values of a pie must add up to more than 0")
    record = parse_json(text_within(actual_path, MAX_RECORD_BYTES), "the record of figures")
    try:
        figures = _figures(record, wanted.get("file"))
        plots = [_plot(axes, wanted) for figure in figures for axes in figure["axes"]]
    except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
        raise Unreadable("expected a record of figures, found JSON of another shape") from None
    if "pie" in kinds:
        plots = [replace(plot, series=[_scaled(series, total) for series in plot.series]) for plot in plots]
        tolerance *= total
    titled = (plot for plot in plots if label_key(plot.title) == label_key(wanted.get("title", plot.title)))
    rivals = [plot for plot in titled if only and plot.series]
    difference = closest_difference(plots, wanted, kinds, ordered=ordered, tolerance=tolerance, rivals=rivals)
    return verdict(difference, "a figure plots the expected data")


def _figures(record: Any, file: str | None) -> list[Any]:
    if record["version"] != FORMAT_VERSION:
        raise Unreadable(f"expected a record of figures in version {FORMAT_VERSION}, found {shown(record['version'])}")
    figures = list(record["figures"])
    if file is not None:
        ending = PurePosixPath(file).parts
        saved = [figure for figure in figures if figure["file"] is not None]
        figures = [figure for figure in saved if PurePosixPath(figure["file"]).parts[-len(ending) :] == ending]
        if not figures:
            raise Unreadable(
                f"expected a figure saved as {file}, found {shown([each['file'] for each in saved] or None)}"
            )
    if figures and all("error" in figure for figure in figures):
        raise Unreadable(f"expected a figure whose data can be read, found {shown(figures[0]['error'])}")
    return figures


def _plot(axes: Any, wanted: Figure) -> Plot:
    fractions = all(abs(value or 0) <= 1 for each in wanted["series"] for value in each["values"])
    stacking = "stacked" if any(each.get("raised") for each in axes["series"]) else "none"
    if stacking == "stacked" and axes.get("bars_overlap"):
        stacking = "bars that cover one another"
    series = []
    for each in axes["series"]:
        labels = [... if label is None else label for label in each["x"]]
        scale = 1 if fractions else each.get("scale", 1)
        values = [float(value) * scale if is_number(value) else None for value in each["y"]]
        points: list[tuple[object, object]] = list(zip(labels, values, strict=True))
        series.append(Plotted(str(each["kind"]), str(each["label"]), points, stacking))
    # Colouring each bar, or each group of dots, splits what a reader takes as one series.
    split = all(one.kind == series[0].kind and (len(one.points) == 1 or one.kind == "scatter") for one in series)
    places = [label_key(label) for one in series if one.kind in ("bar", "barh") for label, _ in one.points]
    if (split or len(set(places)) == sum(len(one.points) for one in series)) and len(wanted["series"]) == 1 < len(
        series
    ):
        series = [replace(series[0], name="", points=[point for one in series for point in one.points])]
    flaw = "a bar runs off the axis" if axes.get("bars_cut") else ""
    if wanted.get("legend") and axes.get("legend_cut"):
        flaw = "the legend runs off the picture"
    title, x_title, y_title = (str(axes[key]) for key in ("title", "x_label", "y_label"))
    return Plot(title, x_title, y_title, bool(axes["legend"]), series, flaw)


def _scaled(series: Plotted, total: float) -> Plotted:
    if series.kind != "pie":
        return series
    points = [(label, share * total if isinstance(share, float) else share) for label, share in series.points]
    return replace(series, points=list(points))
