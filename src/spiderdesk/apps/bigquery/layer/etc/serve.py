"""Runs bqemulator with no network. serve.py PORT PROJECT"""

# mypy: disable-error-code="import-not-found"
import sys
from pathlib import Path
from typing import Any

import patches
from bqemulator.config import Settings
from bqemulator.server import run_forever
from bqemulator.storage.engine import DuckDBEngine
from fastapi import FastAPI

(_SPATIAL,) = Path(sys.prefix).glob("lib/*/site-packages/duckdb_extension_spatial/extensions/*/*.duckdb_extension")

DuckDBEngine._load_spatial = lambda engine: engine._connection.load_extension(str(_SPATIAL))
patches.install()
_answer = FastAPI.__call__
_asked = open("/opt/bigquery/state/asked.log", "a", buffering=1)  # noqa: SIM115 - it lasts as long as the server


async def _answer_and_log(app: Any, scope: Any, receive: Any, send: Any) -> None:
    async def receive_and_log() -> Any:
        message = await receive()
        print(message.get("body", b"")[:2000], file=_asked)
        return message

    logged = scope["type"] == "http" and (b"user-agent", b"ask") not in scope["headers"]
    if logged:
        print(ascii(scope["path"]), file=_asked)
    await _answer(app, scope, receive_and_log if logged else receive, send)


FastAPI.__call__ = _answer_and_log  # type: ignore[assignment,method-assign,unused-ignore]
run_forever(
    Settings(
        rest_port=int(sys.argv[1]),
        default_project_id=sys.argv[2],
        enable_format_extensions=False,
        upload_staging_dir="/opt/bigquery/state",
        log_level="warning",
    )
)
