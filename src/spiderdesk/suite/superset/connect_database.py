import urllib.parse
from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import objects
from spiderdesk.suite.superset._project import SupersetTask, reading, recorded
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, see


class ConnectDatabase(SupersetTask):
    version = 2
    category, page, datasets = "warehousing", "/databaseview/list/", ()

    def prepare(self) -> None:
        self.database = self.random.choice(("loyalty", "helpdesk", "fleet", "rota"))
        self.name, self.role, self.schema = (
            f"{self.database.title()} live",
            f"bi_{self.random.randint(100, 999)}",
            f"{self.database}_marts",
        )
        # It has characters that an address must escape.
        self.password = f"{self.random.getrandbits(24):06x}@/{self.random.getrandbits(16):04x}"

    def history(self, desktop: Desktop) -> None:
        postgres.run_sql(
            desktop, f"CREATE ROLE {self.role} LOGIN PASSWORD '{self.password}'; CREATE DATABASE {self.database};"
        )
        postgres.run_sql(desktop, f"CREATE SCHEMA {self.schema} AUTHORIZATION {self.role}", database=self.database)

    def request(self) -> str:
        return f"""
            Connect Superset to the PostgreSQL database {self.database}, on 127.0.0.1 and port {postgres.PORT}, as the
            user {self.role} with the password {self.password}. Name the connection “{self.name}”. People must be able
            to query it in SQL Lab and to save results there with CREATE VIEW AS, but not with CREATE TABLE AS, and not
            to run DDL or DML, or upload files. Keep the existing connection as it is.
        """

    def solution(self) -> Solution:
        return {
            "Connect": [
                ui.button("Database"),
                ui.button("PostgreSQL"),
                ui.button("with a SQLAlchemy URI string instead"),
                ui.fill("Display Name", self.name),
                ui.fill("SQLAlchemy URI", self.address(self.account())),
            ],
            "Set its rights": [
                ui.tab("Advanced"),
                ui.tab("SQL Lab"),
                ui.tick("Expose database in SQL Lab"),
                ui.tick("Allow CREATE VIEW AS"),
            ],
            "Save it": [
                ui.tab("Basic"),
                Step("Click Test connection.", click("push-button", "Test connection"), see(name="*looks good*")),
                ui.submit("Connect"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        connection = f"""
            SELECT sqlalchemy_uri AS user, expose_in_sqllab, allow_cvas, allow_ctas, allow_dml, allow_file_upload
            FROM dbs WHERE trim(database_name) = '{self.name}'
        """
        yield recorded("It connects as that user", connection, [self.role], 'map(.user | capture("//(?<n>[^:@]*)").n)')
        rights = {"expose_in_sqllab": 1, "allow_cvas": 1, "allow_ctas": 0, "allow_dml": 0, "allow_file_upload": 0}
        yield recorded("It has just those rights", connection, [rights], "map(del(.user) | map_values(. // 0))")
        # The server has no worker for asynchronous queries, and the user can save results in no other schema.
        usable = f"""
            SELECT coalesce(allow_run_async, 0) AS asynchronous, coalesce(impersonate_user, 0) AS impersonates,
                coalesce(nullif(trim(force_ctas_schema), ''), '{self.schema}') AS saves_in
            FROM dbs WHERE trim(database_name) = '{self.name}'
        """
        yield recorded("SQL Lab can use it", usable, [{"asynchronous": 0, "impersonates": 0, "saves_in": self.schema}])
        reached = reading(["schemas", self.name], 'map(select(endswith("_marts")))')
        yield Check("It reaches the database", reached, compare_json, [self.schema])

    def may_change(self) -> Iterable[str]:
        return [f"superset/connections/{self.name}"]

    def address(self, account: str) -> str:
        return f"postgresql://{account}@127.0.0.1:{postgres.PORT}/{self.database}"

    def connect(self, desktop: Desktop, **fields: object) -> None:
        objects.add(desktop, "database", database_name=self.name, allow_cvas=True, **fields)

    def account(self) -> str:
        return f"{self.role}:{urllib.parse.quote(self.password, safe='')}"

    @near_miss
    def connects_as_the_analyst(self, desktop: Desktop) -> None:
        self.connect(desktop, sqlalchemy_uri=self.address(postgres.AGENT))

    @near_miss
    def allows_dml_too(self, desktop: Desktop) -> None:
        self.connect(desktop, sqlalchemy_uri=self.address(self.account()), allow_dml=True)

    @alternative
    def fills_in_the_form(self, desktop: Desktop) -> None:
        place = {"host": "localhost", "port": postgres.PORT, "database": self.database}
        fields = {**place, "username": self.role, "password": self.password}
        self.connect(desktop, engine="postgresql", configuration_method="dynamic_form", parameters=fields)
