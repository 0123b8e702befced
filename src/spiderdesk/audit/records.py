"""Whether one judged episode's files agree with each other, with the run's settings and with its seed."""

import math
from collections.abc import Iterator

from spiderdesk.actions import Done, Fail
from spiderdesk.audit.claim import Claim
from spiderdesk.desktop.track import offers_shell, refusal
from spiderdesk.episodes import EpisodeSpec
from spiderdesk.episodes.plan import Plan
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.report.tracks import action_counts
from spiderdesk.runs import billing
from spiderdesk.runs.folder import EpisodeResult
from spiderdesk.runs.recording import OBSERVATIONS_FILE
from spiderdesk.tasks import Task
from spiderdesk.tasks.grader import EXPECTED_FILE
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.wording import counted

# These differ between machines or adapters, and give an agent nothing.
_FREE = {"suite", "elements", "with_apps", "network"}
_SHELL_NOTES = "For working from the shell:\n"


def disagreements(claim: Claim, task: Task, result: EpisodeResult) -> Iterator[str]:
    """Raises UsageError if a file is damaged."""
    episode, spec = StoredEpisode(claim.run, result.key), claim.spec_for(result.key)
    yield from _spec(episode, spec, _FREE | {"instruction"} if task.only_style else _FREE)
    # Its plan needs its secrets.
    if not task.obstacle(network_allowed=True):
        plan = Plan(task, spec.changed(network=True))
        yield from _limit(episode, result, plan.turn_limit)
        if not _is_the_seeds(episode.instruction, plan, spec, Secrets(task.secrets)):
            yield "its instruction is not the one that its seed gives"
    yield from _turns(episode, result)
    yield from _ending(episode, result)
    yield from _refused(episode, claim.spec_in_track(result.key))
    yield from _bill(episode, result)


def _spec(episode: StoredEpisode, spec: EpisodeSpec, free: set[str]) -> Iterator[str]:
    stored = episode.record("episode.json").get("spec", {})
    for name, value in spec.model_dump(mode="json", exclude=free).items():
        if stored.get(name, value) != value:
            yield f"it ran with {name} {stored[name]!r}, and the run's settings call for {value!r}"


def _limit(episode: StoredEpisode, result: EpisodeResult, limit: int | None) -> Iterator[str]:
    if (stored := episode.record("episode.json").get("turn_limit")) != limit:
        yield f"it states a turn limit of {stored}, and the run's settings give {limit}"
    if limit and (turns := max(result.turns, len(episode.turns))) > limit:
        yield f"it took {turns} turns, and its limit is {limit}"
    if result.ending == "out_of_turns" and result.turns != limit:
        yield f"it states that it ran out of turns after {result.turns} of {limit}"


def _is_the_seeds(instruction: str, plan: Plan, spec: EpisodeSpec, secrets: Secrets) -> bool:
    """Only a desktop can give the notes for the shell, so it is a replay that compares those."""
    if instruction == secrets.hidden_in(plan.instruction([])):
        return True
    before, _, after = secrets.hidden_in(plan.instruction(["\0"])).rpartition("\0")
    return offers_shell(spec.track) and instruction.startswith(before + _SHELL_NOTES) and instruction.endswith(after)


def _turns(episode: StoredEpisode, result: EpisodeResult) -> Iterator[str]:
    if len(episode.turns) != result.turns:
        yield f"its result counts {counted(result.turns, 'turn')}, and its record has {len(episode.turns)}"
    looks = episode.read(OBSERVATIONS_FILE).count(b"\n")
    if looks and (looks != result.observations or looks <= result.turns):
        stated = f"{result.observations} in {counted(result.turns, 'turn')}"
        yield f"it has {counted(looks, 'observation')}, and its result counts {stated}"
    for name, count in action_counts(episode).items():
        if (stated := getattr(result, name)) not in (None, count):
            yield f"its result counts {stated} {name.replace('_', ' ')}, and its turns have {count}"


def _ending(episode: StoredEpisode, result: EpisodeResult) -> Iterator[str]:
    closings = (
        (number, "done" if isinstance(action, Done) else "fail")
        for number, turn in enumerate(episode.turns, 1)
        for action in turn.typed_actions()
        if isinstance(action, Done | Fail)
    )
    number, said = next(closings, (len(episode.turns), None))
    if number < len(episode.turns):
        yield f"it has turns after turn {number}, which ended it"
    if said != (result.ending if result.ending in ("done", "fail") else None):
        yield f"its result has the ending {result.ending}, and its agent said {(said or 'neither word').upper()}"
    record = episode.record(EXPECTED_FILE)
    if record and bool(record.get("gave_up")) != (said == "fail"):
        yield f"it was judged as if its agent had {'not ' * (said == 'fail')}said FAIL"


def _refused(episode: StoredEpisode, spec: EpisodeSpec) -> Iterator[str]:
    """An agent may well try an action that its track refuses, but nothing can have come of it."""
    for number, turn in enumerate(episode.turns, 1):
        if len(turn.results or ()) != len(turn.actions):
            results = counted(len(turn.results or ()), "result")
            yield f"turn {number} has {counted(len(turn.actions), 'action')} and {results}"
            return
        for action, (_, outcome) in zip(turn.typed_actions(), turn.outcomes(), strict=True):
            why = refusal(spec.track, action, spec.allow_python)
            if why and (not outcome.get("error") or "exit_status" in outcome):
                yield f"turn {number} carried out a {type(action).__name__} action, which the stated track refuses"
                return


def _bill(episode: StoredEpisode, result: EpisodeResult) -> Iterator[str]:
    """A request that gave no turn may be billed too, so the result can only be the larger."""
    for name in (*billing.TOKENS, "cost"):
        used = sum((turn.usage or {}).get(name) or 0 for turn in episode.turns)
        if (stated := getattr(result, name) or 0) < used and not math.isclose(stated, used):
            yield f"its result has {name.replace('_', ' ')} {stated:g}, and its turns add up to {used:g}"
