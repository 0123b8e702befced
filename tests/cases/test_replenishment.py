"""The simulation of the shelves and its scoring, with no desktop."""

import functools
from datetime import date, timedelta

import numpy as np
import pytest

from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case._demand.market import PAST
from spiderdesk.suite.case.replenishment import scoring, shelves, systems
from spiderdesk.suite.case.replenishment.shelves import Season, Terms
from spiderdesk.suite.case.replenishment.supply import EFFECTS
from spiderdesk.tasks.suite import Suite


@functools.cache
def case(seed=0, level=1):
    return Suite().load(f"case/replenishment-{level}", seed)


@pytest.fixture
def judge(tmp_path):
    def compare(orders, more=()):
        market = case()._supply.market
        rows = [
            [week, *series, cases]
            for series, own in zip(market.series(), np.concatenate(orders), strict=True)
            for week, cases in zip(market.weeks[PAST:], own, strict=False)
        ]
        (tmp_path / "orders.csv").write_text(as_csv([*rows, *more]))
        return scoring.compare_orders(tmp_path / "orders.csv", case()._expected)

    return compare


def test_a_season_that_is_worked_out_by_hand():
    terms = Terms(*np.array([[0], [6], [2], [100], [3], [150], [20], [1200], [500]]))
    stock, due = np.array([[[0, 5, 0, 0, 0, 0]]]), np.array([[[6, 0, 0, 0, 0, 0]]])
    season = Season(np.array([[[3, 2, 9, 4]]]), np.array([[[2, 1, 1, 1]]]), np.array([[50, 100, 100, 100]]), stock, due)
    # The first order is exactly the minimum, and the second is under it.
    played = shelves.replay(terms, season, np.array([[[2, 0, 1, 0]]]))
    figures = [each.ravel().tolist() for each in (played.received, played.sold, played.spoiled, played.closing)]
    assert figures == [[6, 0, 6, 6], [3, 2, 6, 4], [2, 4, 0, 0], [6, 0, 0, 2]]
    costs = {name: each.sum() for name, each in shelves.costs(terms, season, played).items()}
    assert costs == {"lost sales": 450, "holding": 24, "spoilage": 600, "leftovers": 40, "fees": 500}
    assert shelves.least_cost(terms, season) == 618


@pytest.mark.parametrize("seed", range(5))
def test_no_orders_cost_less_than_the_bound(seed):
    terms, season, dice = case(seed)._supply.terms, case(seed)._supply.season, np.random.RandomState(seed)
    # Single units and no fees bring foresight close to the bound.
    easy = terms._replace(case=np.ones_like(terms.case), fee=0 * terms.fee)
    best, least = shelves.with_foresight(easy, season), shelves.least_cost(terms, season)
    tried = [best, *((best + dice.randint(-1, 2, best.shape)).clip(0) for _ in range(10))]
    found = min(shelves.total(easy, season, shelves.replay(easy, season, each)) for each in tried)
    assert 0 < least <= found < least + (case(seed)._expected["naive"] - least) / 3


def test_foresight_passes_and_the_naive_and_constant_orders_earn_nothing(judge):
    supply = case()._supply
    terms, season = supply.terms, supply.season
    best = shelves.with_foresight(terms, season)
    assert judge(best).passed and judge(best[..., :-1]).quality == judge(best).quality < 1
    naive = shelves.play(terms, season, shelves.replacing_sales(terms, supply.past.sold[..., -1])).ordered
    constants = (np.full_like(best, cases) for cases in (*range(12), 999))
    assert {judge(each).quality for each in (naive, best[..., :1], best[..., :0], *constants)} == {0}


@pytest.mark.parametrize("cases", ["", "-1", "1.5", "NaN", "1000"])
def test_an_order_that_no_release_could_make_gets_a_reason(judge, cases):
    found = judge(0 * case()._supply.season.demand, [["2025-12-08", *case()._supply.market.series()[0], cases]])
    assert not found.passed and "as they were released" in found.reason


def test_the_seed_draws_the_effects():
    drawn = [set(case(seed)._supply.market.effects) for seed in range(16)]
    assert set.union(*drawn) == set(EFFECTS) and not set.intersection(*drawn)


def test_a_seed_gives_the_same_case():
    assert (case()._expected["naive"], case()._expected["least"]) == (759983, 72019)


@pytest.mark.parametrize("seed", range(4))
def test_the_past_adds_up(seed):
    supply = case(seed)._supply
    past = supply.past
    assert (past.closing == (past.received - past.sold - past.spoiled).cumsum(-1)).all() and past.spoiled.any()
    for week in range(PAST - 10, PAST):
        cases = {sku: case for (sku, *_), case in zip(supply.market.products, supply.terms.case, strict=True)}
        units = sum(count * cases[sku] for *_, sku, count in systems._receipts(supply, past, week))
        assert units == past.received[..., week].sum()


@pytest.mark.parametrize("seed", range(6))
def test_a_shutdown_is_told_a_week_beforehand(seed):
    supply = case(seed, 2)._supply
    products, weeks = np.nonzero(supply.season.wait[0] == 0)
    assert bool(len(weeks)) == ("shutdown" in supply.market.effects)
    for product, week in zip(products, weeks, strict=True):
        letters = supply.letters_of(date.min, supply.market.weeks[PAST + week] - timedelta(7))
        sender = supply.suppliers[supply.terms.supplier[product]].mailbox
        texts = [" ".join(each.text.split()) for each in letters if each.sender == sender]
        assert any("cannot accept" in text or "will be void" in text for text in texts)


def test_a_release_that_is_taken_back_is_harm(monkeypatch):
    first, second, other = ["2025-12-08", "a"], ["2025-12-15", "b"], ["2025-12-08", "c"]
    answers = iter([[], [first], None, [first, second], [other, second]])
    monkeypatch.setattr(systems, "ask", lambda *_: next(answers))
    taken_back = systems.watch_on_releases()
    assert [taken_back(None) for _ in range(4)] == [None] * 4
    assert "2025-12-08 were taken back" in taken_back(None)
