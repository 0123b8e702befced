"""Tries a claim about a template on a real desktop, and remembers what is proved."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from spiderdesk.actions import Action
from spiderdesk.desktop.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.episodes import Episode
from spiderdesk.errors import SpiderdeskError, account_of
from spiderdesk.sandbox import host
from spiderdesk.tasks.check_grader import CheckGrader, ending_of
from spiderdesk.tasks.reference_policy import Played, play
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.verdict import Verdict
from spiderdesk.verification.attacks import attack, failures
from spiderdesk.verification.claims import NOTHING, RANKING, REPLAY, SOLUTION, Claim
from spiderdesk.verification.fingerprint import fingerprint
from spiderdesk.verification.replay import replay, seeds_to_replay_on

_LENIENT = "every check passed, so the checks are too lenient"
_NEXT_TO_NOTHING = 0.005


class _OffScreenEpisode(Episode):
    desktop_type = OffScreenDesktop


class _Unproved(SpiderdeskError):
    pass


@dataclass
class Outcome:
    claim: Claim
    fault: str = ""
    """Empty if the claim is proved."""
    screenshot: Path | None = None
    failed_checks: list[str] = field(default_factory=list)
    """So that an author can see that a near miss fails for the reason that was meant."""
    attacks: int = 0
    """How many damaged end states were tried."""
    qualities: dict[str, float] = field(default_factory=dict)
    """By method, for a ranking."""
    cached: bool = False
    seconds: float = 0


def prove(suite: Suite, claim: Claim, fresh: bool = False, network: bool = False) -> Outcome:
    """Try a claim, unless it was proved before and nothing that the proof rests on has changed."""
    proof = _proof_of(suite, claim)
    if proof.exists() and not fresh:
        return Outcome(claim, cached=True)
    proof.parent.mkdir(parents=True, exist_ok=True)
    proof.unlink(missing_ok=True)
    started, trial = time.monotonic(), _Trial(suite, claim, network)
    outcome = trial.outcome
    try:
        trial.run()
    except Exception as error:  # noqa: BLE001 - a template's own bug is a finding, and the other claims go on
        trial.faults.append(account_of(error))
    outcome.fault = "\n".join(trial.faults)
    # An author looks at where a solution ended even when it passed.
    if trial.screenshot and (outcome.fault or claim.case in (SOLUTION, NOTHING)):
        outcome.screenshot = proof.with_suffix(".png")
        outcome.screenshot.write_bytes(trial.screenshot)
    if not outcome.fault:
        played = [[seconds, [action.as_json() for action in actions]] for seconds, actions in trial.played]
        proof.write_text(json.dumps({"claim": str(claim), "played": played}))
    outcome.seconds = time.monotonic() - started
    return outcome


class _Trial:
    """It raises what shows the claim to be false, or notes that among its `faults` if the trial can go on."""

    def __init__(self, suite: Suite, claim: Claim, network: bool) -> None:
        self._suite, self._claim, self._network = suite, claim, network
        self.outcome, self.screenshot, self.played = Outcome(claim), b"", list[Played]()
        self.faults: list[str] = []

    def run(self) -> None:
        own = {NOTHING: self._nothing, SOLUTION: self._solution, REPLAY: self._replay, RANKING: self._ranking}
        own.get(self._claim.case, self._end_state)()

    def _nothing(self) -> None:
        with self._episode(Episode) as episode:
            self._take_screenshot(episode)
            if score := episode.grade(gave_up=not episode.task.feasible).score:
                raise _Unproved(_LENIENT if score == 1 else f"it scored {score:g}")

    def _solution(self) -> None:
        with self._episode(Episode) as episode:
            task = episode.task
            with self._screenshot_after(episode):
                self.faults += _unearned(episode.check(gave_up=not task.feasible), task.feasible)
                self.played = play(episode.desktop, task.steps(), task.turn_limit(), episode.let_time_pass)
            _require_pass(episode.grade(gave_up=not task.feasible))
            if isinstance(episode.grader, CheckGrader):
                self.outcome.attacks, faults = attack(task, episode.grader, episode.desktop)
                self.faults += faults

    def _replay(self) -> None:
        solution = _proof_of(self._suite, replace(self._claim, case=SOLUTION, should_pass=True))
        stored = json.loads(solution.read_bytes())["played"]
        turns = [Played(seconds, list(map(Action.from_json, actions))) for seconds, actions in stored]
        seeds = seeds_to_replay_on(self._suite, self._suite.load(self._claim.task, self._claim.seed))
        for seed in seeds:
            with self._episode(Episode, seed) as episode:
                with self._screenshot_after(episode):
                    replay(episode.desktop, turns, episode.let_time_pass)
                if self._fails(episode, gave_up=False, leaving_out=episode.task.judges_only_the_answer):
                    return
        raise _Unproved(
            f"they pass on the seeds {', '.join(map(str, seeds))}; let the seed change the work, "
            "or set seed_changes_work = False"
        )

    def _ranking(self) -> None:
        task, found = self._suite.load(self._claim.task, self._claim.seed), self.outcome.qualities
        for name, phases in {**task.baselines(), "reference": task.solution()}.items():
            with Episode(task, network=self._network, track="shell") as episode:
                steps = [step for phase in phases.values() for step in phase]
                play(episode.desktop, steps, task.turn_limit(), episode.let_time_pass)
                verdict = episode.grade(gave_up=False)
            # Otherwise a method could earn its 0 by delivering nothing.
            if verdict.breaks_a_guard or all(check.quality is None for check in verdict.checks):
                _require_pass(verdict)
            found[name] = verdict.quality or 0.0
        _require_pass(verdict)
        qualities = list(found.values())
        if qualities[0] > _NEXT_TO_NOTHING or any(worse >= better for worse, better in pairwise(qualities)):
            listed = ", ".join(f"{name} {quality:.3f}" for name, quality in found.items())
            raise _Unproved(f"expected qualities that rise from 0, found {listed}")

    def _end_state(self) -> None:
        with self._episode(_OffScreenEpisode) as episode:
            method = episode.task.end_states(self._claim.should_pass)[self._claim.case]
            with self._screenshot_after(episode):
                said = method(episode.desktop)
            gave_up = said if isinstance(said, bool) else not episode.task.feasible
            if self._claim.should_pass:
                _require_pass(episode.grade(gave_up))
            elif getattr(method, "earns_nothing", False):
                verdict = episode.grade(gave_up)
                self.outcome.failed_checks = [check.name for check in verdict.checks if not check.passed]
                if (earned := max(verdict.partial, verdict.quality or 0)) > _NEXT_TO_NOTHING:
                    raise _Unproved(f"expected it to earn nothing, but it earns {earned:.3f}")
            elif not self._fails(episode, gave_up):
                raise _Unproved(_LENIENT)

    def _fails(self, episode: Episode, gave_up: bool, leaving_out: Callable[[str], bool] = lambda _: False) -> bool:
        if isinstance(episode.grader, CheckGrader):
            episode.grader.after_turn(episode.desktop)
            Inspector(episode.desktop).stop_user()
            tried = failures(episode.task, episode.grader, episode.desktop)
            stages = ([name for name in stage if not leaving_out(name)] for stage in tried)
            ending = [each.name for each in ending_of(episode.task, gave_up) if not each.passed]
            failed = [*next(stages), *next(stages), *ending, *episode.grader.harms.done] or next(
                filter(None, stages), []
            )
        else:
            failed = [check.name for check in episode.grade(gave_up).checks if not check.passed]
        self.outcome.failed_checks = failed
        return bool(failed)

    def _episode(self, kind: type[Episode], seed: int | None = None) -> Episode:
        return kind(
            self._suite.load(self._claim.task, self._claim.seed if seed is None else seed), network=self._network
        )

    @contextmanager
    def _screenshot_after(self, episode: Episode) -> Iterator[None]:
        try:
            yield
        finally:
            self._take_screenshot(episode)

    def _take_screenshot(self, episode: Episode) -> None:
        # As the screen is: an off-screen desktop opens no window for this.
        self.screenshot = Desktop.observe(episode.desktop, elements=False).screenshot


def _unearned(verdict: Verdict, feasible: bool) -> Iterator[str]:
    """The faults in the verdict on doing nothing."""
    if verdict.passed and not feasible:
        yield "FAIL passes at once; add a check that the agent has looked at what holds the obstacle"
    elif verdict.passed:
        yield "doing nothing passed every check, so the checks are too lenient"
    for check in () if verdict.passed else verdict.checks:
        if check.guard and not check.passed:
            yield f"doing nothing breaks the guard “{check.name}”: {check.reason}"
        elif verdict.partial and not check.guard and (check.passed or check.progress):
            yield f"doing nothing meets the goal “{check.name}”; if it is a guard, give it guard=True"


def _require_pass(verdict: Verdict) -> None:
    if not verdict.passed:
        failed = (check for check in verdict.checks if not check.passed)
        raise _Unproved("\n".join(f"the check “{check.name}” failed: {check.reason}" for check in failed))


def _proof_of(suite: Suite, claim: Claim) -> Path:
    rests_on = fingerprint(suite, suite.load(claim.task, claim.seed))
    return host.cache_folder() / "proofs" / hashlib.sha256(repr((claim, rests_on)).encode()).hexdigest()
