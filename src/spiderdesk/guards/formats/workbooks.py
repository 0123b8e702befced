"""Workbooks, cell by cell. A save by Calc or openpyxl is no change, and nor are panes or the selection.

docs/guards.md lists the items.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.checks.values import shown
from spiderdesk.checks.workbooks.book import Sheet, Workbook, read_workbook
from spiderdesk.checks.workbooks.layout import read_layout
from spiderdesk.checks.workbooks.package import flag
from spiderdesk.checks.workbooks.pivots import read_pivots
from spiderdesk.checks.workbooks.ranges import Position, address, column_letters
from spiderdesk.checks.workbooks.styles import NUMBER_KEYS, Look, first_unlike
from spiderdesk.checks.workbooks.unchanged import changed_content, filled_outside, lost_formats, objects_on, pivot_areas
from spiderdesk.guards.changes import Change, Item, differences
from spiderdesk.guards.damage import Edit
from spiderdesk.guards.formats.sheet_editor import SheetEditor

_OBJECTS = {
    "chart": "charts",
    "pivot table": "pivot tables",
    "conditional format": "conditional formats",
    "validation": "validation",
}
_TAGS = {
    "charts": "drawing",
    "conditional formats": "conditionalFormatting",
    "validation": "dataValidations",
    "merged cells": "mergeCells",
}
_USUAL_WIDTH = 8.7
_HARMLESS = ("charts/*", "pivot tables/*", "filter")


def changes(before: Path, after: Path) -> Iterator[Change]:
    old, new = read_workbook(before), read_workbook(after)
    for name in old.names:
        if new.has(name):
            first, last = old.sheet(name), new.sheet(name)
            yield from (change.under(name) for change in _cell_changes(first, last))
            yield from (change.under(name) for change in _narrowed(first, last))
            yield from differences({name: _state(first)}, {name: _state(last)}, [f"*/{each}" for each in _HARMLESS])
        else:
            yield Change((name,), "removed")
    yield from (Change((name,), "added", harmless=True) for name in new.names if not old.has(name))
    yield from differences({"names": _names(old)}, {"names": _names(new)}, ["names/*"])


def damage(path: Path, original: Path | None) -> Iterator[Edit]:
    book, old, data = read_workbook(path), original and read_workbook(original), path.read_bytes()
    for name in book.names:
        sheet, before = book.sheet(name), old.sheet(name) if old and old.has(name) else None
        editor = SheetEditor(data, sheet)
        for edit in (*_sheet_damage(sheet, editor), *_cell_damage(sheet, before, editor)):
            yield replace(edit, item=(name, *edit.item))


def _cell_changes(before: Sheet, after: Sheet) -> Iterator[Change]:
    new_pivots = [pivot.area for pivot in read_pivots(after)]
    for position in filled_outside(pivot_areas(before, after), before, after):
        old, new = before.cell(position), after.cell(position)
        if not old.filled and any(area.contains(position) for area in new_pivots):
            continue
        if sides := changed_content(before, after, position):
            yield Change(_content_item(before, position), "changed", f"from {shown(sides[0])} to {shown(sides[1])}")
        # A newly filled cell may have any format that lets it be read.
        if new.filled and (old.filled or _is_invisible(new.look)):
            yield from (Change(item, "changed") for item in _format_items(before, after, position))


def _narrowed(before: Sheet, after: Sheet) -> Iterator[Change]:
    """A width is free while all of the column can be read."""
    longest: dict[int, float] = defaultdict(float)
    for position in filled_outside((), after):
        if not after.cell(position).look.get("wrap"):
            longest[position[1]] = max(longest[position[1]], _length(after.value(position)))
    for column, length in sorted(longest.items()):
        old, new = (sheet.widths.get(column, _USUAL_WIDTH) for sheet in (before, after))
        if new < min(old - 1, length * 0.9) and column not in after.hidden_columns:
            yield Change(("widths", column_letters(column)), "changed", "it is now too narrow for what it holds")


def _length(value: object) -> float:
    """Most letters are narrower than the digit that widths count by, so a fitted column is narrower than its text."""
    if isinstance(value, str):
        return len(value) * 0.85
    if isinstance(value, datetime):
        return len("2025-12-31")
    return len(f"{value:.2f}" if isinstance(value, float) else str(value))


def _is_invisible(look: Look) -> bool:
    return bool(look["number"] == "hidden" or look["color"] == (look.get("fill") or "FFFFFF"))


def _content_item(before: Sheet | None, position: Position) -> Item:
    """The row just under the data counts as part of it, since what is put there joins the table."""
    beyond = before and not before.used._replace(bottom=before.used.bottom + 1).contains(position)
    return "new cells" if beyond else "values", column_letters(position[1]), str(position[0])


def _format_items(before: Sheet, after: Sheet, position: Position) -> list[Item]:
    new = after.cell(position)
    aspects = {"number" if key in NUMBER_KEYS else key for key in lost_formats(before.cell(position), new)}
    if aspects and not first_unlike(new.look, before.book.styles.cells[0]):
        aspects = {"cleared"}
    return [("formats", column_letters(position[1]), str(position[0]), aspect) for aspect in sorted(aspects)]


def _state(sheet: Sheet) -> dict[str, Any]:
    layout = read_layout(sheet)
    state: dict[str, Any] = {
        "hidden": layout["hidden"],
        "protected": flag(sheet.xml.find("sheetProtection"), "sheet"),
        "hidden rows": dict.fromkeys(layout["hidden_rows"], True),
        "hidden columns": dict.fromkeys(layout["hidden_columns"], True),
        "merged cells": dict.fromkeys(layout["merged"], True),
        **({"filter": True} if layout["filter"] else {}),
        **{group: {} for group in _OBJECTS.values()},
    }
    for kind, *facts in objects_on(sheet):
        label = address(facts[0]) if kind == "validation" else shown(facts[0]).strip("'") or "untitled"
        group = state[_OBJECTS[kind]]
        # A second chart of the same title is an addition, and no change to the first.
        group[f"{label} {len(group)}" if label in group else label] = facts
    return state


def _names(book: Workbook) -> dict[str, str]:
    """Programs keep filters and print areas in names of their own, and quote a sheet's name as they like."""
    return {name: text.replace("'", "") for name, text in book.defined.items() if not name.startswith("_xlnm")}


