"""Puts a task's inputs on a desktop: those that the agent sees, or the unseen ones of its rerun."""

import datetime
import json
import shlex
from functools import partial
from pathlib import Path

from spiderdesk.apps import mysql, postgres
from spiderdesk.checks import Unreadable, read_table
from spiderdesk.checks.workbooks.book import read_workbook
from spiderdesk.checks.workbooks.ranges import address
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks import commands
from spiderdesk.folder_tasks.spec import DATABASE_SUFFIXES, POSTGRES, Spec
from spiderdesk.guards.files import pattern_for
from spiderdesk.suite.calc import resaving
from spiderdesk.tasks import Edits, Output, Rerun
from spiderdesk.wording import counted

_SERVERS = {"postgres": postgres, "mysql": mysql}
_DUMP = Output(postgres.client_command("pg_dump", "--no-owner", "--no-privileges"), "dump.sql", postgres.SERVER_USER)
_RESTORE = "psql -Xq -v ON_ERROR_STOP=1 -f /tmp/dump.sql > /dev/null"
_DAY_ZERO = datetime.datetime(1899, 12, 30)


def put_seen(spec: Spec, desktop: Desktop) -> None:
    _put(spec, spec.files, desktop)
    _set_up(spec, desktop)


def rerun_of(spec: Spec) -> Rerun | None:
    """The agent's edits go along. Its results and its databases stay behind, since they are of the data that it saw."""
    if not spec.rerun:
        return None
    sheets = {target: source for target, source in spec.rerun.files.items() if ".xlsx/" in target}
    books = {target: f"{target.rpartition('.xlsx/')[0]}.xlsx" for target in sheets}
    files: dict[str, bytes | str] = {"/tmp/put_cells.py": Path(__file__).with_name("put_cells.py").read_bytes()}
    lines = [_RESTORE] * (spec.rerun.keep_database and spec.database == POSTGRES)
    for number, (target, book) in enumerate(books.items()):
        sheet, values = target.removeprefix(f"{book}/"), f"/tmp/values-{number}.json"
        files[values] = json.dumps(_cells_for(spec, book, sheet, sheets[target]))
        lines.append(shlex.join(["/usr/bin/python3", "-I", "/tmp/put_cells.py", guest_path(book), sheet, values]))
    lines += map(resaving, dict.fromkeys(books.values()))
    lines += [commands.command_for(spec.rerun.run, spec)] if spec.rerun.run else []
    behind = [each.file for each in spec.check if each.file and each.file not in books.values()]
    unseen = {target: source for target, source in spec.rerun.files.items() if target not in sheets}
    skip = (*map(pattern_for, [*behind, *spec.files_in(unseen)]), *(f"**/*{suffix}" for suffix in DATABASE_SUFFIXES))
    kept = [_DUMP if spec.database == POSTGRES else str(spec.database)] if spec.rerun.keep_database else []
    return Rerun(" && ".join(lines), [Edits(skip), *kept], files, commands.SECONDS, partial(_put_unseen, spec, unseen))


def _put_unseen(spec: Spec, unseen: dict[str, Path], desktop: Desktop) -> None:
    for name in _SERVERS.keys() & desktop.apps.keys():
        _SERVERS[name].start_server(desktop)
    _put(spec, spec.files, desktop)
    _put(spec, unseen, desktop)
    if not (spec.rerun and spec.rerun.keep_database):
        _set_up(spec, desktop, " on the unseen files")


def _put(spec: Spec, files: dict[str, Path], desktop: Desktop) -> None:
    for target, source in files.items():
        desktop.copy(source, target, skip=spec.skip)
    for name in _SERVERS.keys() & desktop.apps.keys():
        _SERVERS[name].await_server(desktop)


def _set_up(spec: Spec, desktop: Desktop, where: str = "") -> None:
    if spec.set_up:
        commands.run(desktop, commands.command_for(spec.set_up, spec), f"`set_up`{where}")


def _cells_for(spec: Spec, book: str, sheet: str, source: Path) -> dict[int, dict[str, object]]:
    """The unseen table's rows, in the columns and under the header that the seen sheet has."""
    if not (original := spec.files_in(spec.files).get(book)):
        raise UsageError(f"`rerun.files` names a sheet of {book}, which `files` does not give")
    try:
        seen = read_workbook(original).sheet(sheet)
        has_it = source.suffix == ".xlsx" and read_workbook(source.resolve()).has(sheet)
        table = read_table(source.resolve(), sheet if has_it else None)
    except Unreadable as fault:
        raise UsageError(f"`rerun.files` cannot put {source.name} into {book}: {fault}") from None
    headings = {str(seen.value(place)).strip().casefold(): place for place in sorted(seen.cells, reverse=True)}
    if lacking := [name for name in table.columns if name.strip().casefold() not in headings]:
        raise UsageError(f"{source.name} has the column {lacking[0]!r}, which the sheet {sheet} of {book} lacks")
    places = [headings[name.strip().casefold()] for name in table.columns]
    top = places[0][0]
    if len(table.rows) != seen.used.bottom - top:
        counts = f"{counted(len(table.rows), 'row')} and the sheet {sheet} has {seen.used.bottom - top:,}"
        raise UsageError(f"{source.name} has {counts}; give it as many, since a right formula may end at the last one")
    for index, (_, column) in enumerate(places):
        text = next((row[index] for row in table.rows if isinstance(row[index], str) and row[index]), None)
        if text and not any(isinstance(seen.value((top + 1 + row, column)), str) for row in range(len(table.rows))):
            found = f"{source.name} has text such as {text!r:.40} in its column {table.columns[index]}"
            raise UsageError(f"{found}, and the sheet {sheet} has none there; write its values plainly")
    return {
        number: {address((number, column)): _stored(value) for (_, column), value in zip(places, row, strict=True)}
        for number, row in enumerate(table.rows, top + 1)
    }


def _stored(value: object) -> object:
    if isinstance(value, datetime.date):
        moment = value if isinstance(value, datetime.datetime) else datetime.datetime.combine(value, datetime.time())
        return (moment.replace(tzinfo=None) - _DAY_ZERO) / datetime.timedelta(1)
    return value if value is None or isinstance(value, str | int | float) else str(value)
