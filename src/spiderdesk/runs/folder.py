"""The run folder, format 1. docs/running.md describes it."""

import fcntl
import itertools
import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from spiderdesk.errors import UsageError
from spiderdesk.runs.settings import EXTENT, EpisodeKey, Settings
from spiderdesk.tasks import CheckResult, Verdict
from spiderdesk.turn import Ending

FORMAT = 1
RUN_FILE, RESULT_FILE, TURNS_FILE = "run.json", "result.json", "turns.jsonl"
LOCK_FILE = ".lock"
FURTHER_RUN = "settings-{}"
# What a folder may have while another process is starting a run in it.
_WHILE_STARTING = {LOCK_FILE, RUN_FILE, f"{RUN_FILE}.new"}
_CHANGES_SHOWN = 12
_TRY_NAME = re.compile(r"seed([0-9]+)-([a-z]+)-([0-9]+)(?:-retry([0-9]+))?(\.try.*)?")


class Damaged(UsageError):
    """A stored file cannot be read. If it is one episode's, the others still can."""


class OtherRun(UsageError):
    """A folder holds a run that an episode with these settings does not belong in."""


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


def read_turns(episode_folder: Path) -> list[dict[str, Any]]:
    """A last line that a crash cut short is left out."""
    path = episode_folder / TURNS_FILE
    with _damage_named(path):
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


@contextmanager
def locked(path: Path) -> Iterator[None]:
    with open(path / LOCK_FILE, "w") as lock:
        # A viewer holds it for an instant, to see whether the run has stopped.
        deadline = time.monotonic() + 1
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise UsageError(f"another spiderdesk is writing to {path}") from None
                time.sleep(0.02)
        yield


def refuse_unusable(path: Path, settings: Settings, may_grow: bool = False) -> None:
    """Writes nothing, so a command can ask before it spends minutes on layers."""
    if (path / RUN_FILE).exists():
        stored = RunFolder(path).settings
        changed = stored.conflicts_with(settings)
        if not (changed or may_grow):
            fixed = [name for name in EXTENT if not (name == "tasks" and settings.open_ended)]
            other = [name for name in fixed if getattr(stored, name) != getattr(settings, name)]
            changed = [f"{name} was {getattr(stored, name)!r:.200}" for name in other]
        if changed:
            was = "; ".join(changed[:_CHANGES_SHOWN]) + "; and more" * (len(changed) > _CHANGES_SHOWN)
            raise OtherRun(f"{path} holds a run with other settings ({was}); give --out another folder")
    elif path.exists() and not (path.is_dir() and set(os.listdir(path)) <= _WHILE_STARTING):
        raise UsageError(f"{path} exists and is no run folder; give --out a new or empty folder")
    nearest = next(folder for folder in (path, *path.absolute().parents) if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise UsageError(f"{nearest} is no folder that you can write to; give --out another folder")


@contextmanager
def open_for_writing(
    path: Path, settings: Settings, description: dict[str, Any], may_grow: bool = False
) -> Iterator[RunFolder]:
    """Start a run, or resume one that has the same settings. `description` is recorded when it starts.

    A caller that gives `may_grow` brings the record up to date itself.
    """
    refuse_unusable(path, settings, may_grow)
    path.mkdir(parents=True, exist_ok=True)
    with locked(path):
        if not (path / RUN_FILE).exists():
            write_json(path / RUN_FILE, {"format": FORMAT, "settings": settings.model_dump(), **description})
        # Another writer may have started its run here before the lock was ours.
        refuse_unusable(path, settings, may_grow)
        run = RunFolder(path)
        run.results(on_damage=lambda why: print(f"spiderdesk: {why}", file=sys.stderr))
        run.settings = run.settings.model_copy(update={"api_key_env": settings.api_key_env})
        if not may_grow and run.pending():
            note_layers(run, description)
        yield run


def layers_of_both(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, list[str]]:
    """For the versions of a run that has episodes from two records."""
    names = ("layers", "digests")
    listed = {name: [each.get("versions", {}).get(name, []) for each in (earlier, later)] for name in names}
    return {name: list(dict.fromkeys([*first, *second])) for name, (first, second) in listed.items()}


def note_layers(run: RunFolder, description: dict[str, Any]) -> None:
    """For a run that is about to go on, perhaps with further layers or rebuilt ones."""
    versions, both = run.record.get("versions", {}), layers_of_both(run.record, description)
    if not (changed := {name: each for name, each in both.items() if versions.get(name, each) != each}):
        return
    known = versions.get("digests", [])
    added = {each.partition("@")[0].rpartition("-")[0] for each in both["digests"] if each not in known}
    if any(each.partition("@")[0].rpartition("-")[0] in added for each in known):
        print("spiderdesk: the run goes on with other layers than it began with, and records both", file=sys.stderr)
    packages = (description.get("versions", {}).get("debian") or {}) | (versions.get("debian") or {})
    versions |= changed | ({"debian": packages} if packages else {})
    write_json(run.path / RUN_FILE, run.record)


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
