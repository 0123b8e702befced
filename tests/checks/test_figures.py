import json
import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from checks.verdicts import assert_fails, assert_passes

import spiderdesk
from spiderdesk import checks

PROBE = Path(spiderdesk.__file__).parent / "apps" / "jupyter" / "figure_probe.py"
SCRIPT = """
import io
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter

def save(name):
    plt.savefig(name, dpi=10)
    plt.close("all")

regions, units, returns = ["North", "South", "East"], [10, 0, 30], [1, 2, 3]
frame = pd.DataFrame({"Units": units, "Returns": returns}, index=regions)
days = pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"])

plt.bar(regions, units); plt.axhline(5); plt.title("Units", loc="left"); plt.xlabel("Region"); save("bar")
plt.bar(range(3), units); plt.xticks(range(3), regions); save("ticks")
frame["Units"].plot.bar(); save("pandas_bar")
frame["Units"].plot.barh(); save("barh")
frame.plot.bar(); save("grouped")
frame.plot.bar(stacked=True); save("stacked")
frame["Units"].plot(); save("pandas_line")
plt.plot(regions, units); plt.plot(regions, returns); plt.legend(["Units", "Returns"]); save("lines")
plt.plot(days, units); save("dates")
pd.Series(units, index=days).plot(); save("periods")
pd.Series(units, index=days).plot.bar(); save("date_bars")
pd.Series(units, index=days.to_period("M")).plot(); save("months")
pd.Series(units, index=[2022, 2023, 2024]).plot.bar(); save("years")
pd.Series(range(30), index=[f"w{n}" for n in range(30)]).plot(); save("crowded")
frame.plot.scatter("Returns", "Units"); save("scatter")
plt.plot(returns, units, "o"); save("dots")
plt.scatter([0.1, 0.25, 0.5], units); plt.xticks([0, 0.5], ["0%", "50%"]); save("shares")
plt.scatter(returns, units, c=["red", "blue", "red"])
plt.legend(handles=[plt.Line2D([], [], color=color, label=color) for color in ("red", "blue")]); save("groups")
plt.bar(regions, units, label="Units"); plt.bar(regions, returns, bottom=[5, 0, 30], label="Returns"); save("covered")
frame["Units"].plot.bar(ylim=(0, 20)); save("cropped")
frame.plot.bar(stacked=True).legend(["Units"]); save("unnamed")
frame.plot.bar(stacked=True, color="red"); save("one_color")
for region, row in frame.iterrows(): bars = plt.bar([region] * 2, row, bottom=row.cumsum() - row, color=["red", "blue"])
plt.legend(bars, frame.columns); save("stacks")
plt.bar(regions, [0.1, 0, 0.3]); plt.gca().yaxis.set_major_formatter(PercentFormatter(1)); save("percent")
bars = plt.bar(regions, units, color=["red", "red", "blue"]); plt.legend(bars[1:], ["Rest", "Best"]); save("best")
plt.bar(regions, [1, 1, 1]); plt.title("Twice"); save("draft")
plt.bar(regions, units); plt.title("Twice"); save("final")
frame.plot.bar(stacked=True).legend(loc=(1.05, 0.5)); plt.savefig("tight", dpi=10, bbox_inches="tight"); save("outside")
plt.pie(returns, labels=regions); save("pie")
plt.bar(regions, units); save("overwritten"); plt.subplots(); save("overwritten")
plt.bar(regions, [7, 8, 9]); plt.gcf().canvas.print_figure(io.BytesIO(), dpi=10); plt.close()
plt.bar(regions, [4, 5, 6])
"""
REGIONS = ["North", "South", "East"]
DAYS = [date(2024, month, 1) for month in (1, 2, 3)]
UNITS = {"values": [10, 0, 30]}
BOTH = [{"name": "Returns", "values": [1, 2, 3]}, {"name": "Units", **UNITS}]
BAR = {"kind": "bar", "categories": REGIONS, "series": [UNITS]}


def run(script, folder):
    settings = {"SPIDERDESK_FIGURES": "figures.json", "MPLBACKEND": "agg"}
    subprocess.run([sys.executable, "-c", script], cwd=folder, env=os.environ | settings, check=True)
    return folder / "figures.json"


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    (folder / PROBE.name).write_bytes(PROBE.read_bytes())
    return run("import figure_probe\n" + SCRIPT, folder)


