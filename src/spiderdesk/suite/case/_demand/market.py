"""Draws the demand. An array's axes are store, product and week.

NumPy never changes the streams of `RandomState`, so a seed gives the same demand on every machine.
"""

import random
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spiderdesk.suite.case._demand import notices
from spiderdesk.suite.case._demand.goods import DEPARTMENTS, GROUPS, IN_A_GROUP, Group
from spiderdesk.world.ledger.constants import STORES

Array = NDArray[Any]

FIRST_WEEK, PAST = date(2023, 12, 4), 105
"""The week with the number `PAST` is the one that today is in."""
OWN_SPREAD, OWN_DRIFT = 0.2, 0.006
"""Of the logarithm of one product's level at one store: at the start, and from week to week."""

# Degrees Fahrenheit: the year's mean, and how far July is above it.
_CLIMATES = {"DEN": (51, 22), "BOU": (51, 21), "SLC": (54, 25), "BOI": (53, 23), "PDX": (55, 15), "SEA": (53, 13)}
_CLIMATES |= {"FLG": (47, 19), "SAF": (51, 20), "DLH": (40, 28), "BTV": (47, 26)}


class Extent(NamedTuple):
    stores: int
    groups: int
    ahead: int
    """Weeks, from this one on."""
    noise: float
    """The standard deviation of a week's demand as a share of its mean, besides that of counting."""
    usual_units: float = 12


