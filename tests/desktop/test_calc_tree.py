import io
import re
from dataclasses import replace

import openpyxl
import pytest
from openpyxl.utils import column_index_from_string
from PIL import Image
from support.helpers import click_on
from support.screens import grid, hidden_text, painted

from spiderdesk.actions import Click, Press, Scroll, Write
from spiderdesk.company import Company, workbook

HIDDEN_ROWS, HIDDEN_COLUMN = {1990, 1991, 2003}, "D"


def book(frozen_at):
    made = openpyxl.Workbook()
    sheet = made.active
    for row in [1, 2, *range(1950, 2050)]:
        for column in range(1, 9):
            sheet.cell(row, column, f"{row}/{column}")
    for row in HIDDEN_ROWS:
        sheet.row_dimensions[row].hidden = True
    sheet.column_dimensions[HIDDEN_COLUMN].hidden = True
    sheet.merge_cells("F1995:G1996")
    sheet["E2000"].fill = openpyxl.styles.PatternFill("solid", fgColor="FF0000")
    sheet["H2001"] = "=6*7"
    sheet.freeze_panes = frozen_at
    saved = io.BytesIO()
    made.save(saved)
    return saved.getvalue()


def go_to(desktop, cell):
    desktop.act(Press(("ctrl", "shift", "f5")))
    desktop.act(Write(f"{cell}\n"))
    desktop.wait_for(cell, lambda seen: seen.find("table-cell", cell, state="focused"), timeout=60)
    return desktop.observe()


@pytest.mark.parametrize("frozen_at", [None, "C3"])
def test_the_cells_are_those_on_the_screen_at_row_2000(desktop, frozen_at):
    desktop.write("~/long.xlsx", book(frozen_at))
    desktop.open("~/long.xlsx")
    seen = go_to(desktop, "A2000")
    cells = {cell.name: cell for cell in seen.find_all("table-cell")}
    places = {name: re.fullmatch(r"([A-Z]+)(\d+)", name).groups() for name in cells}

    rows = sorted({int(row) for _, row in places.values()})
    frozen, scrolled = [row for row in rows if row < 1900], [row for row in rows if row >= 1900]
    assert frozen == ([1, 2] if frozen_at else [])
    assert scrolled == [row for row in range(scrolled[0], scrolled[-1] + 1) if row not in HIDDEN_ROWS]
    assert len(rows) >= 38
    for row in set(rows) - {1995, 1996, 2001}:
        filled = {column: cells[f"{column}{row}"].text for column in "ABCEFGH"}
        assert filled == {column: f"{row}/{column_index_from_string(column)}" for column in filled}
    assert HIDDEN_COLUMN not in {column for column, _ in places.values()}
    assert cells["F1995"].box.height == 2 * cells["E1995"].box.height
    assert "G1996" not in cells

    x, y, width, _ = cells["E2000"].box
    assert Image.open(io.BytesIO(seen.screenshot)).getpixel((x + width - 3, y + 2)) == (255, 0, 0)
    for name in ["H2001", "B2010", *(["A1", "E2"] if frozen_at else [])]:
        desktop.act(Click(*cells[name].box.center))
        assert desktop.wait_for(name, lambda seen, name=name: seen.find("text", "Name Box", text=name), timeout=20)
    assert go_to(desktop, "H2001").find("text", "Input line").text == "=6*7"


def test_the_toolbar_is_where_the_tree_says_and_saving_keeps_xlsx(desktop):
    desktop.write("~/b.xlsx", book(None))
    desktop.open("~/b.xlsx")
    click_on(desktop, "toggle-button", "Bold")
    desktop.act(Press(("ctrl", "s")))
    assert openpyxl.load_workbook(io.BytesIO(desktop.read("~/b.xlsx"))).active["A1"].font.bold


@pytest.mark.parametrize("keys", [("delete",), ("ctrl", "z")])
def test_an_emptied_cell_has_no_text(desktop, keys):
    desktop.write("~/b.xlsx", book(None))
    desktop.open("~/b.xlsx")
    go_to(desktop, "B5")
    desktop.act(Write("soon gone\n"))
    assert go_to(desktop, "B5").find("table-cell", "B5").text == "soon gone"
    desktop.act(Press(keys))
    assert desktop.observe().find("table-cell", "B5").text == ""


