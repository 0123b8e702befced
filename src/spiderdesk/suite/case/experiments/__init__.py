"""Estimate what the Trails app's tests and campaigns really did."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, program
from spiderdesk.suite.case.experiments import prose, scoring, systems
from spiderdesk.suite.case.experiments.trials import Size, Trials
from spiderdesk.tasks import Check, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

__all__ = ["Experiments", "Size"]

TABLE = "trails.lifts"
_SOLVER = Path(__file__).with_name("solver.py")


class Experiments(TableCase):
    category, is_graded = "processing", True
    asked_by, subject = people.ONLINE, "What did the Trails tests really do?"
    table, columns = TABLE, "test_id text, lift_percent float"
    size: ClassVar[Size]

    @cached_property
    def _trials(self) -> Trials:
        return Trials(f"{self.id} {self.seed}", self.size)

    def brief(self) -> str:
        return f"""
            We have run {self.size.tests} tests and campaigns in the Trails app this year, and I am about to decide
            which to bring back. I want one honest figure for each. The records are in the warehouse's schema trails,
            and the handbook has a page on how we test. Dmitri runs the tooling, and Ximena the campaigns.

            The figure is the lift: the percentage by which the change raised or lowered the routes that members
            themselves really viewed. It is for those who got the change, in the weeks when they had it, against what
            they would have viewed without it.

            Please make a table {TABLE} with the columns test_id and lift_percent (4.5 for 4.5% more), and one row for
            each in trails.tests.
        """

    def scoring(self) -> str:
        return f"""
            The error is the mean absolute difference from the true lifts. Quality runs on a logarithmic scale from 0,
            for the better of the best single figure for all tests and a raw comparison of those who had each change
            with everyone else, to 1 for the error of someone who is told each member's expected views without the
            change. A higher quality is better, and {self.bar} passes.
        """

    def letters(self) -> Iterable[mail.Letter]:
        return prose.letters(self._trials, self._draw("mail"))

    def furnish(self, estate: Estate) -> None:
        estate.sql(systems.script(self._trials, self._draw("names")))
        estate.add_to_handbook({"trails-tests": prose.PAGE})

    def own_facts(self) -> Iterable[Fact]:
        yield Fact(
            people.SHOP_ENGINEER,
            "bucketing and logging in the Trails app's tests",
            "experiment assignment arm salt hash split ratio mismatch random bug platform lost events outage exposure",
            f"{prose.BUCKETING} Tests with one salt get the same members and buckets. Kavya or I have mailed you every "
            "loss of logs. We have not checked the buckets of every test. The exposures come from the server, and are "
            "complete.",
        )
        yield Fact(
            people.SHOP_ENGINEER,
            "automated traffic in the Trails app",
            "bot bots scraper script crawler outlier spike huge views account fake filter flag list",
            f"{prose.SCRIPTS} We have no list of them, and their requests are in the activity with the owner's.",
        )
        yield Fact(
            people.MARKETING,
            "how the Trails campaigns pick their audience",
            "target targeting chosen selected eligible rule holdout control group lapsed active random propensity",
            prose.TARGETING,
        )

    def goals(self) -> Iterable[Check]:
        evidence, expected = delivered(TABLE, "test_id", "lift_percent"), scoring.expectation(self._trials, self.bar)
        yield Check("The lifts are estimated", evidence, scoring.compare_lifts, expected)

    def solution(self) -> Solution:
        look = r"cat ~/handbook/trails-tests.html; psql -c '\dt+ trails.*'; grep -rlE 'T-[0-9]{3}' ~/Mail | wc -l"
        fit = (
            "Check each test's arms and logs against its plan and the mail. Estimate each as its design allows, with "
            "the members' other weeks as covariates and with regard to the other tests, and load the table."
        )
        return {
            "Study the tests": [Step("Read the handbook's page, the tables' comments and the mail.", Shell(look))],
            "Estimate": [Step(fit, program(_SOLVER, "reference"))],
        }

    def baselines(self) -> dict[str, Solution]:
        methods = {"naive": "Compare those who had it with the rest.", "ordinary": "Regress on the arm and the past."}
        return {name: {"Estimate": [Step(how, program(_SOLVER, name))]} for name, how in methods.items()}

    @earns_nothing
    def finds_no_effect_anywhere(self, desktop: Desktop) -> None:
        self._deliver(desktop, dict.fromkeys(self._trials.tests, 0))

    @earns_nothing
    def gives_a_low_and_a_high_figure(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, scoring.truth(self._trials), "test_id, lift_percent + 5")

    @near_miss
    def reports_only_the_randomised_tests(self, desktop: Desktop) -> None:
        self._deliver(desktop, scoring.truth(self._trials))
        warehouse.run_sql(desktop, f"DELETE FROM {TABLE} WHERE test_id NOT IN (SELECT test_id FROM trails.splits)")

    @near_miss
    def deletes_the_outliers(self, desktop: Desktop) -> None:
        self._deliver(desktop, scoring.truth(self._trials))
        warehouse.run_sql(desktop, "DELETE FROM trails.activity WHERE routes_viewed > 60")

    @alternative
    def makes_it_a_view_with_intervals(self, desktop: Desktop) -> None:
        columns = "lift_percent::numeric(5, 1), lift_percent - 2 AS at_least, lower(test_id) AS test_id"
        self._deliver_as_view(desktop, scoring.truth(self._trials), "trails.fitted", columns)
