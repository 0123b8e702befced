import re
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from checks.verdicts import assert_fails, assert_passes
from openpyxl.chart import BarChart, PieChart, Reference
from openpyxl.formatting.rule import CellIsRule, ColorScaleRule, FormulaRule, Rule
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.worksheet.datavalidation import DataValidation

from spiderdesk import checks
from spiderdesk.company import workbook

CALC = Path(__file__).parent / "calc"
ORIGINAL, RESAVED, WORKED = (CALC / f"{name}.xlsx" for name in ("original", "resaved", "worked"))
REOPENED = CALC / "reopened.xlsx"
NOTES = "Team's notes"
RED = PatternFill(bgColor="FFC7CE")


@pytest.fixture
def patched(tmp_path):
    """A copy of a workbook with text replaced in the parts whose names match."""

    def patch(part, old, new, source=WORKED):
        path, changed = tmp_path / "patched.xlsx", False
        with zipfile.ZipFile(source) as before, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as after:
            for name in before.namelist():
                text = before.read(name).decode()
                if re.search(part, name) and old in text:
                    text, changed = text.replace(old, new), True
                after.writestr(name, text)
        assert changed
        return path

    return patch


@pytest.fixture
def edited(tmp_path):
    """A copy of a workbook after an edit in openpyxl."""

    def edit(change, source=ORIGINAL):
        book = openpyxl.load_workbook(source)
        change(book)
        book.save(tmp_path / "edited.xlsx")
        return tmp_path / "edited.xlsx"

    return edit


def test_cells_by_address_list_and_grid():
    expected = {"A1": "Month", "C2:C3": [10, 20.0], "A2:B3": [["Jan", "North"], ("Feb", "North")], "H1:H9": None}
    assert_passes(checks.compare_cells(WORKED, expected))
    assert_passes(checks.compare_cells(WORKED, {"F5": "", "F6": True, "F7": date(2024, 3, 2)}, sheet="report"))
    assert_passes(checks.compare_cells(RESAVED, {"B5": "007", "D3": datetime(2024, 3, 1, 9, 30, 15)}, sheet=NOTES))
    assert_passes(checks.compare_cells(WORKED, {"D2": 100.504}, tolerance=0.005))


@pytest.mark.parametrize("expected", [{"D2": 100.51}, {"C2": "10"}, {"H1": 0}, {"F6": 1}, {"F4": 0}, {"A1": None}])
def test_cells_that_differ(expected):
    assert_fails(checks.compare_cells(WORKED, expected, sheet="Report"), f"Report!{next(iter(expected))}")


def test_missing_sheet_lists_the_sheets():
    assert_fails(checks.compare_cells(WORKED, {"A1": 1}, sheet="Totals"), "Totals", "Sales")


def test_formulas_must_read_cells_and_give_the_value(patched):
    def compare(expected, path=WORKED, **options):
        return checks.compare_formulas(path, expected, sheet="Report", **options)

    assert_passes(compare({"F1": 75, "F2": 390.75, "G1:G2": [20, 40]}))
    assert_passes(compare({"F2": 390.75}, reads="Sales", functions=["sumif", "sumifs"]))
    assert_passes(compare({"F6": True}, reads="Report!C2:C7"))
    assert_fails(compare({"C2": 10}), "a formula")
    assert_fails(compare({"F3": 75}), "refers to other cells", "=75")
    assert_fails(compare({"F1": 76}), "76", "75")
    assert_fails(compare({"F1": 75}, reads="Sales"), "depends on")
    assert_fails(compare({"F1": 75}, functions=["SUMIF"]), "calls SUMIF")
    for disguise in ("75+Z99", "75+N(&quot;C2&quot;)", "75+0*LOG10(1)", "F3"):
        assert_fails(compare({"F3": 75}, patched("sheet3", ">75</f>", f">{disguise}</f>")), "refers to other cells")


def test_formula_that_was_never_calculated_says_so():
    assert_fails(checks.compare_formulas(ORIGINAL, {"A4": 75}, sheet=NOTES), "no stored result")


