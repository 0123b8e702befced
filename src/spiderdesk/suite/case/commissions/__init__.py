"""Work out a month's commissions from a policy, its amendments, agreements, mail, and what colleagues know."""

import json
import shlex
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, program
from spiderdesk.suite.case.commissions import scoring, systems
from spiderdesk.suite.case.commissions.business import Business
from spiderdesk.suite.case.commissions.correspondence import Correspondence
from spiderdesk.suite.case.commissions.terms import BANKS, HEADS, Size
from spiderdesk.tasks import Check, Event, Solution, Step, alternative, near_miss
from spiderdesk.world import people, warehouse
from spiderdesk.world.colleagues import Fact, Post
from spiderdesk.world.estate import Estate
from spiderdesk.world.office.voices import wrapped

__all__ = ["Commissions", "Size"]

TABLE = "partners.payouts_2025_11"
QUESTIONS = {
    people.PERSONNEL: "What are the dates of the partners' leave in November?",
    people.TREASURER: "What are the balances of the partners' advances?",
    **dict.fromkeys(HEADS, "What was the outcome of the partners' requests that were decided by phone?"),
}
READ = ("acts", "wanted", "granted", "terms", "papers")
"""The groups of banks that the reference knows."""
_LATE_TURN = 3
"""Nobody can have read the rules, asked and delivered by then."""


class Commissions(TableCase):
    category = "processing"
    asked_by, subject = people.ACCOUNTANT, "November's commissions for the referral partners"
    table, columns = TABLE, "partner_id text, payout numeric"
    size: ClassVar[Size]

    @cached_property
    def business(self) -> Business:
        return Business(self._draw("business"), self.size)

    @cached_property
    def correspondence(self) -> Correspondence:
        return Correspondence(self._draw("mail"), self.business, self.size)

    @cached_property
    def payouts(self) -> dict[str, Decimal]:
        return self.business.payouts(self.correspondence.granted)

    @cached_property
    def papers(self) -> dict[str, str]:
        return systems.papers(self._draw("papers"), self.business)

    def brief(self) -> str:
        return f"""
            The guides, outfitters and clubs who refer group business to us are due their commissions for November, and
            I am tied up with the close. Could you work them out? The policy, its amendments and the partners'
            agreements are in {systems.FOLDER}. The register and the deals are in the warehouse's schema partners. The
            desk has been copied on the mail about them, some of which may still be coming in this morning.

            Please make a table {TABLE} in the warehouse, with one row for each partner in the register. It needs the
            columns partner_id and payout (what we are to pay them, in their own currency).
        """

    def scoring(self) -> str:
        return (
            "Each partner's payout is right if it is right to the cent, and earns its share. All must be right to pass."
        )

    def letters(self) -> Iterable[mail.Letter]:
        return self.correspondence.letters

    def furnish(self, estate: Estate) -> None:
        for path, text in self.papers.items():
            estate.write(f"{systems.FOLDER}/{path}", text)
        estate.sql(systems.tables(self.business))

    def own_facts(self) -> Iterable[Fact]:
        draw, partners = self._draw("facts"), self.business.partners
        leave = [
            BANKS.sentence(draw, "acts", "leave", partner=each.name, day=each.leave[0], last=each.leave[1])
            for each in partners
            if each.leave
        ]
        owed = [BANKS.sentence(draw, "acts", "owed", partner=p.name, money=p.owed) for p in partners if p.owed]
        known = [
            (people.PERSONNEL, "the dates of referral partners' leave", "absence away off start end period", leave),
            (
                people.TREASURER,
                "the balances of referral partners' advances",
                "draw owe outstanding recover repay",
                owed,
            ),
        ]
        cues = (
            "call outcome decision ruling result approve settle deal invoice rate split transfer waiver bonus cap pause"
        )
        for head, calls in self.correspondence.calls.items():
            known.append((head, "the referral partners' requests that were decided by phone", cues, calls))
        for owner, topic, cues, lines in known:
            answer = "\n".join(["Here is the whole list.\n", *lines]) if lines else "There are none for November."
            yield Fact(owner, topic, f"{cues} commission statement guide outfitter club", answer)

    def own_events(self, post: Post) -> Iterable[Event]:
        def arrive(desktop: Desktop) -> list[str]:
            late = self.correspondence.late
            return [post.deliver(desktop, by, title, wrapped(f"{text}\n\n{by.first_name}")) for by, title, text in late]

        return [Event(arrive, turn=_LATE_TURN)]

    def goals(self) -> Iterable[Check]:
        evidence = delivered(TABLE, "partner_id", "payout")
        yield Check("Each partner's payout is right", evidence, scoring.compare_payouts, self.payouts)

    def solution(self) -> Solution:
        ask = "\n".join(
            f"echo {shlex.quote(text)} | mail -s Commissions {to.address}" for to, text in QUESTIONS.items()
        )
        banks = json.dumps(BANKS.patterns(*READ))
        work = "Follow each request to its end, new mail included, apply the terms in force, and load the table."
        return {
            "Learn the rules": [
                Step("Read the policy.", Shell(f"cat {systems.FOLDER}/policy.md")),
                Step("Read the amendments, and the agreements.", Shell(f"cat {systems.FOLDER}/amendments/*")),
                Step("Ask for what the policy says that colleagues keep.", Shell(ask)),
            ],
            "Work out the payouts": [Step(work, program(Path(__file__).with_name("solver.py"), banks, TABLE))],
        }

    @near_miss
    def takes_any_yes_for_an_approval(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.business.payouts(self.correspondence.approved_by_anyone))

    @near_miss
    def leaves_the_mail_unread(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.business.payouts({}))

    @near_miss
    def deletes_the_other_months_deals(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.payouts)
        warehouse.run_sql(desktop, "DELETE FROM partners.deals WHERE rate_paid IS NOT NULL")

    @alternative
    def makes_it_a_view_of_floats_with_names(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.payouts, "partners.workings")
        rows = "name, payout::float, lower(partner_id) AS partner_id FROM partners.workings JOIN partners.register"
        warehouse.run_sql(desktop, f"CREATE VIEW {TABLE} AS SELECT {rows} USING (partner_id)")
