import itertools
import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

from spiderdesk.errors import UsageError
from spiderdesk.report.statistics import paired_difference, pass_all_k, pass_at_k, rate


def clustered_mean(values, groups):
    model = OLS(np.array(values, float), np.ones(len(values)))
    return model.fit(cov_type="cluster", cov_kwds={"groups": np.array(groups)}, use_t=True)


def draw(rng, chances):
    """Template N has between 2 and 8 episodes."""
    return {(n, seed): rng.random() < chance for n, chance in enumerate(chances) for seed in range(2 + n % 7)}


def rate_of(episodes):
    return rate((key[0], passed) for key, passed in episodes.items())


@pytest.mark.parametrize(("passed", "total"), [(0, 1), (1, 1), (0, 12), (3, 12), (12, 12), (70, 494)])
def test_unrelated_episodes_get_wilsons_interval(passed, total):
    found = rate((n, n < passed) for n in range(total))
    assert (found.low, found.high) == pytest.approx(proportion_confint(passed, total, method="wilson"))


@pytest.mark.parametrize(("passed", "templates"), [(0, 1), (1, 1), (0, 9), (4, 9), (9, 9)])
def test_episodes_that_only_repeat_their_template_add_nothing(passed, templates):
    found = rate((n, n < passed) for n in range(templates) for _ in range(20))
    assert (found.low, found.high) == pytest.approx(proportion_confint(passed, templates, method="wilson"))
    assert (found.passed, found.total, found.clusters) == (passed * 20, templates * 20, templates)


def test_a_rate_uses_statsmodels_clustered_variance():
    rng = random.Random(1)
    episodes = draw(rng, [rng.betavariate(1, 2) for _ in range(40)])
    fit, found = clustered_mean(list(episodes.values()), [key[0] for key in episodes]), rate_of(episodes)
    share = fit.params[0]
    freedom = min(len({n for (n, _), passed in episodes.items() if passed == side}) for side in (True, False)) - 1
    effective = share * (1 - share) / fit.bse[0] ** 2 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, freedom)) ** 2
    assert 40 < effective < len(episodes)
    assert (found.low, found.high) == pytest.approx(proportion_confint(share * effective, effective, method="wilson"))


@pytest.mark.parametrize("templates", [6, 7, 30, 201])
def test_a_difference_agrees_with_statsmodels(templates):
    rng = random.Random(templates)
    first = draw(rng, [0.05 if n % 3 else 0.9 for n in range(templates)])
    second = draw(rng, [0.8 if n % 3 else 0.05 for n in range(templates)])
    second |= {(n, 0): not first[n, 0] for n in range(templates)}
    fit = clustered_mean([second[key] - first[key] for key in first], [key[0] for key in first])
    found = paired_difference(first, second)
    assert (found.value, found.low, found.high) == pytest.approx((fit.params[0], *fit.conf_int()[0].clip(-1, 1)))
    assert found.p_value == pytest.approx(fit.pvalues[0])


def test_too_little_evidence_proves_nothing():
    assert (rate([]).low, rate([]).high) == (0, 1)
    one = paired_difference({("a", n): False for n in range(50)}, {("a", n): True for n in range(60)})
    assert (one.value, one.low, one.high, one.p_value, one.pairs, one.gained) == (1, -1, 1, 1, 50, 50)
    same = {(n, 0): True for n in range(100)}
    unchanged = paired_difference(same, same)
    assert (unchanged.value, unchanged.p_value) == (0, 1)
    assert unchanged.high == -unchanged.low == pytest.approx(stats.t.ppf(0.975, 99) * 2**0.5 / 102)
    assert paired_difference(dict.fromkeys("abc", False), dict.fromkeys("abc", True)).p_value > 0.1
    assert paired_difference({}, same).pairs == 0


@pytest.mark.parametrize(("templates", "mean"), [(5, 0.5), (12, 0.15), (40, 0.05), (40, 0.4)])
def test_intervals_cover_the_truth_where_one_that_ignores_templates_does_not(templates, mean):
    rng, trials = random.Random(7), 1000
    ours = naive = differences = 0
    for _ in range(trials):
        chances = [rng.betavariate(mean, 1 - mean) for _ in range(templates)]
        first = draw(rng, chances)
        # The second agent has mastered a fifth of the templates.
        second = draw(rng, [1 if rng.random() < 0.2 else chance for chance in chances])
        found, unclustered, change = rate_of(first), rate(first.items()), paired_difference(first, second)
        ours += found.low <= mean <= found.high
        naive += unclustered.low <= mean <= unclustered.high
        differences += change.low <= 0.2 * (1 - mean) <= change.high
        assert (change.p_value < 0.05) == (not change.low <= 0 <= change.high)
    assert 0.93 <= ours / trials <= (0.98 if templates >= 40 else 0.995)
    assert naive / trials < 0.85
    assert differences / trials >= 0.9


@pytest.mark.parametrize(("templates", "seeds"), [(10, 1), (17, 1), (17, 20), (40, 1)])
def test_a_difference_with_few_flips_or_none_has_a_useful_interval_that_covers_the_truth(templates, seeds):
    first = dict.fromkeys(itertools.product(range(templates), range(seeds)), False)
    assert paired_difference(first, first).high < 2.8 / templates
    rng, trials = random.Random(5), 400
    for gained in (0.02, 0.05, 0.1, 0.15, 0.2):
        covered = 0
        for _ in range(trials):
            mastered = [rng.random() < gained for _ in range(templates)]
            found = paired_difference(first, {key: mastered[key[0]] for key in first})
            covered += found.low <= gained <= found.high
        assert covered / trials >= 0.93


@pytest.mark.parametrize("templates", [4, 12, 40])
def test_equal_agents_are_seldom_called_different(templates):
    rng, alarms = random.Random(3), 0
    for _ in range(1000):
        first, second = (draw(rng, [rng.betavariate(0.4, 0.6) for _ in range(templates)]) for _ in range(2))
        alarms += paired_difference(first, second).p_value < 0.05
    assert alarms <= 65


def test_pass_at_k_and_pass_all_k_agree_with_scipy():
    for attempts, passed, k in itertools.product(range(1, 7), range(7), range(1, 7)):
        if max(passed, k) <= attempts:
            assert pass_at_k(attempts, passed, k) == pytest.approx(stats.hypergeom.sf(0, attempts, passed, k))
            assert pass_all_k(attempts, passed, k) == pytest.approx(stats.hypergeom.pmf(k, attempts, passed, k))
    with pytest.raises(UsageError, match="within the 2 attempts"):
        pass_at_k(2, 1, 3)
