"""A clone of Spider2-V's repository, as a suite."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from spiderdesk.errors import UsageError
from spiderdesk.spider2v.format import read_task
from spiderdesk.spider2v.task import Spider2VTask
from spiderdesk.tasks.suite import Suite, files_in


class Clone(Suite):
    """A task's id is DOMAIN/UUID. Beside globs, its index files select, such as `test_abstract.json`."""

    is_published = True

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).resolve()
        self._examples = self.folder / "evaluation_examples"
        found = (path for path in sorted(self._examples.glob("examples/*/*/*.json")) if path.stem == path.parent.name)
        self.files = {f"{path.parent.parent.name}/{path.stem}": path for path in found}
        if not self.files:
            raise UsageError(f"{folder} has no task; each is evaluation_examples/examples/DOMAIN/ID/ID.json")

    def select(self, globs: Sequence[str] = (), set_name: str | None = None) -> list[str]:
        return super().select([glob for each in globs for glob in self._listed_in(each) or [each]], set_name)

    def load(self, task_id: str, seed: int = 0) -> Spider2VTask:
        if task_id not in self.files:
            raise self._unknown(task_id)
        path = self.files[task_id]
        return Spider2VTask(task_id, read_task(path, self.folder), self.folder, path.parent)

    def files_under_a_proof(self, task_id: str) -> list[Path]:
        task = self.load(task_id)
        named = [self.folder / path for _, path in task.file.host_paths()]
        return [self.files[task_id], *named, *files_in(Path(__file__).parent)]

    def _listed_in(self, name: str) -> list[str] | None:
        """The ids in an index file, which is in the clone or at that path."""
        if not name.endswith(".json"):
            return None
        path = next((each for each in (self._examples / name, self.folder / name) if each.is_file()), Path(name))
        try:
            ids = [f"{domain}/{uuid}" for domain, uuids in json.loads(path.read_bytes()).items() for uuid in uuids]
        except (OSError, ValueError, AttributeError, TypeError) as error:
            raise UsageError(f"{path} is no index file, which lists ids by domain: {error}") from None
        if not ids:
            raise UsageError(f"{path} lists no task")
        return ids
