"""How a sheet is laid out: its place in the workbook, frozen panes, merges, hidden lines and its filter."""

from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

from spiderdesk.checks.answer_file import judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import mismatch, require, validated, verdict
from spiderdesk.checks.workbooks.book import Sheet, read_workbook
from spiderdesk.checks.workbooks.package import reads_xml, setting
from spiderdesk.checks.workbooks.ranges import column_letters, parse_range


class Layout(TypedDict, total=False):
    """What is left out is not checked. Rows and columns past the last filled cell are not counted as hidden."""

    sheets: list[str]
    hidden: bool
    frozen_rows: int
    frozen_columns: int
    merged: list[str]
    hidden_rows: list[int]
    hidden_columns: list[str]
    filter: str | None
    filtered_columns: list[str]


@judged
def compare_layout(actual_path: str | Path, expected: Layout, *, sheet: str | None = None) -> Comparison:
    """A sheet has this layout. What a filter lets through is judged by `hidden_rows`, however it was phrased."""
    wanted = validated(expected, Layout)
    require(wanted, "expected is empty")
    if "merged" in wanted:
        wanted["merged"] = [str(parse_range(cells)) for cells in wanted["merged"]]
    if wanted.get("filter") is not None:
        wanted["filter"] = str(parse_range(wanted["filter"]))
    found_sheet = read_workbook(actual_path).sheet(sheet)
    found = read_layout(found_sheet) | {"sheets": found_sheet.book.names}
    for key, value in wanted.items():
        unordered = isinstance(value, list) and key != "sheets"
        if (set(found[key]) != set(value)) if unordered else (found[key] != value):
            return verdict(mismatch(key, value, found[key]), "")
    return Comparison(True, "the sheet has the expected layout")


@reads_xml
def read_layout(sheet: Sheet) -> dict[str, Any]:
    pane = sheet.xml.find("sheetViews/sheetView/pane")
    frozen = pane.attrib if pane is not None and pane.get("state", "").startswith("frozen") else {}
    # What is frozen starts where the sheet was scrolled to, so the lines before that stay out of view.
    corner = parse_range(setting(sheet.xml, "sheetViews/sheetView", "A1", "topLeftCell"))
    rows, columns = (int(float(frozen.get(split, 0))) for split in ("ySplit", "xSplit"))
    filters = [each for holder in (sheet.xml, *sheet.tables) for each in holder.findall("autoFilter")]
    filtered = parse_range(filters[0].attrib["ref"]) if filters else None
    conditions = [int(column.attrib["colId"]) for column in filters[0].findall("filterColumn")] if filters else []
    if any(not 0 <= offset < 16_384 for offset in conditions):
        raise ValueError("a filter names a column outside the sheet")
    return {
        "hidden": sheet.name in sheet.book.hidden,
        "frozen_rows": rows and rows + corner.top - 1,
        "frozen_columns": columns and columns + corner.left - 1,
        "merged": sorted(str(parse_range(merge.attrib["ref"])) for merge in sheet.xml.iterfind("mergeCells/mergeCell")),
        "hidden_rows": sorted(row for row in sheet.hidden_rows if row <= sheet.used.bottom),
        "hidden_columns": [column_letters(each) for each in sorted(sheet.hidden_columns) if each <= sheet.used.right],
        # A filter set on whole columns covers the same data.
        "filter": filtered and str(filtered.overlap(sheet.used)),
        "filtered_columns": [column_letters(filtered.left + offset) for offset in conditions] if filtered else [],
    }