def _sheet_damage(sheet: Sheet, editor: SheetEditor) -> Iterator[Edit]:
    state = _state(sheet)
    if len(sheet.book.names) > 1:
        yield Edit("the sheet is deleted", (), editor.deleted, removes=True)
        if not state["hidden"]:
            yield Edit("the sheet is hidden", ("hidden",), editor.hidden, removes=True)
    for group, tag in _TAGS.items():
        if state[group]:
            yield Edit(
                f"the sheet loses its {group}", (group, next(iter(state[group]))), partial(editor.without, tag), True
            )
    for label in list(state["pivot tables"])[:1]:
        yield Edit("the sheet loses its pivot tables", ("pivot tables", label), editor.without_pivots, removes=True)
    if not (filled := filled_outside((), sheet)):
        return
    yield Edit("the sheet is emptied", (), partial(editor.without, "row"), removes=True)
    for row in [row for row, _ in filled if row not in sheet.hidden_rows][-1:]:
        yield Edit("a row is hidden", ("hidden rows", str(row)), partial(editor.with_row_hidden, row))
    for column in [column for _, column in filled if column not in sheet.hidden_columns][-1:]:
        item = ("hidden columns", column_letters(column))
        yield Edit("a column is hidden", item, partial(editor.with_column_hidden, column))


def _cell_damage(sheet: Sheet, before: Sheet | None, editor: SheetEditor) -> Iterator[Edit]:
    """In each column, to its last cell and to the last one that the reference changed."""
    filled = filled_outside([pivot.area for pivot in read_pivots(sheet)], sheet)
    changed = [position for position in filled if before and changed_content(before, sheet, position)]
    for position in sorted({each for some in (filled, changed) for each in _last_of_each_column(some)}):
        cell, item = sheet.cell(position), _content_item(before, position)
        with_value = partial(partial, editor.with_value, position)
        other = cell.stored + 1 if isinstance(cell.stored, float) else "stray"
        yield Edit("a cell's value is changed", item, with_value(other))
        yield Edit("a cell is emptied", item, with_value(None), removes=True)
        if cell.formula:
            yield Edit("a formula is replaced by its value", item, with_value(cell.stored), only_if_kept=True)
        if before and before.cell(position).filled and cell.look["color"] != "FFFFFF":
            item = ("formats", *item[1:], "color")
            yield Edit("a cell's text is made white", item, partial(editor.with_white_text, position))
    if before:
        kept = [position for position in filled if before.cell(position).filled]
        for position in _last_of_each_column([each for each in kept if _format_items(before, sheet, each)]):
            item = _format_items(before, sheet, position)[0]
            if item[-1] != "cleared":
                cleared = partial(editor.with_no_format, position)
                yield Edit("a cell's new format is cleared", item, cleared, removes=True)


def _last_of_each_column(positions: list[Position]) -> list[Position]:
    return list({position[1]: position for position in positions}.values())
