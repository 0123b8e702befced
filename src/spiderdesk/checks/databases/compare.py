"""SQLite and DuckDB files: their schema, their constraints and their rows."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from typing_extensions import TypedDict

from spiderdesk.checks.answer_file import Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.databases.reading import SECONDS, read_database
from spiderdesk.checks.tables import Table, compare_rows
from spiderdesk.checks.values import TOLERANCE, Scalar, check_tolerance, mismatch, require, shown, validated, verdict

# The first pattern that matches a declared type gives its family.
_FAMILIES = {
    "other": r".*(\[|struct|map\(|interval|point)",
    "enum": r"enum",
    "boolean": r"bool",
    "timestamp": r"timestamp|datetime",
    "date": r"date",
    "integer": r".*int",
    "text": r".*(char|text|clob|string)",
    "decimal": r"dec|numeric",
    "float": r"real|floa|doub",
    "blob": r"blob",
}

Row = dict[str, Scalar]


class ForeignKey(TypedDict):
    columns: list[str]
    table: str
    references: list[str]


class Relation(TypedDict, total=False):
    """A table or view. What is left out is not checked, and lists of constraints allow others besides.

    `columns` is all of them, as names or with a type each: `integer`, `float`, `decimal`, `number` (any of those
    three), `text`, `boolean`, `date`, `timestamp`, `blob`, `any`, or as declared (`DECIMAL(10,2)`).
    `accepts` and `rejects` are rows to try inserting, which tests a CHECK however it is phrased.
    """

    kind: Literal["table", "view"]
    columns: list[str] | dict[str, str]
    primary_key: list[str]
    not_null: list[str]
    unique: list[list[str]]
    indexes: list[list[str]]
    foreign_keys: list[ForeignKey]
    accepts: list[Row]
    rejects: list[Row]
    rows: list[Row]


@judged
def compare_database(
    actual_path: str | Path,
    expected: Mapping[str, Relation | None],
    *,
    tolerance: float = TOLERANCE,
    seconds: float = SECONDS,
) -> Comparison:
    """The database has these tables and views, by name or `schema.name`. None means that there is no such one."""
    wanted: dict[str, Relation | None] = validated(expected, dict[str, Relation | None])
    require(wanted, "expected names no tables")
    check_tolerance(tolerance)
    present = {name: relation for name, relation in wanted.items() if relation is not None}
    for relation in present.values():
        require(relation.get("accepts") or not relation.get("rejects"), "rejects needs accepts, or refusing all passes")
        _check_rows(relation.get("rows", []))
    reply = read_database(
        actual_path,
        seconds=seconds,
        rows_of=[name for name, relation in present.items() if "rows" in relation],
        inserts={name: relation.get("accepts", []) + relation.get("rejects", []) for name, relation in present.items()},
    )
    objects = {name.lower(): found for name, found in reply["objects"].items()}

    def differences() -> Iterator[str]:
        for name, relation in wanted.items():
            found = objects.get(name.lower())
            if relation is None and found is not None:
                yield f"expected {name} to be gone, found the {found['kind']}"
            elif relation is not None and found is None:
                yield f"expected the {relation.get('kind', 'table or view')} {name}, found {shown(list(objects))}"
            elif relation is not None and found is not None:
                yield from (f"{name} {difference}" for difference in _differences(found, relation, tolerance))

    return verdict(next(differences(), None), f"{shown(list(wanted))} are as expected")


@judged
def compare_query(
    actual_path: str | Path,
    expected: Sequence[Mapping[str, Scalar]],
    *,
    query: str,
    ordered: bool = False,
    tolerance: float = TOLERANCE,
    seconds: float = SECONDS,
) -> Comparison:
    """The task's own `query` gives these rows."""
    rows = validated(expected, list[Row])
    require(validated(query, str, "query").strip(), "the query is empty")
    check_tolerance(tolerance)
    _check_rows(rows)
    reply = read_database(actual_path, seconds=seconds, query=query)
    difference = _rows_difference(reply, rows, ordered=ordered, tolerance=tolerance)
    return verdict(difference, "the query gives the expected rows")


@judged
def compare_database_unchanged(
    actual_path: str | Path,
    expected: bytes,
    *,
    may_change: Sequence[str] = (),
    may_grow: Sequence[str] = (),
    new_objects: bool = True,
    seconds: float = SECONDS,
) -> Comparison:
    """The original's tables, views, indexes and triggers keep their definitions, and its tables exactly their rows.

    Those in `may_change` may be altered, made or dropped. Tables in `may_grow` may gain rows.
    """
    free = set(_lower(validated(may_change, list[str], "may_change")))
    growing = set(_lower(validated(may_grow, list[str], "may_grow")))
    with tempfile.TemporaryDirectory(prefix="spiderdesk-check-") as folder:
        path = Path(folder, "original")
        path.write_bytes(validated(expected, bytes))
        try:
            original = read_database(path, seconds=SECONDS, all_tables_but=free)["objects"]
        except Unreadable as fault:
            raise ValueError(f"the original database does not suit this check: {fault}") from None
    kept = {name.lower(): before for name, before in original.items() if name.lower() not in free}
    require(kept or not new_objects, "nothing is left to check")
    require(growing <= kept.keys(), f"may_grow names {sorted(growing - kept.keys())}, which the original does not keep")
    tables = [name for name, before in kept.items() if before["kind"] == "table"]
    reply = read_database(actual_path, seconds=seconds, rows_of=tables)
    objects = {name.lower(): found for name, found in reply["objects"].items()}

    def differences() -> Iterator[str]:
        for name, before in kept.items():
            if name not in objects:
                yield f"expected the {before['kind']} {name} to be kept, found it gone"
            else:
                yield from (f"{name} {change}" for change in _changes(before, objects[name], name in growing))
        if not new_objects and (added := sorted(objects.keys() - kept.keys() - free)):
            yield f"expected nothing new, found {shown(added)}"

    return verdict(next(differences(), None), f"{shown(list(kept))} did not change")


