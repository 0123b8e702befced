"""Writes a workbook's contents as the file that its owner saved, with the values of its formulas."""

import datetime
import io
import re
import zipfile
from typing import Any

from spiderdesk.checks.workbooks.ranges import column_letters, parse_range
from spiderdesk.world.workbooks.contents import Contents, Sheet
from spiderdesk.world.workbooks.formulas import Calculation
from spiderdesk.world.workbooks.layout import COVER, FIRST_ROW, HEADINGS_ROW, TOTALS_ROW, Report

_GREEN, _GREY = "2F5D50", "6B6B6B"
_CHART_ROWS = 16
_SAVED_AT = datetime.datetime(2025, 12, 5, 16, 42)
_FORMULA = re.compile(r'(<c r="(\w+)"[^>]*><f>[^<]*</f>)<v ?(?:/>|></v>)')


def saved(contents: Contents) -> bytes:
    from openpyxl import Workbook
    from openpyxl.workbook.defined_name import DefinedName

    book, reports = Workbook(), {report.name: report for report in contents.book.reports}
    book.remove(book.worksheets[0])
    book.properties.creator, book.properties.title = contents.book.owner.name, contents.book.title
    for name, sheet in contents.sheets.items():
        page = book.create_sheet(name)
        _fill(page, sheet)
        if name in reports:
            _finish_report(page, sheet, reports[name])
        elif name in (paste.name for paste in contents.book.pastes):
            _finish_paste(page, sheet)
        else:
            page.sheet_view.showGridLines = False
            page.column_dimensions["A"].width, page.column_dimensions["B"].width = 48, 20
            if name == COVER:
                _embolden(page, sheet.rows.stop + 1, 1)
    for name, cells in contents.names.items():
        book.defined_names[name] = DefinedName(name, attr_text=cells)
    written = io.BytesIO()
    book.save(written)
    return _with_values(written, contents)


def _fill(page: Any, sheet: Sheet) -> None:
    from openpyxl.styles import Alignment, Font, PatternFill

    left = Alignment(horizontal="left")
    for position, value in sheet.cells.items():
        cell = page.cell(*position, value)
        if position in sheet.formats:
            cell.number_format = sheet.formats[position]
        if isinstance(value, datetime.date):
            cell.alignment = left
    page["A1"].font = Font(name="Calibri", size=15, bold=True, color=_GREEN)
    page.row_dimensions[1].height = 24
    page["A2"].font = Font(name="Calibri", size=10, italic=True, color=_GREY)
    for column in range(1, len(sheet.headings) + 1):
        cell, first = page.cell(HEADINGS_ROW, column), (FIRST_ROW, column)
        cell.font, cell.fill = Font(name="Calibri", size=11, bold=True, color="FFFFFF"), PatternFill("solid", _GREEN)
        cell.alignment = (
            Alignment(horizontal="right") if "#" in (code := sheet.formats.get(first, "")) or "%" in code else left
        )
        page.column_dimensions[column_letters(column)].width = 17 if code else 24
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    page.sheet_properties.pageSetUpPr.fitToPage = True


def _embolden(page: Any, row: int, columns: int) -> None:
    from openpyxl.styles import Font

    for column in range(1, columns + 1):
        page.cell(row, column).font = Font(name="Calibri", size=11, bold=True)


def _finish_paste(page: Any, sheet: Sheet) -> None:
    _embolden(page, TOTALS_ROW, len(sheet.headings))
    page.freeze_panes, page.sheet_properties.tabColor = f"A{FIRST_ROW}", "BFBFBF"
    page.auto_filter.ref = f"A{HEADINGS_ROW}:{column_letters(len(sheet.headings))}{sheet.rows[-1]}"
    if sheet.filtered_out:
        column, left_out = sheet.filtered_out
        page.auto_filter.add_filter_column(
            column - 1, sorted({sheet.cells[row, column] for row in sheet.rows} - {left_out})
        )
        page.sheet_properties.filterMode = True
        for row in sheet.hidden_rows():
            page.row_dimensions[row].hidden = True


def _finish_report(page: Any, sheet: Sheet, report: Report) -> None:
    from openpyxl.formatting.rule import Rule
    from openpyxl.styles import Border, PatternFill, Side
    from openpyxl.styles.differential import DifferentialStyle

    _embolden(page, sheet.rows.stop, report.width)
    for column in range(1, report.width + 1):
        page.cell(sheet.rows.stop, column).border = Border(top=Side("thin"))
    page.sheet_view.showGridLines, page.sheet_properties.tabColor = False, _GREEN
    if sheet.rule:
        lines = f"A{FIRST_ROW}:{column_letters(report.width)}{sheet.rows[-1]}"
        shade = DifferentialStyle(fill=PatternFill("solid", bgColor="FFF8CBAD"))
        page.conditional_formatting.add(lines, Rule("expression", formula=[sheet.rule], dxf=shade))
    if sheet.charted:
        page.add_chart(_chart(sheet, report))


def _chart(sheet: Sheet, report: Report) -> Any:
    from openpyxl.chart import BarChart, Series
    from openpyxl.chart.label import DataLabelList
    from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor

    chart: Any = BarChart()
    series = Series(f"{report.name}!{sheet.charted}", title=report.charted)
    series.graphicalProperties.solidFill = "5B9A84"
    unshown = dict.fromkeys(("showSerName", "showCatName", "showLegendKey", "showPercent"), False)
    series.dLbls = DataLabelList(showVal=True, **unshown)
    chart.series.append(series)
    chart.set_categories(f"{report.name}!{sheet.span(1)}")
    chart.title, chart.legend, chart.gapWidth = report.chart_title, None, 60
    chart.title.overlay = chart.x_axis.delete = chart.y_axis.delete = False
    chart.y_axis.majorGridlines, chart.y_axis.scaling.max = None, sheet.axis_top
    top = sheet.rows.stop + 1
    corner = AnchorMarker(col=report.width - 1, colOff=1_000_000, row=top + _CHART_ROWS)
    chart.anchor = TwoCellAnchor(_from=AnchorMarker(row=top), to=corner)
    return chart


def _with_values(written: io.BytesIO, contents: Contents) -> bytes:
    calculation, result = Calculation(contents), io.BytesIO()
    parts = {f"xl/worksheets/sheet{number}.xml": name for number, name in enumerate(contents.sheets, 1)}

    def valued(sheet: str, xml: str) -> str:
        return _FORMULA.sub(
            lambda cell: f"{cell[1]}<v>{calculation.value(sheet, *parse_range(cell[2])[:2]):.15g}</v>", xml
        )

    with zipfile.ZipFile(written) as source, zipfile.ZipFile(result, "w") as target:
        for part in source.namelist():
            xml = source.read(part).decode()
            if part in parts:
                xml = valued(parts[part], xml)
            elif part == "docProps/core.xml":
                xml = re.sub(r"\d{4}-[\d\-T:.]+Z", f"{_SAVED_AT.isoformat()}Z", xml)
            target.writestr(zipfile.ZipInfo(part, _SAVED_AT.timetuple()[:6]), xml, zipfile.ZIP_DEFLATED)
    return result.getvalue()
