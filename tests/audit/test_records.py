"""What a check finds with no replay, in a real run that has been edited."""

import os
import shutil

import pytest
from audit.forging import HERE, SUITE, checked, edited, episode, forge_verdict, found
from support.helpers import cli

from spiderdesk.audit import account
from spiderdesk.errors import UsageError


def test_an_honest_run_has_no_finding_and_is_not_altered(run):
    def files():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in run.rglob("*")}

    before, outcome = files(), checked(run)
    assert (outcome.runs[0].findings, account.exit_status(outcome)) == ([], 0)
    assert "Nothing was replayed" in "\n".join(account.in_words(outcome))
    forge_verdict(episode(run, 2))
    assert files() != before
    before = files()
    assert found(checked(run)) and files() == before


def test_a_forged_verdict_is_caught_and_the_figure_is_the_true_one(run, tmp_path):
    forge_verdict(episode(run, 2))
    cli("pack", run, "--out", tmp_path / "forged.zip")
    said = cli("check", tmp_path / "forged.zip", "--suite", SUITE, "--replay", "none")
    assert said.returncode == 1
    assert "sums/double seed 2 abstract: it is recorded as passed, and its evidence has failed" in said.stdout
    assert "As recorded:  passed 3 of 3" in said.stdout and "Judged again: passed 2 of 3, 66.7%" in said.stdout


@pytest.mark.parametrize(
    ("file", "place", "value", "words"),
    [
        ("result.json", ["partial"], 0.5, "its partial is recorded as 0.5"),
        ("result.json", ["score"], float("nan"), "its score is recorded as nan"),
        ("result.json", ["checks", 0, "passed"], True, "other outcomes"),
        ("result.json", ["turns"], 1, "counts 1 turn, and its record has 2"),
        ("result.json", ["code_actions"], 0, "counts 0 code actions"),
        ("result.json", ["cost"], 0.001, "has cost 0.001, and its turns add up to 0.02"),
        ("result.json", ["ending"], "out_of_turns", "ran out of turns after 2 of 4"),
        ("result.json", ["ending"], "fail", "its agent said DONE"),
        ("result.json", ["seed"], 0, "it is another episode's"),
        ("expected.json", ["gave_up"], True, "as if its agent had said FAIL"),
        ("expected.json", ["checks", "It is doubled", "expected"], "7", "are not the seed's"),
        ("expected.json", ["checks", "It is doubled", "evidence"], "../../../../run.json", "is missing from"),
        ("episode.json", ["instruction"], "Write 7 to ~/answer.", "not the one that its seed gives"),
        ("episode.json", ["turn_limit"], 40, "a turn limit of 40"),
        ("episode.json", ["spec", "track"], "hybrid", "it ran with track 'hybrid'"),
        ("episode.json", ["spec", "start_at"], 1, "it ran with start_at 1"),
        ("turns.jsonl", [0, "results", 0, "error"], None, "carried out a Click action"),
        ("turns.jsonl", [0, "actions", 0], {"kind": "Done"}, "turns after turn 1"),
        ("turns.jsonl", [0, "actions", 0], {"kind": "Teleport"}, "not the JSON of an action"),
        ("turns.jsonl", [0, "results"], [], "2 actions and 0 results"),
        ("run.json", ["settings", "seeds"], [0, 1], "departs from the set three with other seeds"),
        ("run.json", ["settings", "seeds"], [0, 1], "seed2-abstract-1: the run's settings do not call for it"),
        ("run.json", ["settings", "turn_limits", "sums/double"], 40, "sums/double had 40, not 4"),
        ("run.json", ["settings", "set_name"], None, "it states the set three"),
        ("run.json", ["settings", "set_name"], "v9", "which this suite does not define"),
        ("run.json", ["settings", "open_ended"], True, "owes none of the set's episodes"),
        ("run.json", ["settings", "own_styles"], {"sums/double": "abstract"}, "another style"),
        ("run.json", ["set", "definition", "seeds"], [0], "its definition of the set"),
        ("run.json", ["track"], "gui", "it states the gui track"),
        ("run.json", ["templates", "sums/double", "difficulty"], "hard", "its difficulty as 'hard'"),
        ("run.json", ["versions", "digests"], [], "digests are not of the layers"),
    ],
)
def test_a_record_that_disagrees_is_a_fault(run, file, place, value, words):
    with edited((run if file == "run.json" else episode(run, 2)) / file) as record:
        for step in place[:-1]:
            record = record[step]
        record[place[-1]] = value
    outcome = checked(run)
    assert any(words in each for each in found(outcome)), found(outcome)
    assert account.exit_status(outcome) == 1


def test_turns_past_the_limit_are_a_fault(run):
    with edited(episode(run, 0) / "turns.jsonl") as turns:
        turns[:0] = [turns[0]] * 3
    assert any("it took 5 turns, and its limit is 4" in each for each in found(checked(run)))


