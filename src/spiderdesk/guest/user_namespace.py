"""Moves PID 1 into a user namespace of its own, since Docker makes none.

Without one, the guest's root would be the host's. And the kernel counts a user's processes in each namespace apart, so
all desktops would share one limit.
"""

import ctypes
import os
import struct
from pathlib import Path

_CLONE_NEWUSER, _PR_SET_DUMPABLE, _PR_CAPBSET_DROP, _CAPABILITY_VERSION = 0x10000000, 4, 24, 0x20080522
# Mapping the container's root needs it, and the guest does not.
_SETFCAP = 31
_IDS = 65536
# No layer gives these an owner, so they belong to the container's root.
_ENGINES_OWN = ("/", "/home", "/run", "/tmp", "/var/tmp", "/dev/shm")


def enter(first_id: int) -> None:
    """Before any thread starts. `first_id` is the container's id that becomes the guest's root."""
    libc = ctypes.CDLL(None, use_errno=True)
    kept = int(Path("/proc/self/status").read_text().partition("CapBnd:")[2].split()[0], 16) & ~(1 << _SETFCAP)
    for folder in _ENGINES_OWN:
        os.chown(folder, first_id, first_id)
    entered, tell = os.pipe()
    # Only a process that stays outside may write the maps.
    if not (mapper := os.fork()):
        os.close(tell)
        _map_ids(entered, first_id)
    failed = libc.unshare(_CLONE_NEWUSER)
    for end in (entered, tell):
        os.close(end)
    if os.waitpid(mapper, 0)[1] or failed:
        raise SystemExit("the guest could not make a user namespace; the host must allow them")
    os.setgroups([])
    os.setresgid(0, 0, 0)
    os.setresuid(0, 0, 0)
    # A change of id leaves its own files in /proc to the container's root.
    libc.prctl(_PR_SET_DUMPABLE, ctypes.c_ulong(1))
    # A new namespace comes with every capability.
    for capability in range(64):
        if not kept >> capability & 1:
            libc.prctl(_PR_CAPBSET_DROP, ctypes.c_ulong(capability))
    if libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, 0, 0, 0, 0)):
        raise SystemExit("the guest could not give up its capabilities")


def _map_ids(entered: int, first_id: int) -> None:
    status = 1
    try:
        os.read(entered, 1)
        for table in ("uid_map", "gid_map"):
            # A range may not span two of the container's own.
            ranges = map(str.split, Path("/proc/self", table).read_text().splitlines())
            same = "".join(f"{first} {first} {count}\n" for first, _, count in ranges)
            Path("/proc/1", table).write_text(f"0 {first_id} {_IDS}\n" if first_id else same)
        status = 0
    finally:
        os._exit(status)
