"""Reads and writes files for the host, with the user's rights, so that no link can lead to a server's files."""

import ctypes
import errno
import fnmatch
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spiderdesk.guest.users import USER

_MAX_FOLDER_ENTRIES = 10_000
_LINK = "it is a symbolic link, not a file"

_libc = ctypes.CDLL(None)


@contextmanager
def as_user() -> Iterator[None]:
    """These two calls change this thread's file rights alone: the user gains no right to signal PID 1."""
    _libc.setfsgid(USER)
    _libc.setfsuid(USER)
    try:
        yield
    finally:
        _libc.setfsuid(0)
        _libc.setfsgid(0)


def write(path: str, data: bytes) -> None:
    with as_user():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with open(open_regular(path, os.O_WRONLY | os.O_CREAT), "wb") as file:
            file.truncate()
            file.write(data)


def read(path: str, limit: int, follow_links: bool) -> bytes:
    with as_user():
        if not follow_links and os.path.islink(path):
            raise OSError(errno.ELOOP, _LINK)
        return _read(path, limit, limit)


def read_folder(path: str, limit: int, skip: list[str]) -> dict[str, bytes]:
    """A folder's files by relative path. Any link or pipe in it is refused, unless its name matches `skip`."""
    contents: dict[str, bytes] = {}
    room, entries, folders = limit, 0, [path]
    with as_user():
        if os.path.islink(path):
            raise OSError(errno.ELOOP, "it is a symbolic link, not a folder")
        while folders:
            for entry in os.scandir(folders.pop()):
                entries += 1
                if entries > _MAX_FOLDER_ENTRIES:
                    raise OSError(errno.EFBIG, f"it holds over {_MAX_FOLDER_ENTRIES:,} files")
                if any(fnmatch.fnmatch(entry.name, pattern) for pattern in skip):
                    continue
                name = os.path.relpath(entry.path, path)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.is_file(follow_symlinks=False):
                    contents[name] = _read(entry.path, room, limit)
                    room -= len(contents[name])
                else:
                    raise OSError(errno.EINVAL, f"{name} in it is a link, pipe or socket, not a file")
    return contents


def _read(path: str, room: int, limit: int) -> bytes:
    with open(open_regular(path, os.O_RDONLY), "rb") as file:
        # Files in /proc state no size, so the read is bounded too.
        data = b"" if (too_large := os.fstat(file.fileno()).st_size > room) else file.read(room + 1)
        if too_large or len(data) > room:
            raise OSError(errno.EFBIG, f"it is over the limit of {limit / (1 << 20):g} MiB")
        return data


def open_regular(path: str, flags: int) -> int:
    """Opening a pipe would block, and /proc/self is PID 1 here."""
    descriptor = os.open(path, flags | os.O_NONBLOCK | os.O_NOCTTY, 0o644)
    mode = os.fstat(descriptor).st_mode
    if stat.S_ISREG(mode) and not os.readlink(f"/proc/self/fd/{descriptor}").startswith("/proc/1/"):
        return descriptor
    os.close(descriptor)
    if stat.S_ISDIR(mode):
        raise OSError(errno.EISDIR, "it is a folder, not a file")
    raise OSError(errno.EINVAL, "it is a pipe, socket or device, not a file")
