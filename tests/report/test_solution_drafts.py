"""An episode as a draft reference solution."""

import runpy

import pytest
from support.helpers import cli

import spiderdesk
from spiderdesk.actions import Click, Drag, Move, Press, Python, Shell, Wait, Write
from spiderdesk.folder_tasks.steps_file import read_steps
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.report.exports.solution.calls import actions_in
from spiderdesk.report.exports.solution.drafting import Act, drafted
from spiderdesk.report.exports.solution.writing import as_python, as_toml
from spiderdesk.tasks.reference_policy import ReferencePolicy, play
from spiderdesk.tasks.suite import Suite

PAGE = Element("document-web", "Page", "", Box(0, 0, 900, 900))
BUTTONS = [Element("push-button", "Run [all]", "", Box(10, 10 + 30 * row, 80, 20)) for row in range(2)]
SCREEN = Observation(b"", [PAGE, *BUTTONS])

AGENT = """
import spiderdesk
from spiderdesk.actions import Done, Python

class Agent:
    def __init__(self):
        self.done = False

    def act(self, instruction, seen, results):
        if self.done:
            return spiderdesk.Reply([Done()])
        self.done, lines = True, ["import pyautogui"]
        for role, name in [("table-cell", "J1"), (None, "Sort Ascending"), ("table-cell", "A2"), (None, "Freeze R*")]:
            box = seen.find(role or "push-button", name).box
            lines.append(f"pyautogui.click({box.x + 6}, {box.y + 6})")
        return spiderdesk.Reply([Python("\\n".join([*lines, "pyautogui.hotkey('ctrl', 's')"]))])
"""


def test_plain_calls_become_typed_actions_and_other_code_stays():
    code = "import time\npyautogui.doubleClick(*index_2)\ntime.sleep(2)\npyautogui.write('a', interval=1)"
    code += "\npyautogui.press('tab', presses=2)"
    tab = Press(("tab",))
    assert actions_in(code, [(1, 1), (5, 6)]) == [Click(5, 6, count=2), Wait(2), Write("a"), tab, tab]
    loop = "for _ in range(2): pyautogui.click(index_1)"
    assert actions_in(loop, [(1, 2)]) == [Python(f"index_1 = (1, 2)\n{loop}")]


@pytest.mark.parametrize("suffix", [".toml", ".py"])
def test_a_written_draft_does_what_was_done(tmp_path, suffix):
    text = "\"'''\\ é\x7f😀\n"
    done = [
        Click(12, 42, count=2),
        Click(500, 500),
        Write(text),
        Press(("enter",)),
        Move(12, 12),
        Drag(12, 42),
        Shell("ls"),
    ]
    entries = drafted([Act(SCREEN, action, SCREEN) for action in done], SCREEN)
    assert entries[0].say == "Double-click Run [all]."
    (path := tmp_path / f"draft{suffix}").write_text((as_toml if suffix == ".toml" else as_python)(entries))
    steps = read_steps(path) if suffix == ".toml" else runpy.run_path(str(path))["solution"](None)["Do the work"]
    policy = ReferencePolicy(steps)
    again = [action for _ in steps for action in policy.next_turn(SCREEN).actions]
    assert again == [Click(50, 50, count=2), *done[1:4], Move(50, 20), Drag(50, 50), Shell("ls")]


def test_what_came_during_a_pause_is_waited_for():
    later = Observation(b"", [*SCREEN.elements, *(Element("label", name, "", PAGE.box) for name in ("9 s", "Done"))])
    entries = drafted([Act(SCREEN, Click(12, 12), SCREEN), Act(later, Press(("ctrl", "s")), later)], later)
    assert [entry.see and entry.see.name for entry in entries] == [None, "Done"]


def test_an_agents_clicks_become_a_solution_that_works_on_another_screen(tmp_path):
    (tmp_path / "mine.py").write_text(AGENT)
    result = cli("run", "calc/sort-stock", "--agent", "mine:Agent", "--out", "run", cwd=tmp_path)
    assert "passed 1 of 1" in result.stdout, result.stdout + result.stderr
    result = cli("export", "solution", "run", "--out", "steps.toml", cwd=tmp_path)
    assert result.stdout == "Wrote 5 steps to steps.toml. It passes on a fresh desktop.\n", result.stderr
    assert 'click = { role = "push-button", name = "Sort Ascending" }' in (tmp_path / "steps.toml").read_text()
    with spiderdesk.Episode(Suite().load("calc/sort-stock"), screen=(1600, 900)) as episode:
        play(episode.desktop, read_steps(tmp_path / "steps.toml"), 30)
        assert episode.grade(gave_up=False).passed
