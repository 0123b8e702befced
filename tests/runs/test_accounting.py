"""What real runs record of their spending, and of what the agent was not shown."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from report.commands import printed
from support.helpers import TINY_SUITE, cli, eventually, report_of
from support.model_server import Fails, ModelServer, environment_with_dummy_keys

from spiderdesk import Reply
from spiderdesk.actions import Done
from spiderdesk.desktop import Desktop
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing

AGENTS = """
import pathlib
from spiderdesk import Reply, Usage, parse_actions
from spiderdesk.errors import ModelUnavailable

class Interrupted:
    def act(self, instruction, observation, results):
        if pathlib.Path("down").exists():
            return Reply(parse_actions("DONE"), usage=Usage(10, 2, 4))
        if not results:
            return Reply(parse_actions("print(1)"), usage=Usage(10, 2, 1))
        pathlib.Path("down").touch()
        error = ModelUnavailable("503")
        error.usage = Usage(10, 2, 2)
        raise error

class Slow:
    def act(self, instruction, observation, results):
        return Reply(parse_actions("import time; time.sleep(25)"), usage=Usage(10, 2, 1))
"""
EPISODE = "out/episodes/tiny/double/seed0-abstract-1"


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(AGENTS)
    return ["run", "tiny/double", "--suite", str(TINY_SUITE), "--observation", "screenshot", "--out", "out", "--agent"]


def test_every_try_is_billed_and_a_damaged_result_runs_again(command, tmp_path):
    run = [*command, "mine:Interrupted"]
    assert "$3.00 is spent" in cli(*run, "--max-cost", 3).stderr
    assert "$3.00 is spent" in cli(*run, "--max-cost", 3).stderr, "a resumed run remembers the failed request"
    assert "for $7.00" in cli(*run).stdout
    (tmp_path / EPISODE / "result.json").write_text('{"task": "tiny/dou')
    (tmp_path / EPISODE / "turns.jsonl").write_text("{\n")
    assert "result.json is damaged" in cli("regrade", "out", "--suite", TINY_SUITE).stderr
    resumed = cli(*run, "--max-cost", 100)
    assert (resumed.returncode, "result.json is damaged" in resumed.stderr) == (0, True)
    report = report_of("out")
    assert [report[name] for name in ("total", "damaged", "cost", "input_tokens")] == [1, [], 11, 40]


def test_a_models_outage_and_its_limit_of_one_image_are_in_the_summary(command):
    def one_image(request):
        return Fails(400, "At most 1 image(s) may be provided in one request.") if len(request.images) > 1 else "DONE"

    work, outage = "```python\nprint(1)\n```", Fails(503, headers={"Retry-After": "0"})
    with ModelServer([work] * 3 + [outage] * 6 + [work, one_image]) as server:
        model = ["paper", "--model", "openai:gpt-4o", "--base-url", server.url()]
        said = cli(*command, *model, env=environment_with_dummy_keys()).stdout
    report = report_of("out")
    assert (report["input_tokens"], report["cost"]) == (5000, pytest.approx(5 * 0.0035))
    assert (report["episodes"][0]["turns"], report["shortened_turns"]) == (2, 1)
    assert "The prompt was shortened in 1 turn of 1 episode" in said


def test_a_reply_is_billed_though_the_run_is_killed_in_its_turn(command, tmp_path):
    with subprocess.Popen([sys.executable, "-m", "spiderdesk", *command, "mine:Slow"]) as runner:
        try:
            eventually(lambda: [path for path in (tmp_path / EPISODE).glob("usage.jsonl") if path.stat().st_size])
        finally:
            runner.kill()
    assert not (tmp_path / EPISODE / "turns.jsonl").exists()
    assert [report_of("out")[name] for name in ("unfinished", "cost")] == [1, 1]


def test_observations_and_shortened_prompts_are_counted(tmp_path, monkeypatch):
    qualities = [(True, True), (False, False), (True, False), (False, False)]
    coming, observe = iter(qualities), Desktop.observe

    def planted(desktop, **wanted):
        partial, settled = next(coming)
        return replace(observe(desktop, **wanted), partial=partial, settled=settled)

    monkeypatch.setattr(Desktop, "observe", planted)
    settings = make_settings(
        agent="mine", tasks={"tiny/impossible": 1}, suite=str(TINY_SUITE), observation="screenshot"
    )
    (key,) = settings.episodes()
    with open_for_writing(tmp_path, settings, {}) as run, Recording(run, key).set_up() as episode:
        episode.observe()
        episode.step(Reply([], details={"shortened_to": None}))
        episode.step(Reply([], details={"shortened_to": {"history": 0}}))
        episode.step(Reply([Done()]))
        episode.finish()
    counts = {"observations": 4, "partial_observations": 2, "unsettled_observations": 3, "shortened_turns": 1}
    assert counts.items() <= json.loads((run.episode_folder(key) / "result.json").read_text()).items()
    assert counts.items() <= json.loads(printed("report", tmp_path, "--json")).items()
    lines = map(json.loads, (run.episode_folder(key) / "observations.jsonl").read_text().splitlines())
    assert [(line["partial"], line["settled"]) for line in lines] == qualities
    text = printed("report", tmp_path)
    assert "Of 4 observations, 2 had a partial list of elements and 3 had not settled." in text
    assert "The prompt was shortened in 1 turn of 1 episode" in text
