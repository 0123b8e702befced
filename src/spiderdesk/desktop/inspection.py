"""What grading and the live screen need of a desktop, beyond what a user of one does."""

import errno
import json
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Self

from spiderdesk.desktop import replies, system
from spiderdesk.desktop.app import AppChoice
from spiderdesk.desktop.connection import CommandResult, as_os_error, guest_path
from spiderdesk.desktop.desktop import Desktop


class Entry(NamedTuple):
    """A file, a link or a Git repository."""

    kind: str
    digest: str
    executable: bool
    data: bytes | None


class BareDesktop(Desktop):
    """A desktop that has its applications' programs but starts none of them."""

    @classmethod
    def like(cls, desktop: Desktop, apps: Sequence[AppChoice]) -> Self:
        """Code that worked on `desktop` finds the same programs, limits and network here."""
        return cls(apps, track=desktop.track, limits=desktop.limits, network=desktop.network, secrets=desktop.secrets)

    def _start_apps(self) -> None:
        pass


class Inspector:
    """Each read raises OSError, with words fit for a verdict, for what is missing, too large or no plain file."""

    def __init__(self, desktop: Desktop) -> None:
        self._connection = desktop.connection

    def stop_user(self) -> None:
        """Kill every process of the user, the applications too: unsaved work does not count."""
        self._connection.request("stop_user")

    @contextmanager
    def user_paused(self) -> Iterator[None]:
        paused = self._connection.request("pause_user").fields.get("paused")
        try:
            yield
        finally:
            self._connection.request("resume_user", paused=paused)

    def read(self, path: str, limit: int) -> bytes:
        with as_os_error(path):
            return self._connection.request("read", path=guest_path(path), limit=limit, follow_links=False).blob

    def read_folder(self, path: str, limit: int, skip: Sequence[str]) -> dict[str, bytes]:
        with as_os_error(path):
            reply = self._connection.request("read_folder", path=guest_path(path), limit=limit, skip=list(skip))
        contents, start = {}, 0
        for name, size in replies.field(reply, "files", replies.FILE_SIZES):
            contents[str(name)] = reply.blob[start : start + size]
            start += size
        return contents

    def read_tree(
        self,
        roots: Sequence[str],
        skip: Sequence[str],
        known: Mapping[str, str] | None,
        logs: Sequence[str],
        limit: int,
    ) -> dict[str, Entry]:
        """By absolute path. Given `known` digests, only the files that differ from those come with their content."""
        reply = self._connection.request("read_tree", roots=roots, skip=skip, known=known, logs=logs, limit=limit)
        tree, start = {}, 0
        for path, kind, digest, executable, size in replies.field(reply, "entries", replies.TREE):
            tree[str(path)] = Entry(
                kind, digest, executable, None if size is None else reply.blob[start : start + size]
            )
            start += size or 0
        return tree

    def state(self, command: str, user: str = "user", timeout: float = 60) -> Any:
        """The JSON that a command prints, for an application's snapshot."""
        result = self.run(command, user, timeout)
        if result.returncode:
            raise OSError(errno.EIO, (result.stderr.strip() or result.stdout.strip())[-400:])
        try:
            return json.loads(result.stdout)
        except (ValueError, RecursionError) as fault:
            raise OSError(errno.EIO, f"its state is not JSON: {fault}") from None

    def run(self, command: str, user: str, timeout: float) -> CommandResult:
        """Run with no home folder and a fixed PATH, so that nothing the user wrote or configured takes part."""
        return self._connection.run(command, timeout, user, clean=True)

    def attach(self, command: Sequence[str], user: str) -> socket.socket:
        """Start a program whose standard input and output are the other end of this socket."""
        ours, theirs = socket.socketpair()
        with theirs, ExitStack() as on_failure:
            on_failure.enter_context(ours)
            self._connection.sandbox.attach(command, user, theirs, system.RELAY_COMMAND)
            on_failure.pop_all()
        return ours
