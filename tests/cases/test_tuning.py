"""The family tuning, with no desktop, and so with no PostgreSQL."""

import functools
import json
from collections import Counter

import pytest

from spiderdesk.suite.case.tuning import probe, scoring
from spiderdesk.tasks.suite import Suite

QUERIES = ["SELECT 1 FROM portal.orders WHERE a = '1'", "SELECT 1 FROM portal.orders a JOIN portal.lines b USING (k)"]
COLUMNS = {"day": "date"}


@functools.cache
def case(level, seed):
    return Suite().load(f"case/tuning-{level}", seed)


def verdict(folder, **changed):
    first = {"portal.orders": 5000, "portal.lines": 20_000}
    found = {"fault": None, "bytes": 2 << 20, "pages": [1, 2], "results": ["a", "b"], "first_pages": first} | changed
    (folder / "pages.json").write_text(json.dumps(found))
    expected = {"budget_mb": 2, "bar": 0.6, "queries": QUERIES, "results": ["a", "b"]}
    return scoring.compare_pages(folder / "pages.json", expected)


def relation(kind="r", is_part=False, columns=COLUMNS):
    return {"kind": kind, "is_part": is_part, "columns": columns}


@pytest.mark.parametrize(("pages", "quality"), [([1, 2], 1), ([100, 200], 0.5), ([5000, 25_000], 0), ([9, 90_000], 0)])
def test_quality_is_logarithmic_from_full_scans_to_a_page_of_each_table(tmp_path, pages, quality):
    found = verdict(tmp_path, pages=pages)
    assert found.quality == pytest.approx(quality)
    assert found.passed == (quality >= 0.6)


@pytest.mark.parametrize(
    ("changed", "reason"),
    [({"bytes": (2 << 20) + 1}, "at most 2 MB"), ({"results": ["a", "c"]}, "JOIN"), ({"fault": "a view"}, "a view")],
)
def test_a_broken_condition_earns_nothing(tmp_path, changed, reason):
    found = verdict(tmp_path, **changed)
    assert not (found.passed or found.share or found.quality)
    assert reason in found.reason


@pytest.mark.parametrize(
    ("relations", "is_allowed"),
    [
        ({"portal.t": relation(), "portal.scratch": relation("v")}, True),
        ({"portal.t": relation("p"), "archive.part": relation(is_part=True)}, True),
        ({"portal.t": relation("p"), "archive.part": relation("f", is_part=True)}, False),
        ({"portal.t": relation("v")}, False),
        ({"portal.t": relation("m")}, False),
        ({"portal.t": relation(columns={"day": "text"})}, False),
        ({}, False),
    ],
)
def test_only_real_tables_are_measured(relations, is_allowed):
    assert (probe.fault(relations, {"portal.t": COLUMNS}) is None) == is_allowed


def test_the_seed_draws_the_shapes():
    first, second = ({each.text for each in case(2, seed).shapes} for seed in (0, 1))
    assert len(first - second) > 6


@pytest.mark.parametrize("seed", [0, 1])
def test_the_unseen_queries_are_like_the_log_and_each_finds_rows(seed):
    task = case(1, seed)
    queries = task.expected["queries"]
    logged, unseen = (Counter(each.partition("'")[0] for each in listed) for listed in (task.logged, queries))
    assert logged.keys() == unseen.keys()
    assert all(abs(logged[each] / logged.total() - unseen[each] / unseen.total()) < 0.03 for each in logged)
    assert set(queries) - set(task.logged)
    assert all(rows and not rows[0].startswith("0|") for rows in map(task.rows_of, queries[:20]))
