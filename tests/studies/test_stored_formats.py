"""`format1` is a real study, less its screenshots and evidence: never edit it."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from spiderdesk.errors import UsageError
from spiderdesk.studies.designs import BUILT_IN
from spiderdesk.studies.findings import findings_of
from spiderdesk.studies.study import Study


@pytest.fixture
def study(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format1", tmp_path / "study")
    given = {"agent": "noop", "tasks": {"terminal/failed-requests": 1}, "observation": "screenshot"}
    return Study(BUILT_IN["feedback"], given, folder)


def resume(study):
    study.play(lambda arm, runner: pytest.fail(f"{arm.label} was finished, and is run again"))


def test_format_1_resumes_with_the_same_findings(study):
    resume(study)
    stored = json.loads((study.folder / "findings.json").read_text())
    added = {"track": "hybrid", "track_given": False, "gui_actions": 0, "code_actions": 0}
    assert asdict(findings_of(study)) == stored | {"rows": [row | added for row in stored["rows"]]}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"format": 2}', "has format 2; upgrade spiderdesk"),
        ('{"format": 1, "na', r"study\.json is damaged"),
        ("[]", r"study\.json is damaged"),
    ],
)
def test_a_newer_format_and_a_damaged_file_are_refused_by_name(study, text, reason):
    (study.folder / "study.json").write_text(text)
    with pytest.raises(UsageError, match=reason):
        resume(study)
    assert (study.folder / "study.json").read_text() == text
