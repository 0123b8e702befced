"""The elements as a table for a prompt: in the fullest form that fits its budget, or else cut."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spiderdesk.errors import UsageError
from spiderdesk.observation.elements import Box, Element
from spiderdesk.observation.rows import COLUMNS, Marked, Row, joined, plain_row
from spiderdesk.observation.sheets import Detail, Sheet, is_cell
from spiderdesk.observation.tokens import count_tokens

_LEFT_OUT = "# {} more elements are left out."
_LEAST_TOKENS = 64
# In a smaller table, to explain joined rows would take about as much as they save.
_LEAST_TOKENS_TO_JOIN = 500
# A terminal's screenful must fit, and no one row may crowd out the rest.
_SHARE_FOR_ONE_ROW = 0.6
_CHOICE_ROLES = frozenset("menu-item check-menu-item radio-menu-item list-item".split())
# Whether neighbours share a row, and how a sheet is written, from the fullest form to the most compact.
_FORMS = ((False, Detail.EACH_MARK), (True, Detail.EACH_MARK), (True, Detail.FIRST_MARK), (True, Detail.CLIPPED))
# The order in which a window's rows are kept.
_ON_TOP, _CONTROL, _SHEET, _BESIDE_A_SHEET, _DISABLED = range(5)


class Table(NamedTuple):
    text: str
    marks: frozenset[int]
    """The numbers that can be read in it."""


def element_table(elements: Sequence[Element], notes: list[str], max_tokens: int | None, marks: bool) -> Table:
    if max_tokens is not None and max_tokens < _LEAST_TOKENS:
        raise UsageError(f"the table needs a budget of at least {_LEAST_TOKENS} tokens, not {max_tokens}")
    lines = ["\t".join(COLUMNS[not marks :]), *notes]
    text_tokens = max_tokens and int(max_tokens * _SHARE_FOR_ONE_ROW)
    windows = [_Window(members, marks, text_tokens) for members in _by_window(elements)]
    tokens_left = (
        None if max_tokens is None else max_tokens - count_tokens("\n".join([*lines, _LEFT_OUT.format(len(elements))]))
    )
    for join, detail in _FORMS:
        shown = [window.rows(join and (max_tokens or 0) >= _LEAST_TOKENS_TO_JOIN, detail) for window in windows]
        wanted = [row for window in shown for _, row in sorted(window, key=lambda ranked: ranked[0])]
        kept = wanted[: _how_many_fit(wanted, tokens_left)]
        if len(kept) == len(wanted):
            break
    chosen, written = set(map(id, kept)), set()
    for row in (row for window in shown for _, row in window if id(row) in chosen):
        lines += (*(line for line in row.needs if line not in written), row.text)
        written |= {*row.needs, row.text}
    if left_out := len(elements) - len({mark for row in kept for mark, _ in row.members}):
        lines.append(_LEFT_OUT.format(left_out))
    return Table("\n".join(lines), frozenset(mark for row in kept for mark in row.marks))


def _by_window(elements: Sequence[Element]) -> list[list[Marked]]:
    """A sheet's empty cells come after all other elements, and are brought back to their window."""
    windows: list[list[Marked]] = []
    for title, run in itertools.groupby(enumerate(elements, 1), key=lambda marked: marked[1].window):
        members = list(run)
        earlier = next((window for window in windows if window[0][1].window == title), None)
        if earlier and is_cell(members[0][1]):
            earlier += members
        else:
            windows.append(members)
    return windows


def _how_many_fit(rows: Sequence[Row], tokens_left: int | None) -> int:
    if tokens_left is None:
        return len(rows)
    paid: set[str] = set()
    for count, row in enumerate(rows):
        tokens_left -= sum(
            count_tokens(line) + 1 for line in (*(line for line in row.needs if line not in paid), row.text)
        )
        if tokens_left < 0:
            return count
        paid |= {*row.needs, row.text}
    return len(rows)


class _Window:
    def __init__(self, members: list[Marked], marks: bool, text_tokens: int | None) -> None:
        self._marks, self._text_tokens = marks, text_tokens
        self._sheet = Sheet(members)
        # The cell with the focus has a row of its own too, for its state.
        own = [(mark, each) for mark, each in members if mark not in self._sheet.marks or "focused" in each.states]
        self._plain = [plain_row(mark, element, marks, text_tokens) for mark, element in own]
        self._ranks = dict(_ranks(own, has_sheet=bool(self._sheet.marks)))

    def rows(self, join: bool, detail: Detail) -> list[tuple[int, Row]]:
        """In the table's order, each with its rank."""
        rows = joined(self._plain, self._marks) if join else self._plain
        return [
            *((min(self._ranks[mark] for mark, _ in row.members), row) for row in rows),
            *((_SHEET, row) for row in self._sheet.rows(self._marks, detail, self._text_tokens)),
        ]


def _ranks(members: Sequence[Marked], has_sheet: bool) -> Iterator[tuple[int, int]]:
    """A web page lists its dialogs and menus last, after all that they cover. A toolbar repeats what menus offer."""
    dialogs: list[Box] = []
    for mark, element in members:
        if element.role == "dialog":
            dialogs.append(element.box)
        if element.role in _CHOICE_ROLES or any(dialog.contains(*element.box.center) for dialog in dialogs):
            yield mark, _ON_TOP
        elif element.disabled and not element.text:
            yield mark, _DISABLED
        elif has_sheet and element.role in ("push-button", "toggle-button", "scroll-bar", "document-spreadsheet"):
            yield mark, _BESIDE_A_SHEET
        else:
            yield mark, _CONTROL
