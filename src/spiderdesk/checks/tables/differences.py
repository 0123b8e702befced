"""Saying how an answer's rows differ from the expected ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import add

from spiderdesk.checks.tables.expectation import Expectation
from spiderdesk.checks.tables.matching import Columns, Tolerance, TooCrowded, first_difference, unpaired_row
from spiderdesk.checks.tables.values import Value
from spiderdesk.checks.tables.wording import listed, show, show_all
from spiderdesk.wording import counted

_MOST_CANDIDATES = 20


def difference(
    expectation: Expectation, found: Columns, numbers: Sequence[int], notes: Mapping[int, str]
) -> str | None:
    """The reason why `found` fails, or None. `notes` are about columns, and are given where those differ."""
    wanted, tolerances = expectation.columns, expectation.tolerances
    wanted_count, found_count = len(wanted[0]), len(numbers)
    same_size = wanted_count == found_count
    if expectation.ordered and same_size and first_difference(wanted, found, tolerances) is None:
        return None
    sizes = [] if same_size else [f"expected {counted(wanted_count, 'row')}, found {found_count:,}"]
    try:
        if found_count > wanted_count:
            index = unpaired_row(found, wanted, tolerances) or 0
            return "; ".join([*sizes, _surplus(expectation, found, index, numbers[index])])
        if (missing := unpaired_row(wanted, found, tolerances)) is not None:
            return "; ".join([*sizes, _missing(expectation, found, missing, numbers, notes)])
    except TooCrowded:
        crowded = "expected rows that pair off within the limit of work, found too many within tolerance of each other"
        return "; ".join(sizes or [crowded])
    keys = list(range(len(wanted))) if expectation.ordered else expectation.sorted_by
    place = first_difference([wanted[i] for i in keys], [found[i] for i in keys], [tolerances[i] for i in keys])
    if place is None:
        return None
    order = "in order" if expectation.ordered else f"sorted by {show_all(expectation.names[i] for i in keys)}"
    return (
        f"expected the rows {order}, with {_cells(expectation, _row(wanted, place), keys)} in row {numbers[place]}; "
        f"found the right rows in another order, with {_cells(expectation, _row(found, place), keys)} there"
    )


def share_right(expectation: Expectation, found: Columns) -> float:
    """Of the rows of the longer table, in any order. It is below 1, since the table as a whole is one item more."""
    wanted, tolerances = expectation.columns, expectation.tolerances
    exact = [position for position, each in enumerate(tolerances) if each.whole and each.absolute < 0.5]
    candidates = defaultdict(list)
    for row in zip(*found, strict=True):
        candidates[tuple(row[position] for position in exact)].append(row)
    right = 0
    for row in zip(*wanted, strict=True):
        group = candidates[tuple(row[position] for position in exact)]
        for index, other in enumerate(group[:_MOST_CANDIDATES]):
            if all(map(Tolerance.accepts, tolerances, row, other)):
                del group[index]
                right += 1
                break
    return right / (max(len(wanted[0]), len(found[0])) + 1)


def _row(columns: Columns, index: int) -> list[Value]:
    return [column[index] for column in columns]


def _cells(expectation: Expectation, row: Sequence[Value], positions: Sequence[int] | None = None) -> str:
    chosen = range(len(row)) if positions is None else positions
    return "{" + listed(f"{show(expectation.names[i])[1:-1]}: {show(row[i])}" for i in chosen) + "}"


def _likeness(expectation: Expectation, row: Sequence[Value], columns: Columns) -> list[int]:
    """For each row of `columns`, how many of its cells agree with `row`."""
    scores = [0] * len(columns[0])
    for value, column, tolerance in zip(row, columns, expectation.tolerances, strict=True):
        scores = list(map(add, scores, (tolerance.accepts(value, other) for other in column)))
    return scores


def _repeats(expectation: Expectation, row: Sequence[Value], wanted: int, found: int) -> str:
    if wanted == found:
        return f"expected a match of its own for the row {_cells(expectation, row)}, found that similar rows need all"
    return f"expected the row {_cells(expectation, row)} {counted(wanted, 'time')}, found it {counted(found, 'time')}"


def _surplus(expectation: Expectation, found: Columns, index: int, number: int) -> str:
    row = _row(found, index)
    if wanted := _likeness(expectation, row, expectation.columns).count(len(row)):
        return _repeats(expectation, row, wanted, _likeness(expectation, row, found).count(len(row)))
    return f"row {number} is unexpected: {_cells(expectation, row)}"


def _missing(
    expectation: Expectation, found: Columns, index: int, numbers: Sequence[int], notes: Mapping[int, str]
) -> str:
    row = _row(expectation.columns, index)
    scores = _likeness(expectation, row, found)
    if times := scores.count(len(row)):
        return _repeats(expectation, row, _likeness(expectation, row, expectation.columns).count(len(row)), times)
    reason = f"expected the row {_cells(expectation, row)}, found none like it"
    if len(scores) < len(expectation.columns[0]):
        return reason
    # Of the rows most like it, one that is not itself expected is the likelier mistake.
    best = max(scores)
    expected_rows = set(zip(*expectation.columns, strict=True))
    likeliest = [place for place, score in enumerate(scores) if score == best]
    place = next((place for place in likeliest if tuple(_row(found, place)) not in expected_rows), likeliest[0])
    nearest = _row(found, place)
    unlike = [i for i, tolerance in enumerate(expectation.tolerances) if not tolerance.accepts(row[i], nearest[i])]
    reason += (
        f"; the nearest, row {numbers[place]}, has {_cells(expectation, nearest, unlike)} "
        f"instead of {_cells(expectation, row, unlike)}"
    )
    return "; ".join([reason, *[notes[i] for i in unlike if i in notes][:1]])
