"""What solutions share in the chart editor."""

import glob

from spiderdesk.observation import Box, Observation
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.neighbours import after, carry, hit, later, reach, spot
from spiderdesk.suite.superset import _steps as ui
from spiderdesk.tasks import Step, Target, click, see, see_gone, write
from spiderdesk.tasks.steps import Look

NEW_CHART = "/chart/add"


def start(dataset: str, kind: str) -> list[Step]:
    """On the page NEW_CHART."""
    found = click("push-button", f"{kind} {kind}")
    return [
        Step(f"Choose the dataset {dataset}.", ui.select(Target("combo-box", "Dataset"), dataset)),
        Step(f"Search for {kind}, and click it.", click("entry", "Search all charts"), write(kind), found),
        Step("Click Create new chart.", click("push-button", "Create new chart"), see("entry", "Chart title")),
    ]


def control(name: str, role: str = "*", pattern: str = "*") -> Target:
    return after(Target("push-button", name), role, pattern)


def in_controls(move: Look, up: int = -2) -> Look:
    """A move in the panel of controls, which is scrolled as far as that needs."""
    panel = after(Target("page-tab", "Data*"), "push-button", nth=1)
    return reach(lambda seen: move(_above_the_scroll_bar(seen)), over=panel, up=up)


def _above_the_scroll_bar(seen: Observation) -> Observation:
    """Chromium also lists the controls that lie under it, just above the panel's button."""
    buttons = [each.box for each in seen.elements if each.name in ("Create chart", "Update chart")]
    bars = [Box(button.x - 80, button.y - 34, button.width + 160, 34) for button in buttons]
    return Observation(b"", [each for each in seen.elements if not any(bar.contains(*each.box.center) for bar in bars)])


def drop(column: str, name: str) -> Step:
    """A column or a saved metric, from the left panel."""
    source, place = Target("static", glob.escape(column)), control(name, "static", "Drop *")
    shown = [reach(spot(source), over=Target("image", "drag"), up=-1), in_controls(spot(place))]
    return Step(f"Drag {column} to {name}.", shown, carry(source, place))


def measure(column: str, function: str = "SUM", name: str = "Metrics") -> list[Step]:
    """The editor offers SUM for a number."""
    box = Target("combo-box", "Select aggregate options")
    chosen = [Step(f"Choose {function} as the aggregate.", ui.select(box, function))] if function != "SUM" else []
    return [drop(column, name), *chosen, _accept(f"{function}({column})")]


def keep(column: str, value: Text, sentence: str = "", *, out: bool = False) -> list[Step]:
    """Add a filter that keeps the rows with a value, or keeps them `out`."""
    operator = Step("Choose Not in as the operator.", ui.select(Target("combo-box", "Select operator"), "Not in"))
    chosen = ui.select(Target("combo-box", "Comparator option"), value)
    choice = Step(sentence or f"Choose {value}.", chosen, click("page-tab", "Simple"))
    return [drop(column, "Filters"), *[operator] * out, choice, _accept(lambda: f"{column} *IN ('{now(value)}')")]


def _accept(label: Text) -> Step:
    shown = later(lambda: spot(Target("static", now(label))))
    return Step("Click Save in the pop-up.", click("push-button", "Save"), see_gone("page-tab", "Simple"), shown)


def choose(name: str, option: str) -> Step:
    return Step(f"Choose {option} as {name}.", ui.select(control(name, "combo-box"), option))


def fill(name: str, text: str) -> Step:
    return Step(f"Set {name} to {text}.", ui.type_over(control(name, "entry"), text))


def section(name: str, sentence: str) -> Step:
    """Query is the first of them."""
    return Step(sentence, in_controls(hit(Target("push-button", f"*ed {name}*")), up=20 if name == "Query" else -2))


def save_new(name: str) -> list[Step]:
    return [_open_save_dialog(), ui.fill("Chart name", name), _saved()]


def overwrite() -> list[Step]:
    return [_open_save_dialog(), _saved()]


def _open_save_dialog() -> Step:
    return Step("Click Save at the top.", click("push-button", "save Save"), see("dialog", "Save chart"))


def _saved() -> Step:
    """On a busy host, the notice is gone before the chart has been drawn. The address stays."""
    done = see("entry", "Address and search bar", text="*slice_id=*")
    return Step("Click Save in the dialog.", click("push-button", "Save"), see_gone("dialog"), done)
