"""Draws the suppliers, their terms and their news, and plays the two years before today."""

import random
from collections.abc import Collection
from datetime import date, timedelta

import numpy as np

from spiderdesk.apps import mail
from spiderdesk.suite.case._demand.goods import DEPARTMENTS
from spiderdesk.suite.case._demand.market import PAST, Array, Extent, Market
from spiderdesk.suite.case._demand.notices import spoken
from spiderdesk.suite.case.replenishment import shelves
from spiderdesk.suite.case.replenishment.shelves import Played, Season, Terms
from spiderdesk.world.office import voices
from spiderdesk.world.people import Person

EFFECTS = (
    *("minimums", "late deliveries", "short deliveries", "shutdown", "new lead time"),
    *("dip", "price", "substitution", "events", "closures"),
)
_CONTACTS = (
    Person("Greta Lindqvist", "Wholesale Accounts", "Chokecherry Snack Co.", "chokecherry.example"),
    Person("Omar Whitlock", "Order Desk", "Longhaul Foods", "longhaulfoods.example"),
    Person("Paloma Reyes", "Account Manager", "Headwater Beverage", "headwater.example"),
    Person("Desmond Achebe", "Dispatch", "Meadowlark Kitchens", "meadowlark.example"),
    Person("Ingrid Soto", "Trade Sales", "Tinderbox Supply", "tinderbox.example"),
)
_REASONS = (
    *("We are moving to a larger building.", "Our annual inventory count is coming up.", "We are changing carriers."),
    *("We are replacing our order system.", "Our packing line is due for an overhaul.", "We are short of drivers."),
)
_SHUTDOWN = (
    "We cannot accept orders placed from {first} through {last}. Earlier ones will come as usual.",
    "Any order that reaches us from {first} through {last} will be void. What you order before then is not affected.",
)
_NEW_LEAD = (
    "Orders placed on or after {first} will take {weeks} to reach your stores.",
    "For whatever you order from {first} on, our lead time is {weeks}.",
)
_NO_MATTER = (
    "Our phones will be off from {first} through {last}. Orders are accepted and shipped as usual.",
    "Invoices for orders placed on or after {first} will be {weeks} behind. The goods will not.",
    "We had feared a stop from {first} through {last}, but have found a way to keep taking your orders.",
)
_SUBJECTS = ("Notice to our customers", "A change at our end", "Please note", "Service update", "For your buyers")


