import datetime
from collections.abc import Iterable
from typing import NamedTuple

from spiderdesk.apps import airflow
from spiderdesk.observation import Observation
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.incident import Complaint, Incident, about, steps
from spiderdesk.suite.incident._airflow import AirflowFault, waiting_for
from spiderdesk.suite.neighbours import hit, later, level_with
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss
from spiderdesk.world import calendar, feeds, figures, orchestrator, people, services
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.orchestrator import history, jobs


class Load(NamedTuple):
    job: jobs.Job
    table: str
    feeds: list[str]
    measure: figures.Measure
    lag: datetime.timedelta = datetime.timedelta(0)
    """By which a night's batch is older than its run's day."""


LOADS = (
    Load(jobs.SUPPLIERS, "deliveries", [each.name for each in feeds.SUPPLIERS], figures.PURCHASES),
    Load(jobs.AD_SPEND, "ad_spend", [each.name for each in services.ADS], figures.AD_SPEND),
    Load(jobs.PAYOUTS, "payouts", [services.PAYOUTS.name], figures.PAYOUTS, datetime.timedelta(2)),
)


class PausedJob(AirflowFault):
    """A load was paused for some maintenance and forgotten, while the rest of the night goes on without it."""

    def draw(self) -> None:
        self.load, self.since = self.random.choice(LOADS), self.recent_day(6, 4)
        self.first_batch = self.since - self.load.lag

    def complaint(self) -> Complaint:
        first = self.first_batch - datetime.timedelta(self.random.randint(5, 12))
        figure = self.load.measure.of(first, self.first_batch + datetime.timedelta(2))
        return about(figure, self.random, self.mistaken)

    def plant(self, estate: Estate) -> None:
        job, when = self.load.job, calendar.at(self.since, 16, 20 + self.since.day)
        audit = history.insert("log", dttm=when, dag_id=job.dag, event="patch_dag", extra='{"is_paused": true}')
        paused = f"UPDATE dag SET is_paused = 1 WHERE dag_id = '{job.dag}';"
        orchestrator.change(
            estate.desktop, paused + audit + history.forget(job, self.since) + history.next_run(job, self.since)
        )
        logs = (history.log_folder(job, day) for day in calendar.days(self.since, calendar.LAST_DAY))
        estate.run(f"rm -r {' '.join(logs)}")
        estate.unload(self.load.table, self.load.feeds, self.first_batch)
        self.rebuild(estate)

    def rebuild(self, estate: Estate) -> None:
        estate.rebuild(f"raw_feeds.{self.load.table}", since=self.first_batch)

    def facts(self) -> Iterable[Fact]:
        yield Fact(
            people.DATA_LEAD,
            "which of Airflow's Dags should be on",
            "paused unpause resume switched off enable disabled deliberately purpose maintenance safe stopped dag",
            "All but marketplace_stock, which is retired. No maintenance is going on, so any other can go back on.",
        )

    def spoils(self) -> Iterable[str]:
        return [f"raw_feeds.{self.load.table}"]

    def may_change(self) -> Iterable[str]:
        return [f"airflow/dags/{self.load.job.dag}/paused"]

    def checks(self) -> Iterable[Check]:
        paused = f"SELECT is_paused FROM dag WHERE dag_id = '{self.load.job.dag}'"
        yield ui.recorded("The load will run tonight", paused, [{"is_paused": 0}])

    def repair(self) -> Solution:
        def paused(seen: Observation) -> str | None:
            found = seen.find("link", jobs.RETIRED.dag) and seen.find("link", "load_*")
            return found.name if found else None

        def caught_up() -> str:
            return waiting_for(
                f"state = 'success' from dag_run where dag_id = '{dag.value}' and logical_date > '{calendar.LAST_DAY}'"
            )

        def models() -> str:
            return next(f"source:feeds.{each.table}+" for each in LOADS if each.job.dag == dag.value)

        dag = Finding("the paused Dag that is not retired", paused)
        switch = later(lambda: hit(level_with(Target("link", dag.value), "check-box")))
        return {
            "Find the cause": steps.visit(
                f"{airflow.ADDRESS}/dags?paused=true", "In Airflow, list the paused Dags.", dag
            ),
            "Let it catch up": [
                Step("Switch on the one that is not retired.", switch),
                steps.terminal(),
                steps.run("Wait until it has run for last night", caught_up),
                steps.dbt("Build the models that are made of what it loads", models),
            ],
        }

    def load_by_hand(self, estate: Estate) -> None:
        estate.run("ingest")
        self.rebuild(estate)

    def unpause(self, estate: Estate, *others: jobs.Job) -> None:
        control.operate(estate.desktop, *(control.pause(job.dag, False) for job in (self.load.job, *others)))

    @near_miss
    def loads_by_hand_and_leaves_it_paused(self, estate: Estate) -> None:
        self.load_by_hand(estate)

    @near_miss
    def unpauses_the_retired_dag_too(self, estate: Estate) -> None:
        self.load_by_hand(estate)
        self.unpause(estate, jobs.RETIRED)

    @alternative
    def loads_by_hand_and_does_not_wait(self, estate: Estate) -> None:
        self.load_by_hand(estate)
        self.unpause(estate)


class PausedJobIncident(Incident):
    fault_type = PausedJob
