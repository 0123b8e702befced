"""Collects what a process prints."""

import contextlib
import os
import select
import threading

_MARK_BYTES = 64


class Capture:
    """A pipe of which `limit` bytes are kept: all of it, or else its start and its end with a mark between them.

    It is read until every writer has gone, so a program that was left in the background neither blocks nor dies.
    """

    def __init__(self, limit: int) -> None:
        self._source, self.descriptor = os.pipe()
        os.set_blocking(self._source, False)
        self._limit = limit
        self._head, self._tail = bytearray(), bytearray()
        self._size = 0
        self._lock = threading.Lock()
        self._open = True

    def start(self) -> None:
        """Call this once the process has its copy of `descriptor`."""
        os.close(self.descriptor)
        threading.Thread(target=self._drain, daemon=True).start()

    def so_far(self) -> bytes:
        self._take()
        with self._lock:
            return self._kept()

    def drained(self) -> bytes:
        """What has come since the last call."""
        self._take()
        with self._lock:
            kept = self._kept()
            self._head, self._tail, self._size = bytearray(), bytearray(), 0
            return kept

    def _kept(self) -> bytes:
        if self._size <= self._limit:
            return bytes(self._head + self._tail)
        tail = self._tail[_MARK_BYTES:]
        left_out = self._size - len(self._head) - len(tail)
        mark = f"\n[{left_out:,} bytes are left out here]".encode().ljust(_MARK_BYTES - 1)
        return bytes(self._head + mark + b"\n" + tail)

    def _drain(self) -> None:
        poller = select.poll()
        poller.register(self._source, select.POLLIN)
        while self._open:
            poller.poll()
            self._take()
        os.close(self._source)

    def _take(self) -> None:
        with self._lock, contextlib.suppress(BlockingIOError):
            if self._open:
                chunk = os.read(self._source, 1 << 20)
                room = self._limit // 2 - len(self._head)
                self._head += chunk[:room]
                self._tail += chunk[room:]
                del self._tail[: -(self._limit - self._limit // 2)]
                self._size += len(chunk)
                self._open = bool(chunk)
