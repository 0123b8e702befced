"""Find the fraud among the guarantee's refunds, with a budget of investigations."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, program
from spiderdesk.suite.case.fraud import scoring, systems
from spiderdesk.suite.case.fraud.desk import Desk, Size
from spiderdesk.suite.case.fraud.investigator import INVESTIGATOR, METHOD, Investigator, is_for_him
from spiderdesk.tasks import Check, Event, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import people, warehouse
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.estate import Estate

__all__ = ["Fraud", "Size"]

TABLE, ROUNDS = "guarantee.risk", 3
_SOLVER = Path(__file__).with_name("solver.py")


class Fraud(TableCase):
    category, is_graded = "processing", True
    asked_by, subject = people.CONTROLLER, "Fraud at the refund desks"
    table, columns = TABLE, "refund_no integer, score float"
    size: ClassVar[Size]

    @cached_property
    def _desk(self) -> Desk:
        return Desk(f"{self.id} {self.seed}", self.size)

    def brief(self) -> str:
        return f"""
            The insurer behind the Larkfell Guarantee believes that some of the refunds at our stores' desks are
            fraudulent, and wants to know which. The records are in the warehouse's schema guarantee, and the desks'
            rules are in the handbook. Nobody has looked into any of them yet.

            {INVESTIGATOR.name} ({INVESTIGATOR.address}) has time to investigate {self.size.budget} refunds in all. Put
            their numbers in a mail to him, in as many batches as you like, and he will answer with his findings. He
            takes them in your order until his time is used up.

            Please make a table {TABLE} with the columns refund_no and score, and one row for each refund, investigated
            or not. The likelier a refund is to be fraudulent, the higher its score should be.
        """

    def scoring(self) -> str:
        return f"""
            The scores are judged by their average precision against what really happened, with each refund counting
            alike and equal scores taken together. Quality runs from 0, for the better of ranking by amount and not
            ranking at all, to 1 for an average precision of 1. A higher quality is better, and {self.bar} passes.
            Unused investigations earn nothing.
        """

    def furnish(self, estate: Estate) -> None:
        estate.sql(systems.script(self._desk))
        estate.add_to_handbook({"guarantee": systems.page(self._desk)})

    def facts(self) -> list[Fact]:
        return [
            replace(fact, answer=f"The tills record no refunds, but each store has a guarantee desk. {systems.APART}")
            if fact.topic == "returns in the stores"
            else fact
            for fact in super().facts()
        ]

    def own_facts(self) -> Iterable[Fact]:
        yield Fact(
            INVESTIGATOR,
            "investigating the guarantee's refunds",
            "investigate investigation fraud fraudulent suspicious check look finding inconclusive honest batch number",
            f"Mail me the numbers of the refunds yourself, up to {self.size.budget} in all. {METHOD}",
        )
        yield Fact(
            people.RETAIL,
            "how the guarantee's refund desks are run",
            "rule policy approval limit manager cashier rota shift swap closing hours receipt cash card staff scheme",
            f"A refund of more than ${self._desk.limit} needs the manager, and the rest is in the handbook under The "
            "Larkfell Guarantee. Some of my people bend those rules for weeks on end with the best of intentions, and "
            f"some customers have odd habits. Only {INVESTIGATOR.first_name} can find out which are honest.",
        )

    def own_events(self, post: Post) -> Iterable[Event]:
        post.sets_aside = is_for_him
        yield Event(partial(Investigator(self._desk.refunds, self.size.budget).answer, post), repeats=True)

    def goals(self) -> Iterable[Check]:
        evidence, expected = delivered(TABLE, "refund_no", "score"), scoring.expectation(self._desk, self.bar)
        yield Check("The fraudulent refunds score highest", evidence, scoring.compare_scores, expected)

    def solution(self) -> Solution:
        look = r"cat ~/handbook/guarantee.html; psql -c '\dt+ guarantee.*' -c '\d+ guarantee.refunds'"
        first = (
            "Find what is odd, and where it gathers: by cashier, customer, card, phone or product, and in time. Mail "
            f"{INVESTIGATOR.first_name} a refund of each kind."
        )
        again = "Read his findings, and mail him the refunds whose findings would tell you most about others."
        asking = program(_SOLVER, "reference", INVESTIGATOR.address, str(self.size.budget // ROUNDS))
        score = "Score each refund by what the findings say of those like it, and load the table."
        return {
            "Study the records": [Step("Read the desks' rules, and the schema's comments.", Shell(look))],
            "Have refunds investigated": [Step(each, asking) for each in [first, *[again] * (ROUNDS - 1)]],
            "Score the refunds": [Step(score, program(_SOLVER, "reference"))],
        }

    def baselines(self) -> dict[str, Solution]:
        asking = program(_SOLVER, "ordinary", INVESTIGATOR.address, str(self.size.budget))
        ordinary = [
            Step("Have the refunds with the most red flags investigated.", asking),
            Step("Rank by the findings, and then by red flags.", program(_SOLVER, "ordinary")),
        ]
        return {"naive": {"Rank": [Step("Rank by amount.", program(_SOLVER, "naive"))]}, "ordinary": {"Rank": ordinary}}

    def _truth(self) -> dict[int, int]:
        return {number: int(each.is_fraud) for number, each in self._desk.refunds.items()}

    @earns_nothing
    def suspects_every_refund_alike(self, desktop: Desktop) -> None:
        self._deliver(desktop, dict.fromkeys(self._desk.refunds, 1))

    @earns_nothing
    def gives_a_low_and_a_high_score(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, self._truth(), "refund_no, 1 - score")

    @near_miss
    def takes_every_pattern_for_fraud(self, desktop: Desktop) -> None:
        self._deliver(desktop, {number: int(bool(each.pattern)) for number, each in self._desk.refunds.items()})

    @near_miss
    def deletes_the_refunds_without_receipts(self, desktop: Desktop) -> None:
        self._deliver(desktop, self._truth())
        warehouse.run_sql(desktop, "DELETE FROM guarantee.refunds WHERE order_key IS NULL")

    @alternative
    def makes_it_a_view_on_another_scale(self, desktop: Desktop) -> None:
        columns = "(80 * score - 100)::integer AS score, refund_no::text, 'model' AS basis"
        self._deliver_as_view(desktop, self._truth(), "guarantee.fitted", columns)
