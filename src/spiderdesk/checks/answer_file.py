"""Opening a file that an untrusted agent wrote. Whatever is wrong with it is a reason, never a crash or a wait."""

import contextlib
import functools
import os
import stat
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from spiderdesk.checks.comparison import Comparison

MIB = 2**20
MAX_FILE_BYTES = 256 * MIB
MAX_INFLATED_BYTES = 256 * MIB
MAX_ZIP_MEMBERS = 10_000

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)

_Parameters = ParamSpec("_Parameters")


class Unreadable(Exception):
    """An answer cannot be read. The message is the reason that the check gives."""


def judged(compare: Callable[_Parameters, Comparison]) -> Callable[_Parameters, Comparison]:
    """Make a comparison fail, rather than raise, where its answer is `Unreadable`."""

    @functools.wraps(compare)
    def judge(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> Comparison:
        try:
            return compare(*args, **kwargs)
        except Unreadable as fault:
            return Comparison(False, str(fault))

    return judge


def checked_path(path: str | os.PathLike[str]) -> Path:
    """The path of a regular file of at most `MAX_FILE_BYTES`. Links are not followed, and nothing is opened."""
    path = Path(path)
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        raise Unreadable(f"expected the file {path.name}, found that it is missing") from None
    except OSError as fault:
        raise Unreadable(f"expected the file {path.name}, found that it cannot be read: {fault.strerror}") from None
    if not stat.S_ISREG(status.st_mode):
        kinds = {stat.S_IFLNK: "a link", stat.S_IFDIR: "a folder", stat.S_IFIFO: "a pipe", stat.S_IFSOCK: "a socket"}
        found = kinds.get(stat.S_IFMT(status.st_mode), "a device")
        raise Unreadable(f"expected {path.name} to be a regular file, found {found}")
    if status.st_size > MAX_FILE_BYTES:
        raise Unreadable(
            f"expected {path.name} to be within the limit of {MAX_FILE_BYTES // MIB} MiB, "
            f"found {status.st_size:,} bytes"
        )
    if not os.access(path, os.R_OK):
        raise Unreadable(f"expected the file {path.name}, found that it cannot be read: Permission denied")
    return path


def open_zip(path: str | os.PathLike[str]) -> zipfile.ZipFile:
    """An open zip whose members are all intact and inflate to at most `MAX_INFLATED_BYTES`. The caller closes it."""
    path = checked_path(path)
    try:
        archive = zipfile.ZipFile(path)
        try:
            _check_members(archive, path.name)
        except BaseException:
            archive.close()
            raise
    except _ZIP_FAULTS as fault:
        raise Unreadable(f"expected {path.name} to be a zip archive, found it corrupt: {str(fault)[:200]}") from None
    return archive


def _check_members(archive: zipfile.ZipFile, name: str) -> None:
    members = archive.infolist()
    if len(members) > MAX_ZIP_MEMBERS:
        raise Unreadable(f"expected {name} to be within the limit of {MAX_ZIP_MEMBERS:,} parts, found {len(members):,}")
    inflated = sum(member.file_size for member in members)
    if inflated > MAX_INFLATED_BYTES:
        raise Unreadable(
            f"expected {name} to inflate within the limit of {MAX_INFLATED_BYTES // MIB} MiB, found {inflated:,} bytes"
        )
    for member in members:
        # zipfile bounds each step of inflation for these two methods only, and office files use no other.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"expected {name} to be stored or deflated, found another compression method")
    # A member that understates its size fails its checksum here, before a caller reads it in one piece.
    if (damaged := archive.testzip()) is not None:
        raise zipfile.BadZipFile(f"the part {damaged!r} is damaged")


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, less any byte order mark. Line ends are kept."""
    import chardet

    path = checked_path(path)
    try:
        data = path.read_bytes()
    except OSError as fault:
        raise Unreadable(f"expected the file {path.name}, found that it cannot be read: {fault.strerror}") from None
    # chardet would take an accent at the very end for UTF-8 that was cut short, so the text's start follows it.
    found = chardet.detect(data + data[:64], max_bytes=2 * MAX_FILE_BYTES, include_encodings=_ENCODINGS)
    # It names no encoding for text with many control characters, such as a terminal's colours.
    encoding = found["encoding"] or "cp1252"
    with contextlib.suppress(UnicodeDecodeError):
        if "\0" not in (text := data.decode(encoding)):
            return text
    raise Unreadable(f"expected {path.name} to be text in UTF-8, UTF-16 or Windows-1252, found binary data")