@pytest.mark.parametrize("path", [ORIGINAL, RESAVED])
def test_formats_mean_the_same_from_either_program(path):
    expected = {
        "A1": {"bold": True, "italic": True, "size": 14, "color": "white", "fill": "1f4e78", "align": "center"},
        "A2": {"number": "number", "decimals": 0, "thousands": False, "bold": False, "fill": None},
        "B2": {"decimals": 2, "thousands": False},
        "C2": {"decimals": 0, "thousands": True},
        "D2": {"number": "percent", "decimals": 1},
        "E2": {"number": "currency", "currency": "$", "decimals": 2, "thousands": True},
        "F2": {"currency": "€"},
        "G2": {"number": "scientific"},
        "H2": {"number": "text"},
        "I2": {"number": "number", "decimals": 2},
        "A3": {"number": "date", "date_pattern": "YYYY-MM-DD"},
        "A5": {"fill": "blue"},
        "B5": {"border": True},
        "C5": {"color": "FF0000"},
    }
    assert_passes(checks.compare_formats(path, expected, sheet=NOTES))


def test_formats_set_in_calc():
    expected = {
        "A1:D1": {"bold": True, "fill": "yellow"},
        "D2:D7": {"number": "number", "decimals": 2, "thousands": True},
        "C2": {"number": "percent"},
        "C3": {"currency": "$", "decimals": 0},
        "J5": {"italic": True},
    }
    assert_passes(checks.compare_formats(WORKED, expected, sheet="Report"))
    assert_fails(checks.compare_formats(WORKED, {"A1:F1": {"bold": True}}, sheet="Report"), "E1 bold")
    assert_fails(checks.compare_formats(WORKED, {"D2": {"decimals": 2}}), "general format")
    assert_fails(checks.compare_formats(WORKED, {"A1": {"fill": "any"}}), "A1 fill")


@pytest.mark.parametrize("code", ["0.##", '0.00"%"', "0.00,%", "0.000%"])
def test_formats_that_only_look_right(edited, code):
    path = edited(lambda book: setattr(book["Sales"]["D2"], "number_format", code))
    assert_fails(checks.compare_formats(path, {"D2": {"number": "percent", "decimals": 2}}))


@pytest.mark.parametrize("code", ["#,##0.00,", "#,##0.00%"])
def test_thousands_and_decimals_are_those_of_the_number_itself(edited, code):
    path = edited(lambda book: setattr(book["Sales"]["D2"], "number_format", code))
    assert_fails(checks.compare_formats(path, {"D2": {"thousands": True, "decimals": 2}}), "number or currency")


def test_layout(patched):
    frozen = {"frozen_rows": 1, "frozen_columns": 1, "merged": ["a10:c10"], "filter": None}
    assert_passes(checks.compare_layout(WORKED, frozen, sheet="Report"))
    assert_passes(checks.compare_layout(RESAVED, {"sheets": ["Sales", NOTES], "hidden_columns": ["H"]}, sheet=NOTES))
    assert_fails(checks.compare_layout(WORKED, {"frozen_rows": 1}), "frozen_rows")
    assert_fails(checks.compare_layout(patched("sheet3", '"frozen"', '"split"'), frozen, sheet="Report"), "frozen_rows")
    for sheet in ("Filtered", "AutoFilter"):
        filtered = {"filter": "A1:D7", "filtered_columns": ["B"], "hidden_rows": [4, 5, 6]}
        assert_passes(checks.compare_layout(WORKED, filtered, sheet=sheet))
        assert_fails(checks.compare_layout(WORKED, {"hidden_rows": [2, 3, 7]}, sheet=sheet), "[4, 5, 6]")


def test_conditional_formats_made_in_calc():
    def compare(**expected):
        return checks.compare_conditional_format(WORKED, expected, sheet="Report")

    assert_passes(compare(range="D2:D7", when="=D2>250", format={"fill": "red"}))
    assert_passes(compare(range="A2:B7", when=["=$C2<=9", "=$C2<10"]))
    assert_fails(compare(range="D2:D7", when="=D2>=250"), "D2>250")
    assert_fails(compare(range="D2:D7", when="=D2>250", format={"fill": "green"}), "FFCCCC")
    assert_fails(compare(range="D2:D6", when="=D2>250"), "D7 too")
    assert_fails(compare(range="A2:C7", when="=$C2<10"), "C2", "no rule")


