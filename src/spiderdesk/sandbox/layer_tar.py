"""A layer as an OCI tar, whose owners are the guest's own ids. The same files always give the same bytes.

It is also run as a program, by a process that may handle the guest's files, so it imports nothing of spiderdesk.
"""

import os
import posixpath
import stat
import sys
import tarfile
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import IO, cast

CHUNK = 1 << 20
REFUSED = 3
"""The program's exit status for a tar that is no layer."""

_IDS = 65536
# How OCI and overlayfs each say that a file of a lower layer is deleted, or that a folder hides all below it.
_WHITEOUT, _OPAQUE = ".wh.", ".wh..wh..opq"
_OPAQUE_ATTRIBUTE = "user.overlay.opaque"
_KINDS = {
    stat.S_IFREG: tarfile.REGTYPE,
    stat.S_IFDIR: tarfile.DIRTYPE,
    stat.S_IFLNK: tarfile.SYMTYPE,
    stat.S_IFIFO: tarfile.FIFOTYPE,
}

_Entry = tuple[tarfile.TarInfo, Iterable[bytes]]


class NoLayer(ValueError):
    pass


def pack(folder: str, first_id: int, target: IO[bytes]) -> None:
    """`first_id` is the owner that the guest's root has in `folder`."""
    _write(_walk(folder, "", first_id, {}), target)


def normalise(source: tarfile.TarFile, left_out: Iterable[str], target: IO[bytes]) -> None:
    """Write another program's tar as `pack` would write the same files. A path in `left_out` may end in a slash."""
    _write(_reordered(source, tuple(left_out)), target)


def shift(source: IO[bytes], first_id: int, target: IO[bytes]) -> None:
    """Write the same files with `first_id` added to each owner."""

    def shifted() -> Iterator[_Entry]:
        for entry, content in entries(source):
            owner = (first_id + entry.uid, first_id + entry.gid)
            copy = _entry(entry.name, entry.type, entry.mode, owner, _nanoseconds(entry))
            copy.linkname, copy.size = entry.linkname, entry.size
            yield copy, content

    _write(shifted(), target)


def entries(source: IO[bytes]) -> Iterator[tuple[tarfile.TarInfo, Iterator[bytes]]]:
    """Each entry and its content. None that comes out can reach past the layer's own folder."""
    stream = _Forwards(source)
    kinds = {"": tarfile.DIRTYPE}
    try:
        archive = tarfile.open(fileobj=cast(IO[bytes], stream), mode="r:", encoding="utf-8")  # noqa: SIM115
        for entry in iter(archive.next, None):
            if fault := _fault_of(entry, kinds):
                raise NoLayer(f"its entry {entry.name[:200]!r} {fault}")
            kinds[entry.name] = entry.type
            yield entry, stream.chunks(entry.size if entry.isreg() else 0)
    except (tarfile.TarError, RecursionError) as error:
        raise NoLayer(f"its tar is broken: {error}") from None
    # tarfile takes a broken header for the end, where an engine might read on.
    if stream.last.strip(b"\0") or any(chunk.strip(b"\0") for chunk in _chunks(source)):
        raise NoLayer("its tar goes on after its end")


def unpack(source: IO[bytes], folder: str, first_id: int) -> None:
    os.mkdir(folder, 0o755)
    os.chown(folder, first_id, first_id)
    os.chdir(folder)
    folders = []
    for entry, content in entries(source):
        parent, name = posixpath.split(entry.name)
        if name == _OPAQUE:
            os.setxattr(parent, _OPAQUE_ATTRIBUTE, b"y")
        elif name.startswith(_WHITEOUT):
            os.mknod(posixpath.join(parent, name.removeprefix(_WHITEOUT)), stat.S_IFCHR, 0)
        elif entry.islnk():
            os.link(entry.linkname, entry.name)
        elif entry.isdir():
            os.mkdir(entry.name)
            folders.append(entry)
        else:
            _create(entry, content)
            _describe(entry, first_id)
    # Last, since each file that is made changes its folder's time.
    for entry in folders:
        _describe(entry, first_id)


