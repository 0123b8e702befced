"""Requests to one guest, in the order that makes each see the effects of the action before it."""

import os
import posixpath
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from spiderdesk.desktop import replies
from spiderdesk.errors import UsageError
from spiderdesk.protocol import HOME, MOST_SLOWDOWN, SCREEN_SECONDS, Message
from spiderdesk.sandbox.channel import Refused, Sandbox

MARGIN_SECONDS = 60


@dataclass(frozen=True)
class CommandResult:
    """What a command printed, up to 16 MiB a stream, and how it ended."""

    returncode: int
    stdout: str
    stderr: str


class Connection:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.close = weakref.finalize(self, _close_if_ours, sandbox, os.getpid())
        self.unsettled = False
        """Whether there has been an action since the screen was last waited for."""
        self.calls = 0
        self._delay = 0.0

    def clock(self) -> float:
        return time.monotonic() - self._delay

    def call(self, op: str, seconds: float, blob: bytes = b"", /, **arguments: Any) -> Message:
        """The guest enforces `seconds`, by its own clock. Ours is for a guest that has hung."""
        self.calls += 1
        reply = self.sandbox.call(op, seconds * MOST_SLOWDOWN + MARGIN_SECONDS, blob, **arguments)
        self._delay += replies.field(reply, "delay", replies.SECONDS) or 0
        return reply

    def request(self, op: str, blob: bytes = b"", /, **arguments: Any) -> Message:
        """A request that must come after the effects of the last action, such as reading the file that it saved."""
        if self.unsettled:
            self.unsettled = False
            with suppress(Refused):
                self.ask_observer("settle")
        return self.call(op, arguments.get("timeout", 0), blob, **arguments)

    def ask_observer(self, request: str, op: str = "screen", **arguments: Any) -> Message:
        return self.call(op, arguments.get("timeout", 0) + SCREEN_SECONDS, request=request, arguments=arguments)

    def run(self, command: str | Sequence[str], timeout: float, user: str, clean: bool) -> CommandResult:
        arguments = ["/bin/bash", "-c", command] if isinstance(command, str) else list(command)
        if not arguments:
            raise UsageError("the command is empty")
        with as_os_error(command if isinstance(command, str) else arguments[0]):
            reply = self.request("run", command=arguments, user=user, timeout=timeout, clean=clean)
        split = replies.field(reply, "stdout_size", replies.INTEGER)
        stdout, stderr = (part.decode(errors="replace") for part in (reply.blob[:split], reply.blob[split:]))
        return CommandResult(replies.field(reply, "returncode", replies.INTEGER), stdout, stderr)


def guest_path(path: str | os.PathLike[str]) -> str:
    """An absolute path in the guest. `~` and relative paths start at the user's home."""
    text = os.fspath(path)
    return posixpath.normpath(posixpath.join(HOME, "." + text[1:] if text == "~" or text.startswith("~/") else text))


@contextmanager
def as_os_error(subject: str) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, str(error), str(subject)[:200]) from None


def _close_if_ours(sandbox: Sandbox, owner: int) -> None:
    """A fork of the host must not end its parent's desktop when it exits."""
    if os.getpid() == owner:
        sandbox.close()