class Market:
    """Promotions and seasons always count. `effects` names which else do."""

    def __init__(self, seed: str, extent: Extent, effects: Collection[str], known_by: date) -> None:
        draw = random.Random(f"{seed} market")
        self.dice = dice = np.random.RandomState(draw.getrandbits(32))
        self.extent, self.effects = extent, effects
        self.stores = sorted(draw.sample(STORES, extent.stores), key=STORES.index)
        self.groups = _spread_over_departments(draw, extent.groups)
        self.products = [
            (f"TP-{2000 + 10 * GROUPS.index(group) + n}", f"{variant} {group.name}", group)
            for group in self.groups
            for n, variant in enumerate(group.variants.split(", "))
        ]
        self.weeks = [FIRST_WEEK + timedelta(7 * n) for n in range(PAST + extent.ahead)]
        self.shape = stores, products, weeks = extent.stores, len(self.products), len(self.weeks)
        towns = [store.name for store in self.stores]
        self.notices = notices.drawn(draw, towns, self.weeks, "closures" in effects, known_by)
        warmth = np.array([group.warmth for *_, group in self.products])[:, None]

        sizes = np.array([store.size for store in self.stores])[:, None, None] / 10
        tastes = dice.normal(0, 0.2, (stores, extent.groups, 1)).repeat(IN_A_GROUP, 1)
        liking = (
            self._strength(-0.5, 0.5)
            + np.linspace(-0.7, 0.7, IN_A_GROUP)[dice.rand(extent.groups, IN_A_GROUP).argsort().reshape(-1, 1)]
        )
        self.level = extent.usual_units * sizes * np.exp(tastes + liking + dice.normal(0, 0.15, (products, 1)))
        self.usual = self.level * np.exp(self._seasons(warmth) + self._prices() + self._weather(warmth))
        self.planned = self.usual * np.exp(self._promotions()) * self._local_news()
        self.fashion = np.exp(dice.normal(0, 0.01, (products, weeks)).cumsum(-1))
        steps = dice.normal(0, OWN_DRIFT, self.shape)
        self.own = np.exp(dice.normal(0, OWN_SPREAD, (stores, products, 1)) + steps.cumsum(-1))
        self.traffic = dice.gamma(400, 1 / 400, (stores, 1, weeks))
        whims = dice.gamma(extent.noise**-2, extent.noise**2, self.shape)
        self.demand: Array = dice.poisson(self.planned * self.fashion * self.own * self.traffic * whims)

    def series(self) -> list[tuple[str, str]]:
        return [(store.store_code, sku) for store in self.stores for sku, *_ in self.products]

    def of_the_others(self, values: Array) -> Array:
        """The sum over the other products of each one's group."""
        grouped = values.reshape(len(values), -1, IN_A_GROUP, *values.shape[2:])
        others: Array = (grouped.sum(2, keepdims=True) - grouped).reshape(values.shape)
        return others

    def _strength(self, least: float, most: float, spread: float = 0, effect: str = "") -> Array:
        """By product: its group's, give or take `spread`."""
        groups = self.dice.uniform(least, most, (self.extent.groups, 1)).repeat(IN_A_GROUP, 0)
        return (groups + self.dice.normal(0, spread, groups.shape)) * (not effect or effect in self.effects)

    def _seasons(self, warmth: Array) -> Array:
        turn = 2 * np.pi * np.array([(week - date(2024, 7, 15)).days for week in self.weeks]) / 365.25
        waves = warmth * self._strength(0.2, 0.6) * np.cos(turn)
        for wave in (np.cos(turn), np.sin(turn), np.cos(2 * turn), np.sin(2 * turn)):
            waves += self._strength(-0.12, 0.12, 0.03) * wave
        days = [[week + timedelta(n) for n in range(7)] for week in self.weeks]
        since = np.array([[(day - date(day.year - (day.month < 7), 12, 25)).days for day in each] for each in days])
        for length in (14, 35):
            waves += self._strength(0, 0.45, 0.03) * ((since < 0) * (1 + since / length).clip(0)).mean(1)
        return np.asarray(waves - self._strength(0, 0.35, 0.03) * ((since >= 0) * (1 - since / 35).clip(0)).mean(1))

    def _prices(self) -> Array:
        first = np.array([group.dollars for *_, group in self.products])[:, None] * np.exp(self._strength(0, 0, 0.08))
        changes = (self.dice.rand(*self.shape[1:]) < 0.03) * self.dice.choice([-0.1, 0.06, 0.1, 0.14], self.shape[1:])
        self.price: Array = (np.round(first * np.exp(changes.cumsum(-1)), 1) - 0.01).round(2)
        return np.asarray(-self._strength(0.6, 2, 0.2, "price") * np.log(self.price / self.price[:, :1]))

    def _weather(self, warmth: Array) -> Array:
        mean, swing = np.array([_CLIMATES[store.store_code] for store in self.stores]).T[..., None]
        turn = 2 * np.pi * np.array([(week - date(2024, 7, 18)).days for week in self.weeks]) / 365.25
        departure = self.dice.normal(0, 4, (len(mean), len(turn))) + self.dice.normal(0, 2.5, len(turn))
        for week in range(1, len(turn)):
            departure[:, week] += 0.4 * departure[:, week - 1]
        # An outlook is less bold the further it looks.
        departure[:, PAST:] *= 0.9 ** np.arange(self.extent.ahead)
        self.normal = np.round(mean + swing * np.cos(turn), 1)
        self.temperature = np.round(self.normal + departure, 1)
        return np.asarray(warmth * self._strength(0.015, 0.04, 0.002, "weather") * departure[:, None])

    def _promotions(self) -> Array:
        dice, (stores, products, _) = self.dice, self.shape
        self.percent_off, self.display = np.zeros(self.shape, int), np.zeros(self.shape, bool)
        for product in range(products):
            week = dice.randint(12)
            while week < len(self.weeks):
                length, taking_part = dice.randint(1, 3), dice.rand(stores) < dice.choice([0.5, 1])
                where = taking_part, product, slice(week, week + length)
                self.percent_off[where] = dice.choice([10, 15, 20, 25, 30])
                self.display[where] = dice.rand(taking_part.sum(), 1) < 0.4
                week += length + dice.randint(3, 14)
        cut = self.percent_off / 100
        before = np.pad(cut, ((0, 0), (0, 0), (2, 0)))
        lift = dice.uniform(0.8, 1.2) * self._strength(1.8, 3.4, 0.35) * cut
        dip = self._strength(0.6, 1.8, 0.1, "dip") * (cut == 0) * (before[..., 1:-1] + before[..., :-2] / 2)
        taken = self._strength(0.2, 0.7, 0.05, "substitution") * self.of_the_others(cut)
        return np.asarray(lift + self._strength(0.1, 0.5, 0.07) * self.display - dip - taken)

    def _local_news(self) -> Array:
        departments = [DEPARTMENTS.index(group.department) for *_, group in self.products]
        pulls = {kind: self.dice.uniform(-0.2, 0.6, len(DEPARTMENTS)).clip(0)[departments] for kind in notices.CROWDS}
        towns, lost = [store.name for store in self.stores], self.dice.uniform(0.7, 1)
        lift, shut = np.zeros(self.shape), np.zeros((len(towns), 1, 7 * len(self.weeks)))
        for each in (notice for notice in self.notices if notice.town in towns):
            store, day = towns.index(each.town), (each.day - FIRST_WEEK).days
            if each.kind == notices.CLOSURE:
                shut[store, 0, day : day + each.size] = 1
            elif "events" in self.effects and day < shut.shape[-1]:
                lift[store, :, day // 7] += pulls[each.kind] * np.sqrt(each.size / 3000)
        # Some who find the counter shut come back on another day of the week.
        open_share = 1 - shut.reshape(len(towns), 1, -1, 7).mean(-1)
        return np.asarray(np.exp(lift) * open_share**lost)


def _spread_over_departments(draw: random.Random, count: int) -> list[Group]:
    """The first from Fresh, since what spoils is a different problem."""
    shelves = [[each for each in GROUPS if each.department == name] for name in DEPARTMENTS]
    shelves = sorted(draw.sample(shelves, len(shelves)), key=lambda each: each[0].department != "Fresh")
    in_turn = [each for row in zip(*(draw.sample(each, len(each)) for each in shelves), strict=True) for each in row]
    return sorted(in_turn[:count], key=GROUPS.index)
