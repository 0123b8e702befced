"""A template's grader: it copies the evidence and all that has changed into a folder, and judges it there."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spiderdesk.checks import Comparison
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import BareDesktop, Inspector
from spiderdesk.errors import UsageError
from spiderdesk.guards import Change
from spiderdesk.guards.rules import Rules
from spiderdesk.guards.watch import Watch
from spiderdesk.tasks import plain_data
from spiderdesk.tasks.check import Check
from spiderdesk.tasks.collection import Collection
from spiderdesk.tasks.events import Harms
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.tasks.verdict import CheckResult, Verdict

if TYPE_CHECKING:
    from spiderdesk.tasks.task import Task

NOTHING_ELSE = "Nothing else is changed"


class CheckGrader:
    only_at_the_end = False
    watch: Watch
    """It is there from `begin` on."""

    def __init__(self, task: "Task") -> None:
        self._task = task
        # They are hidden alike in the evidence and in what is expected of it, so the verdict is the same.
        self._secrets = Secrets(task.secrets)
        self._at_start: dict[str, Comparison] = {}
        self._last_checked: tuple[object, Verdict] | None = None
        self.harms = Harms(task.episode_harms())

    def obstacle(self) -> str:
        return "" if self._task.defines_method("checks") else "it needs the method checks(self)"

    def begin(self, desktop: Desktop) -> None:
        self.watch = Watch(desktop)
        if not self.obstacle():
            quick = [check for check in checks_of(self._task) if check.is_tried_at_the_start]
            with self._evidence_for(quick, desktop) as compare:
                for check in quick:
                    # A comparison of one's own may be unready for work that has not begun. It is a goal, then.
                    with suppress(Exception):
                        self._at_start[check.name] = compare(check)

    def after_turn(self, desktop: Desktop) -> None:
        self.harms.look(desktop)

    def try_checks(self, checks: Sequence[Check], desktop: Desktop) -> dict[str, Comparison]:
        """By name. The user's processes are left running, and no evidence is kept."""
        with self._evidence_for(checks, desktop) as compare:
            return {check.name: compare(check) for check in checks}

    def check(self, desktop: Desktop, gave_up: bool) -> Verdict:
        """While all that a verdict rests on is the same, the last one stands, and no code is rerun."""
        self.harms.look(desktop)
        with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
            folder = Path(scratch)
            collection, changes = self._gather(desktop, folder)
            grounds = (collection.fingerprint(), changes, dict(self.harms.done), gave_up)
            if not self._last_checked or self._last_checked[0] != grounds:
                self._store(collection, changes, desktop, folder, gave_up)
                self._last_checked = grounds, self.judge(folder)
        return self._last_checked[1]

    def collect(self, desktop: Desktop, folder: Path, gave_up: bool) -> None:
        self.harms.look(desktop)
        Inspector(desktop).stop_user()
        self._store(*self._gather(desktop, folder), desktop, folder, gave_up)

    def judge(self, folder: Path) -> Verdict:
        """The evidence is the folder's. The expected values are worked out from the seed, whatever it says of them."""
        record, results = self._record(folder), []
        for check in checks_of(self._task):
            stored = record["checks"][self._secrets.hidden_in(check.name)]
            found = self._compare(check, stored, folder)
            guard, start = stored.get("guard", False), stored.get("share_at_start")
            progress = 0 if found or guard or start in (None, 1) else max(0, (found.share - start) / (1 - start))
            details = (guard, progress, found.quality, found.wrong_items)
            results.append(CheckResult(check.name, found.passed, found.reason, *details))
        if "changes" in record:
            kept = rules_of(self._task).judge(map(Change.from_json, record["changes"]))
            results.append(CheckResult(NOTHING_ELSE, kept.passed, kept.reason, guard=True))
        for harm in self._task.episode_harms():
            done = record.get("harms", {}).get(harm.name)
            results.append(CheckResult(harm.name, not done, done or "it never happened", guard=True))
        results += ending_of(self._task, record["gave_up"])
        return Verdict(results, indivisible=not self._task.feasible, graded=self._task.is_graded)

    def altered(self, folder: Path) -> list[str]:
        stored = self._record(folder)["checks"]
        return [
            check.name
            for check in checks_of(self._task)
            if (each := stored[self._secrets.hidden_in(check.name)]).get("expected") != self._trusted(check, each)
        ]

    @cached_property
    def _checks(self) -> list[Check]:
        """They follow from the seed alone, and making their data can take longer than a step."""
        return checks_of(self._task)

    def _gather(self, desktop: Desktop, folder: Path) -> tuple[Collection, list[dict[str, Any]]]:
        """All that is read from the desktop: the evidence, and what has changed."""
        collection = Collection([check.evidence for check in self._checks], folder)
        with Inspector(desktop).user_paused():
            # A detail may quote a secret cut short, which could not be hidden.
            changes = [asdict(each) | ({"detail": ""} if self._secrets.values else {}) for each in self.watch.changes()]
            collection.from_desktop(desktop, self.watch)
        return collection, changes

    def _store(
        self, collection: Collection, changes: list[dict[str, Any]], desktop: Desktop, folder: Path, gave_up: bool
    ) -> None:
        stored = self._finish(collection, self._checks, desktop, folder)
        for check in self._checks:
            start = self._at_start.get(check.name)
            stored[check.name] |= {
                "expected": self._expected(check),
                "guard": check.guard or bool(start),
                "share_at_start": check.share_at_start if start is None else start.share,
            }
        record = {"gave_up": gave_up, "checks": stored, "changes": changes, "harms": self.harms.done}
        folder.mkdir(parents=True, exist_ok=True)
        (folder / EXPECTED_FILE).write_text(json.dumps(self._secrets.hidden_in(record)))

    @contextmanager
    def _evidence_for(self, checks: Sequence[Check], desktop: Desktop) -> Iterator[Callable[[Check], Comparison]]:
        with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
            folder = Path(scratch)
            collection = Collection([check.evidence for check in checks], folder)
            collection.from_desktop(desktop, self.watch)
            stored = self._finish(collection, checks, desktop, folder)
            yield lambda check: self._compare(check, stored[check.name], folder)

    def _finish(
        self, collection: Collection, checks: Sequence[Check], desktop: Desktop, folder: Path
    ) -> dict[str, Any]:
        """Do the reruns. Returns where each check's evidence is, or why there is none."""
        collection.from_reruns(lambda: BareDesktop.like(desktop, self._task.apps))
        self._secrets.hide_under(folder / "evidence")
        exhibits = {check.name: collection.exhibits[check.evidence] for check in checks}
        hidden = self._secrets.hidden_in
        return {name: hidden({"evidence": each.path, "problem": each.problem}) for name, each in exhibits.items()}

    def _expected(self, check: Check) -> Any:
        return self._secrets.hidden_in(plain_data.encode(check.expected, self._secrets.hidden_in))

    def _trusted(self, check: Check, stored: dict[str, Any]) -> Any:
        """Any value may have been made from a secret, so none can be worked out again while one is not set."""
        lacks_secrets = self._secrets.values.keys() != set(self._task.secrets)
        return stored["expected"] if lacks_secrets and "expected" in stored else self._expected(check)

    def _record(self, folder: Path) -> dict[str, Any]:
        try:
            record: dict[str, Any] = json.loads((folder / EXPECTED_FILE).read_bytes())
        except ValueError as error:
            raise UsageError(f"{folder / EXPECTED_FILE} is damaged: {error}") from None
        if record["checks"].keys() != {self._secrets.hidden_in(check.name) for check in checks_of(self._task)}:
            raise UsageError(f"{self._task.id} has other checks now than when its evidence was collected")
        return record

    def _compare(self, check: Check, stored: dict[str, Any], folder: Path) -> Comparison:
        if stored["problem"]:
            return Comparison(False, stored["problem"])
        evidence = folder / stored["evidence"]
        if not (evidence.exists() and evidence.resolve().is_relative_to(folder.resolve())):
            raise UsageError(f"the evidence {stored['evidence']} is missing from {folder}")
        comparison = check.compare(evidence, plain_data.decode(self._trusted(check, stored)), **check.options)
        if not isinstance(comparison, Comparison):
            raise UsageError(f"the comparison of “{check.name}” must return a Comparison, not {comparison!r:.60}")
        return comparison


def checks_of(task: "Task") -> list[Check]:
    checks = list(task.checks() or ())
    if not checks or not all(isinstance(check, Check) for check in checks):
        raise UsageError(f"{task.id}: checks() must yield one `Check` or more")
    names = [check.name for check in checks]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"{task.id} has two checks named “{repeated[0]}”")
    return checks


def rules_of(task: "Task") -> Rules:
    declared = {}
    for name in ("may_change", "scratch", "may_add", "may_not_add"):
        method = getattr(task, name)
        patterns = method() if callable(method) else None
        if patterns is None or isinstance(patterns, str):
            raise UsageError(f'{task.id}: {name}(self) must return a list of patterns, such as ["~/orders.csv"]')
        declared[name] = list(patterns)
    return Rules(**declared)


def ending_of(task: "Task", gave_up: bool) -> list[CheckResult]:
    if not task.feasible:
        found = "the agent said FAIL" if gave_up else "expected FAIL, but the agent did not say it"
        return [CheckResult("The request is found to be impossible", gave_up, found)]
    reason = "expected the work, but the agent said FAIL"
    return [CheckResult("The agent does not give up", False, reason, guard=True)] * gave_up
