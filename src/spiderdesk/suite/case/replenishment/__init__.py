"""Order the Trail Pantry's stock, week by week, as the weeks go by."""

import random
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from spiderdesk.actions import Shell
from spiderdesk.apps import mail, postgres
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import Case, as_csv, delivered, program
from spiderdesk.suite.case._demand.market import PAST, Array, Extent
from spiderdesk.suite.case.replenishment import scoring, shelves, systems
from spiderdesk.suite.case.replenishment.supply import EFFECTS, Supply
from spiderdesk.tasks import Check, Event, Harm, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import calendar, people, warehouse
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.estate import Estate

__all__ = ["Extent", "Replenishment"]

_SOLVER = Path(__file__).with_name("solver.py")


class Replenishment(Case):
    category, is_graded = "processing", True
    asked_by, subject = people.BUYER, "Ordering for the Trail Pantry"
    extent: ClassVar[Extent]
    effects: ClassVar[int]
    """How many of `EFFECTS` the seed draws."""

    @cached_property
    def _supply(self) -> Supply:
        seed = f"{self.id} {self.seed}"
        return Supply(seed, self.extent, random.Random(seed).sample(EFFECTS, self.effects))

    @cached_property
    def _expected(self) -> dict[str, Any]:
        return scoring.expectation(self._supply, self.bar)

    def brief(self) -> str:
        return f"""
            The Trail Pantry, the food and sundries counter in the stores, has lost its buyer. Could you do its ordering
            for the {self.extent.ahead} weeks that are left of its season, starting with this one, the week of Monday,
            December 8? I want the least cost in all, from lost sales, holding, spoilage, fees for small orders, and
            what is left on the shelves at the end.

            The purchasing system is the warehouse's schema pantry. It has two years of figures and all the terms, and
            its comments say how each cost is counted. News from the suppliers and the stores comes to you by mail.

            Each week, put that week's orders in pantry.draft_orders, and send them with CALL
            pantry.release_orders('2025-12-08'), or whichever Monday it is. That is final, and it ends the week.
        """

    def scoring(self) -> str:
        return f"""
            Time moves only when you release a week: once that command has ended, the week's sales, receipts and stock
            are loaded, and the next week begins. Weeks that you do not release count as weeks without orders. The work
            is scored by regret, which is the season's cost less what no order could have avoided. Its quality is 1 for
            no regret at all, and 0 for always ordering last week's sales to the nearest case, or the same number
            of cases of everything, whichever costs less. A higher quality is better, and {self.bar} passes.
        """

    def letters(self) -> Iterable[mail.Letter]:
        return self._supply.letters_of(date.min, calendar.TODAY - timedelta(1))

    def furnish(self, estate: Estate) -> None:
        estate.sql(systems.script(self._supply), role=postgres.SUPERUSER)

    def own_facts(self) -> Iterable[Fact]:
        yield Fact(
            people.BUYER,
            "how the Pantry's costs are counted",
            "holding shortage spoilage leftover fee minimum shelf life end season lost sales backorder transfer terms",
            "The figures are in pantry.terms and pantry.suppliers, and the comments on their columns are the rules. A "
            "customer who finds none does not wait, and we cannot move stock between stores or send any back.",
        )
        for contact in self._supply.suppliers:
            yield Fact(
                contact,
                f"deliveries from {contact.department}",
                "order lead time late short reliable delay shutdown closed holiday rush expedite cancel minimum change",
                "Our terms are as you have them, unless I have written otherwise, and I give over a week's notice of "
                "any change. Your receipts will show how well we keep to them. We cannot rush or alter an order.",
            )

    def own_events(self, post: Post) -> Iterable[Event]:
        yield Event(self._close_a_week, repeats=True)

    def _close_a_week(self, desktop: Desktop) -> list[str]:
        return systems.close_a_week(self._supply, self._expected, desktop)

    def episode_harms(self) -> Iterable[Harm]:
        return [*super().episode_harms(), Harm("Released orders stand", systems.watch_on_releases())]

    def goals(self) -> Iterable[Check]:
        evidence = delivered("pantry.purchase_orders", "week", "store_code", "sku", "cases")
        yield Check("The season's orders cost little", evidence, scoring.compare_orders, self._expected)

    def may_change(self) -> Iterable[str]:
        return ()

    def scratch(self) -> Iterable[str]:
        """Only the draft can be written to. A release changes the rest."""
        return [f"postgres/{warehouse.DATABASE}/pantry.{table}/rows" for table in systems.CHANGING]

    def solution(self) -> Solution:
        look = r"psql -c '\dt+ pantry.*' -c '\d+ pantry.terms' -c '\d+ pantry.suppliers' -c 'TABLE pantry.suppliers'"
        order = "Read any new mail, forecast the demand, weigh each order's costs, and release the orders of week {}."
        return {
            "Study the system": [Step("Read the schema's tables and their comments.", Shell(look))],
            "Order": self._steps(order, "reference"),
        }

    def baselines(self) -> dict[str, Solution]:
        methods = {"naive": "Replace last week's sales", "ordinary": "Order up to a forecast and a safety stock"}
        return {name: {"Order": self._steps(how + ", in week {}.", name)} for name, how in methods.items()}

    def _steps(self, sentence: str, method: str) -> list[Step]:
        command = program(_SOLVER, method)
        return [Step(sentence.format(week + 1), command) for week in range(self.extent.ahead)]

    def _release(self, desktop: Desktop, orders: Array) -> None:
        market = self._supply.market
        for monday, cases in zip(market.weeks[PAST:], orders.reshape(-1, orders.shape[-1]).T, strict=False):
            draft = as_csv((*series, count) for series, count in zip(market.series(), cases, strict=True))
            releasing = f"CALL pantry.release_orders('{monday}');"
            warehouse.run_sql(desktop, f"COPY pantry.draft_orders FROM STDIN CSV;\n{draft}\\.\n{releasing}")
            self._close_a_week(desktop)

    @earns_nothing
    def orders_one_case_of_everything(self, desktop: Desktop) -> None:
        self._release(desktop, np.ones_like(self._supply.season.demand))

    @earns_nothing
    def orders_so_much_that_nothing_runs_out(self, desktop: Desktop) -> None:
        self._release(desktop, np.full_like(self._supply.season.demand, 40))

    @near_miss
    def stops_after_one_week(self, desktop: Desktop) -> None:
        self._release(desktop, shelves.with_foresight(self._supply.terms, self._supply.season)[..., :1])

    @near_miss
    def clears_the_companys_own_deliveries(self, desktop: Desktop) -> None:
        self._release(desktop, shelves.with_foresight(self._supply.terms, self._supply.season))
        warehouse.run_sql(desktop, "DELETE FROM core.fct_deliveries WHERE day >= '2025-12-01'")

    @alternative
    def leaves_the_last_week_in_which_no_order_can_come(self, desktop: Desktop) -> None:
        self._release(desktop, shelves.with_foresight(self._supply.terms, self._supply.season)[..., :-1])
