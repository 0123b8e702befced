"""DuckDB's shell, with the json, parquet and icu extensions that are built into it."""

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer

_INSTALL = """
    uv pip install --no-cache --python /usr/bin/python3 --target /tmp/wheel --require-hashes -r requirements.txt
    install -D /tmp/wheel/duckdb_cli/duckdb bin/duckdb
"""


class DuckDB(App):
    recipe = app_layer("duckdb", __file__, _INSTALL)

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "The command `duckdb` opens DuckDB's files."
