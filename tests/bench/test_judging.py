"""The benchmark's own verdicts can fail. Nothing here is timed."""

import json

import pytest
from PIL import Image
from support.helpers import cli

from spiderdesk.bench import cost, coverage, figures, speed, staleness
from spiderdesk.errors import GuestError
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.protocol.png import png_of

TREE = """<frame>
    <push-button name="Save all" states="showing,visible,enabled" box="[10, 10, 50, 20]"/>
    <static name="Far" states="showing,visible,enabled" box="[10, 3000, 50, 20]"/>
    <static name="Hidden" states="visible,enabled" box="[10, 10, 50, 20]"/>
</frame>"""


def screen(painted, *names):
    image = Image.new("RGB", (100, 100))
    image.paste("white", (0, 0, 100, painted))
    return Observation(png_of([image]), [Element("label", name, "", Box(0, 0, 9, 9)) for name in names])


@pytest.mark.parametrize(
    ("seen", "stale"),
    [(screen(0, "old"), True), (screen(50, "new"), True), (screen(100, "old"), True), (screen(95, "new"), False)],
)
def test_stale_is_lacking_the_change_in_pixels_or_elements(seen, stale):
    assert staleness.is_stale(screen(0, "old"), seen, screen(100, "new")) is stale


@pytest.mark.parametrize(
    ("name", "x", "met"), [("Save all (Ctrl+S)", 12, True), ("Save", 12, False), ("Save all", 500, False)]
)
def test_an_element_is_missed_unless_its_words_are_at_its_place(name, x, met):
    figure = coverage.figure("", [Element("push-button", name, "", Box(x, 12, 40, 20))], TREE)
    assert (figure.met, figure.against) == (met, "1 visible")


@pytest.mark.parametrize("slowing", [[2], [2, 4], [2, 4, 6, 8, 9]])
def test_a_baseline_that_slows_gains_us_nothing(slowing):
    figure = figures.speed_up("", [0.1, 0.1, 9], slowing, 20.5)
    assert (figure.result, figure.met, figure.against) == ("20.0×", False, "2,000 ms")


def test_a_share_is_of_medians():
    assert figures.share("", [1, 1, 9], [30, 30], 0.05).met
    assert not figures.share("", [1, 9, 9], [30, 30], 0.05).met


def test_a_step_is_set_against_the_repaint_and_the_settling_time():
    near, far = (speed.near_the_floor("", [seconds] * 2, [0.09, 0.09]) for seconds in (0.6, 0.7))
    assert (near.against, near.result, near.met, far.met) == ("500 ms", "1.20×", True, False)


@pytest.mark.parametrize(
    ("values", "target", "met"),
    [
        ([4, 10], {"most": 0.5}, True),
        ([6, 10], {"most": 0.5}, False),
        ([19, 10], {"least": 2}, False),
        ([21, 10], {"least": 2}, True),
        ([4], {"most": 0.5}, None),
        ([4, 10], {}, None),
    ],
)
def test_a_cost_is_judged_only_against_another_version_and_a_target(values, target, met):
    assert cost.compared("", [{"a": value - 1, "b": 1} for value in values], "{}", **target).met is met


def test_the_other_version_is_the_one_that_is_measured(tmp_path):
    package = tmp_path / "src/spiderdesk"
    package.mkdir(parents=True)
    assert "has no src/spiderdesk" in " ".join(cli("bench", "cost", "--against", tmp_path / "src").stderr.split())
    (package / "__init__.py").write_text("raise SystemExit('the other one')")
    with pytest.raises(GuestError, match="the other one"):
        cost.Versions(tmp_path).probe("memory", "terminal/failed-requests", 2)


def test_a_mistyped_part_is_refused():
    assert "Did you mean 'speed'" in cli("bench", "sped").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("part", "rows"),
    {
        "speed": 12,
        "staleness": 1,
        "resets": 4,
        "rewards": 1,
        "cost": 10,
        "memory": 3,
        "servers": 3,
        "crowd": 1,
        "serving": 4,
        "churn": 3,
    }.items(),
)
def test_each_part_runs(part, rows):
    result = cli("bench", part, "--samples", 2, "--json")
    assert result.returncode == 0, result.stderr
    measured = json.loads(result.stdout)
    assert len(measured) == rows
    not_timed = ("Baseline's elements", "Partial trees", "Stale observations", "Sessions and processes left")
    assert all(row["met"] for row in measured if row["name"].startswith(not_timed))
