"""Records as files. The same records always give the same bytes."""

import csv
import datetime
import inspect
import io
import json
import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from openpyxl import Workbook

_Record = TypeVar("_Record")
_Key = TypeVar("_Key", bound=Hashable)

Records = Sequence[Any]
"""Dataclass instances or dicts, all with the same fields."""

_SAVED_AT = (2025, 12, 31, 9, 0, 0)


def totals(records: Iterable[_Record], by: Callable[[_Record], _Key], of: str = "amount") -> dict[_Key, float]:
    """Sums of money, to the cent, in the order of their keys."""
    amounts = defaultdict(list)
    for record in records:
        amounts[by(record)].append(getattr(record, of))
    return {key: round(math.fsum(amounts[key]), 2) for key in sorted(amounts)}  # type: ignore[type-var]


def csv_file(records: Records, delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    rows = as_dicts(records)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode(encoding)


def json_lines(records: Records) -> bytes:
    return "".join(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in as_dicts(records)).encode()


def notebook(*cells: str) -> bytes:
    """A notebook that has not been run. A cell that starts like `# Title` is Markdown, and the rest are code."""
    entries = []
    code: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}
    for number, source in enumerate(map(inspect.cleandoc, cells), 1):
        kind = {"cell_type": "markdown"} if re.match("#+ [A-Z]", source) else code
        entries.append({**kind, "id": f"cell-{number}", "metadata": {}, "source": source})
    kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
    return json.dumps(
        {"cells": entries, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    ).encode()


def workbook(sheets: Mapping[str, Records], adjust: Callable[["Workbook"], object] | None = None) -> bytes:
    """An xlsx file with a bold header row on each sheet. `adjust` may change it further, through openpyxl."""
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    book.remove(book.worksheets[0])
    for name, records in sheets.items():
        sheet, rows = book.create_sheet(name), as_dicts(records)
        for column, heading in enumerate(rows[0] if rows else (), 1):
            sheet.cell(1, column, heading).font = Font(name="Calibri", size=11, bold=True)
            for number, row in enumerate(rows, 2):
                cell = sheet.cell(number, column, row[heading])
                if isinstance(row[heading], float):
                    cell.number_format = "0.00"
            widest = max(len(str(value)) for value in (heading, *(row[heading] for row in rows)))
            sheet.column_dimensions[get_column_letter(column)].width = min(max(widest + 5, 12), 40)
    if adjust:
        adjust(book)
    saved = io.BytesIO()
    book.save(saved)
    return _without_times(saved)


def _without_times(saved: io.BytesIO) -> bytes:
    steady = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(steady, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            if name == "docProps/core.xml":
                data = re.sub(rb"\d{4}-[\d\-T:.]+Z", datetime.datetime(*_SAVED_AT).isoformat().encode() + b"Z", data)
            target.writestr(zipfile.ZipInfo(name, _SAVED_AT), data, zipfile.ZIP_DEFLATED)
    return steady.getvalue()


def as_dicts(records: Records) -> list[dict[str, Any]]:
    return [dict(record if isinstance(record, Mapping) else vars(record)) for record in records]
