"""Folders with equal settings, read as one run."""

import json
import shutil

import pytest
from report.commands import printed
from report.made_runs import add_episode, leaderboard, new_run

from spiderdesk.report import summarize
from spiderdesk.runs.departures import set_record
from spiderdesk.runs.folder import RunFolder, write_json
from spiderdesk.runs.merged import merge_equal
from spiderdesk.tasks.loading import BUILT_IN
from spiderdesk.tasks.sets import TaskSet, set_named

PAIR = TaskSet(
    seeds=(0, 1), instructions=("abstract",), templates={t: {"version": 1, "turns": 9} for t in ("a/x", "a/y")}
)


def shard(path, outcomes, seconds=1.0, **settings):
    """`outcomes` gives each task's statuses, by seed."""
    seeds = settings.setdefault("seeds", range(len(next(iter(outcomes.values())))))
    run = new_run(path, {task: {} for task in outcomes}, **settings)
    for task, statuses in outcomes.items():
        for seed, status in zip(seeds, statuses, strict=True):
            add_episode(run, task, status, seed=seed, cost=1, input_tokens=10, seconds=seconds)
    return run


def of_set(run, named=PAIR):
    write_json(run.path / "run.json", run.record | {"set": set_record(run.settings, named)})
    return RunFolder(run.path)


def together(*runs):
    (merged,) = merge_equal(runs)
    return summarize(merged)


def test_shards_give_the_report_of_the_whole_run(tmp_path):
    outcomes = {"a/x": ["passed", "failed"], "a/y": ["error", "passed"]}
    whole = summarize(shard(tmp_path / "whole", outcomes))
    parts = [
        shard(tmp_path / "1", {"a/y": outcomes["a/y"]}, api_key_env="OTHER"),
        shard(tmp_path / "2", {"a/x": ["failed"]}, seeds=[1]),
        shard(tmp_path / "3", {"a/x": ["passed"]}),
    ]
    merged = json.loads(printed("report", *(each.path for each in parts), "--json"))
    assert merged.pop("folders") == [str(each.path) for each in parts]
    assert len(merged.pop("notes")) == 1
    assert merged == {name: value for name, value in whole.items() if name not in ("folders", "notes")}
    assert "paper passed 2 of 4." in printed("report", *(each.path for each in parts))


def test_an_episode_that_was_played_in_two_folders_counts_as_two_attempts_in_either_order(tmp_path):
    first = shard(tmp_path / "1", {"a/x": ["passed"], "a/y": ["failed"]})
    second = shard(tmp_path / "2", {"a/y": ["passed"]}, seconds=2)
    summary = together(first, second)
    assert summary == together(second, first)
    found = [(each["task"], each["attempt"], each["status"]) for each in summary["episodes"]]
    assert found == [("a/x", 1, "passed"), ("a/y", 1, "failed"), ("a/y", 2, "passed")]
    assert (summary["cost"], summary["unfinished"]) == (3, 0)
    assert "count as further attempts: 1" in summary["notes"][1] and "weigh more" in summary["notes"][2]
    last = leaderboard([second, first])["rows"][0]["episodes"][-1]
    assert (last["attempt"], last["run"], last["id"]) == (2, 0, "a/y/seed0-abstract-1")


def test_a_further_attempt_takes_no_number_that_a_folder_has(tmp_path):
    runs = [new_run(tmp_path / name, {"a/x": {}}, attempts=2) for name in "12"]
    for place, run in enumerate(runs):
        for attempt in (1, 2):
            add_episode(run, "a/x", "passed", attempt=attempt, seconds=10 * place + attempt)
    assert [each["seconds"] for each in together(*runs)["episodes"]] == [1, 2, 11, 12]


def test_a_copy_counts_once_even_if_it_was_regraded_or_resumed(tmp_path):
    first = shard(tmp_path / "1", {"a/x": ["passed", "failed", "error"]})
    copy = RunFolder(shutil.copytree(first.path, tmp_path / "2"))
    assert together(first, RunFolder(first.path))["notes"] == []
    assert [together(first, copy)[name] for name in ("total", "passed", "error", "cost")] == [3, 1, 1, 3]
    _, failed, error = copy.results()
    copy.save(failed.model_copy(update={"status": "passed"}))
    copy.fresh_episode_folder(error.key)
    add_episode(copy, "a/x", "passed", seed=2, cost=5, seconds=7)
    summary = together(first, copy)
    assert [summary[name] for name in ("total", "passed", "error", "cost")] == [3, 2, 0, 8]
    assert any("another verdict" in note for note in summary["notes"])


@pytest.mark.parametrize("broken", ["error", None])
def test_a_verdict_takes_the_place_of_another_folders_error_or_unfinished_try(tmp_path, broken):
    died, again = shard(tmp_path / "1", {"a/x": [broken]}), shard(tmp_path / "2", {"a/x": ["failed"]}, seconds=2)
    summary = together(died, again)
    assert [summary[name] for name in ("total", "failed", "unfinished")] == [1, 1, 0]
    assert (summary["cost"], summary["episodes"][0]["tries"]) == (2 if broken else 1, 2)


def test_retries_follow_their_episode_and_stay_out_of_the_figures(tmp_path):
    runs = [shard(tmp_path / str(n), {"a/x": ["failed"]}, seconds=n) for n in (1, 2)]
    add_episode(runs[1], "a/x", "passed", retry=1, cost=4, seconds=9)
    summary = together(*runs)
    assert (summary["total"], summary["passed"], summary["cost"], summary["retries"]["cost"]) == (2, 0, 2, 4)
    assert [(each["attempt"], each["retry"]) for each in summary["retries"]["episodes"]] == [(2, 1)]


def test_departures_from_the_set_are_worked_out_anew(tmp_path):
    def part(name, task, seeds):
        outcomes = {task: ["passed"] * len(seeds)}
        return of_set(shard(tmp_path / name, outcomes, seeds=seeds, set_name="pair", suite="/gone", seconds=len(name)))

    x, y0, y1, again = (
        part("x", "a/x", [0, 1]),
        part("y0", "a/y", [0]),
        part("y1", "a/y", [1]),
        part("again", "a/x", [0]),
    )
    assert summarize(y0)["set"] == "pair, but with 1 of its 2 templates; other seeds"
    assert together(y0, y1)["set"] == "pair, but with 1 of its 2 templates"
    assert together(x, y0)["set"] == "pair, but with some templates on fewer seeds"
    assert together(x, y0, y1)["set"] == "pair"
    assert together(x, y0, y1, again)["set"] == "pair, but with more attempts at some templates"


def test_folders_that_do_not_hold_their_sets_definition_take_the_suites(tmp_path):
    members = list(set_named("quick", BUILT_IN).templates.items())
    halves = [{task: {"version": each.version} for task, each in half} for half in (members[:9], members[9:])]
    assert together(*(new_run(tmp_path / str(len(half)), half, set_name="quick") for half in halves))["set"] == "quick"


def test_runs_that_may_be_of_two_agents_or_of_other_work_stay_apart(tmp_path):
    def rows(**both):
        return len(merge_equal([new_run(tmp_path / name, tasks, **rest) for name, (tasks, rest) in both.items()]))

    x, y = {"a/x": {}}, {"a/y": {}}
    assert rows(a=(x, {}), b=(y, {"history": 0})) == 2
    assert rows(a=(x, {}), b=({"a/x": {"version": 2}}, {})) == 2
    assert rows(a=(x, {"agent": "mcp"}), b=(x, {"agent": "mcp"})) == 2
    assert rows(a=(x, {"agent": "mcp"}), b=(y, {"agent": "mcp"})) == 1
