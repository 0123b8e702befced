"""dbt Core, with its adapter for DuckDB."""

from typing import ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer

_INSTALL = """
    uv venv --no-cache --allow-existing --python /usr/bin/python3 .
    uv pip install --no-cache --python bin/python --require-hashes --compile-bytecode -r requirements.txt
"""


class Dbt(App):
    recipe = app_layer("dbt", __file__, _INSTALL)
    memory_mb = 300
    scratch = ("~/**/target", "~/**/dbt_packages", "~/**/.user.yml", "~/**/logs/dbt.log*", "~/**/logs/query_log.sql")
    keeps = ("~/.dbt",)
    environment: ClassVar = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "The command `dbt` is installed."
