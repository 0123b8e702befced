"""pyautogui code as typed actions, where it is no more than a list of calls with plain values."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from spiderdesk.actions import Action, Click, Drag, Move, Press, Python, Scroll, Wait, Write
from spiderdesk.actions.aim import Point, named, unmarked
from spiderdesk.actions.fences import syntax_tree

_PACE = ("duration", "interval")


def _click(x: Any = None, y: Any = None, clicks: int = 1, button: Any = "left") -> list[Action]:
    return [Click(x, y, button=button, count=clicks)]


def _press(keys: str | list[str], presses: int = 1) -> list[Action]:
    return [Press((key,)) for key in ([keys] if isinstance(keys, str) else keys) * min(presses, 1000)]


_CALLS: dict[str, Callable[..., list[Action]]] = {
    **dict.fromkeys(("click", "leftClick"), _click),
    "doubleClick": lambda x=None, y=None: _click(x, y, 2),
    "tripleClick": lambda x=None, y=None: _click(x, y, 3),
    "rightClick": lambda x=None, y=None: _click(x, y, button="right"),
    "moveTo": lambda x, y: [Move(x, y)],
    "dragTo": lambda x, y: [Drag(x, y)],
    "scroll": lambda clicks, x=None, y=None: [Scroll(x, y, up=clicks)],
    **dict.fromkeys(("write", "typewrite"), lambda text: [Write(text)] if isinstance(text, str) else _press(text)),
    "press": _press,
    "hotkey": lambda *keys: [Press(keys)],
    "sleep": lambda seconds: [Wait(seconds)],
}


def actions_in(code: str, marks: Sequence[Point]) -> list[Action]:
    """Any other code stays one action, which has its marks' positions in it."""
    points = named(marks)
    try:
        if tree := syntax_tree(code):
            return [action for statement in tree.body for action in _statement(statement, points)]
    except (ValueError, TypeError):
        pass
    return [unmarked(Python(code), marks)]


def _statement(statement: ast.stmt, points: dict[str, Point]) -> list[Action]:
    match statement:
        case ast.Import(names) if {each.asname or each.name for each in names} <= {"pyautogui", "time"}:
            return []
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("pyautogui" | "time"), name), given, keywords)) if name in _CALLS:
            values = [value for each in given for value in _values(each, points)]
            options = {str(each.arg): ast.literal_eval(each.value) for each in keywords if each.arg not in _PACE}
            return _CALLS[name](*values, **options)
    raise ValueError("it is no plain call")


def _values(node: ast.expr, points: dict[str, Point]) -> list[Any]:
    inner = node.value if isinstance(node, ast.Starred) else node
    value = points[inner.id] if isinstance(inner, ast.Name) and inner.id in points else ast.literal_eval(inner)
    return list(value) if isinstance(value, tuple) or inner is not node else [value]
