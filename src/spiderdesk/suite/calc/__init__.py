"""What solutions and checks share in Calc."""

import glob
import itertools
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from spiderdesk.actions import Click
from spiderdesk.checks import Comparison, compare_layout, compare_tables, judged
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.layout import Layout
from spiderdesk.checks.workbooks.ranges import column_letters, parse_range
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import GuestError
from spiderdesk.observation import Observation
from spiderdesk.tasks import Rerun, Step, Target, Work, click, press, scroll_to, see, see_gone, write
from spiderdesk.tasks.evidence import RerunFile
from spiderdesk.tasks.steps import Gesture, Look, NotYet

ALL_SHOWN: Layout = {"hidden": False, "hidden_rows": [], "hidden_columns": []}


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


def items(path: str, sheet: str, cells: str, aspect: str = "") -> list[str]:
    """For `may_change`: the content of each cell in a range, or one aspect of its format, such as `bold`."""
    places = (f"{column_letters(column)}/{row}" for row, column in parse_range(cells).positions())
    return [f"{path}/{sheet}/" + (f"formats/{each}/{aspect}" if aspect else f"values/{each}") for each in places]


@judged
def compare_whole_table(path: Path, expected: Sequence[Mapping[str, Any]], **options: Any) -> Comparison:
    """As `compare_tables`, but with no title, blank row, index column or hidden line in the table."""
    if not (same := compare_tables(path, expected, header_first=True, **options)):
        return same
    sheet = read_workbook(path).sheet(options.get("sheet"))
    rows, columns = zip(*(position for position in sheet.cells if sheet.value(position) is not None), strict=True)
    found, wanted = (max(rows) - min(rows), max(columns) - min(columns) + 1), (len(expected), len(expected[0]))
    if found != wanted:
        return Comparison(False, "expected {} rows of {} columns with no gap, found {} of {}".format(*wanted, *found))
    return compare_layout(path, ALL_SHOWN, sheet=options.get("sheet"))


def recalculated(path: str, sheet: str, replacement: bytes) -> RerunFile:
    """The agent's workbook after Calc has recalculated it, with one sheet's values taken from another workbook."""
    command = shlex.join(["swap-values", guest_path(path), sheet, "/tmp/replacement.xlsx"]) + " && " + resaving(path)
    return Rerun(command, [path], {"/tmp/replacement.xlsx": replacement}).file(path)


def rendered(path: str, sheet: str, replacement: bytes, *, refusals: bool = False) -> RerunFile:
    """As `recalculated`, but as a web page, which has the colours that conditional formats give.

    With `refusals`, it has the colour `validation_probe.REFUSED` on each value that its cell's validation would refuse.
    """
    quoted, files = shlex.quote(guest_path(path)), {"/tmp/replacement.xlsx": replacement}
    commands = [f"swap-values {quoted} {shlex.quote(sheet)} /tmp/replacement.xlsx"]
    if refusals:
        files["/tmp/probe.py"] = resources.files("spiderdesk.apps.calc").joinpath("validation_probe.py").read_bytes()
        commands.append(f"/usr/bin/python3 -I /tmp/probe.py {quoted}")
    commands.append(f"soffice --headless --convert-to html --outdir /tmp/page {quoted}")
    page = f"/tmp/page/{posixpath.splitext(posixpath.basename(path))[0]}.html"
    return Rerun(" && ".join(commands), [path], files).file(page)


def backgrounds(page: Path, sheet: str) -> list[list[str]]:
    """Each cell's colour on a `rendered` page, row by row."""
    return [[_background(cell) for cell in row] for row in _cells(page, sheet)]


def illegible_rows(page: Path, sheet: str) -> list[int]:
    """Those in which a cell's text is about as bright as its background. Calc suits an automatic colour to it."""

    def is_illegible(cell: str) -> bool:
        color = re.search(r'<font[^<>]* color="#(\w{6})', cell)
        return color is not None and abs(_brightness(color[1]) - _brightness(_background(cell))) < 30

    return [number for number, row in enumerate(_cells(page, sheet), 1) if any(map(is_illegible, row))]


def _cells(page: Path, sheet: str) -> list[list[str]]:
    """Calc names the sheets only if there are several."""
    table = read_text(page).rpartition(f"<em>{sheet}</em>")[2].partition("</table>")[0]
    return [row.split("<td")[1:] for row in table.split("<tr")[1:]]


def _background(cell: str) -> str:
    return cell.partition(">")[0].partition('bgcolor="#')[2][:6] or "FFFFFF"


def _brightness(color: str) -> float:
    return sum(share * value for share, value in zip((0.3, 0.59, 0.11), bytes.fromhex(color), strict=True))


def write_as_calc(desktop: Desktop, path: str, data: bytes) -> None:
    """Write a workbook as Calc would save it, with its formulas calculated. For near misses and alternatives."""
    desktop.write(path, data)
    if (result := desktop.run(resaving(path), timeout=180)).returncode:
        raise GuestError(f"Calc could not save {path}: {result.stderr[-500:]}")


def resaving(path: str) -> str:
    """The command that has Calc save a workbook again. It has a copy of the profile, so no open Calc is asked."""
    quoted, name = shlex.quote(guest_path(path)), shlex.quote(posixpath.basename(path))
    convert = (
        f"soffice -env:UserInstallation=file:///tmp/profile --headless --convert-to xlsx --outdir /tmp/saved {quoted}"
    )
    return f"cp -rT /opt/calc/home/.config/libreoffice/4 /tmp/profile && {convert} && mv /tmp/saved/{name} {quoted}"
