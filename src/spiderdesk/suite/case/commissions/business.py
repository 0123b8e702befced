"""The partners, their deals, and what each is to be paid."""

import datetime
import itertools
import random
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from spiderdesk.suite.case.commissions import terms
from spiderdesk.suite.case.commissions.terms import FIRST, LAST, Size, Terms, after
from spiderdesk.suite.case.people import names
from spiderdesk.world.calendar import LAST_DAY
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import GOODS, REFUND_REASONS, STORES

Exceptions = Mapping[tuple[str, str, str], tuple[Decimal, str]]
"""The figure and the second partner, by kind, by deal or partner, and by month if it is not about a deal."""

_PLACES = (
    "Aspen Granite Juniper Falcon Cedar Elk Bear Willow Copper Eagle Larch Otter Raven Sage Tamarack Heron".split()
)
_FEATURES = "Ridge Creek Pass Lake Canyon Mesa Hollow Peak Fork Basin Bluff Meadow".split()
_TRADES = {"Guide": ("Guides", "Treks"), "Outfitter": ("Outfitters", "Expeditions"), "Club": ("Club", "Ramblers")}
_BUYERS = "School,Scouts,Rescue,Camp,College,Lodge,Ski Patrol,Land Trust,Academy,Parks Department".split(",")
_OUR_FAULTS = ("damaged", "late", "wrong_item")
_ZERO = Decimal(0)


@dataclass
class Partner:
    id: str
    name: str
    firm: str
    grade: str
    store: str
    joined: datetime.date
    currency: str = "USD"
    left: datetime.date | None = None
    leave: tuple[datetime.date, datetime.date] | None = None
    owed: Decimal = _ZERO
    special: Terms = field(default_factory=dict)
    special_ends: datetime.date | None = None


@dataclass
class Deal:
    partner: Partner
    customer: str
    category: str
    invoiced: datetime.date
    paid: datetime.date | None
    goods: Decimal
    discount: Decimal
    freight: Decimal
    canceled: bool
    id: str = ""


