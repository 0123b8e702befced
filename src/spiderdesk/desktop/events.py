"""Turns a typed action into the input events that the guest performs."""

from collections.abc import Sequence
from typing import Any

from spiderdesk.actions import types
from spiderdesk.desktop.screen import Screen

MAX_TYPED_CHARACTERS = 20_000

Point = tuple[int, int]


def events_for(action: types.Action, marks: Sequence[Point], screen: Screen) -> list[list[Any]]:
    """Raises ValueError, with words meant for the agent, if the action cannot be done."""
    point = _point_of(action, marks, screen) if isinstance(action, types.Pointed) else None
    go = [["move", *point]] if point else []
    match action:
        case types.Move() | types.Drag() if point is None:
            raise ValueError("this action needs a point: x and y, or a mark")
        case types.Move():
            return go
        case types.Drag() if point:
            return [["button", "left", True], ["move", *point], ["button", "left", False]]
        case types.Click(count=count) if count not in (1, 2, 3):
            raise ValueError(f"a click is single, double or triple, not {count} times")
        case types.Click():
            down, up = ([["key", str(key), state] for key in action.holding] for state in (True, False))
            return [*down, ["click", str(action.button), int(action.count), point], *up[::-1]]
        case types.Scroll():
            return [*go, ["scroll", int(action.up), int(action.right)]]
        case types.MouseDown() | types.MouseUp():
            return [["button", str(action.button), isinstance(action, types.MouseDown)]]
        case types.KeyDown() | types.KeyUp():
            return [["key", str(action.key), isinstance(action, types.KeyDown)]]
        case types.Press():
            return [["chord", [action.keys] if isinstance(action.keys, str) else list(map(str, action.keys))]]
        case types.Write(text=text) if not isinstance(text, str):
            raise TypeError(f"Write takes a str, not {type(text).__name__}")
        case types.Write(text=text) if len(text) > MAX_TYPED_CHARACTERS:
            raise ValueError(f"one action types at most {MAX_TYPED_CHARACTERS:,} characters, not {len(text):,}")
        case types.Write():
            return [["write", action.text]]
        case types.Invalid():
            raise ValueError(action.error)
    raise TypeError(f"{action!r:.80} is not an action; `parse_actions` turns a reply's text into actions")


def _point_of(action: types.Pointed, marks: Sequence[Point], screen: Screen) -> Point | None:
    if action.mark is not None:
        if not 1 <= action.mark <= len(marks):
            raise ValueError(f"there is no mark {action.mark}; the last observation had {len(marks)}")
        return marks[action.mark - 1]
    if action.x is None and action.y is None:
        return None
    if action.x is None or action.y is None:
        raise ValueError("a point needs both x and y")
    if not (0 <= action.x < screen.width and 0 <= action.y < screen.height):
        raise ValueError(f"({action.x}, {action.y}) is off the screen, which is {screen.width} by {screen.height}")
    return int(action.x), int(action.y)
