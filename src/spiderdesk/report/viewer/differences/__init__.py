"""What a failed check found, beside what it expected. It gives no verdict: it only shows where to look."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spiderdesk import checks
from spiderdesk.checks import Table, Unreadable, read_table
from spiderdesk.checks.answer_file import MIB, read_text
from spiderdesk.checks.documents import read_json, read_yaml
from spiderdesk.errors import SpiderdeskError
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.report.viewer.differences import tables, texts, workbooks
from spiderdesk.report.viewer.playback import expectations
from spiderdesk.tasks import Check, plain_data
from spiderdesk.tasks.check_grader import checks_of
from spiderdesk.tasks.suite import Suite

_MOST_BYTES = 16 * MIB
_MOST_CHECKS = 20
_TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".ods", ".parquet", ".jsonl", ".ndjson")
_DATABASES = (".db", ".duckdb", ".sqlite", ".sqlite3")
_DOCUMENTS = {".json": read_json, ".yml": read_yaml, ".yaml": read_yaml}
_OF_ROWS = (checks.compare_tables, checks.compare_catalogue)
_OF_DOCUMENTS = (checks.compare_json, checks.compare_yaml)
_OURS = [getattr(checks, name) for name in checks.__all__]
# What is expected may be a stranger's, and of any shape.
_MISSHAPEN = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


def differences(episode: StoredEpisode, suite: Suite | None) -> dict[str, dict[str, Any]]:
    """By the name of each failed check. `suite` has the checks' options, such as their sheets and tolerances."""
    result, stored = episode.run.result(episode.key), expectations(episode)
    failed = [each.name for each in (result.checks if result else []) if not each.passed and each.name in stored]
    known = _checks_of(episode, suite) if failed and suite else {}
    return {name: _of_check(episode, name, stored[name], known.get(name)) for name in failed[:_MOST_CHECKS]}


def _checks_of(episode: StoredEpisode, suite: Suite) -> dict[str, Check]:
    with contextlib.suppress(SpiderdeskError):
        task = suite.load(episode.key.task, episode.key.seed)
        # To list the checks of a task that has no Python, its golden solution may have to be run.
        if task.version == episode.run.settings.tasks[task.id] and suite.files[task.id].suffix == ".py":
            return {check.name: check for check in checks_of(task)}
    return {}


def _of_check(episode: StoredEpisode, name: str, stored: dict[str, Any], check: Check | None) -> dict[str, Any]:
    found, gold = (episode.evidence(str(stored.get(each))) for each in ("evidence", "gold"))
    if len(found) != 1:
        return {}
    is_exact = bool(check and check.compare in _OURS)
    path, options = found[0], ({"sheet": None} if is_exact else {}) | (check.options if check else {})
    try:
        if any(each.stat().st_size > _MOST_BYTES for each in (path, *gold)):
            raise Unreadable(f"the file is over {_MOST_BYTES // MIB} MiB")
        expected = gold[0].read_bytes() if gold else plain_data.decode(stored.get("expected"))
        compared = _compared(name, path, expected, check and check.compare, options)
        if differing := [each for each in compared if each["differing"] or any(each["lacking"].values())]:
            return {"sides": differing, "is_exact": is_exact}
        shown = {"sheet": workbooks.first_cells(path, options.get("sheet"))} if path.suffix == ".xlsx" else {}
        return shown | ({"problem": f"the same {compared[0]['noun']}s were found"} if compared else {})
    except Unreadable as fault:
        return {"problem": str(fault)[:300]}
    except _MISSHAPEN:
        return {}


def _compared(
    name: str, path: Path, expected: Any, compare: object, options: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """A comparison that is a task's own, or not known, is told by the file and by the shape of what it expects."""
    suffix, is_ours = path.suffix.lower(), compare in _OURS
    is_rows = isinstance(expected, Table) or (
        isinstance(expected, list) and bool(expected) and all(_is_record(row, expected[0]) for row in expected)
    )
    if isinstance(expected, bytes):
        return _against_file(path, expected)
    if suffix in _DATABASES or compare in (checks.compare_query, checks.compare_database):
        if is_rows and "query" not in options:
            expected = {table: {"rows": expected} for table in tables.like(path, expected, name)}
        return tables.in_database(path, expected, options)
    if is_rows and (compare in _OF_ROWS or (not is_ours and suffix in (*_TABLES, ".json"))):
        (table,) = tables.in_file(path, expected, options)
        return [table] if is_ours or table["shares_columns"] else []
    if suffix == ".xlsx" and isinstance(expected, dict):
        return workbooks.in_workbook(path, expected, options, compare is checks.compare_formulas)
    if compare in _OF_DOCUMENTS or (not is_ours and suffix in _DOCUMENTS):
        found = _DOCUMENTS.get(suffix, read_yaml if compare is checks.compare_yaml else read_json)(path)
        is_alike = type(found) is type(expected) and (not isinstance(found, dict) or found.keys() >= expected.keys())
        return texts.in_document(path.name, found, expected, options) if is_alike or is_ours or not compare else []
    if isinstance(expected, str) and compare in (checks.compare_text, None):
        return texts.in_text(path, expected, options)
    return []


def _is_record(row: object, first: object) -> bool:
    if not (isinstance(row, dict) and isinstance(first, dict) and row.keys() == first.keys()):
        return False
    return not any(isinstance(value, dict | list) for value in row.values())


def _against_file(path: Path, content: bytes) -> list[dict[str, Any]]:
    """An original that was to stay as it is, or a published task's gold file."""
    suffix = path.suffix.lower()
    if suffix in _DATABASES:
        return []
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
        original = Path(scratch, f"expected{suffix}")
        original.write_bytes(content)
        if suffix == ".xlsx":
            return workbooks.against_original(path, original)
        if suffix in _TABLES:
            return tables.in_file(path, read_table(original), {"ordered": True})
        if read := _DOCUMENTS.get(suffix):
            return texts.in_document(path.name, read(path), read(original), {})
        return texts.in_text(path, read_text(original), {})
