"""Runs bqemulator with no network. serve.py PORT PROJECT"""

# mypy: disable-error-code="import-not-found"
import sys
from pathlib import Path

import patches
from bqemulator.config import Settings
from bqemulator.server import run_forever
from bqemulator.storage.engine import DuckDBEngine

(_SPATIAL,) = Path(sys.prefix).glob("lib/*/site-packages/duckdb_extension_spatial/extensions/*/*.duckdb_extension")

DuckDBEngine._load_spatial = lambda engine: engine._connection.load_extension(str(_SPATIAL))
patches.install()
run_forever(
    Settings(
        rest_port=int(sys.argv[1]),
        default_project_id=sys.argv[2],
        enable_format_extensions=False,
        upload_staging_dir="/opt/bigquery/state",
        log_level="warning",
    )
)
