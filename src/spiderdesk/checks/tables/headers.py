"""Finding the header of a grid and the columns under it, without overlooking any data."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from operator import itemgetter
from typing import Any

from spiderdesk.checks.answer_file import Unreadable
from spiderdesk.checks.tables import dates, numbers
from spiderdesk.checks.tables.table import Grid, is_blank
from spiderdesk.checks.tables.values import NULL_WORDS, TRUTH_WORDS, Kinds, as_text, value_of
from spiderdesk.checks.tables.wording import show, show_all

MAX_TITLE_ROWS = 20
# Normalising a long run of accents takes quadratic time.
_LONGEST_NORMALISED = 255

_NO_VALUE = ("n/a", "#n/a", "-", "--", "?", "unknown", "missing")
_UNNAMED = re.compile(r"|unnamed: \d+")
_TOTAL = re.compile(r"\W*(grand |sub-?)?(totals?|sum|average|mean|count)\b", re.IGNORECASE)
_PROGRAM_OUTPUT = re.compile(
    r"""^Traceback\b | ^File\ " | \w(Error|Exception|Warning)\b | ^[/~>] | ^Usage: | ^[a-z][\w.-]*:\ .*:\s
    | (?i: \b(error|fatal|warning|panic)(\[\w+])?: | command\ not\ found | no\ such\ file | permission\ denied )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Body:
    """The cells under a header, column by column."""

    header: list[str]
    columns: list[list[Any]]
    numbers: Sequence[int]


def name_of(cell: object) -> str:
    value = value_of(cell)
    return "" if value is None else (show(value) if (text := as_text(value)) is None else text).strip()


def key_of(cell: object) -> str:
    """A column's name without its case and padding."""
    if len(name := name_of(cell)) > _LONGEST_NORMALISED:
        return name
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_header(grid: Grid, wanted: Collection[str]) -> tuple[int, int]:
    """The index of the first row that has the most of the wanted names, and how many of them it has."""
    counts = [len(set(map(key_of, row)).intersection(wanted)) for row in grid.rows[: MAX_TITLE_ROWS + 1]]
    if any(counts):
        return counts.index(max(counts)), max(counts)
    return _guess_header(grid), 0


def _guess_header(grid: Grid) -> int:
    """With no names to look for: the first row, unless titles stand above something that is plainly a header."""
    top = grid.rows[: MAX_TITLE_ROWS + 1]
    for index, row in enumerate(top):
        filled = _filled(row)
        if not _is_plain_title(list(filled.values())):
            if index == 0 or min(_filled(top[0])) > min(filled):
                return 0
            set_apart = grid.numbers[index] > grid.numbers[index - 1] + 1
            return index if len(filled) > 1 and (set_apart or all(map(_is_words, filled.values()))) else 0
    return 0


def _filled(row: Sequence[Any]) -> dict[int, Any]:
    return {position: cell for position, cell in enumerate(row) if not is_blank(cell)}


def _is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return any(numbers.parse_number(cell, mark) is not None for mark in ".,")
    return isinstance(cell, int | float)


def _is_words(cell: object) -> bool:
    if not isinstance(cell, str) or cell.strip() in NULL_WORDS or cell.strip().lower() in {*TRUTH_WORDS, *_NO_VALUE}:
        return False
    return not (_is_number(cell) or dates.parse_moment(cell, True) or dates.parse_moment(cell, False))


def _is_plain_title(cells: Sequence[Any]) -> bool:
    """One cell of words, a comment, or a label with a colon and its value."""
    first = cells[0]
    if not _is_words(first):
        return False
    if len(cells) == 1:
        return True
    return not _TOTAL.match(first) and (first.startswith("# ") or (len(cells) == 2 and first.rstrip().endswith(":")))


