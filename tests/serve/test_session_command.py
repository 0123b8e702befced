"""`spiderdesk session`, and `run --agent command`, which drives it."""

import json
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from PIL import Image
from support.helpers import cli, eventually, read_turns, report_of, running
from support.leftovers import Watch
from support.serving import NOTES_SUITE, serving

from spiderdesk.client import stored
from spiderdesk.serve.sessions.command import _with_absolute_paths

TASK = "notes/two-words"
SOLVE = "printf one > a; cat keep > b"


@pytest.fixture
def watch():
    return Watch()


@pytest.fixture
def session(tmp_path, watch):
    def call(*arguments, status=0, server=None, **options):
        environment = watch.environment | {stored.VARIABLE: str(tmp_path / "files")}
        ended = cli("session", *arguments, env=environment | {"SPIDERDESK_SERVER": server or ""}, **options)
        assert ended.returncode == status, ended.stderr
        return json.loads(ended.stdout) if ended.stdout else ended.stderr

    return call


def test_a_local_session_is_driven_recorded_and_gone(session, watch, tmp_path):
    begun = session(
        "start", TASK, "--suite", NOTES_SUITE, "--seed", 4, "--screen", "1280x720", "--out", tmp_path / "run"
    )
    name = begun["id"]
    assert ("Write one" in begun["instruction"], begun["turn_limit"], begun["done"]) == (True, 15, False)
    assert Image.open(begun["screenshot"]).size == Image.open(begun["marked"]).size == (1280, 720)
    assert "push-button\tTerminal" in Path(begun["elements"]).read_text()
    assert stat.S_IMODE(Path(begun["screenshot"]).parent.stat().st_mode) == 0o700
    acted = session("act", name, input="\ufeffprint('é票 ```')\r\n1 / 0\r\n")
    assert (acted["turn"], acted["output"], acted["ok"]) == (1, "é票 ```\n", False)
    assert "ZeroDivisionError" in acted["error"]
    for _ in range(2):
        ran = session("shell", name, f"{SOLVE}; echo x >> count; wc -l < count", "--key", "two")
        assert (ran["turn"], ran["output"], ran["exit_status"]) == (2, "1\n", 0)
    assert session("look", name)["turn"] == 2
    assert session("shell", name, "```bash\r\necho one\r\n```", "--key", "a/é")["output"] == "one\n"
    verdict = session("done", name)
    assert (verdict["status"], verdict["score"], verdict["turn"], "checks" in verdict) == ("passed", 1, 4, False)
    watch.assert_nothing_is_left()
    assert session("done", name) == verdict
    assert "has ended: passed" in session("act", name, "WAIT", status=2)
    (episode,) = report_of(tmp_path / "run")["episodes"]
    assert (episode["seed"], episode["status"]) == (4, "passed")


def test_a_session_that_does_not_start_or_is_forgotten_leaves_nothing(session, watch):
    own = ("--suite", NOTES_SUITE, "--track", "shell")
    assert "Did you mean" in session("start", "notes/two-word", *own, status=2)
    assert "no instruction style" in session("start", TASK, *own, "--instruction", "terse", status=2)
    assert "cannot set up seed 0" in session("start", "notes/broken", *own, status=1)
    name = session("start", TASK, *own, "--idle-timeout", 1)["id"]
    watch.assert_nothing_is_left()
    assert "made no call for 1 s" in session("done", name, status=1)["error"]
    assert "no session's id" in session("done", "../..", status=2)
    assert "no session abc was started here" in session("done", "abc", status=2)
    assert "nothing to do" in session("act", name, status=2, input="\n")


def test_a_local_verdict_outlasts_a_command_that_never_got_it(session, watch):
    begun = session("start", TASK, "--suite", NOTES_SUITE, "--track", "shell")
    turn = {"text": f"```bash\n{SOLVE}\n```\n```DONE```"}
    assert httpx2.put(f"{begun['address']}sessions/{begun['id']}/turns/1", json=turn, timeout=60).is_success
    watch.assert_nothing_is_left()
    assert session("done", begun["id"])["status"] == "passed"


def test_a_remote_session_ends_at_its_turn_limit(session, tmp_path):
    with serving("--suite", NOTES_SUITE) as served:
        assert "the server's to set" in session("start", TASK, "--out", "x", server=served.address, status=2)
        begun = session("start", TASK, "--track", "shell", "--max-steps", 2, server=served.address)
        assert (begun["screenshot"], begun["track"]) == (None, "shell")
        # As on a policy's machine, which has only the session's own address.
        (tmp_path / "files").rename(tmp_path / "elsewhere")
        assert "-x" in session("shell", begun["id"], "-x", server=begun["address"])["output"]
        last = session("act", begun["id"], "printf one > a", server=begun["address"])
        assert (last["done"], last["ending"], last["status"], last["partial"]) == (True, "out_of_turns", "failed", 0.5)


