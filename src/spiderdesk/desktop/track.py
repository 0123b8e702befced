"""What each track puts on a desktop, and which actions it leaves to an agent. See docs/tracks.md."""

import itertools
from collections import Counter
from collections.abc import Sequence

from spiderdesk import registry
from spiderdesk.actions import Action, Done, Fail, Invalid, Python, Shell, Wait
from spiderdesk.actions.kinds import Kind, kind_of
from spiderdesk.actions.types import TRACKS
from spiderdesk.desktop.app import AppChoice


def require_track(track: str | None) -> None:
    if track is not None and track not in TRACKS:
        raise registry.unknown("track", str(track), TRACKS)


def offers_shell(track: str | None) -> bool:
    return track in ("hybrid", "shell")


def apps_in(track: str | None, apps: Sequence[AppChoice]) -> list[AppChoice]:
    """These applications, and what the track adds to them."""
    return [*apps, *["pandas"] * offers_shell(track)]


def refusal(track: str | None, action: Action, allow_python: bool = True) -> str:
    """Why an agent may not do this in the track, or nothing if it may."""
    if track == "gui" and isinstance(action, Shell):
        return "the gui track has no shell; use the keyboard and mouse"
    if track == "shell" and not isinstance(action, Shell | Wait | Done | Fail | Invalid):
        return "the shell track has no keyboard, mouse or Python action; use a shell command"
    if not allow_python and (isinstance(action, Python) or (isinstance(action, Shell) and not track)):
        return f"this run does not allow {type(action).__name__} actions"
    return ""


def kinds_in(turn: Sequence[Action], track: str | None, allow_python: bool) -> Counter[Kind | None]:
    """Of a turn's actions, less those that are refused or that come after its DONE or FAIL."""
    work = itertools.takewhile(lambda action: not isinstance(action, Done | Fail), turn)
    return Counter(kind_of(action, track == "gui") for action in work if not refusal(track, action, allow_python))
