import csv
import io

import pytest
from report.commands import printed
from report.made_runs import add_episode, new_run, run_of_cases
from scipy import stats

from spiderdesk.report import compare, statistics, summarize


def test_mean_quality_counts_an_error_as_0_and_is_clustered_by_family(tmp_path):
    summary = summarize(run_of_cases(tmp_path))
    _, *interval = statistics.mean_share([("f", 0.9), ("f", 0.5), ("p", 0.8), ("p", 0)])
    assert summary["quality"] == {"value": pytest.approx(0.55), "interval": interval, "episodes": 4}
    assert {level: each["quality"]["value"] for level, each in summary["by"]["level"].items()} == pytest.approx(
        {"1": 0.85, "2": 0.25}
    )
    assert summary["by"]["kind"]["template"]["quality"] is None
    assert {each["task"]: each["quality"] for each in summary["episodes"]}["case/people-2"] == 0
    assert summary["turns_against_reference"] == 6 / 5


def test_an_episode_counts_within_the_budgets_that_it_kept_to(tmp_path):
    budgets = summarize(run_of_cases(tmp_path))["budgets"]
    turns = [(each["budget"], each["passed"], round(each["quality"], 3)) for each in budgets["turns"]]
    assert turns == [(5, 1, 0.225), (7, 2, 0.225), (10, 2, 0.225), (15, 3, 0.425), (20, 3, 0.425), (30, 3, 0.55)]
    assert [each["budget"] for each in budgets["cost"]] == [0.05, 0.07, 0.1, 0.15, 0.2, 0.3]
    assert budgets["tokens"][-1]["success_rate"] == 3 / 5


def test_a_measure_that_is_unknown_for_a_pass_is_left_out(tmp_path):
    run = new_run(tmp_path, {"a/a": {}, "a/b": {}})
    add_episode(run, "a/a", "passed", input_tokens=10, cost=1)
    add_episode(run, "a/b", "passed", input_tokens=9_000_000)
    assert {name: len(points) for name, points in summarize(run)["budgets"].items()} == {"tokens": 7}


def test_each_format_has_the_quality(tmp_path):
    path = run_of_cases(tmp_path).path
    markdown = printed("report", path, "--format", "markdown")
    assert "| level | 1 | 2/2 | 0 | 100.0% | 34.2 to 100.0 | 0.850 |" in markdown
    assert "| cost, at most | $0.05 | 1 | 20.0% |" in markdown
    assert next(csv.DictReader(io.StringIO(printed("report", path, "--format", "csv"))))["quality"] == "0.55"
    rows = csv.DictReader(io.StringIO(printed("report", path, "--format", "csv", "--episodes")))
    assert sorted(row["quality"] for row in rows) == ["", "0.0", "0.5", "0.8", "0.9"]


def test_two_runs_that_pass_alike_are_told_apart_by_quality(tmp_path):
    gains = {"a": 0.1, "b": 0.12, "c": 0.15, "d": 0.11}
    cases = {f"case/{name}-{level}": (name, level) for name in gains for level in (1, 2)}
    facts = {
        task: {"kind": "case", "family": name, "level": level, "graded": True} for task, (name, level) in cases.items()
    }
    runs = [new_run(tmp_path / side, facts) for side in "ab"]
    for task, (name, _) in cases.items():
        add_episode(runs[0], task, "passed", quality=0.7)
        add_episode(runs[1], task, "passed", quality=0.7 + gains[name])
    found, test = compare(*runs), stats.ttest_1samp(list(gains.values()), 0)
    assert (found["difference"], found["templates"]) == (0, 8)
    assert found["quality"]["interval"] == pytest.approx(list(test.confidence_interval()))
    assert found["quality"]["p_value"] == pytest.approx(test.pvalue)
    paths = [run.path for run in runs]
    assert "| overall |  | 8 | 0.700 | 0.820 | +0.120 | +0.09 to +0.15 |" in printed(
        "compare", *paths, "--format", "markdown"
    )
    overall = next(csv.DictReader(io.StringIO(printed("compare", *paths, "--format", "csv"))))
    assert float(overall["quality_difference"]) == pytest.approx(0.12)