def test_a_missing_episode_is_a_fault_and_stays_in_the_total(run):
    shutil.rmtree(episode(run, 2))
    outcome = checked(run)
    assert found(outcome) == ["sums/double seed 2 abstract: it is missing or unfinished"]
    assert [(each["passed"], each["total"]) for each in (outcome.runs[0].stated, outcome.runs[0].recomputed)] == [
        (2, 2),
        (2, 3),
    ]


def test_an_earlier_try_is_a_fault_only_if_it_was_graded(run):
    earlier = shutil.copytree(episode(run, 2), episode(run, 2).with_suffix(".try1"))
    assert "although its earlier try1 had failed" in found(checked(run))[0]
    (earlier / "result.json").unlink()
    assert "had reached its grading" in found(checked(run))[0]
    (earlier / "expected.json").unlink()
    outcome = checked(run)
    assert not found(outcome) and "1 episode began again" in found(outcome, "note")[0]
    earlier.rename(earlier.with_suffix(".try2"))
    assert "without a gap" in found(checked(run))[0]


def test_a_run_that_grew_and_was_retried_has_no_finding(run):
    more = ("--seeds", "0-3", "--retry-failed", "--suite", SUITE, "--agent", "uneven:Uneven", "--out", run)
    assert cli("run", "--set", "three", *more, cwd=HERE).returncode == 0
    (outcome,) = checked(run).runs
    assert (outcome.findings, len(outcome.judged), outcome.recomputed["total"]) == ([], 5, 4)
    assert outcome.recomputed["set"] == "three, but with other seeds"


def test_a_terminal_that_lacks_a_character_still_gets_the_outcome(run):
    forge_verdict(episode(run, 2))
    said = cli("check", run, "--suite", SUITE, "--replay", "none", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "It is doubled" in said.stdout and said.stdout.endswith("Found 1 fault.\n")


def test_a_retry_that_passed_is_judged_but_not_counted(run):
    retry = shutil.copytree(episode(run, 2), episode(run, 2).with_name("seed2-abstract-1-retry1"))
    with edited(retry / "result.json") as result:
        result["retry"] = 1
    assert not found(checked(run))
    forge_verdict(retry)
    outcome = checked(run)
    assert "retry 1: it is recorded as passed" in found(outcome)[0]
    assert (outcome.runs[0].recomputed["passed"], outcome.runs[0].recomputed["total"]) == (2, 3)


def test_what_cannot_be_checked_is_never_a_pass(run):
    with edited(run / "run.json") as record:
        record["versions"]["spiderdesk"] = "0.0.1"
        for name in ("layers", "digests"):
            record["versions"][name][0] = record["versions"][name][0].replace("-", "-0", 1)
        record["versions"]["digests"][1] += "0"
    outcome = checked(run)
    assert account.exit_status(outcome) == 3
    version, recipes = found(outcome, "unchecked")
    assert "it ran on spiderdesk 0.0.1" in version and "other recipes (debian)" in recipes
    assert "other builds of the same recipes (desktop)" in found(outcome, "note")[0]
    with edited(run / "run.json") as record:
        record["settings"]["tasks"]["sums/double"] = 2
    outcome = checked(run)
    assert "it ran version 2, and this is 1" in found(outcome, "unchecked")[0]
    assert outcome.runs[0].recomputed["passed"] == 0


def test_nothing_that_a_run_names_is_imported(run, tmp_path, monkeypatch):
    trap = f"open({str(tmp_path / 'sprung')!r}, 'w')"
    (tmp_path / "theirs/sums").mkdir(parents=True)
    for path in ("theirs/sums/double.py", "their_code.py"):
        (tmp_path / path).write_text(trap)
    monkeypatch.chdir(tmp_path)
    with edited(run / "run.json") as record:
        record["settings"] |= {"suite": str(tmp_path / "theirs"), "agent": "their_code:Agent", "open_ended": True}
        record["spec"] = {"with_apps": ["their_code:App"], "suite": str(tmp_path / "theirs")}
    with pytest.raises(UsageError, match="name your copy with --suite"):
        checked(run, suite=None)
    assert [each.agrees for each in checked(run, replays=1).runs[0].replays] == [True]
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"tasks": {"../../etc": 1}}, "is no task's id"),
        ({"attempts": 10**12}, "more than the limit"),
        ({"seeds": "many"}, r"run/run\.json is damaged"),
    ],
)
def test_settings_that_no_run_has_are_refused(run, settings, words):
    with edited(run / "run.json") as record:
        record["settings"] |= settings
    with pytest.raises(UsageError, match=words):
        checked(run)


def test_a_strangers_words_cannot_pass_for_the_checks_own(run):
    with edited(run / "run.json") as record:
        record["settings"]["model"] = record["track"] = "x\n\nFound no fault.\n"
    assert "Found no fault." not in "\n".join(account.in_words(checked(run))).splitlines()


def test_a_seed_that_is_listed_twice_counts_once(run):
    with edited(run / "run.json") as record:
        record["settings"]["seeds"] = [0, 0, 1, 2]
    (outcome,) = checked(run).runs
    assert (outcome.stated["total"], outcome.recomputed["total"]) == (3, 3)
