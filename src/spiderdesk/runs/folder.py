"""The run folder, format 1. docs/running.md describes it."""

import itertools
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from spiderdesk.errors import UsageError
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.tasks import CheckResult, Verdict
from spiderdesk.turn import Ending

FORMAT = 1
RUN_FILE, RESULT_FILE, TURNS_FILE = "run.json", "result.json", "turns.jsonl"
LOCK_FILE = ".lock"
FURTHER_RUN = "settings-{}"
_TRY_NAME = re.compile(r"seed([0-9]+)-([a-z]+)-([0-9]+)(?:-retry([0-9]+))?(\.try.*)?")


class Damaged(UsageError):
    """A stored file cannot be read. If it is one episode's, the others still can."""


class EpisodeResult(BaseModel):
    """An episode is finished when this is in its folder. Its tokens and cost are those of this try alone."""

    task: str
    seed: int
    instruction: str
    attempt: int
    retry: int = 0
    status: Literal["passed", "failed", "error"] = "error"
    score: float = 0
    partial: float = 0
    quality: float | None = None
    """None unless graded work was judged."""
    checks: list[CheckResult] = []
    strict: CheckResult | None = None
    ending: Ending | None = None
    error: str | None = None
    turns: int = 0
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    reasoning_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    shortened_turns: int = 0
    """Those whose prompt was cut down to what the model's server takes."""
    observations: int = 0
    partial_observations: int = 0
    unsettled_observations: int = 0
    gui_actions: int | None = None
    code_actions: int | None = None
    """Both are None in a result that did not count them."""

    @property
    def key(self) -> EpisodeKey:
        return EpisodeKey(self.task, self.seed, self.instruction, self.attempt, self.retry)

    def judged(self, verdict: Verdict) -> Self:
        status = "passed" if verdict.passed else "failed"
        scores: dict[str, object] = {"score": verdict.score, "partial": verdict.partial, "quality": verdict.quality}
        scores["strict"] = verdict.strict
        return self.model_copy(update={"status": status, "checks": verdict.checks, "error": None, **scores})


class _NamedSet(BaseModel):
    name: str
    departures: list[str]


class _Versions(BaseModel):
    layers: list[str] = []
    digests: list[str] = []


class _Record(BaseModel):
    """The shape that readers of run.json rely on."""

    set: _NamedSet | None = None
    templates: dict[str, dict[str, Any]] = {}
    versions: _Versions = _Versions()
    warehouse: dict[str, Any] | None = None


