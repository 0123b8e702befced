from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import PieChart
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from spiderdesk.checks import Unreadable
from spiderdesk.company import workbook
from spiderdesk.guards.formats import workbooks

CALC = Path(__file__).parents[1] / "checks/calc"
SHEETS = {"Stock": [{"sku": "a", "price": 1.5, "twice": "=B2*2"}, {"sku": "b", "price": 2.5, "twice": "=B3*2"}]}


def changes_by(tmp_path, edit):
    before, after = tmp_path / "before.xlsx", tmp_path / "after.xlsx"
    before.write_bytes(workbook(SHEETS))
    book = openpyxl.load_workbook(before)
    edit(book["Stock"])
    book.save(after)
    return {"/".join(change.item): change.harmless for change in workbooks.changes(before, after)}


@pytest.mark.parametrize(("before", "after"), [("original", "resaved"), ("worked", "reopened")])
def test_a_save_by_calc_is_no_change(before, after):
    assert list(workbooks.changes(CALC / f"{before}.xlsx", CALC / f"{after}.xlsx")) == []


def test_looking_around_is_no_change(tmp_path):
    def look(sheet):
        sheet.column_dimensions["A"].width = 50
        sheet.freeze_panes = "A2"
        sheet["B1"].number_format = sheet["B9"].number_format = "0.0"

    assert changes_by(tmp_path, look) == {}


@pytest.mark.parametrize(
    ("edit", "item", "harmless"),
    [
        (lambda sheet: sheet.cell(3, 2, 9.0), "Stock/values/B/3", False),
        (lambda sheet: sheet.cell(2, 3, 3), "Stock/values/C/2", False),
        (lambda sheet: sheet.append(["c"]), "Stock/values/A/4", False),
        (lambda sheet: sheet.cell(2, 8, "note"), "Stock/new cells/H/2", False),
        (lambda sheet: setattr(sheet["B2"], "number_format", "0%"), "Stock/formats/B/2/number", False),
        (lambda sheet: setattr(sheet["A2"], "number_format", ";;;"), "Stock/formats/A/2/number", False),
        (lambda sheet: setattr(sheet["B2"], "number_format", "General"), "Stock/formats/B/2/cleared", False),
        (lambda sheet: setattr(sheet["A2"], "font", Font(size=11, color="FFFFFF")), "Stock/formats/A/2/color", False),
        (lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True), "Stock/hidden rows/2", False),
        (lambda sheet: setattr(sheet.row_dimensions[2], "height", 0.1), "Stock/hidden rows/2", False),
        (lambda sheet: setattr(sheet.column_dimensions["B"], "width", 0.1), "Stock/hidden columns/B", False),
        (lambda sheet: setattr(sheet.column_dimensions["B"], "width", 2), "Stock/widths/B", False),
        (lambda sheet: sheet.protection.enable(), "Stock/protected", False),
        (lambda sheet: sheet.add_data_validation(DataValidation("whole", sqref="B2")), "Stock/validation/B2", False),
        (lambda sheet: sheet.add_chart(PieChart()), "Stock/charts/untitled", True),
        (lambda sheet: setattr(sheet.auto_filter, "ref", "A1:C3"), "Stock/filter", True),
        (lambda sheet: sheet.parent.create_sheet("Scratch").append([1]), "Scratch", True),
        (lambda sheet: sheet.parent.defined_names.add(DefinedName("top", attr_text="Stock!$B$2")), "names/top", True),
    ],
)
def test_each_change_has_its_own_item(tmp_path, edit, item, harmless):
    assert changes_by(tmp_path, edit) == {item: harmless}


def test_a_new_value_may_have_any_format_that_shows_it(tmp_path):
    def fill(sheet):
        sheet.cell(4, 1, 1).font = Font(size=11, color="FF0000")
        sheet.cell(4, 2, 1).font = Font(size=11, color="FFFFFF")

    assert set(changes_by(tmp_path, fill)) == {"Stock/values/A/4", "Stock/values/B/4", "Stock/formats/B/4/color"}


def test_each_damage_shows_at_its_item(tmp_path):
    worked, damaged, kinds = CALC / "worked.xlsx", tmp_path / "damaged.xlsx", set()
    for edit in workbooks.damage(worked, CALC / "original.xlsx"):
        if edit.kind not in kinds:
            kinds.add(edit.kind)
            damaged.write_bytes(edit.data())
            found = [change.item for change in workbooks.changes(worked, damaged) if not change.harmless]
            # A cell that the reference added is part of the data by now, and clearing a format has its own aspect.
            wanted = tuple("values" if part == "new cells" else part for part in edit.item[:4])
            assert any(item[: len(wanted)] == wanted for item in found), (edit.kind, edit.item, found)
    assert len(kinds) == 14, kinds


def test_a_workbook_that_is_no_longer_one_is_unreadable(tmp_path):
    (tmp_path / "text.xlsx").write_text("sku,price\n")
    with pytest.raises(Unreadable):
        list(workbooks.changes(CALC / "original.xlsx", tmp_path / "text.xlsx"))
