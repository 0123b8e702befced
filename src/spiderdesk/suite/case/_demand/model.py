"""Runs in the guest. A negative binomial regression with Gaussian priors, in which a sold-out week is censored."""

from datetime import date, timedelta

import numpy as np
from scipy import linalg, sparse, special

from spiderdesk.suite.case._demand.reading import Array, Pantry

SHAPE = 20
"""Of the gamma distribution of a week's mean."""


class Block:
    """Coefficients that are fitted together. A term is its priors' precision, and its columns' numbers and values."""

    def __init__(self, shape: tuple[int, ...], terms: list[tuple[Array, list[tuple[Array, Array]]]]) -> None:
        starts = np.cumsum([0, *(len(precision) for precision, _ in terms)])
        parts = [(start + at, value) for start, (_, own) in zip(starts, terms, strict=False) for at, value in own]
        columns, values = (np.stack([np.broadcast_to(each[n], shape) for each in parts], -1).ravel() for n in (0, 1))
        ends = np.arange(0, len(values) + 1, len(parts))
        self.design = sparse.csr_array((values, columns, ends), shape=(len(ends) - 1, starts[-1]))
        self.precision, self.shape = linalg.block_diag(*(precision for precision, _ in terms)), shape
        self.effect = np.zeros(shape)

    def refit(self, weight: Array, residual: Array) -> Array:
        """One step of Fisher scoring. Returns the change in its effect."""
        weighted = self.design.T.multiply(weight.ravel()).tocsr()
        curvature = (weighted @ self.design).toarray() + self.precision
        found = linalg.cho_solve(linalg.cho_factor(curvature), weighted @ (self.effect + residual).ravel())
        before, self.effect = self.effect, (self.design @ found).reshape(self.shape)
        return np.asarray(self.effect - before)


def walk(
    pantry: Pantry, series: Array, levels: Array, step: float, gap: int
) -> tuple[Array, list[tuple[Array, Array]]]:
    """A random walk for each series, straight between knots, which stays where it is after the last sales."""
    knots = np.linspace(0, pantry.past - 1, pantry.past // gap + 1)
    place = np.interp(np.arange(len(pantry.weeks)), knots, np.arange(len(knots)))
    left = place.astype(int).clip(max=len(knots) - 2)
    walks = np.kron(np.eye(len(levels)), step**2 * np.minimum.outer(knots + 1, knots + 1))
    precision = np.linalg.inv(np.kron(levels, np.ones((len(knots),) * 2)) + walks)
    at = series * len(knots) + left
    return precision, [(at, 1 + left - place), (at + 1, place - left)]


def features(pantry: Pantry, alike: Array) -> list[tuple[Array, float, float]]:
    """Each with the spread of its coefficient between groups, and between a group's products."""
    turn = 2 * np.pi * np.arange(len(pantry.weeks)) * 7 / 365.25
    days = [[week + timedelta(n) for n in range(7)] for week in pantry.weeks]
    since = np.array([[(day - date(day.year - (day.month < 7), 12, 25)).days for day in each] for each in days])
    cut, price = pantry.cut[:, alike], pantry.price[alike]
    before = np.pad(cut, ((0, 0), (0, 0), (2, 0)))
    return [
        *((wave(times * turn), 0.3 / times**2, 0.03) for wave in (np.cos, np.sin) for times in (1, 2)),
        *((((since < 0) * (1 + since / length).clip(0)).mean(1), 0.3, 0.03) for length in (14, 35)),
        (((since >= 0) * (1 - since / 35).clip(0)).mean(1), 0.2, 0.03),
        (np.log(price / price[:, :1]), 1.2, 0.2),
        (cut, 3, 0.35),
        (pantry.display[:, alike], 0.3, 0.07),
        ((cut == 0) * (before[..., 1:-1] + before[..., :-2] / 2), 1, 0.1),
        (cut.sum(1, keepdims=True) - cut, 0.4, 0.05),
        (pantry.departure, 0.02, 0.002),
    ]


def blocks(pantry: Pantry) -> list[tuple[Array, Block]]:
    """One for each group, and one for what a store's products share. Each comes with its products."""
    stores, products, weeks = pantry.shape
    groups = [np.flatnonzero(pantry.group == each) for each in np.unique(pantry.group)]
    count, made = len(groups[0]), []
    product, same, own = np.arange(count)[:, None], np.ones((count, count)), np.eye(count)
    levels = np.kron(np.eye(stores), 0.15 * same + 0.04 * own)
    walks = [
        walk(pantry, product, 9 * same + 0.3 * own, 0.01, 6),
        walk(pantry, np.arange(stores)[:, None, None] * count + product, levels, 0.006, 26),
    ]
    for alike in groups:
        terms = [(np.linalg.inv(a**2 * same + b**2 * own), [(product, x)]) for x, a, b in features(pantry, alike)]
        made.append((alike, Block((stores, count, weeks), [*walks, *terms])))
    pulls = [
        (np.eye(pantry.department.max() + 1) / 0.25**2, [(pantry.department[:, None], x[:, None])])
        for x in pantry.crowds
    ]
    shut = np.eye(1) / 0.2**2, [(np.zeros(1, int), np.log(pantry.open.clip(0.01))[:, None])]
    return [*made, (np.arange(products), Block(pantry.shape, [*pulls, shut]))]


def unmet(mean: Array, sold: Array) -> Array:
    """The demand that is expected beyond `sold`, given that there was at least so much."""
    share = mean / (mean + SHAPE)
    reached = np.where(sold > 0, special.betainc(sold.clip(1), SHAPE, share), 1)
    beyond = np.where(sold > 1, special.betainc((sold - 1).clip(1), SHAPE + 1, share), 1)
    return np.asarray((mean * beyond / reached.clip(1e-300) - sold).clip(0))


def expected_demand(pantry: Pantry, rounds: int = 7) -> Array:
    """For every week, with everything in stock."""
    sold, parts = pantry.sold, blocks(pantry)
    seen = (np.arange(len(pantry.weeks)) < pantry.past) & (pantry.open[:, None] > 0)
    sold_out, same_group = seen & (pantry.closing == 0), np.equal.outer(pantry.group, pantry.group) * 1.0
    fitted = np.log(pantry.open.clip(1e-6))[:, None] + np.zeros(pantry.shape)
    wanted, gained = sold.copy(), np.zeros(pantry.shape)
    for number in range(rounds):
        for alike, block in parts if number else parts[:-1]:
            counted, now = wanted[:, alike], fitted[:, alike]
            # The first round starts from the sales themselves.
            mean = np.exp(now) + gained[:, alike] if number else counted + 0.5
            residual = (counted - mean) / np.exp(now) if number else np.log(mean) - now
            share = np.exp(now) / mean if number else 1
            fitted[:, alike] += block.refit(seen * share**2 * mean / (1 + mean / SHAPE), residual)
        mean, lost = np.exp(fitted), np.zeros(pantry.shape)
        lost[sold_out] = unmet((mean + gained)[sold_out], sold[sold_out])
        wanted = sold + lost
        # Some of those who find a product sold out take another of its group.
        offered = lost / (same_group @ mean - mean)
        offered = mean * (same_group @ offered - offered)
        weight = seen * offered / (mean * (1 + mean / SHAPE))
        gained = offered * np.clip((weight * (wanted - mean)).sum() / ((weight * offered).sum() + 20), 0, 1)
    return np.asarray(np.exp(fitted))
