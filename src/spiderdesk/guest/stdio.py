"""A socket over standard input and output, which is all that a container engine passes on.

As a program, it runs its arguments on such a socket.
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable

_CHUNK = 1 << 20


def channel() -> socket.socket:
    """A socket that stands for both. It closes when standard input does."""
    ours, theirs = socket.socketpair()
    source, sink = open(os.dup(0), "rb", buffering=0), open(os.dup(1), "wb")  # noqa: SIM115 - open until the end
    # From here on, a stray print goes to the log, and no child holds the channel.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(data: bytes) -> None:
        sink.write(data)
        sink.flush()

    def copy(read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
        with contextlib.suppress(OSError):
            while data := read(_CHUNK):
                write(data)
        theirs.shutdown(socket.SHUT_RDWR)

    for ends in ((source.read, theirs.sendall), (theirs.recv, send)):
        threading.Thread(target=copy, args=ends, daemon=True).start()
    return ours


if __name__ == "__main__":
    with channel() as stream:
        sys.exit(subprocess.call(sys.argv[1:], stdin=stream.fileno(), stdout=stream.fileno()))
