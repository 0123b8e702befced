"""Reads one episode's files. A run folder may be a stranger's, so no name or link in it leads outside it."""

import json
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from spiderdesk.actions import Action
from spiderdesk.errors import UsageError
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.runs.folder import RUN_FILE, TURNS_FILE, Damaged, RunFolder
from spiderdesk.runs.settings import EpisodeKey

_TASK_ID = re.compile(r"\w[\w.+-]*(/\w[\w.+-]*)*")
_PNG_END = b"IEND\xaeB`\x82"

OnDamage = Callable[[str], object]
"""Is told of each episode that is left out, and why."""


class Turn(BaseModel):
    """A line of turns.jsonl."""

    reply: Annotated[str, BeforeValidator(lambda text: str(text or ""))] = ""
    actions: list[dict[str, Any]] = []
    results: list[dict[str, Any]] | None = None
    """None if the desktop was lost."""
    usage: dict[str, Any] | None = None
    details: dict[str, Any] = {}
    seconds: dict[str, float] = {}
    events: list[str] = []
    messages: dict[int, dict[str, str]] = {}
    """The `text` and the `question` of each event that is a message, by its place."""

    def typed_actions(self) -> list[Action]:
        """Raises UsageError if one is no action."""
        return list(map(Action.from_json, self.actions))

    def outcomes(self) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        """Each action with its result, which is empty if it never ran."""
        results = self.results or []
        return [(action, results[n] if n < len(results) else {}) for n, action in enumerate(self.actions)]


