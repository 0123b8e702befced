"""Draws orders around the ledger's deliveries, and the invoices that did not match them."""

import datetime
import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from spiderdesk.suite.case.invoices.matching import (
    FEES,
    FREIGHT,
    Billed,
    Change,
    Invoice,
    Order,
    Ordered,
    Policy,
    Product,
    Reply,
)
from spiderdesk.tasks import Boundary
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import SUPPLIERS
from spiderdesk.world.people import BUYER, LOGISTICS, MERCHANDISER

_DELIVERIES = """
    SELECT delivery_no, d.supplier_code, day, sku, name, case_size, units,
        (unit_price * if(currency = 'JPY', 1, 100))::BIGINT AS price
    FROM deliveries d JOIN products USING (sku)
    WHERE day BETWEEN '2023-12-15' AND '2025-12-03' ORDER BY day DESC, delivery_no, sku
"""
_DEPUTIES = (MERCHANDISER, LOGISTICS)


class Size(NamedTuple):
    scans: int
    most_lines: int
    wear: float
    is_plain: bool = False
    """Only dollars, and no duty, fees or repeats."""


@dataclass(frozen=True)
class Backlog:
    policy: Policy
    orders: list[Order]
    scans: dict[int, Invoice]
    """In their numbers' order. An invoice may be there twice."""

    def payable(self, policy: Policy | None = None) -> dict[int, int]:
        first = {each.number: scan for scan, each in reversed(self.scans.items())}
        pay = (policy or self.policy).payable
        return {scan: pay(each) if first[each.number] == scan else 0 for scan, each in self.scans.items()}

    def without_mail(self) -> "Backlog":
        scans = {scan: replace(each, order=replace(each.order, change=None)) for scan, each in self.scans.items()}
        return replace(self, scans=scans)

    def boundaries(self) -> Iterator[Boundary]:
        policy, right = self.policy, self.payable()

        def dearer(by: int, freight_by: int) -> dict[int, int]:
            def raised(invoice: Invoice) -> Invoice:
                lines = [each._replace(price=each.price + by * at_limit(invoice, each)) for each in invoice.lines]
                is_all = invoice.charges.get(FREIGHT) == policy.agreed(invoice.order, None)
                charges = {FREIGHT: invoice.charges[FREIGHT] + freight_by} if is_all else {}
                return replace(invoice, lines=lines, charges=invoice.charges | charges)

            return replace(self, scans={scan: raised(each) for scan, each in self.scans.items()}).payable()

        def at_limit(invoice: Invoice, line: Billed) -> bool:
            order = invoice.order
            return line.product in order.lines and line.price == policy.limit(policy.agreed(order, line.product))

        # Where an amount above a limit is cut to the limit, both readings of that limit give the same.
        if not policy.pays_the_limit:
            yield Boundary("a price at its limit", right, dearer(1, 0))
        if not policy.caps_freight:
            yield Boundary("freight at its allowance", right, dearer(0, 1))
        for name, step in (("the last spare case", -1), ("a case beyond the spare ones", 1)):
            yield Boundary(name, right, self.payable(policy._replace(spare_cases=policy.spare_cases + step)))
        yield Boundary("a change that was agreed by mail", right, self.without_mail().payable())


def drawn(draw: random.Random, size: Size) -> Backlog:
    policy = Policy(
        price_permille=draw.choice((10, 15, 20, 25, 30)),
        pays_the_limit=draw.random() < 0.4,
        spare_cases=draw.randint(1, 2),
        caps_freight=draw.random() < 0.6,
        fees=() if size.is_plain else tuple(draw.sample(FEES, 2)),
        duty_on_freight=draw.random() < 0.5,
        deputy=draw.choice(_DEPUTIES),
    )
    while True:
        backlog = _backlog(draw, size, policy)
        if all(each.right != each.wrong for each in backlog.boundaries()):
            return backlog


