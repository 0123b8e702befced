import datetime
from collections import Counter
from collections.abc import Iterable

from spiderdesk.apps.airflow import DAGS
from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, csv_file, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, ordered, recorded, serialized, succeeded, work
from spiderdesk.suite.neighbours import hit, in_page, level_with
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, click, near_miss, press

DAG, LEDGER = "day_ledger", "~/ledger.csv"
SOURCE = f'''
    """Books the sales of the run's day."""

    import csv
    from datetime import datetime
    from pathlib import Path

    from airflow import DAG
    from airflow.operators.dummy import DummyOperator
    from airflow.operators.python import PythonOperator


    def total_sales(**context):
        day = context["execution_date"].strftime("%Y-%m-%d")
        with open(Path.home() / "data/orders.csv") as orders:
            sold = [order for order in csv.DictReader(orders) if order["date"] == day and order["status"] == "shipped"]
        return f"{{day}},{{sum(float(order['amount']) for order in sold):.2f}}"


    def write_ledger(ti):
        (Path.home() / "ledger.csv").write_text(f"day,sales\\n{{ti.xcom_pull(task_ids='total_sales')}}\\n")


    year = {{"start_date": datetime({YEAR}, 1, 1), "end_date": datetime({YEAR}, 12, 31)}}
    with DAG("day_ledger", schedule_interval="CRON", **year):
        start = DummyOperator(task_id="start")
        total = PythonOperator(task_id="total_sales", python_callable=total_sales)
        start >> total >> PythonOperator(task_id="write_ledger", python_callable=write_ledger)
'''
IMPORT = {
    "airflow.operators.dummy import DummyOperator": "airflow.providers.standard.operators.empty import EmptyOperator",
    "= DummyOperator": "= EmptyOperator",
}
SCHEDULE, CONTEXT = {"schedule_interval": "schedule"}, {"execution_date": "logical_date"}


class FixUpgradedDag(AirflowTask):
    version = 2
    apps = ("airflow", "editor")
    starts_broken = True

    def prepare(self) -> None:
        self.cron = f"{self.random.randrange(5, 60, 5)} {self.random.randint(18, 23)} * * *"
        self.day, self.other_day = (self.random.choice(self.mixed_days(each)) for each in (self.company, self.unseen))

    def mixed_days(self, company: Company) -> list[datetime.date]:
        """Those with several shipped orders, and orders that must not count."""
        counts = Counter((order.date, order.status) for order in company.orders(1500))
        days = list(self.sales(company))[10:-10]
        return [
            day for day in days if counts[day, "shipped"] > 1 and counts[day, "pending"] and counts[day, "cancelled"]
        ]

    def sales(self, company: Company) -> dict[datetime.date, float]:
        return totals([order for order in company.orders(1500) if order.status == "shipped"], lambda order: order.date)

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE.replace("CRON", self.cron)}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"orders.csv": csv_file(company.orders(1500))}

    def request(self) -> str:
        return f"""
            The Dag {DAG} has been gone from Airflow since we upgraded it. Find out why, and fix its file in {DAGS} so
            that it works as it was meant to, with the same schedule and the same tasks in the same order. Then get a
            successful run whose logical date is on {self.day} (UTC), as its last run. Leave the data as it is.
        """

    def solution(self) -> Solution:
        def fix(changes: dict[str, str], *sentences: str) -> list[Step]:
            edits = zip(sentences, changes.items(), strict=True)
            return [*(editor.change(sentence, old, new) for sentence, (old, new) in edits), editor.save()]

        errors = Target("push-button", "*Import Error*")
        missing_module, missing_key = in_page("the error", "No module named"), in_page("the error", "KeyError")
        failed_task = level_with(Target("table-cell", "Failed"), "link", "total_sales")
        return {
            "Read the import error": [
                Step("Click the sign of import errors.", hit(errors)),
                Step("Click the file, and read its error.", click("push-button", f"*{DAG}.py"), missing_module),
                Step("Close it.", press("escape")),
            ],
            "Fix what stops the import": [
                windows.start_editor(),
                ui.open_source(DAG),
                *fix(IMPORT, "Import the missing operator's successor instead.", "Use it for the task start.")[:-1],
                *fix(SCHEDULE, "Give the Dag's argument that was renamed its new name."),
            ],
            "Run it": [
                windows.to_browser(),
                ui.await_dag(DAG),
                ui.open_dag(DAG),
                ui.open_trigger_form(),
                ui.set_logical_date(self.day),
                ui.trigger("Failed"),
                Step("Open the failed task, and read its log.", hit(failed_task), missing_key),
            ],
            "Fix the task": [windows.to_editor(), *fix(CONTEXT, "Use the successor of the missing key.")],
            "Run it again": [
                windows.to_browser(),
                Step("Click the run's name at the top.", click("link", "manual__*"), ui.run_ends("Failed")),
                Step("Click Clear.", click("push-button", "*shift+c*")),
                Step("Click Confirm, and wait for the run to end.", ui.submit("Confirm").moves, ui.run_ends("Success")),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"{DAGS}/{DAG}.py", f"airflow/dags/{DAG}", LEDGER]

    def scratch(self) -> Iterable[str]:
        return ["airflow/code", f"airflow/dags/{DAG}/paused"]

    def checks(self) -> Iterable[Check]:
        schedule = f"""
            SELECT timetable_summary AS cron, json_extract(data, '$.dag.catchup') AS catchup,
                date(json_extract(data, '$.dag.start_date'), 'unixepoch') AS first,
                date(json_extract(data, '$.dag.end_date'), 'unixepoch') AS last
            FROM dag, ({serialized(DAG)}) WHERE dag_id = '{DAG}' AND NOT is_stale
        """
        year = {"cron": self.cron, "catchup": 0, "first": f"{YEAR}-01-01", "last": f"{YEAR}-12-31"}
        yield recorded("It has its schedule", schedule, [year])
        yield ordered("It has its tasks", DAG, "start", "total_sales", "write_ledger")
        last = f"date(logical_date) = '{self.day}' AND run.end_date = (SELECT max(end_date) FROM dag_run)"
        yield succeeded("Its last run was for that day", DAG, "write_ledger", last)
        rerun = self.rerun([DAG], control.run(DAG, "trial", self.other_day))
        for name, ledger, company, day in (
            ("The ledger is right", LEDGER, self.company, self.day),
            ("It is right for another day", rerun.file(LEDGER), self.unseen, self.other_day),
        ):
            yield Check(
                name, ledger, compare_tables, [{"day": day, "sales": self.sales(company)[day]}], tolerance=0.006
            )

    def run(self, desktop: Desktop, changes: dict[str, str]) -> None:
        work(desktop, self.edited(DAG, changes), control.run(DAG, None, self.day))

    @near_miss
    def drops_the_schedule(self, desktop: Desktop) -> None:
        self.run(desktop, IMPORT | CONTEXT | {f'schedule_interval="{self.cron}", ': ""})

    @near_miss
    def types_in_the_day(self, desktop: Desktop) -> None:
        self.run(desktop, IMPORT | SCHEDULE | {'context["execution_date"]': f"datetime.fromisoformat('{self.day}')"})

    @alternative
    def uses_the_sdk_and_the_days_stamp(self, desktop: Desktop) -> None:
        modern = {"from airflow import": "from airflow.sdk import", '"execution_date"].strftime("%Y-%m-%d")': '"ds"]'}
        self.run(desktop, IMPORT | SCHEDULE | modern)
