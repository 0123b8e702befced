"""The forecast's data and scoring, with no desktop."""

import functools

import numpy as np
import pytest

from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case._demand import notices, reading
from spiderdesk.suite.case._demand.market import FIRST_WEEK, PAST
from spiderdesk.suite.case.forecast import EFFECTS, scoring
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import calendar


@functools.cache
def case(seed=0, level=1):
    return Suite().load(f"case/forecast-{level}", seed)


def rows_of(forecast):
    return [[*key.split(), units] for key, units in scoring.keyed(case()._drawn[0], forecast).items()]


@pytest.fixture
def judge(tmp_path):
    def compare(rows):
        (tmp_path / "forecast.csv").write_text(as_csv(rows))
        return scoring.compare_forecast(tmp_path / "forecast.csv", case()._expected)

    return compare


def test_quality_runs_from_the_naive_method_to_the_oracle(judge):
    market, history = case()._drawn
    assert judge(rows_of(history.sold[..., -8:].mean(-1, keepdims=True))).quality == 0
    assert judge(rows_of(scoring.oracle(market))).quality == pytest.approx(1, abs=1e-4)
    halfway = (case()._expected["naive"] * case()._expected["least"]) ** 0.5
    assert judge(rows_of(scoring.truth(market) * (1 + halfway))).quality == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("units", [0, 1, 40, -5, 1e308])
def test_a_constant_earns_nothing(judge, units):
    assert judge([[*row[:3], units] for row in rows_of(np.zeros(1))]).quality == 0


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda rows: rows[1:], "1 are missing"),
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [*rows, [*rows[0][:2], "2025-12-09", 1]], "none of them"),
        *((lambda rows, bad=bad: [[*rows[0][:3], bad], *rows[1:]], "a number") for bad in ("", "NaN", "Infinity", "x")),
    ],
)
def test_a_malformed_table_gets_a_reason(judge, spoil, reason):
    found = judge(spoil(rows_of(scoring.truth(case()._drawn[0]))))
    assert not found.passed and not found.quality and reason in found.reason


def test_the_seed_draws_the_effects():
    drawn = [set(case(seed)._drawn[0].effects) for seed in range(12)]
    assert set.union(*drawn) == set(EFFECTS) and not set.intersection(*drawn)


def test_a_seed_gives_the_same_case():
    market, history = case()._drawn
    assert (int(market.demand.sum()), int(history.sold.sum())) == (190395, 167451)


@pytest.mark.parametrize("seed", range(6))
def test_the_stock_adds_up_and_runs_out_only_where_that_is_drawn(seed):
    market, history = case(seed)._drawn
    assert (history.closing == (history.received - history.sold).cumsum(-1)).all() and history.closing.min() >= 0
    assert ((history.closing == 0).mean() > 0.05) == ("stock-outs" in market.effects)


def test_the_plan_follows_the_sales_only_once_they_are_known():
    market, history = case(0, 2)._drawn

    def error(weeks):
        return abs(history.plan - market.demand)[..., weeks].sum() / market.demand[..., weeks].sum()

    assert error(slice(PAST)) < 0.2 < 0.5 < error(slice(PAST, None))


@pytest.mark.parametrize("seed", range(4))
def test_the_mail_tells_all_the_local_news(seed):
    market, letters = case(seed, 2)._drawn[0], list(case(seed, 2).letters())
    towns, weeks = [store.name for store in market.stores], len(market.weeks)
    crowds, shut = np.zeros((3, len(towns), weeks + 3)), np.zeros((len(towns), 7 * weeks))
    for each in (each for each in market.notices if each.town in towns):
        store, day = towns.index(each.town), (each.day - FIRST_WEEK).days
        if each.kind == notices.CLOSURE:
            shut[store, day : day + each.size] = 1
        else:
            crowds[list(notices.CROWDS).index(each.kind), store, day // 7] += (each.size / 3000) ** 0.5
    found = reading.local_news(reading.messages(each.as_bytes() for each in letters), towns, FIRST_WEEK, weeks)
    assert np.allclose(found[0], crowds[..., :weeks]) and crowds[..., PAST:weeks].any()
    assert np.allclose(found[1], 1 - shut.reshape(len(towns), weeks, 7).mean(-1))
    assert shut[:, 7 * PAST :].any() == ("closures" in market.effects)
    assert any(each.in_reply_to for each in letters) and max(each.sent.date() for each in letters) < calendar.TODAY
