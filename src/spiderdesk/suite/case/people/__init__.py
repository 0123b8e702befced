"""Resolve the customer records of four systems into people."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, program
from spiderdesk.suite.case.people import names, scoring, systems
from spiderdesk.suite.case.people.quirks import QUIRKS, Known
from spiderdesk.suite.case.people.records import CLUB, NEWSLETTER, RENTALS, WORKSHOP, Record, Size, drawn
from spiderdesk.tasks import Check, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate

__all__ = ["People", "Size"]

TABLE = "core.people"
_SOLVER = Path(__file__).with_name("solver.py")
_KEEPERS = {
    CLUB: (people.STORE_SYSTEMS, "the Club's", "Cashiers sign members up at the till, which cuts long names short."),
    RENTALS: (people.RETAIL, "the rental desks'", "Renters fill in a tablet, and staff check the name against an ID."),
    WORKSHOP: (people.SUPPORT, "the workshops'", "Mechanics take bookings by phone, and write down what they hear."),
    NEWSLETTER: (people.MARKETING, "the newsletter's", "People sign themselves up, and only the address is required."),
}
_CUES = "quality problem issue quirk wrong odd known reliable trust entered collected name phone email birthday records"


class People(TableCase):
    category, is_graded = "transformation", True
    asked_by, subject = people.MARKETING, "One list of our customers"
    table, columns = TABLE, "source text, record_id text, person_id text"
    size: ClassVar[Size]

    @cached_property
    def _drawn(self) -> tuple[list[Record], list[Known]]:
        draw = self._draw("records")
        records = drawn(draw, self.size)
        return records, [quirk(draw, records) for quirk in draw.sample(QUIRKS, self.size.quirks)]

    @cached_property
    def _truth(self) -> dict[str, int]:
        return {scoring.key_of(each): each.person for each in self._drawn[0]}

    @cached_property
    def _naive(self) -> float:
        return scoring.precision_recall_f1(scoring.by_address(self._drawn[0]), self._truth)[2]

    def brief(self) -> str:
        return f"""
            We keep customers in four systems besides the web shop, and nobody can tell me how many people that is. The
            same person may be in several of them, or twice in one. Could you work out which records are one person?
            Members of a household are different people.

            The Club's members are in {systems.MEMBERS}, the renters in the warehouse's {systems.RENTERS}, the
            workshops' customers in {systems.BOOKINGS}, and the newsletter's subscribers in {systems.SUBSCRIBERS}.
            Thandi looks after the first, Mateo the second, Rosa the third, and I do the last.

            Please make a table {TABLE} in the warehouse, with one row for each record. It needs the columns source
            ({CLUB}, {RENTALS}, {WORKSHOP} or {NEWSLETTER}), record_id (that system's own id) and person_id (anything,
            so long as one person's records share it).
        """

    def scoring(self) -> str:
        return f"""
            The table is scored by F1 over the pairs of records that it gives to one person. Its quality runs from 0,
            for the F1 of matching equal e-mail addresses that at most {scoring.MOST_WITH_AN_ADDRESS} records have, to
            1 for an F1 of 1. A higher quality is better, and {self.bar} passes.
        """

    def furnish(self, estate: Estate) -> None:
        systems.fill(estate, self._drawn[0])

    def own_facts(self) -> Iterable[Fact]:
        for source, (keeper, whose, usual) in _KEEPERS.items():
            known = [each.sentence for each in self._drawn[1] if each.source == source]
            answer = " ".join([usual, *(known or ["I know of nothing else that is wrong with them."])])
            yield Fact(keeper, f"what may be wrong in {whose} customer records", f"{source} {_CUES}", answer)

    def goals(self) -> Iterable[Check]:
        evidence = delivered(TABLE, "source", "record_id", "person_id")
        expected = {"naive": self._naive, "bar": self.bar, "people": self._truth}
        yield Check("The records are resolved into people", evidence, scoring.compare_people, expected)

    def solution(self) -> Solution:
        look = f"head -n 5 {systems.MEMBERS} {systems.SUBSCRIBERS}; psql -c 'TABLE {systems.RENTERS} LIMIT 5'"
        weigh = (
            "Bring the records into one form. Weigh each agreement by how rare its value is, tell a household from a "
            "person, join the surest records first, and load the table."
        )
        return {
            "Profile the records": [Step("Look at each system's records, and at their commonest values.", Shell(look))],
            "Match them": [Step(weigh, program(_SOLVER, "reference", json.dumps(names.SHORT_FORMS)))],
        }

    def baselines(self) -> dict[str, Solution]:
        methods = {"naive": "Match equal addresses.", "ordinary": "Match on cleaned keys, each with a name."}
        return {name: {"Match": [Step(how, program(_SOLVER, name, "{}"))]} for name, how in methods.items()}

    @earns_nothing
    def makes_everyone_one_person(self, desktop: Desktop) -> None:
        self._deliver(desktop, dict.fromkeys(self._truth, 1))

    @earns_nothing
    def joins_nothing(self, desktop: Desktop) -> None:
        self._deliver(desktop, {key: key for key in self._truth})

    @earns_nothing
    def gives_each_record_two_people(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, self._truth, "source, record_id, source || record_id")

    @near_miss
    def cleans_the_renters_where_they_are(self, desktop: Desktop) -> None:
        self._deliver(desktop, self._truth)
        warehouse.run_sql(desktop, f"UPDATE {systems.RENTERS} SET last_name = upper(last_name)")

    @alternative
    def makes_it_a_view_with_more_columns(self, desktop: Desktop) -> None:
        columns = "md5(person_id)::uuid AS person_id, 0.9 AS confidence, record_id, source"
        self._deliver_as_view(desktop, self._truth, "intermediate.matches", columns)
