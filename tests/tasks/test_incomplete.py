"""A template that lacks a part gets one line that names it, before any agent works on it."""

import json
import shutil

import pytest
from support.helpers import TINY_SUITE, cli, report_of
from typer.testing import CliRunner

from spiderdesk.cli import app
from spiderdesk.errors import UsageError

RUN = "run --agent noop --out out"
SOLUTION = "def solution(self):\n"


@pytest.mark.parametrize(
    ("command", "old", "new", "words"),
    [
        ("run --agent reference --out out", "def solution", "def other", "it has no reference solution"),
        (f"{RUN} --instruction verbose", "def solution", "def other", "has no solution, so it has no verbose"),
        (f"{RUN} --start-at 1", "def solution", "def other", "it has no reference solution"),
        ("tasks", SOLUTION, f"{SOLUTION}        return None\n", "must return steps by phase"),
        (RUN, SOLUTION, f"{SOLUTION}        return {{'Do': ['it']}}\n", "must return steps by phase"),
        ("tasks", SOLUTION, f"{SOLUTION}        1 / 0\n", r"ZeroDivisionError.*double\.py"),
    ],
)
def test_the_template_and_its_lack_are_named(tmp_path, monkeypatch, command, old, new, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spiderdesk.serve.mcp.server.serve", lambda _: None)
    template = shutil.copytree(TINY_SUITE, tmp_path / "suite") / "tiny/double.py"
    template.write_text(template.read_text().replace(old, new))
    with pytest.raises(UsageError, match=f"tiny/double.*{words}"):
        CliRunner().invoke(app, [*command.split(), "tiny/double", "--suite", "suite"], catch_exceptions=False)
    assert not (tmp_path / "out").exists()


def test_no_agent_takes_a_turn_on_a_template_with_no_checks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spiderdesk.runs.runner.TRIES", 1)
    template = shutil.copytree(TINY_SUITE, tmp_path / "suite") / "tiny/double.py"
    template.write_text(template.read_text().replace("def checks", "def other"))
    CliRunner().invoke(app, [*RUN.split(), "tiny/double", "--suite", "suite"], catch_exceptions=False)
    (episode,) = report_of("out")["episodes"]
    assert (episode["turns"], episode["error"]) == (0, "tiny/double cannot run: it needs the method checks(self)")


def test_a_template_with_no_solution_is_listed_run_and_graded_but_not_proved(tmp_path):
    template = shutil.copytree(TINY_SUITE, tmp_path / "suite") / "tiny/double.py"
    template.write_text(template.read_text().replace("def solution", "def other"))
    chosen = ("tiny/double", "--suite", "suite")
    (listed,) = json.loads(cli("tasks", *chosen, "--json", cwd=tmp_path).stdout)
    assert (listed["available"], listed["difficulty"]) == (True, "unknown")
    cli(*RUN.split(), *chosen, "--track", "shell", cwd=tmp_path)
    (episode,) = report_of(tmp_path / "out")["episodes"]
    assert (episode["status"], episode["partial"]) == ("failed", 0)
    assert "NOT PROVED tiny/double: it needs the method solution(self)" in cli("verify", *chosen, cwd=tmp_path).stdout
