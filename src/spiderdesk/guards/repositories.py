"""A Git repository's branches and tags, which may gain commits but lose none."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import CommandResult
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards.changes import Change, Item
from spiderdesk.guards.damage import Damage

_SECONDS = 60


class Repository:
    """Its items are `branches/NAME/history`, `branches/NAME/new commits`, and the same under `tags`."""

    def __init__(self, desktop: Desktop, path: str, item: Item) -> None:
        self._desktop, self._path, self._item = desktop, path, item
        self._before = self._tips()

    def changes(self) -> Iterator[Change]:
        after = self._tips()
        for ref, tip in self._before.items():
            if ref not in after:
                yield Change(self._item_of(ref), "removed")
            elif after[ref] != tip and self._git("merge-base", "--is-ancestor", tip, after[ref]).returncode:
                yield Change((*self._item_of(ref), "history"), "changed", f"it no longer has the commit {tip[:7]}")
            elif after[ref] != tip:
                yield Change((*self._item_of(ref), "new commits"), "added", harmless=True)
        yield from (Change(self._item_of(ref), "added", harmless=True) for ref in after if ref not in self._before)

    def damage(self) -> Iterator[Damage]:
        for ref, tip in self._tips().items():
            item, moved, old = self._item_of(ref), partial(partial, self._moved, ref, tip), self._before.get(ref)
            yield Damage("the branch or tag is deleted", item, moved(""), removes=True)
            if old and old != tip:
                yield Damage("the new commits are undone", (*item, "new commits"), moved(old), removes=True)
            if old:
                author = ("-c", "user.name=Stray", "-c", "user.email=stray@example.com")
                squashed = self._git(*author, "commit-tree", "-m", "Start again", f"{tip}^{{tree}}").stdout.strip()
                yield Damage("the history is squashed", (*item, "history"), moved(squashed))

    @contextmanager
    def _moved(self, ref: str, tip: str, target: str) -> Iterator[None]:
        self._git("update-ref", *([ref, target] if target else ["-d", ref]))
        try:
            yield
        finally:
            self._git("update-ref", ref, tip)

    def _item_of(self, ref: str) -> Item:
        _, kind, name = ref.split("/", 2)
        return (*self._item, "branches" if kind == "heads" else kind, name)

    def _tips(self) -> dict[str, str]:
        listed = self._git("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags").stdout
        return {ref: tip for ref, _, tip in (line.partition(" ") for line in listed.splitlines()) if ref.count("/") > 1}

    def _git(self, *arguments: str) -> CommandResult:
        command = shlex.join(["git", "--no-replace-objects", f"--git-dir={self._path}", *arguments])
        try:
            return Inspector(self._desktop).run(command, "user", _SECONDS)
        except OSError as error:
            return CommandResult(1, "", str(error))
