import calendar
from collections.abc import Iterable

from spiderdesk.checks import compare_tables
from spiderdesk.company import REGIONS, YEAR, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, really_ran, recorded
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, click, near_miss

DAG = "sales_extract"
SOURCE = f'''
    """Sends one region's orders for one month to the auditors."""

    import csv
    from pathlib import Path

    from airflow.sdk import Param, dag, task


    @dag(
        tags=["finance"],
        params={{
            "region": Param("North", enum={list(REGIONS)}, title="Region"),
            "month": Param(
                "{YEAR}-01", type="string", pattern=r"^\\d{{4}}-\\d\\d$", title="Month", description="As YYYY-MM."
            ),
            "with_pending": Param(True, type="boolean", title="Include pending orders"),
        }},
    )
    def sales_extract():
        @task
        def send_extract(params):
            statuses = ("shipped", "pending") if params["with_pending"] else ("shipped",)
            outbox = Path.home() / "outbox"
            outbox.mkdir(exist_ok=True)
            with open(Path.home() / "data/orders.csv") as source, open(outbox / "extract.csv", "w") as extract:
                orders = csv.DictReader(source)
                writer = csv.DictWriter(extract, orders.fieldnames)
                writer.writeheader()
                for order in orders:
                    if (order["region"], order["date"][:7]) == (params["region"], params["month"]):
                        if order["status"] in statuses:
                            writer.writerow(order)

        send_extract()


    sales_extract()
'''
RUNS = f"""
    SELECT json_extract(conf, '$.region') AS region, json_extract(conf, '$.month') AS month,
        json_extract(conf, '$.with_pending') AS with_pending, {really_ran("ti")} AS ran, dag_run.state,
        (SELECT count(*) FROM log WHERE event = 'success' AND task_id = 'send_extract') AS times_sent
    FROM dag_run JOIN task_instance ti USING (dag_id, run_id) WHERE dag_id = '{DAG}'
"""


class TriggerExtract(AirflowTask):
    version = 2
    page = f"dags/{DAG}"

    def prepare(self) -> None:
        orders = self.company.orders(1200)
        pending, shipped = (
            {(each.region, each.date.month) for each in orders if each.status == status}
            for status in ("pending", "shipped")
        )
        others = [(region, month) for region, month in sorted(pending & shipped) if region != REGIONS[0] and month > 1]
        self.region, self.month = self.random.choice(others)
        self.conf = {"region": self.region, "month": f"{YEAR}-{self.month:02}", "with_pending": False}

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"orders.csv": csv_file(company.orders(1200))}

    def request(self) -> str:
        return f"""
            The auditors want the {self.region} region's orders for {calendar.month_name[self.month]} {YEAR}, shipped
            ones only. Have Airflow's Dag {DAG} send them, and see that the run succeeds. Every run goes straight to
            the auditors, so there must be just the one. Do not change the Dag's code or its data.
        """

    def solution(self) -> Solution:
        month = f"{YEAR}-{self.month:02}"
        return {
            "Fill in the run's parameters": [
                ui.open_trigger_form(),
                ui.pick("Region", self.region),
                ui.fill("As YYYY-MM.", month, f"Set Month to {month}."),
                Step("Turn off “Include pending orders”.", click("check-box", "Include pending*")),
            ],
            "Run it": [ui.trigger()],
        }

    def extract(self, *statuses: str) -> list[dict[str, object]]:
        wanted = [(self.region, self.month, status) for status in statuses]
        return [
            vars(each) for each in self.company.orders(1200) if (each.region, each.date.month, each.status) in wanted
        ]

    def may_change(self) -> Iterable[str]:
        return ["~/outbox/extract.csv", f"airflow/runs/{DAG}"]

    def scratch(self) -> Iterable[str]:
        return [f"airflow/dags/{DAG}/paused"]

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("a pending order", self.extract("shipped"), self.extract("shipped", "pending"))

    def checks(self) -> Iterable[Check]:
        yield recorded(
            "The one run has the right parameters",
            RUNS,
            [self.conf | {"with_pending": 0, "ran": 1, "state": "success", "times_sent": 1}],
        )
        yield Check("The extract was sent", "~/outbox/extract.csv", compare_tables, self.extract("shipped"))

    @near_miss
    def tries_the_defaults_first(self, desktop: Desktop) -> None:
        control.operate(desktop, control.run(DAG), control.run(DAG, None, None, **self.conf))

    @near_miss
    def leaves_the_dag_paused(self, desktop: Desktop) -> None:
        control.operate(desktop, control.start(DAG, None, None, **self.conf))

    @alternative
    def names_the_run_and_pauses_the_dag_again(self, desktop: Desktop) -> None:
        control.operate(desktop, control.run(DAG, "audit", None, **self.conf), control.pause(DAG))
