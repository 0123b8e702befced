"""Tags a failed episode by rule, from its record. A tag says what happened, which need not be why it failed."""

import re
from collections.abc import Sequence
from typing import Any

from spiderdesk.errors import UsageError
from spiderdesk.report.screenshots import same_picture
from spiderdesk.report.stored import StoredEpisode, Turn
from spiderdesk.runs.folder import EpisodeResult

TAGS = {
    "out_of_turns": "out of turns",
    "out_of_time": "out of time",
    "wrong_done": "claimed DONE wrongly",
    "gave_up": "gave up",
    "left": "left without a word",
    "repeated": "repeated itself",
    "unparseable": "unparseable replies",
    "idle_clicks": "clicks that changed nothing",
    "damaged_record": "damaged record",
}

_TAG_OF_ENDING = {"done": "wrong_done", "fail": "gave_up", None: "left"}
_REPEATS = 3
# One idle click is often a harmless way to make sure of the focus.
_IDLE_CLICKS = 2
_CLICK_CALL = re.compile(r"^[^#\n]*[cC]lick\(", re.MULTILINE)
_SYNTAX_ERROR = re.compile(r"\b(Syntax|Indentation|Tab)Error\b")


def tags_of(episode: StoredEpisode, result: EpisodeResult) -> list[str]:
    """One for how it ended, then any for how it went. Only a failed episode has tags."""
    if result.status != "failed":
        return []
    ending = _TAG_OF_ENDING.get(result.ending) or str(result.ending)
    try:
        turns = episode.turns
    except UsageError:
        return [ending, "damaged_record"]
    found = {
        "repeated": _repeats(turns),
        "unparseable": any(map(is_unparseable, turns)),
        "idle_clicks": sum(is_idle_click(episode, screen) for screen in range(len(turns))) >= _IDLE_CLICKS,
    }
    return [ending, *(tag for tag, applies in found.items() if applies)]


def is_unparseable(turn: Turn) -> bool:
    return any(
        action.get("kind") == "Invalid" or _SYNTAX_ERROR.search(str(result.get("error") or ""))
        for action, result in turn.outcomes()
    )


def is_idle_click(episode: StoredEpisode, screen: int) -> bool:
    """Elements are compared where there are any, since a screenshot differs as soon as the pointer moves."""
    if not any(_clicks(action) and result.get("ok") for action, result in episode.turns[screen].outcomes()):
        return False
    before, after = (f"{each:03}.elements.json" for each in (screen, screen + 1))
    if (first := episode.status_of(before)) and (second := episode.status_of(after)):
        return first.st_size == second.st_size and episode.read(before) == episode.read(after)
    earlier, later = (episode.file(f"{each:03}.png") for each in (screen, screen + 1))
    return bool(earlier and later and same_picture(earlier, later))


def _clicks(action: dict[str, Any]) -> bool:
    return action.get("kind") == "Click" or bool(_CLICK_CALL.search(str(action.get("code", ""))))


def _repeats(turns: Sequence[Turn]) -> bool:
    """Whether one turn's actions, or two turns', come three times running. Waiting does not count."""
    deeds = [deed for turn in turns if (deed := [_gist(action) for action in turn.actions if _is_deed(action)])]
    return any(
        deeds[start : start + period] * _REPEATS == deeds[start : start + period * _REPEATS]
        for period in (1, 2)
        for start in range(len(deeds) - period * _REPEATS + 1)
    )


def _is_deed(action: dict[str, Any]) -> bool:
    return action.get("kind") not in ("Wait", "Invalid")


def _gist(action: dict[str, Any]) -> object:
    """Models reword their comments while they repeat their code."""
    if (code := action.get("code", action.get("command"))) is None:
        return action
    return [bare for line in str(code).splitlines() if (bare := line.partition("# ")[0].strip())]
