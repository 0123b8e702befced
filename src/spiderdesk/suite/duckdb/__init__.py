"""What solutions and checks share in DuckDB's shell."""

import shlex

from spiderdesk.tasks import Output, Step, press, see, write


def statement(purpose: str, sql: str) -> Step:
    """Type a statement, and wait for the next prompt. `purpose` says what to write."""
    line = " ".join(sql.split())
    return Step(f"{purpose}.", write(line), press("enter"), see("terminal", text="* D"))


def rows_of(query: str) -> Output:
    """A query's result as evidence. JSON keeps NULL apart from empty text."""
    sql = f"SELECT to_json(result) FROM ({query}) result"
    return Output(shlex.join(["/opt/duckdb/bin/duckdb", "-no-init", "-noheader", "-list", "-c", sql]), "rows.jsonl")
