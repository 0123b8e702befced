"""A run whose episodes are not known beforehand, as a trainer's are not. Several processes may add to one."""

import fcntl
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spiderdesk.agents.options import AgentOptions
from spiderdesk.episodes import Episode, EpisodeSpec
from spiderdesk.runs.description import describe_run
from spiderdesk.runs.folder import FORMAT, LOCK_FILE, RUN_FILE, RunFolder, write_json
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.runs.writing import OtherRun, layers_of_both, refuse_unusable
from spiderdesk.tasks import Task


class OpenRun:
    """All episodes have `spec`'s settings, and `agent` is shown what `view` says. Tasks are added as they come.

    The desktops run `here` or on a cluster. A folder with no episode yet takes the settings of the first.
    """

    def __init__(
        self, path: str | os.PathLike[str], agent: str, spec: EpisodeSpec, view: AgentOptions, here: bool = True
    ) -> None:
        self.path, self._here = Path(path).absolute(), here
        self._settings = Settings(
            agent=agent,
            tasks={},
            open_ended=True,
            suite=spec.suite,
            instructions=(spec.instruction,),
            network=spec.network,
            max_steps=spec.max_steps if isinstance(spec.max_steps, int) else None,
            observation=view.observation,
            action_space=view.action_space if spec.allow_python else "json",
            table_tokens=view.table_tokens,
            **spec.episode_options(),
        )
        self._spec = spec.model_dump(mode="json", exclude={"task", "seed"})
        self._run: RunFolder | None = None
        self._described: set[str] = set()
        self._stored()

    def begin(self) -> None:
        """Make the folder before any episode, so that it can be viewed."""
        with self._alone():
            if not self._stored():
                self._write(describe_run(self._settings, here=False), {})

    def record(self, episode: Episode) -> Recording:
        run, key = self.reserve(episode.task)
        recording = Recording(run, key, run.episode_folder(key))
        recording.follow(episode)
        return recording

    def reserve(self, task: Task) -> tuple[RunFolder, EpisodeKey]:
        """Makes an episode's folder. An episode that the run already has becomes a further attempt."""
        if task.id not in self._described or not (run := self._run) or run.settings.tasks[task.id] != task.version:
            run = self._run = self._with(task.id, task.version)
        for attempt in itertools.count(1):
            key = EpisodeKey(task.id, task.seed, task.only_style or self._settings.instructions[0], attempt)
            try:
                run.episode_folder(key).mkdir(parents=True)
                break
            except FileExistsError:
                continue
        return run, key

    def _stored(self) -> RunFolder | None:
        run = RunFolder(self.path) if (self.path / RUN_FILE).exists() else None
        if run and run.settings.open_ended and not run.settings.tasks:
            return None
        refuse_unusable(self.path, self._settings)
        if run and (changed := [name for name, value in self._spec.items() if run.record["spec"].get(name) != value]):
            raise OtherRun(f"{self.path} holds a run with other settings ({changed[0]}); record in another folder")
        return run

    def _with(self, task_id: str, version: int) -> RunFolder:
        with self._alone():
            stored = self._stored()
            tasks = stored.settings.tasks if stored else {}
            if tasks.get(task_id, version) != version:
                raise OtherRun(f"{self.path} has version {tasks[task_id]} of {task_id}; record in another folder")
            # Also a task that the folder has, since an earlier process may have had other layers.
            if task_id not in self._described or task_id not in tasks:
                record = describe_run(self._settings.model_copy(update={"tasks": {task_id: version}}), here=self._here)
                if stored:
                    templates = stored.record["templates"] | record["templates"]
                    versions = record["versions"] | layers_of_both(stored.record, record)
                    record = stored.record | {"templates": templates, "versions": versions}
                self._write(record, tasks | {task_id: version})
                self._described.add(task_id)
            return RunFolder(self.path)

    def _write(self, record: dict[str, Any], tasks: dict[str, int]) -> None:
        settings = self._settings.model_dump() | {"tasks": tasks}
        write_json(self.path / RUN_FILE, {"format": FORMAT, **record, "settings": settings, "spec": self._spec})

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with open(self.path / LOCK_FILE, "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
