"""The files of the home folder: which have changed, and how they can be damaged."""

import glob
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from spiderdesk.checks import Unreadable
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.desktop.inspection import Entry, Inspector
from spiderdesk.guards import formats
from spiderdesk.guards.changes import Change, Item, covers
from spiderdesk.guards.damage import Damage
from spiderdesk.guards.repositories import Repository
from spiderdesk.protocol import HOME

MAX_BYTES = 64 << 20
"""Of content that is copied to the host. Files beyond it are compared whole, by their digests."""
_CACHES = (
    *("__pycache__", ".ipynb_checkpoints", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules", ".venv"),
    *(".~lock.*#", "*.swp", "*-shm", "*-journal"),
)
# A database's latest changes may still be in its write-ahead log.
_LOGS = ("-wal", ".wal")

_Tree = Mapping[str, Entry]


def item_of(path: str) -> Item:
    path = guest_path(path)
    return tuple(("~" + path.removeprefix(HOME) if f"{path}/".startswith(f"{HOME}/") else path).split("/"))


def pattern_for(path: str) -> str:
    return "/".join(map(glob.escape, item_of(path)))


class Files:
    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._roots = [HOME, *(guest_path(path) for app in desktop.apps.values() for path in app.keeps)]
        self._before = self._read(None)
        self._last_compared: dict[str, tuple[list[str], list[Change]]] = {}
        """A large workbook takes seconds to compare, and is often the same as at the last look."""
        repositories = (path for path, entry in self._before.items() if entry.kind == "repository")
        self._repositories = [Repository(desktop, path, item_of(path)) for path in repositories]

    def changes(self, scratch: Sequence[str]) -> Iterator[Change]:
        after = self._read_again()
        for path in _subjects({**self._before, **after}, scratch):
            yield from (change.under(*item_of(path)) for change in self._changes_in(path, after))
        for repository in self._repositories:
            yield from repository.changes()

    def added(self, scratch: Sequence[str]) -> list[str]:
        return [path for path in _subjects(self._read_again(), scratch) if path not in self._before]

    def edited(self, scratch: Sequence[str]) -> dict[str, bool]:
        """Whether each file that is new, differs or was removed is there now."""
        after = self._read_again()
        paths = _subjects({**self._before, **after}, scratch)
        return {
            path: path in after
            for path in paths
            if path not in self._before or _digests(path, self._before) != _digests(path, after)
        }

    def damage(self, scratch: Sequence[str]) -> Iterator[Damage]:
        now = self._read(None)
        for path in _subjects(now, scratch):
            if now[path].kind == "file" and now[path].data:
                yield from self._damage_to(path, now)
        for repository in self._repositories:
            yield from repository.damage()

    def _read(self, known: Mapping[str, str] | None) -> _Tree:
        return Inspector(self._desktop).read_tree(self._roots, _CACHES, known, _LOGS, MAX_BYTES)

    def _read_again(self) -> _Tree:
        return self._read({path: entry.digest for path, entry in self._before.items()})

    def _changes_in(self, path: str, after: _Tree) -> Iterator[Change]:
        old, new = self._before.get(path), after.get(path)
        if not old:
            yield Change((), "added", harmless=True)
        elif not new:
            yield Change((), "removed")
        elif old.kind != new.kind:
            yield Change((), "changed", f"it is now a {new.kind}")
        elif old.executable and not new.executable:
            yield Change((), "changed", "it is no longer executable")
        elif _digests(path, self._before) != _digests(path, after):
            if old.data is None or new.data is None:
                yield Change((), "changed")
            elif kind := formats.format_of(path):
                digests, found = self._last_compared.get(path, ([], []))
                if digests != _digests(path, after):
                    with _on_host(path, self._before) as first, _on_host(path, after) as last:
                        try:
                            found = list(kind.changes(first, last))
                        except Unreadable as fault:
                            found = [Change((), "changed", str(fault))]
                    self._last_compared[path] = _digests(path, after), found
                yield from found
            # An editor may end the last line as it saves.
            elif new.data != old.data + b"\n" or old.data.endswith(b"\n"):
                yield Change((), "changed")

    def _damage_to(self, path: str, now: _Tree) -> Iterator[Damage]:
        item, data, old = item_of(path), now[path].data or b"", self._before.get(path)
        swap = partial(partial, self._swapped, path)
        yield Damage("the file is deleted", item, swap(None), removes=True)
        yield Damage("the file is emptied", item, swap(bytes), removes=True)
        kind = formats.format_of(path)
        if old and (original := old.data) is not None and original != data:
            yield Damage("the file is as it was at the start", item, swap(lambda: original), undoes=True)
        if not kind:
            yield Damage("a line is added to the file", item, swap(lambda: data + b"\nstray\n"), only_if_kept=True)
            return
        with _on_host(path, now) as last, _on_host(path, self._before) as first:
            try:
                edits = list(kind.damage(last, first if first.exists() else None))
            except Unreadable:
                edits = []
        for edit in edits:
            yield Damage(edit.kind, (*item, *edit.item), swap(edit.data), edit.removes, edit.only_if_kept)

    @contextmanager
    def _swapped(self, path: str, data: Callable[[], bytes] | None) -> Iterator[None]:
        """The file and its logs wait outside the home folder meanwhile."""
        names = [path, *(path + suffix for suffix in _LOGS)]
        each = "n=0; for f; do n=$((n+1)); %s; done"
        away = each % 'if [ -e "$f" ]; then mv -- "$f" /tmp/.undamaged-$n; fi'
        back = each % 'rm -f -- "$f"; if [ -e /tmp/.undamaged-$n ]; then mv -- /tmp/.undamaged-$n "$f"; fi'
        self._desktop.run(["sh", "-c", away, "sh", *names])
        try:
            if data:
                self._desktop.write(path, data())
                self._desktop.run(["chmod", "--reference=/tmp/.undamaged-1", "--", path])
            yield
        finally:
            self._desktop.run(["sh", "-c", back, "sh", *names])


def _subjects(tree: _Tree, scratch: Sequence[str]) -> list[str]:
    logs = {path + suffix for path in tree for suffix in _LOGS}
    patterns = tuple(scratch)
    return [path for path in sorted(tree.keys() - logs) if not _is_scratch(path, patterns)]


@lru_cache(20_000)
def _is_scratch(path: str, patterns: tuple[str, ...]) -> bool:
    return covers(patterns, item_of(path))


def _digests(path: str, tree: _Tree) -> list[str]:
    return [tree[name].digest for suffix in ("", *_LOGS) if (name := path + suffix) in tree]


@contextmanager
def _on_host(path: str, tree: _Tree) -> Iterator[Path]:
    """Under its own name, since DuckDB names its catalogue after the file. It is absent if the tree lacks it."""
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder:
        copy = Path(folder, Path(path).name)
        for suffix in ("", *_LOGS):
            if (entry := tree.get(path + suffix)) and entry.data is not None:
                Path(f"{copy}{suffix}").write_bytes(entry.data)
        yield copy
