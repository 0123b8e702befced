"""Pairs the rows of a table with the expected ones. Cells are read and compared as the checks do it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from spiderdesk.checks import Table, Unreadable
from spiderdesk.checks.databases.reading import read_database
from spiderdesk.checks.tables import headers
from spiderdesk.checks.tables.expectation import DEFAULT_TOLERANCE
from spiderdesk.checks.tables.loading import grid_in_memory, load_expected
from spiderdesk.checks.tables.matching import Tolerance
from spiderdesk.checks.tables.readers import read_grids
from spiderdesk.checks.tables.spelling import spellings
from spiderdesk.checks.tables.table import Budget, Grid, Rows
from spiderdesk.checks.tables.values import Kinds, Value, cell_text, read_column, values_of
from spiderdesk.report.viewer.differences.sides import Half, Pair, as_text, sides

_MOST_CELLS = 500_000
_CANDIDATES = 20
_DATABASE_SECONDS = 5

Options = Mapping[str, Any]
_Row = tuple[Value, ...]


def in_file(path: Path, expected: Rows, options: Options) -> list[dict[str, Any]]:
    names, columns = load_expected(expected, None, None)
    keys = list(map(headers.key_of, names))
    grids = read_grids(path, options.get("sheet"), keys, Budget(_MOST_CELLS), strict=bool(options.get("strict")))
    fits = [
        (grid, *(headers.find_header(grid, keys) if grid.header is None else (0, 0)))
        for grid in grids
        if grid.rows or grid.header is not None
    ]
    grid, header, _ = max(fits, key=lambda each: each[2], default=(Grid([], [], []), 0, 0))
    return [_compared(path.name, grid, header, names, columns, options)]


def in_database(path: Path, expected: Any, options: Options) -> list[dict[str, Any]]:
    """The rows that the check's query gives, or those of each table whose rows are expected."""
    if query := options.get("query"):
        found = {path.name: read_database(path, seconds=_DATABASE_SECONDS, query=query)}
        wanted = {path.name: expected}
    else:
        wanted = {name: each["rows"] for name, each in islice(expected.items(), 10) if each and "rows" in each}
        objects = read_database(path, seconds=_DATABASE_SECONDS, rows_of=wanted)["objects"] if wanted else {}
        found = {name: each for name in wanted for known, each in objects.items() if known.lower() == name.lower()}
    compared = []
    for name, table in found.items():
        grid = grid_in_memory(Table(table["header"], table["rows"]), Budget(_MOST_CELLS))
        names, columns = load_expected(wanted[name] or Table(table["header"]), None, None)
        compared.append(_compared(name, grid, 0, names, columns, options))
    return compared


def like(path: Path, expected: Rows, check: str) -> list[str]:
    """Where the query is not known: the table that the check's name begins with, or the only one with its columns."""
    objects = read_database(path, seconds=_DATABASE_SECONDS)["objects"]
    wanted = set(map(headers.key_of, load_expected(expected, None, None)[0]))
    named = [name for name in objects if check.lower().removeprefix("main.").startswith(f"{name.lower()} ")]
    alike = [name for name, each in objects.items() if set(map(headers.key_of, each.get("columns", ()))) == wanted]
    return named or alike * (len(alike) == 1)


def _compared(
    title: str, grid: Grid, header: int, names: list[str], columns: list[list[Value]], options: Options
) -> dict[str, Any]:
    keys = list(map(headers.key_of, names))
    Budget(_MOST_CELLS).spend_on(len(columns[0]), len(columns))
    Budget(_MOST_CELLS).spend_on(len(grid.rows), max(map(len, grid.rows), default=0))
    body = _within(headers.without_filler(headers.body_of(grid, header), set(keys)), options.get("within", {}))
    # An empty list of records has nowhere to name its columns.
    body = body if body.header else headers.Body(names, [[] for _ in names], [])
    places = {headers.key_of(name): place for place, name in reversed(list(enumerate(body.header)))}
    shared = [n for n, key in enumerate(keys) if key in places]
    is_free = options.get("extra_columns") or "within" in options
    extra = [] if is_free else sorted(set(range(len(body.header))) - {places[keys[n]] for n in shared})
    if grid.header is None:
        columns = [[cell_text(each) if isinstance(each, str) else each for each in column] for column in columns]

    cells = [body.columns[places[key]] if key in places else [None] * len(body.numbers) for key in keys]
    kinds, strict = list(map(Kinds.of, columns)), bool(options.get("strict"))
    spelled, _ = spellings(grid, names, cells, kinds, strict=strict, day_first=options.get("day_first"))
    typed = [*map(read_column, cells, columns, kinds, spelled), *(values_of(body.columns[n]) for n in extra)]
    if len(columns[0]) * len(typed) + len(body.numbers) * len(typed) > 4 * _MOST_CELLS:
        raise Unreadable(f"the two tables have over {4 * _MOST_CELLS:,} cells together")
    found = list(zip(*typed, strict=True))
    wanted = [row + (None,) * len(extra) for row in zip(*columns, strict=True)]

    pairing = _Pairing(wanted, found, {n: _tolerance(options, keys[n], columns[n]) for n in shared})
    first = grid.numbers[header] + 1 if grid.header is None else 1
    pairs = [
        Pair(
            None if ours is None else Half(first + ours, wanted[ours]),
            None if theirs is None else Half(body.numbers[theirs], found[theirs]),
            marked,
        )
        for ours, theirs, marked in pairing.rows(_order(options, keys), len(typed))
        if ours is not None or not options.get("subset")
    ]
    lacking = [("found", n) for n, key in enumerate(keys) if key not in places]
    lacking += [("expected", n) for n in range(len(names), len(typed))]
    return sides(title, [*names, *(body.header[n] for n in extra)], pairs, "row", lacking) | {
        "shares_columns": bool(shared)
    }


