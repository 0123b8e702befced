"""A file or an output that a [[check]] reads: how the golden solution's value is read, and how one is compared."""

import glob
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks import (
    Comparison,
    Table,
    compare_cells,
    compare_json,
    compare_layout,
    compare_tables,
    compare_text,
    compare_yaml,
    read_table,
)
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.documents import read_json, read_yaml
from spiderdesk.checks.values import shown
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.ranges import address, column_letters, parse_range
from spiderdesk.folder_tasks.spec import Check
from spiderdesk.guards import Change
from spiderdesk.guards.changes import covers
from spiderdesk.guards.files import pattern_for
from spiderdesk.protocol import HOME
from spiderdesk.tasks import File, Output
from spiderdesk.wording import counted

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".ods", ".xlsx")

_ROWS_SHOWN = 10
_DOCUMENTS: dict[str, tuple[Callable[[Path], Any], Callable[..., Comparison]]] = {
    ".json": (read_json, compare_json),
    **dict.fromkeys((".yml", ".yaml"), (read_yaml, compare_yaml)),
}


class Result:
    """A text: a file's, or what a command prints."""

    def __init__(self, check: Check) -> None:
        self.check = check
        self.subject = check.file or f"the output of `{one_line(check.command)}`"

    @property
    def evidence(self) -> File | Output:
        return File(self.check.file) if self.check.file else Output(f"cd {HOME}; {self.check.command}")

    def read(self, path: Path) -> Any:
        """Its value, from the evidence of a right end state. Raises `Unreadable`."""
        return read_text(path)

    def read_expected(self, path: Path) -> Any:
        """Its value, from a file that the author gives."""
        return self.read(path)

    def compare(self, path: Path, expected: Any) -> Comparison:
        return compare_text(path, expected)

    def items(self, made: Sequence[Change] | None) -> list[str]:
        """Patterns of what it judges. `made` is what the golden solution changes, if there is one."""
        return [pattern_for(self.check.file)] if self.check.file else []

    def spoiling(self) -> str | None:
        """A command that spoils a right result a little, where damage to whole files and tables does not."""
        # The last number's first digit, since its last may lie within the tolerance.
        edit = r"s/(\d)([\d.]*\D*)\z/(($1 + 1) % 10 || 2) . $2/e or s/(\w)(\W*)\z/$1x$2/"
        is_text = self.check.file and not self.check.file.endswith((".parquet", ".ods", ".xlsx"))
        return f"perl -0777 -pi -e {shlex.quote(edit)} ~/{shlex.quote(str(self.check.file)[2:])}" if is_text else None


class Document(Result):
    def read(self, path: Path) -> Any:
        return _DOCUMENTS[self.check.suffix][0](path)

    def compare(self, path: Path, expected: Any) -> Comparison:
        return _DOCUMENTS[self.check.suffix][1](path, expected, tolerance=self.check.tolerance)


class Rows(Result):
    """A file that holds a table."""

    def read(self, path: Path) -> Any:
        return self._tidy(read_table(path, self.check.sheet))

    def compare(self, path: Path, expected: Any) -> Comparison:
        return compare_tables(path, expected, sheet=self.check.sheet, **self.options())

    def options(self) -> dict[str, Any]:
        return self.check.model_dump(include={"tolerance", "ordered", "sorted_by", "extra_columns", "strict"})

    def _tidy(self, table: Table) -> Table:
        """Where the order is free, the stored value must not depend on it."""
        keeps_order = self.check.ordered or self.check.sorted_by
        return table if keeps_order else Table(table.columns, sorted(table.rows, key=repr))


class Sheet(Rows):
    """A sheet's table, or a range of its cells."""

    def __init__(self, check: Check) -> None:
        super().__init__(check)
        self.subject = f"{check.cells or 'the sheet'} {'of ' * bool(check.cells)}{check.sheet} in {check.file}"

    def read(self, path: Path) -> Any:
        if not self.check.cells:
            return super().read(path)
        sheet = read_workbook(path).sheet(self.check.sheet)
        return {address(place): sheet.value(place) for place in sheet.walk(parse_range(self.check.cells))}

    def compare(self, path: Path, expected: Any) -> Comparison:
        if self.check.cells:
            same = compare_cells(path, expected, sheet=self.check.sheet, tolerance=self.check.tolerance)
        else:
            same = super().compare(path, expected)
        return same and compare_layout(path, {"hidden": False}, sheet=self.check.sheet) and same

    def items(self, made: Sequence[Change] | None) -> list[str]:
        sheet = f"{pattern_for(str(self.check.file))}/{glob.escape(str(self.check.sheet))}"
        if any(covers([sheet], each.item) and each.item[-1] == self.check.sheet for each in made or ()):
            return [sheet]
        places = parse_range(self.check.cells).positions() if self.check.cells else None
        cells = [f"/{column_letters(column)}/{row}" for row, column in places] if places else [""]
        return [f"{sheet}/{part}{cell}" for part in ("values", "new cells") for cell in cells]


def result_of(check: Check) -> Result:
    """Of a `file` or a `command`."""
    if check.suffix in TABLE_SUFFIXES:
        return (Sheet if check.sheet else Rows)(check)
    return (Document if check.suffix in _DOCUMENTS else Result)(check)


def is_empty(value: Any) -> bool:
    if isinstance(value, Table):
        return not value.rows
    return (
        not value.strip()
        if isinstance(value, str)
        else isinstance(value, dict) and {*map(repr, value.values())} <= {"None"}
    )


def in_brief(value: Any) -> str:
    """So that an author sees what is expected."""
    if not isinstance(value, Table):
        return shown(value)
    rows = [", ".join("NULL" if cell is None else str(cell) for cell in row)[:200] for row in value.rows[:_ROWS_SHOWN]]
    more = ["…"] * (len(value.rows) > _ROWS_SHOWN)
    return "\n".join([f"{counted(len(value.rows), 'row')} of {', '.join(value.columns)}", *rows, *more])


def one_line(text: str | None) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= 80 else f"{line[:79]}…"
