from collections.abc import Iterable

from spiderdesk.apps import api
from spiderdesk.checks import compare_tables
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, recorded, succeeded
from spiderdesk.suite.neighbours import in_page
from spiderdesk.tasks import (
    Check,
    Solution,
    Step,
    alternative,
    click,
    near_miss,
    see,
)

DAG = "track_parcels"
CARRIERS = ("swiftpost", "northline", "parcelway", "bluevan", "kitefreight")
SOURCE = '''
    """Fetches the state of our parcels from the carrier."""

    import csv
    from pathlib import Path

    from airflow.providers.http.hooks.http import HttpHook
    from airflow.sdk import dag, task


    @dag(tags=["logistics"])
    def track_parcels():
        @task
        def fetch_parcels():
            parcels = HttpHook("GET", http_conn_id="{connection}").run("v2/parcels").json()
            with open(Path.home() / "parcels.csv", "w") as report:
                writer = csv.DictWriter(report, ["order_id", "state"])
                writer.writeheader()
                writer.writerows(parcels)

        fetch_parcels()


    track_parcels()
'''


class ConnectCarrier(AirflowTask):
    version = 2
    apps = ("airflow", "api")
    page = f"dags/{DAG}"

    def prepare(self) -> None:
        self.carrier = self.random.choice(CARRIERS)
        self.connection = f"{self.carrier}_{self.random.choice(('live', 'prod', 'tracking'))}"
        self.token, self.old_token = (f"{self.random.getrandbits(48):012x}" for _ in range(2))
        states = ("delivered", "in transit", "held at depot", None)
        self.parcels = [
            {"order_id": order.order_id, "state": self.random.choices(states, (9, 5, 2, 1))[0]}
            for order in self.company.orders(60)
        ]

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE.format(connection=self.connection)}

    def add(self, connection: str, token: str | None, **fields: object) -> control.Calls:
        extra = token and f'{{"Authorization": "Bearer {token}"}}'
        return control.call("POST", "connections", connection_id=connection, conn_type="http", extra=extra, **fields)

    def history(self) -> control.Calls:
        return self.add(f"{self.carrier}_sandbox", self.old_token, host="localhost", port=api.PORT)

    def set_up(self, desktop: Desktop) -> None:
        api.serve(desktop, {"/v2/parcels": self.parcels}, token=self.token)
        super().set_up(desktop)

    def request(self) -> str:
        return f"""
            Our carrier has opened its live API to us, at {api.ADDRESS}. Each request needs the header
            `Authorization: Bearer {self.token}`. Add the HTTP connection that the Dag {DAG} expects to Airflow's
            connections, then run the Dag successfully. Leave the Dag's code and the existing connection as they are.
        """

    def solution(self) -> Solution:
        wanted = in_page("the connection's id", r'http_conn_id\W+(\w+)"')
        header = f'{{"Authorization": "Bearer {self.token}"}}'
        return {
            "Find the connection's id": [Step("Click the tab Code, and read the id.", click("link", "Code"), wanted)],
            "Add the connection": [
                *ui.admin("Connections"),
                ui.button("Add Connection"),
                ui.fill("Connection ID", lambda: wanted.value[1], "Type that id as Connection ID."),
                ui.pick("Connection Type", "HTTP"),
                ui.fill("Host", api.ADDRESS),
                ui.button("Extra Fields JSON"),
                ui.fill("Editor content", header, "Type a JSON object there, with the header's name and its value."),
                Step(
                    "Click the title, so that the form takes it in.",
                    click("heading", "Add Connection"),
                    see("push-button", "Extra Fields"),
                ),
                ui.submit(),
            ],
            "Run the Dag": [ui.dag_list(), ui.open_dag(DAG), ui.open_trigger_form(), ui.trigger()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"airflow/connections/{self.connection}", "~/parcels.csv"]

    def scratch(self) -> Iterable[str]:
        return [f"airflow/dags/{DAG}/paused"]

    def checks(self) -> Iterable[Check]:
        address = "replace(rtrim(host, '/'), '127.0.0.1', 'localhost') || coalesce(':' || port, '')"
        settings = f"""
            SELECT conn_type, {address} LIKE '%localhost:{api.PORT}' AS has_address,
                instr(extra, '{self.token}') > 0 AS has_token
            FROM connection WHERE conn_id = '{self.connection}'
        """
        working = {"conn_type": "http", "has_address": 1, "has_token": 1}
        yield recorded("The HTTP connection leads to the carrier", settings, [working])
        yield succeeded("The Dag ran", DAG, "fetch_parcels")
        yield Check("It fetched the parcels", "~/parcels.csv", compare_tables, self.parcels)

    @near_miss
    def gives_the_token_as_a_password(self, desktop: Desktop) -> None:
        control.operate(
            desktop, self.add(self.connection, None, host=api.ADDRESS, password=self.token), control.run(DAG)
        )

    @near_miss
    def replaces_the_existing_connection(self, desktop: Desktop) -> None:
        delete = control.call("DELETE", f"connections/{self.carrier}_sandbox")
        control.operate(desktop, delete, self.add(self.connection, self.token, host=api.ADDRESS), control.run(DAG))

    @alternative
    def gives_the_whole_address_as_the_host(self, desktop: Desktop) -> None:
        control.operate(desktop, self.add(self.connection, self.token, host=api.ADDRESS), control.run(DAG))
