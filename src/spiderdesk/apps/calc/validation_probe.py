"""validation_probe.py BOOK: turns each validation that refuses entries into a format that colours what it would refuse.

Calc validates only what is typed, but it evaluates a conditional format in the same way and shows the result without a
window. So custom rules, and limits and lists that are computed, can be judged. This file runs in the guest and stands
alone.
"""

import os
import re
import sys
import zipfile
from xml.dom.minidom import Document, Element, parseString

REFUSED = "FE01DC"

_STYLE = f'<dxf><fill><patternFill patternType="solid"><bgColor rgb="FF{REFUSED}"/></patternFill></fill></dxf>'
_OPERATORS = {
    "equal": "{cell}={0}",
    "notEqual": "{cell}<>{0}",
    "greaterThan": "{cell}>{0}",
    "greaterThanOrEqual": "{cell}>={0}",
    "lessThan": "{cell}<{0}",
    "lessThanOrEqual": "{cell}<={0}",
    "between": "AND({cell}>={0},{cell}<={1})",
    "notBetween": "OR({cell}<{0},{cell}>{1})",
}


def _accepts(rule: Element) -> str:
    """The condition that the first cell of the rule's range must meet."""
    corners = re.findall(r"(?:^| )([A-Z]*)(\d*)", rule.getAttribute("sqref").replace("$", ""))
    column = min((letters or "A" for letters, _ in corners), key=lambda letters: (len(letters), letters))
    cell = f"{column}{min(int(row or 1) for _, row in corners)}"
    kind, first, second = rule.getAttribute("type"), _formula(rule, "formula1"), _formula(rule, "formula2")
    if kind == "custom":
        return first
    if kind == "list" and first.startswith('"'):
        choices = ";".join(f'"{choice.strip()}"' for choice in first[1:-1].split(","))
        first = f"{{{choices}}}"
    if kind == "list":
        return f'SUMPRODUCT(--(({first})&""={cell}&""))>0'
    measured = f"LEN({cell})" if kind == "textLength" else cell
    within = _OPERATORS[rule.getAttribute("operator") or "between"].format(f"({first})", f"({second})", cell=measured)
    whole = f"{cell}=INT({cell})," if kind == "whole" else ""
    return f"AND(ISNUMBER({measured}),{whole}{within})"


def _formula(rule: Element, tag: str) -> str:
    texts = (getattr(text, "data", "") for each in rule.getElementsByTagName(tag) for text in each.childNodes)
    return "".join(texts).removeprefix("=")


def _add_style(styles: Document) -> int:
    holders = styles.getElementsByTagName("dxfs")
    holder = holders[0] if holders else styles.childNodes[-1].appendChild(styles.createElement("dxfs"))
    holder.appendChild(styles.importNode(parseString(_STYLE).getElementsByTagName("dxf")[0], True))
    return len(styles.getElementsByTagName("dxf")) - 1


def _convert(page: Document, style: int) -> None:
    sheet = page.getElementsByTagName("worksheet")[0]
    for own in page.getElementsByTagName("conditionalFormatting"):
        sheet.removeChild(own)
    for number, rule in enumerate(page.getElementsByTagName("dataValidation"), 1):
        stops = rule.getAttribute("showErrorMessage") in ("1", "true") and rule.getAttribute("errorStyle") in (
            "",
            "stop",
        )
        if stops and rule.getAttribute("type") not in ("", "none"):
            group = sheet.appendChild(page.createElement("conditionalFormatting"))
            group.setAttribute("sqref", rule.getAttribute("sqref"))
            colouring = group.appendChild(page.createElement("cfRule"))
            for name, value in (("type", "expression"), ("dxfId", style), ("priority", number)):
                colouring.setAttribute(name, str(value))
            refuses = page.createTextNode(f"NOT(IFERROR({_accepts(rule)},0))")
            colouring.appendChild(page.createElement("formula")).appendChild(refuses)


def main(path: str) -> None:
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(f"{path}.new", "w") as copy:
        parts = {"xl/styles.xml": parseString(book.read("xl/styles.xml"))}
        style = _add_style(parts["xl/styles.xml"])
        for name in book.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                parts[name] = parseString(book.read(name))
                _convert(parts[name], style)
            copy.writestr(name, parts[name].toxml("utf-8") if name in parts else book.read(name))
    os.replace(f"{path}.new", path)


if __name__ == "__main__":
    main(sys.argv[1])
