"""One running sandbox, and the only way to it. Whatever it says is untrusted and bounded in size and time."""

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import Any

from spiderdesk import protocol
from spiderdesk.errors import GuestError, GuestLost, UsageError
from spiderdesk.protocol import Message
from spiderdesk.sandbox import network, runc
from spiderdesk.sandbox.engine import Engine
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.runtime import Runtime
from spiderdesk.sandbox.store import Layer

_EXIT_SECONDS = 10
_ATTACH_SECONDS = 60


class Refused(GuestError):
    """The guest's own error for a request, with the system's number for it where there is one."""

    def __init__(self, message: str, errno: int | None) -> None:
        super().__init__(message)
        self.errno = errno


class Sandbox:
    def __init__(self, runtime: Runtime, stack: Sequence[Layer], command: Sequence[str], limits: Limits) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._ended = ""
        self._uplink: network.Uplink | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the sandbox
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._guest = runtime.start(stack, command, limits, theirs.fileno(), self._log)

    def call(
        self, op: str, seconds: float, blob: bytes = b"", descriptor: int | None = None, /, **arguments: Any
    ) -> Message:
        """Make one request. If the guest does not answer within `seconds`, the sandbox is ended.

        A `descriptor` follows the request, with one byte.
        """
        with self._lock:
            if self._ended:
                raise GuestLost(self._ended)
            try:
                protocol.send(self._channel, Message({"op": op, **arguments}, blob), seconds)
                if descriptor is not None:
                    socket.send_fds(self._channel, [b"\0"], [descriptor])
                reply = protocol.receive(self._channel, seconds)
            except ValueError as error:
                raise UsageError(str(error)) from None
            except (OSError, EOFError, protocol.ProtocolError) as error:
                cause = f"did not answer within {seconds:g} s" if isinstance(error, TimeoutError) else "ended"
                self._end(f"the sandbox {cause} during `{op}`")
                raise GuestLost(self._ended) from error
            except BaseException:
                # After Ctrl-C, the reply to this request would be taken for that of the next.
                self._end("the sandbox was interrupted")
                raise
        if "error" in reply.fields:
            number = reply.fields.get("errno")
            raise Refused(str(reply.fields["error"])[:4000], number if isinstance(number, int) else None)
        return reply

    def attach(self, command: Sequence[str], user: str, stream: socket.socket, relay: Sequence[str]) -> None:
        """Start a program on `stream`. An engine passes on only pipes, so there it starts through `relay`."""
        if isinstance(self._runtime, Engine):
            self._runtime.attach(self._guest, [*relay, *command], user, stream.fileno())
        else:
            self.call("attach", _ATTACH_SECONDS, b"", stream.fileno(), command=command, user=user)

    def connect(self) -> None:
        """Let a guest that runc has booted connect out."""
        self._uplink = network.Uplink(runc.pid_of(self._guest))
        self.call("use_resolver", _EXIT_SECONDS, address=network.RESOLVER)

    def close(self) -> None:
        """End the sandbox and wait until all of it is gone. Another thread may call this, to cut a request short."""
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        with self._lock:
            if not self._ended:
                self._end("the desktop is closed")

    def _end(self, reason: str) -> None:
        self._ended = reason
        # A fork of the host may hold a copy of the descriptor, so closing ours would not be enough.
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)
        self._channel.close()
        if self._uplink:
            self._uplink.close()
        try:
            self._guest.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._runtime.kill(self._guest)
            self._guest.wait()
        with self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 1500, 0))
            if printed := self._log.read().decode(errors="replace").strip():
                self._ended += f". Its log ends: {printed}"