@pytest.mark.parametrize(
    ("cells", "rule", "when", "passes"),
    [
        ("D2:D7", FormulaRule(["250.0 < $D2"], fill=RED), "=D2>250", True),
        ("D1:D1048576", FormulaRule(["D1>250"], fill=RED), "=D2>250", True),
        ("D2:D3 D4:D7", CellIsRule("greaterThan", ["250"], fill=RED), "=D2>250", True),
        ("D2:D7", Rule("top10", rank=3, dxf=DifferentialStyle(fill=RED)), "top 3", True),
        ("D2:D7", ColorScaleRule("min", None, "FFFFFF", end_type="max", end_color="FF0000"), "color scale", True),
        ("D2:D7", FormulaRule(["$D$2>250"], fill=RED), "=D2>250", False),
        ("D1:D7", FormulaRule(["D2>250"], fill=RED), "=D2>250", False),
        ("C2:D7", CellIsRule("greaterThan", ["250"], fill=RED), "=D2>250", False),
        ("D2:D7", CellIsRule("greaterThan", ["250"]), "=D2>250", False),
    ],
)
def test_conditional_formats_by_meaning(edited, cells, rule, when, passes):
    path = edited(lambda book: book["Sales"].conditional_formatting.add(cells, rule))
    comparison = checks.compare_conditional_format(path, {"range": "D2:D7", "when": when})
    assert comparison.passed is passes, comparison.reason


def test_validation(patched, edited):
    def compare(path=WORKED, sheet="Report", **expected):
        return checks.compare_validation(path, expected, sheet=sheet)

    months = {"range": "A2:A7", "kind": "list", "choices": ["Jan", "Feb", "Mar"]}
    assert_passes(compare(range="B2:B7", kind="list", choices=["South", "North"]))
    assert_passes(compare(**months))
    assert_passes(compare(range="C2:C7", kind="whole", minimum=1, maximum=100))
    assert_fails(compare(range="B2:B7", kind="list", choices=["North"]), "south")
    assert_fails(compare(range="C2:C7", kind="decimal", minimum=1, maximum=100), "whole")
    assert_fails(compare(range="C2:C8", kind="whole", minimum=1, maximum=100), "C8")
    assert_fails(compare(patched("sheet3", "$A$2:$A$4", "A2:A4"), **months), "A2:A4")
    assert_fails(compare(patched("sheet3", '"stop"', '"warning"'), **months), "rejects")
    assert_passes(compare(**months, drop_down=True))
    unlisted = DataValidation("list", '"a,b"', showErrorMessage=True, showDropDown=True, sqref="E2:E7")
    path = edited(lambda book: book["Sales"].add_data_validation(unlisted))
    assert_fails(compare(path, "Sales", range="E2:E7", kind="list", choices=["a", "b"], drop_down=True), "drop_down")
    later = DataValidation("date", "DATE(2023,12,31)", operator="greaterThan", showErrorMessage=True, sqref="E2:E7")
    path = edited(lambda book: book["Sales"].add_data_validation(later))
    assert_passes(compare(path, "Sales", range="E2:E7", kind="date", minimum=date(2024, 1, 1)))


MONTHS = ["Jan", "Feb", "Mar"]
UNITS = {"name": "Units", "values": [10, 20, 30]}
REVENUE = {"name": "Revenue", "values": [100.5, 250.25, 300]}
AXES = {"x_title": "Across", "y_title": "Amount"}
COLUMN = {"kind": "column", "title": "Column", "categories": MONTHS, "series": [UNITS], "stacking": "none", **AXES}


