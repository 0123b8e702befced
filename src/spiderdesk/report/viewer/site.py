"""The viewer as a set of named files, which are the same whether they are served or exported.

Data are scripts and not JSON, since a page that is opened from a disk may load nothing else.
"""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from spiderdesk.errors import UsageError
from spiderdesk.report.output import new_path
from spiderdesk.report.stored import OnDamage, StoredEpisode, episode_id
from spiderdesk.report.viewer.index import Index
from spiderdesk.report.viewer.playback import element_rows, evidence_files, playback
from spiderdesk.runs.folder import Damaged, RunFolder
from spiderdesk.runs.settings import EpisodeKey

_PAGE = {path.name: path for path in (Path(__file__).parent / "page").iterdir()}
_SCREEN_FILE = re.compile(r"([0-9]{3,6})\.(png|marked\.png|elements\.js)")


class Site:
    def __init__(
        self,
        run: RunFolder,
        reference: RunFolder | None = None,
        live: bool = False,
        on_damage: OnDamage = lambda _: None,
    ) -> None:
        self._index, self._reference, self._live = Index(run), reference, live
        self._on_damage = on_damage
        self._solutions = _solutions(reference, on_damage) if reference else {}
        # An open-ended run may yet gain one of the reference's templates.
        may_gain = live and run.settings.open_ended
        if reference and not may_gain and not any(self._solution_for(task, 0) for task in run.settings.tasks):
            raise UsageError(f"{reference.path} has passed none of the templates of {run.path}, at the same version")
        self._solution_keys = {episode_id(key): key for seeds in self._solutions.values() for key in seeds.values()}

    def file(self, name: str) -> bytes | Path | None:
        """A name is only ever looked up, and never joined to a path."""
        if name in _PAGE:
            return _PAGE[name]
        if name == "revision.js":
            return _script(self._index.refresh())
        if name == "run.js":
            return _script({**self._index.contents(), "live": self._live, "has_reference": bool(self._reference)})
        folder, _, leaf = name.rpartition("/")
        if not (episode := self.episode(folder)):
            return None
        if leaf == "episode.js":
            return _script(self._playback(episode))
        if screen := _SCREEN_FILE.fullmatch(leaf):
            return _script(element_rows(episode, int(screen[1]))) if leaf.endswith(".js") else episode.file(leaf)
        return next((files[leaf] for files in evidence_files(episode).values() if leaf in files), None)

    def episode(self, folder: str) -> StoredEpisode | None:
        side, _, name = folder.partition("/")
        if side == "episodes" and name in self._index.keys:
            return StoredEpisode(self._index.run, self._index.keys[name])
        if side == "reference" and self._reference and name in self._solution_keys:
            return StoredEpisode(self._reference, self._solution_keys[name])
        return None

    def export(self, out: Path) -> None:
        self._index.run.results(self._on_damage)
        with new_path(out, folder=True) as draft:
            for name in self._names():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                try:
                    content = self.file(name)
                except Damaged as damage:
                    self._on_damage(f"{damage}. That file is left out.")
                    continue
                if isinstance(content, Path):
                    shutil.copyfile(content, draft / name)
                elif content:
                    (draft / name).write_bytes(content)

    def _names(self) -> Iterator[str]:
        yield from [*_PAGE, "run.js"]
        keys = self._index.begun()
        solutions = {folder for key in keys if (folder := self._solution_for(key.task, key.seed))}
        for folder in [*(f"episodes/{episode_id(key)}" for key in keys), *solutions]:
            episode = self.episode(folder)
            assert episode
            yield f"{folder}/episode.js"
            stored = (path.name.replace(".json", ".js") for path in Path(episode.folder).iterdir())
            yield from (f"{folder}/{leaf}" for leaf in stored if _SCREEN_FILE.fullmatch(leaf))
            yield from {f"{folder}/{leaf}" for files in evidence_files(episode).values() for leaf in files}

    def _playback(self, episode: StoredEpisode) -> dict[str, object]:
        try:
            return {**playback(episode), "reference": self._solution_for(episode.key.task, episode.key.seed)}
        except UsageError as error:
            return {"damage": str(error)}

    def _solution_for(self, task: str, seed: int) -> str | None:
        """Another seed's solution takes the same steps, so it is better than none."""
        seeds = self._solutions.get((task, self._index.run.settings.tasks.get(task)), {})
        key = seeds.get(seed) or next(iter(seeds.values()), None)
        return f"reference/{episode_id(key)}" if key else None


def _solutions(reference: RunFolder, on_damage: OnDamage) -> dict[tuple[str, int | None], dict[int, EpisodeKey]]:
    """The passed episodes, by template and version, and then by seed."""
    solutions: dict[tuple[str, int | None], dict[int, EpisodeKey]] = {}
    for result in reference.results(on_damage):
        if result.status == "passed":
            template = result.task, reference.settings.tasks[result.task]
            solutions.setdefault(template, {}).setdefault(result.seed, result.key)
    return solutions


def _script(value: object) -> bytes:
    return f"deliver({json.dumps(value, separators=(',', ':'))});\n".encode()
