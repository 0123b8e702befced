import datetime
import re
from collections.abc import Iterable

from spiderdesk.observation import Observation
from spiderdesk.suite import airflow as ui
from spiderdesk.suite import editor
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._airflow import ExportFault
from spiderdesk.tasks import Check, Finding, Solution, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.orchestrator.history import Run
from spiderdesk.world.orchestrator.jobs import PUBLISH


class MissingDependency(ExportFault):
    """An export's file does not wait for one of its queries, so it lacks those rows whenever that one is slow."""

    every_night = False

    def spoiled(self, day: datetime.date) -> Run:
        return Run(self.export, day, slow=self.part)

    def plant(self, estate: Estate) -> None:
        self.deploy(estate, f"    {self.part} >> publish\n", "")

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), self.task_item("*", "downstream")]

    def checks(self) -> Iterable[Check]:
        yield from super().checks()
        waited_for = f"SELECT DISTINCT task FROM ({ui.paths(self.export.dag)}) WHERE later = '{PUBLISH}'"
        yield ui.recorded("The file waits for every query", waited_for, [{"task": each} for each in self.export.parts])

    def repair(self) -> Solution:
        def unused(seen: Observation) -> str | None:
            file = seen.find("text", window="* - Mousepad", state="focused")
            text = file.text if file else ""
            return next((each for each in re.findall(r"(\w+) = Extract", text) if f"{each} >>" not in text), None)

        task, (listed, first) = Finding("the task that nothing waits for", unused), self.find_short_files()
        return {
            "Find the cause": [*listed, *self.look_at_the_dag()],
            "Fix the Dag": [
                *steps.open_in_editor(self.source, "Open its code, and see what the last task waits for.", task),
                editor.append_text("Add the dependency that is missing", lambda: f"    {task.value} >> publish\n"),
                editor.save(),
            ],
            **self.run_again(lambda: first.value, PUBLISH),
        }

    @near_miss
    def makes_the_files_again_and_leaves_the_dag(self, estate: Estate) -> None:
        self.write_by_hand(estate, self.days)

    @near_miss
    def repairs_only_the_day_that_was_reported(self, estate: Estate) -> None:
        self.edit(estate, " >> publish\n", f" >> publish\n    {self.part} >> publish\n")
        self.write_by_hand(estate, [self.day])

    @alternative
    def runs_the_query_before_another(self, estate: Estate) -> None:
        other = next(each for each in self.export.parts if each != self.part)
        self.edit(estate, f"{other} >> publish", f"{self.part} >> {other} >> publish")
        self.clear(estate, self.days, PUBLISH)


class MissingDependencyIncident(Incident):
    fault_type = MissingDependency
