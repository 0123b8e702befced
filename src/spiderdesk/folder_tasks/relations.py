"""A table, a view or a query that a [[check]] reads, in each kind of database."""

import glob
import posixpath
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spiderdesk.apps import postgres
from spiderdesk.apps.reversible import literal
from spiderdesk.checks import Comparison, Table, Unreadable, compare_rows, judged, read_table
from spiderdesk.checks.databases.reading import SECONDS, read_database
from spiderdesk.checks.databases.worker import quoted
from spiderdesk.checks.values import mismatch
from spiderdesk.desktop.connection import guest_path
from spiderdesk.folder_tasks.results import Rows, one_line
from spiderdesk.folder_tasks.spec import POSTGRES, Check, Spec
from spiderdesk.guards import Change
from spiderdesk.guards.changes import covers
from spiderdesk.guards.files import pattern_for
from spiderdesk.protocol import HOME
from spiderdesk.tasks import File, Output

# A macro named `sum` could answer a query with whatever it likes.
_NO_SHADOWING = """
SELECT system.main.error('a macro replaces the function ' || function_name) FROM system.main.duckdb_functions()
WHERE NOT internal AND function_name IN (SELECT function_name FROM system.main.duckdb_functions() WHERE internal);
"""
_AS_JSON = """
SELECT json_object(
    'columns', (SELECT list(column_name) FROM (DESCRIBE temp.found)),
    'data', (SELECT coalesce(list(cells), []) FROM (SELECT json_array(*COLUMNS(*)) AS cells FROM temp.found))
);
"""


class Relation(Rows):
    def __init__(self, check: Check, spec: Spec) -> None:
        super().__init__(check)
        self.spec, self.database = spec, spec.database or ""
        self.table = (check.table or "").lower().removeprefix("main.")
        self.subject = check.table or f"the result of `{one_line(check.query)}`"
        self.place = pattern_for(self.database)

    @property
    def sql_name(self) -> str:
        return ".".join(map(quoted, self.table.split(".")))

    def read_expected(self, path: Path) -> Any:
        return self._tidy(read_table(path))

    def items(self, made: Sequence[Change] | None) -> list[str]:
        """Of the tables that a query names, those that the solution leaves alone stay guarded."""
        named = [f"{self.place}/{glob.escape(name)}" for name in self.tables()]
        return [each for each in named if made is None or self.table or any(covers([each], it.item) for it in made)]

    def tables(self) -> list[str]:
        words = re.findall(r"[\w.]+", (self.check.query or "").lower().replace('"', ""))
        return [self.table] if self.table else [word.removeprefix("main.") for word in words]

    def spoiling(self) -> str | None:
        return None


class InSQLite(Relation):
    @property
    def evidence(self) -> File | Output:
        return File(self.database)

    def read(self, path: Path) -> Any:
        reply = read_database(path, seconds=SECONDS, query=self.check.query or f"SELECT * FROM {self.sql_name}")
        kinds = {name.lower(): each["kind"] for name, each in reply["objects"].items()}
        if self.check.kind and kinds.get(self.table) != self.check.kind:
            raise Unreadable(mismatch(self.table, self.check.kind, kinds.get(self.table)))
        return self._tidy(Table(reply["header"], reply["rows"]))

    def compare(self, path: Path, expected: Any) -> Comparison:
        return judged(lambda: compare_rows(self.read(path), expected, **self.options()))()


class InDuckDB(Relation):
    """It is read in the guest, since a view may read the files there. A copy is read, since a program may hold it."""

    @property
    def evidence(self) -> File | Output:
        path = guest_path(self.database)
        name, sql = posixpath.basename(path), self.settings() + _NO_SHADOWING + self._of_its_kind()
        query = (self.check.query or f"FROM {self.sql_name}").strip().rstrip(";")
        sql += f"CREATE TEMP TABLE found AS {query}\n;\n.output\n{_AS_JSON}"
        copy = f'cd "$(mktemp -d)" && trap \'rm -r "$PWD"\' EXIT && cp {shlex.quote(path)}* .'
        duckdb = shlex.join(["/opt/duckdb/bin/duckdb", "-bail", "-init", "/dev/null", "-list", "-noheader", name])
        script = shlex.quote(f".output /dev/null\n{sql}")
        return Output(f"{copy} && {duckdb} <<< {script}", "rows.json", about=f"reading {self.subject}")

    def settings(self) -> str:
        """SQL that lets a view find its files. It names one folder, since DuckDB would read the file of each."""
        projects = [each for each in self.spec.files_in(self.spec.files) if each.endswith("/dbt_project.yml")]
        folder = posixpath.dirname(guest_path([*projects, self.database][0]))
        return f"SET home_directory = '{HOME}'; SET file_search_path = {literal(folder)}; SET TimeZone = 'UTC';\n"

    def _of_its_kind(self) -> str:
        if not self.check.kind:
            return ""
        schema, _, name = self.table.rpartition(".")
        other = "view" if self.check.kind == "table" else "table"
        where = f"lower(schema_name) = {literal(schema or 'main')} AND lower({other}_name) = {literal(name)}"
        return f"SELECT error('it is a {other}, and not a {self.check.kind}') FROM duckdb_{other}s() WHERE {where};\n"


class InPostgres(Relation):
    def __init__(self, check: Check, spec: Spec) -> None:
        super().__init__(check, spec)
        self.table = "public." * bool(self.table and "." not in self.table) + self.table
        self.place = f"{POSTGRES}/{postgres.DATABASE}"

    @property
    def evidence(self) -> File | Output:
        psql = postgres.client_command("psql", "-X", "--csv", "-c", self.check.query or f"TABLE {self.sql_name}")
        return Output(psql, "rows.csv", postgres.SERVER_USER, about=f"reading {self.subject}")

    def items(self, made: Sequence[Change] | None) -> list[str]:
        """A table that was there keeps its keys and its grants, unless the solution changes those."""
        tables = super().items(made)
        changed = ["/".join(map(glob.escape, each.item)) for each in made or () if covers(tables, each.item)]
        return tables if made is None else [*changed, *(f"{each}/rows" for each in tables)]


def relation_of(check: Check, spec: Spec) -> Relation:
    return {"sqlite": InSQLite, "duckdb": InDuckDB, POSTGRES: InPostgres}[str(spec.engine)](check, spec)
