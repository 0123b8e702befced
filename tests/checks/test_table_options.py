"""Order, tolerance and the other options, on rows in memory."""

import random
from datetime import date, datetime
from decimal import Decimal

import pytest

from spiderdesk.checks.tables import Table, compare_rows, compare_tables

RANKING = [{"name": "a", "score": 9}, {"name": "b", "score": 5}, {"name": "c", "score": 5}, {"name": "d", "score": 1}]


def column(*values):
    return [{"x": value} for value in values]


@pytest.mark.parametrize(
    ("order", "is_sorted", "is_ordered"), [("abcd", True, True), ("acbd", True, False), ("bacd", False, False)]
)
def test_row_order(order, is_sorted, is_ordered):
    rows = sorted(RANKING, key=lambda row: order.index(row["name"]))
    assert compare_rows(rows, RANKING).passed
    assert compare_rows(rows, RANKING, sorted_by="score").passed is is_sorted
    assert compare_rows(rows, RANKING, ordered=True).passed is is_ordered


def test_a_wrong_order_is_named_as_such():
    assert compare_rows(RANKING[::-1], RANKING, sorted_by=["Score"]).reason == (
        "expected the rows sorted by ['score'], with {score: 9} in row 1; "
        "found the right rows in another order, with {score: 1} there"
    )


def test_column_order_and_extra_columns():
    expected = [{"a": 1, "b": 2}]
    assert compare_rows(Table(["b", "a"], [(2, 1)]), expected).passed
    assert not compare_rows(Table(["b", "a"], [(2, 1)]), expected, ordered_columns=True).passed
    assert not compare_rows([{"a": 1, "c": 0, "b": 2}], expected).passed
    assert compare_rows([{"a": 1, "c": 0, "b": 2}], expected, extra_columns=True, ordered_columns=True).passed


@pytest.mark.parametrize(
    ("found", "wanted", "passed"),
    [
        (0.1 + 0.2, 0.3, True),
        (Decimal("1.10"), 1.1, True),
        (1e12 + 0.1 + 0.2, 1e12 + 0.3, True),
        (datetime(2024, 1, 1), date(2024, 1, 1), True),
        (float("nan"), None, True),
        (1, True, True),
        (1.000001, 1, False),
        (10**15 + 1, 10**15, False),
        (float(2**53), 2**53 + 1, False),
        (1e10 + 0.01, 1e10, False),
        (0, None, False),
        (None, 0, False),
        ("", None, False),
        (None, False, False),
        (5, float("inf"), False),
        (10**400, 1.5, False),
        (Decimal("1e999999999"), float("inf"), False),
        ([1], 1, False),
    ],
)
def test_the_default_absorbs_only_float_noise(found, wanted, passed):
    for ordered in (False, True):
        assert compare_rows(column(found), column(wanted), ordered=ordered).passed is passed


def test_tolerance_includes_its_edge_and_may_be_for_one_column():
    assert compare_rows(column(2.68), column(2.675), tolerance=0.005).passed
    assert not compare_rows(column(2.6801), column(2.675), tolerance=0.005).passed
    assert compare_rows([{"id": 1, "x": 11}], [{"id": 1, "x": 10}], tolerance={"x": 1}).passed
    assert not compare_rows([{"id": 2, "x": 10}], [{"id": 1, "x": 10}], tolerance={"x": 1}).passed


def test_rows_that_sort_differently_still_pair_off():
    expected = Table(["x", "y"], [(1.001, 5.0), (1.002, 3.0)])
    assert compare_rows(Table(["x", "y"], [(1.0, 3.0), (1.0, 5.0)]), expected, tolerance=0.005).passed


def test_an_exact_partner_is_given_up_where_another_row_needs_it():
    expected = Table(["x", "y"], [(1.0, 1.0), (2.0, 0.0)])
    assert compare_rows(Table(["x", "y"], [(1.0, 1.0), (2.0, 2.0)]), expected, tolerance=1).passed


def test_duplicates_are_counted():
    result = compare_rows(column(1, 2, 2), column(1, 1, 2))
    assert result.reason == "expected the row {x: 1} 2 times, found it 1 time"


def test_a_reason_stays_short():
    expected = [{f"{i}{'n' * 999}": "v" * 999 for i in range(200)}]
    for rows in ([dict.fromkeys(expected[0], "\0" * 9999)], [{"\n" * 999 + str(i): 1 for i in range(200)}]):
        assert 0 < len(compare_rows(rows, expected).reason) < 2500


@pytest.mark.parametrize("rows", [None, [(1,)], Table(["x"], [(1, 2)]), Table(["x", "x"], [(1, 1)]), []])
def test_malformed_rows_fail(rows):
    assert not compare_rows(rows, column(1)).passed


@pytest.mark.parametrize(
    ("expected", "options", "message"),
    [
        ("no-such-file.csv", {}, "missing"),
        ([], {}, "no columns"),
        (None, {}, "expected rows"),
        ([{"a": 1}, {"b": 1}], {}, "row 2"),
        ([{"a": 1, "A": 2}], {}, "differ"),
        (Table(["a"], [(1, 2)]), {}, "1 value in each row"),
        (column([1]), {}, "a list"),
        (column(1), {"tolerance": -1}, "tolerance"),
        (column(1), {"tolerance": float("nan")}, "tolerance"),
        (column(1), {"tolerance": {"y": 1}}, "'y'"),
        (column(1), {"sorted_by": "y"}, "'y'"),
        (column(1), {"sorted_by": "x", "ordered": True}, "either"),
        (column(1, 2, 1), {"sorted_by": "x"}, "themselves be sorted"),
        (column(1), {"sheet": 0}, "sheet"),
    ],
)
def test_a_fault_of_the_task_is_raised_even_where_the_answer_is_missing(tmp_path, expected, options, message):
    with pytest.raises(ValueError, match=message):
        compare_tables(tmp_path / "missing.csv", expected, **options)


def test_a_repeated_id_is_paired_by_its_numbers():
    expected = Table(["id", "x"], [("a", 1.5), ("a", 2.5)])
    result = compare_rows(Table(["id", "x"], [("a", 2.5), ("b", 1.5)]), expected)
    assert result.reason.startswith("expected the row {id: 'a', x: 1.5}")


def test_many_rows_within_tolerance_of_each_other_pair_off():
    chance = random.Random(0)
    wanted = [(chance.uniform(0, 0.2), chance.uniform(0, 0.2)) for _ in range(3000)]
    found = [(round(x, 2), round(y, 2)) for x, y in reversed(wanted)]
    assert compare_rows(Table(["x", "y"], found), Table(["x", "y"], wanted), tolerance=0.005).passed
    found[0] = (found[0][0] + 0.02, found[0][1])
    assert not compare_rows(Table(["x", "y"], found), Table(["x", "y"], wanted), tolerance=0.005).passed
