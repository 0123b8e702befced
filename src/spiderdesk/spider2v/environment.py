"""A stand-in for Spider2-V's own `DesktopEnv`, so that its agents and runners work after changing one import."""

import io
import json
import os
from pathlib import Path
from typing import Any

from PIL import Image

from spiderdesk import video
from spiderdesk.actions import Action, ActionResult, Done, Fail, Python, Shell, Wait, parse_actions
from spiderdesk.actions.types import WORDS
from spiderdesk.desktop import Desktop
from spiderdesk.episodes import Episode, EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.spider2v import guest
from spiderdesk.spider2v.format import parse_task
from spiderdesk.spider2v.task import Spider2VTask
from spiderdesk.spider2v.tree import accessibility_xml
from spiderdesk.tasks import Task

_ACTION_SECONDS = 90


class Recorder:
    """`DesktopEnv.controller`. A recording has one second for each observation."""

    def __init__(self) -> None:
        self._screens: list[bytes] | None = None
        self.last_screen = b""

    def start_recording(self) -> None:
        self._screens = [self.last_screen] if self.last_screen else []

    def show(self, screenshot: bytes) -> None:
        self.last_screen = screenshot
        if self._screens is not None:
            self._screens.append(screenshot)

    def end_recording(self, dest: str | os.PathLike[str]) -> None:
        screens, self._screens = self._screens, None
        if not screens:
            raise UsageError("nothing was recorded; call start_recording() after reset()")
        video.write_mp4((Image.open(io.BytesIO(each)).convert("RGB") for each in screens), Path(dest), 1)


class _NoTask(Task):
    """The bare machine, as `reset` gives it with no task."""

    def prepare(self) -> None:
        self.apps = guest.apps_for("")

    def request(self) -> str:
        return ""

    def set_up(self, desktop: Desktop) -> None:
        pass


class DesktopEnv:
    """Host paths in a task start at the current folder, which must be the clone's root.

    The arguments about the virtual machine, its cache and its proxy are accepted, and have nothing to act on.
    `settings` are those of an `EpisodeSpec`, such as `network`, `track`, `screen` and `max_steps`.
    """

    def __init__(
        self,
        path_to_vm: str | None = None,
        snapshot_name: str = "init_state",
        action_space: str = "computer_13",
        cache_dir: str = "cache",
        headless: bool = False,
        require_a11y_tree: bool = True,
        require_terminal: bool = False,
        proxy: dict[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        if action_space not in ("computer_13", "pyautogui"):
            raise UsageError(f"action_space is computer_13 or pyautogui, not {action_space!r}")
        self.action_space = action_space
        self.require_a11y_tree, self.require_terminal = require_a11y_tree, require_terminal
        usual = {"action_timeout": _ACTION_SECONDS, "elements": require_a11y_tree or require_terminal}
        self._spec = EpisodeSpec(task="", **usual | settings)
        if self._spec.track == "shell":
            raise UsageError("Spider2-V's tasks need the screen, so the track is gui or hybrid")
        self.vm_screen_size = self._spec.screen._asdict()
        self.controller = Recorder()
        self.action_history: list[Any] = []
        self._running: Episode | None = None
        self._task: Spider2VTask | None = None

    def reset(self, task_config: dict[str, Any] | None = None, proxy: dict[str, Any] | None = None) -> dict[str, Any]:
        """A task that cannot run here raises UsageError, and a set-up that fails raises GuestError."""
        self.close()
        self.action_history, self._task = [], None
        if task_config is not None:
            clone = Path.cwd().resolve()
            file = parse_task(task_config, clone, "task_config")
            self._task = Spider2VTask(file.id, file, clone)
        bare = _NoTask("the bare desktop", 0)
        bare.network = self._spec.network
        self._running = Episode(self._task or bare, **self._spec.settings())
        return self._shown(self._running.observe())

    def step(self, action: Any, pause: float = 0.5) -> tuple[dict[str, Any], int, bool, dict[str, Any]]:
        """In place of the `pause`, the observation waits for the screen to be stable."""
        self.action_history.append(action)
        parsed = self._parsed(action)
        # The original only reports DONE and FAIL, and lets the caller go on.
        says_done = isinstance(parsed, Done | Fail)
        turn = self._episode.step([] if says_done else [parsed])
        result = turn.results[0] if turn.results else ActionResult()
        info: dict[str, Any] = {"status": "success", "output": result.output, "error": result.error or ""}
        if isinstance(parsed, Python | Shell):
            info["returncode"] = result.exit_status or int(bool(result.error))
        elif result.error:
            info = {"status": "error", "message": result.error}
        return self._shown(turn.observation), 0, says_done or turn.done, info

    def evaluate(self) -> float:
        """Only the bare word FAIL counts as giving up, and not its dictionary."""
        if not self._task:
            raise UsageError("there is no task to evaluate; give reset() a task_config")
        return self._episode.grade(gave_up=self.action_history[-1:] == ["FAIL"]).score

    def render(self, mode: str = "rgb_array") -> bytes:
        return self._episode.desktop.observe(elements=False).screenshot

    def close(self) -> None:
        if self._running:
            self._running.close()
        self._running = None

    @property
    def _episode(self) -> Episode:
        if not self._running:
            raise UsageError("there is no desktop; call reset() first")
        return self._running

    def _parsed(self, action: Any) -> Action:
        if isinstance(action, str) and action in WORDS:
            return Wait(1) if action == "WAIT" else WORDS[action]
        if isinstance(action, str) and self.action_space == "pyautogui":
            return Python(action)
        return parse_actions(json.dumps(action, default=str), "json")[0]

    def _shown(self, seen: Observation) -> dict[str, Any]:
        self.controller.show(seen.screenshot)
        terminal = seen.find("terminal", state="focused") if self.require_terminal else None
        return {
            "screenshot": seen.screenshot,
            "accessibility_tree": accessibility_xml(seen) if self.require_a11y_tree else None,
            "terminal": terminal and terminal.text,
            "error": "",
            "instruction": self._task and self._task.request(),
        }
