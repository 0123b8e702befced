import json
import re
from collections.abc import Iterable

from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.airflow._project import AirflowTask, recorded
from spiderdesk.suite.neighbours import hit, in_page, later, level_with
from spiderdesk.suite.terminal import write_all
from spiderdesk.tasks import (
    Check,
    Solution,
    Step,
    Target,
    alternative,
    click,
    near_miss,
    see,
)

DAG = "import_deliveries"
DEPOTS = ("coast", "hills", "lakes", "metro", "plains", "valley")
SOURCE = '''
    """Takes in the batches of deliveries that a depot has uploaded."""

    import json
    from datetime import timedelta
    from pathlib import Path

    from airflow.sdk import dag, task


    @dag(tags=["logistics"], params={"depot": "metro"})
    def import_deliveries():
        @task(retries=2, retry_delay=timedelta(seconds=1))
        def take_in(params):
            for upload in sorted((Path.home() / "uploads" / params["depot"]).glob("*.json")):
                print(f"Reading batch {upload.stem}")
                if (lock := upload.with_suffix(".lock")).exists():
                    lock.unlink()
                    raise TimeoutError(f"Batch {upload.stem} was still locked; the lock is now released")
                content = upload.read_text()
                upload.unlink()
                try:
                    print(f"Took in {len(json.loads(content))} deliveries")
                except ValueError:
                    raise ValueError(f"Batch {upload.stem} is cut short, and was discarded") from None

        take_in()


    import_deliveries()
'''


class TraceLostBatch(AirflowTask):
    version = 2
    page = f"dags/{DAG}"

    def prepare(self) -> None:
        self.depots = self.random.sample(DEPOTS, 3)
        numbers = iter(self.random.sample(range(10_000, 100_000), 12))
        self.batches = {depot: sorted(f"B{next(numbers)}" for _ in range(4)) for depot in self.depots}
        self.depot, self.delayed_depot = self.random.sample(self.depots, 2)
        self.lost = self.random.choice(self.batches[self.depot][:3])
        self.delayed = self.random.choice(self.batches[self.delayed_depot])

    def dags(self) -> dict[str, str]:
        return {DAG: SOURCE}

    def history(self) -> control.Calls:
        runs = [call for depot in self.depots for call in control.start(DAG, f"depot_{depot}", depot=depot)]
        return runs + control.pause(DAG, False) + control.settle(retries=True)

    def set_up(self, desktop: Desktop) -> None:
        uploads = {f"{self.delayed_depot}/{self.delayed}.lock": ""}
        for depot, batches in self.batches.items():
            for batch in batches:
                deliveries = self.company.random(batch).sample(self.company.products, 5 + int(batch[1:]) % 20)
                content = json.dumps([product.sku for product in deliveries])
                uploads[f"{depot}/{batch}.json"] = content[:-9] if batch == self.lost else content
        write_all(desktop, "~/uploads", uploads)
        super().set_up(desktop)

    def request(self) -> str:
        return f"""
            Every run of the Dag {DAG} is green, yet one batch of deliveries never reached us. Find out which batch
            was lost, and in which run. Put a note on that Dag run (not on its task) that gives the id of this batch,
            and of no other, so that the depot can send it again. Put no note on the other runs, and do not run or
            clear anything, or change the Dag.
        """

    def solution(self) -> Solution:
        # The run's name is at the top of a task's page.
        error = r"(?s)Dag Run(depot_[a-z]+).*Error\W+Batch (\w+) (is cut short|was still locked)"
        logs = [in_page("the first try's error", error) for _ in range(2)]

        def lost() -> re.Match[str]:
            return next(log.value for log in logs if "cut" in log.value[3])

        def read_log(nth: int, which: str) -> list[Step]:
            task = level_with(Target("table-cell", "2", nth=nth), "link", "take_in")
            return [
                ui.dag_list(),
                Step("Click Task Instances.", click("link", "Task Instances")),
                Step(f"Open the {which} one that took two tries.", hit(task)),
                Step("Click try 1, and read its error.", click("push-button", "1"), logs[nth]),
            ]

        note = later(lambda: hit(level_with(Target("link", lost()[1]), "push-button", "Add a note")))
        return {
            "Read the first try of each retried task": [*read_log(0, "first"), *read_log(1, "other")],
            "Note the batch": [
                ui.dag_list(),
                Step("Click Dag Runs.", click("link", "Dag Runs"), see("heading", "3 Dag Runs")),
                Step("Click Add a note in the row of the run that discarded a batch.", note),
                ui.fill("Add a note*", lambda: lost()[2], "Type that batch's id."),
                ui.submit("Confirm"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [f"airflow/runs/{DAG}/depot_{self.depot}/note"]

    def may_not_add(self) -> Iterable[str]:
        return ["airflow/runs"]

    def checks(self) -> Iterable[Check]:
        def has(pattern: str) -> str:
            return f"(' ' || lower(content) || ' ') GLOB '*[^0-9a-z]{pattern}[^0-9a-z]*'"

        number = self.lost[1:]
        others = [has(batch[1:]) for batches in self.batches.values() for batch in batches if batch != self.lost]
        another = f"(' ' || replace(lower(content), 'b{number}', '')) GLOB '*[^0-9a-z]b[0-9][0-9][0-9]*'"
        notes = f"""
            SELECT run_id, {has(f"b{number}")} OR {has(number)} AS gives_the_batch,
                {" OR ".join([another, *others])} AS gives_another
            FROM dag_run JOIN dag_run_note ON dag_run_id = dag_run.id WHERE trim(content) != ''
        """
        note = {"run_id": f"depot_{self.depot}", "gives_the_batch": 1, "gives_another": 0}
        yield recorded("The run's note names the batch", notes, [note])

    def note(self, desktop: Desktop, depot: str, text: str) -> None:
        control.operate(desktop, control.call("PATCH", f"dags/{DAG}/dagRuns/depot_{depot}", note=text))

    @near_miss
    def blames_the_other_retry(self, desktop: Desktop) -> None:
        self.note(desktop, self.delayed_depot, self.delayed)

    @near_miss
    def lists_every_batch_of_the_run(self, desktop: Desktop) -> None:
        self.note(desktop, self.depot, ", ".join(self.batches[self.depot]))

    @near_miss
    def types_a_digit_twice(self, desktop: Desktop) -> None:
        self.note(desktop, self.depot, self.lost + self.lost[-1])

    @alternative
    def writes_a_sentence(self, desktop: Desktop) -> None:
        self.note(desktop, self.depot, f"Try 1 discarded **{self.lost.lower()}.json**.\nPlease send it again.")
