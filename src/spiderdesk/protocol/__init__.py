"""The wire between the host and the guest. This file runs on both sides, so it uses the standard library alone.

A message is two big-endian 32-bit lengths, a JSON object, and a blob of bytes. A request's object has `op` and that
operation's arguments. A reply's has the results, or `error` (with `errno`, where the system gave one).
"""

import json
import socket
import struct
import time
from typing import Any, NamedTuple

HOME = "/home/user"

MAX_FIELDS_BYTES = 16 << 20
MAX_FILE_BYTES = 256 << 20
MAX_OUTPUT_BYTES = 16 << 20
SHELL_OUTPUT_BYTES = 16_000
# The longest that one request to the screen may take, beyond any `timeout` of its own.
SCREEN_SECONDS = 40
# The longest that one action may spend on keys and clicks, and on waiting for applications to take them in.
INPUT_SECONDS = 240
# Limits are in the guest's time, which leaves out waiting for a processor. It never runs more than this much slower.
MOST_SLOWDOWN = 20
# A page's elements can follow its pixels by a third of a second, and more on a busy host.
TREE_LAG_SECONDS = 1
# Some effects come on a timer, while nothing is at work. Calc updates its toolbars 0.3 s after the selection changes,
# a submenu opens 0.225 s after the pointer reaches it, and pages put off a search for about as long.
TIMER_SECONDS = 0.35
# How long the screen must be still between two inputs, and after the timers.
STILL_SECONDS = 0.06

_LENGTHS = struct.Struct(">II")


class Message(NamedTuple):
    fields: dict[str, Any]
    blob: bytes = b""


class ProtocolError(Exception):
    """The peer sent something that is no message."""


def send(channel: socket.socket, message: Message, timeout: float | None = None) -> None:
    fields = json.dumps(message.fields, separators=(",", ":")).encode()
    if len(fields) > MAX_FIELDS_BYTES or len(message.blob) > MAX_FILE_BYTES:
        raise ValueError(
            f"a message holds at most {MAX_FIELDS_BYTES >> 20} MiB of text and {MAX_FILE_BYTES >> 20} MiB of data"
        )
    channel.settimeout(timeout)
    channel.sendall(_LENGTHS.pack(len(fields), len(message.blob)) + fields)
    if message.blob:
        channel.sendall(message.blob)


def receive(channel: socket.socket, timeout: float | None = None) -> Message:
    """Read one message. Raises EOFError if the peer left, and TimeoutError if all of it takes over `timeout`."""
    deadline = None if timeout is None else time.monotonic() + timeout
    fields_size, blob_size = _LENGTHS.unpack(_read(channel, _LENGTHS.size, deadline))
    if fields_size > MAX_FIELDS_BYTES or blob_size > MAX_FILE_BYTES:
        raise ProtocolError(f"a message of {fields_size} + {blob_size} bytes is over the limit")
    try:
        fields = json.loads(_read(channel, fields_size, deadline))
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"a message is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise ProtocolError("a message is not a JSON object")
    return Message(fields, _read(channel, blob_size, deadline))


def _read(channel: socket.socket, size: int, deadline: float | None) -> bytes:
    view = memoryview(bytearray(size))
    filled = 0
    while filled < size:
        channel.settimeout(None if deadline is None else max(deadline - time.monotonic(), 1e-6))
        count = channel.recv_into(view[filled:])
        if not count:
            raise EOFError("the channel closed")
        filled += count
    return view.tobytes()
