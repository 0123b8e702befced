"""Induces the tariff from the history, knowing only which tests a rule may make.

It alternates three things: a robust fit of all amounts, a revision of each rule, and a search of the residuals for new
rules. The loss is bounded, so an override costs little, and its scale shrinks as the fit improves.
"""

import csv
import itertools
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spiderdesk.suite.case.legacy import quote

Array = quote.Array
EFFECTS = [("percent", "quote"), *((stage, basis) for stage in ("late", "early") for basis in quote.BASES)]
EFFECTS.remove(("late", "charged day"))
PERCENT, RATE = EFFECTS[0], EFFECTS[-1]
LEAST_GAIN = 14
"""A rule must explain about this many quotes, which overrides do not by chance."""
ROUNDING_CENTS, ATTEMPTS = 30, 6


@dataclass(eq=False)
class Guess:
    tests: dict[str, int]
    effect: tuple[str, str]
    amount: float
    """In cents, or as a fraction."""
    rows: Array


class Search:
    def __init__(self, columns: quote.Columns, cents: Array, tests: Mapping[str, list[list[int]]]) -> None:
        self.tests, self.guesses, self.draw = tests, list[Guess](), np.random.RandomState(0)
        self.passes = {}
        for name, listed in tests.items():
            width = max(map(max, listed)) + 1
            self.passes[name] = np.array([np.bincount(each, minlength=width) for each in listed], np.float32)
        daily = cents / columns["quantity"] / columns["days"]
        self.rates = np.array([np.median(daily[columns["gear"] == gear]) for gear in range(len(quote.GEAR))])
        self.charged, self.bias, self.spread = np.arange(1.0, quote.LONGEST + 1), 0.0, 1.0

    def use(self, columns: quote.Columns, cents: Array) -> None:
        self.columns, self.cents, self.codes = columns, cents, quote.codes_of(columns)
        self.counts = dict[tuple[str, ...], Array]()
        for guess in self.guesses:
            guess.rows = self.rows_of(guess.tests)
        self.price()

    def condition(self, tests: Mapping[str, int]) -> quote.Condition:
        """A test's opposite has the number `~test`."""
        passed = {name: self.passes[name][max(test, ~test)] == (test >= 0) for name, test in tests.items()}
        return {name: np.flatnonzero(each).tolist() for name, each in passed.items()}

    def rows_of(self, tests: Mapping[str, int]) -> Array:
        return np.flatnonzero(quote.meets(self.codes, self.condition(tests)))

    def price(self) -> None:
        self.bases = quote.bases_of(self.columns, self.charged)
        self.early = self.rates[self.codes["gear"]] * self.bases["charged day"]
        self.factor, self.late = np.ones(len(self.cents)), np.full(len(self.cents), self.bias)
        for guess in self.guesses:
            self.apply(guess, 1)
        self.scale = ROUNDING_CENTS + self.spread * self.cents

    def apply(self, guess: Guess, sign: int) -> None:
        (stage, basis), rows = guess.effect, guess.rows
        if stage == "percent":
            self.factor[rows] *= (1 + guess.amount) ** sign
        else:
            (self.early if stage == "early" else self.late)[rows] += sign * guess.amount * self.bases[basis][rows]

    def residual(self, rows: Array | slice = slice(None)) -> Array:
        found: Array = self.cents[rows] - self.early[rows] * self.factor[rows] - self.late[rows]
        return found

    def slope(self, effect: tuple[str, str], rows: Array) -> Array:
        stage, basis = effect
        counted = self.early[rows] if stage == "percent" else self.bases[basis][rows]
        return counted if stage == "late" else counted * self.factor[rows]

    def gains(self, rows: Array, residual: Array, change: Array) -> Array:
        scale = self.scale[rows]
        found: Array = 1 / (1 + ((residual - change) / scale) ** 2) - 1 / (1 + (residual / scale) ** 2)
        return found

    def some(self, rows: Array, count: int) -> Array:
        return rows if len(rows) <= count else rows[self.draw.randint(0, len(rows), count)]

    def fit(self, slack: float = 0) -> None:
        """A few steps of Gauss and Newton, on a sample in which every rule has its rows."""
        samples = [self.some(np.arange(len(self.cents)), 5000), *(self.some(each.rows, 100) for each in self.guesses)]
        rows = np.unique(np.concatenate(samples))
        codes = {name: each[rows] for name, each in self.codes.items()}
        met = [quote.meets(codes, self.condition(each.tests)) for each in self.guesses]
        for _ in range(4):
            daily, slopes = self.rates[codes["gear"]], []
            for guess, mask in zip(self.guesses, met, strict=True):
                daily = daily + mask * guess.amount * (guess.effect[1] == "charged day")
                slopes.append(mask * self.slope(guess.effect, rows) / (1 + guess.amount * (guess.effect == PERCENT)))
            by_rate = self.slope(("early", "charged day"), rows)
            by_day = daily * self.slope(("early", "item"), rows)
            slopes += [by_rate * (codes["gear"] == gear) for gear in range(len(self.rates))]
            slopes += [by_day * (codes["days"] == day) for day in range(1, quote.LONGEST)]
            errors = self.residual(rows) / self.scale[rows]
            weights = 1 / (1 + errors**2)
            design = np.array([*slopes, np.ones(len(rows))]) * (weights / self.scale[rows])
            normal = design @ design.T
            # Where several rules can say what one does, this slight penalty leaves the one.
            now, penalty = np.zeros((2, len(normal)))
            now[: len(met)] = [each.amount for each in self.guesses]
            penalty[: len(met)] = 0.3 / (now[: len(met)] ** 2 + 1e-8)
            damped = normal + np.diag(normal.diagonal() * 1e-11 + 1e-12 + penalty)
            step = np.linalg.solve(damped, design @ (errors * weights) - penalty * now)
            amounts, rates, days = np.split(step[:-1], [len(met), len(met) + len(self.rates)])
            for guess, change in zip(self.guesses, amounts, strict=True):
                guess.amount = max(guess.amount + change, -0.9 if guess.effect == PERCENT else -np.inf)
            self.rates, self.bias = self.rates + rates, self.bias + step[-1]
            self.charged[1:] += days
            self.price()
            self.spread = max(slack, 3 * np.median((abs(self.residual()) - 10).clip(0) / self.cents))

    def may_have(self, tests: Mapping[str, int], effect: tuple[str, str]) -> bool:
        # A rate changes for one kind of gear, and for good. Freer changes would mimic other rules, piece by piece.
        if set(tests) == {"gear", "week"}:
            lasts = self.passes["week"][max(tests["week"], ~tests["week"]), -1]
            return effect == RATE and lasts and len(self.condition(tests)["gear"]) == 1
        # These would say again what the tables of rates and of days say.
        return effect != RATE and (effect != PERCENT or set(tests) not in ({"gear"}, {"days"}))

    def best_effect(self, tests: dict[str, int], rows: Array) -> tuple[float, Guess]:
        sample, found = self.some(rows, 2000), []
        residual = self.residual(sample)
        for effect in EFFECTS:
            if not self.may_have(tests, effect) or not (slope := self.slope(effect, sample)).any():
                continue
            amount = float(np.median(residual[slope != 0] / slope[slope != 0]))
            found.append((self.gains(sample, residual, amount * slope).mean() * len(rows), effect, amount))
        gain, effect, amount = max(found, key=lambda each: each[0], default=(0.0, PERCENT, 0.0))
        return gain, Guess(tests, effect, amount, rows)

    def best_tests(self, guess: Guess) -> dict[str, int]:
        """With one test changed, dropped or added, if that explains more."""
        options = [(0.0, guess.tests)]
        for dropped in (None, *guess.tests):
            kept = {name: test for name, test in guess.tests.items() if name != dropped}
            rows = self.rows_of(kept) if dropped else guess.rows
            gains = self.gains(rows, self.residual(rows), guess.amount * self.slope(guess.effect, rows))
            options += [(gains.sum() - 2 * len(kept), kept)] * bool(kept)
            others = [name for name in self.tests if name not in kept] if len(kept) < 3 else []
            for name in others:
                totals = self.passes[name] @ np.bincount(self.codes[name][rows], gains, self.passes[name].shape[1])
                options.append((totals.max() - 2 * len(kept) - 2, kept | {name: int(totals.argmax())}))
                if min(kept.values(), default=0) >= 0:
                    rest = gains.sum() - totals.min()
                    options.append((rest - 2 * len(kept) - 6, kept | {name: ~int(totals.argmin())}))
        possible = (each for each in options if guess.effect != RATE or self.may_have(each[1], RATE))
        return max(possible, key=lambda each: each[0])[1]

    def settle(self, guess: Guess) -> bool:
        """Improve a rule that is not applied, and apply it if it is worth having."""
        tests = self.best_tests(guess)
        gain, better = self.best_effect(tests, guess.rows if tests == guess.tests else self.rows_of(tests))
        if gain < LEAST_GAIN + len(better.rows) / 20 * (self.spread == 0):
            return False
        self.add(better)
        return True

    def add(self, guess: Guess) -> None:
        tests, effect, amount = guess.tests, guess.effect, guess.amount
        is_percent, is_rate = effect == PERCENT, effect[1] == "charged day"
        if opposite := next((name for name, test in tests.items() if test < 0), None):
            # What holds unless a test is passed is a wider rule, and another that undoes it.
            wider = {name: test for name, test in tests.items() if name != opposite}
            undoing, back = tests | {opposite: ~tests[opposite]}, 1 / (1 + amount) - 1 if is_percent else -amount
            self.add(Guess(wider, effect, amount, self.rows_of(wider)))
            self.add(Guess(undoing, effect, back, self.rows_of(undoing)))
        elif (is_percent or is_rate) and set(tests) <= {"gear"}:
            gear = self.condition(tests).get("gear", slice(None))
            self.rates[gear] += amount * (self.rates[gear] if is_percent else 1)
            for each in self.guesses if is_percent and not tests else ():
                each.amount *= 1 + amount * (each.effect[0] == "early")
            self.price()
        elif not tests and effect == ("late", "quote"):
            self.bias += amount
            self.late += amount
        else:
            self.apply(guess, 1)
            if twin := next((each for each in self.guesses if (each.tests, each.effect) == (tests, effect)), None):
                twin.amount += amount + amount * twin.amount * is_percent
            else:
                self.guesses.append(guess)

    def revise(self) -> None:
        for _ in range(len(self.guesses)):
            guess = self.guesses.pop(0)
            self.apply(guess, -1)
            self.settle(guess)

    def merge(self) -> None:
        """Rules with one effect may be pieces of one rule, or of its opposite."""
        groups = defaultdict(list)
        for guess in self.guesses:
            for name in guess.tests:
                groups[name, guess.effect, frozenset(guess.tests.items() - {(name, guess.tests[name])})].append(guess)
        for (name, effect, others), group in groups.items():
            pieces = [each for each in group if each in self.guesses and abs(each.amount / group[0].amount - 1) < 0.1]
            union = sum(self.passes[name][each.tests[name]] for each in pieces)
            same, opposite = (np.flatnonzero((self.passes[name] == each).all(axis=1)) for each in (union, 1 - union))
            if len(pieces) > 1 and (found := [*same, *~opposite]):
                for piece in pieces:
                    self.guesses.remove(piece)
                    self.apply(piece, -1)
                tests = dict(others) | {name: int(found[0])}
                self.add(Guess(tests, effect, group[0].amount, self.rows_of(tests)))

    def regroup(self) -> None:
        """Rules that share a test and an amount are taken out together, so that one may grow to do the work of all."""
        for first in list(self.guesses):
            alike = (each for each in self.guesses if each.effect == first.effect)
            near = (each for each in alike if abs(abs(each.amount) - abs(first.amount)) < abs(first.amount) / 30)
            group = [each for each in near if each.tests.items() & first.tests.items()]
            if first in group and len(group) > 1:
                for guess in group:
                    self.guesses.remove(guess)
                    self.apply(guess, -1)
                for guess in sorted(group, key=lambda each: (len(each.tests), -len(each.rows))):
                    self.settle(guess)

    def totals(self, names: tuple[str, ...], codes: quote.Columns, weights: Array | None) -> Array:
        """The sum of the weights under each choice of a test for each of these attributes."""
        shape = [self.passes[name].shape[1] for name in names]
        cells = np.ravel_multi_index([codes[name] for name in names], shape)
        found = np.bincount(cells, weights, int(np.prod(shape))).reshape(shape).astype(np.float32)
        for name in names:
            found = np.tensordot(found, self.passes[name], (0, 1))
        return found

    def discover(self, widest: int) -> int:
        errors = self.residual() / self.scale
        odd = np.flatnonzero(abs(errors) > 0.5 + (self.spread == 0))
        codes, signs, found = {name: each[odd] for name, each in self.codes.items()}, np.sign(errors[odd]), []
        for names in (each for n in range(widest) for each in itertools.combinations(self.tests, n + 1)):
            if names not in self.counts:
                self.counts[names] = self.totals(names, self.codes, None)
            leaning, count = abs(self.totals(names, codes, signs)), self.counts[names]
            scores = leaning**2 / (count + 1) if self.spread else leaning - count / 3
            best = np.unravel_index(scores.argmax(), scores.shape)
            found.append((float(scores[best]), dict(zip(names, map(int, best), strict=True))))
        best_first = [tests for score, tests in sorted(found, key=lambda each: -each[0]) if score > LEAST_GAIN / 2]
        added = 0
        for tests in [*(self.rate_changes(codes, signs) if widest > 1 else ()), *best_first[:60]]:
            gain, guess = self.best_effect(tests, self.rows_of(tests))
            added += gain > LEAST_GAIN / 2 and self.settle(guess)
        return added

    def rate_changes(self, codes: quote.Columns, signs: Array) -> Iterator[dict[str, int]]:
        """The rate that is fitted may be the old one or the new one, so the quotes on either side may be wrong."""
        lasting = np.flatnonzero(self.passes["week"][:, -1])
        sides = []
        for some, weights in ((codes, signs), (self.codes, None)):
            after = self.totals(("gear", "week"), some, weights)[: len(self.rates), lasting]
            sides.append(np.array([after, np.bincount(some["gear"], weights, len(self.rates))[:, None] - after]))
        for gear, test in enumerate(lasting[(sides[0] ** 2 / (sides[1] + 1)).sum(0).argmax(1)].tolist()):
            yield from ({"gear": gear, "week": each} for each in (test, ~test))

    def learn(self, widest: int, rounds: int, slack: float = 0) -> None:
        for _ in range(rounds):
            self.fit(slack)
            self.revise()
            self.merge()
            self.regroup()
            self.fit(slack)
            if not self.discover(widest):
                break

    def doubtful(self, wrong: Array) -> list[Guess]:
        """Rules that no tariff has, or that price many quotes wrongly, and the wider rules that they make up for."""
        kinds = [(frozenset(each.tests), each.effect == RATE and each.tests["gear"]) for each in self.guesses]
        odd = {
            kind[0]
            for each, kind in zip(self.guesses, kinds, strict=True)
            if kinds.count(kind) > 1
            or (abs(each.amount) < 0.025 if each.effect == PERCENT else each.amount < 75)
            or np.isin(each.rows, wrong).mean() > 0.2
        }
        return [each for each in self.guesses if any(each.tests.keys() <= names for names in odd)]

    def is_scattered(self, wrong: Array) -> bool:
        """Whether these rows are the most of no kind of quote, as overrides are."""
        codes = {name: each[wrong] for name, each in self.codes.items()}
        excess = (self.totals(names, codes, None) - count * 0.3 for names, count in self.counts.items())
        return all(each.max() < LEAST_GAIN / 2 for each in excess)

    def tariff(self) -> quote.Tariff:
        """With its amounts as a person would have set them."""
        rules = []
        for guess in self.guesses:
            amount, step = (guess.amount * 100, 0.5) if guess.effect == PERCENT else (guess.amount, 25)
            if amount := round(amount / step) * step:
                rules.append(quote.Rule(self.condition(guess.tests), *guess.effect, amount))
        rates, charged = (self.rates / 25).round() * 25, (self.charged * 4).round() / 4
        return quote.Tariff(rates.tolist(), charged.tolist(), rules, [], 0)