def test_a_drop_down_has_its_label_and_its_choice_even_when_disabled(desktop):
    desktop.write("~/b.xlsx", book(None))
    desktop.open("~/b.xlsx")
    assert desktop.observe().find("text", "Name Box", text="A1")
    click_on(desktop, "menu", "Data")
    click_on(desktop, "menu-item", "Validity*")
    seen = desktop.wait_for("the dialog", lambda seen: seen.find("toggle-button", "Allow:") and seen, timeout=60)
    assert seen.find("toggle-button", "Allow:").text == "All values"
    assert re.search(r"toggle-button\tData:.*\tdisabled\tequal", seen.table())
    click_on(desktop, "toggle-button", "Allow:")
    click_on(desktop, "table-cell", "Decimal")
    seen = desktop.wait_for("the comparison", lambda seen: seen.find("toggle-button", "Data:") and seen, timeout=60)
    assert seen.find("toggle-button", "Allow:").text == "Decimal"


@pytest.fixture(scope="module")
def orders(shared_desktop):
    """900 rows, frozen at B2."""
    made = openpyxl.load_workbook(io.BytesIO(workbook({"Orders": Company("sheet").orders(900)})))
    made.active.freeze_panes = "B2"
    saved = io.BytesIO()
    made.save(saved)
    shared_desktop.write("~/orders.xlsx", saved.getvalue())
    shared_desktop.open("~/orders.xlsx")
    return shared_desktop


def test_the_default_table_has_a_full_sheet_and_every_drawn_mark(orders):
    seen = go_to(orders, "B2")
    table, changed = seen.table(), painted(seen)
    filled = {mark: each for mark, each in enumerate(seen.elements, 1) if each.role == "table-cell" and each.text}
    assert len(filled) >= 9 * 38
    assert "left out" not in table
    shown, drawn = grid(table), 0
    for mark, cell in filled.items():
        field, point = shown[cell.name]
        x, y, width, height = cell.box
        is_drawn = changed[y + 2 : y + height - 2, x + 2 : x + width - 2].any()
        assert field in (f"{mark}:{cell.text}", *[cell.text] * (not is_drawn))
        assert cell.box.contains(*point)
        drawn += is_drawn
    assert drawn > 30


def test_no_mark_hides_text_in_a_sheet_or_a_menu(orders):
    assert hidden_text(go_to(orders, "B2")) == []
    click_on(orders, "menu", "Data")
    seen = orders.wait_for("the menu", lambda seen: seen.find("menu-item", "Validity*")) and orders.observe()
    orders.act(Press(("esc",)))
    assert hidden_text(seen) == []


def test_a_click_on_a_heading_selects_its_column_or_row(orders):
    go_to(orders, "B2")
    for role, name, selection in (("column-header", "C", "C1:C1048576"), ("row-header", "7", "A7:*7")):
        orders.act(Click(*orders.observe().find(role, name).box.center))
        assert orders.wait_for(selection, lambda seen, text=selection: seen.find("text", text=text), timeout=20)


def test_every_frozen_pane_is_listed_at_the_sheets_end(orders):
    go_to(orders, "B2")
    orders.act(Press(("ctrl", "end")))
    seen = orders.wait_for("the last cell", lambda seen: seen.find("table-cell", "I901", state="focused") and seen)
    assert {"A1", "B1", "I1", "A901"} <= {cell.name for cell in seen.find_all("table-cell", text="?*")}


def test_every_split_pane_is_listed(desktop):
    desktop.write("~/b.xlsx", book(None))
    desktop.open("~/b.xlsx")
    go_to(desktop, "T33")
    click_on(desktop, "push-button", "Split Window")
    seen = desktop.wait_for(
        "the split", lambda seen: len(seen.find_all("document-spreadsheet")) > 1 and seen, timeout=20
    )
    assert {"A1", "U1", "A34", "U34"} <= {cell.name for cell in seen.find_all("table-cell")}


def test_the_import_dialog_has_its_choices_and_no_stray_cells(desktop):
    desktop.write("~/wide.csv", ("cell," * 14 + "\n") * 20)
    desktop.open("~/wide.csv")
    seen = desktop.observe()
    assert not seen.find(name="cell")
    assert seen.find("toggle-button", "Character set:").text == "Unicode (UTF-8)"