@dataclass
class Credit:
    deal: Deal
    issued: datetime.date
    amount: Decimal
    reason: str


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class Business:
    def __init__(self, draw: random.Random, size: Size) -> None:
        self._draw = draw
        self.policy = terms.policy(draw, size)
        self.amendments = terms.amendments(draw, self.policy, size.amendments)
        self._binding = terms.binding(self.policy, self.amendments)
        self.partners = self._partners(size.partners)
        # A customer has at most one invoice on a day, so that a letter can name a deal in that way.
        deals = {(deal.customer, deal.invoiced): deal for each in self.partners for deal in self._deals(each)}
        self.deals = sorted(deals.values(), key=lambda each: (each.invoiced, draw.random()))
        for number, deal in enumerate(self.deals, draw.randint(20_000, 60_000)):
            deal.id = f"G-{number}"
        self.credits = sorted(self._credits(), key=lambda each: each.issued)

    def term(self, key: str, partner: Partner, day: datetime.date = LAST) -> Any:
        if key in partner.special and day <= (partner.special_ends or day):
            return partner.special[key]
        changes = (each.terms[key] for each in reversed(self._binding) if key in each.terms and each.starts <= day)
        return next(changes, self.policy.get(key))

    def earning_day(self, deal: Deal) -> datetime.date | None:
        return None if deal.canceled else deal.paid if "on_payment" in self.policy else deal.invoiced

    def value(self, deal: Deal) -> Decimal:
        return deal.goods - deal.discount + deal.freight * ("with_freight" in self.policy)

    def rate(self, deal: Deal, partner: Partner) -> Decimal | None:
        """In percent, with no exception. None if the deal does not qualify."""
        if not (day := self.earning_day(deal)) or self.value(deal) < (self.term("minimum", partner, day) or 0):
            return None
        if partner.left and day > after(partner.left, self.policy["grace"]):
            return None
        rate: Decimal = self.term("own_rate", partner, day) or self.term(f"rate {partner.grade}", partner, day)
        rate += self.term(f"uplift {deal.category}", partner, day) or 0
        if deal.discount * 100 > deal.goods * (self.term("deep", partner, day) or 100):
            rate /= 2
        if partner.leave and partner.leave[0] <= day <= partner.leave[1]:
            rate *= self.term("on_leave", partner, day) / 100
        return rate

    def rate_paid(self, deal: Deal) -> Decimal | None:
        return (self.rate(deal, deal.partner) or _ZERO) if (self.earning_day(deal) or FIRST) < FIRST else None

    def payouts(self, granted: Exceptions) -> dict[str, Decimal]:
        by_id = {each.id: each for each in self.partners}
        earned, volume = defaultdict[str, Decimal](Decimal), defaultdict[str, Decimal](Decimal)
        for deal in self.deals:
            partner = by_id[granted.get(("transfer", deal.id, ""), (0, deal.partner.id))[1]]
            day = self.earning_day(deal)
            if day and FIRST <= day <= LAST and (rate := self.rate(deal, partner)) is not None:
                commission = cents(self.value(deal) * granted.get(("rate", deal.id, ""), (rate,))[0] / 100)
                percent, second = granted.get(("split", deal.id, ""), (_ZERO, ""))
                share = cents(commission * percent / 100)
                earned[second] += share
                earned[partner.id] += commission - share
                volume[partner.id] += self.value(deal)
        for credit in self.credits:
            deal, day = credit.deal, self.earning_day(credit.deal)
            excused = "our_fault" in self.policy and credit.reason in _OUR_FAULTS
            if day and FIRST <= credit.issued <= min(LAST, after(day, self.term("window", deal.partner))):
                waived = excused or ("waiver", deal.id, "") in granted
                earned[deal.partner.id] -= 0 if waived else cents(credit.amount * (self.rate_paid(deal) or 0) / 100)
        return {each.id: self._payout(each, earned[each.id], volume[each.id], granted) for each in self.partners}

    def _payout(self, partner: Partner, earned: Decimal, volume: Decimal, granted: Exceptions) -> Decimal:
        own = {kind: found[0] for kind in terms.NOUNS if (found := granted.get((kind, partner.id, "November")))}
        if threshold := self.term("threshold", partner):
            earned += cents(max(volume - threshold, _ZERO) * self.term("premium", partner) / 100)
        if cap := own.get("cap", self.term("cap", partner)):
            earned = min(earned, cap)
        due = max(earned + own.get("bonus", 0), _ZERO)
        if partner.owed and "pause" not in own:
            due -= min(partner.owed, cents(due * self.term("recovery", partner) / 100))
        if partner.currency != "USD":
            day = self.policy["exchange"]
            due /= LEDGER.value(f"SELECT rate FROM rates WHERE currency = '{partner.currency}' AND day = '{day}'")
        return cents(due)

    def _partners(self, count: int) -> list[Partner]:
        draw, policy = self._draw, self.policy
        firsts, lasts = (
            [n for n in each if n.isascii() and n.isalpha()] for each in (names.FIRST_NAMES, names.LAST_NAMES)
        )
        staff = set(LEDGER.column("SELECT name FROM staff"))
        called = dict.fromkeys(f"{draw.choice(firsts)} {draw.choice(lasts)}" for _ in range(2 * count))
        firms = draw.sample(list(itertools.product(_PLACES, _FEATURES, terms.GRADES, (0, 1))), count)
        partners = []
        for number, name, (place, feature, grade, form) in zip(
            sorted(draw.sample(range(1000, 1000 + 5 * count), count)),
            (each for each in called if each not in staff),
            firms,
            strict=False,
        ):
            firm, joined = f"{place} {feature} {_TRADES[grade][form]}", after(FIRST, -draw.randint(130, 690))
            partners.append(Partner(f"P-{number}", name, firm, grade, draw.choice(STORES).store_code, joined))

        def some(rule: str, one_in: int) -> list[Partner]:
            return draw.sample(partners, max(1, count // one_in)) if rule in policy else []

        for each in some("exchange", 12):
            each.currency, each.store = "CAD", draw.choice(["SEA", "DLH", "BTV"])
        for each in some("grace", 16):
            each.left = after(FIRST, draw.randint(0, 14))
        for each in some("on_leave", 10):
            start = after(FIRST, draw.randint(0, 16))
            each.leave, each.left = (start, after(start, draw.randint(5, 13))), None
        for each in some("recovery", 6):
            each.owed = Decimal(draw.randint(1500, 30_000)) / 100
        keys = ["own_rate", "own_rate", *(key for key in ("cap", "threshold", "minimum", "window") if key in policy)]
        for each in some("signer", 4):
            each.special = {key: terms.figure(draw, key, policy.get(key)) for key in draw.sample(keys, 2)}
            each.special_ends = draw.choice([None, after(FIRST, draw.randint(-40, 90)), after(FIRST, 17)])
        return partners

    def _deals(self, partner: Partner) -> list[Deal]:
        draw = self._draw
        customers = [" ".join(map(draw.choice, (_PLACES, _FEATURES, _BUYERS))) for _ in range(8)]
        days = [after(FIRST, draw.randint(-70, 37)) for _ in range(draw.choice([10, 14, 18, 26, 40]))]
        days += [after(FIRST, draw.randint(0, 29)) for _ in range(2)]
        # The days on which a rule begins or ends.
        days += [*(partner.leave or ()), *([partner.special_ends] if partner.special_ends else [])]
        days += [after(partner.left, self.policy["grace"] + late) for late in (0, 1)] if partner.left else []
        deals = []
        for day in (each for each in days if each <= min(LAST_DAY, after(partner.left or LAST_DAY, 20))):
            goods = Decimal(draw.randint(60, 260) * draw.randint(100, 220) * draw.choice([1, 1, 2, 2, 3, 5])) / 100
            discount = cents(goods * draw.choice([0, 0, 0, 5, 5, 8, 10, 14, 18, 25]) / 100)
            freight, edge = Decimal(draw.choice([0, draw.randint(900, 4800)])) / 100, draw.random()
            if edge < 0.04 and (least := self.term("minimum", partner, day)):
                goods, discount, freight = least, _ZERO, _ZERO
            elif edge < 0.1 and (deep := self.term("deep", partner, day)):
                goods = goods // 1
                discount = goods * deep / 100
            wait = draw.randint(0, 35)
            invoiced, paid = (after(day, -wait), day) if "on_payment" in self.policy else (day, after(day, wait))
            canceled = draw.random() < 0.03
            settled = None if canceled or paid > LAST_DAY or draw.random() < 0.04 else paid
            customer, category = draw.choice(customers), draw.choice(list(GOODS))
            deals.append(Deal(partner, customer, category, invoiced, settled, goods, discount, freight, canceled))
        return deals

    def _credits(self) -> list[Credit]:
        draw, credits = self._draw, []
        for deal in self.deals if "window" in self.policy else ():
            if (day := self.earning_day(deal)) and day < FIRST and draw.random() < 0.2:
                window = self.term("window", deal.partner)
                issued = after(day, draw.choice([window, window + 1, *(draw.randint(8, 70) for _ in range(4))]))
                amount = cents((deal.goods - deal.discount) * draw.choice([15, 25, 40, 50, 100]) / 100)
                if issued.month != day.month and issued <= LAST_DAY:
                    credits.append(Credit(deal, issued, amount, draw.choice(REFUND_REASONS)))
        return credits
