"""Where actions aim the pointer. Python is read, never run, so a point that code computes is not found."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from spiderdesk.actions.fences import syntax_tree
from spiderdesk.actions.types import Action, Invalid, Pointed, Python

Point = tuple[int, int]
Kind = Literal["click", "drag", "move", "scroll"]

KINDS: dict[str, Kind] = {
    **dict.fromkeys("Click click leftClick rightClick middleClick doubleClick tripleClick".split(), "click"),
    **dict.fromkeys(("Drag", "dragTo", "dragRel", "drag"), "drag"),
    **dict.fromkeys("Move moveTo moveRel move MouseDown mouseDown MouseUp mouseUp".split(), "move"),
    **dict.fromkeys(("Scroll", "scroll", "hscroll", "vscroll"), "scroll"),
}
_RELATIVE = ("move", "moveRel", "drag", "dragRel")
_FARTHEST = 100_000


class Use(NamedTuple):
    name: str
    target: list[object]
    """Empty for where the pointer is."""


def first_aim(actions: Sequence[Action], marks: Sequence[Point]) -> Point | None:
    """The first point that is clicked or moved to."""
    uses = (use for action in actions for use in uses_of(action.as_json(), lambda: named(marks)))
    points = (destination(use, None) for use in uses if KINDS[use.name] in ("click", "move"))
    return next(filter(None, points), None)


def named(marks: Sequence[Point]) -> dict[str, Point]:
    return {f"index_{mark}": point for mark, point in enumerate(marks, 1)}


def unmarked(action: Action, marks: Sequence[Point]) -> Action:
    """With the points that its marks stood for, since one more element on the screen would renumber the rest."""
    points = named(marks)
    if isinstance(action, Pointed) and action.mark is not None and points:
        point = points.get(f"index_{action.mark}")
        return replace(action, x=point[0], y=point[1], mark=None) if point else Invalid("", "there is no such mark")
    if isinstance(action, Python) and (used := sorted(points.keys() & set(re.findall(r"index_\d+", action.code)))):
        return Python("".join(f"{name} = {tuple(points[name])}\n" for name in used) + action.code)
    return action


def destination(use: Use, pointer: Point | None) -> Point | None:
    if not use.target:
        return pointer
    numbers = [round(each) for each in use.target[:2] if isinstance(each, int | float) and abs(each) < _FARTHEST]
    if len(numbers) < 2:
        return None
    if use.name in _RELATIVE:
        return pointer and (pointer[0] + numbers[0], pointer[1] + numbers[1])
    return numbers[0], numbers[1]


def uses_of(action: dict[str, Any], marks: Callable[[], dict[str, Point]]) -> Iterator[Use]:
    kind = str(action.get("kind"))
    if kind == "Python":
        yield from _uses_in_code(str(action.get("code")), marks)
    elif kind in KINDS and "mark" in action:
        yield Use(kind, list(marks().get(f"index_{action['mark']}", [None])))
    elif kind in KINDS:
        yield Use(kind, [action[axis] for axis in "xy" if axis in action])


def _uses_in_code(code: str, marks: Callable[[], dict[str, Point]]) -> Iterator[Use]:
    if not (tree := syntax_tree(code)):
        return
    names: dict[str, list[object]] = {}

    def values(node: ast.expr) -> list[object]:
        """Flat, with None for what cannot be read."""
        match node:
            case ast.Constant(value):
                return [value]
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return [-number]
            case ast.Starred(inner):
                return values(inner)
            case ast.Tuple(items) | ast.List(items):
                return [value for item in items[:2] for value in values(item)][:2]
            case ast.Subscript(ast.Name() as whole, ast.Constant(int(place))):
                return values(whole)[place : place + 1] or [None]
            case ast.Name(name) if name in names:
                return names[name]
            case ast.Name(name) if name.startswith("index_"):
                return list(marks().get(name, [None]))
        return [None]

    steps = [node for node in ast.walk(tree) if isinstance(node, ast.Call | ast.Assign | ast.AugAssign | ast.For)]
    for node in sorted(steps, key=lambda node: (node.lineno, node.col_offset)):
        match node:
            case ast.Assign([ast.Name(name)], value):
                names[name] = values(value)
            case ast.Assign([ast.Tuple([ast.Name(x), ast.Name(y)])], value):
                pair = [*values(value), None, None]
                names |= {x: pair[:1], y: pair[1:2]}
            case ast.AugAssign(target) | ast.For(target):
                names |= {each.id: [None] for each in ast.walk(target) if isinstance(each, ast.Name)}
            case ast.Call(ast.Attribute(ast.Name("pyautogui"), name), arguments, keywords) if name in KINDS:
                given = arguments[1:] if KINDS[name] == "scroll" else arguments
                by_name = [each.value for axis in "xy" for each in keywords if each.arg in (axis, f"{axis}Offset")]
                yield Use(name, [value for each in [*given[:2], *by_name] for value in values(each)])
