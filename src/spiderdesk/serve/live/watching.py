"""A run's desktops, to look at and not to touch."""

import socket
import threading
from collections import Counter
from typing import Any

from spiderdesk.apps import vnc
from spiderdesk.episodes import Episode, Listener, Reply
from spiderdesk.errors import GuestLost
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks import Verdict

_MOST_VERDICTS_SHOWN = 100
_NO_VERDICT = "no verdict"


class _Watched(Listener):
    def __init__(self, key: EpisodeKey, episode: Episode) -> None:
        self.key, self.episode, self.reply = key, episode, ""
        self.verdict: Verdict | None = None

    def replied(self, reply: Reply) -> None:
        self.reply = str(reply.text)[:4000]

    def finished(self, verdict: Verdict) -> None:
        self.verdict = verdict

    def outcome(self) -> dict[str, Any]:
        """For an episode that has ended. One that an error ended has no verdict."""
        shown = {"title": str(self.key), "turns": self.episode.turns, "retry": self.key.retry}
        if not (verdict := self.verdict):
            return shown | {"status": _NO_VERDICT, "faults": []}
        faults = [f"{check.name}: {check.reason}"[:400] for check in verdict.checks if not check.passed]
        status = "passed" if verdict.passed else "failed"
        return shown | {"status": status, "quality": verdict.quality, "faults": [] if verdict.passed else faults[:3]}


class Watching:
    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}
        self._outcomes: dict[EpisodeKey, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def note(self, key: EpisodeKey, episode: Episode) -> None:
        """Call this for each episode. It is on show from its first observation, and its verdict afterwards."""
        self._gather_outcomes()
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
        outcomes = self._gather_outcomes()
        counts = Counter(each["status"] for each in outcomes if not each["retry"])
        tally = f"Passed {counts['passed']} of {counts.total()}"
        tally += f", and {counts[_NO_VERDICT]} had no verdict" * bool(counts[_NO_VERDICT])
        return {
            "viewOnly": True,
            "screens": screens,
            "status": "" if screens else "Waiting for an episode…",
            "tally": tally if counts else "",
            "verdicts": outcomes[::-1][:_MOST_VERDICTS_SHOWN],
        }

    def obey(self, command: str) -> None:
        """The page has no buttons."""

    def screen(self, name: str) -> tuple[socket.socket, None]:
        watched = self._watched.get(name)
        if not (watched and watched.episode.under_way):
            raise GuestLost("that episode has ended")
        return vnc.connect(watched.episode.desktop, view_only=True), None

    def _gather_outcomes(self) -> list[dict[str, Any]]:
        """In the order of their ends. An episode that is tried again keeps only its last."""
        with self._lock:
            for name, each in list(self._watched.items()):
                if each.verdict or each.episode.closed:
                    self._outcomes.pop(each.key, None)
                    self._outcomes[each.key] = self._watched.pop(name).outcome()
            return list(self._outcomes.values())
