import pytest

from spiderdesk.checks import by_item, graded, quality_of
from spiderdesk.tasks import CheckResult, Verdict


@pytest.mark.parametrize(
    ("error", "least", "quality"),
    [(0.8, 0, 0), (9, 0, 0), (float("nan"), 0, 0), (0.2, 0, 0.75), (0, 0, 1), (0.2, 0.05, 0.5), (0.01, 0.05, 1)],
)
def test_quality_runs_from_the_naive_error_to_the_least(error, least, quality):
    assert quality_of(error, 0.8, least) == pytest.approx(quality)


def test_work_just_under_the_bar_fails_and_does_not_seem_to_reach_it():
    assert graded(0.7, 0.7, "")
    under = graded(0.69999, 0.7, "an error of 1", (f"item {n}" for n in range(10**9)))
    assert (under.passed, under.reason) == (False, "expected a quality of 0.7 or more, found 0.699: an error of 1")
    assert len(under.wrong_items) == 200


def test_items_are_counted_and_the_wrong_ones_named():
    assert by_item({"A": None}, "invoices")
    found = by_item({"A": None, "B": "expected 3, found 4", "C": None, "D": None}, "invoices")
    assert (found.passed, found.share, found.wrong_items) == (False, 0.75, ("B: expected 3, found 4",))


def test_a_verdict_has_no_quality_unless_it_is_graded_and_0_with_a_broken_guard_or_nothing_to_grade():
    work, broken = CheckResult("Work", True, "", quality=0.8), CheckResult("Guard", False, "", guard=True)
    assert Verdict([work]).quality is None
    assert Verdict([work], graded=True).quality == 0.8
    assert Verdict([work, broken], graded=True).quality == 0
    assert Verdict([CheckResult("Work", False, "there is no table")], graded=True).quality == 0
