"""stored.tar.xz has a run, its report, a study and a document index, just as release 0.1 wrote them. Never edit it."""

import json
import subprocess
from pathlib import Path

import pytest
from support.helpers import cli, report_of


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    subprocess.run(["tar", "-xf", Path(__file__).with_name("stored.tar.xz"), "-C", folder], check=True)
    return folder


def as_far_as_in(old, new):
    """`new`, less the fields that were added since `old`."""
    if isinstance(old, dict):
        return {name: as_far_as_in(old[name], new[name]) for name in old}
    return [as_far_as_in(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new


def test_a_run_has_the_same_report_and_every_screen(stored):
    then = json.loads((stored / "report.json").read_text())
    assert as_far_as_in(then, report_of(stored / "run")) == then
    assert "Episodes in it: 1 of 1" in cli("export", "chat", "run", "--out", "chat.jsonl", cwd=stored).stdout
    assert cli("view", "run", "--export", "site", cwd=stored).returncode == 0
    screens = {path.name for path in (stored / "run").rglob("[0-9][0-9][0-9].png")}
    assert len(screens) > 2 and screens <= {path.name for path in (stored / "site").rglob("*.png")}


def test_a_study_has_the_same_findings_though_its_task_has_a_new_version(stored):
    then = json.loads((stored / "study/findings.json").read_text())
    assert as_far_as_in(then, json.loads(cli("report", stored / "study", "--json").stdout)) == then
    assert then["question"] in cli("report", stored / "study").stdout
    assert "name its arms" in cli("report", stored / "study", "--format", "csv").stderr


def test_an_index_is_searched(stored):
    assert "then Freeze Cells" in cli("docs", "search", "freeze a row", "--index", stored / "index").stdout
