"""Pairs the lines of a text, and the values of a JSON or YAML document, with the expected ones."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from typing import Any

from spiderdesk.checks import Unreadable
from spiderdesk.checks.answer_file import read_text
from spiderdesk.checks.values import TOLERANCE, composed, label_key, same_value
from spiderdesk.report.viewer.differences.sides import Half, Pair, shared_start, sides

_MOST_LINES = 100_000
# difflib's time grows faster than the square of this. Lines beyond it are paired in order.
_MOST_ALIGNED = 400
_ABSENT = object()

_Where = tuple[str, ...]


def in_text(path: Path, expected: str, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    is_loose = options.get("subset") or not options.get("ordered", True)
    wanted, found = (_lines(text, not is_loose) for text in (expected, read_text(path)))
    ours, theirs = (
        [composed(str(line).casefold() if options.get("ignore_case") else str(line)) for _, (line,) in each]
        for each in (wanted, found)
    )
    if is_loose and (Counter(ours) - Counter(theirs) or not options.get("ordered", True)):
        places = _paired(ours, theirs)
    else:
        places = _aligned(ours, theirs)
    pairs = [
        Pair(
            None if one is None else wanted[one],
            None if other is None else found[other],
            [0] * (not options.get("subset") if one is None else other is None or ours[one] != theirs[other]),
        )
        for one, other in places
    ]
    return [sides(path.name, [""], pairs, "line")]


def _lines(text: str, with_blanks: bool) -> list[Half]:
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n", _MOST_LINES)
    if len(lines) > _MOST_LINES:
        raise Unreadable(f"a text has over {_MOST_LINES:,} lines")
    first = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
    return [Half(n, [line.rstrip()]) for n, line in enumerate(lines, 1) if n > first and (with_blanks or line.strip())]


def _aligned(ours: list[str], theirs: list[str]) -> list[tuple[int | None, int | None]]:
    start = shared_start(ours, theirs)
    end = shared_start(ours[start:][::-1], theirs[start:][::-1])
    middle, other_middle = (each[start : len(each) - end][:_MOST_ALIGNED] for each in (ours, theirs))
    blocks = SequenceMatcher(None, middle, other_middle).get_matching_blocks()[:-1]
    same = [(0, 0, start), *((a + start, b + start, size) for a, b, size in blocks)]
    places: list[tuple[int | None, int | None]] = []
    one = other = 0
    for a, b, size in [*same, (len(ours) - end, len(theirs) - end, end)]:
        places += zip_longest(range(one, a), range(other, b))
        one, other = a + size, b + size
        places += zip(range(a, one), range(b, other), strict=True)
    return places


def _paired(ours: list[str], theirs: list[str]) -> list[tuple[int | None, int | None]]:
    """Equal ones in any order, and then those that are left."""
    free = defaultdict(list)
    for place in reversed(range(len(theirs))):
        free[theirs[place]].append(place)
    partners = [free[each].pop() if free[each] else None for each in ours]
    rest = iter(sorted(place for places in free.values() for place in places))
    filled = [next(rest, None) if each is None else each for each in partners]
    return [*enumerate(filled), *((None, each) for each in rest)]


def in_document(title: str, found: Any, expected: Any, options: Mapping[str, Any]) -> list[dict[str, Any]]:
    ignored = [place.split(".") for place in options.get("ignore", ())]

    def is_ignored(where: _Where) -> bool:
        return any(
            len(pattern) == len(where) and all(part in ("*", step) for part, step in zip(pattern, where, strict=True))
            for pattern in ignored
        )

    def walk(ours: Any, theirs: Any, where: _Where) -> Iterator[Pair]:
        if is_ignored(where) or (ours is _ABSENT and options.get("subset")):
            return
        if isinstance(ours, dict) and isinstance(theirs, dict):
            for key in ours | theirs:
                yield from walk(ours.get(key, _ABSENT), theirs.get(key, _ABSENT), (*where, str(key)))
        elif isinstance(ours, list) and isinstance(theirs, list):
            by_place = options.get("ordered", True) and len(ours) == len(theirs)
            for one, other in enumerate(range(len(ours))) if by_place else _paired(*map(_dumps, (ours, theirs))):
                items = _ABSENT if one is None else ours[one], _ABSENT if other is None else theirs[other]
                yield from walk(*items, (*where, str(one if other is None else other)))
        else:
            halves = [None if each is _ABSENT else Half(".".join(where), _dumps([each])) for each in (ours, theirs)]
            is_day = isinstance(ours, date) or isinstance(theirs, date)
            same = same_value(theirs, ours, options.get("tolerance", TOLERANCE))
            same = same or (
                is_day and label_key(str(ours).replace("T", " ")) == label_key(str(theirs).replace("T", " "))
            )
            yield Pair(halves[0], halves[1], [0] * (not same))

    return [sides(title, [""], list(walk(expected, found, ())), "value")]


def _dumps(values: list[Any]) -> list[str]:
    return [json.dumps(each, ensure_ascii=False, sort_keys=True, default=str) for each in values]
