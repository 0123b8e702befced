"""A report as sentences and tables, and its Markdown and CSV. No text in it is ever markup or a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#]|\$(?!\d)")
# A spreadsheet whose separator is the semicolon starts a cell after each one, and any starts a row after a newline.
_FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")


@dataclass(frozen=True)
class Estimate:
    """A cell whose interval stands below its value, where the format has room for that."""

    value: str
    interval: str

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})"


@dataclass(frozen=True)
class Table:
    labels: Sequence[str]
    figures: Sequence[str]
    """The headings of the columns that follow the labels, which are set to the right."""
    rows: Sequence[Sequence[object]]
    footer: Sequence[object] = ()
    caption: str = ""
    notes: Sequence[str] = ()
    """They follow the caption, and stay with the table."""
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    """Of its headings, for a printed page."""

    def body(self) -> list[Sequence[object]]:
        return [*self.rows, *[self.footer] * bool(self.footer)]

    def sentences(self) -> list[str]:
        return [self.caption, *self.notes] if self.caption else []

    def narrowed(self) -> "Table":
        """For a terminal: of two labels, the first becomes a heading above the rows that it starts."""
        if len(self.labels) != 2:
            return self
        rows = []
        for heading, label, *figures in self.rows:
            rows += [[heading]] if heading and label else []
            rows.append([f"  {label}" if label else heading, *figures])
        return replace(self, labels=[" / ".join(self.labels)], rows=rows)


Document = list[str | Table]


def as_markdown(document: Document) -> str:
    blocks = []
    for block in document:
        if isinstance(block, str):
            blocks.append(_escaped(block))
        else:
            rule = "|" + "---|" * len(block.labels) + "--:|" * len(block.figures)
            blocks.append("\n".join([_row([*block.labels, *block.figures]), rule, *map(_row, block.body())]))
            blocks += map(_escaped, block.sentences())
    return "\n\n".join(blocks) + "\n"


def as_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(column)) for column in columns] for row in rows)
    return written.getvalue()


def _row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(_escaped(str(cell)) for cell in cells) + " |"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _inert(value: object) -> object:
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", value.replace("\r", "\n"))
    return round(value, 6) if isinstance(value, float) else value
