"""Draws the guarantee desk's refunds.

A *cell* is a run of refunds that share a pattern, such as one cashier's after closing time. Guilty and innocent cells
are made by the same code, so only an investigation tells them apart.
"""

import random
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from spiderdesk.company import names
from spiderdesk.world import calendar
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import STORES

FIRST_NUMBER, OPENING, CLOSING, DAYS_TO_CLAIM = 7_000_001, 9, 20, 90
MARKS = {
    "own card": 0.004,
    "receipt used twice": 0.008,
    "under the limit": 0.012,
    "after hours": 0.012,
    "off the rota": 0.02,
    "more than was paid": 0.012,
    "own approval": 0.008,
    "day of the sale": 0.012,
    "cash": 0.06,
    "goods not returned": 0.04,
    "another store's receipt": 0.03,
}
"""A cashier's patterns, each with the share of all other refunds that have it by chance."""
GROUPS = ("shared card", "shared phone", "regular without receipts", "one customer's cashier", "run on a product")

_REASONS = ("did not fit", "faulty", "not as expected", "wore out early", "unwanted gift")


class Size(NamedTuple):
    stores: int
    days: int
    refunds: int
    """Besides those in cells."""
    patterns: int
    cells: int
    """Of a cashier's pattern, on average. The others have twice as many, which are smaller."""
    exceptions: float
    """The share of a scheme's cells that are innocent, and of a look-alike's that are guilty."""
    traceless: float
    """The share of the fraud that is in no cell."""
    inconclusive: float
    budget: int


class Sale(NamedTuple):
    order_key: str
    sku: str
    at: datetime
    gross: int
    net: int
    """In cents."""


@dataclass(eq=False)
class Claimant:
    name: str
    phone: str
    card: str


@dataclass(eq=False)
class Refund:
    store: str
    day: date
    cashier: int
    claimant: Claimant
    marks: set[str] = field(default_factory=set)
    pattern: str = ""
    is_fraud: bool = False
    is_inconclusive: bool = False
    sale: Sale | None = None
    has_receipt: bool = True
    at: datetime = datetime.min
    cents: int = 0
    approver: int | None = None
    paid_by: str = "card"
    card: str = ""
    reason: str = ""


