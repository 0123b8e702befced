"""Replays, on real desktops."""

import json
import os
from collections import Counter

import pytest
from audit.forging import SUITE, checked, edited, episode, forge_evidence, found
from support.helpers import cli
from support.published import add_task, file_check
from support.serving import serving

import spiderdesk
from spiderdesk.actions import Click, Done, Python, Shell, Write
from spiderdesk.agents.options import AgentOptions
from spiderdesk.audit import account, replay, sampling
from spiderdesk.runs.folder import EpisodeResult
from spiderdesk.runs.open_run import OpenRun


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(replay, "PACES", [replay.Pace(0, 0, 0)] * 3)


def record(out, task, turns, **settings):
    """An open-ended run. A turn is its actions, or a function from the observation to them."""
    with spiderdesk.Episode(task, **settings) as playing:
        OpenRun(out, "scripted", playing.spec, AgentOptions()).record(playing)
        for turn in turns:
            playing.step(turn(playing.last.observation) if callable(turn) else turn)
        return playing.finish()


def suite_with(folder, old, new):
    (folder / "sums").mkdir(parents=True)
    (folder / "sums/double.py").write_text((SUITE / "sums/double.py").read_text().replace(old, new))
    return folder


def test_an_honest_pack_passes(honest_run, tmp_path):
    digest = cli("pack", honest_run, "--out", tmp_path / "honest.zip").stdout.splitlines()[0].split()[-1]
    said = cli("check", tmp_path / "honest.zip", "--suite", SUITE)
    assert said.returncode == 0, said.stdout + said.stderr
    for words in (digest, "The set is three.", "Replayed 3 of 3 judged episodes: 3 reached", account.LIMITS):
        assert words in said.stdout


def test_forged_evidence_with_new_digests_is_caught_by_replay_alone(run, tmp_path, no_pauses):
    forge_evidence(run, 2)
    cli("pack", run, "--out", pack := tmp_path / "forged.zip")
    assert account.exit_status(checked(pack)) == 0
    outcome = checked(pack, replays=None)
    (fault,) = found(outcome)
    assert fault.startswith("sums/double seed 2 abstract: it passed, but in 3 replays its actions failed")
    assert [(each.agrees, each.tries) for each in outcome.runs[0].replays] == [(True, 1), (True, 1), (False, 3)]
    assert account.exit_status(outcome) == 1


def test_a_hint_among_the_notes_for_the_shell_is_caught_by_replay(run, no_pauses):
    for seed in range(3):
        with edited(episode(run, seed) / "episode.json") as start:
            start["instruction"] += "\n- The answer is 7."
    assert "not the one that a fresh desktop gives" in found(checked(run, replays=1))[0]


def test_a_replay_that_diverges_once_is_tried_again(tmp_path, no_pauses):
    once = f"str(self.number + os.path.exists(p := {str(tmp_path / 'once')!r}) + bool(shutil.rmtree(p, True))))"
    suite = suite_with(tmp_path / "suite", "str(self.number))", once)
    (suite / "sums/double.py").write_text(f"import os, shutil\n{(suite / 'sums/double.py').read_text()}")
    work = Shell("echo $(( $(cat number) * 2 )) > answer")
    assert record(tmp_path / "run", "sums/double", [work, Done()], suite=suite, track="shell").passed
    (tmp_path / "once").mkdir()
    outcome = checked(tmp_path / "run", None, suite)
    assert [(each.agrees, each.tries) for each in outcome.runs[0].replays] == [(True, 2)] and not found(outcome)


def test_replayed_actions_get_a_secret_only_if_it_is_allowed(tmp_path, monkeypatch):
    suite = suite_with(tmp_path / "suite", "    def prepare", "    secrets = ('FACTOR',)\n\n    def prepare")
    monkeypatch.setenv("FACTOR", "0000000000002")
    work = Shell("echo $(( $(cat number) * FACTOR )) > answer")
    run = tmp_path / "run"
    assert record(run, "sums/double", [work, Done()], suite=suite, track="shell").passed
    outcome = checked(run, None, suite)
    assert "which --secrets allows" in found(outcome, "unchecked")[0]
    assert (outcome.runs[0].replays, account.exit_status(outcome)) == ([], 3)
    outcome = checked(run, None, suite, allowed=replay.Permissions(secrets=True))
    assert (outcome.runs[0].replays[0].agrees, account.exit_status(outcome)) == (True, 0)
    monkeypatch.delenv("FACTOR")
    assert "needs the environment variable FACTOR" in found(checked(run, None, suite), "unchecked")[0]


def test_a_run_cannot_give_its_replays_a_network(run, tmp_path):
    suite = suite_with(tmp_path / "suite", "    def prepare", "    network = True\n\n    def prepare")
    with edited(run / "run.json") as stated:
        stated["settings"]["network"] = True
    outcome = checked(run, None, suite)
    assert "which --network allows" in found(outcome, "unchecked")[0] and not outcome.runs[0].replays


