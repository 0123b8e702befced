"""Each dialect's actions, keys and units."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.model_dialects import SPEAKERS, qwen_says
from support.model_server import Says

from spiderdesk.actions import (
    ActionResult,
    Click,
    Done,
    Drag,
    Fail,
    Invalid,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseUp,
    Move,
    Press,
    Scroll,
    Wait,
    Write,
)
from spiderdesk.agents.computer_use import qwen, ui_tars
from spiderdesk.agents.computer_use.controls import Controls, chord
from spiderdesk.agents.computer_use.frame import in_pixels
from spiderdesk.desktop.screen import DEFAULT_SCREEN

CLAUDE = [
    (
        {"action": "triple_click", "coordinate": [9, 8], "text": "ctrl+shift"},
        [Click(9, 8, count=3, holding=("ctrl", "shift"))],
    ),
    ({"action": "right_click"}, [Click(button="right")]),
    ({"action": "left_click_drag", "start_coordinate": [1, 2], "coordinate": [3, 4]}, [Move(1, 2), Drag(3, 4)]),
    ({"action": "left_mouse_down"}, [MouseDown()]),
    ({"action": "left_mouse_up"}, [MouseUp()]),
    ({"action": "scroll", "coordinate": [5, 6], "scroll_direction": "down", "scroll_amount": 7}, [Scroll(5, 6, up=-7)]),
    (
        {"action": "scroll", "scroll_direction": "left", "scroll_amount": 2, "text": "ctrl"},
        [KeyDown("ctrl"), Scroll(right=-2), KeyUp("ctrl")],
    ),
    ({"action": "key", "text": "ctrl+Page_Down Return"}, [Press(("ctrl", "pagedown")), Press(("enter",))]),
    ({"action": "key", "text": "super+exclam", "repeat": 2}, [Press(("win", "!"))] * 2),
    ({"action": "hold_key", "text": "shift", "duration": 2}, [KeyDown("shift"), Wait(2), KeyUp("shift")]),
    ({"action": "wait", "duration": 3}, [Wait(3)]),
    ({"action": "screenshot"}, []),
]
OPENAI = [
    (
        {"type": "click", "button": "wheel", "x": 0, "y": 0, "keys": ["CONTROL"]},
        [Click(0, 0, button="middle", holding=("ctrl",))],
    ),
    ({"type": "click", "button": "back", "x": 0, "y": 0}, [Press(("browserback",))]),
    ({"type": "double_click", "x": 100, "y": 200}, [Click(120, 240, count=2)]),
    ({"type": "move", "x": 100, "y": 200}, [Move(120, 240)]),
    (
        {"type": "drag", "path": [{"x": 0, "y": 0}, {"x": 100, "y": 0}, {"x": 100, "y": 100}]},
        [Move(0, 0), MouseDown(), Move(120, 0), Move(120, 120), MouseUp()],
    ),
    (
        {"type": "scroll", "x": 0, "y": 0, "scroll_x": -10, "scroll_y": 570},
        [Scroll(0, 0, right=-1), Scroll(0, 0, up=-5)],
    ),
    ({"type": "keypress", "keys": ["CTRL", "SHIFT", "ARROWDOWN"]}, [Press(("ctrl", "shift", "down"))]),
    ({"type": "keypress", "keys": ["CMD", "S"]}, [Press(("win", "s"))]),
    ({"type": "wait"}, [Wait()]),
    ({"type": "double_click", "x": 0, "y": 0, "keys": ["SHIFT"]}, [Click(0, 0, count=2, holding=("shift",))]),
    (
        {"type": "scroll", "x": 0, "y": 0, "scroll_x": 0, "scroll_y": 114, "keys": ["CTRL"]},
        [KeyDown("ctrl"), Scroll(0, 0, up=-1), KeyUp("ctrl")],
    ),
    (
        {"type": "drag", "path": [{"x": 0, "y": 0}, {"x": 100, "y": 0}], "keys": ["CTRL"]},
        [Move(0, 0), KeyDown("ctrl"), Drag(120, 0), KeyUp("ctrl")],
    ),
]
GEMINI = [
    ({"name": "right_click", "x": 500, "y": 500}, [Click(960, 540, button="right")]),
    (
        {"name": "drag_and_drop", "start_x": 0, "start_y": 0, "end_x": 1000, "end_y": 1000},
        [Move(0, 0), Drag(1919, 1079)],
    ),
    ({"name": "scroll", "x": 0, "y": 0, "direction": "up", "magnitude_in_wheel_clicks": 4}, [Scroll(0, 0, up=4)]),
    ({"name": "type", "text": "ls", "press_enter": True}, [Write("ls"), Press(("enter",))]),
    ({"name": "hotkey", "keys": ["Control", "Alt_L", "t"]}, [Press(("ctrl", "alt", "t"))]),
    ({"name": "press_key", "key": "Control+ArrowLeft"}, [Press(("ctrl", "left"))]),
    ({"name": "key_down", "key": "Shift_L"}, []),
    ({"name": "click", "x": 0, "y": 0}, [Click(0, 0, holding=("shift",))]),
    (
        {"name": "mouse_down", "x": 0, "y": 0},
        [KeyDown("shift"), Move(0, 0), KeyUp("shift"), KeyDown("shift"), MouseDown(), KeyUp("shift")],
    ),
    ({"name": "triple_click", "x": 0, "y": 0}, [Click(0, 0, count=3, holding=("shift",))]),
]


@pytest.mark.parametrize(("name", "cases"), [("claude-toolset", CLAUDE), ("openai", OPENAI), ("gemini", GEMINI)])
def test_a_vendors_actions(bench, name, cases):
    agent = bench([Says(calls=[call for call, _ in cases])], SPEAKERS[name].model, "computer-use")
    assert agent.act().actions == [action for _, actions in cases for action in actions]


@pytest.mark.parametrize(
    ("name", "call", "error"),
    [
        ("claude", {"action": "bash", "command": "ls"}, "unknown or malformed action"),
        ("claude", {"action": "left_click", "coordinate": "middle"}, "wrong parameters: ['coordinate']"),
        ("claude", {"action": "key", "text": "Hyperspace"}, "unknown key"),
        ("claude", {"action": "key", "text": "Down", "repeat": 10**9}, "less than or equal to 200"),
        ("claude", {"action": "zoom", "region": [50, 50, 10, 10]}, "a region is"),
        ("openai", {"type": "keypress", "keys": []}, "at least 1 item"),
        ("gemini", {"name": "open_web_browser"}, "no whole action of the computer tool"),
        ("gemini", {"name": "scroll", "x": 1, "y": 1, "direction": "in"}, "direction"),
    ],
)
def test_a_vendors_bad_call_is_an_error_and_the_talk_goes_on(bench, name, call, error):
    agent = bench([Says(calls=[call]), "DONE"], SPEAKERS[name].model, "computer-use")
    [action] = agent.act().actions
    assert isinstance(action, Invalid)
    assert error in action.error
    assert agent.act([ActionResult(action.error)]).actions == [Done()]


def parsed(dialect, text):
    controls = Controls(in_pixels()(DEFAULT_SCREEN))
    return [action for actions in dialect.parse(text, controls) for action in actions]


@pytest.mark.parametrize(
    ("call", "actions"),
    [
        ({"action": "double_click", "coordinate": [3.2, 4]}, [Click(3, 4, count=2)]),
        ({"action": "left_click_drag", "coordinate": [3, 4]}, [Drag(3, 4)]),
        ({"action": "mouse_move", "coordinate": [3, 4]}, [Move(3, 4)]),
        ({"action": "key", "keys": ["Control", "S"]}, [Press(("ctrl", "s"))]),
        ({"action": "key", "keys": "ctrl++"}, [Press(("ctrl", "+"))]),
        ({"action": "type", "text": '</tool_call> {"name": 1}\n'}, [Write('</tool_call> {"name": 1}\n')]),
        ({"action": "scroll", "pixels": 5}, [Scroll(up=5)]),
        ({"action": "scroll", "pixels": -500, "coordinate": [3, 4]}, [Scroll(3, 4, up=-5)]),
        ({"action": "hscroll", "pixels": -2}, [Scroll(right=-2)]),
        ({"action": "wait", "time": 2}, [Wait(2)]),
        ({"action": "terminate", "status": "failure"}, [Fail()]),
    ],
)
def test_qwens_actions(call, actions):
    assert parsed(qwen, qwen_says(call).text) == actions
    assert parsed(qwen, json.dumps({"name": "computer_use", "arguments": json.dumps(call)})) == actions


@pytest.mark.parametrize(
    ("call", "actions"),
    [
        ("click(start_box='(30,40)')", [Click(30, 40)]),
        ("left_double(point='<point>30 40</point>')", [Click(30, 40, count=2)]),
        ('right_single(start_box="[20, 30, 40, 50]")', [Click(30, 40, button="right")]),
        ("drag(start_point='<point>1 2</point>', end_point='<point>3 4</point>')", [Move(1, 2), Drag(3, 4)]),
        ("scroll(direction='down', start_box='(30,40)')", [Scroll(30, 40, up=-5)]),
        ("hotkey(key='ctrl shift page down')", [Press(("ctrl", "shift", "pagedown"))]),
        ("hotkey(key='ctrl+,')", [Press(("ctrl", ","))]),
        (r"type(content='  it\'s C:\\new \d+ 東京\n')", [Write("  it's C:\\new \\d+ 東京\n")]),
        ("type(content='print('a')\nAction: f(x)')", [Write("print('a')\nAction: f(x)")]),
        ("type(content='a')\n\nhotkey(key='enter')\nwait()\n```", [Write("a"), Press(("enter",)), Wait()]),
        ("finished()", [Done()]),
        ("call_user()", [Fail()]),
    ],
)
def test_ui_tars_actions(call, actions):
    assert parsed(ui_tars, f"Thought: My next Action: click(nothing).\nAction: {call}") == actions


@pytest.mark.parametrize(
    ("dialect", "reply", "error"),
    [
        (qwen, "I would click.", "holds no action"),
        (qwen, '<tool_call>{"name": "computer_use", "arguments": {"act', "JSON is broken"),
        (qwen, qwen_says({"action": "type"}).text, "lacks an argument"),
        (qwen, qwen_says({"action": "python"}).text, "unknown action 'python'"),
        (ui_tars, "Thought: hmm", "holds no action"),
        (ui_tars, "Action: click(start_box='(3", "no whole call"),
        (ui_tars, "Action: click()", "write a point as"),
        (ui_tars, "Action: __import__('os').system('ls')", "unknown action"),
    ],
)
def test_a_bad_reply_says_what_is_wrong(dialect, reply, error):
    with pytest.raises(ValueError, match=error):
        parsed(dialect, reply)


@pytest.mark.parametrize(
    ("key", "spellings"),
    {
        "enter": "Return ENTER KP_Enter NumpadEnter",
        "esc": "Escape ESC",
        "ctrl": "Control CTRL Control_L ControlLeft",
        "win": "super META Cmd Super_L",
        "down": "Down ARROWDOWN ArrowDown arrow_down",
        "pageup": "Page_Up Prior PAGEUP pgup",
        "backspace": "BackSpace BACKSPACE",
        "a": "a KeyA",
        "5": "5 Digit5 KP_5 NUMPAD5",
        "#": "# numbersign",
        "+": "+ plus",
        "f11": "F11",
    }.items(),
)
def test_key_spellings(key, spellings):
    assert {chord([spelling]) for spelling in spellings.split()} == {(key,)}


VALUES = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3)
FIELDS = st.dictionaries(st.sampled_from(["coordinate", "keys", "text", "pixels", "time", "status"]), VALUES)
PIECES = ["(", ")", "'", '"', "\\", "\n", ",", "9" * 400, "-1", "start_box=", "key=", "content=", "wait()"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from([*qwen._ACTIONS, *ui_tars._ACTIONS]), FIELDS, st.lists(st.sampled_from(PIECES)))
def test_nonsense_raises_only_what_the_agent_reports(name, fields, pieces):
    for dialect, reply in (
        (qwen, qwen_says({"action": name, **fields}).text),
        (ui_tars, f"Action: {name}({''.join(pieces)})"),
    ):
        with contextlib.suppress(ValueError):
            for action in parsed(dialect, reply):
                json.dumps(action.as_json(), allow_nan=False)
