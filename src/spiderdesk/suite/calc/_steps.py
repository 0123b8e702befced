"""What solutions share in Calc."""

import glob
import itertools
from collections.abc import Callable

from spiderdesk.actions import Click
from spiderdesk.observation import Observation
from spiderdesk.tasks import Step, Target, Work, click, press, scroll_to, see, see_gone, write
from spiderdesk.tasks.steps import Gesture, Look, NotYet


def select(cells: str) -> Work:
    """Go to a cell or a range through the Name Box."""
    return [press("ctrl+shift+f5"), write(f"{cells}\n")]


def selecting(cells: str) -> Step:
    return Step(f"Select {cells} through the Name Box.", select(cells))


def fill(cells: str, purpose: str, formula: str) -> list[Step]:
    """Give a range one formula, as written for its first cell. `purpose` says what the formula does."""
    sentence = f"Type a formula that {purpose}, and fill the selection with Alt+Enter."
    return [selecting(cells), Step(sentence, write(formula), press("alt+enter"))]


def toolbar(button: str) -> Step:
    return Step(f"Click {button} on the toolbar.", click("*-button", button, window="* - LibreOffice Calc"))


def overwrite(text: str | Callable[[], str]) -> Work:
    """Replace the text of the focused field."""
    return [press("ctrl+a"), write(text)]


def click_beside(label: str, role: str) -> Look:
    """Click the nearest control to the right of a label. Some of Calc's lists and fields are not tied to theirs."""

    def look(seen: Observation) -> Gesture:
        caption = Target("label", label)(seen)
        x, y = caption.box.center
        controls = seen.find_all(role, window=glob.escape(caption.window))
        in_line = [each for each in controls if each.box.x > x and 0 <= y - each.box.y < each.box.height]
        if not in_line:
            raise NotYet(f"a {role} beside {label!r}")
        nearest = min(in_line, key=lambda each: each.box.x)
        return Gesture([Click(*nearest.box.center)], nearest)

    return look


def choose(item: str) -> Step:
    """Click an item of the open drop-down list, which is a window of its own."""
    name, popup = glob.escape(item), "LibreOffice*"
    shown = scroll_to(Target("table-cell", name, window=popup), over=Target("table", window=popup), up=-7)
    return Step(f"Choose {item}.", shown, click("table-cell", name, window=popup), see_gone("table", window=popup))


def pick(label: str, item: str) -> list[Step]:
    """Set the drop-down list beside a label."""
    return [Step(f"Open the {label} list.", click_beside(f"{label}:", "toggle-button")), choose(item)]


def menu(*path: str) -> list[Step]:
    """One step for each level of a menu."""
    opened = [Step(f"Open the {name} menu.", click("menu", name)) for name in path[:-1]]
    return [*opened, Step(f"Choose {path[-1].rstrip('.')}.", click("*menu-item", glob.escape(path[-1])))]


def confirm(dialog: str, sentence: str = "Click OK.") -> Step:
    return Step(sentence, click("push-button", "OK", window=dialog), see_gone(window=dialog))


def show_sheet(name: str) -> Step:
    return Step(f"Click the {name} tab.", click("page-tab", name), see("page-tab", name, state="selected"))


def shown_number(text: str) -> float:
    """Of a cell's text, without its dollar sign, its separators and its per cent sign."""
    return float(text.translate(dict.fromkeys(map(ord, "$,%"))))


def visible_rows(seen: Observation) -> list[list[str]]:
    """The texts of the filled cells on the screen, row by row."""
    cells = [cell for cell in seen.find_all("table-cell") if cell.text]
    return [[cell.text for cell in row] for _, row in itertools.groupby(cells, key=lambda cell: cell.box.y)]


def save() -> Step:
    return Step("Save with Ctrl+S.", press("ctrl+s"))


def save_as(name: str) -> list[Step]:
    """Into the document's own folder. The extension chooses the format."""
    return [
        Step("Open Save As with Ctrl+Shift+S.", press("ctrl+shift+s"), see("text", "Name:", state="focused")),
        Step(f"Enter {name} as the name.", overwrite(f"{name}\n"), see_gone("file-chooser")),
    ]
