"""A run's track and screen, and how its agent acted. All comes from the record, so no agent's class is imported."""

from collections import Counter
from typing import Any

from spiderdesk.actions.kinds import Kind
from spiderdesk.actions.types import TRACKS
from spiderdesk.desktop.track import kinds_in
from spiderdesk.errors import UsageError
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.settings import SCREEN_SETTINGS


def track_facts(run: RunFolder) -> dict[str, Any]:
    """Where no track was given, `track` is the one that the allowed actions amount to."""
    given, recorded = run.settings.track, run.record.get("track")
    track = given or (recorded if recorded in TRACKS else "hybrid" if allows_python(run) else "gui")
    return {"track": track, "track_given": bool(given), "screen": None if given == "shell" else [*run.settings.screen]}


def track_label(run: RunFolder) -> str:
    return run.settings.track or f"none (amounts to {track_facts(run)['track']})"


def settings_used(run: RunFolder) -> dict[str, Any]:
    """As they were recorded, without those that list the tasks or that the track has no use for."""
    left_out = ("tasks", "suite", *SCREEN_SETTINGS * (run.settings.track == "shell"))
    return {name: value for name, value in run.record["settings"].items() if name not in left_out}


def has_counts(result: EpisodeResult) -> bool:
    return result.gui_actions is not None and result.code_actions is not None


def with_counts(episode: StoredEpisode, result: EpisodeResult) -> EpisodeResult:
    """A result that has no counts of actions gets them from its turns."""
    return result if has_counts(result) else result.model_copy(update=action_counts(episode, result.turns))


def action_counts(episode: StoredEpisode, least_turns: int = 0) -> dict[str, int | None]:
    """By the rule that a recording counts by. Both are None if the turns are damaged or too few."""
    track, allow_python = episode.run.settings.track, allows_python(episode.run)
    kinds = Counter[Kind | None]()
    try:
        for turn in episode.turns:
            kinds += kinds_in(turn.typed_actions(), track, allow_python)
        is_whole = len(episode.turns) >= least_turns
    except (UsageError, TypeError):
        is_whole = False
    return {"gui_actions": kinds["gui"] if is_whole else None, "code_actions": kinds["code"] if is_whole else None}


def allows_python(run: RunFolder) -> bool:
    return bool(run.record.get("python_actions", run.settings.action_space == "pyautogui"))
