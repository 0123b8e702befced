"""The package as it is installed, away from the source tree."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from support.helpers import cli, report_of
from support.serving import serving

import spiderdesk
from spiderdesk.actions import Shell

ROOT = Path(__file__).parent.parent


def files_in(package):
    files = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in files if "__pycache__" not in path.parts}


def a_wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def a_git_address(folder):
    """Of the working tree as it is, committed or not."""
    git = ["git", f"--git-dir={folder}/repository", "-c", "user.name=a", "-c", "user.email=a@b.c"]
    subprocess.run(["git", "init", "--quiet", "--bare", folder / "repository"], check=True)
    for words in (["add", "--all"], ["commit", "--quiet", "-m", "All"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *words], cwd=ROOT, check=True)
    return f"git+file://{folder}/repository"


@pytest.mark.slow
@pytest.mark.parametrize("source", [a_wheel, a_git_address])
def test_an_install_has_every_file_and_runs_each_kind_of_task_and_a_server_from_another_folder(tmp_path, source):
    """In a new environment, with only the dependencies that the package states."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python, command = tmp_path / "venv/bin/python", tmp_path / "venv/bin/spiderdesk"
    subprocess.run([python, "-m", "pip", "install", "--quiet", source(tmp_path)], check=True)
    (installed,) = tmp_path.glob("venv/lib/*/site-packages/spiderdesk")
    assert files_in(installed) == files_in(ROOT / "src/spiderdesk")

    tasks = ("terminal/failed-requests", "incident/resent-batch", "case/people-1")
    subprocess.run([command, "run", *tasks, "--agent", "reference", "--out", "run"], cwd=tmp_path, check=True)
    assert report_of(tmp_path / "run")["passed"] == 3
    with (
        serving("--out", "served", python=python, cwd=tmp_path) as served,
        spiderdesk.connect(served.address) as server,
        server.episode("calc/sort-stock", track="shell") as episode,
    ):
        assert "stock.xlsx" in episode.step(Shell("ls ~/Documents")).results[0].output


def test_the_command_the_citation_and_the_changelog_name_one_release():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert cli("--version").stdout == f"spiderdesk {version}\n"
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version
    assert f"\n## {version}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_demo_installs_a_part_of_what_the_tests_do():
    pins = [
        set(re.findall(r"^\S+==\S+", (ROOT / f"requirements/{name}.txt").read_text(), re.M)) for name in ("run", "dev")
    ]
    assert pins[0] < pins[1]
    assert not {pin.partition("=")[0] for pin in pins[0]} & {"pytest", "ray", "pandas", "onnxruntime"}
