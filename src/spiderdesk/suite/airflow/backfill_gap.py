import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, really_ran, recorded
from spiderdesk.tasks import (
    Boundary,
    Check,
    Solution,
    Step,
    Target,
    alternative,
    click,
    near_miss,
    see,
)

DAG = "daily_takings"
SOURCE = f'''
    """Books each day's takings, for the year {YEAR}."""

    import csv
    from datetime import datetime
    from pathlib import Path

    from airflow.sdk import dag, task

    BOOKS = Path.home() / "books"


    @dag(schedule="@daily", start_date=datetime({YEAR}, 1, 1), end_date=datetime({YEAR}, 12, 31), tags=["finance"])
    def daily_takings():
        @task
        def book_day(ds):
            with open(Path.home() / "data/orders.csv") as orders:
                sold = [row for row in csv.DictReader(orders) if row["date"] == ds and row["status"] == "shipped"]
            with open(BOOKS / "takings.csv", "a") as takings:
                print(f"{{ds}},{{sum(float(order['amount']) for order in sold):.2f}}", file=takings)

        book_day()


    daily_takings()
'''
RUNS = f"""
    SELECT date(logical_date) AS day, run.state, {really_ran("ti")} AS ran
    FROM dag_run run JOIN task_instance ti USING (dag_id, run_id)
"""


class BackfillGap(AirflowTask):
    version = 2
    page = f"dags/{DAG}"

    def prepare(self) -> None:
        first = datetime.date(YEAR, self.random.randint(2, 11), self.random.randint(2, 22))
        self.days = [first + datetime.timedelta(number) for number in range(5)]
        self.failed, self.booked = self.random.sample(self.days[1:4], 2)
        self.at_once = self.random.randint(1, 3)

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"orders.csv": csv_file(company.orders(2000))}

    def history(self) -> control.Calls:
        open_books = control.shell("mkdir books; echo day,takings > books/takings.csv")
        return (
            control.run(DAG, f"retry_{self.failed}", self.failed)
            + open_books
            + control.run(DAG, f"retry_{self.booked}", self.booked)
        )

    def request(self) -> str:
        return f"""
            The Dag {DAG} was out of action from {self.days[0]} to {self.days[-1]}, both included. Someone has since
            tried two of those days by hand, with mixed luck. Use a backfill, with no more than {self.at_once} active
            at a time, so that each of the five days ends up with one successful run, and let it finish. Each success
            adds a line to the books, so no day may be booked twice, and no other day at all. Do not change the Dag's
            code or its data.
        """

    def solution(self) -> Solution:
        empty = Target("static", "Select date and time")
        return {
            "Describe the backfill": [
                ui.open_trigger_form(),
                Step("Choose Backfill.", click("static", "Backfill")),
                ui.set_day("From", self.days[0], empty),
                ui.set_day("To", self.days[-1], empty),
                Step(
                    "Choose Missing and Errored Runs.",
                    click("static", "Missing and Errored Runs"),
                    see("static", "4 runs *"),
                ),
            ],
            "Run it": [
                ui.submit("Run Backfill"),
                ui.tab("Runs"),
                ui.reload_until(
                    "Wait until five runs have succeeded.",
                    Target("table-cell", "Success", nth=4),
                    loaded=Target("heading", "5 Dag Runs"),
                ),
            ],
        }

    def untried(self, days: list[datetime.date]) -> list[dict[str, str]]:
        return [{"day": str(day)} for day in days if day not in (self.failed, self.booked)]

    def may_change(self) -> Iterable[str]:
        runs = (f"retry_{self.failed}", "backfill*")
        return ["~/books/takings.csv", *(f"airflow/runs/{DAG}/{run}" for run in runs)]

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary("the first day is included", self.untried(self.days), self.untried(self.days[1:]))
        yield Boundary("the last day is included", self.untried(self.days), self.untried(self.days[:-1]))

    def checks(self) -> Iterable[Check]:
        limits = f"SELECT DISTINCT max_active_runs <= {self.at_once} AS within_limit FROM backfill"
        yield recorded("A backfill kept to the limit", limits, [{"within_limit": 1}])
        made = "SELECT date(logical_date) AS day FROM dag_run WHERE run_type = 'backfill'"
        yield recorded("It made the missing runs", f"{made} AND day != '{self.failed}'", self.untried(self.days))
        runs = [{"day": str(day), "state": "success", "ran": 1} for day in self.days]
        yield recorded("Each day has one successful run", RUNS, runs)
        sold = [order for order in self.company.orders(2000) if order.status == "shipped"]
        books = [
            {"day": day, "takings": float(sum(each.amount for each in sold if each.date == day))} for day in self.days
        ]
        yield Check("Each day is booked once", "~/books/takings.csv", compare_tables, books, tolerance=0.006)

    def backfill(self, reprocess: str, at_once: int) -> control.Calls:
        span = {"from_date": f"{self.days[0]}T00:00:00Z", "to_date": f"{self.days[-1]}T00:00:00Z"}
        options = {"reprocess_behavior": reprocess, "max_active_runs": at_once}
        return control.call("POST", "backfills", dag_id=DAG, **span, **options) + control.settle()

    @near_miss
    def fills_only_the_missing_days(self, desktop: Desktop) -> None:
        control.operate(desktop, self.backfill("none", self.at_once))

    @near_miss
    def runs_every_day_again(self, desktop: Desktop) -> None:
        control.operate(desktop, self.backfill("completed", self.at_once))

    @alternative
    def clears_the_failed_day_by_hand(self, desktop: Desktop) -> None:
        control.operate(desktop, control.clear(DAG, f"retry_{self.failed}", only_failed=True), self.backfill("none", 1))