@pytest.mark.parametrize(
    "chart",
    [
        COLUMN,
        {"kind": "bar", "stacking": "stacked", "categories": MONTHS, "series": [REVENUE, UNITS], **AXES},
        {"kind": "area", "stacking": "percent", "series": [UNITS, REVENUE]},
        {"kind": ["line", "column"], "series": [{"values": [100.5, 250.25, 300, 75, 1200, 40]}]},
        {"kind": "pie", "title": "pie", "categories": MONTHS, "series": [REVENUE]},
        {"kind": "scatter", "series": [{"x": [30, 10, 20], "values": [300, 100.5, 250.25]}], **AXES},
        {"kind": "column", "categories": ["Jan North", "Feb North", "Mar South"], "series": [UNITS]},
        {"kind": "column", "categories": ["Jan", "Mar"], "series": [{"values": [10, 30]}]},
    ],
)
def test_charts_made_in_calc(chart):
    assert_passes(checks.compare_chart(WORKED, chart))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"kind": "bar"}, "kind"),
        ({"title": "Units sold"}, "title"),
        ({"y_title": "Across"}, "y_title"),
        ({"stacking": "stacked"}, "stacking"),
        ({"legend": True}, "legend"),
        ({"categories": ["Jan", "Feb", "Apr"]}, "Apr"),
        ({"series": [UNITS, REVENUE]}, "2 series"),
        ({"series": [{"values": [10, 20, 31]}]}, "31"),
    ],
)
def test_charts_that_differ(change, reason):
    assert_fails(checks.compare_chart(WORKED, COLUMN | change), reason)


def test_chart_is_judged_by_its_cells_and_not_its_cache(patched):
    assert_fails(checks.compare_chart(patched("charts/", "$C$2:$C$4", "$D$2:$D$4"), COLUMN), "100.5")
    assert_fails(checks.compare_chart(patched("charts/", "$C$2:$C$4", "$H$2:$H$4"), COLUMN), "found []")
    assert_fails(checks.compare_chart(patched("charts/", "Sales!$C$2:$C$4", "Gone!$C$2:$C$4"), COLUMN), "found []")
    assert_passes(checks.compare_chart(patched("charts/", "<c:v>20</c:v>", "<c:v>99</c:v>"), COLUMN))


def test_chart_order_place_and_hidden_rows(edited):
    shuffled = {"kind": "column", "categories": MONTHS[::-1], "series": [{"values": [30, 20, 10]}]}
    assert_passes(checks.compare_chart(ORIGINAL, shuffled, ordered=False))
    assert_fails(checks.compare_chart(ORIGINAL, shuffled))
    assert_fails(checks.compare_chart(ORIGINAL, shuffled, sheet="Sales"), "no chart")
    hidden = edited(lambda book: setattr(book["Sales"].row_dimensions[3], "hidden", True))
    assert_fails(checks.compare_chart(hidden, shuffled, ordered=False), "2 instead of 3")


def charted(tmp_path, rows, *charts):
    """A workbook with a table from A1, and charts of its columns: each a chart and its first and last column."""

    def draw(book):
        for chart, first, last in charts:
            chart.add_data(Reference(book["Data"], first, 2, last, len(rows) + 1))
            chart.set_categories(Reference(book["Data"], 1, 2, 1, len(rows) + 1))
            book["Data"].add_chart(chart)

    (tmp_path / "charts.xlsx").write_bytes(
        workbook({"Data": [dict(zip("abc", row, strict=True)) for row in rows]}, draw)
    )
    return tmp_path / "charts.xlsx"


def test_a_pie_is_its_first_series_by_shares_and_a_draft_beside_it_can_fail(tmp_path):
    rows, pie = [("x", 0.25, 5), ("y", 0.75, 6)], {"kind": "pie", "series": [{"values": [10, 30]}]}
    assert_passes(checks.compare_chart(charted(tmp_path, rows, (PieChart(), 2, 3)), pie, only=True))
    both = charted(tmp_path, rows, (PieChart(), 2, 2), (PieChart(), 3, 3))
    assert_passes(checks.compare_chart(both, pie))
    assert_fails(checks.compare_chart(both, pie, only=True), "another chart")


