"""Cell addresses and ranges. A range is four numbers, so a huge one costs nothing until it is walked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

Position = tuple[int, int]

_CORNER = re.compile(r"\$?([A-Za-z]{1,3})?\$?([0-9]{1,7})?")


class Range(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @property
    def size(self) -> int:
        return max(self.bottom - self.top + 1, 0) * max(self.right - self.left + 1, 0)

    def contains(self, position: Position) -> bool:
        return self.top <= position[0] <= self.bottom and self.left <= position[1] <= self.right

    def overlap(self, other: "Range") -> "Range":
        top, left = max(self.top, other.top), max(self.left, other.left)
        return Range(top, left, min(self.bottom, other.bottom), min(self.right, other.right))

    def positions(self) -> Iterator[Position]:
        if self.size:
            for row in range(self.top, self.bottom + 1):
                for column in range(self.left, self.right + 1):
                    yield row, column

    def __str__(self) -> str:
        first = address((self.top, self.left))
        return first if self.size == 1 else f"{first}:{address((self.bottom, self.right))}"


EVERYWHERE = Range(1, 1, LAST_ROW, LAST_COLUMN)


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - 64
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number > 0:
        number, remainder = divmod(number - 1, 26)
        letters = chr(65 + remainder) + letters
    return letters


def address(position: Position) -> str:
    return f"{column_letters(position[1])}{position[0]}"


def find_range(text: str) -> Range | None:
    """The range written as `B2`, `$B$2:$C$9`, `B:C` or `2:9`, or None."""
    first, colon, last = text.partition(":")
    start, end = _CORNER.fullmatch(first), _CORNER.fullmatch(last if colon else first)
    if not start or not end or [bool(part) for part in start.groups()] != [bool(part) for part in end.groups()]:
        return None
    if not (any if colon else all)(start.groups()):
        return None
    top, bottom = sorted((int(start[2] or 1), int(end[2] or LAST_ROW)))
    left, right = sorted((column_number(start[1] or "A"), column_number(end[1] or "XFD")))
    return Range(top, left, bottom, right) if top >= 1 and bottom <= LAST_ROW and right <= LAST_COLUMN else None


def parse_range(text: str) -> Range:
    if (cells := find_range(text)) is None:
        raise ValueError(f"{text[:80]!r} is not a range such as B2, B2:C9, B:C or 2:9")
    return cells


def split_sheet(reference: str) -> tuple[str | None, str]:
    """`'Team''s notes'!A1` as the sheet's name and the rest."""
    sheet, mark, rest = reference.rpartition("!")
    if not mark:
        return None, rest
    return (sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet), rest


def parse_place(reference: str) -> tuple[str, Range]:
    """`Sales!B2:C9`, or `Sales` for the whole sheet, as a task writes it."""
    sheet, rest = split_sheet(reference)
    return (rest, EVERYWHERE) if sheet is None else (sheet, parse_range(rest))
