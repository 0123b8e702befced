"""PostGraphile, which serves a PostgreSQL schema as a GraphQL API, and GraphiQL to query it."""

from spiderdesk.apps import postgres
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.layer import app_layer
from spiderdesk.observation import Observation

_PORT = 5000
ADDRESS = f"http://localhost:{_PORT}/graphiql"
SCHEMA, ROLE = "api", "graphql"
"""It serves what that role may use in that schema of the database shop."""
SERVER_USER = "service"
QUERY = "/opt/postgraphile/libexec/query"
"""A command for evidence. It answers the query of its input, with the variables of its argument."""

_INSTALL = """
    PATH=$PWD/conda/bin:$PATH npm ci --ignore-scripts --no-audit --no-fund --cache /tmp/npm
    conda/bin/node -e "process.stdout.write(require('postgraphile/build/assets/favicon.ico').default)" > share/icon.png
"""
# The triggers that tell the server of a change take a superuser to install.
_PREPARE = f"""
    CREATE ROLE {ROLE} LOGIN PASSWORD '{ROLE}';
    CREATE SCHEMA {SCHEMA} AUTHORIZATION {postgres.AGENT};
    GRANT USAGE ON SCHEMA {SCHEMA} TO {ROLE};
    \\i /opt/postgraphile/node_modules/graphile-build-pg/res/watch-fixtures.sql
"""


class PostGraphile(WebApp):
    recipe = app_layer("postgraphile", __file__, _INSTALL)
    needs = ("postgres",)
    command, port, user = ["/opt/postgraphile/libexec/serve", str(_PORT)], _PORT, SERVER_USER
    memory_mb = 550

    def start(self, desktop: Desktop) -> None:
        prepare_database(desktop)
        super().start(desktop)

    def is_ready(self, seen: Observation) -> object:
        return seen.find("push-button", "Execute Query*")

    def offer_to_shell(self, desktop: Desktop) -> str:
        desktop.await_port("postgraphile", _PORT)
        return f"The GraphQL API takes a POST at http://localhost:{_PORT}/graphql, and needs no credentials."


def prepare_database(desktop: Desktop) -> None:
    """Make its role and its schema. A `Rerun`'s sandbox starts nothing, so its `set_up` calls this."""
    postgres.run_sql(desktop, _PREPARE, role=postgres.SUPERUSER)
