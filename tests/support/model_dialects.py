"""How each computer-use model would ask for a click or a text, given only the image that it was sent."""

import json
from collections.abc import Callable
from typing import NamedTuple

from support.model_server import Says


def qwen_says(*calls):
    tagged = (f"<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': call})}\n</tool_call>" for call in calls)
    return Says("\n".join(["Action: the next step.", *tagged]))


def qwen_tags_say(*calls):
    def tagged(call):
        values = {name: value if isinstance(value, str) else json.dumps(value) for name, value in call.items()}
        parameters = "".join(f"<parameter={name}>\n{value}\n</parameter>\n" for name, value in values.items())
        return f"<tool_call>\n<function=computer_use>\n{parameters}</function>\n</tool_call>"

    return Says("\n".join(["Action: the next step.", *map(tagged, calls)]))


def opencua_says(*calls):
    return Says(
        "## Thought:\nIt is time.\n## Action:\nThe next step.\n## Code:\n```python\n" + "\n".join(calls) + "\n```"
    )


def ui_tars_says(*calls):
    return Says("Thought: The next step.\nAction: " + "\n\n".join(calls))


def _calls(*calls):
    return Says(calls=calls)


def _thousandths(size):
    return 1000, 1000


def _as_sent(size):
    return size


def _within_1568(size):
    scale = min(1, 1568 / max(size), (1_150_000 / (size[0] * size[1])) ** 0.5)
    return int(size[0] * scale), int(size[1] * scale)


def _multiples_of_28(size):
    return tuple(round(side / 28) * 28 for side in size)


def _within_1280_patches(size):
    width, height = _multiples_of_28(size)
    over = (size[0] * size[1] / (1280 * 28 * 28)) ** 0.5
    return (width, height) if width * height <= 1280 * 28 * 28 else tuple(int(side / over / 28) * 28 for side in size)


class Speaker(NamedTuple):
    model: str
    grid: Callable
    """From the size of the image that was sent to the size that the model measures it in."""
    says: Callable
    click: Callable
    write: Callable
    wait: dict | str
    done: Says

    def click_at(self, across, down, image):
        """`across` and `down` are fractions of the image."""
        width, height = self.grid(image.size)
        return self.click(int(across * width), int(down * height))


_CLAUDE = (
    _calls,
    lambda x, y: {"action": "left_click", "coordinate": [x, y]},
    lambda text: {"action": "type", "text": text},
    {"action": "wait", "duration": 5},
    Says("It is saved.\nDONE"),
)
_QWEN = (
    qwen_says,
    *_CLAUDE[1:3],
    {"action": "wait", "time": 5},
    qwen_says({"action": "terminate", "status": "success"}),
)
_UI_TARS = (
    ui_tars_says,
    lambda x, y: f"click(start_box='<|box_start|>({x},{y})<|box_end|>')",
    lambda text: "type(content='{}')".format(text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n")),
    "wait()",
    ui_tars_says("finished(content='Saved.')"),
)
SPEAKERS = {
    "claude": Speaker("anthropic:claude-sonnet-4-6", _within_1568, *_CLAUDE),
    "claude-toolset": Speaker("anthropic:claude-opus-5", _as_sent, *_CLAUDE),
    "openai": Speaker(
        "openai:gpt-5.4",
        _as_sent,
        _calls,
        lambda x, y: {"type": "click", "button": "left", "x": x, "y": y},
        lambda text: {"type": "type", "text": text},
        {"type": "wait"},
        Says("The file is saved."),
    ),
    "gemini": Speaker(
        "google:gemini-3-flash-preview",
        _thousandths,
        _calls,
        lambda x, y: {"name": "click", "x": x, "y": y, "intent": "Click it."},
        lambda text: {"name": "type", "text": text},
        {"name": "wait"},
        Says("DONE"),
    ),
    "qwen2.5": Speaker("openai:Qwen/Qwen2.5-VL-7B-Instruct", _within_1280_patches, *_QWEN),
    "qwen3": Speaker("openai:Qwen/Qwen3-VL-8B-Instruct", _thousandths, *_QWEN),
    "qwen3.5": Speaker(
        "openai:Qwen/Qwen3.5-9B",
        _thousandths,
        qwen_tags_say,
        *_QWEN[1:4],
        qwen_tags_say({"action": "terminate", "status": "success"}),
    ),
    "gui-owl": Speaker(
        "openai:mPLUG/GUI-Owl-7B",
        _multiples_of_28,
        qwen_says,
        lambda x, y: {"action": "click", "coordinate": [x, y]},
        *_QWEN[2:],
    ),
    "gui-owl-1.5": Speaker("openai:mPLUG/GUI-Owl-1.5-8B-Instruct", _thousandths, *_QWEN),
    "opencua": Speaker(
        "openai:xlangai/OpenCUA-7B",
        _multiples_of_28,
        opencua_says,
        lambda x, y: f"pyautogui.click(x={x}, y={y})",
        lambda text: f"pyautogui.write(message={text!r})",
        "computer.wait()",
        opencua_says("computer.terminate(status='success')"),
    ),
    "ui-tars": Speaker("openai:ByteDance-Seed/UI-TARS-1.5-7B", _multiples_of_28, *_UI_TARS),
    "ui-tars-1.0": Speaker("openai:ByteDance-Seed/UI-TARS-7B-DPO", _thousandths, *_UI_TARS),
}
