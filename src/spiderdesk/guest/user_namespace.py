"""Moves PID 1 into a user namespace of its own, in which every id stays what it was.

The kernel counts a user's processes in each namespace apart. Docker makes none, so all its desktops, and the host's
user of the same id, would share one limit.
"""

import ctypes
import os
import struct
from pathlib import Path

_CLONE_NEWUSER, _PR_CAPBSET_DROP, _CAPABILITY_VERSION = 0x10000000, 24, 0x20080522
# Mapping root needs it, and the guest does not.
_SETFCAP = 31


def enter() -> None:
    """Before any thread starts."""
    libc = ctypes.CDLL(None, use_errno=True)
    kept = int(Path("/proc/self/status").read_text().partition("CapBnd:")[2].split()[0], 16) & ~(1 << _SETFCAP)
    entered, tell = os.pipe()
    # Only a process that stays outside may write the maps.
    if not (mapper := os.fork()):
        os.close(tell)
        _map_ids(entered)
    failed = libc.unshare(_CLONE_NEWUSER)
    for end in (entered, tell):
        os.close(end)
    if os.waitpid(mapper, 0)[1] or failed:
        raise SystemExit("the guest could not make a user namespace; the host must allow them")
    # A new namespace comes with every capability.
    for capability in range(64):
        if not kept >> capability & 1:
            libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability))
    if libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, 0, 0, 0, 0)):
        raise SystemExit("the guest could not give up its capabilities")


def _map_ids(entered: int) -> None:
    status = 1
    try:
        os.read(entered, 1)
        for table in ("uid_map", "gid_map"):
            ranges = map(str.split, Path("/proc/self", table).read_text().splitlines())
            Path("/proc/1", table).write_text("".join(f"{first} {first} {count}\n" for first, _, count in ranges))
        status = 0
    finally:
        os._exit(status)