@pytest.mark.parametrize(("scale", "passes"), [(1, True), (100, True), (40, False)])
def test_stacked_shares_are_a_percent_chart(tmp_path, scale, passes):
    rows = [("x", 0.25 * scale, 0.75 * scale), ("y", 0.5 * scale, 0.5 * scale)]
    chart = {"kind": "column", "stacking": "percent", "series": [{"values": [10, 7]}, {"values": [30, 7]}]}
    assert checks.compare_chart(charted(tmp_path, rows, (BarChart(grouping="stacked"), 2, 3)), chart).passed is passes


@pytest.mark.parametrize(
    ("grouping", "low", "high", "passes"),
    [
        ("stacked", 0, 40, True),
        ("stacked", 0, 35, False),
        ("stacked", 5, None, False),
        ("clustered", 5, 35, True),
        ("clustered", None, 20, False),
        ("percentStacked", 0, 1, True),
        ("percentStacked", 0, 0.5, False),
    ],
)
def test_the_axis_must_show_the_whole_of_each_bar(tmp_path, grouping, low, high, passes):
    bars = BarChart(grouping=grouping)
    bars.y_axis.scaling.min, bars.y_axis.scaling.max = low, high
    path = charted(tmp_path, [("x", 10, 30), ("y", 7, 7)], (bars, 2, 3))
    chart = {"kind": "column", "series": [{"values": [10, 7]}, {"values": [30, 7]}]}
    assert checks.compare_chart(path, chart).passed is passes


def test_a_row_frozen_after_scrolling_is_not_the_header(edited):
    def freeze(book):
        book["Sales"].freeze_panes, book["Sales"].sheet_view.topLeftCell = "A2", "A5"

    assert_fails(checks.compare_layout(edited(freeze), {"frozen_rows": 1}, sheet="Sales"), "5")


def test_validation_must_keep_off_the_empty_cells_of_other_columns(edited):
    rule = DataValidation("whole", "1", "9", showErrorMessage=True, sqref="A20:B30")
    path = edited(lambda book: book["Sales"].add_data_validation(rule))
    expected = {"range": "A20:A30", "kind": "whole", "minimum": 1, "maximum": 9}
    assert_fails(checks.compare_validation(path, expected, sheet="Sales"), "B20")


BY_REGION = {
    "rows": ["Region"],
    "values": [{"field": "Revenue", "function": "sum"}],
    "figures": [["South", 1575], ["North", 390.75]],
}
CROSSED = {
    "rows": ["Region"],
    "columns": ["Month"],
    "values": [{"field": "Units", "function": "sum"}],
    "figures": [
        ["North", "Jan", 12],
        ["North", "Feb", 20],
        ["South", "Jan", 5],
        ["South", "Feb", 8],
        ["South", "Mar", 30],
    ],
}
NESTED = {
    "rows": ["Region", "Month"],
    "values": [{"field": "Revenue", "function": "average"}],
    "figures": [
        ["North", "Jan", 70.25],
        ["North", "Feb", 250.25],
        ["South", "Jan", 75],
        ["South", "Feb", 1200],
        ["South", "Mar", 300],
    ],
}
TWO_VALUES = {
    "rows": ["Region"],
    "values": [{"function": "count"}, {"field": "Revenue", "function": "max"}],
    "figures": [["North", 3, 250.25], ["South", 3, 1200]],
}
DAILY = {
    "rows": ["Day"],
    "values": [{"field": "Units", "function": "sum"}],
    "figures": [[date(2024, 3, 1), 5], [date(2024, 3, 2), 4]],
}


@pytest.mark.parametrize("pivot", [BY_REGION, CROSSED, NESTED, TWO_VALUES, DAILY])
def test_pivots_are_found_wherever_they_are(pivot, edited):
    assert_passes(checks.compare_pivot(WORKED, pivot))
    assert_passes(checks.compare_pivot(edited(lambda book: None, WORKED), pivot))


@pytest.mark.parametrize(
    ("sheet", "pivot"), [("With buttons", BY_REGION), ("Subtotals", NESTED), ("Values down", TWO_VALUES)]
)
def test_pivots_in_other_layouts(sheet, pivot):
    assert_passes(checks.compare_pivot(WORKED, pivot, sheet=sheet))
    assert_passes(checks.compare_pivot(REOPENED, pivot, sheet=sheet))


