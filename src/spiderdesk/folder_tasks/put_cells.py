"""put_cells.py BOOK SHEET VALUES: gives cells of a sheet the values of a JSON file, and leaves the others as they are.

VALUES has, by the number of each row, the values by address. This file runs in the guest and stands alone.
"""

import json
import os
import posixpath
import sys
import zipfile
from xml.dom.minidom import Document, Element, parseString


def _part_of(book: zipfile.ZipFile, sheet: str) -> str:
    links = parseString(book.read("xl/_rels/workbook.xml.rels")).getElementsByTagName("Relationship")
    targets = {link.getAttribute("Id"): link.getAttribute("Target") for link in links}
    for each in parseString(book.read("xl/workbook.xml")).getElementsByTagName("sheet"):
        if each.getAttribute("name") == sheet:
            return posixpath.join("xl", targets[each.getAttribute("r:id")]).lstrip("/")
    sys.exit(f"the workbook has no sheet {sheet}")


def _children(page: Document, parent: Element, tag: str, names: list[str]) -> dict[str, Element]:
    """By their `r`. Those that are lacking are made, and all are put in order."""
    found = {each.getAttribute("r"): each for each in parent.getElementsByTagName(tag)}
    for name in set(names) - found.keys():
        found[name] = page.createElement(tag)
        found[name].setAttribute("r", name)
    for name in sorted(found, key=lambda name: (len(name), name)):
        parent.appendChild(found[name])
    return found


def _fill(page: Document, cell: Element, value: object) -> None:
    del cell.childNodes[:]
    cell.setAttribute("t", {str: "inlineStr", bool: "b"}.get(type(value), "n"))
    if isinstance(value, str):
        holder = cell.appendChild(page.createElement("is")).appendChild(page.createElement("t"))
        holder.setAttribute("xml:space", "preserve")
        holder.appendChild(page.createTextNode(value))
    elif isinstance(value, int | float):
        cell.appendChild(page.createElement("v")).appendChild(page.createTextNode(repr(value + 0)))


def main(path: str, sheet: str, values: str) -> None:
    with open(values) as file:
        rows: dict[str, dict[str, object]] = json.load(file)
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(f"{path}.new", "w") as copy:
        page = parseString(book.read(part := _part_of(book, sheet)))
        lines = _children(page, page.getElementsByTagName("sheetData")[0], "row", list(rows))
        for number, row in rows.items():
            cells = _children(page, lines[number], "c", list(row))
            for address, value in row.items():
                _fill(page, cells[address], value)
        for name in book.namelist():
            copy.writestr(name, page.toxml("utf-8") if name == part else book.read(name))
    os.replace(f"{path}.new", path)


if __name__ == "__main__":
    main(*sys.argv[1:])
