import re
import subprocess
import sys

import pytest
from report.commands import printed
from support.helpers import TINY_SUITE, cli
from typer.main import get_command

from spiderdesk.cli import app


@pytest.mark.parametrize(
    ("command", "suggestion"),
    [
        ("run calc/montly-totals --agent noop --out out", "calc/monthly-totals"),
        ("run calc/monthly-totals --agent referense --out out", "reference"),
        ("run --agnet noop --out out", "--agent"),
        ("run --set quik --agent noop --out out", "quick"),
        ("run calc/monthly-totals --agent noop --observation screnshot --out out", "screenshot"),
        ("run calc/monthly-totals --agent noop --jobs many --out out", "--jobs"),
        ("run --out out", "--agent"),
        ("verfy", "verify"),
        ("docs serch x", "search"),
        ("setup supreset", "superset"),
    ],
)
def test_a_mistake_gets_one_line_and_a_suggestion(tmp_path, command, suggestion):
    result = cli(*command.split(), cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert line.startswith("spiderdesk: ") and suggestion in line


def test_no_command_shows_the_commands():
    assert "Commands:" in cli().stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "spiderdesk", "run", "--help"]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in timings.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic_ai", "PIL", "duckdb", "openpyxl", "spiderdesk.tasks"}


def commands_under(group, *path):
    for name, command in group.commands.items():
        yield from commands_under(command, *path, name) if hasattr(command, "commands") else [(*path, name)]


def test_no_help_shows_a_python_type_or_doubled_brackets():
    helps = {" ".join(path): printed(*path, "--help") for path in commands_under(get_command(app))}
    assert [name for name, text in helps.items() if re.search(r"<(list|str|int|float|path)\b|\[\[|[{}]", text)] == []
    usages = {name: text.splitlines()[0].partition("[OPTIONS] ")[2] for name, text in helps.items()}
    wanted = {"run": "[GLOB]...", "report": "DIR...", "session act": "ID [TEXT]", "layers export": "FILE [APP]..."}
    assert {name: usages[name] for name in wanted} == wanted
    assert "\n  GLOB  Templates, such as" in helps["run"]


def test_one_of_anything_is_counted_in_the_singular(tmp_path):
    suite, out = ("--suite", TINY_SUITE), tmp_path / "run"
    command = ("run", "tiny/double", *suite, "--agent", "noop", "--track", "shell", "--out", out)
    assert printed(*command, "--estimate").startswith("1 episode to run (0 finished)")
    said = cli(*command).stderr
    assert "Running 1 episode," in said and ", 1 turn, " in said
    assert "Regraded 1 episode: 1 verdict is the same" in printed("regrade", out, *suite)
    assert "of 1 finished episode." in printed(*command, "--estimate", "--attempts", 2)
