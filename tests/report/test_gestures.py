import pytest
from report.made_runs import add_episode, element, new_run, python, turn

from spiderdesk.actions import (
    Click,
    Drag,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Move,
    Press,
    Python,
    Scroll,
    Shell,
    Write,
    parse_actions,
)
from spiderdesk.report.gestures import gestures_of
from spiderdesk.report.phrasing import as_reply
from spiderdesk.report.stored import select


def gestures(tmp_path, *actions):
    """Of a turn that starts with the pointer at (1, 2), and with mark 1 at (120, 210)."""
    run = new_run(tmp_path / "run", {"a/a": {}})
    files = {"001.elements.json": {"elements": [element("Sort", [100, 200, 40, 20])]}}
    add_episode(run, "a/a", "passed", [turn(Move(1, 2).as_json()), turn(*actions)], files=files)
    return gestures_of(select(run, [])[0])[1]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pyautogui.click(10, 20, 2)", [("click", (10, 20), None)]),
        ("pyautogui.rightClick(y=20.4, x=10)", [("click", (10, 20), None)]),
        ("pyautogui.click(button='right')", [("click", (1, 2), None)]),
        ("pyautogui.doubleClick(*index_1)", [("click", (120, 210), None)]),
        ("pyautogui.click(index_1[0], index_1[1])", [("click", (120, 210), None)]),
        ("x, y = index_1\npyautogui.click(x, y)", [("click", (120, 210), None)]),
        ("pyautogui.moveTo(index_1)\npyautogui.drag(-20, 5)", [("drag", (100, 215), (120, 210))]),
        ("pyautogui.mouseDown(5, 5)\npyautogui.moveTo(9, 9)\npyautogui.mouseUp()", [("drag", (9, 9), (5, 5))]),
        ("pyautogui.scroll(-3, 7, 8)", [("scroll", (7, 8), None)]),
        ("pyautogui.click(index_2)\npyautogui.click()", []),
        ("x = 1\nx += 5\npyautogui.click(x, 3)", []),
        ("pyautogui.click(where())", []),
        ("pyautogui.click(1e999, 3)", []),
        ("pyautogui.click(", []),
    ],
)
def test_points_are_read_from_code_or_left_out(tmp_path, code, expected):
    assert gestures(tmp_path, python(code)) == expected


@pytest.mark.parametrize("as_code", [False, True])
def test_typed_actions_and_their_code_make_the_same_gestures(tmp_path, as_code):
    actions = [Click(mark=1, count=2), Drag(30, 40), Scroll(50, 60, up=-2), MouseDown(), Move(70, 80), MouseUp()]
    if as_code:
        actions = parse_actions(as_reply(actions))
        assert [type(action) for action in actions] == [Python]
    assert gestures(tmp_path, *(action.as_json() for action in actions)) == [
        ("click", (120, 210), None),
        ("drag", (30, 40), (120, 210)),
        ("scroll", (50, 60), None),
        ("drag", (70, 80), (50, 60)),
    ]


def test_commands_move_no_pointer_and_read_back_as_they_were(tmp_path):
    commands = [Shell("pyautogui.click(5, 5)"), Shell("cat > a.md <<'E'\n```python\nx\n```\nE"), Shell("echo `date`")]
    assert gestures(tmp_path, *(each.as_json() for each in commands)) == []
    assert parse_actions(as_reply(commands), track="shell") == commands
    click = Python("pyautogui.click(1, 2)")
    assert parse_actions(as_reply([*commands, Click(1, 2), Click(1, 2)]), track="hybrid") == [*commands, click, click]


def test_keys_become_the_code_that_presses_them():
    actions = [
        Write("it's\n```\né"),
        Press(("ctrl", "s")),
        KeyDown("a"),
        KeyUp("a"),
        Click(3, 4, None, "right", 1, ("alt",)),
    ]
    (code,) = parse_actions(as_reply(actions))
    assert code.code.splitlines() == [
        'pyautogui.write("it\'s\\n```\\né")',
        "pyautogui.hotkey('ctrl', 's')",
        "pyautogui.keyDown('a')",
        "pyautogui.keyUp('a')",
        "pyautogui.keyDown('alt')",
        "pyautogui.click(3, 4, button='right')",
        "pyautogui.keyUp('alt')",
    ]
