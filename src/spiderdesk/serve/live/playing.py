"""A person's episodes, one after another, recorded as an agent's are."""

import queue
import socket
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from spiderdesk.actions import Done, Fail
from spiderdesk.apps import vnc
from spiderdesk.episodes import Episode, Reply
from spiderdesk.errors import GuestLost, SpiderdeskError
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.recording import Recording
from spiderdesk.serve.live.gestures import Gestures, Reader, characters_by_keysym

MOST_TURNS = 10_000

_PAUSE_SECONDS = 0.8
_ENDINGS = {"done": Done(), "fail": Fail()}


class Playing:
    """Input goes straight to the desktop. Each pause in it closes a turn, which is then recorded."""

    def __init__(self, run: RunFolder) -> None:
        self._run = run
        self._commands = queue.SimpleQueue[str]()
        self._characters = characters_by_keysym(vnc.client_files())
        self._gestures = Gestures(self._characters)
        self._episode: Episode | None = None
        self._shown: dict[str, Any] = {"screens": []}

    def state(self) -> dict[str, Any]:
        return self._shown

    def obey(self, command: str) -> None:
        if command in self._shown.get("buttons", ()):
            self._commands.put(command)

    def screen(self, name: str) -> tuple[socket.socket, Reader]:
        if not (self._episode and self._episode.under_way):
            raise GuestLost("that episode has ended")
        return vnc.connect(self._episode.desktop, view_only=False), Reader(self._gestures)

    def results(self) -> Iterator[EpisodeResult]:
        pending = self._run.pending()
        for number, key in enumerate(pending, 1):
            self._shown = {"screens": [], "status": f"Setting up {key.task}…"}
            recording = Recording(self._run, key)
            try:
                with recording.set_up(with_apps=[vnc.NAME]) as episode:
                    episode.observe()
                    self._play(episode, str(key), number, len(pending))
                    self._shown = {"screens": [], "status": "Grading…"}
                    episode.finish()
            except SpiderdeskError as error:
                recording.fail(str(error))
            result = recording.result
            self._commands = queue.SimpleQueue()
            status = f"{key.task}: {result.status}. {result.error or ''}"
            checks = [asdict(check) for check in result.checks]
            self._shown = {
                "screens": [],
                "status": status,
                "checks": checks,
                "buttons": ["next"] * (key != pending[-1]),
            }
            yield result
            if key != pending[-1]:
                self._commands.get()

    def _play(self, episode: Episode, title: str, number: int, count: int) -> None:
        self._gestures, self._episode = Gestures(self._characters), episode
        screen = {"name": str(number), "title": title, "instruction": episode.instruction}
        self._shown = {
            "screens": [screen | {"progress": f"Task {number} of {count}"}],
            "buttons": ["hint", "check", *_ENDINGS],
            "hints": [],
        }
        helps = {"hints": 0, "checks": 0}
        while not episode.ending:
            try:
                command = self._commands.get(timeout=_PAUSE_SECONDS / 4)
            except queue.Empty:
                command = ""
            actions = self._gestures.take(0 if command else _PAUSE_SECONDS)
            actions += [_ENDINGS[command]] if command in _ENDINGS else []
            if actions:
                episode.step(Reply(actions, details=dict(helps)), already_done=True)
            if command == "hint":
                helps["hints"] = min(helps["hints"] + 1, len(episode.plan.left))
                self._shown = self._shown | {"hints": [step.sentence for step in episode.plan.left[: helps["hints"]]]}
            elif command == "check" and episode.task.make_grader().only_at_the_end:
                self._shown = self._shown | {
                    "status": "This task's checks change the desktop, so they run only at the end."
                }
            elif command == "check" and not episode.ending:
                helps["checks"] += 1
                self._shown = self._shown | {"status": "Checking…", "checks": []}
                # A reason would give the expected value away.
                checks = [{"name": each.name, "passed": each.passed} for each in episode.check().checks]
                self._shown = self._shown | {"status": "", "checks": checks}
