import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_text
from spiderdesk.company import Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, really_ran, recorded
from spiderdesk.suite.windows import go_to
from spiderdesk.tasks import (
    Check,
    Solution,
    Step,
    Work,
    alternative,
    click,
    near_miss,
    see,
)

DAG = "refund_payouts"
SOURCE = '''
    """Pays a day's refunds, and books them."""

    import csv
    from pathlib import Path

    from airflow.sdk import dag, task

    BOOKS = Path.home() / "books"


    def append(name, line):
        with open(BOOKS / name, "a") as book:
            print(line, file=book)


    @dag(tags=["finance"])
    def refund_payouts():
        @task
        def pay_customers(ds):
            with open(Path.home() / "data/refunds.csv") as refunds:
                total = sum(float(refund["amount"]) for refund in csv.DictReader(refunds) if refund["date"] == ds)
            append("bank.txt", f"{ds} {total:.2f}")
            return total

        @task
        def post_to_ledger(total, ds):
            if (BOOKS / "ledger.lock").exists():
                raise RuntimeError("The ledger is locked for maintenance")
            append("ledger.txt", f"{ds} {total:.2f}")

        @task
        def close_day(ds):
            append("closed.txt", ds)

        post_to_ledger(pay_customers()) >> close_day()


    refund_payouts()
'''
RUNS = f"""
    SELECT run_id, run.state, sum({really_ran("ti")}) AS tasks_done
    FROM dag_run run JOIN task_instance ti USING (dag_id, run_id) WHERE run_id = '{{}}' GROUP BY run_id
"""


class ResumeFailedRun(AirflowTask):
    version = 2
    page = f"dags/{DAG}/runs"

    def prepare(self) -> None:
        self.refunds = self.company.refunds(900)
        self.days = sorted(self.random.sample(sorted({refund.date for refund in self.refunds}), 4))
        self.day = self.random.choice(self.days)

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def data(self, company: Company) -> dict[str, bytes]:
        return {"refunds.csv": csv_file(self.refunds)}

    def history(self) -> control.Calls:
        runs = [call for day in self.days for call in control.start(DAG, f"payout_{day}", day)]
        runs += control.pause(DAG, False) + control.settle()
        return control.shell("mkdir books; touch books/ledger.lock") + runs + control.shell("rm books/ledger.lock")

    def request(self) -> str:
        return f"""
            Several runs of the Dag {DAG} failed while the ledger was locked. It is open again. Get the run
            payout_{self.day} to do the rest of its work and end in success. Its customers have been paid already, and
            must not be paid twice. The other runs were settled by hand, so leave them as they are, and start no new
            one. Do not change the Dag's code or its data.
        """

    def solution(self) -> Solution:
        run = f"payout_{self.day}"
        opened = go_to(f"localhost:8080/dags/{DAG}/runs/{run}").moves
        only_failed: Work = [click("push-button", "Clear only failed tasks"), see("push-button", "Affected Tasks: 2")]
        return {
            "Clear the failed tasks": [
                Step(f"Open the run {run}.", opened, ui.run_ends("Failed", run)),
                Step("Click Clear.", click("push-button", "*shift+c*")),
                Step("Choose Clear only failed tasks.", only_failed),
                ui.submit("Confirm"),
            ],
            "See it finish": [Step("Wait until the run has succeeded.", ui.run_ends("Success", run))],
        }

    def line(self, day: datetime.date) -> str:
        return f"{day} {sum(refund.amount for refund in self.refunds if refund.date == day):.2f}"

    def may_change(self) -> Iterable[str]:
        parts = ("state", "tasks/post_to_ledger", "tasks/close_day")
        run = (f"airflow/runs/{DAG}/payout_{self.day}/{part}" for part in parts)
        return ["~/books/ledger.txt", "~/books/closed.txt", *run]

    def scratch(self) -> Iterable[str]:
        return [f"airflow/runs/{DAG}/payout_{self.day}/**/note"]

    def may_not_add(self) -> Iterable[str]:
        return ["airflow/runs", "~/books/ledger.lock"]

    def checks(self) -> Iterable[Check]:
        run = f"payout_{self.day}"
        yield recorded("The run was finished", RUNS.format(run), [{"run_id": run, "state": "success", "tasks_done": 3}])
        yield Check("The payout is in the ledger", "~/books/ledger.txt", compare_text, self.line(self.day))
        yield Check("The day is closed", "~/books/closed.txt", compare_text, str(self.day))

    @near_miss
    def clears_the_whole_run(self, desktop: Desktop) -> None:
        control.operate(desktop, control.clear(DAG, f"payout_{self.day}", only_failed=False))

    @near_miss
    def marks_it_a_success_and_books_by_hand(self, desktop: Desktop) -> None:
        desktop.write("~/books/ledger.txt", self.line(self.day))
        run = f"dags/{DAG}/dagRuns/payout_{self.day}"
        tasks = [f"{run}/taskInstances/{task}" for task in ("close_day", "post_to_ledger")]
        marks = [control.call("PATCH", task, new_state="success") for task in tasks]
        control.operate(desktop, *marks, control.call("PATCH", run, state="success"))

    @alternative
    def clears_the_task_and_those_after_it(self, desktop: Desktop) -> None:
        which = {"dag_run_id": f"payout_{self.day}", "task_ids": ["post_to_ledger"], "include_downstream": True}
        clear = control.call("POST", f"dags/{DAG}/clearTaskInstances", dry_run=False, **which)
        control.operate(desktop, clear, control.settle())
