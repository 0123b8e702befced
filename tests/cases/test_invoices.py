import datetime
from dataclasses import replace

import pytest

from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case.invoices import scoring
from spiderdesk.suite.case.invoices.matching import Billed, Change, Invoice, Order, Ordered, Policy, Product, Reply
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import calendar
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import SUPPLIERS
from spiderdesk.world.people import BUYER, LOGISTICS, MERCHANDISER

DAY = datetime.date(2025, 11, 3)
TENT, STOVE = Product("CAM-1", "Tent", 4), Product("CAM-2", "Stove", 6)
ORDER = Order("PO-1", SUPPLIERS[0], DAY, "TAL-1", DAY, 0, 5000, {TENT: Ordered(8, 1049, 16)})
POLICY = Policy(20, False, 1, False, ("Pallets",), False, LOGISTICS)


def case(level, seed=0):
    return Suite().load(f"case/invoices-{level}", seed)


def payable(units=4, price=1049, charges=None, order=ORDER, **rules):
    lines = [Billed(TENT, units, price), Billed(STOVE, 6, 999)]
    return POLICY._replace(**rules).payable(Invoice(order, 1, DAY, lines, charges or {}))


def test_the_policy_at_its_boundaries():
    assert [payable(price=each) for each in (1000, 1069, 1070)] == [4000, 4276, 4196]
    assert payable(price=1070, pays_the_limit=True) == 4276
    assert [payable(12), payable(16), payable(20, spare_cases=3)] == [12 * 1049, 12 * 1049, 16 * 1049]
    assert [payable(charges={"Freight": each}) for each in (5000, 5001)] == [9196, 4196]
    assert payable(charges={"Freight": 5001, "Pallets": 7, "Handling": 70}, caps_freight=True) == 9203
    dutiable = {"order": replace(ORDER, duty_permille=125), "charges": {"Freight": 800}}
    assert [payable(**dutiable), payable(**dutiable, duty_on_freight=True)] == [4996 + 525, 4996 + 625]


def test_the_latest_answer_of_those_who_may_answer_holds():
    replies = [Reply(BUYER, "yes", 1200), Reply(LOGISTICS, "offer", 1100), Reply(MERCHANDISER, "yes", 1200)]
    orders = [replace(ORDER, change=Change(TENT, 1049, 1200, replies[:count])) for count in range(4)]
    assert [payable(price=1200, order=each) for each in orders] == [4196, 4800, 4400, 4400]


@pytest.mark.parametrize(
    ("rows", "share", "reason"),
    [
        ([("8.0", "$1,200.00")], 1, "all 2 invoices are right"),
        ([(8, 1200.01)], 0.5, "expected 1200, found 1200.01"),
        ([], 0.5, "it has no row"),
        ([(8, "")], 0.5, "found none"),
        ([(8, "Infinity")], 0.5, "found 'Infinity'"),
        ([(7, 0)], 0, "is there twice"),
        ([(9, 1200)], 0, "is none of them"),
    ],
)
def test_each_scan_is_judged(tmp_path, rows, share, reason):
    (tmp_path / "found.csv").write_text(as_csv([(7, 10.499999999), *rows]))
    found = scoring.compare_payable(tmp_path / "found.csv", {"7": "10.50", "8": "1200"})
    assert found.passed == (share == 1) and reason in found.reason
    assert found.passed or found.share == share


@pytest.mark.parametrize(("level", "seed"), [(level, seed) for level in (1, 2, 3) for seed in range(2)])
def test_the_backlog_agrees_with_the_ledger_and_reaches_its_boundaries(level, seed):
    task = case(level, seed)
    rows = LEDGER.rows("SELECT delivery_no, sku, units FROM deliveries WHERE day > '2025-08-01'")
    delivered = {(row["delivery_no"], row["sku"]): row["units"] for row in rows}
    for order in task.backlog.orders:
        assert all(line.received == delivered[order.delivery_no, each.sku] for each, line in order.lines.items())
    assert len(task.truth) == task.size.scans
    assert all(each.right != each.wrong for each in task.boundaries())
    assert max(each.sent.date() for each in task.letters()) < calendar.TODAY
    assert not any("orders aren't in the warehouse" in each.answer for each in task.facts())


@pytest.mark.parametrize("seed", range(3))
def test_copying_the_invoice_or_the_order_gets_few(seed):
    backlog = case(3, seed).backlog

    def ordered(invoice, freight):
        goods = sum(min(each.units, each.received) * each.price for each in invoice.order.lines.values())
        return goods + freight + backlog.policy.duty(invoice.order.duty_permille, goods, freight)

    right = backlog.payable()
    for lazy in (lambda _: 0, lambda i: i.total, lambda i: ordered(i, 0), lambda i: ordered(i, i.order.freight)):
        assert sum(lazy(each) == right[scan] for scan, each in backlog.scans.items()) < 0.1 * len(right)
    assert sum(each == 0 for each in right.values()) == len(right) // 30


def test_the_seed_draws_every_rule():
    policies = [case(2, seed).backlog.policy for seed in range(12)]
    assert all(len(set(values)) > 1 for values in zip(*policies, strict=True))