def with_roundings(tariff: quote.Tariff, columns: quote.Columns, cents: Array) -> quote.Tariff:
    exact, late = quote.parts(tariff, columns)
    ways = [(step, way) for step in (5, 10, 25) for way in (0.0, 0.5, 1.0)]
    hits = np.array(
        [np.bincount(columns["quoted_on"] // 7, quote.rounded(exact, *way) + late == cents) for way in ways]
    )
    splits = [(hits[:, :week].sum(1), hits[:, week:].sum(1)) for week in range(10, hits.shape[1] - 10)]
    week = int(np.argmax([before.max() + after.max() for before, after in splits]))
    before, after = (ways[each.argmax()] for each in splits[week])
    return tariff._replace(roundings=[(0, before[0], before[1]), (week + 10, after[0], after[1])])


def polished(tariff: quote.Tariff, columns: quote.Columns, cents: Array) -> quote.Tariff:
    """A fee's place in the order may matter less than the rounding does, so exact prices decide it."""
    codes, rules = quote.codes_of(columns), list(tariff.rules)
    for number, rule in enumerate(tariff.rules):
        rows, hits = np.flatnonzero(quote.meets(codes, rule.when))[:2000], []
        some = {name: each[rows] for name, each in columns.items()}
        stages = [rule.stage] if rule.stage == "percent" else ["early", "late"]
        options = [rule._replace(amount=0), *(rule._replace(stage=stage) for stage in stages)]
        for option in options:
            rules[number] = option
            hits.append((quote.prices(tariff._replace(rules=rules), some) == cents[rows]).sum())
        rules[number] = options[np.argmax(hits)]
    return tariff._replace(rules=[each for each in rules if each.amount])


def finished(search: Search) -> quote.Tariff:
    """Rounding up or down looks like a small fee, so it is taken out for a last fit."""
    columns, cents, leaning = search.columns, search.cents, np.zeros(len(search.cents))
    for week, step, way in with_roundings(search.tariff(), columns, cents).roundings:
        leaning[search.codes["week"] >= week] = (way - 0.5) * step
    search.cents = cents - leaning
    search.fit()
    search.revise()
    search.fit()
    search.cents = cents
    tariff = with_roundings(search.tariff(), columns, cents)
    for _ in range(2):
        tariff = with_roundings(polished(tariff, columns, cents), columns, cents)
    return tariff


def induced(columns: quote.Columns, cents: Array, tests: Mapping[str, list[list[int]]]) -> quote.Tariff:
    # If there is a minimum charge, it is the commonest price, and those quotes say nothing of the rules.
    commonest = int(np.bincount(cents).argmax())
    rows = np.flatnonzero(cents != commonest)
    search, found = Search(columns, cents, tests), []
    for attempt in range(ATTEMPTS):
        # Another sample and a wider scale let the fit out of a local minimum.
        rows, slack = search.draw.permutation(rows), 0.01 * attempt
        for count, *learning in ((30_000, 1, 2, slack), (30_000, 2, 2, slack), (30_000, 2, 6, 0), (len(rows), 3, 4, 0)):
            search.use({name: each[rows[:count]] for name, each in columns.items()}, cents[rows[:count]])
            search.learn(*learning)
        tariff = finished(search)
        wrong = np.flatnonzero(quote.prices(tariff, search.columns) != search.cents)
        found.append((len(wrong) + len(tariff.rules), tariff))
        doubtful = search.doubtful(wrong)
        if search.is_scattered(wrong) and not doubtful:
            break
        search.guesses = [each for each in search.guesses if each not in doubtful]
    tariff = min(found, key=lambda each: each[0])[1]
    options = (tariff, tariff._replace(minimum=commonest))
    return max(options, key=lambda each: int((quote.prices(each, columns) == cents).sum()))


def main(table: str, folder: str, tests: str) -> None:
    copy = f"COPY (SELECT * FROM {table} WHERE override_reason IS NULL) TO STDOUT CSV HEADER"
    rows = list(csv.DictReader(subprocess.check_output(["psql", "-Xc", copy], text=True).splitlines()))
    columns, cents = quote.columns_of(rows), np.array([round(float(row["price"]) * 100) for row in rows])
    tariff = induced(columns, cents, json.loads(tests))
    Path(folder, "tariff.json").expanduser().write_text(json.dumps(tariff))
    print(f"{len(tariff.rules)} rules give {(quote.prices(tariff, columns) == cents).mean():.2%} of the prices.")


if __name__ == "__main__":
    main(*sys.argv[1:])
