"""Pairing rows one to one, where numbers may differ within a tolerance.

Being within a tolerance is not transitive, so neither sorting nor rounding can decide it. Rows are grouped by their
exact cells. Sorting pairs most groups, and a bipartite matching decides the rest.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby, product, repeat
from operator import itemgetter
from typing import Any

from spiderdesk.checks.tables.values import Value

# Spreadsheets keep 15 digits, and a sum loses a few more according to its order.
RELATIVE_NOISE = 1e-13
_NUMBERS = (int, float)
_GRID_DIMENSIONS = 3

Columns = Sequence[Sequence[Value]]
# A group's number, then the row's numbers, then its index.
_Entry = tuple[Any, ...]
_Point = tuple[float, ...]


class TooCrowded(Exception):
    """So many different rows lie within the tolerance of each other that pairing them would take too long."""


@dataclass(frozen=True)
class Tolerance:
    absolute: float
    # The expected numbers are integers, which noise must not blur into their neighbours.
    whole: bool

    def around(self, number: float) -> float:
        noise = RELATIVE_NOISE * (abs(number) + self.absolute)
        return self.absolute + (min(noise, 0.1) if self.whole else noise)

    def accepts(self, wanted: Any, found: Any) -> bool:
        if wanted == found:
            return True
        if type(wanted) not in _NUMBERS or type(found) not in _NUMBERS:
            return False
        if self.whole and type(found) is float and found.is_integer():
            found = int(found)
        return bool(abs(wanted - found) <= self.around(wanted) < math.inf)


def first_difference(left: Columns, right: Columns, tolerances: Sequence[Tolerance]) -> int | None:
    """The index of the first row that differs from the one beside it."""
    firsts = []
    for ours, theirs, tolerance in zip(left, right, tolerances, strict=True):
        if ours != theirs and False in (same := list(map(tolerance.accepts, ours, theirs))):
            firsts.append(same.index(False))
    return min(firsts, default=None)


def unpaired_row(left: Columns, right: Columns, tolerances: Sequence[Tolerance]) -> int | None:
    """The index of a left row that stays single in a best pairing, or None if each can have its own right row."""
    if left == right:
        return None
    left_keys, right_keys, left_numbers, right_numbers, inexact = [], [], [], [], []
    for ours, theirs, tolerance in zip(left, right, tolerances, strict=True):
        our_types, their_types = set(map(type, ours)), set(map(type, theirs))
        if our_types.isdisjoint(_NUMBERS) or (
            tolerance.whole and tolerance.absolute < 0.5 and float not in our_types | their_types
        ):
            left_keys.append(ours)
            right_keys.append(theirs)
            continue
        inexact.append(tolerance)
        (our_key, our_numbers), (their_key, their_numbers) = _split(ours), _split(theirs)
        left_numbers.append(our_numbers)
        right_numbers.append(their_numbers)
        if our_key.count(0) < len(our_key) or their_key.count(0) < len(their_key):
            left_keys.append(our_key)
            right_keys.append(their_key)
    if left_keys and (partners := _partners_by_key(left_keys, right_keys)) is not None:
        if None in partners:
            return partners.index(None)
        lined_up = [list(map(column.__getitem__, partners)) for column in right_numbers]
        return first_difference(left_numbers, lined_up, inexact)
    groups: dict[tuple[Value, ...], int] = {}
    left_entries = _entries(left_keys, left_numbers, len(left[0]), groups)
    right_entries = _entries(right_keys, right_numbers, len(right[0]), groups)
    groups.clear()
    return _unpaired_entry(left_entries, right_entries, inexact)


def _partners_by_key(left: Columns, right: Columns) -> list[Any] | None:
    """Where the exact cells tell all rows apart, as an id does: the index of each left row's only possible partner."""
    places = dict(zip(zip(*right, strict=True), count(), strict=False))
    if len(places) < len(right[0]):
        return None
    # A partner is taken out, so a repeated left row finds none.
    partners = list(map(places.pop, zip(*left, strict=True), repeat(None)))
    return partners if None not in partners or len(set(zip(*left, strict=True))) == len(partners) else None


def _split(values: Sequence[Any]) -> tuple[list[Value], list[Value]]:
    """A column as the part that must be equal (NULL, text, infinity) and the finite numbers, each with 0 as filler."""
    if set(map(type, values)) <= {int, float} and math.inf not in map(abs, values):
        return [0] * len(values), list(values)
    finite = [type(value) in _NUMBERS and -math.inf < value < math.inf for value in values]
    pairs = list(zip(values, finite, strict=True))
    return [0 if is_finite else value for value, is_finite in pairs], [value if ok else 0 for value, ok in pairs]


def _entries(keys: Columns, numbers: Columns, size: int, groups: dict[tuple[Value, ...], int]) -> list[_Entry]:
    rows = zip(*keys, strict=True) if keys else repeat((), size)
    group_numbers = [groups.setdefault(key, len(groups)) for key in rows]
    return sorted(zip(group_numbers, *numbers, range(size), strict=True))