def check_titles(grid: Grid, index: int, kinds: Mapping[str, Kinds]) -> None:
    """Refuse a row above the header that could be a stray record or a total, or a program's complaint."""
    header = {position: key_of(cell) for position, cell in _filled(grid.rows[index]).items()}
    set_apart = index > 0 and grid.numbers[index] > grid.numbers[index - 1] + 1
    for row, number in zip(grid.rows[:index], grid.numbers, strict=False):
        filled = _filled(row)
        cells = list(filled.values())
        if len(header) == 1 and not set_apart:
            # Over a single column, a title and a stray value look alike.
            is_title = _is_plain_title(cells) and cells[0].startswith("# ")
        else:
            misfits = (
                _is_words(cell) and (position not in header or _contains_no_text(kinds.get(header[position])))
                for position, cell in filled.items()
            )
            # A record with a word in place of a number fills the columns. A sentence has a space after its commas.
            is_sentence = grid.delimiter and all(cell.startswith(" ") for cell in cells[1:])
            is_record = not is_sentence and filled.keys() >= header.keys()
            is_title = _is_plain_title(cells) or (any(misfits) and not is_record and not any(map(_is_number, cells)))
        if not is_title or _PROGRAM_OUTPUT.search(" ".join(map(name_of, cells))[:_LONGEST_NORMALISED]):
            raise Unreadable(f"expected only titles above the header, found {show_all(cells)} in row {number}")


def _contains_no_text(kinds: Kinds | None) -> bool:
    return kinds is not None and not kinds.text and not kinds.only_text


def body_of(grid: Grid, index: int, *, null_rows: int = 0) -> Body:
    """What lies under the header in row `index`. Up to `null_rows` blank rows are kept, as rows of NULLs."""
    if grid.header is not None:
        header, rows, row_numbers = grid.header, grid.rows, grid.numbers
    else:
        header, rows, row_numbers = grid.rows[index], grid.rows[index + 1 :], grid.numbers[index + 1 :]
        if null_rows:
            edges = pairwise([*grid.numbers[index:], grid.last_number + 1])
            blanks = islice((number for above, below in edges for number in range(above + 1, below)), null_rows)
            numbered = sorted([*zip(row_numbers, rows, strict=True), *((number, ()) for number in blanks)])
            row_numbers, rows = [number for number, _ in numbered], [row for _, row in numbered]
    widths = set(map(len, rows))
    width = max(widths | {len(header)})
    if widths != {width}:
        rows = [(*row, *[None] * (width - len(row))) for row in rows]
    names = [name_of(cell) for cell in header] + [""] * (width - len(header))
    return Body(names, [list(map(itemgetter(position), rows)) for position in range(width)], row_numbers)


def without_filler(body: Body, wanted: Collection[str] | None) -> Body:
    """Drop the empty columns that have no name, and a pandas index. `wanted` is None where any name may be meant."""
    kept: list[int] = []
    leftmost = True
    for position, (name, cells) in enumerate(zip(body.header, body.columns, strict=True)):
        key = key_of(name)
        unnamed = bool(_UNNAMED.fullmatch(key))
        is_wanted = wanted is not None and key in wanted
        if unnamed and not (is_wanted and key) and all(map(is_blank, cells)):
            continue
        if not is_wanted:
            named_as_index = unnamed or (wanted is not None and key == "index")
            if (key == "__index_level_0__" or (leftmost and named_as_index)) and _are_row_labels(cells):
                leftmost = False
                continue
        leftmost = False
        kept.append(position)
    return Body([body.header[i] for i in kept], [body.columns[i] for i in kept], body.numbers)


def _are_row_labels(cells: Sequence[Any]) -> bool:
    """Counting numbers: all different, as filtering and sorting leave them, or restarting, as `concat` does."""
    labels = [numbers.parse_plain(cell) if isinstance(cell, str) else cell for cell in cells]
    counts = [label for label in labels if type(label) is int and label >= 0]
    if len(counts) < len(cells):
        return False
    return len(set(counts)) == len(counts) or all(label in (0, above + 1) for above, label in pairwise([-1, *counts]))


def pick_columns(body: Body, names: Sequence[str], *, ordered: bool, extra: bool) -> list[list[Any]]:
    """The answer's columns, in the order of the expected names."""
    keys = [key_of(name) for name in body.header]
    wanted = [key_of(name) for name in names]
    faults = {
        "missing": [name for name, key in zip(names, wanted, strict=True) if key not in keys],
        "repeated": [name for name, key in zip(names, wanted, strict=True) if keys.count(key) > 1],
        "unexpected": [name for name, key in zip(body.header, keys, strict=True) if key not in wanted and not extra],
    }
    if details := "; ".join(f"{fault}: {show_all(found)}" for fault, found in faults.items() if found):
        raise Unreadable(f"expected the columns {show_all(names)}, found {show_all(body.header)}; {details}")
    positions = [keys.index(key) for key in wanted]
    if ordered and positions != sorted(positions):
        raise Unreadable(f"expected the columns in the order {show_all(names)}, found {show_all(body.header)}")
    return [body.columns[position] for position in positions]
