"""The wrong end states that need no author. Each starts from the golden solution's work."""

import io
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from spiderdesk.desktop import Desktop
from spiderdesk.folder_tasks import commands
from spiderdesk.folder_tasks.relations import InDuckDB, Relation
from spiderdesk.folder_tasks.spec import DATABASE_SUFFIXES, POSTGRES, Script

if TYPE_CHECKING:
    from spiderdesk.folder_tasks.task import FolderTask

State = Callable[[Desktop], None]

_PG_KIND = "SELECT CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END FROM pg_class"


def generated(task: "FolderTask") -> Iterator[tuple[str, State]]:
    solution = task.spec.solution
    if solution and solution.files and solution.run:
        yield "never_runs_the_work", partial(task.solve, runs=False)
    if task.spec.rerun:
        yield "pastes_the_results", partial(_pastes_the_results, task)
    for number, result in enumerate(task.results, 1):
        if isinstance(result, Relation) and result.table:
            yield f"repeats_a_row_in_check_{number}", partial(_repeats_a_row, task, result)
        elif command := result.spoiling():
            yield f"has_a_wrong_value_in_check_{number}", partial(_spoils, task, command)


def _pastes_the_results(task: "FolderTask", desktop: Desktop) -> None:
    """The results are right, and the code, the formulas and the views that gave them are gone."""
    kept = {posixpath.basename(each.file) for each in task.spec.check if each.file}
    code = [
        path
        for path in task.golden.edited
        if posixpath.basename(path) not in kept and not path.endswith(DATABASE_SUFFIXES)
    ]
    before = {}
    for path in code:
        with suppress(FileNotFoundError):
            before[path] = desktop.read(path)
    task.solve(desktop)
    desktop.run(["rm", "-f", "--", *code])
    for path, data in before.items():
        desktop.write(path, data)
    for book in {each.file for each in task.spec.check if each.file and each.sheet}:
        desktop.write(book, _without_formulas(desktop.read(book)))
    for result in task.results if task.spec.rerun and task.spec.rerun.keep_database else ():
        if isinstance(result, Relation) and result.table:
            _replace(task, desktop, result, f"SELECT * FROM {result.sql_name}")


def _repeats_a_row(task: "FolderTask", result: Relation, desktop: Desktop) -> None:
    """As a join does that matches twice."""
    task.solve(desktop)
    rows = f"SELECT * FROM {result.sql_name}"
    _replace(task, desktop, result, f"{rows} UNION ALL SELECT * FROM ({rows} LIMIT 1) AS again")


def _spoils(task: "FolderTask", command: str, desktop: Desktop) -> None:
    task.solve(desktop)
    commands.run(desktop, command, "spoiling the result")


def _replace(task: "FolderTask", desktop: Desktop, relation: Relation, query: str) -> None:
    """The table or view becomes one of the query's rows, as they are now."""
    name, kind, cascade = relation.sql_name, task.golden.kinds.get(relation.table, "TABLE"), ""
    if task.spec.database == POSTGRES:
        kind, cascade = desktop.run(["psql", "-XAtc", f"{_PG_KIND} WHERE oid = '{name}'::regclass"]).stdout, " CASCADE"
    sql = f"CREATE TABLE spiderdesk_rows AS {query};\n"
    if kind.strip().upper() == "TABLE":
        # Its keys would refuse a repeated row, so it is made anew.
        sql += f"DROP TABLE {name}{cascade}; CREATE TABLE {name} AS SELECT * FROM spiderdesk_rows;"
    else:
        sql += f"DROP {kind} {name}{cascade}; CREATE VIEW {name} AS SELECT * FROM spiderdesk_rows;"
    if isinstance(relation, InDuckDB):
        sql = relation.settings() + sql
    commands.run(desktop, commands.command_for(Script(sql, is_sql=True), task.spec), f"replacing {name}")


def _without_formulas(book: bytes) -> bytes:
    import openpyxl

    saved = io.BytesIO()
    openpyxl.load_workbook(io.BytesIO(book), data_only=True).save(saved)
    return saved.getvalue()
