"""Rows on their way into the warehouse, and those that the agent has delivered there."""

import csv
import io
import math
import re
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.apps import postgres
from spiderdesk.checks import Unreadable
from spiderdesk.tasks import Output
from spiderdesk.world import warehouse

_LONGEST_VALUE = 200
# A whole number that went through a float, and a date that went through a timestamp.
_PADDING = re.compile(r"(?<=\d)(\.0+|[ t]00:00:00(\+00)?)$")


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    return written.getvalue()


def filled(table: str, columns: str, rows: Iterable[Iterable[object]]) -> str:
    """A psql script that makes the table. None and "" become NULL."""
    return f"CREATE TABLE {table} ({columns});\nCOPY {table} FROM STDIN CSV;\n{as_csv(rows)}\\.\nANALYZE {table};\n"


def delivered(table: str, *columns: str) -> Output:
    """These columns of a table or a view, as evidence for `rows_by_key`. NULL arrives as ""."""
    values = ", ".join(f"coalesce(left({each}::text, {_LONGEST_VALUE}), '')" for each in columns)
    copy = f"--command=COPY (SELECT {values} FROM {table}) TO STDOUT CSV"
    command = postgres.client_command("psql", "-X", copy, database=warehouse.DATABASE)
    return Output(command, f"{table.rpartition('.')[2]}.csv", postgres.SERVER_USER)


def rows_by_key(path: Path, keys: Iterable[str], noun: str, width: int = 1, every: bool = True) -> dict[str, list[str]]:
    """The other values of each row, under its key: its first `width` values, joined by spaces.

    A row whose key is unknown or repeated is `Unreadable`, and so is the lack of a row if `every` key needs one.
    """
    known, found = {plain(key): key for key in keys}, dict[str, list[str]]()
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.reader(file):
            given = " ".join(map(plain, row[:width]))
            if given not in known or known[given] in found:
                fault = "is there twice" if given in known else "is none of them"
                raise Unreadable(f"expected one row for each {noun}, but {' '.join(row[:width])!r} {fault}")
            found[known[given]] = [each.strip() for each in row[width:]]
    if every and (lacking := [key for key in known.values() if key not in found]):
        raise Unreadable(f"expected a row for each {noun}, but {len(lacking):,} are missing, such as {lacking[0]}")
    return found


def plain(value: str) -> str:
    """Without what a column's type or a writer's habits may add."""
    return _PADDING.sub("", value.strip().casefold())


def number(value: str, of: str) -> float:
    """It raises `Unreadable` for anything else. A column of the type `money` is a number too."""
    try:
        found = float(re.sub(r"^(-?)\$([\d,]+)", lambda match: match[1] + match[2].replace(",", ""), value))
    except ValueError:
        found = math.nan
    if not math.isfinite(found):
        raise Unreadable(f"expected a number for {of}, found {repr(value) if value else 'none'}")
    return found
