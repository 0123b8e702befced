"""Runs in a fresh sandbox, and says of each cell that the agent changed whether it is now right.

Calc works a changed formula out on other inputs, with every other cell of the plan holding its right value. So an
equivalent formula passes, a pasted value does not, and no error hides another's repair.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.formula import Tokenizer
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula

Place = tuple[str, str]
Key = dict[str, dict[str, list[Any]]]
"""By sheet and address: what the cell held at the start, what is right, and its right value on the other inputs."""

_ON_THIS_SHEET = re.compile(r"(?i)\$?[A-Z]{1,3}\$?\d+|[$A-Z\d]+:[$A-Z\d]+")
_HALF_A_CENT = 0.00501


def is_formula(content: object) -> bool:
    return isinstance(content, ArrayFormula) or (isinstance(content, str) and content.startswith("="))


def is_same(one: Any, other: Any, tolerance: float = 1e-9) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=tolerance)
    if isinstance(one, str) and isinstance(other, str) and is_formula(one):
        return one == other or re.sub("[$']", "", one) == re.sub("[$']", "", other)
    return bool(one == other)


def tolerance_at(sheet: str, address: str) -> float:
    """An average price or cost need not be rounded."""
    return _HALF_A_CENT if sheet == "Lines" and address[0] in "CD" else 1e-9


def judged(book: Any, key: Key) -> dict[str, str | None]:
    faults: dict[Place, str | None] = {}
    unsure: dict[Place, Any] = {}
    for sheet, cells in key.items():
        held = {cell.coordinate: cell.value for row in book[sheet].iter_rows() for cell in row} if sheet in book else {}
        for array in [each for each in held.values() if isinstance(each, ArrayFormula)]:
            held |= {book[sheet].cell(*each).coordinate: array for each in CellRange(array.ref).cells}
        for address, (given, right, _) in cells.items():
            if is_same(now := held.get(address), given):
                continue
            if is_same(now, right, tolerance_at(sheet, address)):
                faults[sheet, address] = None
            elif is_formula(now):
                unsure[sheet, address] = now
            else:
                faults[sheet, address] = (
                    f"expected {'a formula' if is_formula(right) else repr(right)}, found {now!r:.40}"
                )
    for (sheet, address), (own, isolated) in (recalculated(book, key, unsure) if unsure else {}).items():
        _, right, other = key[sheet][address]
        wanted = other if is_formula(right) else right
        fault = f"on other inputs, expected {wanted!r:.40}, found {isolated!r:.40}"
        # A circular formula could read its own right value in isolation.
        is_broken = isinstance(own, str) and own.startswith("#")
        is_right = is_same(isolated, wanted, tolerance_at(sheet, address))
        faults[sheet, address] = f"it gives {own}" if is_broken else None if is_right else fault
    return {"!".join(place): fault for place, fault in faults.items()}


def recalculated(book: Any, key: Key, formulas: dict[Place, Any]) -> dict[Place, tuple[Any, Any]]:
    """Each formula's value in the workbook as it is, and in isolation, for which it is copied to a sheet of its own."""
    with tempfile.TemporaryDirectory() as folder:
        book.calculation.iterate = False
        book.save(f"{folder}/own.xlsx")
        copies = {sheet: book.create_sheet() for sheet in dict.fromkeys(sheet for sheet, _ in formulas)}
        for (sheet, address), formula in formulas.items():
            if not isinstance(formula, ArrayFormula):
                copies[sheet][address] = qualified(formula, sheet)
            elif formula.ref.split(":")[0] == address:
                copies[sheet][address] = ArrayFormula(formula.ref, qualified(formula.text or "", sheet))
        for sheet in key.keys() & set(book.sheetnames):
            for address, (_, _, other) in key[sheet].items():
                book[sheet][address] = other
        book.save(f"{folder}/isolated.xlsx")
        convert = ["soffice", "--headless", "--convert-to", "xlsx", "--outdir", "done", "own.xlsx", "isolated.xlsx"]
        subprocess.run(convert, cwd=folder, check=True, capture_output=True)
        own = values(f"{folder}/done/own.xlsx", {sheet: sheet for sheet in copies})
        isolated = values(f"{folder}/done/isolated.xlsx", {sheet: copy.title for sheet, copy in copies.items()})
    return {place: (own.get(place), isolated.get(place)) for place in formulas}


def qualified(formula: str, sheet: str) -> str:
    return "=" + "".join(
        f"'{sheet}'!{each.value}" if each.subtype == "RANGE" and _ON_THIS_SHEET.fullmatch(each.value) else each.value
        for each in Tokenizer(formula).items
    )


def values(path: str, titles: dict[str, str]) -> dict[Place, Any]:
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    cells = ((sheet, cell) for sheet, title in titles.items() for row in book[title].iter_rows() for cell in row)
    return {(sheet, cell.coordinate): cell.value for sheet, cell in cells if cell.value is not None}


if __name__ == "__main__":
    workbook, key_file, report = sys.argv[1:]
    Path(report).write_text(
        json.dumps(judged(openpyxl.load_workbook(workbook), json.loads(Path(key_file).read_text())))
    )
