"""Carries an episode's recorded actions out again, on a fresh desktop, and judges where they lead."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from spiderdesk.actions import Action, Wait
from spiderdesk.actions.aim import unmarked
from spiderdesk.audit.claim import Claim
from spiderdesk.audit.findings import Finding, fault
from spiderdesk.audit.verdicts import first_failure
from spiderdesk.episodes import Episode
from spiderdesk.errors import HostError, account_of
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.runs.folder import EpisodeResult
from spiderdesk.tasks import Task
from spiderdesk.tasks.secrecy import Secrets

QUALITY_TOLERANCE = 0.02
MOST_SECONDS = 4 * 3600
"""For one try. The turn that passes them is its last."""
_MOST_ACTION_SECONDS, _MOST_PAUSE_SECONDS = 600, 120


class Pace(NamedTuple):
    """A replay cannot look before it acts, so each try waits longer than the last."""

    thinking: float
    """The most of the agent's own time that is waited out before a turn."""
    stretch: float
    extra: float
    between_actions: bool = False


PACES = (Pace(3, 1, 0), Pace(_MOST_PAUSE_SECONDS, 1.5, 1), Pace(_MOST_PAUSE_SECONDS, 2, 2, between_actions=True))


@dataclass(frozen=True)
class Permissions:
    """What a stranger's actions may have, in a task that asks for it."""

    network: bool = False
    secrets: bool = False

    def obstacle_to(self, task: Task, track: str | None) -> str:
        if task.secrets and not self.secrets:
            return f"its actions would get your {', '.join(task.secrets)}, which --secrets allows"
        return task.obstacle(self.network, track)


class Replayed(NamedTuple):
    result: EpisodeResult
    """The one that the stored evidence gives."""
    tries: int
    agrees: bool
    findings: list[Finding]


def replay(claim: Claim, result: EpisodeResult, allowed: Permissions) -> Replayed:
    key, outcomes, findings = result.key, list[str](), list[Finding]()
    stored = StoredEpisode(claim.run, key)
    for tries, pace in enumerate(PACES, 1):
        try:
            instruction, again = _try(claim, stored, result, pace, allowed)
        except HostError:
            raise
        except Exception as error:  # noqa: BLE001 - a stranger's actions can go wrong in any way
            outcomes.append(f"ended in an error ({account_of(error)[:200]})")
            continue
        if instruction != stored.instruction:
            findings = [fault(key, "its instruction is not the one that a fresh desktop gives")]
        if _agree(result, again):
            return Replayed(result, tries, True, findings)
        outcomes.append(_in_words(again) + first_failure(again))
    text = f"it {_in_words(result)}, but in {len(PACES)} replays its actions {', or '.join(dict.fromkeys(outcomes))}"
    return Replayed(result, len(PACES), False, [*findings, fault(key, text)])


def _try(
    claim: Claim, stored: StoredEpisode, result: EpisodeResult, pace: Pace, allowed: Permissions
) -> tuple[str, EpisodeResult]:
    task, spec = claim.suite.load(result.task, result.seed), claim.spec_in_track(result.key)
    if obstacle := allowed.obstacle_to(task, spec.track):
        raise PermissionError(obstacle)
    action_timeout = min(spec.action_timeout, _MOST_ACTION_SECONDS)
    spec = spec.changed(network=allowed.network, episode_timeout=MOST_SECONDS, action_timeout=action_timeout)
    with Episode(task, **spec.settings()) as episode:
        episode.observe()
        left = 0.0
        for number, turn in enumerate(stored.turns):
            if episode.ending:
                break
            thought = _bounded(turn.seconds.get("agent", 0), pace.thinking)
            time.sleep(_bounded(max(left, 0) + thought * pace.stretch + pace.extra, _MOST_PAUSE_SECONDS))
            actions = _as_aimed(stored, number)
            if pace.between_actions and spec.track != "shell":
                actions = [each for action in actions for each in (Wait(1), action)][1:]
            began = time.monotonic()
            episode.step(actions)
            # A wait may end sooner than it did, so the next turn is held until its time.
            left = turn.seconds.get("desktop", 0) * pace.stretch - (time.monotonic() - began)
        return Secrets(task.secrets).hidden_in(episode.instruction), result.judged(episode.finish())


def _as_aimed(stored: StoredEpisode, number: int) -> list[Action]:
    actions = stored.turns[number].typed_actions()
    uses_marks = any(getattr(each, "mark", None) or "index_" in str(getattr(each, "code", "")) for each in actions)
    marks = [element.box.center for element in stored.elements(number).elements] if uses_marks else []
    return [unmarked(action, marks) for action in actions]


def _agree(result: EpisodeResult, again: EpisodeResult) -> bool:
    """Graded work may come out better, as a search with a time limit does on a faster machine."""
    is_as_good = (again.quality or 0) >= (result.quality or 0) - QUALITY_TOLERANCE
    return again.status == result.status and is_as_good and again.score >= result.score - QUALITY_TOLERANCE


def _in_words(result: EpisodeResult) -> str:
    share = f" with a score of {result.score:.2f}" * (0 < result.score < 1)
    return result.status + (share if result.quality is None else f" with a quality of {result.quality:.2f}")


def _bounded(seconds: float, most: float) -> float:
    """NaN gives 0."""
    return min(seconds, most) if seconds > 0 else 0
