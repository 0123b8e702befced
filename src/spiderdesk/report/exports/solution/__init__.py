"""An episode as a draft reference solution.

The episode is replayed, since a person's has no elements, and since an agent's has them only between its turns.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spiderdesk.actions import Done, Fail, Invalid, Python, Shell, Wait
from spiderdesk.actions.aim import unmarked
from spiderdesk.episodes import Episode, EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks.steps_file import Entry
from spiderdesk.observation import Observation
from spiderdesk.report.exports.solution.calls import actions_in
from spiderdesk.report.exports.solution.drafting import Act, drafted
from spiderdesk.report.exports.solution.writing import as_python, as_toml
from spiderdesk.report.output import new_path
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.tasks.reference_policy import Stuck, play

_WRITERS = {".toml": as_toml, ".py": as_python}
_LONGEST_PAUSE = 30
_MOST_TURNS = 2000
_NOTHING = Observation(b"", [])


class Draft(NamedTuple):
    steps: int
    by_position: int
    fault: str
    """Why it did not pass when it was tried, or nothing."""


def write_solution(stored: StoredEpisode, out: Path, suite: Path | None, network: bool) -> Draft:
    if out.suffix not in _WRITERS:
        raise UsageError(f"a solution's file ends in .toml or .py, and {out.name} does not")
    spec = _spec_of(stored, suite, network)
    with new_path(out) as path:
        with Episode(spec) as episode:
            entries = drafted(list(_replayed(stored, episode)), _look(episode))
        if not entries:
            raise UsageError(f"{stored.id} has no action to make a step of")
        path.write_text(_WRITERS[out.suffix](entries), "utf-8")
    return Draft(len(entries), sum(bool(each.actions) for each in entries), _fault_of(entries, spec))


def _spec_of(stored: StoredEpisode, suite: Path | None, network: bool) -> EpisodeSpec:
    settings = stored.run.settings
    if settings.start_at or settings.handover or settings.signed_out:
        raise UsageError(f"{stored.id} did not begin at the task's usual start, as a solution must")
    named = {"suite": suite and str(suite), "network": network}
    return settings.model_copy(update=named).spec_for(stored.key).changed(instruction="abstract", elements=True)


def _replayed(stored: StoredEpisode, episode: Episode) -> Iterator[Act]:
    """Pauses are kept, since someone may have waited for work to finish."""
    for screen, turn in enumerate(stored.whole_turns()):
        time.sleep(min(turn.seconds.get("agent", 0), _LONGEST_PAUSE) if episode.desktop.has_screen else 0)
        marks = [each.box.center for each in stored.elements(screen).elements]
        for action, (_, result) in zip(turn.typed_actions(), turn.outcomes(), strict=True):
            if isinstance(action, Shell) and result.get("exit_status"):
                # It may have done part of the work, and a step that fails would stop the solution.
                action = replace(action, command=f"{action.command}\ntrue")
            elif not result.get("ok") or isinstance(action, Done | Fail | Invalid):
                continue
            for part in actions_in(action.code, marks) if isinstance(action, Python) else [unmarked(action, marks)]:
                before = _look(episode)
                if episode.desktop.has_screen or isinstance(part, Shell):
                    episode.desktop.act(part, confined=episode.spec.track == "gui")
                if not isinstance(part, Wait):
                    yield Act(before, part, _look(episode))
        episode.let_time_pass()


def _look(episode: Episode) -> Observation:
    return episode.desktop.observe(screenshot=False) if episode.desktop.has_screen else _NOTHING


def _fault_of(entries: list[Entry], spec: EpisodeSpec) -> str:
    with Episode(spec) as episode:
        try:
            play(episode.desktop, [each.step() for each in entries], _MOST_TURNS, episode.let_time_pass)
        except Stuck as stuck:
            return str(stuck)
        failed = [check for check in episode.grade(gave_up=not episode.task.feasible).checks if not check.passed]
    return "; ".join(f"the check “{check.name}” failed: {check.reason}" for check in failed)
