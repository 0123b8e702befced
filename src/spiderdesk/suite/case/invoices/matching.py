"""Orders, invoices, and the policy by which the one is paid against the other. Money is in cents, or in yen."""

import datetime
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from spiderdesk.world.ledger.constants import Supplier
from spiderdesk.world.people import BUYER, Person

FREIGHT = "Freight"
FEES = ("Pallets", "Fuel surcharge", "Handling", "Insurance")


class Product(NamedTuple):
    sku: str
    name: str
    case_size: int


class Ordered(NamedTuple):
    units: int
    price: int
    received: int


class Reply(NamedTuple):
    by: Person
    verdict: str
    """It is yes, no or offer."""
    amount: int


class Change(NamedTuple):
    """What a supplier asked for by mail, and the answers in their order."""

    product: Product | None
    """None for the freight."""
    old: int
    asked: int
    replies: list[Reply]


@dataclass
class Order:
    number: str
    supplier: Supplier
    ordered_on: datetime.date
    delivery_no: str
    received_on: datetime.date
    duty_permille: int
    freight: int
    lines: dict[Product, Ordered]
    change: Change | None = None


class Billed(NamedTuple):
    product: Product
    units: int
    price: int


@dataclass
class Invoice:
    order: Order
    number: int
    day: datetime.date
    lines: list[Billed]
    charges: dict[str, int] = field(default_factory=dict)
    duty_permille: int = 0
    duty: int = 0

    @property
    def subtotal(self) -> int:
        return sum(each.units * each.price for each in self.lines)

    @property
    def total(self) -> int:
        return self.subtotal + sum(self.charges.values()) + self.duty


class Policy(NamedTuple):
    price_permille: int
    pays_the_limit: bool
    """For a price above it, in place of the agreed price."""
    spare_cases: int
    caps_freight: bool
    """Otherwise freight above the allowance is not paid at all."""
    fees: tuple[str, ...]
    duty_on_freight: bool
    deputy: Person

    def agreed(self, order: Order, product: Product | None) -> int:
        """A product's price, or else the freight allowance."""
        if order.change and order.change.product == product:
            for reply in reversed(order.change.replies):
                if reply.by in (BUYER, self.deputy):
                    return reply.amount
        return order.lines[product].price if product else order.freight

    def limit(self, agreed: int) -> int:
        return agreed * (1000 + self.price_permille) // 1000

    def duty(self, permille: int, goods: int, freight: int) -> int:
        return ((goods + freight * self.duty_on_freight) * permille + 500) // 1000

    def payable(self, invoice: Invoice) -> int:
        order, goods = invoice.order, 0
        for product, units, price in invoice.lines:
            if line := order.lines.get(product):
                agreed = self.agreed(order, product)
                if price > self.limit(agreed):
                    price = self.limit(agreed) if self.pays_the_limit else agreed
                goods += price * min(units, line.received, line.units + self.spare_cases * product.case_size)
        freight, allowance = invoice.charges.get(FREIGHT, 0), self.agreed(order, None)
        if freight > allowance:
            freight = allowance if self.caps_freight else 0
        fees = sum(invoice.charges.get(each, 0) for each in self.fees)
        return goods + freight + fees + self.duty(order.duty_permille, goods, freight)


def money(amount: int, supplier: Supplier) -> Decimal:
    return Decimal(amount).scaleb(0 if supplier.currency == "JPY" else -2)
