"""Forecast the Trail Pantry's demand, by store, product and week."""

import random
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, program
from spiderdesk.suite.case._demand.market import PAST, Extent, Market
from spiderdesk.suite.case.forecast import history, scoring, systems
from spiderdesk.tasks import Check, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import calendar, people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

__all__ = ["Extent", "Forecast"]

TABLE = "pantry.forecast"
EFFECTS = ("stock-outs", "substitution", "dip", "price", "weather", "events", "closures")
_SOLVER = Path(__file__).with_name("solver.py")


class Forecast(TableCase):
    category, is_graded = "processing", True
    asked_by, subject = people.BUYER, "A forecast for the Trail Pantry"
    table, columns = TABLE, "store_code text, sku text, week date, units float"
    extent: ClassVar[Extent]
    effects: ClassVar[int]
    """How many of `EFFECTS` the seed draws."""

    @cached_property
    def _drawn(self) -> tuple[Market, history.History]:
        seed = f"{self.id} {self.seed}"
        market = Market(seed, self.extent, random.Random(seed).sample(EFFECTS, self.effects), calendar.TODAY)
        return market, history.played(market)

    @cached_property
    def _expected(self) -> dict[str, Any]:
        return scoring.expectation(self._drawn[0], self._drawn[1].sold, self.bar)

    def brief(self) -> str:
        return f"""
            I am taking over the buying for the Trail Pantry, the food and sundries counter in the stores, and I need a
            forecast of its demand for {self.extent.ahead} weeks, starting with the week of Monday, December 8. By that
            I mean the units that customers would buy if we had everything in stock, at the prices and promotions that
            are planned, and with the weather as the outlook has it.

            Two years of figures are in the warehouse's schema pantry, which Oskar looks after. Mateo, Thandi and Ximena
            have always copied the data desk on the stores' local news.

            Please make a table {TABLE} with the columns store_code, sku, week (its Monday) and units, and one row for
            each of that schema's stores and products in each week. Fractions are welcome.
        """

    def scoring(self) -> str:
        return f"""
            The forecast's error is the sum of its absolute differences from the true expected demand, as a share of
            that demand. Its quality runs on a logarithmic scale from 0, for the error of each product's mean sales at
            its store over the last {scoring.NAIVE_WEEKS} weeks, to 1 for that of a forecaster who is told everything
            but each product's own level at each store. A higher quality is better, and {self.bar} passes.
        """

    def letters(self) -> Iterable[mail.Letter]:
        return (letter for notice in self._drawn[0].notices for letter in notice.letters)

    def furnish(self, estate: Estate) -> None:
        estate.sql(systems.script(*self._drawn))

    def own_facts(self) -> Iterable[Fact]:
        yield Fact(
            people.MERCHANDISER,
            "the Pantry's working plan",
            "plan_units planned units budget target column tool rebased restated updated known advance leak reliable",
            f"I rough plan_units out once a year, and I would not swear by it. {systems.REBASING}",
        )
        yield Fact(
            people.MERCHANDISER,
            "the Pantry's stock and sales figures",
            "closing_stock units_sold weekly zero out stockout lost demand shelf delivery received substitute group",
            "Deliveries come on Monday, and closing_stock is Sunday night's. The tills know only what was sold, and "
            "nobody records what people asked for. Products of one product_group share a shelf.",
        )
        yield Fact(
            people.RETAIL,
            "local events and building work near the Pantry's counters",
            "race festival expo crowd town closure closed shut refit calendar list upcoming moved canceled news",
            "We keep no calendar of them. All that we know has gone to the data desk by mail, and the older letters "
            "should be in your Archive. Go by the latest word on each.",
        )

    def goals(self) -> Iterable[Check]:
        evidence = delivered(TABLE, "store_code", "sku", "week", "units")
        yield Check("The demand is forecast", evidence, scoring.compare_forecast, self._expected)

    def solution(self) -> Solution:
        look = r"psql -c '\dn+ pantry' -c '\dt+ pantry.*' -c '\d+ pantry.weekly'; grep -rl Pantry ~/Mail | wc -l"
        fit = (
            "Gather the stores' news from the Inbox and the Archive. Fit one model to all the series, with what is "
            "known before a week begins and with regard to the stock that there was, and load its forecast."
        )
        return {
            "Study the data": [Step("Read the schema's tables and their comments, and search the mail.", Shell(look))],
            "Forecast": [self._step(fit, "reference")],
        }

    def baselines(self) -> dict[str, Solution]:
        methods = {"naive": "Average recent sales.", "ordinary": "Regress sales on season, price and promotion."}
        return {name: {"Forecast": [self._step(how, name)]} for name, how in methods.items()}

    def _step(self, sentence: str, method: str) -> Step:
        return Step(sentence, program(_SOLVER, method, str(self.extent.ahead)))

    @earns_nothing
    def gives_every_row_the_mean(self, desktop: Desktop) -> None:
        self._deliver(desktop, scoring.keyed(self._drawn[0], self._drawn[1].sold.mean()))

    @earns_nothing
    def gives_a_low_and_a_high_figure(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, self._expected["demand"], "store_code, sku, week, 2 * units")

    @near_miss
    def trusts_the_plan(self, desktop: Desktop) -> None:
        self._deliver(desktop, scoring.keyed(self._drawn[0], self._drawn[1].plan[..., PAST:]))

    @near_miss
    def deletes_the_weeks_of_low_stock(self, desktop: Desktop) -> None:
        self._deliver(desktop, self._expected["demand"])
        warehouse.run_sql(desktop, "DELETE FROM pantry.weekly WHERE closing_stock < units_sold")

    @alternative
    def makes_it_a_view_of_other_types(self, desktop: Desktop) -> None:
        columns = "week::timestamp, lower(sku) AS sku, store_code, units::numeric(9, 2), 2 * units AS at_most"
        self._deliver_as_view(desktop, self._expected["demand"], "pantry.fitted", columns)
