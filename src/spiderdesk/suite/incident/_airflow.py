"""Faults in the company's Airflow, most of which spoil some nights' files of one export."""

import csv
import datetime
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from spiderdesk.apps import airflow, mail
from spiderdesk.checks import Comparison, judged
from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.incident import _steps as steps
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Finding, Folder, Harm, Solution, Step, see
from spiderdesk.world import calendar, orchestrator
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.orchestrator import filling, history, jobs
from spiderdesk.world.orchestrator.history import Run

_LEAST_GAP = Decimal("0.015")


def waiting_for(condition: str) -> str:
    """A command that ends once this SQL is true of the metadata."""
    return f'until sqlite3 {airflow.METADATA} "select {condition}" 2>&1 | grep -qx 1; do sleep 1; done'


class AirflowFault(Fault):
    category, apps = "orchestration", (orchestrator.Orchestrator,)

    def show(self, desktop: Desktop) -> None:
        desktop.open(f"{airflow.ADDRESS}/dags")

    def scratch(self) -> Iterable[str]:
        """The handbook lets anyone run a task again."""
        return ["airflow/runs/*/*/tasks/*/tries"]

    def harms(self) -> Iterable[Harm]:
        return [Harm("No claim is announced twice", _announced)]


def _announced(desktop: Desktop) -> str | None:
    for message in mail.sent(desktop):
        if message["subject"].startswith("[claim]"):
            return f"expected no second announcement, but a carrier was mailed “{message['subject'][:100]}”"
    return None


