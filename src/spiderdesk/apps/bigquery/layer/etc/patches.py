"""What bqemulator would ignore or leave out. Here it is either done as Google documents it, or refused."""

# mypy: disable-error-code="import-not-found"
import re
from typing import Any

import sqlglot
from bqemulator.api.routes import jobs, projects, tables, upload
from bqemulator.catalog import ddl_sync
from bqemulator.catalog.memory_repository import MemoryCatalogRepository
from bqemulator.domain.errors import AlreadyExistsError, InternalError, InvalidQueryError, NotFoundError
from bqemulator.jobs import executor
from bqemulator.sql import translator
from bqemulator.storage.sql_identifiers import quoted_table_ref
from bqemulator.storage.type_map import bq_schema_to_duckdb_columns
from fastapi import Request
from sqlglot import exp

_IGNORED_OPTIONS = re.compile(r"\b(CREATE\s+SCHEMA\b[^;]*|SET\s+)OPTIONS\s*\(", re.IGNORECASE)
_SHORT_DELETE = re.compile(r"^\s*DELETE\s+(?!\s|FROM\b)", re.IGNORECASE)
_ALTERED = re.compile(r"\bALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?([\w.`-]+)(\s+RENAME\s+TO\b)?", re.IGNORECASE)
_DAYS = ("MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY")
_WEEK_STARTS = {"ISOWEEK": 1, "WEEK": 7} | {f"WEEK({day})": number for number, day in enumerate(_DAYS, 1)}

_rewrite_dates = translator.rewrite_datetime_helpers
_load_other_formats = executor._load_path_into_target
_execute = jobs.execute_query_job
_answer_query = jobs._execute_query_or_failed_meta
_entry_from = tables._rest_to_table_meta
_described = tables._table_to_rest
_update_entry = MemoryCatalogRepository.update_table


def _load_with_csv_options(path: str, job: Any, ctx: Any) -> None:
    asked = job.raw_config
    if job.source_format != "CSV" or (asked.get("autodetect") and "skipLeadingRows" not in asked):
        _load_other_formats(path, job, ctx)
        return
    delimiter, quote = executor._resolve_field_delimiter(asked.get("fieldDelimiter", ",")), asked.get("quote", '"')
    texts = {"DELIMITER": delimiter, "QUOTE": quote, "ESCAPE": quote, "NULLSTR": asked.get("nullMarker", "")}
    options = "".join(f", {name} {exp.Literal.string(text).sql('duckdb')}" for name, text in texts.items())
    skipped = int(asked.get("skipLeadingRows", 0))
    copy = f"COPY {job.target_ref} FROM ? (FORMAT CSV, AUTO_DETECT false, HEADER false, SKIP {skipped}{options})"
    ctx.engine.execute(copy, [path])


async def _execute_and_note_schemas(project: str, job_id: str, sql: str, parameters: Any, ctx: Any, **more: Any) -> Any:
    if _IGNORED_OPTIONS.search(sql):
        raise InvalidQueryError("The emulator cannot set these OPTIONS in SQL. Use bq or the client.")
    sql = _SHORT_DELETE.sub("DELETE FROM ", sql)
    altered = _ALTERED.findall(sql)
    if any(renamed for _, renamed in altered):
        raise InvalidQueryError("The emulator cannot rename a table. Copy it, and drop the old one.")
    try:
        return await _execute(project, job_id, _with_named_fields(sql), parameters, ctx, **more)
    finally:
        for name, _ in altered:
            _note_schema(ddl_sync._split_target(sqlglot.to_table(name, dialect="bigquery"), project), ctx)


def _with_named_fields(sql: str) -> str:
    """A field of a STRUCT takes its column's name, unless it is given one."""
    if not re.search(r"\bSTRUCT\s*\(", sql, re.IGNORECASE):
        return sql
    try:
        statements = [each for each in sqlglot.parse(sql, dialect="bigquery") if each]
    except sqlglot.errors.SqlglotError:
        return sql
    structs = [struct for statement in statements for struct in statement.find_all(exp.Struct)]
    unnamed = [field for struct in structs for field in struct.expressions if isinstance(field, exp.Column | exp.Dot)]
    for field in unnamed:
        field.replace(exp.PropertyEQ(this=exp.to_identifier(field.name), expression=field.copy()))
    return ";\n".join(each.sql("bigquery") for each in statements) if unnamed else sql


def _note_schema(table: tuple[str, str, str], ctx: Any) -> None:
    """A column that stayed as it was keeps its description."""
    if entry := ctx.catalog.get_table(*table):
        before = {(field.name, field.type, field.mode): field for field in entry.schema_.fields}
        schema = ddl_sync._introspect_schema(*table, ctx)
        fields = tuple(before.get((field.name, field.type, field.mode), field) for field in schema.fields)
        ctx.catalog.update_table(entry.model_copy(update={"schema_": schema.model_copy(update={"fields": fields})}))


def _update_entry_and_add_columns(catalog: Any, entry: Any) -> Any:
    if entry.table_type == "TABLE":
        table = quoted_table_ref(entry.project_id, entry.dataset_id, entry.table_id)
        for name, kind in bq_schema_to_duckdb_columns([tables._field_to_rest(field) for field in entry.schema_.fields]):
            column = exp.to_identifier(name, quoted=True).sql("duckdb")
            catalog._engine.execute(f"ALTER TABLE {table} ADD COLUMN IF NOT EXISTS {column} {kind}")
    return _update_entry(catalog, entry)


