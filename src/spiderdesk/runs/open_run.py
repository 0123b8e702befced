"""A run whose episodes are not known beforehand, as a trainer's are not. Several processes may add to one."""

import fcntl
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spiderdesk.episodes import Episode, EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.runs.description import describe_run
from spiderdesk.runs.folder import FORMAT, LOCK_FILE, RUN_FILE, RunFolder, refuse_unusable, write_json
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.settings import EpisodeKey, Settings


class OpenRun:
    """`settings` name no task: each is added when its first episode comes. All episodes have `spec`'s settings."""

    def __init__(self, path: str | os.PathLike[str], settings: Settings, spec: EpisodeSpec) -> None:
        self._path, self._settings = Path(path).absolute(), settings
        self._spec = spec.model_dump(mode="json", exclude={"task", "seed"})
        self._run: RunFolder | None = None
        self._stored()

    def record(self, episode: Episode) -> Recording:
        """An episode that the run already has becomes a further attempt."""
        task = episode.task
        if not (self._run and task.id in self._run.settings.tasks):
            self._run = self._with(task.id, task.version)
        for attempt in itertools.count(1):
            key = EpisodeKey(task.id, task.seed, task.only_style or episode.spec.instruction, attempt)
            try:
                self._run.episode_folder(key).mkdir(parents=True)
                break
            except FileExistsError:
                continue
        recording = Recording(self._run, key, self._run.episode_folder(key))
        recording.follow(episode)
        return recording

    def _stored(self) -> RunFolder | None:
        refuse_unusable(self._path, self._settings)
        run = RunFolder(self._path) if (self._path / RUN_FILE).exists() else None
        if run and (changed := [name for name, value in self._spec.items() if run.record["spec"].get(name) != value]):
            raise UsageError(f"{self._path} holds a run with other settings ({changed[0]}); record in another folder")
        return run

    def _with(self, task_id: str, version: int) -> RunFolder:
        with self._alone():
            stored = self._stored()
            tasks = stored.settings.tasks if stored else {}
            if tasks.get(task_id, version) != version:
                raise UsageError(f"{self._path} has version {tasks[task_id]} of {task_id}; record in another folder")
            if task_id not in tasks:
                record = describe_run(self._settings.model_copy(update={"tasks": {task_id: version}}))
                if stored:
                    templates = stored.record["templates"] | record["templates"]
                    layers = list(dict.fromkeys([*stored.record["versions"]["layers"], *record["versions"]["layers"]]))
                    record = stored.record | {
                        "templates": templates,
                        "versions": record["versions"] | {"layers": layers},
                    }
                settings = self._settings.model_dump() | {"tasks": tasks | {task_id: version}}
                write_json(
                    self._path / RUN_FILE, {"format": FORMAT, **record, "settings": settings, "spec": self._spec}
                )
            return RunFolder(self._path)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._path.mkdir(parents=True, exist_ok=True)
        with open(self._path / LOCK_FILE, "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