def test_only_old_folders_of_sessions_are_pruned(tmp_path):
    for name in ("old", "new"):
        stored.SessionFolder(tmp_path, name).note()
    (tmp_path / "mine").mkdir()
    for name in ("old", "mine"):
        os.utime(tmp_path / name, (0, 0))
    stored.prune(tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["mine", "new"]


AGENT = f"""
import json, os, subprocess, sys
prompt, name = sys.stdin.read(), os.environ["SPIDERDESK_SESSION"]
assert prompt == os.environ["SPIDERDESK_PROMPT"] and f"spiderdesk session shell {{name}} " in prompt
assert "Write one in ~/a" in prompt and not os.listdir()
def session(*arguments):
    return subprocess.run(["spiderdesk", "session", *arguments], capture_output=True, text=True)
assert "needs the server's token" in session("start", "{TASK}").stderr
seen = json.loads(session("shell", name, {SOLVE!r}).stdout)
assert os.path.dirname(seen["screenshot"]).startswith(os.getcwd())
print("verdict:", json.loads(session("done", name).stdout)["status"], os.environ.get("SPIDERDESK_TOKEN"))
sys.exit(1)
"""


def run_arguments(command, *more):
    return ["run", TASK, "--suite", NOTES_SUITE, "--agent", "command", "--command", command, "--out", "run", *more]


def test_a_command_is_scored_like_any_other_agent(tmp_path, watch):
    (tmp_path / "agent.py").write_text(AGENT)
    arguments = run_arguments(f"{sys.executable} agent.py", "--seeds", "0,1", "--track", "hybrid")
    ended = cli(*arguments, cwd=tmp_path, env=watch.environment | {"SPIDERDESK_TOKEN": "kept-from-the-agent"})
    assert ended.returncode == 0, ended.stdout + ended.stderr
    report = report_of(tmp_path / "run")
    assert [(each["status"], each["code_actions"]) for each in report["episodes"]] == [("passed", 1)] * 2
    folder = tmp_path / "run/episodes" / TASK / "seed1-abstract-1"
    assert (folder / "agent.log").read_text() == "verdict: passed None\n"
    assert [turn["reply"] for turn in read_turns(folder)] == [f"```bash\n{SOLVE}\n```", "DONE"]
    watch.assert_nothing_is_left()


@pytest.mark.parametrize(
    ("command", "status", "error"),
    [
        (f"sleep 999 & spiderdesk session shell $SPIDERDESK_SESSION '{SOLVE}'", "passed", None),
        ("echo no key >&2; exit 3", "error", "the command exited with status 3 and never reached its session: no key"),
        ("true", "error", "the command exited with status 0 and never reached its session"),
        ("sleep 999", "error", "the command took no turn within 1 s (--step-timeout)"),
    ],
    ids=["leaves without done", "crashes", "does nothing", "hangs"],
)
def test_a_command_that_does_not_end_its_episode(tmp_path, watch, command, status, error):
    patience = ["--step-timeout", 1] * (command == "sleep 999")
    cli(*run_arguments(command, "--track", "shell", *patience), cwd=tmp_path, env=watch.environment)
    (episode,) = report_of(tmp_path / "run")["episodes"]
    assert (episode["status"], episode["error"], episode["ending"]) == (status, error, None)
    watch.assert_nothing_is_left()


def test_only_the_program_and_its_script_are_made_absolute(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("agent", "agent.py", "notes.txt"):
        (tmp_path / name).touch(0o755 if name == "agent" else 0o644)
    for command, wanted in {
        "./agent; true": "HERE/agent; true",
        "agent notes.txt": "agent notes.txt",
        "A=1 python -u agent.py 'agent.py'": "A=1 python -u HERE/agent.py 'agent.py'",
        "./agent | tee notes.txt agent.py": "HERE/agent | tee notes.txt agent.py",
        "cat >agent.py": "cat >agent.py",
    }.items():
        assert _with_absolute_paths(command) == wanted.replace("HERE", str(tmp_path))


def test_a_killed_run_takes_its_commands_with_it(tmp_path, watch):
    command = [
        sys.executable,
        "-m",
        "spiderdesk",
        *map(str, run_arguments("sleep $((1000 + 87)); true", "--track", "shell")),
    ]
    with subprocess.Popen(command, cwd=tmp_path, env=watch.environment | {"TMPDIR": str(tmp_path)}) as run:
        eventually(lambda: running("sleep\x001087"))
        run.send_signal(signal.SIGKILL)
    watch.assert_nothing_is_left()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--agent", "command"], "needs --command CMD"),
        (["--agent", "noop", "--command", "x"], "--command would never reach the agent noop"),
        (["--agent", "command", "--command", "x", "--model", "openai:y"], "--model would never reach"),
        (["--agent", "command", "--command", "x", "--max-cost", "1"], "--max-cost cannot be enforced"),
    ],
)
def test_options_that_would_do_nothing_are_refused(tmp_path, arguments, words):
    refused = cli("run", "calc/sort-stock", *arguments, "--out", tmp_path / "run")
    assert (refused.returncode, words in refused.stderr) == (2, True), refused.stderr
    assert not (tmp_path / "run").exists()
