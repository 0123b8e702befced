"""One task, which was written for the screen, solved in each track by the paper agent and a scripted model."""

import json
import re

import pytest
from support.helpers import cli, read_turns
from support.model_server import ModelServer

from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.paper.prompt import system_prompt
from spiderdesk.runs.folder import RunFolder
from spiderdesk.tasks.suite import Suite

TASK = Suite().load("calc/sort-stock")
SORT = f"""```bash
python - <<'END'
import openpyxl
path = "/home/user/Documents/stock.xlsx"
sheet = openpyxl.load_workbook(path).active
header, *rows = sheet.values
rows.sort(key=lambda row: row[header.index({TASK.column!r})], reverse={TASK.descending})
for cells, values in zip(sheet.iter_rows(min_row=2), rows):
    for cell, value in zip(cells, values):
        cell.value = value
FREEZE
sheet.parent.save(path)
END
```"""


def clicking(pattern, then=""):
    def reply(request):
        mark = re.search(rf"^(\d+)\t.*{pattern}", request.text.rpartition("The screen at turn")[2], re.MULTILINE)[1]
        return f"```python\npyautogui.click(index_{mark})\n{then}\n```"

    return reply


def going_to(cell):
    return f"```python\npyautogui.hotkey('ctrl', 'shift', 'f5')\npyautogui.write('{cell}\\n')\n```"


SAVE = "pyautogui.hotkey('ctrl', 's')"
FREEZE = [going_to("A2"), clicking("Freeze Rows and Columns", SAVE), "DONE"]
COLUMN = "ABCDEFGHIJ"[list(TASK.ranked[0]).index(TASK.column)]
SCRIPTS = {
    "gui": [
        "```python\nprint(open('Documents/stock.xlsx', 'rb').read(2))\n```\n```bash\nls\n```",
        going_to(f"{COLUMN}1"),
        clicking("Sort Descending" if TASK.descending else "Sort Ascending"),
        *FREEZE,
    ],
    "hybrid": [
        going_to("A2"),
        clicking("Freeze Rows and Columns", SAVE),
        SORT.replace("FREEZE", ""),
        "DONE",
    ],
    "shell": ["```bash\nls ~/Documents\n```", SORT.replace("FREEZE", "sheet.freeze_panes = 'A2'"), "DONE"],
}


@pytest.mark.parametrize(("track", "counts"), [("gui", (4, 0)), ("hybrid", (2, 1)), ("shell", (0, 2))])
def test_the_same_task_is_solved_in_each_track(tmp_path, track, counts):
    screen = ["--screen", "1600x900"] * (track != "shell")
    with ModelServer(SCRIPTS[track]) as server:
        model = ["--agent", "paper", "--model", "openai:gpt-4o", "--base-url", server.url()]
        ended = cli("run", TASK.id, "--track", track, *screen, *model, "--out", tmp_path)
    run = RunFolder(tmp_path)
    (result,) = run.results()
    assert (result.status, run.record["track"]) == ("passed", track), ended.stdout + ended.stderr
    assert (result.gui_actions, result.code_actions) == counts
    folder, asked = run.episode_folder(result.key), server.requests[1].text
    assert json.loads((folder / "episode.json").read_text())["spec"]["track"] == track
    assert ("1600 by 900" in asked) == bool(list(folder.glob("*.png"))) == (track != "shell")
    if track == "gui":
        assert "PermissionError" in asked and "only Python is run" in asked
    if track == "shell":
        assert "had this open: /home/user/Documents/stock.xlsx" in asked and "printed:\nstock.xlsx" in asked
        assert read_turns(folder)[0]["results"] == [
            {"ok": True, "error": None, "output": "stock.xlsx\n", "exit_status": 0}
        ]


@pytest.mark.parametrize(
    ("options", "offered"),
    [
        ({}, {"pyautogui"}),
        ({"track": "gui"}, {"pyautogui", "cannot touch files"}),
        ({"track": "gui", "action_space": "json"}, {"TYPING"}),
        ({"track": "hybrid"}, {"pyautogui", "```bash", "45 seconds"}),
        ({"track": "hybrid", "action_space": "json"}, {"TYPING", "SHELL", "45 seconds"}),
        ({"track": "shell"}, {"```bash", "45 seconds"}),
    ],
)
def test_a_prompt_offers_what_its_track_has_and_no_more(options, offered):
    prompt = system_prompt(AgentOptions(shell_timeout=45, **options))
    everything = {"pyautogui", "cannot touch files", "TYPING", "SHELL", "```bash", "45 seconds"}
    assert {each for each in everything if each in prompt} == offered
