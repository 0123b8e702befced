"""Where fakesnow would give a wrong answer or none, the client gets the right one, or an error that says why."""

# mypy: disable-error-code="import-not-found"
import re
from collections.abc import Callable, Iterator
from typing import Any

from fakesnow import cursor, transforms
from fakesnow.transforms import show
from snowflake.connector.errors import Error, ProgrammingError
from sqlglot import exp

# Snowflake takes a file format's name in these three ways, and fakesnow only as FORMAT_NAME = 'NAME'.
_NAMED_FORMAT = re.compile(r"""\bFILE_FORMAT\s*=\s*(?:'?([\w.]+)'?|\(\s*FORMAT_NAME\s*=\s*([\w.]+)\s*\))""", re.I)
# In a path without quotes, fakesnow would take /* for the start of a comment.
_BARE_PATH = re.compile(r"^(\s*PUT\s+)(file://\S+)", re.IGNORECASE)
_AS_NUMBER = "_fs_global.main.as_number"

_cast_to_float = transforms.numeric_agg_implicit_cast


def _ignored(statement: Any) -> Iterator[str]:
    """What fakesnow would accept, and leave out."""
    if any(call.args.get("format") for call in statement.find_all(exp.ToChar)):
        yield "TO_CHAR with a format"
    for argument in statement.find_all(exp.Kwarg):
        if argument.find_ancestor(exp.Explode) and argument.this.name.upper() != "INPUT":
            yield f"FLATTEN with {argument.this.name.upper()}"
    if statement.find(exp.Clone) and statement.args.get("kind") != "TABLE":
        yield "CLONE of anything but a table"
    if statement.find(exp.HistoricalData):
        yield "Time Travel"


def _with_its_own_type(node: Any) -> Any:
    """fakesnow sums every number as a float, and DuckDB truncates a DATE to a timestamp."""
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc) and not node.this.is_string:
        inner = node.copy()
        inner.set("this", inner.this.transform(_with_its_own_type))
        return exp.Anonymous(this="cast_to_type", expressions=[inner, inner.this.copy()])
    # Its cast would go around the word DISTINCT.
    if isinstance(node.this, exp.Distinct):
        return node
    argument, changed = node.this, _cast_to_float(node)
    if isinstance(node, exp.Sum) and node.this is not argument:
        is_number = argument.find(exp.AggFunc)
        node.set("this", argument if is_number else exp.Anonymous(this=_AS_NUMBER, expressions=[argument]))
        return exp.alias_(node, changed.alias, quoted=True) if isinstance(changed, exp.Alias) else node
    return changed


def _refusal(cause: str) -> Any:
    return ProgrammingError(f"The emulator cannot run this: {cause}", errno=2, sqlstate="0A000")


def _refusing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Another error would become status 500, which the connector retries without end."""

    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except ProgrammingError:
            raise
        except Exception as error:  # noqa: BLE001 - the client is told
            raise _refusal(error.msg if isinstance(error, Error) else f"{type(error).__name__}: {error}") from None

    return call


def install(server: Any) -> None:
    parse = cursor.parse_one

    def parse_what_is_emulated(sql: str) -> Any:
        if sql.lstrip().upper().startswith("COPY"):
            sql = _NAMED_FORMAT.sub(lambda name: f"FILE_FORMAT = (FORMAT_NAME = '{name[1] or name[2]}')", sql)
        statement = parse(_BARE_PATH.sub(r"\1'\2'", sql))
        for feature in _ignored(statement):
            raise _refusal(feature)
        return statement

    # It would list every table with 0 rows, which reads as empty.
    for view in (show.SQL_CREATE_VIEW_SHOW_TABLES, show.SQL_CREATE_VIEW_SHOW_OBJECTS):
        unknown = re.sub(r"\b0 as (rows|bytes)", r"null::int as \1", view)
        server.shared_fs.duck_conn.execute(unknown.replace("create view if not exists", "create or replace view"))

    server.shared_fs.duck_conn.execute(f"CREATE MACRO {_AS_NUMBER}(x VARCHAR) AS x::DOUBLE, (x) AS x")
    transforms.numeric_agg_implicit_cast = _with_its_own_type
    cursor.parse_one = parse_what_is_emulated
    parse_request = server.parse_one
    server.parse_one = lambda sql, **options: parse_request(_BARE_PATH.sub(r"\1'\2'", sql), **options)
    for owner, name in (
        (cursor.FakeSnowflakeCursor, "execute"),
        (cursor.FakeSnowflakeCursor, "_describe_last_sql"),
        (server, "describe_as_rowtype"),
        (server, "parse_one"),
    ):
        setattr(owner, name, _refusing(getattr(owner, name)))