class RunFolder:
    """An existing run. Reading needs no lock, since each file appears whole."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.source = self.path
        """The folder that the user named, which is another if this one was made from Spider2-V's results."""
        if not (self.path / RUN_FILE).is_file():
            raise UsageError(f"{self.path} is no run folder: it has no {RUN_FILE}")
        self.record = read_record(self.path / RUN_FILE, FORMAT)
        with _damage_named(self.path / RUN_FILE):
            self.settings = Settings.model_validate(self.record["settings"])
            _Record.model_validate(self.record)

    def episodes(self) -> list[EpisodeKey]:
        """Every episode that the run calls for, begun or not, and then the retries that have begun."""
        return [*self.planned(), *self.retries()]

    def planned(self) -> list[EpisodeKey]:
        """The episodes that the run's figures are about."""
        if not self.settings.open_ended:
            return self.settings.episodes()
        return [key for key, path in self._tries() if not key.retry and path.endswith(self.episode_name(key))]

    def retries(self) -> list[EpisodeKey]:
        if not (found := {key for key, _ in self._tries("-retry")}):
            return []
        planned = set(self.planned())
        return sorted(key for key in found if key.retry and key.first in planned)

    def try_folders(self) -> dict[EpisodeKey, list[str]]:
        """The folder of each try of each episode, the last one included."""
        found = defaultdict(list)
        for key, path in self._tries(links=False):
            found[key].append(path)
        return found

    def _tries(self, containing: str = "", links: bool = True) -> Iterator[tuple[EpisodeKey, str]]:
        for task in self.settings.tasks:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.path / "episodes" / task) as entries:
                for entry in entries:
                    name = containing in entry.name and _TRY_NAME.fullmatch(entry.name)
                    if name and (links or entry.is_dir(follow_symlinks=False)):
                        yield EpisodeKey(task, int(name[1]), name[2], int(name[3]), int(name[4] or 0)), entry.path

    def parts(self) -> list["RunFolder"]:
        """The folders that its episodes lie in, of which a `MergedRun` has several."""
        return [self]

    def sources(self) -> list[Path]:
        return [part.source for part in self.parts()]

    def origin(self, key: EpisodeKey) -> tuple["RunFolder", EpisodeKey]:
        """The part that has the episode, and its key there."""
        return self, key

    def notes(self) -> Iterator[str]:
        """What a reader should know of how its parts were put together."""
        yield from ()

    def further_runs(self) -> list[Path]:
        """Where a server has recorded the episodes that had other settings."""
        return sorted(path.parent for path in self.path.glob(f"{FURTHER_RUN.format('*')}/{RUN_FILE}"))

    def episode_folder(self, key: EpisodeKey) -> Path:
        return self.path / "episodes" / key.task / self.episode_name(key)

    @staticmethod
    def episode_name(key: EpisodeKey) -> str:
        return f"seed{key.seed}-{key.instruction}-{key.attempt}" + f"-retry{key.retry}" * bool(key.retry)

    def result(self, key: EpisodeKey) -> EpisodeResult | None:
        """None if the episode is unfinished. Raises `Damaged`."""
        path = f"{self.path}/episodes/{key.task}/{self.episode_name(key)}/{RESULT_FILE}"
        try:
            result = read_result(path)
        except FileNotFoundError:
            return None
        if result.key != key:
            raise Damaged(f"{path} is damaged: it is another episode's")
        return result

    def results(self, on_damage: Callable[[str], object] = lambda _: None) -> list[EpisodeResult]:
        """Retries too. An episode whose result is damaged counts as unfinished, and `on_damage` is told why."""
        found = []
        for key in sorted(self.episodes()):
            try:
                if result := self.result(key):
                    found.append(result)
            except Damaged as damage:
                on_damage(f"{damage}. That episode counts as unfinished.")
        return found

    def pending(self) -> list[EpisodeKey]:
        """The planned episodes that are unfinished, or ended in an error."""
        done = {result.key for result in self.results() if result.status != "error"}
        return [key for key in self.planned() if key not in done]

    def save(self, result: EpisodeResult) -> None:
        write_json(self.episode_folder(result.key) / RESULT_FILE, result.model_dump())

    def fresh_episode_folder(self, key: EpisodeKey) -> Path:
        """An empty folder for the episode. An earlier, unfinished or errored try is kept beside it."""
        folder = self.episode_folder(key)
        if folder.exists():
            folder.rename(self.spare_try_folder(key))
        folder.mkdir(parents=True)
        return folder

    def spare_try_folder(self, key: EpisodeKey) -> Path:
        """A name beside the episode's folder that is not yet taken."""
        folder = self.episode_folder(key)
        names = (folder.with_name(f"{folder.name}.try{number}") for number in itertools.count(1))
        return next(path for path in names if not path.exists())


def read_result(path: str | Path) -> EpisodeResult:
    with _damage_named(path), open(path, "rb", buffering=0) as file:
        return EpisodeResult.model_validate(json.loads(file.read()))


def read_record(path: Path, newest_format: int) -> dict[str, Any]:
    """The file at the head of a stored folder, which states that folder's format."""
    with _damage_named(path):
        record: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = record["format"] > newest_format
    if is_newer:
        raise UsageError(f"{path.parent} has format {record['format']}; upgrade spiderdesk to read it")
    return record


def write_json(path: Path, value: object) -> None:
    """The file appears whole or not at all."""
    unfinished = path.with_name(f"{path.name}.new")
    with open(unfinished, "w") as file:
        json.dump(value, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


@contextmanager
def _damage_named(path: str | Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, IsADirectoryError) as error:
        raise Damaged(f"{path} is damaged: {_first_line(error)}") from None


def _first_line(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"{'.'.join(map(str, error.errors()[0]['loc'])) or 'the whole'}: {error.errors()[0]['msg']}"
    return f"{type(error).__name__}: {error}"
