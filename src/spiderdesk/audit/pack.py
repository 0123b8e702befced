"""A pack, format 1: a zip of a run's files under run/, and manifest.json, which has each one's digest."""

import hashlib
import io
import json
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from pydantic import BaseModel, ValidationError

from spiderdesk.audit import contents
from spiderdesk.audit.findings import Finding, fault
from spiderdesk.audit.privacy import Scrubber
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RUN_FILE, RunFolder

FORMAT = 1
MANIFEST = "manifest.json"
MOST_INDEX_BYTES = 128 << 20
"""For the manifest, and for the zip's own directory."""

_ROOT = "run/"
# A pack may unpack to this much, and then to so many times its size.
_FREE_BYTES, _MOST_RATIO = 1 << 30, 100
# zipfile cannot bound what one read of the other methods gives.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# The agent names evidence, and a zip's names are UTF-8.
_ESCAPED = re.compile(r"[%\\\x00-\x1f\udc80-\udcff]")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


class Manifest(BaseModel):
    format: int
    screenshots: bool
    files: dict[str, str]
    """Each one's SHA-256, by its name in the zip."""
    empty_folders: list[str]


class Packed(NamedTuple):
    files: int
    digest: str


def write_pack(run: RunFolder, out: Path, screenshots: bool = True) -> Packed:
    """The same run gives the same bytes. The file appears whole or not at all."""
    if out.exists():
        raise UsageError(f"{out} exists; give --out a new file")
    listed = contents.contents_of(run, screenshots)
    scrubber = Scrubber([run, *map(RunFolder, run.further_runs())])
    empty = list(map(_name_in_zip, listed.empty_folders))
    manifest = Manifest(format=FORMAT, screenshots=screenshots, files={}, empty_folders=empty)
    out.parent.mkdir(parents=True, exist_ok=True)
    draft = out.with_name(f".{out.name}.{os.getpid()}")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            for name in listed.files:
                content = scrubber.clean(name, (run.path / name).read_bytes())
                manifest.files[_name_in_zip(name)] = hashlib.sha256(content).hexdigest()
                _add(archive, _name_in_zip(name), content)
            _add(archive, MANIFEST, manifest.model_dump_json(indent=1).encode())
        _refuse_too_dense(run.path, sum(listed.files.values()), draft.stat().st_size)
        draft.replace(out)
    finally:
        draft.unlink(missing_ok=True)
    return Packed(len(listed.files), digest_of(out))


def digest_of(pack: Path) -> str:
    with open(pack, "rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"


def unpack(pack: Path, into: Path) -> list[Finding]:
    """Writes plain files only, and no screenshot. Returns where the files differ from the manifest."""
    with _opened(pack) as archive:
        manifest = _manifest_of(pack, archive)
        members = [each for each in archive.infolist() if each.filename != MANIFEST and not each.is_dir()]
        paths = {each.filename: _path_in_run(each.filename) for each in members}
        folders = list(map(_path_in_run, manifest.empty_folders))
        for member in members:
            is_plain = stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG)
            if not (is_plain and member.compress_type in _METHODS and contents.is_record(paths[member.filename])):
                raise UsageError(f"{pack} holds {member.filename!r:.200}, which is no plain file of a run")
        if strange := [name for name in manifest.empty_folders if not contents.is_folder(_path_in_run(name))]:
            raise UsageError(f"{pack} lists {strange[0]!r:.200}, which is no folder of a run")
        sizes = {paths[each.filename]: each.file_size for each in members}
        if len(sizes) < len(members) or RUN_FILE not in sizes:
            raise UsageError(f"{pack} is damaged: it has {'a file twice' if RUN_FILE in sizes else f'no {RUN_FILE}'}")
        contents.refuse_too_large(pack, sizes, folders)
        _refuse_too_dense(pack, sum(sizes.values()), pack.stat().st_size)
        contents.require_disk_space(into, sum(size for path, size in sizes.items() if not contents.is_screenshot(path)))
        for folder in {*folders, *map(os.path.dirname, sizes)}:
            os.makedirs(into / folder, exist_ok=True)
        digests = {each.filename: _take(archive, each, paths[each.filename], into) for each in members}
    return list(_differences(manifest.files, digests))


def _differences(listed: dict[str, str], found: dict[str, str]) -> Iterator[Finding]:
    for name in sorted(listed.keys() | found.keys()):
        if name not in found:
            yield fault(name, "the manifest lists it, and the pack lacks it")
        elif listed.get(name) != found[name]:
            yield fault(name, "its digest is not the manifest's" if name in listed else "the manifest does not list it")


def _take(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str, into: Path) -> str:
    content = _read(archive, member)
    if not contents.is_screenshot(path):
        (into / path).write_bytes(content)
    return hashlib.sha256(content).hexdigest()


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """A read with no size would inflate all of a member that understates its own."""
    with archive.open(member) as file:
        return file.read(member.file_size)


def _manifest_of(pack: Path, archive: zipfile.ZipFile) -> Manifest:
    if archive.namelist().count(MANIFEST) != 1:
        raise UsageError(f"{pack} is no pack: it needs one {MANIFEST}, which `spiderdesk pack` writes")
    member = archive.getinfo(MANIFEST)
    if member.file_size > MOST_INDEX_BYTES or member.compress_type not in _METHODS:
        raise UsageError(f"{pack} has a manifest that is not deflated or is over {MOST_INDEX_BYTES >> 20} MiB")
    fields = json.loads(_read(archive, member))
    if isinstance(fields, dict) and isinstance(stated := fields.get("format"), int) and stated > FORMAT:
        raise UsageError(f"{pack} has format {stated}; upgrade spiderdesk to read it")
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{pack} has a damaged manifest: {first['loc']!s:.100}: {first['msg']}") from None


class _Bounded(io.BufferedReader):
    """zipfile reads a zip's directory at once, whatever its size, and makes an object of each entry."""

    most: int | None = MOST_INDEX_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        if size and self.most and size > self.most:
            raise UsageError(f"{self.name} has a directory over the limit of {self.most >> 20} MiB")
        return super().read(size)


@contextmanager
def _opened(pack: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with _Bounded(io.FileIO(pack)) as file, zipfile.ZipFile(file) as archive:
            file.most = None
            yield archive
    except UsageError:
        raise
    except (*_UNREADABLE, OSError) as error:
        raise UsageError(f"{pack} cannot be read as a pack: {error!s:.200}") from None


def _refuse_too_dense(source: Path, unpacked: int, packed: int) -> None:
    if unpacked > _FREE_BYTES + _MOST_RATIO * packed:
        limit = f"{_FREE_BYTES >> 30} GiB and {_MOST_RATIO} times the pack's size"
        raise UsageError(f"{source} unpacks to {unpacked >> 20:,} MiB, which is over the limit of {limit}")


def _add(archive: zipfile.ZipFile, name: str, content: bytes) -> None:
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    archive.writestr(member, content, zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED)


def _name_in_zip(path: str) -> str:
    return _ROOT + _ESCAPED.sub(lambda found: quote(found[0], safe="", errors="surrogateescape"), path)


def _path_in_run(name: str) -> str:
    """Empty for a name outside the run."""
    return unquote(name.removeprefix(_ROOT), errors="surrogateescape") if name.startswith(_ROOT) else ""
