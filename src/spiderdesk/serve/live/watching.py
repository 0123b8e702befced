"""A run's desktops, to look at and not to touch."""

import socket
from typing import Any

from spiderdesk.apps import vnc
from spiderdesk.episodes import Episode, Listener, Reply
from spiderdesk.errors import GuestLost
from spiderdesk.runs.settings import EpisodeKey


class _Watched(Listener):
    def __init__(self, key: EpisodeKey, episode: Episode) -> None:
        self.key, self.episode, self.reply = key, episode, ""

    def replied(self, reply: Reply) -> None:
        self.reply = str(reply.text)[:4000]


class Watching:
    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}

    def note(self, key: EpisodeKey, episode: Episode) -> None:
        """Call this for each episode. It is on show from its first observation until its desktop ends."""
        for name, each in list(self._watched.items()):
            if each.episode.closed:
                self._watched.pop(name, None)
        watched = self._watched[str(id(episode))] = _Watched(key, episode)
        episode.listen(watched)

    def state(self) -> dict[str, Any]:
        screens = [
            {
                "name": name,
                "title": str(each.key),
                "instruction": each.episode.instruction,
                "progress": f"Turn {each.episode.turns} of {each.episode.turn_limit}",
                "reply": each.reply,
            }
            for name, each in list(self._watched.items())
            if each.episode.under_way
        ]
        return {"viewOnly": True, "screens": screens, "status": "" if screens else "Waiting for an episode…"}

    def obey(self, command: str) -> None:
        """The page has no buttons."""

    def screen(self, name: str) -> tuple[socket.socket, None]:
        watched = self._watched.get(name)
        if not (watched and watched.episode.under_way):
            raise GuestLost("that episode has ended")
        return vnc.connect(watched.episode.desktop, view_only=True), None
