"""What a finance workbook is made of. Every sheet has a title, a note, its headings in row 4 and its lines below."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spiderdesk.world.figures import Figure, Measure
from spiderdesk.world.people import Person

FINANCE = "~/finance"
COVER, ASSUMPTIONS = "Cover", "Assumptions"
TOTALS_ROW, HEADINGS_ROW, FIRST_ROW = 3, 4, 5
"""Pasted data has its totals above its headings."""
DOLLARS, AMOUNT, COUNT, PERCENT = '"$"#,##0.00', "#,##0.00", "#,##0", "0.0%"


class Paste(NamedTuple):
    """A sheet of values, which the ledger gives under their headings."""

    name: str
    note: str
    query: str


class Line(NamedTuple):
    label: str
    first: datetime.date
    last: datetime.date
    slices: Mapping[str, str]


class Column(NamedTuple):
    heading: str
    formula: str
    """`#` stands for the row. `Sales[Net sales]` adds up that pasted column for the line."""
    format: str = DOLLARS
    measure: Measure | None = None


class Assumption(NamedTuple):
    name: str
    label: str
    value: float


class Flag(NamedTuple):
    """A line is shaded if this column is beyond a limit."""

    heading: str
    sign: str
    limit: Assumption


@dataclass(frozen=True)
class Report:
    name: str
    title: str
    key: str
    """The heading of its labels, here and in the pasted data."""
    lines: Sequence[Line]
    columns: Sequence[Column]
    charted: str = ""
    flag: Flag | None = None

    @property
    def rows(self) -> range:
        """Those of its lines. The total comes next."""
        return range(FIRST_ROW, FIRST_ROW + len(self.lines))

    @property
    def width(self) -> int:
        return 1 + len(self.columns)

    @property
    def chart_title(self) -> str:
        return f"{self.charted} by {self.key.lower()}"

    def column(self, heading: str) -> int:
        return 2 + [each.heading for each in self.columns].index(heading)


class Headline(NamedTuple):
    label: str
    formula: str
    """`Sales[Net sales]` is that pasted column's total."""
    figure: Figure | None = None


@dataclass(frozen=True, eq=False)
class Book:
    file: str
    title: str
    called: str
    """In a sentence."""
    owner: Person
    notes: Sequence[str]
    headlines: Sequence[Headline]
    reports: Sequence[Report]
    pastes: Sequence[Paste]
    assumptions: Sequence[Assumption] = field(default_factory=tuple)

    @property
    def path(self) -> str:
        return f"{FINANCE}/{self.file}.xlsx"
