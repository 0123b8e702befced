"""Edits a run as a forger would, and checks it."""

import contextlib
import json
from pathlib import Path

from support.helpers import read_turns

from spiderdesk.audit import checking
from spiderdesk.tasks.suite import Suite

HERE = Path(__file__).parent
SUITE = HERE / "suite"


def episode(run, seed):
    return run / f"episodes/sums/double/seed{seed}-abstract-1"


@contextlib.contextmanager
def edited(path):
    is_turns = path.name == "turns.jsonl"
    record = read_turns(path.parent) if is_turns else json.loads(path.read_text())
    yield record
    path.write_text("".join(json.dumps(each) + "\n" for each in record) if is_turns else json.dumps(record))


def forge_verdict(folder):
    with edited(folder / "result.json") as result:
        result |= {"status": "passed", "score": 1, "partial": 1}
        for each in result["checks"]:
            each["passed"] = True


def forge_evidence(run, seed):
    forge_verdict(episode(run, seed))
    (episode(run, seed) / "evidence/1/answer").write_text(str(2 * Suite(SUITE).load("sums/double", seed).number))


def checked(source, replays=0, suite=SUITE, **options):
    return checking.check(source, checking.Options("draw", replays, suite, **options))


def found(outcome, kind="fault"):
    return [f"{each.about}: {each.text}" for run in outcome.runs for each in run.findings if each.kind == kind]