class _Forwards:
    """A pipe that passes for a file. tarfile's own stream mode is several times slower."""

    def __init__(self, source: IO[bytes]) -> None:
        self._source, self._offset = source, 0
        self.last = b""

    def read(self, size: int) -> bytes:
        if not 0 <= size <= CHUNK:
            raise NoLayer("its tar has a header of over 1 MiB")
        self.last = self._source.read(size)
        self._offset += len(self.last)
        return self.last

    def chunks(self, size: int) -> Iterator[bytes]:
        end = self._offset + size
        while self._offset < end:
            if not self.read(min(end - self._offset, CHUNK)):
                raise NoLayer("its tar is cut short")
            yield self.last

    def tell(self) -> int:
        return self._offset

    def seek(self, offset: int) -> None:
        if offset < self._offset:
            raise NoLayer("its tar has an entry of a negative size")
        for _ in self.chunks(offset - self._offset):
            pass


def _fault_of(entry: tarfile.TarInfo, earlier: dict[str, bytes]) -> str:
    parent, name = posixpath.split(entry.name)
    unsafe = {"", ".", ".."}
    if unsafe & {*entry.name.split("/")} or "\0" in entry.name + entry.linkname:
        return "is no plain path inside the layer"
    if entry.name in earlier:
        return "comes twice"
    if earlier.get(parent) != tarfile.DIRTYPE:
        return "is in no folder of the layer"
    if entry.type not in (*_KINDS.values(), tarfile.LNKTYPE) or entry.issparse() or (entry.size and not entry.isreg()):
        return "is a device, or another kind of file that no layer has"
    if entry.name == _OPAQUE or (name.startswith(_WHITEOUT) and (not entry.isreg() or name[4:] in unsafe)):
        return "deletes what it may not"
    if entry.islnk() and (earlier.get(entry.linkname) != tarfile.REGTYPE or f"/{_WHITEOUT}" in f"/{entry.linkname}"):
        return "links to no file of the layer"
    if not (0 <= entry.uid < _IDS and 0 <= entry.gid < _IDS):
        return "has an owner that no guest has"
    if any("xattr" in header for header in entry.pax_headers):
        return "has extended attributes"
    return "" if 0 <= entry.mtime < 1 << 33 else "has an impossible time"


def _create(entry: tarfile.TarInfo, content: Iterator[bytes]) -> None:
    if entry.issym():
        os.symlink(entry.linkname, entry.name)
    elif entry.isfifo():
        os.mkfifo(entry.name)
    else:
        with open(entry.name, "xb") as file:
            file.writelines(content)


def _describe(entry: tarfile.TarInfo, first_id: int) -> None:
    os.lchown(entry.name, first_id + entry.uid, first_id + entry.gid)
    if not entry.issym():
        os.chmod(entry.name, stat.S_IMODE(entry.mode))
    os.utime(entry.name, ns=(_nanoseconds(entry),) * 2, follow_symlinks=False)


def _nanoseconds(entry: tarfile.TarInfo) -> int:
    return int(Decimal(entry.pax_headers.get("mtime", entry.mtime)).scaleb(9))


