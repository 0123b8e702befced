"""The family legacy, with no desktop."""

import csv
import functools

import numpy as np
import pytest

from spiderdesk.suite.case.legacy import catalogue, history, quote, scoring, solver, systems
from spiderdesk.tasks.suite import Suite


@functools.cache
def case(level, seed):
    return Suite().load(f"case/legacy-{level}", seed)


def verdict(folder, text):
    (folder / "prices.csv").write_text(text)
    return scoring.compare_prices(folder / "prices.csv", {"1": 1050, "2": 2000})


def test_a_tariff_is_applied_in_its_order():
    request = "1,2025-06-02,DEN,web,club,30,kayak,2,2025-06-07,9,3,none,6"
    header = systems.as_requests(case(1, 0).requests, 1).splitlines()[0]
    rules = [
        quote.Rule({"weekday": [5]}, "late", "five miles", 300),
        quote.Rule({"channel": [1]}, "percent", "quote", -7.5),
        quote.Rule({"month": [5]}, "early", "item", 150),
        quote.Rule({"month": [6]}, "early", "item", 999),
    ]
    tariff = quote.Tariff([4400] * 16, [1, 2, 2.5], rules, [(0, 5, 0.5), (50, 25, 0)], 0)
    # (44 * 2 * 2.5 + 1.50 * 2) * 0.925 is 206.275, and six miles are two started fives.
    assert quote.prices(tariff, quote.columns_of(csv.DictReader([header, request]))).tolist() == [20625 + 600]


@pytest.mark.parametrize("seed", range(3))
def test_the_reference_is_exact_on_new_requests(seed):
    task = case(1, seed)
    found = solver.induced(task.quotes, task.charged[0], catalogue.TESTS)
    assert quote.prices(found, task.requests).tolist() == list(task.expected.values())


def test_the_seed_draws_the_rules():
    first, second = ({tuple(rule.when) for rule in case(2, seed).tariff.rules} for seed in (0, 1))
    assert len(first - second) > 5


@pytest.mark.parametrize(("level", "seed"), [(1, 0), (1, 1), (2, 0)])
def test_every_rule_is_tried_and_lazy_prices_earn_little(level, seed):
    task = case(level, seed)
    tariff, right = task.tariff, np.array(list(task.expected.values()))
    for rule in tariff.rules:
        without = tariff._replace(rules=[each for each in tariff.rules if each is not rule])
        assert (quote.prices(without, task.requests) != right).sum() >= 10
    assert (quote.prices(tariff._replace(rules=[]), task.requests) == right).mean() < 0.1
    assert np.bincount(right).max() < len(right) / 10


def test_only_some_overrides_are_marked():
    task = case(2, 0)
    cents, reasons = task.charged
    changed = cents != quote.prices(task.tariff, task.quotes)
    assert 0.01 < changed.mean() < 0.03
    assert 0.3 < (reasons[changed] != "").mean() < 0.5


def test_a_request_in_the_gap_about_a_threshold_is_not_settled():
    def aged(*ages):
        return history.subset(case(1, 0).quotes, np.zeros(len(ages), int)) | {"renter_age": np.array(ages)}

    from_65 = quote.Rule({"renter_age": [8, 9]}, "percent", "quote", -10)
    found = history.settled([from_65], aged(30, 62, 67, 75), aged(20, 40, 62, 64, 65, 67, 70, 80))
    assert found.tolist() == [False, True, True, False, False, True, True, False]


@pytest.mark.parametrize(
    "text", ["quote_id,price\n1,10.5\n2,20\n", "\ufeff,Price,QUOTE_ID\r\n0,$20.00,2.0\r\n1,10.50,1"]
)
def test_right_prices_pass_in_any_ordinary_form(tmp_path, text):
    assert verdict(tmp_path, text)


@pytest.mark.parametrize("rows", ["2,20.01", "2,nan", "2,inf", "2,", "2", "2,free", "", "2,20\n2,21"])
def test_a_wrong_price_costs_its_share(tmp_path, rows):
    found = verdict(tmp_path, f"quote_id,price\n1,10.50\n{rows}")
    assert (found.passed, found.share) == (False, 0.5)
    assert "Quote 2" in found.reason


@pytest.mark.parametrize(("text", "reason"), [("", "columns"), ("1,10.5", "columns"), ("quote_id,price\n3,1", "'3'")])
def test_a_malformed_file_gets_its_reason(tmp_path, text, reason):
    found = verdict(tmp_path, text)
    assert not found
    assert reason in found.reason
