import json
import os
import random
import shutil
import threading

import pytest
from support.helpers import TINY_SUITE, cli, read_turns, report_of
from support.model_server import ModelServer, environment_with_dummy_keys

import spiderdesk
from spiderdesk import Reply, registry
from spiderdesk.actions import Click, Done
from spiderdesk.agents.reference import ReferenceAgent
from spiderdesk.errors import UsageError
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.studies.designs import BUILT_IN
from spiderdesk.studies.findings import findings_of
from spiderdesk.studies.study import Study
from spiderdesk.tasks import perform
from spiderdesk.tasks.suite import Suite

RELIABILITY = 0.85
AIM = {"screenshot": 0.2, "screenshot_a11y_tree": 0.6, "som": 0.95}
reference_turn, episode_of = threading.local(), threading.local()


class Slipping(ReferenceAgent):
    """Does each step right with a known chance, and stops at its first slip."""

    def __init__(self, solution):
        super().__init__(solution)
        draw = random.Random(f"{episode_of.task.id} {episode_of.task.seed} {len(episode_of.steps)}")
        self.slips = any(draw.random() > RELIABILITY for _ in episode_of.steps)

    def act(self, *given):
        return Reply([Done()]) if self.slips else super().act(*given)


class Aiming:
    """Hits with a known chance, which depends on what it is shown."""

    def __init__(self, observation):
        self.kind, self.task = observation, episode_of.task

    def act(self, instruction, observation, results):
        assert bool(observation.elements) == (self.kind != "screenshot")
        assert instruction == reference_turn.reply.text
        x, y, _, _ = reference_turn.reply.details["element"]["box"]
        hits = (
            random.Random(f"{self.task.id} {self.kind} {reference_turn.reply.details['step']}").random()
            < AIM[self.kind]
        )
        return Reply([Click(x if hits else x - 1, y)], text=str(hits))


def run_planted(name, agent, tasks, seeds, tmp_path, monkeypatch):
    monkeypatch.setitem(registry.AGENTS, "planted", "planted:Agent")
    resolve = registry.resolve
    monkeypatch.setattr(registry, "resolve", lambda kind, *more: agent if kind == "agent" else resolve(kind, *more))
    make = AgentMaker.__call__

    def noting(maker, task, steps):
        """The planted draws are seeded by the task, which no agent is given."""
        episode_of.task, episode_of.steps = task, steps
        return make(maker, task, steps)

    monkeypatch.setattr(AgentMaker, "__call__", noting)
    given = {"agent": "planted", "tasks": {task: Suite().load(task).version for task in tasks}, "seeds": seeds}
    study = Study(BUILT_IN[name], given, tmp_path / "study")
    study.play(lambda arm, runner: list(runner.results(2)))
    findings = findings_of(study)
    assert not any(row.errors for row in findings.rows)
    return study, findings


def test_an_episode_can_start_part_of_the_way():
    with spiderdesk.Episode("tiny/double", suite=TINY_SUITE, start_at=1, instruction="verbose") as episode:
        assert episode.instruction.endswith("Carry on from the screen as it is.\n\nOne way to do it:\n1. Run it.")
        assert episode.desktop.run("ls double.sh answer").stdout == "double.sh\n"
        perform(episode.desktop, episode.plan.left)
        assert episode.finish().passed
    with pytest.raises(UsageError, match="start_at is 0 to 1"):
        spiderdesk.Episode("tiny/double", suite=TINY_SUITE, start_at=2)


def test_an_outline_names_the_phases_alone():
    assert Suite(TINY_SUITE).load("tiny/double").instruction("outline").endswith("outline:\n1. Write\n2. Run")


def test_latency_is_added_to_the_browsers_requests():
    page = """<body><script>
        const started = performance.now();
        fetch('/', {cache: 'no-store'}).then(() => document.body.innerHTML = `<h1>${performance.now() - started}</h1>`);
    </script>"""
    with spiderdesk.Desktop(latency_ms=400) as desktop:
        desktop.write("~/page.html", page)
        desktop.launch("server", ["python3", "-m", "http.server", "8000"])
        desktop.await_port("server", 8000)
        desktop.open("http://localhost:8000/page.html")
        assert float(desktop.wait_for("the time", lambda seen: seen.find("heading")).name) >= 400


