"""The viewer as a set of named files, which are the same whether they are served or exported.

Data are scripts and not JSON, since a page that is opened from a disk may load nothing else.
"""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from spiderdesk.errors import UsageError
from spiderdesk.report.output import new_path
from spiderdesk.report.stored import OnDamage, StoredEpisode
from spiderdesk.report.viewer.board import Board
from spiderdesk.report.viewer.differences import differences
from spiderdesk.report.viewer.following import digest
from spiderdesk.report.viewer.index import Index
from spiderdesk.report.viewer.playback import element_rows, evidence_files, playback
from spiderdesk.report.viewer.reference import Reference
from spiderdesk.runs.folder import Damaged, RunFolder
from spiderdesk.tasks.suite import Suite

_PAGE = {path.name: path for path in (Path(__file__).parent / "page").iterdir()}
_SCREEN_FILE = re.compile(r"([0-9]{3,6})\.(png|marked\.png|elements\.js)")
_SCOPE = re.compile(r"(runs/[0-9]+/)?(.*)", re.DOTALL)


class Site:
    """One run's files are at the top. Given a list, it has a leaderboard there, and each run's under runs/N/.

    `suite` is the user's own. The one that a run names is never loaded, since the run may be a stranger's.
    """

    def __init__(
        self,
        runs: RunFolder | Sequence[RunFolder],
        reference: RunFolder | None = None,
        live: bool = False,
        on_damage: OnDamage = lambda _: None,
        suite: Suite | None = None,
    ) -> None:
        self._live, self._on_damage, self._suite, self._built_in = live, on_damage, suite, Suite()
        if isinstance(runs, RunFolder):
            self._indexes, self._board, self._flips = {"": Index(runs)}, None, {}
        else:
            self._indexes = {f"runs/{number}/": Index(run) for number, run in enumerate(runs, 1)}
            self._board = Board(list(self._indexes.values()))
            self._flips = {f"flips/{a}-{b}.js": (a, b) for a, b in combinations(range(1, len(runs) + 1), 2)}
        self._reference = Reference(reference, on_damage) if reference else None
        if self._reference:
            self._reference.refuse_unrelated([index.follower.run for index in self._indexes.values()], live)

    def file(self, name: str) -> bytes | Path | None:
        """A name is only ever looked up, and never joined to a path."""
        if name in _PAGE:
            return _PAGE[name]
        if self._board and name in self._flips:
            return _script(self._board.flips(*self._flips[name]))
        if self._board and name in ("run.js", "revision.js"):
            return _script(self._board.contents() | {"live": self._live} if name == "run.js" else self._board.refresh())
        index, rest = self._scoped(name)
        if index and rest in ("run.js", "revision.js"):
            reference = self._reference and self._reference.refresh()
            if rest == "revision.js":
                return _script(digest(index.follower.refresh(), reference))
            contents = index.contents()
            revision = digest(contents["revision"], reference)
            return _script(contents | {"revision": revision, "live": self._live, "reference": reference})
        folder, _, leaf = name.rpartition("/")
        return self._file_of(episode, leaf) if (episode := self.episode(folder)) else None

    def episode(self, folder: str) -> StoredEpisode | None:
        index, rest = self._scoped(folder)
        side, _, name = rest.partition("/")
        if side == "episodes" and index and (key := index.follower.keys.get(name)):
            return StoredEpisode(index.follower.run, key)
        return self._reference.episode(name) if self._reference and folder.startswith("reference/") else None

    def export(self, out: Path) -> None:
        for index in self._indexes.values():
            index.follower.run.results(self._on_damage)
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

    def _scoped(self, name: str) -> tuple[Index | None, str]:
        parts = _SCOPE.fullmatch(name)
        assert parts
        return self._indexes.get(parts[1] or ""), parts[2]

    def _file_of(self, episode: StoredEpisode, leaf: str) -> bytes | Path | None:
        if leaf == "episode.js":
            return _script(self._playback(episode))
        if leaf == "differences.js":
            suite = self._suite if episode.run.settings.suite else self._built_in
            return _script(list(differences(episode, suite).items()))
        if screen := _SCREEN_FILE.fullmatch(leaf):
            return _script(element_rows(episode, int(screen[1]))) if leaf.endswith(".js") else episode.file(leaf)
        return next((files[leaf] for files in evidence_files(episode).values() if leaf in files), None)

    def _names(self) -> Iterator[str]:
        yield from [*_PAGE, *dict.fromkeys(f"{scope}run.js" for scope in ("", *self._indexes)), *self._flips]
        folders: dict[str, None] = {}
        for scope, index in self._indexes.items():
            run, keys = index.follower.run, index.follower.keys
            for name in index.follower.stamps:
                solution = self._reference.solution_for(run, keys[name]) if self._reference else None
                folders |= dict.fromkeys(filter(None, (f"{scope}episodes/{name}", solution)))
        for folder in folders:
            episode = self.episode(folder)
            assert episode
            stored = (path.name.replace(".json", ".js") for path in Path(episode.folder).iterdir())
            evidence = {leaf for files in evidence_files(episode).values() for leaf in files}
            leaves = ["episode.js", *filter(_SCREEN_FILE.fullmatch, stored), *evidence]
            yield from (f"{folder}/{leaf}" for leaf in leaves + ["differences.js"] * bool(evidence))

    def _playback(self, episode: StoredEpisode) -> dict[str, object]:
        try:
            solution = self._reference and self._reference.solution_for(episode.run, episode.key)
            return {**playback(episode), "reference": solution}
        except UsageError as error:
            return {"damage": str(error)}


def _script(value: object) -> bytes:
    return f"deliver({json.dumps(value, separators=(',', ':'))});\n".encode()
