import subprocess
import sys

import pytest
from support.helpers import cli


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
