import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support.helpers import TINY_SUITE, cli, descendants, eventually, host_processes, read_turns, report_of

from spiderdesk.desktop.desktop import recipes_for
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.writing import locked, open_for_writing
from spiderdesk.sandbox.runtime import Runc

AGENTS = """
import pathlib, threading
from spiderdesk import Reply, Usage, parse_actions

class Talker:
    def act(self, instruction, observation, results):
        text = "\\x1b[2J[bold]Hm."
        seen = {"png": bool(observation.screenshot), "elements": bool(observation.elements)}
        seen["errors"] = [each.error for each in results]
        return Reply(parse_actions(text), text=text, usage=Usage(10, 2, 0.5), details=seen)

class Flaky:
    def act(self, instruction, observation, results):
        if not pathlib.Path("fixed").exists():
            raise KeyError("\\x1b[2J[/oops]")
        return Reply(parse_actions("DONE"))

class Patient:
    def act(self, instruction, observation, results):
        if not pathlib.Path("asked").exists():
            pathlib.Path("asked").touch()
            threading.Event().wait()
        return Reply(parse_actions("DONE"))

class Careless:
    def act(self, instruction, observation, results):
        return "DONE"

class Vandal:
    def act(self, instruction, observation, results):
        return Reply(parse_actions("import os; os.system('rm -rf ~; kill -9 -1')"))
"""
EPISODE = "episodes/tiny/double/seed0-abstract-1"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    return lambda *more: cli("run", "tiny/double", "--suite", TINY_SUITE, "--out", "out", *more, cwd=tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "out"
    result = cli(
        "run", "--suite", TINY_SUITE, "--agent", "reference", "--seeds", "0,3", "--instruction", "both", "--out", out
    )
    assert result.returncode == 0, result.stderr
    assert "reference passed 8 of 8." in result.stdout
    return out


def test_the_report_has_every_episode(finished):
    report = report_of(finished)
    assert [report[name] for name in ("total", "passed", "failed", "error", "success_rate")] == [8, 8, 0, 0, 1]
    keys = {(each["task"], each["seed"], each["instruction"], each["attempt"]) for each in report["episodes"]}
    assert len(keys) == 8
    assert ("tiny/impossible", 3, "verbose", 1) in keys


def test_a_run_that_goes_on_with_other_layers_records_both(finished, tmp_path):
    shutil.copytree(finished, out := tmp_path / "out")
    settings, before = RunFolder(out).settings, RunFolder(out).record["versions"]["digests"]
    later = {"versions": {"digests": [before[0], "desktop-01@sha256:1"]}}
    for added in ([], ["desktop-01@sha256:1"]):
        with open_for_writing(out, settings, later):
            assert RunFolder(out).record["versions"]["digests"] == before + added
        (out / EPISODE / "result.json").unlink(missing_ok=True)


def test_the_folder_says_what_ran_and_what_happened(finished):
    record = json.loads((finished / "run.json").read_text())
    assert (record["format"], record["python_actions"], record["settings"]["seeds"]) == (1, True, [0, 3])
    assert record["versions"]["debian"]["libreoffice-calc"]
    layers = Runc().ensure(recipes_for([]))
    assert sorted(record["versions"]["digests"]) == sorted(f"{layer.key}@{layer.digest}" for layer in layers)
    turns = read_turns(finished / EPISODE)
    assert [(turn["reply"], turn["actions"][0]["kind"]) for turn in turns] == [
        ("Write the script.", "Python"),
        ("Run it.", "Python"),
        ("Finish.", "Done"),
    ]
    assert turns[0]["results"] == [{"ok": True, "error": None, "output": ""}]
    assert set(turns[0]["seconds"]) == {"agent", "desktop"}
    assert all((finished / EPISODE / name).stat().st_size for turn in turns for name in turn["saw"].values())


def test_regrade_reproduces_each_verdict_with_no_sandbox(finished, tmp_path):
    before = report_of(finished)
    nothing_to_start_one_with = {**os.environ, "SPIDERDESK_CACHE": str(tmp_path / "empty"), "PATH": ""}
    result = cli("regrade", finished, "--suite", TINY_SUITE, env=nothing_to_start_one_with)
    assert "8 verdicts are the same and 0 changed" in result.stdout
    assert report_of(finished) == before
    assert not (tmp_path / "empty").exists()


def test_regrade_judges_the_evidence_and_says_what_it_cannot(finished, tmp_path):
    copy = shutil.copytree(finished, tmp_path / "copy")
    (copy / EPISODE / "evidence/1/answer").write_text("wrong")
    shutil.rmtree(copy / "episodes/tiny/double/seed3-abstract-1/evidence")
    result = cli("regrade", copy, "--suite", TINY_SUITE)
    assert "tiny/double seed 0 abstract: passed is now failed" in result.stdout
    assert "seed 3 abstract: left as it was, because the evidence" in result.stdout
    assert (result.returncode, report_of(copy)["passed"]) == (1, 7)
    assert json.loads((copy / EPISODE / "result.first.json").read_text())["status"] == "passed"
    assert "name that folder with --suite" in cli("regrade", copy).stderr


def test_noop_passes_nothing(tmp_path):
    cli("run", "--suite", TINY_SUITE, "--agent", "noop", "--out", tmp_path)
    assert [episode["status"] for episode in report_of(tmp_path)["episodes"]] == ["failed", "failed"]


@pytest.mark.parametrize(
    ("kind", "png", "elements"), [("screenshot", True, False), ("a11y_tree", False, True), ("som", True, True)]
)
def test_a_users_agent_gets_its_observation_and_its_errors_until_its_turns_run_out(run, tmp_path, kind, png, elements):
    run("--agent", "mine:Talker", "--max-steps", 2, "--observation", kind)
    (episode,) = report_of(tmp_path / "out")["episodes"]
    assert [episode[name] for name in ("status", "ending", "turns", "input_tokens", "cost")] == [
        "failed",
        "out_of_turns",
        2,
        20,
        1,
    ]
    seen = read_turns(tmp_path / "out" / EPISODE)[1]["details"]
    assert (seen["png"], seen["elements"]) == (png, elements)
    assert "no action" in seen["errors"][0]


def test_an_agent_that_raises_is_an_error_that_only_a_resumed_run_tries_again(run, tmp_path):
    result = run("--agent", "mine:Flaky")
    report = report_of(tmp_path / "out")
    assert (result.returncode, report["total"], report["error"], report["success_rate"]) == (1, 1, 1, 0)
    assert "KeyError" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr
    assert not (tmp_path / "out" / f"{EPISODE}.try1").exists()
    (tmp_path / "fixed").touch()
    assert run("--agent", "mine:Flaky").returncode == 0
    assert (tmp_path / "out" / f"{EPISODE}.try1/result.json").exists()
    assert "Running 0 episodes" in run("--agent", "mine:Flaky").stderr


def test_an_agent_that_returns_no_reply_is_told_so(run):
    assert "must return a spiderdesk.Reply" in run("--agent", "mine:Careless").stdout


def test_damage_to_the_guest_is_graded_as_it_stands(run, tmp_path):
    run("--agent", "mine:Vandal", "--max-steps", 2)
    assert report_of(tmp_path / "out")["failed"] == 1


@pytest.mark.parametrize(
    ("old", "new", "tries"),
    [
        ('desktop.write("~/in/number", str(self.number))', "1 / 0", 3),
        ('"~/answer", compare_text', '"~/in/number", lambda *_: 1 / 0', 1),
    ],
    ids=["set-up", "check"],
)
def test_a_fault_of_ours_is_an_error(tmp_path, old, new, tries):
    suite = shutil.copytree(TINY_SUITE, tmp_path / "suite")
    (suite / "tiny/double.py").write_text((suite / "tiny/double.py").read_text().replace(old, new))
    cli("run", "tiny/double", "--suite", suite, "--agent", "noop", "--out", tmp_path / "out")
    (episode,) = report_of(tmp_path / "out")["episodes"]
    assert (episode["status"], "ZeroDivisionError" in episode["error"]) == ("error", True)
    assert len(list((tmp_path / "out/episodes/tiny/double").iterdir())) == tries


def test_other_settings_and_a_second_writer_are_refused(finished):
    same = ["run", "--suite", TINY_SUITE, "--seeds", "0,3", "--instruction", "both", "--out", finished]
    assert "agent was 'reference'" in cli(*same, "--agent", "noop").stderr
    with locked(finished):
        assert "another spiderdesk is writing" in cli(*same, "--agent", "reference").stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["calc/monthly-total", "--agent", "noop"], "Did you mean 'calc/monthly-totals'?"),
        (["--agent", "refrence"], "Did you mean 'reference'?"),
        (["--agent", "nowhere:Agent"], "No module named 'nowhere'"),
        (["--agent", "json:JSONDecoder"], "no `act` method"),
        (["--agent", "noop", "--seeds", "0..2"], "such as 0-9,20"),
        (["--agent", "noop", "--observation", "video"], "--observation video"),
        (["--agent", "noop", "--max-steps", "0"], "--max-steps 0"),
        (["--agent", "noop", "--base-url", "http://me:secret@localhost"], "no password"),
        (["--agent", "noop", "--suite", "/nowhere"], "no folder or installed suite"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_folder(tmp_path, arguments, words):
    result = cli("run", *arguments, "--out", tmp_path / "out")
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert words in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", ["run --agent noop", "play --no-browser"])
def test_an_unusable_folder_is_refused_before_any_layer_is_built(tmp_path, finished, command):
    (tmp_path / "thesis.tex").touch()
    no_layers = os.environ | {"SPIDERDESK_CACHE": str(tmp_path / "cache")}
    refusals = {tmp_path: "no run folder", tmp_path / "thesis.tex/out": "can write to", finished: "other settings"}
    for out, words in refusals.items():
        assert words in cli(*command.split(), "terminal", "--out", out, env=no_layers).stderr
    assert os.listdir(tmp_path) == ["thesis.tex"]


def test_importing_the_package_and_the_command_stays_light():
    program = "import sys, spiderdesk.cli; print({'pydantic', 'PIL', 'openpyxl', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_ctrl_c_ends_the_desktops_and_leaves_a_run_that_resumes(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    arguments = ["run", "tiny/double", "--suite", str(TINY_SUITE), "--agent", "mine:Patient", "--out", "out"]
    command = [sys.executable, "-m", "spiderdesk", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as runner:
        eventually((tmp_path / "asked").exists)
        guests = descendants(runner.pid)
        runner.send_signal(signal.SIGINT)
        assert b"Traceback" not in runner.stderr.read()
    assert runner.returncode == 130
    eventually(lambda: not guests.keys() & host_processes().keys())
    assert [report_of(tmp_path / "out")[name] for name in ("total", "unfinished")] == [0, 1]
    assert cli(*arguments, cwd=tmp_path).returncode == 0
    assert report_of(tmp_path / "out")["failed"] == 1