def _backlog(draw: random.Random, size: Size, policy: Policy) -> Backlog:
    orders = _orders(draw, size)
    repeats = 0 if size.is_plain else max(1, size.scans // 30)
    numbers = iter(draw.sample(range(30_000, 100_000), 2 * size.scans))
    invoices: list[Invoice] = []
    for order in draw.sample(orders, size.scans):
        products = draw.sample(list(order.lines), len(order.lines))
        is_split = len(products) > 3 and not size.is_plain and draw.random() < 0.08
        for n, part in enumerate([products[:2], products[2:]] if is_split else [products]):
            invoices.append(_invoice(draw, size, policy, order, part, next(numbers), has_charges=n == 0))
    invoices = invoices[: size.scans - repeats]
    # A supplier's numbers rise with the days.
    invoices.sort(key=lambda each: each.day)
    for invoice, number in zip(invoices, sorted(each.number for each in invoices), strict=True):
        invoice.number = number
    post = [*invoices, *draw.sample(invoices, repeats)]
    post.sort(key=lambda each: each.day.toordinal() + draw.uniform(0, 12))
    return Backlog(policy, orders, dict(enumerate(post, draw.randrange(2000, 8000))))


def _orders(draw: random.Random, size: Size) -> list[Order]:
    """The latest deliveries, each of which fills several orders."""
    suppliers, orders = {each.supplier_code: each for each in SUPPLIERS}, list[Order]()
    duty = {each: 0 if each.country == "US" else draw.randrange(25, 125, 5) for each in SUPPLIERS}
    for delivery_no, group in itertools.groupby(LEDGER.rows(_DELIVERIES), lambda row: row["delivery_no"]):
        rows = list(group)
        supplier, day = suppliers[rows[0]["supplier_code"]], rows[0]["day"]
        if size.is_plain and supplier.country != "US":
            continue
        draw.shuffle(rows)
        while rows:
            count = min(len(rows), draw.randint(2, size.most_lines))
            lines = {}
            for row in (rows.pop() for _ in range(count)):
                cases_short = draw.choices((0, 1, 2, -1, -2, -3), (66, 8, 5, 7, 7, 7))[0]
                units = max(row["case_size"], row["units"] + cases_short * row["case_size"])
                lines[Product(row["sku"], row["name"], row["case_size"])] = Ordered(units, row["price"], row["units"])
            ordered_on, freight = day - datetime.timedelta(draw.randint(12, 30)), draw.randrange(6000, 32000, 500)
            order = Order("", supplier, ordered_on, delivery_no, day, duty[supplier], freight, lines)
            order.change = _change(draw, order) if draw.random() < 0.3 else None
            orders.append(order)
        if len(orders) >= max(20, 1.4 * size.scans):
            break
    orders.sort(key=lambda each: each.ordered_on)
    for order, number in zip(orders, sorted(draw.sample(range(410_000, 500_000), len(orders))), strict=True):
        order.number = f"PO-{number}"
    return orders


def _change(draw: random.Random, order: Order) -> Change:
    product = draw.choice(list(order.lines)) if draw.random() < 0.7 else None
    old = order.lines[product].price if product else order.freight
    asked = old * draw.randint(107, 120) // 100 if product else old + draw.randrange(3000, 12000, 500)
    amounts = {"yes": asked, "no": old, "offer": old + (asked - old) * draw.randint(50, 80) // 100}
    verdicts = draw.sample(list(amounts), draw.choices((0, 1, 2), (1, 6, 3))[0])
    replies = [Reply(draw.choice((BUYER, BUYER, *_DEPUTIES)), each, amounts[each]) for each in verdicts]
    return Change(product, old, asked, replies)


def _invoice(
    draw: random.Random,
    size: Size,
    policy: Policy,
    order: Order,
    products: list[Product],
    number: int,
    has_charges: bool,
) -> Invoice:
    """Few are payable in full, since those that matched have been paid."""
    while True:
        lines = [_billed(draw, policy, order, each) for each in products]
        if not size.is_plain and draw.random() < 0.05:
            lines += _unordered(draw, order)
        invoice = Invoice(order, number, order.received_on + datetime.timedelta(draw.randrange(3)), lines)
        if has_charges:
            usual = order.freight * draw.randint(55, 99) // 100 + draw.randrange(50)
            freight = draw.choices((usual, order.freight, order.freight + draw.randint(100, 6000)), (7, 1, 2))[0]
            invoice.charges[FREIGHT] = order.change.asked if order.change and not order.change.product else freight
            if not size.is_plain and draw.random() < 0.45:
                invoice.charges[draw.choice(FEES)] = draw.randrange(1200, 9000, 5)
        if order.duty_permille:
            invoice.duty_permille = order.duty_permille + (draw.random() < 0.1) * draw.choice((5, 10, 20))
            invoice.duty = policy.duty(invoice.duty_permille, invoice.subtotal, invoice.charges.get(FREIGHT, 0))
        if policy.payable(invoice) != invoice.total or draw.random() < 0.1:
            return invoice


def _billed(draw: random.Random, policy: Policy, order: Order, product: Product) -> Billed:
    line = order.lines[product]
    units = draw.choices(
        (line.received, max(line.units, line.received), line.received + product.case_size), (40, 55, 5)
    )[0]
    limit = policy.limit(line.price)
    lower, within = line.price * draw.randint(92, 99) // 100, draw.randint(line.price, limit)
    beyond = limit + draw.randint(1, line.price // 9)
    price = draw.choices((line.price, lower, within, limit, limit + 1, beyond), (48, 8, 22, 5, 3, 14))[0]
    return Billed(product, units, order.change.asked if order.change and order.change.product == product else price)


def _unordered(draw: random.Random, order: Order) -> list[Billed]:
    """One case of a product that was not on this delivery, if the supplier has any."""
    rows = LEDGER.rows(f"""
        SELECT DISTINCT ON (sku) sku, name, case_size, price FROM ({_DELIVERIES})
        WHERE supplier_code = '{order.supplier.supplier_code}'
            AND sku NOT IN (SELECT sku FROM deliveries WHERE delivery_no = '{order.delivery_no}')
        ORDER BY sku, day DESC
    """)
    chosen = draw.sample(rows, min(1, len(rows)))
    return [
        Billed(Product(row["sku"], row["name"], row["case_size"]), row["case_size"], row["price"]) for row in chosen
    ]
