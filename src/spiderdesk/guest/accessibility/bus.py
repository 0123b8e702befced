"""Just enough D-Bus for AT-SPI, with whole batches of calls in flight at once.

A screen takes thousands of tiny calls, and a general library spends more time marshalling them than the application
spends answering.
"""

import os
import socket
import struct
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spiderdesk.guest import clock

_FIXED = struct.Struct("<4BIII")
_UINT = struct.Struct("<I")
_METHOD_CALL, _METHOD_RETURN, _ERROR, _SIGNAL = 1, 2, 3, 4
_INTERFACE, _MEMBER, _DESTINATION, _SIGNATURE = 2, 3, 6, 8
_CALL = bytes((ord("l"), _METHOD_CALL, 0, 1))
_SIZES = struct.Struct("<III")
_PATH_FIELD = b"\x01\x01o\x00"
_SENDER_FIELD = b"\x07\x01s\x00"
_REPLY_SERIAL = b"\x05\x01u\x00"
_MAX_MESSAGE_BYTES = 32 << 20
_SILENCE_SECONDS = 3
_WORTH_A_PAUSE, _SECONDS_A_REPLY, _LONGEST_PAUSE = 8, 12e-6, 1e-3


class Unresponsive(Exception):
    """The peer hung, left or talked nonsense. The connection is of no further use."""


def string(text: str) -> bytes:
    encoded = text.encode()
    return _UINT.pack(len(encoded)) + encoded + b"\0"


def padded(data: bytes, boundary: int) -> bytes:
    return data + bytes(-len(data) % boundary)


def read_string(body: bytes, offset: int = 0) -> tuple[str, int]:
    """The string at the next 4-byte boundary, and the offset after it."""
    start = offset + -offset % 4 + 4
    end = start + _UINT.unpack_from(body, start - 4)[0]
    return body[start:end].decode(errors="replace"), end + 1


def _field(code: int, kind: bytes, value: bytes) -> bytes:
    return bytes((code, 1)) + kind + b"\0" + value


class Method:
    """A method, with the function that reads its reply's body."""

    def __init__(self, interface: str, member: str, signature: str, read: Callable[[bytes], Any], body: bytes = b""):
        self.read = read
        self.body = body
        self.fields = padded(_field(_INTERFACE, b"s", string(interface)), 8)
        if signature:
            self.fields += padded(_field(_SIGNATURE, b"g", bytes([len(signature)]) + signature.encode() + b"\0"), 8)
        self.fields += _field(_MEMBER, b"s", string(member))
        self.size = len(self.fields)
        self.fields = padded(self.fields, 8)


Call = tuple[str, Method, bytes]
"""An object's path, the method, and the marshalled arguments."""

_HELLO = Method("org.freedesktop.DBus", "Hello", "", read_string)


class Connection:
    """A connection to a bus or, with no `through_bus`, straight to an application. Calls end by `deadline`."""

    def __init__(self, address: str, deadline: float, through_bus: bool = False) -> None:
        self.deadline = deadline
        self.signals: list[tuple[str, str]] = []
        """The sender and the object's path of each signal that a bus has sent among the replies."""
        self._through_bus = through_bus
        self._serial = 0
        self._received = b""
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(_SILENCE_SECONDS)
            self._socket.connect(address.removeprefix("unix:path=").split(",")[0])
            self._socket.sendall(b"\0AUTH EXTERNAL " + str(os.geteuid()).encode().hex().encode() + b"\r\n")
            self._await_peer(to_write=False)
            if not self._socket.recv(256).startswith(b"OK"):
                raise ConnectionRefusedError
            self._socket.sendall(b"BEGIN\r\n")
            self._socket.setblocking(False)
        except (OSError, ValueError) as error:
            raise Unresponsive from error
        if through_bus:
            self.ask("/org/freedesktop/DBus", _HELLO, destination="org.freedesktop.DBus")

    def ask(self, path: str, method: Method, body: bytes | None = None, destination: str = "") -> Any:
        return self.batch([(path, method, method.body if body is None else body)], destination)[0]

    def each(self, paths: Iterable[str], method: Method) -> list[Any]:
        return self.batch([(path, method, method.body) for path in paths])

    def batch(self, calls: Sequence[Call], destination: str = "") -> list[Any]:
        """Each call's answer, or None where it gave an error, as it does for an object that has gone."""
        first = self._serial + 1
        prefix = padded(_field(_DESTINATION, b"s", string(destination)), 8) if destination else b""
        messages: list[bytes] = []
        last_path, head = None, b""
        for serial, (path, method, body) in enumerate(calls, first):
            if path is not last_path:
                last_path, head = path, prefix + padded(_PATH_FIELD + string(path), 8)
            sizes = _SIZES.pack(len(body), serial, len(head) + method.size)
            messages += (_CALL, sizes, head, method.fields, body)
        self._serial += len(calls)
        try:
            bodies = self._exchange(memoryview(b"".join(messages)), first, len(calls))
            return [None if body is None else call[1].read(body) for call, body in zip(calls, bodies, strict=True)]
        except (OSError, ValueError, struct.error) as error:
            raise Unresponsive from error

    def _exchange(self, outgoing: memoryview, first: int, count: int) -> list[bytes | None]:
        bodies: list[bytes | None] = [None] * count
        awaited, unsent = count, len(outgoing)
        while awaited:
            # Waking for each reply would cost both sides more than the reply does.
            if awaited > _WORTH_A_PAUSE and len(outgoing) != unsent:
                time.sleep(min(awaited * _SECONDS_A_REPLY, _LONGEST_PAUSE))
            readable, writable = self._await_peer(to_write=bool(outgoing))
            if writable:
                outgoing = outgoing[self._socket.send(outgoing) :]
            if readable:
                for serial, body in self._replies():
                    if first <= serial < first + count:
                        bodies[serial - first] = body
                        awaited -= 1
        return bodies

    def _replies(self) -> list[tuple[int, bytes | None]]:
        chunk = self._socket.recv(1 << 20)
        if not chunk:
            raise ConnectionResetError
        data, start, replies = self._received + chunk, 0, []
        while len(data) - start >= _FIXED.size:
            _, kind, _, _, body_size, _, fields_size = _FIXED.unpack_from(data, start)
            if body_size + fields_size > _MAX_MESSAGE_BYTES:
                raise ValueError("an oversized message")
            body_start = start + _FIXED.size + fields_size + -fields_size % 8
            end = body_start + body_size
            if end > len(data):
                break
            if kind in (_METHOD_RETURN, _ERROR):
                serial = _UINT.unpack_from(data, data.index(_REPLY_SERIAL, start + _FIXED.size, body_start) + 4)[0]
                replies.append((serial, data[body_start:end] if kind == _METHOD_RETURN else None))
            elif kind == _SIGNAL and self._through_bus:
                fields = data[start + _FIXED.size : body_start]
                sender, path = (read_string(fields, fields.index(code) + 4)[0] for code in (_SENDER_FIELD, _PATH_FIELD))
                self.signals.append((sender, path))
            start = end
        self._received = data[start:]
        return replies

    def _await_peer(self, to_write: bool) -> tuple[list[Any], list[Any]]:
        """By the guest's clock, so that an application which waits for a processor is not taken to have hung."""
        now = clock.now()
        deadline = min(self.deadline, now + _SILENCE_SECONDS)
        if now > deadline or not any(ready := clock.select([self._socket], [self._socket] * to_write, deadline)):
            raise TimeoutError
        return ready
