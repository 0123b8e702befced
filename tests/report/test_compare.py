import csv
import io
import json

import pytest
from report.commands import printed
from report.made_runs import add_episode, new_run

from spiderdesk.errors import UsageError
from spiderdesk.report import compare
from spiderdesk.report.statistics import paired_difference

TASKS = [f"a/t{n:02}" for n in range(20)]


def run_of(path, passing, tasks=TASKS, facts=None, **settings):
    run = new_run(path, {task: (facts or {}).get(task, {}) for task in tasks}, **settings)
    for task, seed, style, *_ in run.settings.episodes():
        add_episode(run, task, "passed" if task in passing else "failed", seed=seed, style=style)
    return run


def test_the_difference_is_paired_and_the_flips_are_listed(tmp_path):
    a, b = run_of(tmp_path / "a", TASKS[:3], seeds=[0, 1]), run_of(tmp_path / "b", TASKS[1:15], seeds=[0, 1])
    found = json.loads(printed("compare", a.path, b.path, "--json"))
    expected = paired_difference(*({each.key: each.status == "passed" for each in run.results()} for run in (a, b)))
    assert (found["pairs"], found["templates"], found["a"]["passed"], found["b"]["passed"]) == (40, 20, 6, 28)
    assert (found["difference"], found["gained"], found["lost"], found["warnings"]) == (0.55, 24, 2, [])
    assert (found["interval"], found["p_value"]) == ([expected.low, expected.high], expected.p_value)
    flips = [(each["task"], each["gained"], each["lost"]) for each in found["flipped"]]
    assert flips == [("a/t00", 0, 2), *((task, 2, 0) for task in TASKS[3:15])]
    assert "B is better: B - A is +55.0 points" in printed("compare", a.path, b.path)
    assert "A is better: B - A is -55.0 points" in printed("compare", b.path, a.path, "--format", "markdown")
    assert "no clear difference" in printed("compare", a.path, a.path)
    assert (
        next(csv.DictReader(io.StringIO(printed("compare", b.path, a.path, "--format", "csv"))))["difference"]
        == "-0.55"
    )


def test_whatever_else_differs_is_a_warning(tmp_path):
    a = run_of(tmp_path / "a", [], TASKS[:3])
    b = run_of(tmp_path / "b", [], TASKS[:4], facts={"a/t01": {"version": 2}}, history=9)
    add_episode(b, "a/t02", "error")
    del a.record["settings"]["feedback"]
    b.record["settings"]["not_invented_yet"] = 5
    a.record["versions"]["layers"], b.record["versions"]["layers"] = ["calc-01", "dbt-01"], ["calc-02"]
    assert compare(a, b)["warnings"] == [
        "The setting history differs: 3 in A, 9 in B.",
        "The setting not_invented_yet differs: None in A, 5 in B.",
        "a/t01 is version 1 in A and 2 in B, so its episodes may not be the same task.",
        "The software differs: the layer calc.",
        "Episodes with no partner are left out: 0 of A's and 1 of B's.",
        "Errors count as not passed: 0 in A and 1 in B.",
    ]


def test_layers_of_one_recipe_with_other_content_are_a_warning(tmp_path):
    a, b, older = (run_of(tmp_path / name, []) for name in "abc")
    a.record["versions"]["digests"] = ["calc-01@sha256:1", "dbt-01@sha256:2", "files-01@sha256:3"]
    b.record["versions"]["digests"] = ["calc-01@sha256:1", "dbt-01@sha256:9"]
    (warning,) = compare(a, b)["warnings"]
    assert "content digests differ, since they were built apart: dbt." in warning
    assert compare(a, older)["warnings"] == compare(a, a)["warnings"] == []


def test_runs_of_one_style_each_pair_across_styles(tmp_path):
    found = compare(run_of(tmp_path / "a", []), run_of(tmp_path / "b", TASKS[:5], instructions=["verbose"]))
    assert (found["pairs"], found["difference"]) == (20, 0.25)
    assert "instructions differs" in found["warnings"][0]


def test_runs_with_nothing_in_common_are_refused(tmp_path):
    with pytest.raises(UsageError, match="share no finished episode"):
        compare(run_of(tmp_path / "a", [], TASKS[:1]), run_of(tmp_path / "b", [], TASKS[:1], seeds=[1]))
