import datetime
import shlex
from collections.abc import Iterable
from pathlib import Path

from spiderdesk.desktop import Desktop
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor
from spiderdesk.suite.airflow import control
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._airflow import ExportFault, compare_exports
from spiderdesk.suite.incident._reruns import FIXED
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Rerun, Solution, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.orchestrator import Orchestrator
from spiderdesk.world.orchestrator.history import Run

DAY, RIGHT = datetime.timedelta(1), "{{ ds }}"
YESTERDAYS = (
    "{{ macros.ds_add(ds, -1) }}",
    "{{ (logical_date - macros.timedelta(days=1)) | ds }}",
    "{{ data_interval_start.subtract(days=1) | ds }}",
)


class TemplateADayOff(ExportFault):
    """A task takes a day off its logical date, which is yesterday already, so a file has rows of the day before."""

    def draw(self) -> None:
        super().draw()
        self.template, self.other_day = self.random.choice(YESTERDAYS), self.recent_day(30, 12)

    def spoiled(self, day: datetime.date) -> Run:
        return Run(self.export, day, asked_for={self.part: day - DAY})

    def plant(self, estate: Estate) -> None:
        self.deploy(estate, RIGHT, self.template, after=f"{self.part} = ")

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), self.task_item(self.part, "day")]

    def checks(self) -> Iterable[Check]:
        """The scheduler itself runs the agent's code, since a test run has another data interval."""
        yield from super().checks()
        path = self.export.path(self.other_day)

        def set_up(desktop: Desktop) -> None:
            desktop.apps["postgres"].start(desktop)
            desktop.run(f"rm {path}")

        night = control.command(
            control.parsed([self.export.dag]), control.up(), self.clearing(self.other_day), control.settle()
        )
        command = f"{{ {shlex.join(Orchestrator.command)} &> /tmp/airflow.log & }} && {night}"
        made = Rerun(command, [ui.DAG_FILES], timeout=control.SECONDS, set_up=set_up).file(path)
        yield Check(FIXED, made, compare_exports, {Path(path).name: self.export.file(self.other_day)})

    def repair(self) -> Solution:
        odd = editor.shown("the task whose day differs", r'task_id="(\w+)",\s+query=QUERY,\s+day="(?!{{ ds }})(.+)"')
        twice = printed("the day that it asked for twice", r"^day=([\d-]+)")

        def asked() -> str:
            logs = f"~/airflow/logs/dag_id={self.export.dag}/*/task_id={odd.value[1]}/attempt=1.log"
            return f"grep -ho 'day=[0-9-]*' {logs} | uniq -d"

        return {
            "Find the cause": [
                *self.look_at_the_dag(),
                *steps.open_in_editor(self.source, "Open its code, and compare the days that the tasks ask for.", odd),
            ],
            "Fix the Dag": [
                steps.change("Have that task ask for the run's own day.", lambda: odd.value[2], RIGHT),
                editor.save(),
                steps.terminal(),
                steps.run("In that task's logs, find when it began to lag", asked, twice),
            ],
            **self.run_again(
                lambda: str(datetime.date.fromisoformat(twice.value) + DAY), lambda: f"{odd.value[1]} --downstream"
            ),
        }

    @near_miss
    def writes_the_files_and_leaves_the_dag(self, estate: Estate) -> None:
        self.write_by_hand(estate, self.days)

    @near_miss
    def repairs_only_the_day_that_was_reported(self, estate: Estate) -> None:
        self.edit(estate, self.template, RIGHT)
        self.write_by_hand(estate, [self.day])

    @alternative
    def uses_the_start_of_the_interval(self, estate: Estate) -> None:
        self.edit(estate, self.template, "{{ data_interval_start | ds }}")
        self.write_by_hand(estate, self.days)


class TemplateADayOffIncident(Incident):
    fault_type = TemplateADayOff
