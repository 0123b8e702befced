"""Copies of a trusted workbook with one sheet damaged.

The XML is edited in place, since a save by openpyxl would also lose the charts and the formulas' results.
"""

import io
import posixpath
import zipfile
from xml.dom.minidom import Document, Element

from defusedxml.minidom import parseString

from spiderdesk.checks.workbooks.book import Sheet
from spiderdesk.checks.workbooks.ranges import Position, address, parse_range


class SheetEditor:
    """Each method gives the bytes of a new copy."""

    def __init__(self, data: bytes, sheet: Sheet) -> None:
        self._archive, self._sheet = zipfile.ZipFile(io.BytesIO(data)), sheet

    def deleted(self) -> bytes:
        book = self._xml(self._sheet.book.part)
        _remove(_find(book, "sheet", "name", self._sheet.name))
        return self._saved({self._sheet.book.part: book})

    def hidden(self) -> bytes:
        book = self._xml(self._sheet.book.part)
        _find(book, "sheet", "name", self._sheet.name).setAttribute("state", "hidden")
        return self._saved({self._sheet.book.part: book})

    def without(self, tag: str) -> bytes:
        page = self._xml(self._sheet.part)
        _remove(*page.getElementsByTagName(tag))
        return self._saved({self._sheet.part: page})

    def without_pivots(self) -> bytes:
        folder, name = posixpath.split(self._sheet.part)
        links = self._xml(part := f"{folder}/_rels/{name}.rels")
        _remove(*(it for it in links.getElementsByTagName("Relationship") if "pivotTable" in it.getAttribute("Type")))
        return self._saved({part: links})

    def with_row_hidden(self, row: int) -> bytes:
        page = self._xml(self._sheet.part)
        _find(page, "row", "r", str(row)).setAttribute("hidden", "1")
        return self._saved({self._sheet.part: page})

    def with_column_hidden(self, column: int) -> bytes:
        page = self._xml(self._sheet.part)
        _remove(*page.getElementsByTagName("cols"))
        columns, rows = page.createElement("cols"), page.getElementsByTagName("sheetData")[0]
        for each in sorted({column, *self._sheet.hidden_columns}):
            columns.appendChild(_element(page, "col", min=str(each), max=str(each), hidden="1"))
        page.getElementsByTagName("worksheet")[0].insertBefore(columns, rows)
        return self._saved({self._sheet.part: page})

    def with_value(self, position: Position, value: bool | float | str | None) -> bytes:
        page = self._xml(self._sheet.part)
        cell = _find(page, "c", "r", address(position))
        arrays = (each for each in page.getElementsByTagName("f") if each.getAttribute("t") == "array")
        _remove(*(each for each in arrays if parse_range(each.getAttribute("ref")).contains(position)))
        cell.childNodes.clear()
        cell.setAttribute("t", "str" if isinstance(value, str) else "n")
        if value is not None:
            text = page.createTextNode(value if isinstance(value, str) else repr(float(value)))
            cell.appendChild(page.createElement("v")).appendChild(text)
        return self._saved({self._sheet.part: page})

    def with_no_format(self, position: Position) -> bytes:
        page = self._xml(self._sheet.part)
        _find(page, "c", "r", address(position)).setAttribute("s", "0")
        return self._saved({self._sheet.part: page})

    def with_white_text(self, position: Position) -> bytes:
        book = self._sheet.book
        (part,) = book.package.related(book.part, "styles").values()
        page, styles = self._xml(self._sheet.part), self._xml(part)
        cell = _find(page, "c", "r", address(position))
        style, style_number = _copied(styles, "cellXfs", "xf", cell.getAttribute("s"))
        font, font_number = _copied(styles, "fonts", "font", style.getAttribute("fontId"))
        _remove(*font.getElementsByTagName("color"))
        font.appendChild(_element(styles, "color", rgb="FFFFFFFF"))
        style.setAttribute("fontId", font_number)
        cell.setAttribute("s", style_number)
        return self._saved({self._sheet.part: page, part: styles})

    def _xml(self, part: str) -> Document:
        return parseString(self._archive.read(part).decode())

    def _saved(self, parts: dict[str, Document]) -> bytes:
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as copy:
            for name in self._archive.namelist():
                copy.writestr(name, parts[name].toxml("utf-8") if name in parts else self._archive.read(name))
        return saved.getvalue()


def _find(document: Document, tag: str, attribute: str, value: str) -> Element:
    return next(each for each in document.getElementsByTagName(tag) if each.getAttribute(attribute) == value)


def _element(document: Document, tag: str, **attributes: str) -> Element:
    element = document.createElement(tag)
    for name, value in attributes.items():
        element.setAttribute(name, value)
    return element


def _remove(*elements: Element) -> None:
    for element in elements:
        assert element.parentNode
        element.parentNode.removeChild(element)


def _copied(styles: Document, group: str, tag: str, number: str) -> tuple[Element, str]:
    """Adds a copy of a numbered style or font, and gives it with its own number."""
    holder = styles.getElementsByTagName(group)[0]
    members = holder.getElementsByTagName(tag)
    copy = holder.appendChild(styles.importNode(members[int(number or 0)], True))
    holder.setAttribute("count", str(len(members) + 1))
    return copy, str(len(members))
