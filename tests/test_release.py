"""The package as it is installed, away from the source tree."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.helpers import cli, report_of

ROOT = Path(__file__).parent.parent


def files_in(package):
    files = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in files if "__pycache__" not in path.parts}


@pytest.mark.slow
def test_the_wheel_has_every_file_and_runs_a_task_from_another_folder(tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site, ROOT], check=True)
    assert files_in(site / "spiderdesk") == files_in(ROOT / "src/spiderdesk")
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    loaded = subprocess.check_output([sys.executable, "-c", "import spiderdesk as s; print(s.__file__)"], **there)
    assert loaded.decode().startswith(str(site))
    result = cli("run", "terminal/failed-requests", "--agent", "reference", "--out", "run", **there)
    assert report_of(tmp_path / "run")["passed"] == 1, result.stdout + result.stderr


def test_the_demo_installs_a_part_of_what_the_tests_do():
    pins = [
        set(re.findall(r"^\S+==\S+", (ROOT / f"requirements/{name}.txt").read_text(), re.M)) for name in ("run", "dev")
    ]
    assert pins[0] < pins[1]
    assert not {pin.partition("=")[0] for pin in pins[0]} & {"pytest", "ray", "pandas", "onnxruntime"}
