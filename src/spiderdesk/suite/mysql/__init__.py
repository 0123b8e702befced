"""What solutions and checks share in MySQL."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from spiderdesk.apps.mysql import SERVER_USER, query_command
from spiderdesk.tasks import Output, Step, Work, press, see, write

Row = Mapping[str, object]


def execute(sql: str | Callable[[], str]) -> Work:
    """Type a statement, and wait for the next prompt."""
    return [write(sql), press("enter"), see("terminal", text="*mysql>")]


def statement(purpose: str, sql: str) -> Step:
    return Step(f"{purpose}.", execute(" ".join(sql.split())))


def connect() -> Step:
    return statement("Start the client, mysql", "mysql")


def literal(value: object) -> str:
    return "NULL" if value is None else "'" + str(value).replace("\\", "\\\\").replace("'", "''") + "'"


def insert(table: str, rows: Sequence[Row], ending: str = "") -> str:
    values = ", ".join(f"({', '.join(map(literal, row.values()))})" for row in rows)
    return f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES {values} {ending};\n"


def as_json_lines(source: str, columns: Iterable[str]) -> str:
    """A query for these columns. JSON keeps NULL apart from text, and gives every character set as UTF-8."""
    return f"SELECT JSON_OBJECT({', '.join(f'{literal(name)}, `{name}`' for name in columns)}) FROM {source}"


def rows_of(source: str, columns: Iterable[str]) -> Output:
    """A table, or a subquery with its alias, as evidence."""
    return Output(query_command(as_json_lines(source, columns)), "rows.jsonl", SERVER_USER)
