import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_json
from spiderdesk.company import YEAR, Company, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor, windows
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import ANY_FILE, AirflowTask, really_ran, recorded, work
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, near_miss, press, write

DAG = "review_refunds"
SOURCE = '''
    """Has a day's refunds approved, and closes the day."""

    import csv
    from pathlib import Path

    from airflow.sdk import dag, task


    @dag(tags=["finance"], params={"date": "YEAR-01-01"})
    def review_refunds():
        @task
        def add_up(params):
            with open(Path.home() / "data/refunds.csv") as refunds:
                return sum(int(row["cents"]) for row in csv.DictReader(refunds) if row["date"] == params["date"])

        @task
        def approve():
            if (Path.home() / "desk_closed").exists():
                raise RuntimeError("The approval desk is closed")
            print("Approved")

        @task
        def escalate():
            if (Path.home() / "desk_closed").exists():
                raise RuntimeError("The review desk is closed")
            print("Sent to the review desk")

        @task
        def close_day():
            print("Closed")

        cents = add_up()
        cents >> [approve(), escalate()] >> close_day()


    review_refunds()
'''.replace("YEAR", str(YEAR))
WIRING, RULE = "cents >> [approve(), escalate()] >> close_day()", 'trigger_rule="none_failed_min_one_success"'
OUTCOMES = {
    "at_the_limit": {"approve": "success", "escalate": "skipped", "close_day": "success"},
    "over_the_limit": {"approve": "skipped", "escalate": "success", "close_day": "success"},
    "escalation_fails": {"approve": "skipped", "escalate": "failed", "close_day": "not run"},
    "approval_fails": {"approve": "failed", "escalate": "skipped", "close_day": "not run"},
}
STATES = """
    SELECT task_id, iif(task_id = 'close_day' AND state IN ('skipped', 'upstream_failed'), 'not run', state)
    FROM task_instance WHERE run_id = '{}' AND task_id IN ('approve', 'escalate', 'close_day')
"""


class BranchOnTotal(AirflowTask):
    version = 2
    apps = ("airflow", "editor")
    page, editing = f"dags/{DAG}", DAG

    def prepare(self) -> None:
        self.limit = self.random.randrange(300, 900, 50)
        first = datetime.date(YEAR, self.random.randint(2, 11), self.random.randint(1, 25))
        self.day, self.next_day = first, first + datetime.timedelta(1)
        self.large = self.random.random() < 0.5
        self.wiring = (
            "@task.branch\n    def choose(cents):\n"
            f'        return "escalate" if cents > {self.limit * 100} else "approve"\n\n'
            f"    choose(cents) >> [approve(), escalate()] >> close_day.override({RULE})()"
        )

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def cents(self, company: Company) -> dict[datetime.date, int]:
        """Unseen, the first day is just at the limit, and the next a cent over it."""
        margin = 0 if company is self.unseen else 4000 if self.large else -4000
        return {self.day: self.limit * 100 + margin, self.next_day: self.limit * 100 + 1}

    def data(self, company: Company) -> dict[str, bytes]:
        draw = company.random("cents")
        rows = []
        for day, cents in self.cents(company).items():
            parts = [draw.randrange(900, 6000) for _ in range(4)]
            rows += [{"date": day, "cents": part} for part in (*parts, cents - sum(parts))]
        return {"refunds.csv": csv_file(rows)}

    def request(self) -> str:
        return f"""
            The Dag {DAG} both approves and escalates every day's refunds. Make it branch: when the day's refunds come
            to more than {self.limit}.00, escalate runs and approve is skipped, and otherwise it is the other way round.
            close_day must run after either, but not if that one failed. Keep the tasks' names, the code inside those
            three, and the Dag's parameter. Then run it with the parameter date set to {self.day}, to its end. Leave the
            data as it is.
        """

    def solution(self) -> Solution:
        sentence = (
            "In place of the line that wires the tasks, put a task.branch named choose after add_up, which compares "
            "the cents with the limit. Give close_day a trigger rule that allows a skipped task, but not a failed one."
        )
        rewire = editor.change(sentence, WIRING, self.wiring)
        day = Step(f"Set date to {self.day}.", hit(level_with("date", "entry")), press("ctrl+a"), write(str(self.day)))
        return {
            "Add the branch": [rewire, editor.save()],
            "Run it": [windows.to_browser(), ui.await_task("choose"), ui.open_trigger_form(), day, ui.trigger()],
        }

    def may_change(self) -> Iterable[str]:
        return [f"airflow/runs/{DAG}"]

    def scratch(self) -> Iterable[str]:
        tasks = ("add_up/*", "*/downstream", "*/trigger_rule")
        code = (DAG, "add_up", "*/decorators")
        items = ["variables/*", f"dags/{DAG}/paused", *(f"dags/{DAG}/tasks/{each}" for each in tasks)]
        return [ANY_FILE, *(f"airflow/{each}" for each in items), *(f"airflow/code/{each}" for each in code)]

    def may_not_add(self) -> Iterable[str]:
        return ["~/desk_closed"]

    def boundaries(self) -> Iterable[Boundary]:
        def escalated(over: int) -> list[bool]:
            return [cents > over for cents in self.cents(self.unseen).values()]

        limit = self.limit * 100
        yield Boundary("refunds of exactly the limit", escalated(limit), escalated(limit - 1))
        yield Boundary("a cent over the limit", escalated(limit), escalated(limit + 1))

    def checks(self) -> Iterable[Check]:
        taken, other = ("escalate", "approve") if self.large else ("approve", "escalate")
        chose = f"""
            SELECT DISTINCT json_extract(conf, '$.date') AS day, ti.task_id AS ran, other.task_id AS skipped
            FROM dag_run run JOIN task_instance ti USING (run_id) JOIN task_instance other USING (run_id)
            WHERE day = '{self.day}' AND run.state = 'success' AND ti.task_id IN ('{taken}', 'close_day')
                AND {really_ran("ti")} AND (other.task_id, other.state) = ('{other}', 'skipped')
        """
        rows = [{"day": str(self.day), "ran": task, "skipped": other} for task in (taken, "close_day")]
        yield recorded("That day's run chose rightly, and closed the day", chose, rows)
        rerun = self.rerun(
            [DAG],
            control.start(DAG, "at_the_limit", date=str(self.day)),
            control.run(DAG, "over_the_limit", date=str(self.next_day)),
            control.shell("touch ~/desk_closed"),
            control.start(DAG, "approval_fails", date=str(self.day)),
            control.run(DAG, "escalation_fails", date=str(self.next_day)),
            *(control.record(run, STATES.format(run)) for run in OUTCOMES),
        )
        yield Check("It branches rightly on other days", rerun.file(control.OUTCOMES), compare_json, OUTCOMES)

    def run(self, desktop: Desktop, old: str, new: str) -> None:
        work(desktop, self.edited(DAG, {WIRING: self.wiring, old: new}), control.run(DAG, date=str(self.day)))

    @near_miss
    def lets_close_day_be_skipped(self, desktop: Desktop) -> None:
        self.run(desktop, RULE, "")

    @near_miss
    def closes_the_day_whatever_happens(self, desktop: Desktop) -> None:
        self.run(desktop, RULE, 'trigger_rule="all_done"')

    @alternative
    def closes_the_day_unless_one_failed(self, desktop: Desktop) -> None:
        self.run(desktop, RULE, 'trigger_rule="none_failed"')
