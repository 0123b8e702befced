"""The Meltano project that copies the webshop's database into the schema raw of the warehouse, the database shop."""

import json
from collections.abc import Iterable, Mapping

from spiderdesk.apps import postgres
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import dedented, replaced
from spiderdesk.suite.postgres import create_all, includes, save_rows
from spiderdesk.suite.terminal import shell, write_all
from spiderdesk.tasks import Check, Folder, Rerun, Task

PROJECT, SOURCE = "~/elt", "webshop"
RUN = "meltano run tap-postgres target-postgres"
FOLDER = Folder(PROJECT, (".meltano", ".git", "logs"))
PLUGINS = (f"{PROJECT}/meltano.yml/plugins", f"{PROJECT}/meltano.yml/environments")
"""For `may_change`: the places where a tap or a target can be set up."""
ENVIRONMENT = (f"{PROJECT}/.env", f"{PROJECT}/meltano.yml/env")
"""For `scratch`: any setting may be given as an environment variable instead. A rerun shows what it does."""
UNSELECTED = "postgres/shop/raw.customers"
"""For `may_not_add`, where the tap selects only the orders."""
SYNCED = "_sdc_batched_at IS NOT NULL"
"""True for a row that the loader wrote."""
ORDERS_ALONE = "select:\n  - public-orders.*"

_SETTINGS = f"""
project_id: shop-elt
default_environment: prod
environments:
  - name: prod
plugins:
  extractors:
    - name: tap-postgres
      namespace: tap_postgres
      executable: tap-postgres
      capabilities: [catalog, discover, state]
      settings:
        - {{name: password, kind: string, sensitive: true}}
      config:
        host: 127.0.0.1
        user: READER
        database: {SOURCE}
        filter_schemas: [public]
EXTRAS  loaders:
    - name: target-postgres
      namespace: target_postgres
      executable: target-postgres
      config:
        host: 127.0.0.1
        user: {postgres.AGENT}
        password: unused
        database: {postgres.DATABASE}
        default_target_schema: raw
"""


def settings(*extras: str, reader: str = postgres.AGENT) -> str:
    """A meltano.yml. `extras` are further keys of the tap, as YAML."""
    lines = "".join(f"      {line}\n" for extra in extras for line in extra.splitlines())
    return _SETTINGS.lstrip().replace("READER", reader).replace("EXTRAS", lines)


def incremental(key: str) -> str:
    return f"metadata:\n  public-orders:\n    replication-method: INCREMENTAL\n    replication-key: {key}"


class Elt(Task):
    """Meltano's part of a template. Only the source's own administrator can change the source."""

    access = f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {postgres.AGENT}"

    def source(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(300), "customers": company.customers, "refunds": company.refunds(40)}

    def landed(self, company: Company) -> dict[str, Records]:
        """What earlier syncs left in the schema raw."""
        return {}

    def bookmark(self, company: Company) -> tuple[str, object] | None:
        """The key of the orders, and its value where the last sync ended."""
        return None

    def elt_files(self) -> dict[str, str]:
        return {"meltano.yml": settings(ORDERS_ALONE), ".env": "TAP_POSTGRES_PASSWORD=unused\n"}

    def fill_databases(self, desktop: Desktop, company: Company) -> None:
        script = f"CREATE DATABASE {SOURCE};\n\\c {SOURCE}\n{create_all(self.source(company))}{self.access}"
        postgres.run_sql(desktop, script, role=postgres.SUPERUSER)
        tables = {f"raw.{name}": records for name, records in self.landed(company).items()}
        postgres.run_sql(desktop, f"CREATE SCHEMA raw; {create_all(tables)}")

    def set_up_elt(self, desktop: Desktop) -> None:
        self.fill_databases(desktop, self.company)
        write_all(desktop, PROJECT, self.elt_files())
        if remember := self._remember(self.company):
            shell(desktop, f"cd {PROJECT}; {remember}")

    def start_on_unseen(self, desktop: Desktop) -> None:
        postgres.start_server(desktop)
        self.fill_databases(desktop, self.unseen)

    def on_other_data(self, table: str, rows: Records, command: str = RUN) -> Check:
        """That a command, in the agent's project and on the unseen company's databases, leaves these rows."""
        rerun = Rerun(f"cd {PROJECT} && {command} && {save_rows(table, rows)}", [FOLDER], set_up=self.start_on_unseen)
        return includes("It is right on other data", table, rows, rerun=rerun)

    def configure(self, desktop: Desktop, changes: Mapping[str, str], then: str = "") -> None:
        """Change meltano.yml off screen, and run a command in the project."""
        text = self.elt_files()["meltano.yml"]
        for old, new in changes.items():
            text = replaced(text, old, new)
        desktop.write(f"{PROJECT}/meltano.yml", dedented(text))
        shell(desktop, f"cd {PROJECT}; {then}")

    def _remember(self, company: Company) -> str:
        if not (bookmark := self.bookmark(company)):
            return ""
        place = {"public-orders": {"replication_key": bookmark[0], "replication_key_value": bookmark[1]}}
        state = json.dumps({"singer_state": {"bookmarks": place}}, default=str)
        return f"meltano state set --force prod:tap-postgres-to-target-postgres '{state}'"


class MeltanoTask(Elt):
    category, interface = "ingestion", "cli"
    apps: tuple[str, ...] = ("meltano", "postgres", "terminal")

    def set_up(self, desktop: Desktop) -> None:
        self.set_up_elt(desktop)
        desktop.open(PROJECT, app="terminal")

    def scratch(self) -> Iterable[str]:
        return ENVIRONMENT
