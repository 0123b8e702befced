"""Saved workbooks off screen: Calc recalculates and renders them, and checks read them."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, compare_layout, compare_tables, judged
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.layout import Layout
from spiderdesk.checks.workbooks.ranges import column_letters, parse_range
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import GuestError
from spiderdesk.tasks import Rerun
from spiderdesk.tasks.evidence import RerunFile

ALL_SHOWN: Layout = {"hidden": False, "hidden_rows": [], "hidden_columns": []}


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
