import random
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import optimize
from support.helpers import TINY_SUITE, cli

from spiderdesk.actions import Click, Move, Python, Write
from spiderdesk.actions.aim import first_aim
from spiderdesk.errors import UsageError
from spiderdesk.report.statistics import paired_difference, rate
from spiderdesk.studies import compounding
from spiderdesk.studies.designs import BUILT_IN, design_named
from spiderdesk.studies.findings import Findings, Row
from spiderdesk.studies.plot import plot
from spiderdesk.studies.study import Study


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_arm_has_settings_of_its_own(name, tmp_path):
    arms = Study(BUILT_IN[name], {"tasks": {"jupyter/rerun-report": 1}, "protocol": "paper"}, tmp_path).arms
    assert len({arm.settings.model_dump_json() for arm in arms}) == len({arm.folder for arm in arms}) == len(arms) > 1


def test_a_file_crosses_its_arms_with_its_grid(tmp_path):
    text = '[base]\nhistory = 1\n[grid]\ntemperature = [0, 1]\n[arms.a]\nmodel = "x:a"\n[arms."../b"]\nmodel = "x:b"'
    (tmp_path / "mine.toml").write_text(text, "utf-8-sig")
    arms = Study(design_named(str(tmp_path / "mine.toml")), {"tasks": {}}, tmp_path).arms
    assert [(arm.settings.model, arm.settings.temperature, arm.settings.history) for arm in arms] == [
        (model, temperature, 1) for model in ("x:a", "x:b") for temperature in (0, 1)
    ]
    assert {arm.folder.parent for arm in arms} == {tmp_path}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[grid]\nhistroy = [0, 1]", "Did you mean 'history'"),
        ("[grid]\nseeds = [[0], [1]]", "'seeds'"),
        ("[grid]\nhistory = [0]", "2 to 64 arms"),
        ("[grid]\n" + "".join(f"x{n} = [1, 2, 3]\n" for n in range(99)), "2 to 64 arms"),
        ("[grid]\nhistory = 3", "grid.history"),
        ("[grid]\nhistory = [0, -1]", "--history -1"),
        ("[grid]\nhistory = [0, 1]\n[arms.a]\n[arms.b]\nhistory = 6", r"history both in \[grid\] and in the arm 'b'"),
        ("[grid", "is not TOML"),
    ],
)
def test_a_wrong_file_is_refused_with_its_fault(tmp_path, text, words):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(UsageError, match=words):
        Study(design_named(str(tmp_path / "mine.toml")), {"tasks": {}}, tmp_path)


def test_an_option_that_every_arm_would_replace_is_refused(tmp_path):
    with pytest.raises(UsageError, match="leave out --observation"):
        Study(BUILT_IN["observation"], {"tasks": {}, "observation": "som"}, tmp_path)


def test_the_estimate_comes_first_and_can_come_alone(tmp_path):
    study = ["study", "feedback", "tiny/double", "--suite", TINY_SUITE, "--seeds", "0,1", "--out", tmp_path / "out"]
    said = cli(*study, "--model", "openai:gpt-4o", "--estimate").stdout
    assert "4 episodes to run (0 finished): roughly 12 to 60 turns" in said
    assert " and $" in said
    assert "a price that is not known" in cli(*study, "--model", "openai:mine", "--estimate").stdout
    assert not (tmp_path / "out").exists()


def test_the_fit_agrees_with_scipy_and_its_interval_covers():
    draw, covered = random.Random(1), 0
    for _ in range(10):
        outcomes = [(steps, draw.random() < 0.7 * 0.9**steps) for steps in (1, 3, 6, 12) for _ in range(80)]
        fitted = compounding.fit(outcomes)
        covered += fitted.reliability.low <= 0.9 <= fitted.reliability.high
    steps, passed = np.array(outcomes).T

    def misfit(guess):
        chance = guess[1] * guess[0] ** steps
        return -np.log(np.where(passed, chance, 1 - chance)).sum()

    best = optimize.minimize(misfit, [0.5, 0.5], bounds=[(0.01, 0.999)] * 2).x
    assert [fitted.reliability.value, fitted.ceiling.value] == pytest.approx(best, abs=0.004)
    assert covered >= 8


@pytest.mark.parametrize(
    ("actions", "point"),
    [
        ([Write("a"), Move(1, 2), Click(3, 4)], (1, 2)),
        ([Click(mark=2)], (30, 40)),
        ([Click(mark=3), Click(mark=0), Click()], None),
        ([Python("time.sleep(1)\npyautogui.click(y=6, x=5.5, clicks=2)")], (6, 6)),
        ([Python("pyautogui.moveTo(*index_1); pyautogui.click(9, 9)")], (10, 20)),
        ([Python("pyautogui.doubleClick(index_2)")], (30, 40)),
        ([Python("pyautogui.click(index_3)"), Python("pyautogui.click(")], None),
    ],
)
def test_the_first_aim_of_a_reply(actions, point):
    assert first_aim(actions, [(10, 20), (30, 40)]) == point


def test_a_plot_keeps_labels_as_text():
    first, second = {("a",): True, ("b",): False}, {("a",): True, ("b",): True}
    rows = [
        Row("<script>&\x1b", rate(first.items()), None, 0, None, "gui", True, 0, 0),
        Row("b", rate(second.items()), paired_difference(first, second), 0, None, "gui", True, 0, 0),
    ]
    picture = ElementTree.fromstring(plot(Findings("s", "q", "passed", rows, None)))
    assert "<script>&" in [each.text for each in picture]
    assert [circle.get("cx") for circle in picture.findall("{*}circle")] == ["255.0", "405.0", "680.0"]