def test_pivots_that_differ():
    def compare(pivot, sheet="By region", **options):
        return checks.compare_pivot(WORKED, pivot, sheet=sheet, **options)

    assert_fails(compare(BY_REGION, "Sales"), "none")
    assert_fails(compare(BY_REGION | {"values": [{"field": "Revenue", "function": "average"}]}), "sum of revenue")
    assert_fails(compare(BY_REGION | {"figures": [["South", 390.75], ["North", 1575]]}), "South", "1575")
    assert_fails(compare(BY_REGION | {"figures": [["South", 1575]]}), "north")
    assert_fails(compare(BY_REGION | {"figures": [*BY_REGION["figures"], ["East", 0]]}), "East")
    turned = CROSSED | {"rows": [], "columns": ["Region", "Month"]}
    assert_fails(compare(turned, "Crossed"), "fields")
    assert_passes(compare(turned, "Crossed", any_layout=True))


def test_saving_is_no_change(edited):
    assert_passes(checks.compare_workbook_unchanged(REOPENED, WORKED.read_bytes()))
    assert_passes(checks.compare_workbook_unchanged(RESAVED, ORIGINAL.read_bytes(), new_sheets=False))
    assert_passes(checks.compare_workbook_unchanged(WORKED, ORIGINAL.read_bytes()))
    assert_passes(checks.compare_workbook_unchanged(edited(lambda book: None, RESAVED), ORIGINAL.read_bytes()))
    assert_fails(checks.compare_workbook_unchanged(WORKED, ORIGINAL.read_bytes(), new_sheets=False), "Charts")


@pytest.mark.parametrize(
    ("change", "reason", "allowed"),
    [
        (lambda book: book["Sales"].cell(3, 3, 21), "Sales!C3", {"may_change": ["Sales!C:C"]}),
        (lambda book: book["Sales"].cell(3, 3, "20"), "Sales!C3", {"sheets": [NOTES]}),
        (lambda book: book["Sales"].delete_rows(7), "Sales!A7", {"may_change": ["Sales"]}),
        (lambda book: book["Sales"].cell(9, 9, "x"), "Sales!I9", {"new_cells": True}),
        (lambda book: book[NOTES].cell(4, 1, 75), "SUM('SALES'!C2:C7)", {"may_change": ["'Team''s notes'!A4"]}),
        (lambda book: book.remove(book[NOTES]), NOTES, {"sheets": ["Sales"]}),
        (lambda book: setattr(book["Sales"]["A2"], "font", Font(b=True)), "bold", {"ignore": ["formats"]}),
        (lambda book: setattr(book[NOTES]["B2"], "number_format", "0.0"), "decimals", {"ignore": ["formats"]}),
        (lambda book: setattr(book[NOTES], "sheet_state", "hidden"), "hidden", {"ignore": ["layout"]}),
        (lambda book: book[NOTES].unmerge_cells("A1:C1"), "merged", {"ignore": ["layout"]}),
        (lambda book: book[NOTES]._charts.clear(), "chart", {"ignore": ["objects"]}),
        (lambda book: book[NOTES].data_validations.dataValidation.clear(), "validation", {"ignore": ["objects"]}),
    ],
)
def test_changes_are_noticed_unless_allowed(edited, change, reason, allowed):
    path = edited(change)
    assert_fails(checks.compare_workbook_unchanged(path, ORIGINAL.read_bytes()), reason)
    assert_passes(checks.compare_workbook_unchanged(path, ORIGINAL.read_bytes(), **allowed))


def test_shared_formulas_are_read_shifted(patched):
    pair = '<f aca="false">Sales!D2</f><v>100.5</v></c><c r="E4" s="0" t="n"><f aca="false">SUM(Sales!C:C)</f>'
    plain = patched("sheet2", "SUM(Sales!C:C)", "Sales!E2", RESAVED).read_bytes()
    shared = '<f t="shared" si="0" ref="D4:E4">Sales!D2</f><v>100.5</v></c><c r="E4"><f t="shared" si="0"/>'
    assert_passes(checks.compare_workbook_unchanged(patched("sheet2", pair, shared, RESAVED), plain))


