"""Replies whose actions are the paper's JSON dictionaries. Each function is one `action_type`."""

import inspect
import json
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, validate_call

from spiderdesk.actions import fences, prose, types
from spiderdesk.actions.types import WORDS, Action, Button, Invalid


def _whole(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return round(value) if isinstance(value, float) and abs(value) < 1e9 else value


_Number = Annotated[int, BeforeValidator(_whole)]
_NO_ACTION = "the reply holds no action; put a JSON dictionary in a ```json block, or answer WAIT, DONE or FAIL"
_START_OF_ACTION = re.compile(r"""(\[\s*)?\{\s*["']""")

ACTION_TYPES: dict[str, Callable[..., Action]] = {}


def _action_type(function: Callable[..., Action]) -> Callable[..., Action]:
    ACTION_TYPES[function.__name__.upper()] = validate_call(function)
    return function


@_action_type
def move_to(x: _Number | None = None, y: _Number | None = None, index: _Number | None = None) -> Action:
    """Move the pointer."""
    return types.Move(x, y, index)


@_action_type
def click(
    x: _Number | None = None,
    y: _Number | None = None,
    index: _Number | None = None,
    button: Button = "left",
    num_clicks: Annotated[_Number, Field(ge=1, le=3)] = 1,
) -> Action:
    """Click the left, middle or right button 1 to 3 times, at the point or else where the pointer is."""
    return types.Click(x, y, index, button, num_clicks)


@_action_type
def right_click(x: _Number | None = None, y: _Number | None = None, index: _Number | None = None) -> Action:
    """Click the right button."""
    return types.Click(x, y, index, button="right")


@_action_type
def double_click(x: _Number | None = None, y: _Number | None = None, index: _Number | None = None) -> Action:
    """Click the left button twice."""
    return types.Click(x, y, index, count=2)


@_action_type
def drag_to(x: _Number | None = None, y: _Number | None = None, index: _Number | None = None) -> Action:
    """Drag with the left button from where the pointer is to the point."""
    return types.Drag(x, y, index)


@_action_type
def mouse_down(button: Button = "left") -> Action:
    """Press a mouse button and keep it down."""
    return types.MouseDown(button)


@_action_type
def mouse_up(button: Button = "left") -> Action:
    """Release a mouse button."""
    return types.MouseUp(button)


@_action_type
def scroll(clicks: _Number) -> Action:
    """Turn the wheel where the pointer is. Positive is up."""
    return types.Scroll(up=clicks)


@_action_type
def typing(text: str) -> Action:
    """Type the text. A newline presses Enter."""
    return types.Write(text)


@_action_type
def press(key: str) -> Action:
    """Press and release one key, such as "enter"."""
    return types.Press((key,))


@_action_type
def key_down(key: str) -> Action:
    """Press a key and keep it down."""
    return types.KeyDown(key)


@_action_type
def key_up(key: str) -> Action:
    """Release a key."""
    return types.KeyUp(key)


@_action_type
def hotkey(keys: Annotated[list[str], Field(min_length=1)]) -> Action:
    """Press a list of keys together, such as ["ctrl", "s"]."""
    return types.Press(tuple(keys))


@validate_call
def _shell(command: str, timeout: float | None = None) -> Action:
    """Run a command in one lasting bash. `timeout` is in seconds."""
    return types.Shell(command, timeout)


_WITH_SHELL: dict[str, Callable[..., Action]] = {**ACTION_TYPES, "SHELL": _shell}


def reference(marks: bool, with_shell: bool = False) -> str:
    """One line an action type, for a prompt. `index` is offered only where the agent sees marks."""
    lines = []
    for name, function in (_WITH_SHELL if with_shell else ACTION_TYPES).items():
        parameters = [each for each in inspect.signature(function).parameters.values() if marks or each.name != "index"]
        listed = ", ".join(each.name + ("" if each.default is each.empty else "?") for each in parameters)
        lines.append(f"- {name}({listed}): {function.__doc__}")
    return "\n".join(lines)


def parse(reply: str) -> list[Action]:
    parts = [fences.Part(reply, "")] if _is_json(reply) else list(fences.split(reply, _is_json))
    has_blocks = any(part.language is not None for part in parts)
    actions: list[Action] = []
    for part in parts:
        if part.language is None and (has_blocks or "action_type" not in part.text):
            actions += prose.actions_in(part.text)
        else:
            actions += list(_actions_in(part.text)) or [Invalid(part.text, _NO_ACTION)]
    return actions or [Invalid(reply, _NO_ACTION)]


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return fences.word_on(text) in WORDS
    return True


def _actions_in(text: str) -> Iterator[Action]:
    """Dictionaries and lists of them, one after another. Nothing after broken JSON is trusted."""
    position = 0
    first_list = re.match(r"\s*\[", text)
    while found := (first_list if position == 0 else None) or _START_OF_ACTION.search(text, position):
        yield from prose.actions_in(text[position : found.start()])
        start = found.end() - 1 if found is first_list else found.start()
        try:
            value, position = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield Invalid(text[start:], f"the JSON is broken: {error}")
            return
        yield from map(_from_value, value if isinstance(value, list) else [value])
    yield from prose.actions_in(text[position:])


def _from_value(value: Any) -> Action:
    fields = dict(value) if isinstance(value, dict) else {"action_type": value}
    name, nested = fields.pop("action_type", None), fields.pop("parameters", None) or {}
    if not isinstance(name, str) or not isinstance(nested, dict):
        return Invalid(
            json.dumps(value), "an action is a dictionary with `action_type` and a dictionary of `parameters`"
        )
    if name.upper() in WORDS:
        return WORDS[name.upper()]
    if name.upper() not in _WITH_SHELL:
        return Invalid(
            json.dumps(value), f"unknown action_type {name[:40]!r}; use {', '.join([*ACTION_TYPES, *WORDS])}"
        )
    try:
        return _WITH_SHELL[name.upper()](**{**fields, **nested})
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))[:40]}: {fault['msg']}" for fault in error.errors()[:3]]
        return Invalid(json.dumps(value), f"{name} has wrong parameters. {'; '.join(faults)}")
