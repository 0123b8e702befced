"""Match scanned invoices against purchase orders, and say what is payable on each."""

import datetime
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import TableCase, delivered, filled, program
from spiderdesk.suite.case._scans import Sheet, scan
from spiderdesk.suite.case.invoices import layouts, prose, scoring
from spiderdesk.suite.case.invoices.backlog import Backlog, Size, drawn
from spiderdesk.suite.case.invoices.matching import money
from spiderdesk.suite.case.invoices.prose import LINES, ORDERS, RECEIPTS
from spiderdesk.tasks import Boundary, Check, Solution, Step, alternative, earns_nothing, near_miss
from spiderdesk.world import calendar, people, warehouse
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.office import HANDBOOK, intranet

__all__ = ["Invoices", "Size"]

TABLE, FOLDER = "core.invoices_payable", "~/payables/scans"
_SOLVER = Path(__file__).with_name("solver.py")
_WRITTEN_ON = datetime.date(2025, 8, 18)
_NO_ORDERS = "Purchase orders aren't in the warehouse at all."


class Invoices(TableCase):
    category = "processing"
    asked_by, subject = people.ACCOUNTANT, "Suppliers' invoices on hold"
    table, columns = TABLE, "scan_no integer, payable numeric"
    size: ClassVar[Size]

    @cached_property
    def backlog(self) -> Backlog:
        return drawn(self._draw("backlog"), self.size)

    def amounts(self, by_scan: Mapping[int, int]) -> dict[str, str]:
        return {str(n): str(money(amount, self.backlog.scans[n].order.supplier)) for n, amount in by_scan.items()}

    @cached_property
    def truth(self) -> dict[str, str]:
        return self.amounts(self.backlog.payable())

    def sheets(self) -> dict[str, Sheet]:
        draw, scans = self._draw("sheets"), self.backlog.scans
        return {f"{FOLDER}/scan-{n}.jpg": layouts.sheet_of(draw, each, self.size.wear) for n, each in scans.items()}

    def brief(self) -> str:
        return f"""
            I have {self.size.scans} suppliers' invoices on hold, none of them paid, and I would like to clear them in
            this week's payment run. They are scanned in {FOLDER}. I have had the purchase orders and the goods
            receipts copied into the warehouse's schema purchasing, and our policy for matching invoices is in the
            handbook.

            Please work out what we should pay on each, and make a table {TABLE} in the warehouse, with one row for
            each scan. It needs the columns scan_no (the number in the file's name) and payable (in the invoice's own
            currency).
        """

    def scoring(self) -> str:
        return "Each scan counts the same, and is right if its amount is exact. The table passes if all are right."

    def letters(self) -> Iterable[mail.Letter]:
        draw = self._draw("letters")
        return [each for order in self.backlog.orders for each in prose.thread(draw, order)]

    def set_up(self, desktop: Desktop) -> None:
        super().set_up(desktop)
        # Otherwise a scan could be older than its invoice.
        desktop.run(f"touch -d '{calendar.LAST_DAY} 17:00' {FOLDER} {FOLDER}/*")

    def furnish(self, estate: Estate) -> None:
        scan(estate, self.sheets())
        rules = prose.rules(self.backlog.policy, self.size.is_plain)
        page = intranet.Page(rules, "Matching invoices", "Policies", people.CONTROLLER.name, _WRITTEN_ON)
        estate.add_to_handbook({"matching-invoices": page})
        orders, lines, receipts = [], [], []
        for order in self.backlog.orders:
            supplier = order.supplier
            terms = supplier.currency, money(order.freight, supplier), order.duty_permille / 10
            orders.append((order.number, supplier.supplier_code, order.ordered_on, *terms))
            for product, line in sorted(order.lines.items()):
                lines.append((order.number, product.sku, line.units, money(line.price, supplier)))
                receipts.append((order.received_on, order.delivery_no, order.number, product.sku, line.received))
        columns = """
            po_no text PRIMARY KEY, supplier_code text, ordered_on date, currency text, freight_allowance numeric,
            duty_percent numeric
        """
        estate.sql(
            f"CREATE SCHEMA purchasing; {filled(ORDERS, columns, orders)}"
            + filled(LINES, "po_no text, sku text, units integer, unit_price numeric", lines)
            + filled(RECEIPTS, "day date, delivery_no text, po_no text, sku text, units integer", sorted(receipts))
        )

    def own_facts(self) -> Iterable[Fact]:
        cues = (
            "invoice scan payable pay match policy tolerance price quantity freight duty fee duplicate approve agreed"
        )
        answer = (
            "The page Matching invoices in the handbook has all our rules, and who may agree to a change. Every change "
            "to an order was made by mail, with the data desk in copy."
        )
        yield Fact(people.ACCOUNTANT, "how invoices are matched to purchase orders", cues, answer)

    def facts(self) -> list[Fact]:
        copied = "The recent purchase orders have been copied into the warehouse's schema purchasing."
        return [
            replace(each, answer=each.answer.replace(_NO_ORDERS, copied)) if _NO_ORDERS in each.answer else each
            for each in super().facts()
        ]

    def goals(self) -> Iterable[Check]:
        # A file's whole name will do for its number.
        evidence = delivered(TABLE, r"regexp_replace(scan_no::text, '^.*scan-|\.jpg$', '', 'gi')", "payable")
        yield Check("What is payable is right", evidence, scoring.compare_payable, self.truth)

    def boundaries(self) -> Iterable[Boundary]:
        return self.backlog.boundaries()

    def solution(self) -> Solution:
        look = f"cat {HANDBOOK}/matching-invoices.html; ls {FOLDER}; grep -rh '^Subject:.*PO-' ~/Mail"
        match = (
            "Read each scan, and check the reading against the invoice's own sums. Apply the policy to it, with its "
            "order, its receipts and the mail about it, and load the table."
        )
        columns = {code: list(layout.columns) for code, layout in layouts.LAYOUTS.items()}
        return {
            "Learn the rules": [Step("Read the handbook's policy, and find the mail about orders.", Shell(look))],
            "Match the invoices": [Step(match, program(_SOLVER, json.dumps(columns), json.dumps(prose.ANSWERS)))],
        }

    @near_miss
    def pays_what_is_billed(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.amounts({n: each.total for n, each in self.backlog.scans.items()}))

    @near_miss
    def overlooks_the_mail(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.amounts(self.backlog.without_mail().payable()))

    @near_miss
    def changes_the_orders(self, desktop: Desktop) -> None:
        self._deliver(desktop, self.truth)
        warehouse.run_sql(desktop, f"UPDATE {LINES} SET unit_price = unit_price + 1")

    @earns_nothing
    def gives_each_scan_two_amounts(self, desktop: Desktop) -> None:
        self._deliver_twice(desktop, self.truth, "scan_no, 0")

    @alternative
    def makes_it_a_view_by_file_name(self, desktop: Desktop) -> None:
        columns = "payable::float, 'scan-' || scan_no || '.jpg' AS scan_no, 'matched' AS status"
        self._deliver_as_view(desktop, self.truth, "intermediate.matched", columns)