def test_a_study_resumes_and_holds_one_budget(tmp_path):
    agent = "from spiderdesk import *\nclass Dear:\n def act(*_): return Reply([actions.Done()], usage=Usage(1, 1, 1))"
    (tmp_path / "mine.py").write_text(agent)
    study = ["study", "feedback", "tiny/double", "--suite", TINY_SUITE, "--agent", "mine:Dear", "--out", "out"]
    assert "$1.00 is spent" in cli(*study, "--max-cost", 1, cwd=tmp_path).stderr
    said = cli(*study, cwd=tmp_path).stdout
    assert "none (hybrid)" in said and "GUI/code" in said
    assert "1 episode to run (1 finished)" in said
    assert [row["cost"] for row in json.loads((tmp_path / "out/findings.json").read_text())["rows"]] == [1, 1]
    assert report_of(tmp_path / "out/2-on")["failed"] == 1
    assert "holds another study" in cli("study", "history", *study[2:], cwd=tmp_path).stderr
    no_layers = os.environ | {"SPIDERDESK_CACHE": str(tmp_path / "cache")}
    assert "other settings" in cli(*study, "--max-steps", 9, cwd=tmp_path, env=no_layers).stderr
    assert not (tmp_path / "cache").exists()
    said = cli(*study, "--seeds", "0-2", "--estimate", cwd=tmp_path).stdout
    assert said.count("1 finished") == 2 and "4 episodes to run (2 finished)" in said


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(BUILT_IN.keys() - {"hosted", "grounding"}))
def test_each_study_runs_a_model_on_real_tasks(name, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/logs.md").write_text("# Logs\n\nCount the failed requests of a log, and merge the files.")
    assert cli("docs", "add", tmp_path / "pages", "--index", tmp_path / "index").returncode == 0
    tasks, arms = ["terminal/failed-requests", "terminal/merge-store-exports"], BUILT_IN[name].arms
    with ModelServer(["```\nDONE\n```"] * 2 * len(arms)) as server:
        model = ["--model", "openai:gpt-4o", "--base-url", server.url("openai"), "--index", tmp_path / "index"]
        result = cli("study", name, *tasks, *model, "--out", tmp_path / "out", env=environment_with_dummy_keys())
    assert result.returncode == 0, result.stderr
    rows = json.loads((tmp_path / "out/findings.json").read_text())["rows"]
    assert [(row["arm"], row["rate"]["total"], row["errors"]) for row in rows] == [(arm, 2, 0) for arm in arms]
    assert [row["difference"]["pairs"] for row in rows[1:]] == [2] * (len(arms) - 1)
    assert len(server.requests) == 2 * len(arms)
    assert "<circle" in (tmp_path / "out/plot.svg").read_text()


@pytest.mark.slow
def test_the_hosted_study_can_be_passed_in_every_arm(tmp_path):
    tasks = ["jupyter/rerun-report", "dbt/customer-value", "calc/sort-stock"]
    result = cli("study", "hosted", *tasks, "--agent", "reference", "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    rows = json.loads((tmp_path / "findings.json").read_text())["rows"]
    assert [(row["rate"]["passed"], row["rate"]["total"]) for row in rows] == [(2, 2)] * 3
    for episode in (tmp_path / "3-signed-out").glob("episodes/*/*/*"):
        assert '"password-text"' in (episode / "000.elements.json").read_text()
        assert "The password for" in (episode / "episode.json").read_text()


@pytest.mark.slow
def test_handover_recovers_a_planted_reliability(tmp_path, monkeypatch):
    _, findings = run_planted("handover", Slipping, Suite().select(["terminal"]), (0, 1, 2), tmp_path, monkeypatch)
    reliability, ceiling = findings.compounding.reliability, findings.compounding.ceiling
    assert 0.6 < reliability.low <= RELIABILITY <= reliability.high < 1
    assert ceiling.high == 1
    assert findings.rows[-1].difference.value > 0


@pytest.mark.slow
def test_grounding_recovers_a_planted_aim(tmp_path, monkeypatch):
    act = ReferenceAgent.act

    def noted(*given):
        reference_turn.reply = act(*given)
        return reference_turn.reply

    monkeypatch.setattr(ReferenceAgent, "act", noted)
    tasks = ["calc/channel-mix-chart", "calc/guard-restock-form", "calc/split-locations"]
    study, findings = run_planted("grounding", Aiming, tasks, (0,), tmp_path, monkeypatch)
    for row in findings.rows:
        assert row.rate.total > 15
        assert row.rate.low <= AIM[row.arm] <= row.rate.high
    assert findings.rows[-1].difference.low > 0
    turns = [turn for path in study.folder.glob("*/episodes/*/*/*") for turn in read_turns(path)]
    probes = [turn["details"]["grounding"] for turn in turns if "grounding" in turn["details"]]
    assert all(probe["reply"] == str(probe["hit"]) for probe in probes)


def test_tracks_are_arms_and_what_a_later_arm_cannot_play_is_refused_before_the_first(tmp_path):
    (tmp_path / "tracks.toml").write_text('[base]\nscreen = "1280x720"\n[grid]\ntrack = ["gui", "shell"]')
    said = cli("study", "tracks.toml", "superset/stacked-bar", "calc/sort-stock", "--estimate", cwd=tmp_path)
    assert "2 episodes to run" in said.stdout and "leaving out 1 of 2" in said.stderr
    template = shutil.copytree(TINY_SUITE, tmp_path / "suite") / "tiny/double.py"
    template.write_text(template.read_text().replace("def solution", "def other"))
    for name in ("verbosity", "handover"):
        ended = cli("study", name, "tiny/double", "--suite", "suite", "--agent", "noop", "--out", "out", cwd=tmp_path)
        assert "solution" in ended.stderr and not (tmp_path / "out").exists()