def formatted(merged):
    made = openpyxl.Workbook()
    sheet = made.active
    sheet.title = "Q1's plan; 2.0"
    made.create_sheet("First", 0)["A1"] = "another sheet"
    made.active = 1
    made["First"].sheet_view.tabSelected = False
    formats = {"A": (8300.6, "#,##0.00"), "B": (0.125, "0.0%"), "C": (46000, "d mmm yyyy"), "D": ("=A3*2", '"$"0')}
    for column, (value, code) in formats.items():
        sheet[f"{column}3"] = value
        sheet[f"{column}3"].number_format = code
    sheet["E3"], sheet["F3"] = "=1/0", "Zürich\n" + "x" * 300
    for row in range(4, 60):
        sheet.cell(row, 1, f"row {row}")
        sheet.row_dimensions[row].height = (15, 40, 9, 15, 15)[row % 5]
        sheet.row_dimensions[row].hidden = row % 7 == 0
    for column, width in zip("ABCGHI", (14, 9, 30, 2, 2, 45), strict=True):
        sheet.column_dimensions[column].width = width
    sheet.column_dimensions["J"].hidden = True
    if merged:
        sheet.merge_cells("A1:B1")
    saved = io.BytesIO()
    made.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize("merged", [False, True])
def test_a_cell_has_the_text_that_it_shows(desktop, merged):
    desktop.write("~/plan.xlsx", formatted(merged))
    desktop.open("~/plan.xlsx")
    seen = desktop.observe()
    texts = [seen.find("table-cell", f"{column}3").text for column in "ABCDEF"]
    assert texts == ["8,300.60", "12.5%", "9 Dec 2025", "$16601", "#DIV/0!", "Zürich\n" + "x" * 300]
    assert seen.find("table-cell", "A8").text == "row 8"
    assert seen.find("push-button", "Undo", state="disabled") or seen.find("toggle-button", "Undo", state="disabled")


def test_cells_from_the_edges_are_those_that_are_found_one_by_one(desktop):
    desktop.write("~/plan.xlsx", formatted(merged=False))
    desktop.open("~/plan.xlsx")
    cells = {cell.name: cell.box.center for cell in desktop.observe().find_all("table-cell")}
    moves = [Click(*cells["B4"]), Click(*cells["D11"], holding=("shift",)), Click(*cells["F5"], holding=("ctrl",))]

    def looks():
        found = []
        desktop.act(Press(("ctrl", "home")))
        for move in [*moves, Scroll(*cells["F5"], up=-1), Scroll(*cells["F5"], up=-4)]:
            desktop.act(move)
            found.append([each for each in desktop.observe().elements if each.role.endswith(("cell", "header"))])
        return found

    from_edges = looks()
    # Without its pipe, Calc can be read only through the accessibility tree.
    assert not desktop.run("rm /tmp/OSL_PIPE_*_observer").returncode
    one_by_one = looks()
    assert [each.text for each in one_by_one[0] if each.name == "A3"] == ["8300.6"]
    assert sum("selected" in each.states for each in from_edges[2]) == 3 * 7 + 1
    for fast, slow in zip(from_edges, one_by_one, strict=True):
        assert {replace(each, text="") for each in fast} == {replace(each, text="") for each in slow}


def test_each_window_has_its_own_workbooks_texts(desktop):
    for name in ("one", "two"):
        desktop.write(f"~/{name}.xlsx", workbook({"Sheet": [{name: 1.5}]}))
        desktop.open(f"~/{name}.xlsx")
    assert desktop.observe().find("table-cell", "A1").text == "two"
    desktop.act(Press(("ctrl", "w")))
    seen = desktop.wait_for("the first", lambda seen: seen.find("table-cell", window="one*") and seen, timeout=30)
    assert [seen.find("table-cell", name).text for name in ("A1", "A2")] == ["one", "1.50"]
    desktop.act(Press(("ctrl", "q")))
    assert not desktop.run("while pgrep -x soffice.bin; do sleep 0.1; done").returncode


def test_the_status_bar_has_the_sum_of_the_first_selection_by_keyboard(desktop):
    desktop.write("~/n.xlsx", workbook({"Sheet": [{"n": n} for n in range(1, 9)]}))
    desktop.open("~/n.xlsx")
    desktop.act(Click(*desktop.observe().find("table-cell", "A2").box.center))
    for _ in range(2):
        desktop.act(Press(("shift", "down")))
    seen = desktop.observe()
    assert seen.find("label", text="Average*Sum: 6") and seen.find("label", text="Selected: 3 rows*")