def _within(body: headers.Body, scope: Mapping[str, Any]) -> headers.Body:
    """A check of a catalogue looks only at some of its rows."""
    kept: Sequence[int] = range(len(body.numbers))
    for name, column in zip(body.header, body.columns, strict=True):
        if (allowed := scope.get(name.lower())) is not None:
            kept = [n for n in kept if as_text(column[n]) in ([allowed] if isinstance(allowed, str) else allowed)]
    return headers.Body(
        body.header, [[each[n] for n in kept] for each in body.columns], [body.numbers[n] for n in kept]
    )


def _tolerance(options: Options, key: str, column: list[Value]) -> Tolerance:
    amount = options.get("tolerance", DEFAULT_TOLERANCE)
    if isinstance(amount, Mapping):
        amount = {headers.key_of(name): each for name, each in amount.items()}.get(key, DEFAULT_TOLERANCE)
    return Tolerance(amount, whole=float not in set(map(type, column)))


def _order(options: Options, keys: list[str]) -> list[int]:
    """The columns that must run as the expected ones do."""
    by = options.get("sorted_by") or ()
    named = set(map(headers.key_of, [by] if isinstance(by, str) else by))
    return [n for n, key in enumerate(keys) if options.get("ordered") or key in named]


class _Pairing:
    """`tolerances` has the columns that both tables have, by position."""

    def __init__(self, wanted: list[_Row], found: list[_Row], tolerances: dict[int, Tolerance]) -> None:
        self._wanted, self._found, self._tolerances = wanted, found, tolerances
        self._partners: dict[int, int] = {}
        self._free = dict.fromkeys(range(len(found)))

    def rows(self, order: list[int], width: int) -> Iterable[tuple[int | None, int | None, Sequence[int]]]:
        """Each expected row with its partner and the columns that differ, and the rows that are left over."""
        exact = [n for n, each in self._tolerances.items() if each.whole and each.absolute < 0.5]
        self._pair_by(list(self._tolerances), 0)
        self._pair_by(exact, 0)
        if len(self._partners) == len(self._wanted) and not self._free:
            level = [(n, n, [each for each in self._unlike(n, n) if each in order]) for n in range(len(self._wanted))]
            if any(marked for *_, marked in level):
                return level
        # What is left is paired by the columns that best tell rows apart, such as an id.
        telling = sorted(
            self._tolerances, key=lambda n: (n not in exact, -len(Counter(row[n] for row in self._wanted)))
        )
        for place, column in enumerate(telling[:4]):
            self._pair_by([column], len(telling) // 2 if place else len(telling) - 1)
        if len(self._wanted) == len(self._found) == 1:
            self._partners, self._free = {0: 0}, {}
        rows: list[tuple[int | None, int | None]] = [(n, self._partners.get(n)) for n in range(len(self._wanted))]
        rows += [(None, n) for n in self._free]
        # Mixed by their places, so that many missing rows do not hide those that were found instead.
        rows.sort(key=lambda row: (row[1] or 0) if row[0] is None else row[0])
        return [
            (ours, theirs, range(width) if ours is None or theirs is None else self._unlike(ours, theirs))
            for ours, theirs in rows
        ]

    def _pair_by(self, columns: list[int], most_unlike: int) -> None:
        if not self._tolerances:
            return
        groups: dict[_Row, list[int]] = defaultdict(list)
        for theirs in self._sorted(self._free, self._found)[::-1]:
            groups[tuple(self._found[theirs][n] for n in columns)].append(theirs)
        for ours in self._sorted(set(range(len(self._wanted))) - self._partners.keys(), self._wanted):
            group = groups[tuple(self._wanted[ours][n] for n in columns)]
            best, fewest = None, most_unlike + 1
            for place in range(len(group) - 1, -1, -1)[:_CANDIDATES]:
                if (unlike := len(self._unlike(ours, group[place]))) < fewest:
                    best, fewest = place, unlike
                if not unlike:
                    break
            if best is not None:
                self._partners[ours] = group.pop(best)
                del self._free[self._partners[ours]]

    def _sorted(self, places: Iterable[int], rows: list[_Row]) -> list[int]:
        """By their numbers, so that rows that are within tolerance of each other meet."""

        def numbers(place: int) -> tuple[list[float], int]:
            return [each if isinstance(each := rows[place][n], int | float) else 0 for n in self._tolerances], place

        return sorted(places, key=numbers)

    def _unlike(self, ours: int, theirs: int) -> list[int]:
        wanted, found = self._wanted[ours], self._found[theirs]
        return [n for n, each in self._tolerances.items() if not each.accepts(wanted[n], found[n])]
