"""What was expected and what was found, as two tables whose rows are level with each other."""

from collections.abc import Iterable, Sequence
from datetime import datetime, time
from enum import Enum
from typing import Any, NamedTuple

from spiderdesk.checks.tables.table import Unusable

MOST_ROWS, MOST_COLUMNS = 60, 30
"""Of what is shown."""

_CHARACTERS = 160
_CONTEXT = 2


class Half(NamedTuple):
    place: object
    """A row's or a line's number, a cell's address, or a path in a document."""
    cells: Sequence[object]


class Pair(NamedTuple):
    expected: Half | None
    found: Half | None
    marked: Sequence[int] = ()
    """The positions of the cells that differ."""


def sides(
    title: str, columns: Sequence[str], pairs: Sequence[Pair], noun: str, lacking: Iterable[tuple[str, int]] = ()
) -> dict[str, Any]:
    """The first rows that differ, with their neighbours. `lacking` has the side and position of each absent column."""
    absent = set(lacking)
    wrong = [place for place, pair in enumerate(pairs) if pair.marked]
    near = {each for place in wrong[:MOST_ROWS] for each in range(place - _CONTEXT, place + _CONTEXT + 1)}
    places = sorted(each for each in near if 0 <= each < len(pairs)) if wrong else range(min(len(pairs), 10))
    places = places[:MOST_ROWS]
    telling = {position for _, position in absent}
    telling |= {each for place in places if all(pairs[place][:2]) for each in pairs[place].marked}
    kept = sorted(sorted(range(len(columns)), key=lambda each: each > 0 and each not in telling)[:MOST_COLUMNS])
    rows: list[object] = []
    for above, place in zip([-1, *places], [*places, len(pairs)], strict=True):
        # A number stands for that many rows that are left out.
        rows += [place - above - 1] * (place - above > 1)
        rows += [_row(pair, kept) for pair in pairs[place : place + 1]]
    return {
        "title": title[:_CHARACTERS],
        "columns": [columns[each][:_CHARACTERS] for each in kept],
        "more_columns": len(columns) - len(kept),
        "lacking": {side: [n for n, each in enumerate(kept) if (side, each) in absent] for side in Pair._fields[:2]},
        "rows": rows,
        "noun": noun,
        "differing": len(wrong),
    }


def _row(pair: Pair, kept: Sequence[int]) -> dict[str, Any]:
    halves = {side: half for side, half in zip(Pair._fields, pair[:2], strict=False) if half}
    cells = [_texts([half.cells[each] for half in halves.values()], each in pair.marked) for each in kept]
    return {
        **{
            side: [str(half.place)[-_CHARACTERS:], *(texts[n] for texts in cells)]
            for n, (side, half) in enumerate(halves.items())
        },
        "marked": [n for n, each in enumerate(kept) if each in pair.marked],
    }


def _texts(values: list[object], differ: bool) -> list[str]:
    """Values that differ must look different, even if it is by their type, by a space or far into a long text."""
    texts = list(map(as_text, values))
    if differ and len(values) > 1:
        if texts[0].split() == texts[1].split():
            texts = [repr(value) if isinstance(value, str) else text for value, text in zip(values, texts, strict=True)]
        if (same := shared_start(texts[0], texts[1])) > _CHARACTERS // 2:
            texts = [f"…{text[same - _CHARACTERS // 8 :]}" for text in texts]
    # A second line would put the rows below it out of level.
    return [text[:_CHARACTERS].replace("\n", "↵") + "…" * (len(text) > _CHARACTERS) for text in texts]


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case Unusable():
            return f"<{value.description}>"
        case Enum():
            return value.name.lower()
        case bool():
            return str(value).lower()
        case datetime() if value.time() == time():
            return str(value.date())
        case float():
            return f"{value:.15g}"
    return str(value)
