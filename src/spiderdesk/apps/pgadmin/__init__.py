"""pgAdmin 4, in desktop mode, connected to the `postgres` application's server."""

from spiderdesk.actions import Click
from spiderdesk.apps import postgres
from spiderdesk.apps.patching import check_patches
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.layer import app_layer
from spiderdesk.observation import Element, Observation

_PORT = 5050
ADDRESS = f"http://localhost:{_PORT}/browser/"

_ARROW_TO_LABEL = 32
_SERVE = ["/opt/pgadmin/venv/bin/python", "/opt/pgadmin/etc/serve.py"]
_INSTALL = f"""
    uv venv --no-cache --python /usr/bin/python3 venv
    uv pip install --no-cache --python venv/bin/python --require-hashes --compile-bytecode -r requirements.txt
    ln -s venv/lib/python3.11/site-packages/pgadmin4 pgadmin4
    ln -s /opt/pgadmin/etc/config_local.py pgadmin4/
    venv/bin/python etc/patch_pages.py
    {check_patches("venv/bin/python", "etc/serve.py")}
    mkdir home
    export HOME=/opt/pgadmin/home
    {" ".join(_SERVE)} --set-up-only  # Makes the configuration database.
    venv/bin/python etc/make_profile.py {postgres.PORT} {postgres.DATABASE} {postgres.DATABASE_OID} {postgres.AGENT}
    rm home/.pgadmin/pgadmin4.log
"""


class PgAdmin(WebApp):
    """It runs as the user, so that its import, export, backup and restore dialogs see the user's files."""

    recipe = app_layer("pgadmin", __file__, _INSTALL)
    needs = ("postgres",)
    command, port, user = _SERVE, _PORT, "user"
    memory_mb = 700

    def open(self, desktop: Desktop, target: str) -> None:
        """It is ready when it is connected, with the database selected and its tables in view."""
        postgres.await_server(desktop)
        super().open(desktop, target)
        servers = desktop.wait_for("pgAdmin to load", _uncovered_servers)
        # pgAdmin times a double click itself, and under load takes it for two single ones. The arrow needs just one.
        desktop.act(Click(servers.box.x - _ARROW_TO_LABEL, servers.box.center[1]))
        desktop.wait_for(
            "pgAdmin to connect", lambda seen: seen.find("static", "Tables") and seen.find("push-button", "Query Tool")
        )

    def offer_to_shell(self, desktop: Desktop) -> str:
        """It has no API, and `psql` has the same role."""
        return ""


def _uncovered_servers(seen: Observation) -> Element | None:
    """The tree is drawn while the start-up screen still covers it and takes the clicks."""
    return None if seen.partial or seen.find("static", "Loading pgAdmin*") else seen.find("static", "Servers")
