"""Proves a template: doing nothing fails, the solution passes, near misses fail and alternatives pass."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from spiderdesk.desktop.app import load_apps
from spiderdesk.desktop.desktop import Desktop, recipes_for
from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.episodes import Episode
from spiderdesk.errors import SpiderdeskError, account_of
from spiderdesk.sandbox import host, runtime
from spiderdesk.tasks.reference_policy import perform
from spiderdesk.tasks.suite import Suite, files_in
from spiderdesk.tasks.verdict import Verdict

SOLUTION, NOTHING = "the solution", "doing nothing"

_PACKAGE = Path(__file__).parent.parent
_PACKAGES_UNDER_A_PROOF = "verification episodes tasks desktop sandbox actions observation checks company".split()
_LIBRARIES_UNDER_A_PROOF = ("duckdb", "openpyxl", "pyyaml")


@dataclass(frozen=True)
class Claim:
    """That on this seed, `case` passes or fails as it should. A case may be a near miss's or an alternative's name.

    The solution's claim is also that its desktop fails before the first step, as it would if nothing were done.
    """

    task: str
    seed: int
    case: str
    should_pass: bool

    def __str__(self) -> str:
        if self.case == NOTHING:
            return f"{self.task}: it sets up, and doing nothing scores 0"
        first = "doing nothing fails and " if self.case == SOLUTION else ""
        return f"{self.task} seed {self.seed}: {first}{self.case} {'passes' if self.should_pass else 'fails'}"


class _OffScreenEpisode(Episode):
    desktop_type = OffScreenDesktop


class _Unproved(SpiderdeskError):
    pass


@dataclass(frozen=True)
class Outcome:
    claim: Claim
    fault: str = ""
    """Empty if the claim is proved."""
    screenshot: Path | None = None
    failed_checks: tuple[str, ...] = ()
    """So that an author can see that a near miss fails for the reason that was meant."""
    cached: bool = False
    seconds: float = 0


def claims_of(suite: Suite, task_id: str, seeds: Sequence[int]) -> Iterator[Claim]:
    task = suite.load(task_id, seeds[0])
    if not task.steps():
        yield Claim(task_id, 0, NOTHING, False)
        return
    yield from (Claim(task_id, seed, SOLUTION, True) for seed in seeds)
    for should_pass in (False, True):
        yield from (Claim(task_id, seeds[0], name, should_pass) for name in task.end_states(should_pass))


def prove(suite: Suite, claim: Claim, fresh: bool = False, network: bool = False) -> Outcome:
    """Try a claim on a real desktop, unless it was proved before and nothing that the proof rests on has changed."""
    proof = host.cache_folder() / "proofs" / _fingerprint(suite, claim)
    if proof.exists() and not fresh:
        return Outcome(claim, cached=True)
    proof.parent.mkdir(parents=True, exist_ok=True)
    proof.unlink(missing_ok=True)
    started = time.monotonic()
    screenshot = b""
    failed: tuple[str, ...] = ()
    try:
        episode_type = Episode if claim.case in (SOLUTION, NOTHING) else _OffScreenEpisode
        with episode_type(suite.load(claim.task, claim.seed), network=network) as episode:
            try:
                _reach_end_state(episode, claim.case)
            finally:
                # As the screen is: an off-screen desktop opens no window for this.
                screenshot = Desktop.observe(episode.desktop, elements=False).screenshot
            verdict = episode.grade(gave_up=not episode.task.feasible)
        fault = _fault_in(verdict, claim.should_pass)
        failed = tuple(check.name for check in verdict.checks if not check.passed)
    except Exception as error:  # noqa: BLE001 - a template's own bug is a finding, and the other claims go on
        fault = account_of(error)
    # An author looks at where a solution ended even when it passed.
    picture = proof.with_suffix(".png") if screenshot and (fault or claim.case in (SOLUTION, NOTHING)) else None
    if picture:
        picture.write_bytes(screenshot)
    if not fault:
        proof.write_text(f"{claim}\n")
    return Outcome(claim, fault, picture, failed, seconds=time.monotonic() - started)


def _reach_end_state(episode: Episode, case: str) -> None:
    task = episode.task
    if case == SOLUTION:
        if episode.check().passed:
            raise _Unproved("doing nothing passed every check, so the checks are too lenient")
        perform(episode.desktop, task.steps(), task.turn_limit())
    elif case != NOTHING:
        getattr(task, case)(episode.desktop)


def _fault_in(verdict: Verdict, should_pass: bool) -> str:
    if verdict.score == should_pass:
        return ""
    if verdict.passed:
        return "every check passed, so the checks are too lenient"
    if not should_pass:
        return f"it scored {verdict.score:g}"
    return "\n".join(f"the check “{check.name}” failed: {check.reason}" for check in verdict.checks if not check.passed)


def _fingerprint(suite: Suite, claim: Claim) -> str:
    task = suite.load(claim.task, claim.seed)
    # Any template may use any application's driver.
    drivers = sorted([*_PACKAGE.glob("suite/*.py"), *_PACKAGE.glob("suite/*/_*.py")])
    files = [*suite.files_under_a_proof(claim.task), *drivers]
    for app in sorted(load_apps(task.apps)):
        files += files_in(_PACKAGE / "apps" / app)
    layers = [recipe.key for recipe in recipes_for(task.apps)]
    return hashlib.sha256(
        repr((claim, layers, runtime.current().name, _harness(), _digest(files))).encode()
    ).hexdigest()


@cache
def _harness() -> tuple[str, ...]:
    code = _digest([path for package in _PACKAGES_UNDER_A_PROOF for path in files_in(_PACKAGE / package)])
    return code, *map(metadata.version, _LIBRARIES_UNDER_A_PROOF)


def _digest(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
