"""What a request may state beyond a table's values: its format, its rounding and its currency."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks.answer_file import Unreadable, read_text
from spiderdesk.checks.tables.table import Grid
from spiderdesk.checks.tables.values import Value
from spiderdesk.checks.tables.wording import show
from spiderdesk.wording import counted

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_CURRENCIES = {
    "$": r"\$|\b(usd|dollars?)\b",
    "€": r"€|\b(eur|euros?)\b",
    "£": r"£|\b(gbp|sterling)\b",
    "¥": r"¥|\b(jpy|cny|yen|yuan)\b",
    "₹": r"₹|\b(inr|rupees?)\b",
}
SIGNS = "".join(_CURRENCIES)
_SIGN = re.compile(f"[{SIGNS}]")


def require_format(path: Path, grid: Grid, form: str) -> None:
    """As a program reads it that knows only this format. The reader has already refused any other kind of file."""
    if form in _DELIMITERS:
        if grid.delimiter not in (_DELIMITERS[form], ""):
            raise Unreadable(
                f"expected {path.name} to be {form.upper()}, found fields parted by {show(grid.delimiter)}"
            )
        with path.open("rb") as file:
            if b"\0" in file.read(64):
                raise Unreadable(f"expected {path.name} to be plain {form.upper()}, found UTF-16 or UTF-32")
        records = csv.reader(io.StringIO(read_text(path).rstrip("\r\n"), newline=""), delimiter=_DELIMITERS[form])
        # In a single column, a blank line is a NULL.
        if len(next(records, ())) > 1 and [] in records:
            raise Unreadable(f"expected {path.name} to be plain {form.upper()}, found a blank line among its rows")
    elif form in ("json", "jsonl"):
        lines = [line.strip() for line in read_text(path).split("\n") if line.strip()]
        one_a_line = len(lines) == len(grid.rows) and all(line[0] + line[-1] == "{}" for line in lines)
        if form == "jsonl" and not one_a_line:
            raise Unreadable(f"expected {path.name} to be JSON Lines, with one object on each line")
        if form == "json" and one_a_line and len(lines) > 1:
            raise Unreadable(f"expected {path.name} to be one JSON document, found JSON Lines")


def require_header_first(grid: Grid, index: int) -> None:
    if grid.header is None and grid.numbers[index] != 1:
        raise Unreadable(f"expected the header in the first row, found it in row {grid.numbers[index]}")


def require_decimals(name: str, column: Sequence[Value], places: int) -> None:
    for value in column:
        # 0.1 + 0.2 is a sum of rounded amounts.
        if isinstance(value, float) and abs(value - round(value, places)) > 1e-13 * max(abs(value), 1000):
            raise Unreadable(
                f"expected column {show(name)} to be rounded to {counted(places, 'place')}, found {show(value)}"
            )


def require_currency(name: str, cells: Sequence[Any], stated: str | None) -> None:
    """A column's name comes before what is stated for the table. With neither, any one sign will do."""
    found = sorted(set(_SIGN.findall("".join(cell for cell in cells if type(cell) is str))))
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    named = [sign for sign, pattern in _CURRENCIES.items() if re.search(pattern, words)]
    allowed = named or (found[:1] if stated is None else [stated])
    if wrong := [sign for sign in found if sign not in allowed]:
        wanted = f"amounts in {allowed[0]}" if allowed[0] else "no currency sign"
        raise Unreadable(f"expected {wanted} in column {show(name)}, found {wrong[0]}")
