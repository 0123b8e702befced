"""Writes batches into the schema raw_feeds, and notes each in its load_log. One run is one transaction."""

import csv
import io
import json
import subprocess
from typing import Any

from sources import Batch

STATE = """
    select json_build_array(
        (select json_object_agg(table_name, types) from (
            select table_name, json_object_agg(column_name, data_type) as types
            from information_schema.columns where table_schema = 'raw_feeds' group by 1) as tables),
        (select coalesce(json_agg(json_build_array(feed, name, digest)), '[]')
            from raw_feeds.load_log where outcome = 'loaded'))
"""


def psql(script: str) -> str:
    command = ["psql", "-XqAt", "--dbname=warehouse", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-"]
    result = subprocess.run(command, input=script, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise SystemExit("nothing was loaded")
    return result.stdout


def quoted(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


class Warehouse:
    def __init__(self) -> None:
        self.types, loaded = json.loads(psql(STATE))
        self._loaded = set(map(tuple, loaded))
        self._script = io.StringIO()

    def has_loaded(self, feed: str, batch: Batch) -> bool:
        return (feed, batch.name, batch.digest) in self._loaded

    def write(self, feed: str, settings: dict[str, Any], batch: Batch, rows: list[dict[str, object]]) -> None:
        """A batch takes the place of its day's rows, or in the mode `append`, only of those of its own file."""
        table, where = f"raw_feeds.{settings['table']}", f"_feed = {quoted(feed)} and _batch = '{batch.day}'"
        if settings.get("mode", "replace") == "append":
            where += f" and _source = {quoted(batch.name)}"
        print(f"delete from {table} where {where};", file=self._script)
        if rows:
            print(f"copy {table} ({', '.join(rows[0])}, _feed, _batch, _source) from stdin csv;", file=self._script)
            writer = csv.writer(self._script, lineterminator="\n")
            writer.writerows([*row.values(), feed, batch.day, batch.name] for row in rows)
            print("\\.", file=self._script)
        self.log(feed, batch, len(rows), "loaded")

    def log(self, feed: str, batch: Batch, rows: int, outcome: str) -> None:
        values = ", ".join(map(quoted, (feed, batch.day, batch.name, batch.digest, rows, outcome)))
        print(f"insert into raw_feeds.load_log values ({values});", file=self._script)

    def commit(self) -> None:
        psql(self._script.getvalue())
