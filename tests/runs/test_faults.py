"""After each fault, the same command finishes the run, with no result lost or doubled and nothing left running."""

import os
import random
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from support.helpers import TINY_SUITE, cli, descendants, eventually, read_turns, report_of
from support.leftovers import Watch

from spiderdesk.wording import counted

AGENTS = """
import os, pathlib, threading, time
from spiderdesk import Reply, parse_actions

SOLVE = '''import os
open('double.sh', 'w').write('echo $(( $(cat ~/in/number) * 2 ))')
os.system('bash double.sh > answer')'''

class Solver:
    def act(self, instruction, observation, results):
        return Reply(parse_actions("DONE" if results else f"```python\\n{SOLVE}\\n```"))

class Gated(Solver):
    def act(self, instruction, observation, results):
        pathlib.Path("asked").touch()
        while not os.path.exists("go"):
            time.sleep(0.02)
        return super().act(instruction, observation, results)

class HangsOnce(Solver):
    def act(self, instruction, observation, results):
        try:
            open("hung", "x").close()
        except FileExistsError:
            return super().act(instruction, observation, results)
        threading.Event().wait()

class Unborn(Solver):
    def __init__(self):
        threading.Event().wait()
"""


class Run:
    def __init__(self, folder, agent, episodes, *more, suite=TINY_SUITE):
        (folder / "mine.py").write_text(AGENTS)
        self.folder, self.episodes, self.watch = folder, episodes, Watch()
        seeds = ",".join(map(str, range(episodes)))
        self.arguments = ["run", "tiny/double", "--suite", str(suite), "--agent", f"mine:{agent}", "--seeds", seeds]
        self.arguments += ["--jobs", "2", "--out", "out", *map(str, more)]

    def start(self):
        command = [sys.executable, "-m", "spiderdesk", *self.arguments]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.watch.environment, **streams)

    def to_the_end(self, *more):
        return cli(*self.arguments, *more, cwd=self.folder, env=self.watch.environment)

    def results(self):
        return {path: path.read_bytes() for path in self.folder.glob("out/episodes/*/*/*-1/result.json")}

    def statuses(self):
        return sorted(episode["status"] for episode in report_of(self.folder / "out")["episodes"])

    def assert_resumes(self):
        self.watch.assert_nothing_is_left()
        kept = {path: result for path, result in self.results().items() if b'"passed",' in result}
        resumed = self.to_the_end()
        assert resumed.returncode == 0, resumed.stderr
        assert f"Running {counted(self.episodes - len(kept), 'episode')}," in resumed.stderr
        assert kept.items() <= self.results().items()
        assert self.statuses() == ["passed"] * self.episodes
        assert all(len(read_turns(path.parent)) == 2 for path in self.results())
        assert not any(
            b'"passed",' in path.read_bytes() for path in self.folder.glob("out/episodes/*/*/*.try*/result.json")
        )
        self.watch.assert_nothing_is_left()


@pytest.mark.parametrize(("kills", "episodes"), [(3, 4), pytest.param(20, 40, marks=pytest.mark.slow)])
def test_sigkill_at_random_moments(tmp_path, kills, episodes):
    run, moments, finished = Run(tmp_path, "Solver", episodes), random.Random(kills), {}
    for _ in range(kills):
        with run.start() as runner:
            assert "Running" in runner.stderr.readline()
            time.sleep(moments.uniform(0, 4))  # The moment of the fault, and no wait for anything.
            runner.kill()
        assert finished.items() <= run.results().items()
        finished = run.results()
        run.watch.assert_nothing_is_left()
    run.assert_resumes()


def test_ctrl_c_with_episodes_playing_and_others_prepared(tmp_path):
    run = Run(tmp_path, "Gated", 3)
    with run.start() as runner:
        eventually((tmp_path / "asked").exists)
        runner.send_signal(signal.SIGINT)
        assert "Traceback" not in runner.stderr.read()
    assert (runner.returncode, run.results()) == (130, {})
    (tmp_path / "go").touch()
    run.assert_resumes()


def kill_in_guest(runner, program):
    (victim,) = [pid for pid, command in descendants(runner.pid).items() if command.startswith(program)]
    os.kill(victim, signal.SIGKILL)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can signal a guest's processes from the host")
@pytest.mark.parametrize(("program", "status"), [("Xvfb", "error"), ("/usr/libexec/gnome-terminal-server", "passed")])
def test_a_killed_x_server_is_an_error_and_a_killed_application_is_graded(tmp_path, program, status):
    suite = shutil.copytree(TINY_SUITE, tmp_path / "suite")
    source = (suite / "tiny/double.py").read_text()
    opening = 'str(self.number))\n        desktop.open("~", app="terminal")\n\n    def solution'
    (suite / "tiny/double.py").write_text(source.replace("str(self.number))\n\n    def solution", opening))
    run = Run(tmp_path, "Gated", 1, suite=suite)
    with run.start() as runner:
        eventually((tmp_path / "asked").exists)
        kill_in_guest(runner, program)
        (tmp_path / "go").touch()
        runner.communicate()
    assert run.statuses() == [status]
    run.assert_resumes()


def test_an_agent_that_hangs_costs_its_own_episode(tmp_path):
    run = Run(tmp_path, "HangsOnce", 2)
    result = run.to_the_end("--step-timeout", 5)
    assert (result.returncode, run.statuses()) == (1, ["error", "passed"])
    assert "no reply within 5 s" in result.stderr
    run.assert_resumes()


def test_an_agent_that_hangs_while_it_is_made_is_an_error(tmp_path):
    run = Run(tmp_path, "Unborn", 1, "--step-timeout", 0.1)
    assert (run.to_the_end().returncode, run.statuses()) == (1, ["error"])
    run.watch.assert_nothing_is_left()


def test_an_episode_out_of_time_is_graded_as_it_stands(tmp_path):
    Run(tmp_path, "Solver", 1, "--episode-timeout", 0.001).to_the_end()
    (episode,) = report_of(tmp_path / "out")["episodes"]
    assert (episode["ending"], episode["turns"], episode["status"]) == ("out_of_time", 1, "passed")


@pytest.mark.skipif(os.geteuid() != 0, reason="it mounts a small disk")
def test_a_full_disk_stops_the_run_and_says_so(tmp_path):
    run = Run(tmp_path, "Solver", 4)
    (tmp_path / "out").mkdir()
    command = shlex.join([sys.executable, "-m", "spiderdesk", *run.arguments])
    script = f"mount -t tmpfs -o size=600k small out && {{ {command}; echo $?; cp -a out kept; }}"
    private = ["unshare", "--mount", "sh", "-c", script]
    result = subprocess.run(private, cwd=tmp_path, env=run.watch.environment, capture_output=True, text=True)
    assert result.stdout.split() == ["1"]
    assert "the disk is full" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    (tmp_path / "kept").replace(tmp_path / "out")
    assert set(run.statuses()) <= {"passed"}
    run.assert_resumes()
