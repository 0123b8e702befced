"""Asks the worker about a copy of a database file, within limits of time and memory."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from spiderdesk.checks.answer_file import MIB, Unreadable, checked_path
from spiderdesk.checks.values import Scalar, is_number, require, shown
from spiderdesk.protocol import MOST_SLOWDOWN

SECONDS = 20.0
MAX_MEMORY = 1024 * MIB
MAX_ROWS = 1_000_000
MAX_REPLY = 128 * MIB

_LOG_SUFFIXES = {"sqlite": "-wal", "duckdb": ".wal"}


def read_database(
    path: str | Path,
    *,
    seconds: float,
    rows_of: Iterable[str] = (),
    all_tables_but: Iterable[str] | None = None,
    inserts: Mapping[str, Sequence[Mapping[str, Scalar]]] | None = None,
    query: str | None = None,
) -> dict[str, Any]:
    """The description of each object under `objects`, and the `header` and `rows` of `query`."""
    from spiderdesk.checks.databases import worker

    require(is_number(seconds) and 0 < seconds <= 3600, f"seconds must be above 0 and at most 3600, not {seconds!r}")
    path = checked_path(path)
    engine = _engine(path)
    with tempfile.TemporaryDirectory(prefix="spiderdesk-check-") as folder:
        # The name is kept, because DuckDB names the catalogue after the file and views refer to it. A rollback
        # journal is left behind, because it can name other files for SQLite to delete.
        copy = shutil.copyfile(path, Path(folder, path.name))
        if os.path.lexists(log := f"{path}{_LOG_SUFFIXES[engine]}"):
            shutil.copyfile(checked_path(log), f"{copy}{_LOG_SUFFIXES[engine]}")
        request = {
            "engine": engine,
            "path": str(copy),
            "rows_of": [name.lower() for name in rows_of],
            "all_tables_but": None if all_tables_but is None else list(all_tables_but),
            "inserts": {name.lower(): rows for name, rows in (inserts or {}).items()},
            "query": query,
            "seconds": seconds,
            "memory": MAX_MEMORY,
            "max_rows": MAX_ROWS,
            "max_reply": MAX_REPLY,
        }
        try:
            done = subprocess.run(
                [sys.executable, "-P", worker.__file__],
                input=json.dumps(request, default=worker.encode).encode(),
                capture_output=True,
                cwd=folder,
                # DuckDB imports numpy where it can, whose threads would use up the memory limit on a large host.
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "TZ": "UTC"},
                timeout=seconds * MOST_SLOWDOWN,
            )
        except subprocess.TimeoutExpired:
            done = None
    if done is None or done.returncode == -signal.SIGPROF:
        raise Unreadable(f"expected {path.name} to be read within the limit of {seconds:g} s, found it slower")
    if done.returncode == 1:
        raise RuntimeError(f"the database reader could not start: {done.stderr.decode(errors='replace')[-2000:]}")
    if done.returncode != 0:
        raise Unreadable(f"expected {path.name} to be an intact database, found that it crashes {engine} or its limits")
    try:
        reply: dict[str, Any] = json.loads(done.stdout, object_hook=worker.decode)
    except (ValueError, TypeError, RecursionError) as fault:
        reply = {"error": str(fault)}
    if "error" in reply:
        raise Unreadable(f"expected {path.name} to be readable, found {shown(reply['error'].replace(folder, ''))}")
    return reply


def _engine(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(16)
    if head == b"SQLite format 3\0":
        return "sqlite"
    if head[8:12] == b"DUCK":
        return "duckdb"
    raise Unreadable(
        f"expected {path.name} to be a SQLite or DuckDB database, found {'other data' if head else 'it empty'}"
    )
