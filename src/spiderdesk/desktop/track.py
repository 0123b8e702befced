"""What each track puts on a desktop, and which actions it leaves to an agent. See docs/tracks.md."""

from collections.abc import Sequence

from spiderdesk import registry
from spiderdesk.actions import Action, Done, Fail, Invalid, Shell, Wait
from spiderdesk.actions.types import TRACKS
from spiderdesk.desktop.app import AppChoice

_FOR_A_SHELL = tuple(name for name in ("pandas",) if name in registry.APPS)


def require_track(track: str | None) -> None:
    if track is not None and track not in TRACKS:
        raise registry.unknown("track", str(track), TRACKS)


def offers_shell(track: str | None) -> bool:
    return track in ("hybrid", "shell")


def apps_in(track: str | None, apps: Sequence[AppChoice]) -> list[AppChoice]:
    """These applications, and what the track adds to them."""
    return [*apps, *_FOR_A_SHELL * offers_shell(track)]


def refusal(track: str | None, action: Action) -> str:
    """Why an agent may not do this in the track, or nothing if it may."""
    if track == "gui" and isinstance(action, Shell):
        return "the gui track has no shell; use the keyboard and mouse"
    if track == "shell" and not isinstance(action, Shell | Wait | Done | Fail | Invalid):
        return "the shell track has no keyboard, mouse or Python action; use a shell command"
    return ""
