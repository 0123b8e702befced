"""The AT-SPI methods and states that we use."""

import struct
from collections.abc import Callable
from functools import partial
from typing import Any

from spiderdesk.guest.accessibility.bus import Method, padded, read_string, string

ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"
REGISTRY = "org.a11y.atspi.Registry"

# Bits of AtspiStateType.
CHECKED, COLLAPSED, EDITABLE, ENABLED, EXPANDABLE, EXPANDED, FOCUSED = (1 << bit for bit in (4, 5, 7, 8, 9, 10, 12))
DEFUNCT, PRESSED, SELECTED, SHOWING, VISIBLE, MANAGES_DESCENDANTS = (1 << bit for bit in (6, 20, 23, 25, 30, 31))
ACTIVE, SINGLE_LINE, READ_ONLY = 1 << 1, 1 << 26, 1 << 43

_LABELLED_BY, _CONTROLLER_FOR = 2, 3
_SCREEN_COORDINATES = struct.pack("<I", 0)


def _references(body: bytes, offset: int = 0) -> tuple[list[tuple[str, str]], int]:
    """An array of (bus name, path), and the offset after it."""
    start = offset + 4 + -(offset + 4) % 8
    position, end = start, start + struct.unpack_from("<I", body, offset)[0]
    references = []
    while position < end:
        name, position = read_string(body, position + -position % 8)
        path, position = read_string(body, position)
        references.append((name, path))
    return references, end


def _path(body: bytes) -> str | None:
    path = read_string(body, read_string(body)[1])[0]
    return None if path == NULL else path


def _related(wanted: int, body: bytes) -> str | None:
    position = 8
    while position < len(body):
        relation = struct.unpack_from("<I", body, position)[0]
        targets, position = _references(body, position + 4)
        if relation == wanted and targets:
            return targets[0][1]
        position += -position % 8
    return None


def _dictionary(body: bytes) -> dict[str, str]:
    position, entries = 8, {}
    while position < len(body):
        key, position = read_string(body, position + -position % 8)
        entries[key], position = read_string(body, position)
    return entries


def _text(body: bytes) -> str:
    return read_string(body)[0]


def _integer(body: bytes, offset: int = 0) -> int:
    return int(struct.unpack_from("<i", body, offset)[0])


def _method(interface: str, member: str, signature: str, read: Callable[[bytes], Any], body: bytes = b"") -> Method:
    return Method(f"org.a11y.atspi.{interface}", member, signature, read, body)


def _property(interface: str, name: str, read: Callable[[bytes], Any]) -> Method:
    """The value comes in a variant, whose one-letter signature takes 4 bytes with its padding."""
    body = padded(string(f"org.a11y.atspi.{interface}"), 4) + string(name)
    return Method("org.freedesktop.DBus.Properties", "Get", "ss", lambda reply: read(reply[4:]), body)


def point(x: int, y: int) -> bytes:
    return struct.pack("<ii", x, y) + _SCREEN_COORDINATES


PROCESS_ID = Method("org.freedesktop.DBus", "GetConnectionUnixProcessID", "s", _integer)
WATCH_ACTIVATIONS = Method(
    "org.freedesktop.DBus", "AddMatch", "s", bytes, string("type='signal',member='StateChanged',arg0='active'")
)
APPLICATIONS = _method("Accessible", "GetChildren", "", lambda body: [name for name, _ in _references(body)[0]])
OWN_BUS = _method("Application", "GetApplicationBusAddress", "", _text)
TOOLKIT = _property("Application", "ToolkitName", _text)

CHILDREN = _method("Accessible", "GetChildren", "", lambda body: [path for _, path in _references(body)[0]])
CHILD_COUNT = _property("Accessible", "ChildCount", _integer)
ROLE = _method("Accessible", "GetRoleName", "", lambda body: _text(body).replace(" ", "-"))
STATES = _method("Accessible", "GetState", "", lambda body: struct.unpack_from("<Q", body, 4)[0])
NAME = _property("Accessible", "Name", _text)
DESCRIPTION = _property("Accessible", "Description", _text)
LABEL = _method("Accessible", "GetRelationSet", "", partial(_related, _LABELLED_BY))
CONTROLLED = _method("Accessible", "GetRelationSet", "", partial(_related, _CONTROLLER_FOR))
ATTRIBUTES = _method("Accessible", "GetAttributes", "", _dictionary)
BOX = _method("Component", "GetExtents", "u", struct.Struct("<4i").unpack, _SCREEN_COORDINATES)
AT_POINT = _method("Component", "GetAccessibleAtPoint", "iiu", _path)
TEXT = _method("Text", "GetText", "ii", _text, struct.pack("<ii", 0, -1))
CHOICE = _method("Selection", "GetSelectedChild", "i", _path, struct.pack("<i", 0))