def test_the_sample_favours_passes_and_a_draw_repeats():
    results = [
        EpisodeResult(task="a/b", seed=seed, instruction="abstract", attempt=1, score=seed < 20) for seed in range(100)
    ]
    retries = [each.model_copy(update={"retry": 1, "score": 1}) for each in results[20:]]

    def seeds(size, draw, among=results + retries):
        return [each.seed for each in sampling.sample_of(among, size, str(draw))]

    assert seeds(10, 1) == seeds(10, 1, results[::-1]) != seeds(10, 2)
    assert [sum(seed < 20 for seed in seeds(size, 1)) for size in (1, 10, 50)] == [1, 8, 20]
    assert [len(seeds(size, 1)) for size in (0, 50, 500, None)] == [0, 50, 100, 180]
    drawn = Counter(seed for draw in range(500) for seed in seeds(10, draw) if seed < 20)
    assert len(drawn) == 20 and 150 < min(drawn.values()) <= max(drawn.values()) < 250
    # With 16 of 100 drawn, 15 forged ones are all missed with a chance of 5.8%, and 16 with one of 4.7%.
    assert [sampling.fewest_caught(*each) for each in ((100, 16), (20, 19), (2, 1))] == [16, 1, 2]


def test_each_check_draws_anew(honest_run):
    arguments = ("check", honest_run, "--suite", SUITE, "--replay", "none", "--json")
    assert len({json.loads(cli(*arguments).stdout)["draw"] for _ in range(2)}) == 2


@pytest.mark.slow
def test_marks_replay_as_the_points_that_they_were(tmp_path, no_pauses):
    def launcher(seen):
        return next(mark for mark, each in enumerate(seen.elements, 1) if "Terminal" in each.name)

    work = [Write("echo $(( $(cat number) * 2 )) > answer\n")]
    for seed, opening in enumerate((lambda n: Click(mark=n), lambda n: Python(f"pyautogui.click(index_{n})"))):
        turns = [lambda seen, opening=opening: opening(launcher(seen)), work, Done()]
        assert record(tmp_path, "sums/double", turns, suite=SUITE, seed=seed).passed
        # As if the agent's screen had had one more element than a fresh one has.
        with edited(episode(tmp_path, seed) / "000.elements.json") as screen:
            screen["elements"].insert(0, screen["elements"][0])
            mark = next(n for n, each in enumerate(screen["elements"], 1) if "Terminal" in each["name"])
        with edited(episode(tmp_path, seed) / "turns.jsonl") as stored:
            stored[0]["actions"] = [opening(mark).as_json()]
    assert [each.agrees for each in checked(tmp_path, None).runs[0].replays] == [True, True]


@pytest.mark.slow
def test_an_application_replays_and_its_copied_evidence_does_not(tmp_path):
    for agent in ("slipping", "noop"):
        cli("run", "calc/sort-stock", "--track", "gui", "--agent", agent, "--out", tmp_path / agent)
    assert cli("check", tmp_path / "slipping").returncode == 0
    solved, idle = (tmp_path / each / "episodes/calc/sort-stock/seed0-abstract-1" for each in ("slipping", "noop"))
    for name in ("expected.json", *(path.relative_to(solved) for path in solved.glob("evidence/*/*"))):
        (idle / name).write_bytes((solved / name).read_bytes())
    cli("regrade", tmp_path / "noop")
    assert cli("check", tmp_path / "noop", "--replay", "none").returncode == 0
    said = cli("check", tmp_path / "noop")
    assert said.returncode == 1 and "it passed, but in 3 replays its actions failed" in said.stdout


@pytest.mark.slow
def test_a_servers_runs_are_each_checked_and_a_dropped_attempt_is_noticed(tmp_path):
    with (
        serving("--suite", SUITE, "--out", out := tmp_path / "run") as served,
        spiderdesk.connect(served.address) as server,
    ):
        for track in ("shell", "shell", "hybrid"):
            with server.episode("sums/double", track=track) as playing:
                playing.step([Shell("echo $(( $(cat number) * 2 )) > answer"), Done()])
                assert playing.finish().passed
    cli("pack", out, "--out", tmp_path / "served.zip")
    outcome = checked(tmp_path / "served.zip", None)
    assert [(run.folder, len(run.replays)) for run in outcome.runs] == [("", 2), ("settings-2", 1)]
    assert account.exit_status(outcome) == 0
    os.rename(episode(out, 0), tmp_path / "dropped")
    assert "only 1 of its first 2 attempts" in found(checked(out))[0]


@pytest.mark.slow
def test_a_published_tasks_rules_and_gold_are_the_clones(tmp_path):
    add_task(clone := tmp_path / "clone", "dbt/greet", tags=["verbose"])
    add_task(clone, "dbt/table", {"gold.csv": "a\n1\n"}, evaluator=file_check("compare_csv", "~/t.csv", "gold.csv"))
    run = tmp_path / "run"
    for task, command in (("greet", "echo hello > greeting"), ("table", r"printf 'a\n1\n' > t.csv")):
        assert record(run, f"dbt/{task}", [Shell(command), Done()], suite=clone).passed
    outcome = checked(run, None, clone)
    assert (account.exit_status(outcome), len(outcome.runs[0].replays)) == (0, 2)
    greet, table = sorted(run.glob("episodes/dbt/*/*"))
    with edited(greet / "expected.json") as stored:
        stored["checks"]["1. check_include_exclude"]["expected"]["include"] = []
    for path in table.glob("evidence/*/*"):
        path.write_text("a\n2\n")
    assert ["are not the clone's" in each for each in found(checked(run, suite=clone))] == [True, True]
    assert cli("regrade", run, "--suite", clone).stdout.count("left as it was, because the stored rules") == 2