class Supply:
    """Each department has one supplier."""

    def __init__(self, seed: str, extent: Extent, effects: Collection[str]) -> None:
        self.market = market = Market(seed, extent, effects, date.max)
        self._draw, dice, (stores, products, weeks) = random.Random(f"{seed} supply"), market.dice, market.shape
        of_products = [DEPARTMENTS.index(group.department) for *_, group in market.products]
        departments, supplier = np.unique(of_products, return_inverse=True)
        self.suppliers, count = [_CONTACTS[at] for at in departments], len(departments)
        is_fresh = departments == DEPARTMENTS.index("Fresh")
        self.lead = np.where(is_fresh, 1, dice.randint(1, 3 if extent.ahead < 10 else 4, count))
        self.terms = self._terms(supplier, is_fresh[supplier])
        self.letters = [letter for notice in market.notices for letter in notice.letters]

        def risk(effect: str, most: float) -> Array:
            is_bad = (dice.permutation(count) < (count + 1) // 2) & (effect in effects)
            return np.where(is_bad, dice.uniform(most / 2, most, count), 0.01)[:, None]

        lead, accepts = self._news()
        wait = (lead + (dice.rand(stores, count, weeks) < risk("late deliveries", 0.3))) * accepts
        is_short = dice.rand(products, weeks) < risk("short deliveries", 0.2)[supplier]
        sent = np.where(is_short, dice.randint(0, 80, (products, weeks)), 100) * accepts[supplier]
        self.wait: Array = wait[:, supplier]

        def season(part: slice, stock: Array, due: Array) -> Season:
            return Season(market.demand[..., part], self.wait[..., part], sent[:, part], stock, due)

        empty = (np.zeros((stores, products, length), int) for length in (shelves.AGES, shelves.LONGEST_WAIT))
        self.past = shelves.play(self.terms, season(slice(PAST), *empty), self._old_orders)
        self.season = season(slice(PAST, None), self.past.stock, self.past.due)

    def _terms(self, supplier: Array, is_fresh: Array) -> Terms:
        dice, products, count = self.market.dice, len(supplier), len(self.suppliers)
        price, units = 100 * self.market.price[:, PAST], self.market.level[..., 0].mean(0)
        cost = price * dice.uniform(0.45, 0.6, products)
        cases = np.array([4, 6, 8, 12, 24])
        case = cases[abs(np.log(cases / (units * dice.uniform(0.1, 0.6, products))[:, None])).argmin(1)]
        usual_order = np.bincount(supplier, cost * units) * ("minimums" in self.market.effects)
        minimum = (usual_order * dice.uniform(0.6, 1.3, count) / 1000).round() * 1000
        amounts = (
            is_fresh * dice.randint(2, 4, len(self.market.groups)).repeat(products // len(self.market.groups)),
            cost,
            cost * dice.uniform(0.015, 0.035) * dice.uniform(0.8, 1.2, products) + 1,
            price - cost + price * dice.uniform(0.15, 0.45),
            cost * dice.uniform(0.15, 0.3),
            minimum,
            np.ceil(minimum * dice.uniform(0.05, 0.1, count) / 500) * 500,
        )
        return Terms(supplier, case, *(np.asarray(each).round().astype(int) for each in amounts))

    def _news(self) -> tuple[Array, Array]:
        """The lead time, and whether orders are accepted, by supplier and week. Each change is told beforehand."""
        draw, weeks, effects = self._draw, self.market.weeks, self.market.effects
        lead = self.lead[:, None].repeat(len(weeks), 1)
        accepts, everyone = np.ones(lead.shape, bool), range(len(lead))
        for supplier in draw.sample(everyone, (len(lead) + 1) // 3) * ("shutdown" in effects):
            first, length = draw.randint(PAST + 2, len(weeks) - 4), draw.randint(1, 2)
            accepts[supplier, first : first + length] = False
            self._tell(supplier, _SHUTDOWN, first, length)
        for supplier in draw.sample(everyone, (len(lead) + 1) // 3) * ("new lead time" in effects):
            first = draw.randint(PAST + 2, len(weeks) - 4)
            lead[supplier, first:] += 1
            self._tell(supplier, _NEW_LEAD, first, lead[supplier, first])
        for supplier in draw.choices(everyone, k=len(lead)):
            self._tell(supplier, _NO_MATTER, draw.randint(PAST, len(weeks) - 4), draw.randint(1, 2))
        return lead, accepts

    def _tell(self, supplier: int, forms: tuple[str, ...], week: int, weeks: int) -> None:
        draw, first = self._draw, self.market.weeks[week]
        last, span = first + timedelta(7 * int(weeks) - 1), ("a week", "two weeks", "three weeks", "four weeks")
        news = draw.choice(forms).format(first=spoken(draw, first), last=spoken(draw, last), weeks=span[weeks - 1])
        day, text = first - timedelta(draw.randint(10, 13)), f"{draw.choice(_REASONS)} {news}"
        self.letters.append(voices.letter(self.suppliers[supplier], draw.choice(_SUBJECTS), text, day))

    def _old_orders(self, week: int, so_far: Played) -> Array:
        """The last buyer had a rough idea of what was coming, and kept a little more than that."""
        market, terms = self.market, self.terms
        lead = self.lead[terms.supplier]
        covered = np.arange(4) <= lead[:, None]
        coming = (market.planned[..., week : week + 4] * covered).sum(-1)
        hunch = market.fashion[:, week] * market.own[..., week] * market.dice.gamma(40, 1 / 40, coming.shape)
        wanted = coming * hunch * np.where(terms.life, 1.15, 1.25)
        lacking = wanted - so_far.stock.sum(-1) - so_far.due[..., week:].sum(-1)
        return np.asarray(np.ceil(lacking / terms.case).clip(0).astype(int))

    def letters_of(self, first: date, last: date) -> list[mail.Letter]:
        return sorted((each for each in self.letters if first <= each.sent.date() <= last), key=lambda each: each.sent)
