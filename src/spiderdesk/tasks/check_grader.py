"""A template's grader: it copies each check's evidence into a folder, and compares it there."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from spiderdesk.checks import Comparison
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import BareDesktop, Inspector
from spiderdesk.errors import UsageError
from spiderdesk.tasks import plain_data
from spiderdesk.tasks.check import Check
from spiderdesk.tasks.evidence import Collection
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.tasks.verdict import CheckResult, Verdict

if TYPE_CHECKING:
    from spiderdesk.tasks.task import Task


class CheckGrader:
    only_at_the_end = False

    def __init__(self, task: "Task") -> None:
        self._task = task

    def obstacle(self) -> str:
        return "" if self._task.defines_method("checks") else "it needs the method checks(self)"

    def collect(self, desktop: Desktop, folder: Path, gave_up: bool, final: bool) -> None:
        """The expected values are stored beside the evidence."""
        task = self._task
        checks = checks_of(task)
        collection = Collection([check.evidence for check in checks], folder)
        if final:
            Inspector(desktop).stop_user()
            collection.from_desktop(desktop)
        else:
            with Inspector(desktop).user_paused():
                collection.from_desktop(desktop)
        collection.from_reruns(lambda: BareDesktop.like(desktop, task.apps))
        # They are hidden alike in the evidence and in what is expected of it, so the verdict is the same.
        secrets = Secrets(task.secrets)
        secrets.hide_under(folder / "evidence")
        stored = {
            check.name: {
                "evidence": collection.exhibits[check.evidence].path,
                "problem": collection.exhibits[check.evidence].problem,
                "expected": plain_data.encode(check.expected, secrets.hidden_in),
            }
            for check in checks
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / EXPECTED_FILE).write_text(json.dumps({"gave_up": gave_up, "checks": secrets.hidden_in(stored)}))

    def judge(self, folder: Path) -> Verdict:
        """The comparisons are the template's, and the values are those in the folder."""
        task = self._task
        secrets = Secrets(task.secrets)
        try:
            record = json.loads((folder / EXPECTED_FILE).read_bytes())
        except ValueError as error:
            raise UsageError(f"{folder / EXPECTED_FILE} is damaged: {error}") from None
        checks = checks_of(task)
        if record["checks"].keys() != {secrets.hidden_in(check.name) for check in checks}:
            raise UsageError(f"{task.id} has other checks now than when its evidence was collected")
        results = []
        for check in checks:
            stored = record["checks"][secrets.hidden_in(check.name)]
            if stored["problem"]:
                results.append(CheckResult(check.name, False, stored["problem"]))
                continue
            evidence = folder / stored["evidence"]
            if not (evidence.exists() and evidence.resolve().is_relative_to(folder.resolve())):
                raise UsageError(f"the evidence {stored['evidence']} is missing from {folder}")
            comparison = check.compare(evidence, plain_data.decode(stored["expected"]), **check.options)
            if not isinstance(comparison, Comparison):
                raise UsageError(f"the comparison of “{check.name}” must return a Comparison, not {comparison!r:.60}")
            results.append(CheckResult(check.name, comparison.passed, comparison.reason))
        return Verdict([*results, *_ending(task, record["gave_up"])])


def checks_of(task: "Task") -> list[Check]:
    checks = list(task.checks() or ())
    if not checks or not all(isinstance(check, Check) for check in checks):
        raise UsageError(f"{task.id}: checks() must yield one `Check` or more")
    names = [check.name for check in checks]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"{task.id} has two checks named “{repeated[0]}”")
    return checks


def _ending(task: "Task", gave_up: bool) -> list[CheckResult]:
    if not task.feasible:
        found = "the agent said FAIL" if gave_up else "expected FAIL, but the agent did not say it"
        return [CheckResult("The request is found to be impossible", gave_up, found)]
    return [CheckResult("The agent does not give up", False, "expected the work, but the agent said FAIL")] * gave_up