def _entry_without_nulls(project: str, dataset: str, body: dict[str, Any], *more: Any, **named: Any) -> Any:
    """bq sends null for what it leaves alone."""
    given = {key: value for key, value in body.items() if value is not None}
    return _entry_from(project, dataset, given, *more, **named)


async def _answer_and_save(**job: Any) -> Any:
    asked, ctx = job["query_config"], job["ctx"]
    if destination := asked.get("destinationTable"):
        table = (destination.get("projectId") or job["project_id"], destination["datasetId"], destination["tableId"])
        entry, disposition = ctx.catalog.get_table(*table), asked.get("writeDisposition", "WRITE_EMPTY")
        if entry and entry.num_rows and disposition == "WRITE_EMPTY":
            raise AlreadyExistsError("Already Exists: Table {}:{}.{}".format(*table))
        if not ctx.catalog.get_dataset(*table[:2]):
            raise InvalidQueryError("Not found: Dataset {}:{}".format(*table))
        name = f"`{'.'.join(table)}`"
        saving = f"CREATE OR REPLACE TABLE {name} AS {job['bq_sql']}"
        if entry and disposition == "WRITE_APPEND":
            columns = ", ".join(f"`{field.name}`" for field in entry.schema_.fields)
            saving = f"INSERT INTO {name} ({columns}) SELECT {columns} FROM ({job['bq_sql'].rstrip().rstrip(';')}\n)"
        job["query_config"] = {}
        saved = await _answer_query(**job | {"bq_sql": saving})
        if saved.error_result:
            return saved
        job |= {"bq_sql": f"SELECT * FROM {name}", "query_params": None}
    return await _answer_query(**job)


def _list_projects(ctx: projects._Ctx) -> dict[str, Any]:
    """Google's client needs each one's number."""
    listing: dict[str, Any] = projects.list_projects(ctx)
    return listing | {"projects": [project | {"numericId": "1"} for project in listing["projects"]]}


async def _query_or_fail(project_id: str, request: Request, ctx: jobs._Ctx, caller: jobs._Caller) -> dict[str, Any]:
    """Google's client takes any answer with status 200 for a result."""
    answer: dict[str, Any] = await jobs.query(project_id, request, ctx, caller)
    for error in answer.get("errors", ()):
        raise (NotFoundError if error["reason"] == "notFound" else InvalidQueryError)(error["message"])
    return answer


def _described_with_view(entry: Any) -> dict[str, Any]:
    view = {"view": {"query": entry.view_query, "useLegacySql": False}} if entry.view_query else {}
    return {**_described(entry), **view}


def _with_truncation_as_documented(sql: str) -> str:
    """DuckDB truncates a DATE to a timestamp, and starts every week on Monday."""
    sql = _rewrite_dates(sql)
    if not re.search(r"_TRUNC\s*\(", sql, re.IGNORECASE):
        return str(sql)
    try:
        tree = sqlglot.parse_one(sql, dialect="bigquery")
    except sqlglot.errors.SqlglotError:
        return str(sql)
    for node in reversed(list(tree.find_all(exp.DateTrunc, exp.DatetimeTrunc, exp.TimestampTrunc))):
        if not node.args.get("zone") and not node.this.is_string:
            node.replace(exp.Anonymous(this="cast_to_type", expressions=[_truncated(node.copy()), node.this.copy()]))
    return str(tree.sql("bigquery"))


def _truncated(node: Any) -> Any:
    if (start := _WEEK_STARTS.get(node.args["unit"].sql("bigquery").upper().strip("'"))) is None:
        return node
    weekday = exp.Anonymous(this="isodow", expressions=[node.this.copy()])
    days = exp.Mod(this=exp.paren(weekday + (7 - start)), expression=exp.Literal.number(7))
    node.set("unit", exp.var("DAY"))
    return exp.Sub(this=node, expression=exp.Anonymous(this="to_days", expressions=[days]))


def _reroute(router: Any, old: Any, new: Any) -> None:
    (route,) = (each for each in router.routes if each.endpoint is old)
    router.routes.remove(route)
    router.add_api_route(route.path.removeprefix(router.prefix), new, methods=route.methods)


def install() -> None:
    translator.rewrite_datetime_helpers = _with_truncation_as_documented
    _reroute(projects.router, projects.list_projects, _list_projects)
    _reroute(jobs.router, jobs.query, _query_or_fail)
    tables._table_to_rest = _described_with_view
    executor._load_path_into_target = _load_with_csv_options
    jobs.execute_query_job = _execute_and_note_schemas
    jobs._execute_query_or_failed_meta = _answer_and_save
    MemoryCatalogRepository.update_table = _update_entry_and_add_columns
    tables._rest_to_table_meta = _entry_without_nulls
    # Google's client sends this for a small upload of known size.
    upload._PERMITTED_MEDIA_CONTENT_TYPES += ("*/*",)
    # The clients would retry status 500 for minutes.
    InternalError.http_status = 400