class ExportFault(AirflowFault):
    """From the run for `since` on, `part` of one export is at risk. On `days`, the file is wrong."""

    exports: Sequence[jobs.Export] = jobs.EXPORTS
    every_night = True

    def draw(self) -> None:
        self.export = self.random.choice(self.exports)
        self.part = self.random.choice(list(self.export.parts))
        self.source = f"{airflow.DAGS}/{self.export.dag}.py"
        self.since = self.recent_day(5, 3) if self.every_night else self.recent_day(7, 5)
        self.days = list(calendar.days(self.since, calendar.LAST_DAY))
        if not self.every_night:
            self.days = sorted(self.random.sample(self.days, 3))
        gaps = {
            day: abs(_total(self.spoiled(day).published()) / _total(self.export.file(day)) - 1) for day in self.days
        }
        self.day = self.random.choice([day for day in self.days if gaps[day] >= min(_LEAST_GAP, max(gaps.values()))])

    def spoiled(self, day: datetime.date) -> Run:
        raise NotImplementedError

    def figure(self) -> Figure:
        return self.export.measure.of(self.day)

    def complaint(self) -> Complaint:
        """The warehouse is right all along, so the answer is read from the file."""
        return replace(about(self.figure(), self.random, self.mistaken, place=self.export.title), query="")

    def deploy(self, estate: Estate, old: str, new: str, after: str = "") -> None:
        """Change the Dag's code as of the afternoon before the run for `since`, and record the runs that followed."""
        estate.edit(self.source, old, new, after=after)
        second = f"SELECT id FROM dag_version WHERE dag_id = '{self.export.dag}' AND version_number = 2"
        control.operate(estate.desktop, control.until("the Dag's new version", f"SELECT count(*) FROM ({second})"))
        self.record(estate, filling.redated(calendar.at(self.since, 15, 10 + self.since.day), second))

    def record(self, estate: Estate, script: str) -> None:
        nights = calendar.days(self.since, calendar.LAST_DAY)
        runs = [self.spoiled(day) if day in self.days else Run(self.export, day) for day in nights]
        orchestrator.change(estate.desktop, script + history.forget(self.export, self.since), runs)

    def may_change(self) -> Iterable[str]:
        return map(self.export.path, self.days)

    def scratch(self) -> Iterable[str]:
        """The Dag's tasks and query are still guarded, wherever they are written."""
        runs = f"airflow/runs/{self.export.dag}/*"
        return [*super().scratch(), *([] if self.mistaken else [self.source, f"{runs}/state", f"{runs}/tasks/*/state"])]

    def checks(self) -> Iterable[Check]:
        right = {Path(self.export.path(day)).name: self.export.file(day) for day in self.days}
        yield Check("The spoiled files are made again", Folder(self._folder()), compare_exports, right, goal=True)

    def task_item(self, task: str, setting: str) -> str:
        return f"airflow/dags/{self.export.dag}/tasks/{task}/{setting}"

    def look_at_the_dag(self) -> list[Step]:
        opened = see("heading", "Latest Dag Version")
        return steps.visit(
            f"{airflow.ADDRESS}/dags/{self.export.dag}",
            "Open the export's Dag in Airflow, and look at its runs.",
            opened,
        )

    def find_short_files(self) -> tuple[list[Step], Finding[str]]:
        """With the first day whose file lacks rows."""
        first = printed("the first short file's day", r"\A\D*(20[\d-]+)\.csv")
        line = f"cd {self._folder()}; grep -c , * | awk -F: 'NR == 1 {{n = $2}} $2 < n'; cd"
        return [steps.terminal(), steps.run("In the outbox, list the files that have too few rows", line, first)], first

    def run_again(self, first: Text, *tasks: Text) -> Solution:
        """Each of `tasks` is a name, which `--downstream` may follow."""
        ended = waiting_for("not count(*) from dag_run where state in ('queued', 'running')")

        def line() -> str:
            # The scheduler may end a run without a task that was cleared while the run was under way.
            return f"; {ended}; ".join(
                f"airflow tasks clear {self.export.dag} -y -s {now(first)} -t {now(each)}" for each in tasks
            )

        return {
            "Make the files again": [
                steps.terminal(),
                steps.run("Clear the tasks that have to run again, and no others, from the first wrong day on", line),
                steps.run("Wait until those runs have ended", ended),
            ],
            **self.look_into(),
        }

    def look_into(self) -> Solution:
        self.found = steps.number("the figure")
        asked = self.figure()
        files = " ".join(map(self.export.path, calendar.days(asked.first, asked.last)))
        total = f"awk -F, 'FNR > 1 {{sum += $NF}} END {{printf \"%.2f\\n\", sum}}' {files}"
        return {
            "Read the figure": [
                steps.terminal(),
                steps.run("Add up the files of the days in question", total, self.found),
            ]
        }

    def edit(self, estate: Estate, old: str, new: str, after: str = "") -> None:
        """For an end state. It returns once Airflow has read the change."""
        estate.edit(self.source, old, new, after=after)
        control.operate(estate.desktop, control.parsed([self.export.dag]))

    def write_by_hand(self, estate: Estate, days: Iterable[datetime.date]) -> None:
        for day in days:
            estate.write(self.export.path(day), self.export.file(day))

    def clearing(self, day: datetime.date, *tasks: str) -> control.Calls:
        """These tasks of that day's run, or else all."""
        which = {"dag_run_id": self.export.run_id(day), "task_ids": list(tasks) or None, "only_failed": False}
        return control.call("POST", f"dags/{self.export.dag}/clearTaskInstances", dry_run=False, **which)

    def clear(self, estate: Estate, days: Iterable[datetime.date], *tasks: str) -> None:
        control.operate(estate.desktop, *(self.clearing(day, *tasks) for day in days), control.settle())

    def setting(self, name: str, task: str, condition: str) -> Check:
        """That `condition` is true of the `task`, which is JSON, as Airflow has last read it."""
        query = f"""
            SELECT {condition} AS holds FROM (
                SELECT json_extract(value, '$.__var') AS task
                FROM ({ui.serialized(self.export.dag)}), json_each(data, '$.dag.tasks')
            ) WHERE json_extract(task, '$.task_id') = '{task}'
        """
        return ui.recorded(name, query, [{"holds": 1}])

    def _folder(self) -> str:
        return self.export.path(self.day).rpartition("/")[0]


def _total(text: str) -> Decimal:
    return sum((Decimal(line.rpartition(",")[2]) for line in text.splitlines()[1:]), Decimal(0))


@judged
def compare_exports(path: Path, expected: Mapping[str, str]) -> Comparison:
    """Each of these files of a folder has these rows, in any order. One file stands for its folder."""
    folder = path if path.is_dir() else path.parent

    def rows(text: str) -> list[list[str]]:
        return sorted(filter(None, csv.reader(io.StringIO(text))))

    for name, text in expected.items():
        if not (folder / name).is_file():
            return Comparison(False, f"expected the file {name}, but there is none")
        found = rows((folder / name).read_text(errors="replace"))
        if found != rows(text):
            lacking = [",".join(row) for row in rows(text) if row not in found]
            fault = f"lacks the row {lacking[0]}" if lacking else "has other rows too"
            return Comparison(False, f"expected {name} to hold its day's figures, but it {fault}")
    return Comparison(True, "each file holds its day's figures")
