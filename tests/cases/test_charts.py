import datetime

import pytest

from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case.charts import pages, scoring
from spiderdesk.suite.case.charts.counts import HARDER_KINDS, PLAIN_KINDS, QUARTER
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import calendar


def case(level, seed=0):
    return Suite().load(f"case/charts-{level}", seed)


@pytest.fixture
def judge(tmp_path):
    def judged(rows):
        (tmp_path / "found.csv").write_text(as_csv(rows))
        expected = {"counts": {"DEN 2023-01-02": 1000, "DEN 2023-01-09": 2000}, "naive": 400, "bar": 0.6}
        return scoring.compare_counts(tmp_path / "found.csv", expected)

    return judged


@pytest.mark.parametrize(("error", "quality"), [(0, 1), (0.25, 1), (10, 0.5), (400, 0), (1e300, 0)])
def test_quality_is_logarithmic_in_the_error(judge, error, quality):
    found = judge([("den", "2023-01-02 00:00:00", 1000 + error), ("DEN", "2023-01-09", 2000 - error)])
    assert (found.quality, found.passed) == (pytest.approx(quality), quality == 1)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "1 are missing"),
        ([("DEN", "2023-01-09", "")], "found none"),
        ([("DEN", "2023-01-09", "NaN")], "found 'NaN'"),
        ([("DEN", "2023-01-09", "many")], "found 'many'"),
        ([("DEN", "2023-01-02", 1000)], "is there twice"),
        ([("DEN", "2023-01-10", 2000)], "is none of them"),
    ],
)
def test_a_malformed_table_is_told_why(judge, rows, reason):
    found = judge([("DEN", "2023-01-02", 1000), *rows])
    assert not found.passed and not found.quality and reason in found.reason


@pytest.mark.parametrize(("level", "seed"), [(level, seed) for level in (1, 2, 3) for seed in range(3)])
def test_the_handbooks_rules_lead_from_the_packs_to_the_truth(level, seed):
    archive, seen, corrected = case(level, seed).archive, [], set()
    for chart in archive.charts:
        for store, shown in chart.shown.items():
            for week, count in list(zip(chart.weeks, shown, strict=True))[: -archive.provisional]:
                for each in archive.faults:
                    if each.store_code == store.store_code and each.first_week <= week <= each.last_week:
                        assert each.found_on != chart.printed_on
                        corrected.add(each.found_on < chart.printed_on)
                        count *= each.factor if each.found_on > chart.printed_on else 1
                if week in archive.counts[store]:
                    assert abs(count - archive.counts[store][week]) < 0.6
                    seen.append((store, week))
    assert corrected == {True, False}
    assert len(set(seen)) == sum(map(len, archive.counts.values())) < len(seen)


def test_the_seed_draws_the_kinds_of_chart_and_the_restatements():
    archives = [case(2, seed).archive for seed in range(8)]
    kinds = {frozenset(each.kind for each in archive.charts) for archive in archives}
    assert len(kinds) > 3 and set().union(*kinds) == {*PLAIN_KINDS, *HARDER_KINDS}
    assert {each.provisional for each in archives} == {1, 2, 3}
    assert len({tuple(each.faults) for each in archives}) == 8


def test_level_3_has_five_times_the_values_and_all_precede_the_ledger():
    large = case(3)
    assert len(large.truth) == 5 * len(case(2).truth) == 10 * 16 * QUARTER
    days = sorted(datetime.date.fromisoformat(key.split()[1]) for key in large.truth)
    assert days[0] == large.first_week and days[-1] + datetime.timedelta(6) < calendar.FIRST_DAY


@pytest.mark.parametrize("seed", range(3))
def test_every_point_lies_within_its_frame(seed):
    for sheet in case(3, seed).sheets().values():
        top, bottom = (each[3] + 1 for each in [each for each in sheet.shapes if each[1] == "#202020"][:2])
        marks = [each for each in sheet.shapes if each[1] in pages.INKS and each[0] != "line"]
        heights = [y + 4 * (shape == "dot") for shape, _, _, y, *_ in marks if y < bottom + 40]
        assert len(heights) in (2 * QUARTER, 4 * QUARTER) and top < min(heights) and max(heights) < bottom
