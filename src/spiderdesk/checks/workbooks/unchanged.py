"""That a workbook still has what it started with. Opening and saving it in Calc is no change."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from spiderdesk.checks.answer_file import Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import mismatch, require, same_value, shown, validated, verdict
from spiderdesk.checks.workbooks.book import Cell, Sheet, Workbook, read_workbook
from spiderdesk.checks.workbooks.cells import place
from spiderdesk.checks.workbooks.charts import read_charts
from spiderdesk.checks.workbooks.formulas import spelling
from spiderdesk.checks.workbooks.layout import read_layout
from spiderdesk.checks.workbooks.pivots import read_pivots
from spiderdesk.checks.workbooks.ranges import EVERYWHERE, Position, Range, parse_place
from spiderdesk.checks.workbooks.rules import condition, read_conditional_formats, read_validations
from spiderdesk.checks.workbooks.styles import NUMBER_KEYS, Look, first_unlike

Aspect = Literal["formats", "layout", "objects"]


@judged
def compare_workbook_unchanged(
    actual_path: str | Path,
    expected: bytes,
    *,
    sheets: Sequence[str] | None = None,
    may_change: Sequence[str] = (),
    ignore: Sequence[Aspect] = (),
    new_sheets: bool = True,
    new_cells: bool = False,
) -> Comparison:
    """The original's `sheets` (by default all) keep their values, formulas, formats, layout and objects.

    `may_change` names sheets (`"Summary"`) or ranges (`"Sales!E:E"`). `new_cells` lets empty cells be filled.
    Objects are charts, pivot tables, conditional formats and validation; more of them may always be added.
    """
    free = [parse_place(text) for text in validated(may_change, list[str], "may_change")]
    validated(ignore, list[Aspect], "ignore")
    try:
        original = Workbook(validated(expected, bytes))
        names = original.names if sheets is None else validated(sheets, list[str], "sheets")
        freed = [(original.sheet(name), cells) for name, cells in free]
        kept = [sheet for sheet in map(original.sheet, names) if (sheet, EVERYWHERE) not in freed]
    except Unreadable as fault:
        raise ValueError(f"the original workbook does not suit this check: {fault}") from None
    require(kept, "no sheet is left to check")
    book = read_workbook(actual_path)

    def differences() -> Iterator[str]:
        if not new_sheets and (added := [name for name in book.names if not original.has(name)]):
            yield f"expected no new sheets, found {shown(added)}"
        for before in kept:
            after = book.sheet(before.name)
            ranges = [cells for sheet, cells in freed if sheet is before] + pivot_areas(before, after)
            yield from _cell_differences(before, after, ranges, new_cells, "formats" not in ignore)
            if "layout" not in ignore:
                yield from _layout_differences(before, after)
            if "objects" not in ignore:
                remaining = objects_on(after)
                for lost in (each for each in objects_on(before) if each not in remaining):
                    yield f"{before.name}: expected to keep the {lost[0]} {shown(lost[1:])}, found it gone or altered"

    return verdict(next(differences(), None), f"{shown([sheet.name for sheet in kept])} did not change")


def pivot_areas(before: Sheet, after: Sheet) -> list[Range]:
    """Calc lays a pivot table out afresh as it opens the file, so one is kept as an object and not as cells."""
    if not (own := [pivot.area for pivot in read_pivots(before)]):
        return []
    return own + [pivot.area for pivot in read_pivots(after) if pivot.area[:2] in {area[:2] for area in own}]


def filled_outside(free: Sequence[Range], *sheets: Sheet) -> list[Position]:
    filled = {position for sheet in sheets for position, cell in sheet.cells.items() if cell.filled}
    return sorted(position for position in filled if not any(cells.contains(position) for cells in free))


def changed_content(before: Sheet, after: Sheet, position: Position) -> tuple[object, object] | None:
    """The cell's old and new content, if they differ. A formula's result is left out, since openpyxl stores none."""
    # Most formulas are as they were written, and spelling one out is slow.
    if (formula := before.cell(position).formula) and formula == after.cell(position).formula:
        return None
    if same_value(_content(after, position), _content(before, position)):
        return None
    old, new = (_content(it, position) if it.cell(position).formula else it.value(position) for it in (before, after))
    return old, new


def lost_formats(old: Cell, new: Cell) -> Look:
    """The properties of its old look that a cell no longer has."""
    if old.look == new.look:
        return {}
    free = set()
    # Calc gives an unformatted formula the number format of its inputs.
    if old.formula and old.look["number"] == "general":
        free.add("number")
    # Calc turns on wrapping in a cell of several lines.
    if isinstance(old.stored, str) and "\n" in old.stored:
        free.add("wrap")
    # A number format that is set on a whole column reaches its heading, where it does not show.
    if isinstance(new.stored, str) and not new.formula:
        free |= set(NUMBER_KEYS)
    if new.look["number"] == "hidden":
        free.discard("number")
    return {key: value for key, value in old.look.items() if key not in free and first_unlike(new.look, {key: value})}


def _cell_differences(before: Sheet, after: Sheet, free: list[Range], new_cells: bool, formats: bool) -> Iterator[str]:
    for position in filled_outside(free, *((before,) if new_cells else (before, after))):
        if sides := changed_content(before, after, position):
            yield mismatch(f"{place(before, position)} changed", *sides)
        new = after.cell(position)
        for key, value in lost_formats(before.cell(position), new).items() if formats else ():
            yield mismatch(f"{place(before, position)} changed its format, {key}", value, new.look.get(key))


def _content(sheet: Sheet, position: Position) -> object:
    cell = sheet.cell(position)
    if cell.formula:
        return ["formula", spelling(cell.formula, position, sheet)]
    return cell.stored if cell.filled else None


def _layout_differences(before: Sheet, after: Sheet) -> Iterator[str]:
    old, new = read_layout(before), read_layout(after)
    for key, value in old.items():
        # A filter's range grows with the data beside and below it.
        if (bool(value) != bool(new[key])) if key == "filter" else (value != new[key]):
            yield mismatch(f"{before.name} changed its layout, {key}", value, new[key])


def objects_on(sheet: Sheet) -> list[list[Any]]:
    """Each object, described by what stays the same when the data under it changes or grows."""
    objects: list[list[Any]] = [
        ["chart", plot.title, [series.kind for series in plot.series]] for plot in read_charts(sheet)
    ]
    objects += [["pivot table", pivot.rows, pivot.columns, pivot.measures] for pivot in read_pivots(sheet)]
    objects += [
        ["conditional format", condition(rule.meaning["when"], rule.origin, rule.origin, sheet)]
        for rule in read_conditional_formats(sheet)
    ]
    return objects + [["validation", rule.origin, rule.meaning["kind"]] for rule in read_validations(sheet)]
