"""A stranger's run, read against the checker's own suite. Nothing that it names is imported or opened."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from spiderdesk import registry
from spiderdesk.episodes import EpisodeSpec
from spiderdesk.episodes.plan import apps_with_sign_in
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RUN_FILE, Damaged, RunFolder
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite

MOST_EPISODES = 500_000

_TASK_ID = re.compile(r"\w[\w.+-]*/\w[\w.+-]*")
_NO_CLASS = "recorded"
# An open-ended run states these only in its `spec`.
_OF_THE_SPEC = ("allow_python", "elements", "limits", "action_timeout", "with_apps")


class Versions(BaseModel):
    spiderdesk: str = ""
    layers: list[str] = []
    digests: list[str] | None = None


class NamedSet(BaseModel):
    name: str
    departures: list[str]
    definition: dict[str, Any] | None = None


class Stated(BaseModel):
    """What run.json says besides its settings."""

    track: str | None = None
    python_actions: bool | None = None
    set: NamedSet | None = None
    templates: dict[str, dict[str, Any]] = {}
    versions: Versions = Versions()
    spec: dict[str, Any] = {}


class Claim:
    def __init__(self, path: Path, source: Path, suite_path: Path | None) -> None:
        """`path` is a temporary copy of `source`."""
        self.run = RunFolder(path)
        self.run.source = source
        self.settings = settings = self.run.settings
        try:
            self.stated = Stated.model_validate(self.run.record)
        except ValidationError as error:
            first = error.errors()[0]
            raise Damaged(f"{path / RUN_FILE} is damaged: {first['loc']!s:.100}: {first['msg']}") from None
        if strange := [task for task in settings.tasks if not _TASK_ID.fullmatch(task)]:
            raise Damaged(f"{path / RUN_FILE} is damaged: {strange[0]!r:.80} is no task's id")
        styles = max(len(settings.instructions), len(set(settings.own_styles.values())))
        seeds = len(settings.seeds) + bool(settings.own_seeds)
        if max(len(settings.tasks), 1) * max(seeds, 1) * max(styles, 1) * settings.attempts > MOST_EPISODES:
            raise UsageError(f"the run calls for more than the limit of {MOST_EPISODES:,} episodes")
        if settings.suite and suite_path is None:
            raise UsageError(
                f"this run's tasks came from the suite {settings.suite!r:.200}; name your copy with --suite"
            )
        self.suite = Suite(suite_path)
        self.tasks: dict[str, Task] = {}
        """Those that can be judged here, on seed 0."""
        self.obstacles: dict[str, str] = {}
        """Why each of the others cannot."""
        for task_id, version in settings.tasks.items():
            self._look_up(task_id, version)
        python = self.stated.python_actions
        self._python = settings.action_space == "pyautogui" and python is not False
        own = {"agent": _NO_CLASS, "suite": suite_path and str(self.suite.folder)}
        self._safe = settings.model_copy(update=own | {"action_space": "pyautogui" if self._python else "json"})

    def spec_for(self, key: EpisodeKey) -> EpisodeSpec:
        """The one that the run's settings call for."""
        spec = self._safe.spec_for(key)
        if not self.settings.open_ended:
            return spec
        stated = {name: value for name, value in self.stated.spec.items() if name in _OF_THE_SPEC}
        if self.settings.max_steps is None and self.stated.spec.get("max_steps", "task") is None:
            stated["max_steps"] = None
        return spec.changed(**stated)

    def spec_in_track(self, key: EpisodeKey) -> EpisodeSpec:
        """The same, with no more freedom than the track that a report states, and none of the stranger's classes."""
        spec = self.spec_for(key)
        is_gui = not self.settings.track and (self.stated.track == "gui" or not (self.stated.track or self._python))
        built_in = tuple(app for app in spec.with_apps if app in registry.APPS)
        return spec.changed(allow_python=spec.allow_python and not is_gui, with_apps=built_in, limits=None)

    def facts_of(self, task_id: str) -> dict[str, Any]:
        """As a run records them."""
        task = self.tasks[task_id]
        return task.summary() | {"sign_in": bool(apps_with_sign_in(task))}

    def _look_up(self, task_id: str, version: int) -> None:
        try:
            task = self.suite.load(task_id)
        except UsageError as error:
            self.obstacles[task_id] = str(error)
            return
        if task.version == version:
            self.tasks[task_id] = task
        else:
            self.obstacles[task_id] = f"it ran version {version}, and this is {task.version}"
