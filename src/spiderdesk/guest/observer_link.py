"""PID 1's end of the observer: starts it, enforces its deadlines, and replaces it if it fails."""

import contextlib
import os
import signal
import socket
import sys
from typing import Any

from spiderdesk import protocol
from spiderdesk.guest import clock, processes, session
from spiderdesk.protocol import SCREEN_SECONDS, Message


class ObserverLink:
    def __init__(self) -> None:
        self._start()

    def call(self, request: str, arguments: dict[str, Any]) -> dict[str, Any]:
        timeout = SCREEN_SECONDS + arguments.get("timeout", 0)
        try:
            protocol.send(self._channel, Message({"op": request, **arguments}), timeout)
            if not clock.await_readable([self._channel], clock.now() + timeout):
                raise TimeoutError("timed out")
            reply = protocol.receive(self._channel, timeout).fields
        except (OSError, EOFError, protocol.ProtocolError) as error:
            self._stop()
            processes.require_running(session.X_SERVER)
            self._start()
            raise ChildProcessError(f"the screen did not answer ({error})") from None
        if "error" in reply:
            raise ValueError(reply["error"])
        return reply

    def _start(self) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-I", "-m", "spiderdesk.guest.observer"]
            self._pid, self._exit = processes.spawn(command, "root", session.environment_of("user"), stdin=theirs)

    def _stop(self) -> None:
        self._channel.close()
        if not self._exit.done():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
