"""Gives each episode's verdict again from its evidence and its seed, and the run's figures from those."""

from collections.abc import Iterator
from typing import Any

from spiderdesk.audit import provenance, records
from spiderdesk.audit.claim import Claim
from spiderdesk.audit.findings import Finding, fault, unchecked
from spiderdesk.errors import HostError, account_of
from spiderdesk.report import summarize
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.regrading import judged_again
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks import Task
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.tasks.secrecy import lacks_among

# Another processor may round a sum otherwise.
_ROUNDING = 1e-6


def examine(claim: Claim, stated: EpisodeResult) -> tuple[EpisodeResult | None, list[Finding]]:
    """The result that the evidence bears out, if it can be judged here, and what is amiss with the episode."""
    key = stated.key
    if stated.status == "error":
        earned = stated.score or stated.partial or stated.quality
        return None, [fault(key, "it is an error, and yet has a score")] if earned else []
    if key.task not in claim.tasks:
        return None, []
    findings: list[Finding] = []
    judged = None
    try:
        task = claim.suite.load(key.task, key.seed)
        judged, findings = _judge(claim, task, stated)
        for text in records.disagreements(claim, task, stated):
            findings.append(fault(key, text))
    except HostError:
        raise
    except Exception as error:  # noqa: BLE001 - a stranger's record can be wrong in any way
        findings.append(fault(key, f"its record cannot be checked: {account_of(error)}"))
    return judged, findings


def _judge(claim: Claim, task: Task, stated: EpisodeResult) -> tuple[EpisodeResult | None, list[Finding]]:
    key, folder = stated.key, claim.run.episode_folder(stated.key)
    if not (folder / EXPECTED_FILE).is_file():
        return None, [fault(key, f"it is recorded as {stated.status}, and has no evidence")]
    # With a secret unset, the expected values would be the stranger's, and a comparison would be given them.
    if lack := next(lacks_among(task.secrets), ""):
        return None, [unchecked(key, f"its expected values cannot be worked out here: {lack}")]
    again = judged_again(claim.run, task, stated)
    findings = [fault(key, text) for text in _differences(stated, again.after)]
    if again.altered:
        findings.append(fault(key, f"the stored expected values of {_quoted(again.altered)} are not the seed's"))
    return again.after, findings


def _differences(stated: EpisodeResult, judged: EpisodeResult) -> Iterator[str]:
    if stated.status != judged.status:
        yield f"it is recorded as {stated.status}, and its evidence has {judged.status}{first_failure(judged)}"
        return
    for name in ("score", "partial", "quality"):
        said, true = getattr(stated, name) or 0, getattr(judged, name) or 0
        if name in stated.model_fields_set and not abs(said - true) <= _ROUNDING:
            yield f"its {name} is recorded as {said:g}, and its evidence gives {true:g}"
    if [check.passed for check in stated.checks] != [check.passed for check in judged.checks]:
        yield "its checks are recorded with other outcomes than its evidence gives"
    if stated.strict and stated.strict.passed != (judged.strict and judged.strict.passed):
        yield "its strict verdict is not the one that its evidence gives"


def first_failure(result: EpisodeResult) -> str:
    failed = [check for check in result.checks if not check.passed and result.status == "failed"]
    return f" (“{failed[0].name}”: {failed[0].reason[:200]})" if failed else ""


def _quoted(names: tuple[str, ...]) -> str:
    return ", ".join(f"“{name}”" for name in names)


def figures_from(claim: Claim, judged: dict[EpisodeKey, EpisodeResult]) -> dict[str, Any]:
    """A report's figures. An episode that is missing, or that could not be judged, counts as an error."""
    return summarize(_Rejudged(claim, judged))


class _Rejudged(RunFolder):
    def __init__(self, claim: Claim, judged: dict[EpisodeKey, EpisodeResult]) -> None:
        super().__init__(claim.run.path)
        self.source, self._judged = claim.run.source, judged
        facts = {task: claim.facts_of(task) for task in claim.tasks}
        self.record |= {"set": provenance.true_set(claim), "templates": facts}

    def result(self, key: EpisodeKey) -> EpisodeResult | None:
        return self._judged.get(key) or EpisodeResult(**key._asdict(), error="it has no verdict here")
