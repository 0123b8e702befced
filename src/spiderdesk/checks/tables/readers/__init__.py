"""Files of each format, as grids of cells."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from spiderdesk.checks.answer_file import checked_path, open_zip, read_text
from spiderdesk.checks.tables.readers.delimited import read_delimited
from spiderdesk.checks.tables.readers.json_shapes import read_json
from spiderdesk.checks.tables.readers.ods import read_ods
from spiderdesk.checks.tables.readers.parquet import read_parquet
from spiderdesk.checks.tables.readers.sheets import NoSuchSheet
from spiderdesk.checks.tables.readers.xlsx import read_xlsx
from spiderdesk.checks.tables.table import Budget, Grid

__all__ = ["FORMATS", "NoSuchSheet", "read_grids"]

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".ods": "ods",
    ".parquet": "parquet",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
FORMATS = tuple(dict.fromkeys(_FORMATS.values()))


def read_grids(
    path: str | os.PathLike[str],
    sheet: str | None,
    wanted: Sequence[str],
    budget: Budget,
    *,
    strict: bool = False,
    form: str | None = None,
) -> Iterator[Grid]:
    """The file's one grid, or a workbook's named or visible sheets. The `wanted` column keys help to tell layouts."""
    path = checked_path(path)
    form = form or _FORMATS.get(path.suffix.lower()) or _sniff(path)
    if form == "xlsx":
        yield from read_xlsx(path, sheet, budget)
    elif form == "ods":
        yield from read_ods(path, sheet, budget)
    elif form == "parquet":
        yield read_parquet(path, budget)
    elif form in ("json", "jsonl"):
        yield read_json(path, wanted, budget, lines=form == "jsonl")
    else:
        yield read_delimited(path, wanted, budget, usual="\t" if form == "tsv" else ",", strict=strict)


def _sniff(path: Path) -> str:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return "parquet"
    if magic == b"PK\x03\x04":
        with open_zip(path) as archive:
            return "ods" if "content.xml" in archive.namelist() else "xlsx"
    return "json" if read_text(path).lstrip().startswith(("[", "{")) else "csv"