@pytest.mark.parametrize(
    ("name", "figure"),
    {
        "bar": BAR | {"title": "Units", "x_title": "Region", "legend": False},
        "ticks": BAR,
        "pandas_bar": BAR,
        "barh": BAR | {"kind": "barh"},
        "grouped": BAR | {"series": BOTH, "stacking": "none", "legend": True},
        "stacked": BAR | {"series": BOTH, "stacking": "stacked"},
        "stacks": BAR | {"series": BOTH, "stacking": "stacked"},
        "tight": BAR | {"series": BOTH, "legend": True},
        "percent": BAR,
        "best": BAR,
        "pandas_line": BAR | {"kind": "line"},
        "lines": BAR | {"kind": "line", "series": BOTH},
        "dates": BAR | {"kind": "line", "categories": DAYS},
        "periods": BAR | {"kind": "line", "categories": DAYS},
        "date_bars": BAR | {"categories": DAYS},
        "months": BAR | {"kind": "line", "categories": DAYS},
        "years": BAR | {"categories": [2022, 2023, 2024]},
        "crowded": {"kind": "line", "categories": [f"w{n}" for n in range(30)], "series": [{"values": [*range(30)]}]},
        "scatter": {"kind": "scatter", "series": [{"x": [3, 2, 1], "values": [30, 0, 10]}]},
        "dots": {"kind": "scatter", "series": [{"x": [1, 2, 3], **UNITS}]},
        "shares": {"kind": "scatter", "series": [{"x": [0.1, 0.25, 0.5], **UNITS}]},
        "groups": {"kind": "scatter", "series": [{"name": "red", "x": [1, 3], "values": [10, 30]}, {"values": [0]}]},
        "pie": BAR | {"kind": "pie", "series": [{"values": [100, 200, 300]}]},
    }.items(),
)
def test_figures_by_their_data(record, name, figure):
    figure = figure | {"file": f"{name}.png"}
    assert_passes(checks.compare_figure(record, figure))
    first, *others = figure["series"]
    wrong = first | {"values": [*first["values"][:-1], first["values"][-1] + 1]}
    assert_fails(checks.compare_figure(record, figure | {"series": [wrong, *others]}), "points")
    if "categories" in figure:
        assert_fails(checks.compare_figure(record, figure | {"categories": figure["categories"][::-1]}), "points")


@pytest.mark.parametrize(
    ("name", "figure", "reason"),
    [
        ("covered", {"series": BOTH, "stacking": "stacked"}, "cover"),
        ("cropped", {}, "off the axis"),
        ("outside", {"series": BOTH, "legend": True}, "off the picture"),
        ("unnamed", {"series": BOTH}, "name"),
        ("one_color", {"series": BOTH}, "name"),
    ],
)
def test_right_data_that_a_reader_cannot_make_out(record, name, figure, reason):
    assert_fails(checks.compare_figure(record, BAR | figure | {"file": f"{name}.png"}), reason)


def test_a_draft_under_the_same_title(record):
    assert_passes(checks.compare_figure(record, BAR | {"title": "Twice"}))
    assert_fails(checks.compare_figure(record, BAR | {"title": "Twice"}, only=True), "another chart")
    assert_passes(checks.compare_figure(record, BAR | {"title": "Units"}, only=True))


def test_only_what_was_shown_or_saved_counts(record):
    assert_passes(checks.compare_figure(record, BAR | {"series": [{"values": [7, 8, 9]}]}))
    assert_fails(checks.compare_figure(record, BAR | {"series": [{"values": [4, 5, 6]}]}))
    assert_fails(checks.compare_figure(record, BAR | {"file": "overwritten.png"}), "found 0")
    assert_fails(checks.compare_figure(record, BAR | {"file": "other.png"}), "saved as")
    assert_fails(checks.compare_figure(record, BAR | {"file": "barh.png"}), "kind")


def test_as_a_start_up_file_it_leaves_no_names_behind(tmp_path):
    script = f"""
names = {{"__name__": "__main__", "__file__": {str(PROBE)!r}}}
exec(open(names["__file__"]).read(), names)
assert all(name.startswith("__") for name in names), list(names)
from matplotlib.figure import Figure
figure = Figure()
figure.subplots().bar({REGIONS}, [10, 0, 30])
figure.savefig("a.svg")
"""
    assert_passes(checks.compare_figure(run(script, tmp_path), BAR | {"file": "a.svg"}))


@pytest.mark.parametrize(
    "content",
    [
        [],
        {"version": 2, "figures": []},
        {"version": 1, "figures": []},
        {"version": 1, "figures": [3]},
        {"version": 1, "figures": [{"axes": [], "error": "too many points"}]},
        {"version": 1, "figures": [{"axes": [{"series": [{"x": [1], "y": []}]}]}]},
    ],
)
def test_malformed_records_fail(tmp_path, content):
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert_fails(checks.compare_figure(tmp_path / "a.json", BAR))
