"""The Trails app's tests and their scoring, with no desktop."""

import functools

import numpy as np
import pytest

from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case.experiments import scoring
from spiderdesk.suite.case.experiments.trials import CAMPAIGN, FLAWS, INVITATION, PLATFORMS, ROLLOUT, SPLIT
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import calendar


@functools.cache
def case(seed=0, level=1):
    return Suite().load(f"case/experiments-{level}", seed)


def expected():
    return scoring.expectation(case()._trials, case().bar)


def flawed(flaw):
    cases = [case(seed) for seed in range(10)]
    found = [(one, key, each) for one in cases for key, each in one._trials.tests.items() if flaw in each.flaws]
    assert found
    return found


@pytest.fixture
def judge(tmp_path):
    def compare(rows):
        (tmp_path / "lifts.csv").write_text(as_csv(rows))
        return scoring.compare_lifts(tmp_path / "lifts.csv", expected())

    return compare


def test_quality_runs_from_the_naive_method_to_the_floor(judge):
    trials, lifts = case()._trials, expected()["lifts"]
    assert judge((key, scoring.raw_comparison(trials, each)) for key, each in trials.tests.items()).quality == 0
    assert judge((key.lower(), f"{lift:.1f} %") for key, lift in lifts.items()).quality == 1
    halfway = (expected()["naive"] * expected()["least"]) ** 0.5
    assert judge((key, lift - halfway) for key, lift in lifts.items()).quality == pytest.approx(0.5)


@pytest.mark.parametrize("lift", [0, 3, 5.5, 8, -10, 1e308])
def test_a_constant_earns_nothing(judge, lift):
    assert judge((key, lift) for key in case()._trials.tests).quality == 0


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda rows: rows[1:], "1 are missing"),
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [*rows, ["T-1", 1]], "none of them"),
        *((lambda rows, bad=bad: [[rows[0][0], bad], *rows[1:]], "a number") for bad in ("", "NaN", "Infinity", "x")),
    ],
)
def test_a_malformed_table_gets_a_reason(judge, spoil, reason):
    found = judge(spoil(list(expected()["lifts"].items())))
    assert not found.passed and not found.quality and reason in found.reason


def test_the_seed_draws_the_flaws_and_every_design_occurs():
    drawn = [case(seed)._trials for seed in range(10)]
    flaws = [{flaw for each in trials.tests.values() for flaw in each.flaws} for trials in drawn]
    assert set.union(*flaws) == set(FLAWS) and not set.intersection(*flaws)
    assert all({each.design for each in one.tests.values()} == {SPLIT, INVITATION, CAMPAIGN, ROLLOUT} for one in drawn)


def test_a_seed_gives_the_same_case():
    assert int(case()._trials.views.sum()) == 750373


def test_the_floor_is_the_error_of_someone_who_knows_the_expected_views():
    errors, floors = [], []
    for trials in (case(seed)._trials for seed in range(10)):
        for trial in trials.tests.values() if not {"bots", "lost logging"} & set(trials.flaws) else ():
            weeks, has = slice(trial.start, trial.end), trials.has(trial)
            means, views = trials.expected[:, weeks][has], trials.views[:, weeks][has]
            ratio = np.average(views / means, weights=means / (1 + means * trials.size.noise**2))
            errors.append(100 * (1 + trial.lift) * abs(ratio - 1))
            floors.append(scoring.least_error(trials, trial))
    assert np.mean(errors) == pytest.approx(np.mean(floors), rel=0.25)


def test_the_mail_tells_of_every_loss_of_logs():
    for one, key, trial in flawed("lost logging"):
        first = one._trials.monday(trial.lost[0])
        words = (key, PLATFORMS[trial.platform], f"{first:%B} {first.day}", ("control", "treatment")[trial.spoiled_arm])
        assert any(all(word in " ".join(each.text.split()) for word in words) for each in one.letters())
        assert all(each.sent.date() < calendar.TODAY for each in one.letters())


def test_a_fault_in_the_buckets_shows_in_the_sizes_of_the_arms():
    for one, _, trial in flawed("bucketing"):
        on = one._trials.platform[trial.members] == trial.platform
        shares = np.array(trial.shares)[trial.entered - trial.start][on]
        assert abs((trial.is_treated[on] - shares).sum()) > 4 * (shares * (1 - shares)).sum() ** 0.5


def test_tests_with_one_salt_can_be_told_apart():
    for _, _, trial in flawed("shared salt"):
        assert trial.salt == trial.twin.salt and 0.1 < (trial.is_treated != trial.twin.is_treated).mean() < 0.4
