"""Measures the portal's schema in the guest, as the server's user, and prints what it finds as JSON.

Its arguments are the psql command, the file of the tables' first sizes, and the tables, shapes and queries as JSON.
"""

import hashlib
import json
import shlex
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

# A partition counts towards the storage wherever it is kept.
RELATIONS = """
    WITH RECURSIVE parts AS (
        SELECT oid FROM pg_class WHERE relnamespace = to_regnamespace('portal') AND relkind IN ('r', 'p', 'm', 'v', 'f')
        UNION SELECT inhrelid FROM pg_inherits JOIN parts ON parts.oid = inhparent
    )
    SELECT coalesce(json_object_agg(relnamespace::regnamespace || '.' || relname, json_build_object(
        'kind', relkind, 'bytes', pg_total_relation_size(oid),
        'is_part', oid IN (SELECT inhrelid FROM pg_inherits),
        'columns', (SELECT json_object_agg(attname, format_type(atttypid, atttypmod)) FROM pg_attribute
            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped))), '{}')
    FROM pg_class c JOIN parts USING (oid);
"""
_END = "END_OF_ROWS"


def digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]


def fault(relations: dict[str, Any], tables: dict[str, dict[str, str]]) -> str | None:
    """Any other kind of relation could read its rows where they are not counted."""
    for name, columns in tables.items():
        if relations.get(name, {}).get("columns") != columns:
            return f"expected {name} with its columns and their types, but it is gone or they have changed"
    for name, each in relations.items():
        if (name in tables or each["is_part"]) and each["kind"] not in ("r", "p"):
            return f"expected {name} to be an ordinary or a partitioned table"
    return None


def main(psql: str, sizes: str, work: str) -> None:
    def ask(statements: Iterable[str]) -> list[str]:
        script = "".join(f"{each};\n\\echo {_END}\n" for each in statements)
        result = subprocess.run(shlex.split(psql), input=script, capture_output=True, text=True, check=False)
        if result.returncode:
            sys.exit(result.stderr)
        return result.stdout.split(f"{_END}\n")[:-1]

    tables, shapes, drawn = json.loads(work)
    relations = json.loads(ask([RELATIONS])[0])
    found = {"fault": fault(relations, tables), "bytes": sum(each["bytes"] for each in relations.values())}
    if not found["fault"]:
        queries = [shapes[number].format(*values) for number, values in drawn]
        plans = ask(f"EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) {each}" for each in queries)
        tops = [json.loads(each)[0]["Plan"] for each in plans]
        found["pages"] = [each["Shared Hit Blocks"] + each["Shared Read Blocks"] for each in tops]
        found["results"] = [digest(each.splitlines()) for each in ask(queries)]
        found["first_pages"] = json.loads(Path(sizes).read_text())
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
