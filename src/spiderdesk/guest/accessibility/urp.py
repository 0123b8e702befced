"""Just enough of URP, LibreOffice's remote protocol, to ask it questions by the guest's clock.

Its own Python bridge has no timeouts, and would start threads in a process that forks.
"""

import socket
import struct
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from spiderdesk.guest import clock

_BLOCK = struct.Struct(">II")
_LONG_HEADER, _REQUEST, _NEW_TYPE, _NEW_OBJECT, _NEW_THREAD = 0x80, 0x40, 0x20, 0x10, 0x08
_IS_EXCEPTION = 0x20
_VOID, _STRING, _LAST_SIMPLE_TYPE, _EXCEPTION, _INTERFACE = 0, 12, 14, 19, 22
_NAME_FOLLOWS = 0x80
_UNCACHED = b"\xff\xff"
_LONG_SIZE = 0xFF
_MAX_BLOCK_BYTES = 32 << 20
_THREAD = b"\x01t" + _UNCACHED
_QUERY_INTERFACE = 0


class Refusal(Exception):
    """LibreOffice raised an exception, hung, left or talked nonsense. The bridge is of no further use."""


class Method(NamedTuple):
    interface: str
    """Below com.sun.star."""
    number: int
    """Its place among the interface's methods, with the inherited ones first. A published interface never changes."""
    read: Callable[["Reply"], Any]


def string(text: str) -> bytes:
    encoded = text.encode()
    size = bytes([len(encoded)]) if len(encoded) < _LONG_SIZE else struct.pack(">BI", _LONG_SIZE, len(encoded))
    return size + encoded


def reference(identifier: str) -> bytes:
    return string(identifier) + _UNCACHED


def _type(name: str, kind: int = _INTERFACE) -> bytes:
    return bytes([kind | _NAME_FOLLOWS]) + _UNCACHED + string(f"com.sun.star.{name}")


class Reply:
    """Reads a message's values in turn. An object is known by its identifier, which is empty for none."""

    def __init__(self, data: bytes, objects: dict[int, str]) -> None:
        self._data, self._at, self._objects = data, 0, objects

    def unpack(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(f">{layout}", self._data, self._at)
        self._at += struct.calcsize(f">{layout}")
        return values

    def size(self) -> int:
        size = self._data[self._at]
        self._at += 1
        return self.unpack("I")[0] if size == _LONG_SIZE else size

    def raw(self) -> bytes:
        size = self.size()
        self._at += size
        return self._data[self._at - size : self._at]

    def string(self) -> str:
        return self.raw().decode(errors="replace")

    def strings(self) -> list[str]:
        return [self.string() for _ in range(self.size())]

    def reference(self) -> str:
        identifier, (place,) = self.string(), self.unpack("H")
        if place == int.from_bytes(_UNCACHED):
            return identifier
        self._objects[place] = identifier or self._objects[place]
        return self._objects[place]

    def type(self) -> int:
        (flags,) = self.unpack("B")
        if flags > _LAST_SIMPLE_TYPE:
            self.unpack("H")
        if flags & _NAME_FOLLOWS:
            self.raw()
        return flags & ~_NAME_FOLLOWS

    def any(self) -> str:
        """One that holds an object, a string or nothing."""
        readers: dict[int, Callable[[], str]] = {_INTERFACE: self.reference, _STRING: self.string, _VOID: str}
        return readers[self.type()]()


class Bridge:
    """Closing it releases every object that it was given."""

    def __init__(self, path: str, deadline: float) -> None:
        self._deadline = deadline
        self._objects: dict[int, str] = {}
        self._known: set[tuple[str, str]] = set()
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.setblocking(False)
            self._socket.connect(path)
            self._decline_properties()
        except (OSError, LookupError, struct.error) as error:
            self._socket.close()
            raise Refusal from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def named(self, name: str) -> str:
        return self._query(name, "uno.XInterface")

    def has(self, identifier: str, interface: str) -> bool:
        """An object must be asked for an interface before that is called, or LibreOffice hangs up."""
        if identifier and (identifier, interface) not in self._known and self._query(identifier, interface):
            self._known.add((identifier, interface))
        return (identifier, interface) in self._known

    def call(self, identifier: str, method: Method, arguments: bytes = b"") -> Any:
        if not self.has(identifier, method.interface):
            raise Refusal
        return self._request(identifier, method, arguments)

    def _query(self, identifier: str, interface: str) -> str:
        return str(self._request(identifier, Method("uno.XInterface", _QUERY_INTERFACE, Reply.any), _type(interface)))

    def _request(self, identifier: str, method: Method, arguments: bytes) -> Any:
        header = bytes((_LONG_HEADER | _REQUEST | _NEW_TYPE | _NEW_OBJECT | _NEW_THREAD, method.number))
        try:
            self._send(header + _type(method.interface) + reference(identifier) + _THREAD + arguments)
            reply = self._receive()
            (flags,) = reply.unpack("B")
            if flags & (_REQUEST | _IS_EXCEPTION):
                raise Refusal
            if flags & _NEW_THREAD:
                reply.raw()
                reply.unpack("H")
            return method.read(reply)
        except (OSError, LookupError, struct.error) as error:
            raise Refusal from error

    def _decline_properties(self) -> None:
        """LibreOffice first proposes to extend the protocol. An exception says that we know only the plain one."""
        proposal = self._receive()
        proposal.unpack("BB")
        proposal.type()
        proposal.reference()
        thread = proposal.raw()
        header = bytes((_LONG_HEADER | _IS_EXCEPTION | _NEW_THREAD, len(thread))) + thread + _UNCACHED
        self._send(header + _type("uno.RuntimeException", _EXCEPTION) + string("") + reference(""))

    def _send(self, message: bytes) -> None:
        left = memoryview(_BLOCK.pack(len(message), 1) + message)
        while left:
            if not clock.select([], [self._socket], self._deadline)[1]:
                raise TimeoutError
            left = left[self._socket.send(left) :]

    def _receive(self) -> Reply:
        size, _ = _BLOCK.unpack(self._read(_BLOCK.size))
        if size > _MAX_BLOCK_BYTES:
            raise Refusal
        return Reply(self._read(size), self._objects)

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not clock.await_readable([self._socket], self._deadline):
                raise TimeoutError
            if not (chunk := self._socket.recv(size - len(data))):
                raise ConnectionResetError
            data += chunk
        return bytes(data)
