import datetime
from collections.abc import Iterable

from spiderdesk.suite import editor
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._airflow import ExportFault
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.orchestrator import history
from spiderdesk.world.orchestrator.history import Run
from spiderdesk.world.orchestrator.jobs import PUBLISH

NAMED = f'        task_id="{PUBLISH}",\n'
STRICT = ("all_success", "none_failed", "none_failed_min_one_success")


class HiddenFailure(ExportFault):
    """An export's last task runs even if a query has failed, so the run shows green and the file lacks rows."""

    every_night = False

    def draw(self) -> None:
        super().draw()
        self.rule = self.random.choice(("all_done", "none_skipped", "all_done_min_one_success"))

    def spoiled(self, day: datetime.date) -> Run:
        return Run(self.export, day, {self.part: (history.TRIES, history.NO_CONNECTION)})

    def plant(self, estate: Estate) -> None:
        self.deploy(estate, NAMED, f'{NAMED}        trigger_rule="{self.rule}",\n')

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), self.task_item(PUBLISH, "trigger_rule")]

    def scratch(self) -> Iterable[str]:
        """The queries may be given longer to succeed."""
        patience = (self.task_item("*", setting) for setting in ("retries", "retry_*", "max_retry_delay"))
        return [*super().scratch(), *([] if self.mistaken else patience)]

    def checks(self) -> Iterable[Check]:
        yield from super().checks()
        strict = f"coalesce(json_extract(task, '$.trigger_rule'), 'all_success') IN {STRICT}"
        yield self.setting("No file is written after a failure", PUBLISH, strict)

    def repair(self) -> Solution:
        task = printed("the task that failed", r"task_id=(\w+)/")
        rule, (listed, first) = editor.shown("the rule", r'trigger_rule="\w+",'), self.find_short_files()
        errors = f"cd ~/airflow/logs/dag_id={self.export.dag}; grep -l error */*/attempt=3.log; cd"
        return {
            "Find the cause": [
                *listed,
                steps.run("In the Dag's logs, look for a task whose last try failed", errors, task),
                *self.look_at_the_dag(),
            ],
            "Fix the Dag": [
                *steps.open_in_editor(self.source, "Open its code, and see why the last task ran all the same.", rule),
                steps.change("Take that setting out.", lambda: rule.value[0], ""),
                editor.save(),
            ],
            **self.run_again(lambda: first.value, lambda: f"{task.value} --downstream"),
        }

    @near_miss
    def gives_the_query_more_tries_and_leaves_the_rule(self, estate: Estate) -> None:
        self.edit(estate, "query=QUERY,", "query=QUERY, retries=9,", after=f"{self.part} = ")
        self.write_by_hand(estate, self.days)

    @near_miss
    def publishes_again_without_the_query(self, estate: Estate) -> None:
        self.edit(estate, self.rule, STRICT[0])
        self.clear(estate, [self.day], PUBLISH)

    @alternative
    def chooses_another_strict_rule(self, estate: Estate) -> None:
        self.edit(estate, self.rule, STRICT[1])
        self.clear(estate, [self.day], self.part, PUBLISH)
        self.write_by_hand(estate, set(self.days) - {self.day})


class HiddenFailureIncident(Incident):
    fault_type = HiddenFailure