class StoredEpisode:
    """Screen N is what was there after N turns, so `turns[N]` answers it. In the shell track it is text."""

    def __init__(self, run: RunFolder, key: EpisodeKey) -> None:
        if not _TASK_ID.fullmatch(key.task):
            raise UsageError(f"{run.path / RUN_FILE} is damaged: {key.task!r:.80} is no template's id")
        self.run, self.key, self.id = run, key, episode_id(key)
        self.files_seen: dict[str, os.stat_result] = {}
        """Each file that was asked for, as it first was."""

    @cached_property
    def folder(self) -> str:
        part, stored = self.run.origin(self.key)
        root = os.path.realpath(part.path)
        folder = os.path.realpath(f"{root}/episodes/{episode_id(stored)}")
        if not folder.startswith(os.path.join(root, "")):
            raise UsageError(f"the episode {self.id} is a link that leads out of {part.path}")
        return folder

    def status_of(self, name: str) -> os.stat_result | None:
        """Of a plain file that lies directly in the folder."""
        try:
            found = os.lstat(f"{self.folder}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            return None
        self.files_seen.setdefault(name, found)
        return found if stat.S_ISREG(found.st_mode) else None

    def file(self, name: str) -> Path | None:
        return Path(self.folder, name) if self.status_of(name) else None

    def read(self, name: str) -> bytes:
        """Empty if there is no such file."""
        if not self.status_of(name):
            return b""
        with open(f"{self.folder}/{name}", "rb") as file:
            return file.read()

    def screenshot(self, screen: int) -> bytes:
        """For an export that cannot do without it."""
        if not (picture := self.read(name := f"{screen:03}.png")):
            raise UsageError(f"{self.id} lacks the screenshot {name}")
        return picture

    def record(self, name: str) -> dict[str, Any]:
        """Empty if the file is missing or half written."""
        try:
            found = json.loads(self.read(name))
        except (ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}

    @cached_property
    def instruction(self) -> str:
        return str(self.record("episode.json").get("instruction", ""))

    @cached_property
    def turns(self) -> list[Turn]:
        """A last line that is still being written is left out."""
        try:
            return [Turn.model_validate(json.loads(line)) for line in self.read(TURNS_FILE).split(b"\n")[:-1]]
        except (ValueError, RecursionError) as error:
            raise Damaged(f"{self.folder}/{TURNS_FILE} is damaged: {str(error).splitlines()[0]}") from None

    def whole_turns(self) -> list[Turn]:
        """Raises `Damaged` if the result counts more."""
        result = self.run.result(self.key)
        if result and len(self.turns) < result.turns:
            raise Damaged(f"{self.folder}/{TURNS_FILE} is damaged: it has {len(self.turns)} of {result.turns} turns")
        return self.turns

    def elements(self, screen: int) -> Observation:
        """With no screenshot, and with no elements if none were kept."""
        listed = self.record(f"{screen:03}.elements.json")
        try:
            elements = [
                Element(
                    role=str(each["role"]),
                    name=str(each["name"]),
                    text=str(each["text"]),
                    box=Box(*map(int, each["box"])),
                    states=tuple(map(str, each.get("states", ()))),
                    window=str(each.get("window", "")),
                )
                for each in listed.get("elements", [])
            ]
        except (KeyError, TypeError, ValueError) as error:
            raise Damaged(f"{self.folder}/{screen:03}.elements.json is damaged: {error!r:.80}") from None
        return Observation(b"", elements, bool(listed.get("partial")), bool(listed.get("settled", True)))

    def refuse_damage(self) -> None:
        """The readers here pass over a file that is cut short, since it may be under way. An export must not."""
        screens = [f"{screen:03}" for screen in range(len(self.whole_turns()) + 1)]
        names = [f"{screen}.{kind}" for screen in screens for kind in ("png", "marked.png", "elements.json")]
        for name in filter(self.status_of, ["episode.json", *names]):
            if not (self.read(name).endswith(_PNG_END) if name.endswith(".png") else self.record(name)):
                raise Damaged(f"{self.folder}/{name} is damaged")

    def evidence(self, name: str) -> list[Path]:
        """The file of that name under evidence/, or the files in the folder of that name."""
        home = Path(self.folder, "evidence")
        path = Path(os.path.realpath(os.path.join(self.folder, name.replace("\0", ""))))
        if not path.is_relative_to(home):
            return []
        return [each for each in sorted([path, *path.rglob("*")]) if each.is_file() and each.resolve() == each]


def episode_id(key: EpisodeKey) -> str:
    """Its folder's path under episodes/."""
    return f"{key.task}/{RunFolder.episode_name(key)}"


def select(run: RunFolder, globs: list[str], on_damage: OnDamage = lambda _: None) -> list[StoredEpisode]:
    """The finished episodes whose id or template matches any glob, or all if there is no glob."""
    episodes = [StoredEpisode(run, result.key) for result in run.results(on_damage)]
    if not episodes:
        raise UsageError(f"{run.path} has no finished episode")
    chosen = set()
    for glob in globs or ["*"]:
        matched = {each.id for each in episodes if fnmatchcase(each.id, glob) or fnmatchcase(each.key.task, glob)}
        if not matched:
            raise UsageError(f"no finished episode of {run.path} matches {glob!r}; one is {episodes[0].id}")
        chosen |= matched
    return [each for each in episodes if each.id in chosen]


def passed_among(episodes: Sequence[StoredEpisode]) -> list[StoredEpisode]:
    """Of which there must be one."""
    passed = [each for each in episodes if (result := each.run.result(each.key)) and result.status == "passed"]
    if not passed:
        raise UsageError(f"there is nothing to export: no episode passed, of {len(episodes):,}")
    return passed


@contextmanager
def damage_named(episode: StoredEpisode) -> Iterator[None]:
    """For code that reads a turn's details and results, which may have any shape."""
    try:
        yield
    except UsageError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, StopIteration, OSError) as error:
        raise UsageError(f"the record of {episode.id} is damaged: {error!r:.80}") from None


def export_each(
    episodes: Sequence[StoredEpisode], export: Callable[[StoredEpisode], None], on_damage: OnDamage
) -> list[StoredEpisode]:
    """Returns those that could be exported, of which there must be one."""
    exported, faults = [], []
    for episode in episodes:
        try:
            episode.refuse_damage()
            export(episode)
            exported.append(episode)
        except UsageError as fault:
            faults.append(fault)
    for left_out in faults if exported else faults[:-1]:
        on_damage(f"{left_out}. That episode is left out.")
    if faults and not exported:
        raise faults[-1]
    return exported