EVERY_CHECK = [
    (checks.compare_cells, {"A1": "x"}),
    (checks.compare_formulas, {"A1": 1}),
    (checks.compare_formats, {"A2": {"bold": True}}),
    (checks.compare_layout, {"frozen_rows": 1}),
    (checks.compare_conditional_format, {"range": "A1", "when": "duplicates"}),
    (checks.compare_validation, {"range": "A1", "kind": "whole"}),
    (checks.compare_chart, COLUMN),
    (checks.compare_pivot, BY_REGION),
    (checks.compare_workbook_unchanged, ORIGINAL.read_bytes()),
]


@pytest.mark.parametrize(("compare", "expected"), EVERY_CHECK, ids=[compare.__name__ for compare, _ in EVERY_CHECK])
def test_unreadable_workbooks_fail(compare, expected, tmp_path, patched):
    (tmp_path / "text.xlsx").write_text("Month,Units")
    (tmp_path / "link.xlsx").symlink_to(WORKED)
    zipfile.ZipFile(tmp_path / "empty.xlsx", "w").close()
    for name in ("missing", "text", "link", "empty"):
        assert_fails(compare(tmp_path / f"{name}.xlsx", expected))
    entities = '<!DOCTYPE a [<!ENTITY b "c">]><worksheet '
    assert_fails(compare(patched("sheet1.xml", "<worksheet ", entities), expected), "document type")
    assert_fails(compare(patched("sheet1.xml", "<v>10</v>", "<v>ten</v>"), expected), "damaged")


def test_huge_ranges_and_deep_nesting_cost_little(patched):
    everything = "A1:XFD1048576"
    assert_passes(checks.compare_cells(patched("sheet3", "A10:C10", everything), {"C2": 10}, sheet="Report"))
    assert_fails(checks.compare_cells(patched("sheet3", "G1:G2", everything), {"C2": 10}, sheet="Report"), "limit")
    assert_fails(checks.compare_chart(patched("charts/", "$C$2:$C$4", everything), COLUMN))
    assert_passes(checks.compare_pivot(patched("pivotTables/", "B3:F7", "B3:XFD1048576"), CROSSED))
    deep = "<a>" * 100_000 + "</a>" * 100_000
    assert_passes(checks.compare_cells(patched("sheet1.xml", "</worksheet>", deep + "</worksheet>"), {"C2": 10}))
    crowded = "<a/>" * 4_000_000
    assert_fails(
        checks.compare_cells(patched("sheet1.xml", "<sheetData>", crowded + "<sheetData>"), {"C2": 10}), "limit"
    )


@pytest.mark.parametrize(
    ("compare", "expected", "options"),
    [
        (checks.compare_cells, {}, {}),
        (checks.compare_cells, {"A1:A3": [1, 2]}, {}),
        (checks.compare_cells, {"A:A": 1}, {}),
        (checks.compare_cells, {"Sales": 1}, {}),
        (checks.compare_cells, {"A1": 1}, {"tolerance": -1}),
        (checks.compare_formulas, {"A1": 1}, {"functions": "SUM"}),
        (checks.compare_formats, {"A1": {"blod": True}}, {}),
        (checks.compare_formats, {"A1": {"fill": "reddish"}}, {}),
        (checks.compare_layout, {}, {}),
        (checks.compare_conditional_format, {"range": "A1", "when": "A1>2"}, {}),
        (checks.compare_validation, {"range": "A1", "kind": "list"}, {}),
        (checks.compare_chart, COLUMN | {"series": []}, {}),
        (checks.compare_chart, COLUMN | {"categories": ["Jan"]}, {}),
        (checks.compare_pivot, BY_REGION | {"figures": [["North"]]}, {}),
        (checks.compare_workbook_unchanged, b"not a workbook", {}),
        (checks.compare_workbook_unchanged, ORIGINAL.read_bytes(), {"may_change": ["Sails!A1"]}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_faults_of_the_task_raise_even_with_no_answer(compare, expected, options, tmp_path):
    with pytest.raises(ValueError, match=r"\w"):
        compare(tmp_path / "missing.xlsx", expected, **options)