def _unpaired_entry(left: list[_Entry], right: list[_Entry], tolerances: Sequence[Tolerance]) -> int | None:
    sizes = Counter(map(itemgetter(0), left))
    their_sizes = Counter(map(itemgetter(0), right))
    if len(left) == len(right) and sizes.items() == their_sizes.items():
        doubtful: set[int] = set()
        for place, tolerance in enumerate(tolerances, 1):
            same = map(tolerance.accepts, map(itemgetter(place), left), map(itemgetter(place), right))
            doubtful.update(entry[0] for entry, is_same in zip(left, same, strict=True) if not is_same)
    else:
        crowded = next((group for group, size in sizes.items() if size > their_sizes[group]), None)
        doubtful = set(sizes) if crowded is None else {crowded}
    if not doubtful:
        return None
    ours = groupby((entry for entry in left if entry[0] in doubtful), itemgetter(0))
    theirs = {
        group: list(entries)
        for group, entries in groupby((entry for entry in right if entry[0] in doubtful), itemgetter(0))
    }
    steps = _Steps(5_000_000 + 50 * len(left))
    for group, entries in ours:
        members = list(entries)
        points, others = [entry[1:-1] for entry in members], [entry[1:-1] for entry in theirs.get(group, ())]
        if (single := _unpaired_point(points, others, tolerances, steps)) is not None:
            return int(members[single][-1])
    return None


class _Steps:
    def __init__(self, limit: int) -> None:
        self.left = limit

    def take(self, count: int) -> None:
        self.left -= count
        if self.left < 0:
            raise TooCrowded


def _unpaired_point(
    points: list[_Point], others: list[_Point], tolerances: Sequence[Tolerance], steps: _Steps
) -> int | None:
    """Both lists are sorted."""
    if not tolerances or not others:
        return len(others) if len(points) > len(others) else None
    if len(tolerances) == 1:
        # On a line, giving each point the lowest free partner is a best pairing.
        free = iter(others)
        for index, (number,) in enumerate(points):
            if not any(tolerances[0].accepts(number, other) for (other,) in free):
                return index
        return None
    pairing = _Pairing(points, others, tolerances, steps)
    return next((index for index, point in enumerate(points) if not pairing.add(point)), None)


class _Pairing:
    """A bipartite matching grown by augmenting paths. Equal partners are one, and a grid finds those that are near."""

    def __init__(
        self, points: list[_Point], partners: list[_Point], tolerances: Sequence[Tolerance], steps: _Steps
    ) -> None:
        self.tolerances, self.steps = tolerances, steps
        self.capacity = Counter(partners)
        self.holders: defaultdict[_Point, dict[_Point, int]] = defaultdict(dict)
        axes = []
        for axis, tolerance in enumerate(tolerances):
            largest = max(abs(point[axis]) for point in points)
            reach = 1.01 * tolerance.around(largest) + RELATIVE_NOISE * largest or 1.0
            spread = len({point[axis] // (4 * reach) for point in points})
            axes.append((spread, axis, reach))
        self.axes = [(axis, reach, 4 * reach) for _, axis, reach in sorted(axes, reverse=True)[:_GRID_DIMENSIONS]]
        self.cells: defaultdict[_Point, list[_Point]] = defaultdict(list)
        for partner in self.capacity:
            self.cells[tuple([partner[axis] // width for axis, _, width in self.axes])].append(partner)

    def _near(self, point: _Point) -> Iterator[_Point]:
        spans = [{(point[axis] - reach) // width, (point[axis] + reach) // width} for axis, reach, width in self.axes]
        for cell in product(*spans):
            if partners := self.cells.get(cell):
                self.steps.take(len(partners))
                yield from partners

    def _accepts(self, point: _Point, partner: _Point) -> bool:
        return all(map(Tolerance.accepts, self.tolerances, point, partner))

    def add(self, start: _Point) -> bool:
        """Find `start` a partner, moving earlier points to other partners if need be."""
        # For each point reached: the partner that it would give up, and the point that would take that over.
        came_from: dict[_Point, tuple[_Point, _Point] | None] = {start: None}
        seen: set[_Point] = set()
        queue = deque([start])
        while queue:
            point = queue.popleft()
            full = []
            for partner in self._near(point):
                if not self.capacity[partner]:
                    full.append(partner)
                elif self._accepts(point, partner):
                    self._shift(point, partner, came_from)
                    return True
            for partner in full:
                if partner not in seen and self._accepts(point, partner):
                    seen.add(partner)
                    self.steps.take(len(self.holders[partner]))
                    for holder in self.holders[partner]:
                        if holder not in came_from:
                            came_from[holder] = (partner, point)
                            queue.append(holder)
        return False

    def _shift(self, point: _Point, partner: _Point, came_from: dict[_Point, tuple[_Point, _Point] | None]) -> None:
        self.capacity[partner] -= 1
        while True:
            self.holders[partner][point] = self.holders[partner].get(point, 0) + 1
            if (link := came_from[point]) is None:
                return
            partner, successor = link
            self.holders[partner][point] -= 1
            if not self.holders[partner][point]:
                del self.holders[partner][point]
            point = successor