class Desk:
    def __init__(self, seed: str, size: Size) -> None:
        self._draw = draw = random.Random(seed)
        self.size, self.limit = size, draw.choice((100, 120, 150, 175, 200))
        self._stores = {each.store_code: each.size for each in STORES[: size.stores]}
        self.days = list(calendar.days(calendar.TODAY - timedelta(size.days), calendar.LAST_DAY))
        self._sales = _sales(self.days[0] - timedelta(DAYS_TO_CLAIM))
        self._sold_on = {store: [sale.at.date() for sale in sales] for store, sales in self._sales.items()}
        self._used: set[Sale] = set()
        self._earlier: dict[str, list[Sale]] = defaultdict(list)
        self._regulars: dict[str, list[Claimant]] = defaultdict(list)
        self._draw_staff()

        patterns = draw.sample([*MARKS, *GROUPS], size.patterns)
        self.schemes = patterns[: draw.randint(round(0.4 * size.patterns), round(0.6 * size.patterns))]
        self.look_alikes = patterns[len(self.schemes) :]
        usual = [self._usual(*self._place()) for _ in range(size.refunds)]
        planted = [refund for pattern in patterns for refund in self._cells(pattern)]
        for refund in sorted([*usual, *planted], key=lambda each: each.day):
            self._complete(refund)
        traceless = round(sum(each.is_fraud for each in planted) * size.traceless / (1 - size.traceless))
        for refund in draw.choices(usual, [each.cents for each in usual], k=traceless):
            refund.is_fraud = True
        self.refunds = dict(enumerate(sorted([*usual, *planted], key=lambda each: each.at), FIRST_NUMBER))

    def _draw_staff(self) -> None:
        staff = LEDGER.rows("SELECT * FROM staff WHERE store_code IS NOT NULL ORDER BY staff_id")
        self.staff_cards = {each["staff_id"]: self._card() for each in staff if each["store_code"] in self._stores}
        self.rota: dict[tuple[str, date], list[int]] = {}
        self._associates: dict[tuple[str, date], list[int]] = {}
        self._manager: dict[tuple[str, date], int] = {}
        for store in self._stores:
            own = [each for each in staff if each["store_code"] == store]
            for day in self.days:
                employed = [each for each in own if each["hired_on"] <= day < (each["left_on"] or date.max)]
                manager, *associates = (each["staff_id"] for each in employed)
                self._manager[store, day], self._associates[store, day] = manager, associates
                self.rota[store, day] = [each for each in associates if self._draw.random() < 0.7] or [manager]

    def _card(self) -> str:
        return f"{self._draw.getrandbits(48):012x}"

    def _newcomer(self) -> Claimant:
        draw = self._draw
        name = f"{draw.choice(names.FIRST_NAMES)} {draw.choice(names.LAST_NAMES)}"
        return Claimant(name, f"{draw.randint(201, 989)}-555-{draw.randrange(10_000):04d}", self._card())

    def _claimant(self, store: str) -> Claimant:
        """Some come again, and some share a card or a phone with their household."""
        known, chance = self._regulars[store], self._draw.random()
        if known and chance < 0.2:
            return self._draw.choice(known)
        claimant = self._newcomer()
        if known and chance < 0.28:
            kin = self._draw.choice(known)
            claimant.card = kin.card if chance < 0.25 else claimant.card
            claimant.phone = kin.phone if chance > 0.23 else claimant.phone
        known.append(claimant)
        return claimant

    def _place(self) -> tuple[str, date]:
        (store,) = self._draw.choices(list(self._stores), list(self._stores.values()))
        # Refunds follow the seasons of the sales.
        days = self._sold_on[store]
        return store, days[self._draw.randrange(bisect_left(days, self.days[0]), len(days))]

    def _usual(self, store: str, day: date, claimant: Claimant | None = None) -> Refund:
        marks = {mark for mark, share in MARKS.items() if self._draw.random() < share}
        on = self.rota[store, day]
        off = [each for each in self._associates[store, day] if each not in on]
        cashier = self._draw.choice(off if off and "off the rota" in marks else on)
        refund = Refund(store, day, cashier, claimant or self._claimant(store), marks)
        refund.has_receipt = self._draw.random() > 0.1
        return refund

    def _cells(self, pattern: str) -> Iterator[Refund]:
        cells = self.size.cells * (1 if pattern in MARKS else 2)
        for cell in range(cells + self._draw.randint(-(cells // 3), cells // 3)):
            is_exception = cell > 0 and self._draw.random() < self.size.exceptions
            for refund in self._cashiers_cell(pattern) if pattern in MARKS else self._group(pattern):
                refund.pattern, refund.is_fraud = pattern, (pattern in self.schemes) != is_exception
                yield refund

    def _spell(self, shortest: int, longest: int) -> tuple[str, list[date], int]:
        """A store, some days in a row, and someone who works there throughout."""
        while True:
            store, length = self._place()[0], self._draw.randint(shortest, longest)
            first = self._draw.randrange(len(self.days) - length)
            if associates := self._associates[store, self.days[first]]:
                return store, self.days[first : first + length], self._draw.choice(associates)

    def _cashiers_cell(self, mark: str) -> Iterator[Refund]:
        store, spell, cashier = self._spell(30, 100)
        days = [day for day in spell if (cashier in self.rota[store, day]) != (mark == "off the rota")]
        for day in self._draw.choices(days, k=self._draw.randint(7, 18)) if days else ():
            refund = self._usual(store, day)
            refund.cashier = cashier
            refund.marks.add(mark)
            refund.has_receipt = True
            yield refund

    def _group(self, pattern: str) -> Iterator[Refund]:
        store, days, cashier = self._spell(*((8, 21) if pattern == "run on a product" else (30, 100)))
        first = self._newcomer()
        members = [first, *(self._newcomer() for _ in range(self._draw.randint(2, 5)))]
        for member in members:
            member.card = first.card if pattern == "shared card" else member.card
            member.phone = first.phone if pattern == "shared phone" else member.phone
        if pattern == "one customer's cashier":
            days = [day for day in days if cashier in self.rota[store, day]]
        product = self._sale(store, days[0], 0)
        for visit, day in enumerate(self._draw.choices(days, k=self._draw.randint(5, 10))):
            if pattern == "run on a product":
                refund = self._usual(store, day)
                refund.sale, refund.has_receipt = product, False
            elif pattern == "one customer's cashier":
                refund = self._usual(store, day, first)
                refund.cashier = cashier
            elif pattern == "regular without receipts":
                refund = self._usual(self._place()[0], day, first)
                refund.has_receipt = False
            else:
                refund = self._usual(self._place()[0], day, members[visit % len(members)])
            yield refund

    def _sale(self, store: str, day: date, least: int, is_today: bool = False) -> Sale:
        """One that is not yet refunded, and cost more than `least` cents if any such can be found."""
        sales, days = self._sales[store], self._sold_on[store]
        if is_today:
            today = sales[bisect_left(days, day) : bisect_right(days, day)]
            if fit := [each for each in today if each not in self._used and each.at.hour < CLOSING - 1]:
                return self._draw.choice(fit)
        first, end = bisect_left(days, day - timedelta(DAYS_TO_CLAIM)), bisect_left(days, day)
        for _ in range(200):
            sale = sales[end - 1 - int((end - first) * self._draw.random() * self._draw.random())]
            if sale not in self._used and sale.net > least:
                break
        return sale

    def _receipt(self, refund: Refund) -> Sale:
        marks, store = refund.marks, refund.store
        earlier = [
            each for each in self._earlier[store][-40:] if 0 < (refund.day - each.at.date()).days <= DAYS_TO_CLAIM
        ]
        if "receipt used twice" in marks and earlier:
            return self._draw.choice(earlier)
        if "another store's receipt" in marks:
            store = self._draw.choice([each for each in self._sales if each != store])
        least = 100 * self.limit * bool(marks & {"under the limit", "own approval"})
        return self._sale(store, refund.day, least, "day of the sale" in marks)

    def _complete(self, refund: Refund) -> None:
        draw, marks = self._draw, refund.marks
        refund.sale = sale = refund.sale or self._receipt(refund)
        if refund.has_receipt:
            self._used.add(sale)
            self._earlier[refund.store].append(sale)
        hours = draw.uniform(CLOSING, 22) if "after hours" in marks else draw.triangular(OPENING, CLOSING, 15)
        refund.at = datetime.combine(refund.day, time()) + timedelta(seconds=int(hours * 3600))
        if sale.at.date() == refund.day:
            refund.at = sale.at + timedelta(seconds=draw.randint(300, 3500))

        refund.cents = sale.net if refund.has_receipt else sale.gross
        if "under the limit" in marks and refund.cents > 100 * self.limit:
            refund.cents = 100 * self.limit - draw.choice((0, 5, 100, draw.randint(1, 600), draw.randint(1, 600)))
        elif "more than was paid" in marks:
            refund.cents = refund.cents * draw.randint(105, 140) // 100
        elif "own approval" not in marks and draw.random() < 0.15:
            refund.cents = refund.cents * draw.randint(50, 95) // 100
        if refund.cents > 100 * self.limit:
            refund.approver = refund.cashier if "own approval" in marks else self._manager[refund.store, refund.day]

        if "own card" in marks:
            refund.card = self.staff_cards[refund.cashier]
        elif "cash" in marks:
            refund.paid_by = "cash"
        elif refund.pattern != "shared card" and draw.random() < 0.15:
            refund.paid_by = "gift card"
        else:
            refund.card = refund.claimant.card
        (refund.reason,) = draw.choices(_REASONS, (30, 28, 20, 12, 10))
        refund.is_inconclusive = draw.random() < self.size.inconclusive


def _sales(since: date) -> dict[str, list[Sale]]:
    """Each store's sales of one unit, in order. A receipt and a product name one line."""
    found = defaultdict(list)
    for row in LEDGER.rows(f"""
        SELECT l.store_code, order_key, sku, till_time, (l.gross * 100)::INTEGER AS gross, (l.net * 100)::INTEGER AS net
        FROM lines l JOIN orders USING (order_key) WHERE l.counts AND l.channel = 'store' AND l.day >= '{since}'
        QUALIFY count(*) OVER (PARTITION BY order_key, sku) = 1 AND quantity = 1 ORDER BY till_time, line_id
    """):
        store, *sale = row.values()
        found[store].append(Sale(*sale))
    return found