def _entry(name: str, kind: bytes, mode: int, owner: tuple[int, int], nanoseconds: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.type, (entry.uid, entry.gid) = kind, owner
    entry.mode = 0o777 if entry.issym() else stat.S_IMODE(mode)
    entry.mtime, fraction = divmod(max(nanoseconds, 0), 10**9)
    # Fontconfig's cache is void unless its folders keep their times exactly.
    if fraction:
        entry.pax_headers = {"mtime": f"{entry.mtime}.{fraction:09}"}
    return entry


def _mark(name: str) -> _Entry:
    return _entry(name, tarfile.REGTYPE, 0, (0, 0), 0), ()


def _chunks(file: IO[bytes] | None) -> Iterator[bytes]:
    while file and (chunk := file.read(CHUNK)):
        yield chunk


def _walk(top: str, folder: str, first_id: int, first_names: dict[int, str]) -> Iterator[_Entry]:
    found = {each.name: each.stat(follow_symlinks=False) for each in os.scandir(f"{top}/{folder}")}
    deleted = sorted(name for name, status in found.items() if stat.S_ISCHR(status.st_mode) and not status.st_rdev)
    if folder and _OPAQUE_ATTRIBUTE in os.listxattr(f"{top}/{folder}"):
        yield _mark(folder + _OPAQUE)
    yield from (_mark(folder + _WHITEOUT + name) for name in deleted)
    for name, status in sorted(found.items()):
        if name.startswith(_WHITEOUT):
            raise NoLayer(f"/{folder}{name} has a name that OCI keeps for deleted files")
        if not (kind := _KINDS.get(stat.S_IFMT(status.st_mode))):
            continue
        owner = (status.st_uid - first_id, status.st_gid - first_id)
        entry, path = _entry(folder + name, kind, status.st_mode, owner, status.st_mtime_ns), f"{top}/{folder}{name}"
        if entry.issym():
            entry.linkname = os.readlink(path)
        elif entry.isreg() and (first := first_names.setdefault(status.st_ino, entry.name)) != entry.name:
            entry.type, entry.linkname = tarfile.LNKTYPE, first
        if entry.isreg():
            entry.size = status.st_size
            with open(path, "rb") as file:
                yield entry, _chunks(file)
        else:
            yield entry, ()
        if entry.isdir():
            yield from _walk(top, f"{entry.name}/", first_id, first_names)


def _reordered(source: tarfile.TarFile, left_out: tuple[str, ...]) -> Iterator[_Entry]:
    members = {posixpath.normpath(member.name): member for member in source}
    first_names: dict[int, str] = {}

    def place(path: str) -> list[tuple[bool, bool, str]]:
        return [(part != _OPAQUE, not part.startswith(_WHITEOUT), part) for part in path.split("/")]

    for path in sorted(members.keys() - {"."}, key=place):
        if any(path == each or (each.endswith("/") and path.startswith(each)) for each in left_out):
            continue
        member = members[path]
        member = members[posixpath.normpath(member.linkname)] if member.islnk() else member
        if posixpath.basename(path).startswith(_WHITEOUT):
            yield _mark(path)
        elif member.type in _KINDS.values():
            entry = _entry(path, member.type, member.mode, (member.uid, member.gid), _nanoseconds(member))
            entry.linkname = member.linkname
            if entry.isreg() and (first := first_names.setdefault(member.offset, path)) != path:
                entry.type, entry.linkname = tarfile.LNKTYPE, first
            entry.size = member.size if entry.isreg() else 0
            yield entry, _chunks(source.extractfile(member)) if entry.isreg() else ()


def _write(listed: Iterable[_Entry], target: IO[bytes]) -> None:
    for entry, content in listed:
        target.write(entry.tobuf(tarfile.PAX_FORMAT, "utf-8"))
        for chunk in content:
            target.write(chunk)
        target.write(bytes(-entry.size % tarfile.BLOCKSIZE))
    target.write(bytes(2 * tarfile.BLOCKSIZE))


def main(command: str, folder: str = "", first_id: str = "0") -> None:
    with open(0, "rb", buffering=CHUNK) as source, open(1, "wb", buffering=CHUNK) as target:
        if command == "pack":
            pack(folder, int(first_id), target)
        elif command == "unpack":
            unpack(source, folder, int(first_id))
        else:
            for _ in entries(source):
                pass


if __name__ == "__main__":
    os.umask(0o022)
    try:
        main(*sys.argv[1:])
    except (ValueError, ArithmeticError) as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)
    except OSError as error:
        sys.exit(str(error))
