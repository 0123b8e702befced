"""Folders that earlier releases wrote must open whole. Each is a real run, less its screenshots: never edit one."""

import json
import shutil
from pathlib import Path

from support.helpers import cli, read_turns, report_of

from spiderdesk.runs.departures import definition_in
from spiderdesk.runs.folder import FORMAT, RunFolder
from spiderdesk.runs.growth import open_to_extend

FORMAT_1 = Path(__file__).parent / "format1"


def test_format_1_opens_whole():
    report = report_of(FORMAT_1)
    (episode,) = report["episodes"]
    assert (report["success_rate"], report["by"]["application"]["terminal"]["passed"]) == (1, 1)
    assert (episode["task"], episode["ending"], len(episode["checks"])) == ("terminal/revert-bad-prices", "done", 5)
    run = RunFolder(FORMAT_1)
    turns = read_turns(run.episode_folder(run.results()[0].key))
    assert len(turns) == episode["turns"]
    assert turns[0]["actions"][0] == {"kind": "Write", "text": "git --no-pager log --oneline"}


def test_format_1_with_a_retry_and_its_sets_definition_opens_whole():
    report = report_of(FORMAT_1.with_name("format1-retried"))
    assert [(each["seed"], each["status"]) for each in report["episodes"]] == [(0, "failed"), (1, "passed")]
    (retry,) = report["retries"]["episodes"]
    assert (report["success_rate"], retry["seed"], retry["retry"], retry["status"]) == (0.5, 0, 1, "passed")
    run = RunFolder(FORMAT_1.with_name("format1-retried"))
    assert len(read_turns(run.episode_folder(run.retries()[0]))) == retry["turns"]
    assert len(definition_in(run.record, run.settings.model_copy(update={"suite": "gone"})).templates) == 150


def test_format_1_can_grow(tmp_path):
    before = RunFolder(shutil.copytree(FORMAT_1, tmp_path / "copy"))
    with open_to_extend(before.path, before.settings.model_copy(update={"seeds": (99,)}), {}):
        after = RunFolder(before.path)
    assert (after.results(), [key.seed for key in after.pending()]) == (before.results(), [99])


def test_a_newer_format_and_a_damaged_file_are_refused_by_name(tmp_path):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    (copy / "run.json").write_text('{"format": ')
    assert "run.json is damaged" in cli("report", copy).stderr
    (copy / "run.json").write_text(json.dumps(RunFolder(FORMAT_1).record | {"versions": {"layers": 5}}))
    assert "run.json is damaged: versions.layers" in cli("report", FORMAT_1, copy).stderr
    (copy / "run.json").write_text(json.dumps({"format": FORMAT + 1}))
    assert "upgrade spiderdesk" in cli("report", copy).stderr
