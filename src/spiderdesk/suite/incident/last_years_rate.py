import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.apps import airflow
from spiderdesk.protocol import HOME
from spiderdesk.suite import airflow as ui
from spiderdesk.suite.airflow import control
from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._airflow import ExportFault
from spiderdesk.suite.neighbours import hit, level_with, reach, spot
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss
from spiderdesk.world import people
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.orchestrator import jobs
from spiderdesk.world.orchestrator.history import Run


class LastYearsRate(ExportFault):
    """A variable holds last year's rebate rate, and running the spoiled days again whole would mail a carrier twice."""

    exports = jobs.CLAIMS

    @property
    def claim(self) -> jobs.Claim:
        assert isinstance(self.export, jobs.Claim)
        return self.export

    @property
    def old_rate(self) -> str:
        return jobs.LAST_YEARS_PERCENT[self.claim.carrier]

    def spoiled(self, day: datetime.date) -> Run:
        return Run(replace(self.claim, percent=self.old_rate), day)

    def figure(self) -> Figure:
        return self.claim.measure.of(self.day - datetime.timedelta(5), self.day, carrier=self.claim.carrier)

    def plant(self, estate: Estate) -> None:
        self.record(estate, f"UPDATE variable SET val = '{self.old_rate}' WHERE key = '{self.claim.variable}';")

    def facts(self) -> Iterable[Fact]:
        rates = ", ".join(f"{each.carrier.capitalize()} {each.percent}%" for each in jobs.CLAIMS)
        yield Fact(
            people.LOGISTICS,
            "the carriers' rebate rates",
            "rebate percent percentage contract agreed terms claim current year changed variable renegotiated",
            f"For all of 2025 they are {rates}. Nothing has been renegotiated since January.",
        )
        yield Fact(
            people.LOGISTICS,
            "correcting a claim that a carrier has been told of",
            "announce announcement notify mail resend again twice duplicate corrected rerun clear tell inform",
            "Just put the file right, they collect it again tonight. Don't announce it again, or they book it twice.",
        )

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), f"airflow/variables/{self.claim.variable}"]

    def checks(self) -> Iterable[Check]:
        yield from super().checks()
        rate = (
            f"SELECT val + 0 AS percent FROM variable WHERE key = '{self.claim.variable}' AND val NOT GLOB '*[^0-9.]*'"
        )
        yield ui.recorded("The variable has this year's rate", rate, [{"percent": float(self.claim.percent)}])

    def repair(self) -> Solution:
        named = Target(name=self.claim.variable)
        cell = level_with(named, "table-cell", "[0-9]*")
        rate = Finding("this year's rate", lambda seen: found.name if (found := cell.find(seen)) else None)
        first = printed("the first day with the latest rate", r"^day=([\d-]+),.*")
        logs = f"~/airflow/logs/dag_id={self.claim.dag}/*/task_id=extract/*.log"
        page = f"file://{HOME}/handbook/exports.html"
        return {
            "Find the cause": [
                steps.terminal(),
                steps.run(
                    "In the claim's logs, see which rate was used from which day on",
                    f"grep -ho 'day=[^\"]*' {logs} | uniq -f 2",
                    first,
                ),
                *steps.visit(
                    page,
                    "Read the carrier's rate in the handbook, and what it says of running a claim again.",
                    reach(spot(named), over=Target("document-web", "Exports*")),
                    rate,
                ),
            ],
            "Fix the variable": [
                steps.visit(f"{airflow.ADDRESS}/variables", "Open Airflow's Variables.")[-1],
                Step("Edit the carrier's.", hit(level_with(named, "push-button", "Edit Variable"))),
                ui.fill("Value", lambda: rate.value, "Type the handbook's rate."),
                ui.submit(),
            ],
            **self.run_again(lambda: first.value, "extract", jobs.PUBLISH),
        }

    def set_rate(self, estate: Estate, rate: str) -> None:
        name = self.claim.variable
        control.operate(estate.desktop, control.call("PATCH", f"variables/{name}", key=name, value=rate))

    @near_miss
    def clears_a_whole_run(self, estate: Estate) -> None:
        self.set_rate(estate, self.claim.percent)
        self.write_by_hand(estate, self.days)
        self.clear(estate, [self.day])

    @near_miss
    def writes_the_files_and_leaves_the_variable(self, estate: Estate) -> None:
        self.write_by_hand(estate, self.days)

    @alternative
    def writes_the_files_by_hand(self, estate: Estate) -> None:
        self.set_rate(estate, f"{float(self.claim.percent):.3f}")
        self.write_by_hand(estate, self.days)


class LastYearsRateIncident(Incident):
    fault_type = LastYearsRate