def _changes(before: dict[str, Any], after: dict[str, Any], may_grow: bool) -> Iterator[str]:
    if bare_sql(before["sql"]) != bare_sql(after["sql"]):
        yield mismatch("changed its definition", before["sql"], after["sql"])
    for key in ("unique", "indexes"):
        if any(index not in after[key] for index in before[key]):
            yield mismatch(f"changed its {key}", before[key], after[key])
    old, new = (Counter(map(repr, table.get("rows", []))) for table in (before, after))
    if lost := old - new:
        yield f"changed: expected the row {next(iter(lost))[:300]}, found it edited or gone ({lost.total():,} in all)"
    if not may_grow and (gained := new - old):
        yield f"changed: expected no new rows, found {next(iter(gained))[:300]} ({gained.total():,} in all)"


def bare_sql(sql: str) -> list[str]:
    """A definition's words, less the spacing, quotes and case that a dump and reload may alter."""
    words = re.findall(r"""'[^']*+'?|\w+|[^\s"`;]""", sql.replace(" IF NOT EXISTS ", " "))
    return [word if word.startswith("'") else word.lower() for word in words]


def _lower(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]


def _differences(found: dict[str, Any], wanted: Relation, tolerance: float) -> Iterator[str]:
    if "error" in found:
        yield f"cannot be read: expected it to work, found {shown(found['error'])}"
    if wanted.get("kind", found["kind"]) != found["kind"]:
        yield mismatch("kind", wanted["kind"], found["kind"])
    types = {name.lower(): declared for name, declared in found["columns"].items()}
    columns = wanted.get("columns", list(types))
    if set(_lower(list(columns))) != types.keys():
        yield mismatch("columns", list(columns), list(found["columns"]))
    elif isinstance(columns, dict):
        for name, kind in columns.items():
            if not _is_of_type(types[name.lower()], kind):
                yield mismatch(f"type of {name}", kind, types[name.lower()] or None)
    yield from _constraint_differences(found, wanted)
    trials = [(row, True) for row in wanted.get("accepts", [])] + [(row, False) for row in wanted.get("rejects", [])]
    for (row, allowed), accepted in zip(trials, found["accepted"], strict=True):
        if accepted != allowed:
            words = ("accepted", "rejected") if allowed else ("rejected", "accepted")
            yield f"constraints: expected the row {shown(row)} to be {words[0]}, found it {words[1]}"
    if "rows" in wanted and (difference := _rows_difference(found, wanted["rows"], tolerance=tolerance)):
        yield f"rows: {difference}"


def _constraint_differences(found: dict[str, Any], wanted: Relation) -> Iterator[str]:
    key = _lower(found["primary_key"])
    if set(_lower(wanted.get("primary_key", key))) != set(key):
        yield mismatch("primary key", wanted["primary_key"], found["primary_key"] or None)
    if not set(_lower(wanted.get("not_null", []))) <= {*_lower(found["not_null"]), *key}:
        yield mismatch("NOT NULL columns", wanted["not_null"], found["not_null"] or None)
    unique = [key, *map(_lower, found["unique"])]
    for columns in wanted.get("unique", []):
        if set(_lower(columns)) not in map(set, unique):
            yield mismatch("unique columns", columns, found["unique"] or None)
    for columns in wanted.get("indexes", []):
        if _lower(columns) not in [*unique, *map(_lower, found["indexes"])]:
            yield mismatch("index", columns, found["indexes"] or None)
    for link in wanted.get("foreign_keys", []):
        if _link(link) not in map(_link, found["foreign_keys"]):
            yield mismatch("foreign key", link, found["foreign_keys"] or None)


def _link(link: ForeignKey) -> tuple[str, set[tuple[str, str]]]:
    return link["table"].lower(), set(zip(_lower(link["columns"]), _lower(link["references"]), strict=False))


def _is_of_type(declared: str, kind: str) -> bool:
    declared, kind = ("".join(text.lower().split()) for text in (declared, kind))
    family = next((name for name, pattern in _FAMILIES.items() if re.match(pattern, declared)), None)
    return kind in ("any", family, declared) or (kind == "number" and family in ("integer", "float", "decimal"))


def _check_rows(rows: list[Row]) -> None:
    """Raise for faulty expected rows now, as the answer may never get as far as being compared with them."""
    if rows:
        compare_rows([], rows)


def _rows_difference(found: dict[str, Any], rows: list[Row], *, ordered: bool = False, tolerance: float) -> str | None:
    if not rows:
        return mismatch("rows", None, found["rows"]) if found["rows"] else None
    comparison = compare_rows(Table(found["header"], found["rows"]), rows, ordered=ordered, tolerance=tolerance)
    return None if comparison.passed else comparison.reason
