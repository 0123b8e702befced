"""A layer's content: its digest, and the ways between a folder and a gzipped tar."""

import contextlib
import fcntl
import hashlib
import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from isal import igzip, igzip_lib

from spiderdesk.errors import HostError
from spiderdesk.sandbox import host, layer_tar
from spiderdesk.sandbox.layer_tar import CHUNK, NoLayer

DIGEST = r"sha256:[0-9a-f]{64}"

_gzip_file: Callable[..., IO[bytes]] = cast(Any, igzip.GzipFile)


class Measure(NamedTuple):
    digest: str
    size: int


class Checked(io.RawIOBase):
    """Reads what `source` gives, and raises unless that is exactly what was `expected`."""

    def __init__(self, source: IO[bytes], expected: Measure) -> None:
        self._source, self._expected = source, expected
        self._hash, self._size = hashlib.sha256(), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._source.read(len(buffer))
        self._hash.update(chunk)
        self._size += len(chunk)
        if self._size > self._expected.size:
            raise NoLayer(f"it is larger than its stated {self._expected.size:,} bytes")
        if not chunk and (f"sha256:{self._hash.hexdigest()}", self._size) != self._expected:
            raise NoLayer(f"it does not match its digest {self._expected.digest[:19]}")
        buffer[: len(chunk)] = chunk
        return len(chunk)


def checked(source: IO[bytes], expected: Measure) -> IO[bytes]:
    return io.BufferedReader(Checked(source, expected), CHUNK)


def measure(source: IO[bytes], copy: IO[bytes] | None = None) -> Measure:
    digest, size = hashlib.sha256(), 0
    while chunk := source.read(CHUNK):
        digest.update(chunk)
        size += len(chunk)
        if copy:
            copy.write(chunk)
    return Measure(f"sha256:{digest.hexdigest()}", size)


def compress(tar: IO[bytes], target: Path) -> Measure:
    """Returns the measure of the tar, which is the layer's."""
    with open(target, "wb") as file, _gzip_file("", "wb", fileobj=file, mtime=0) as compressed:
        return measure(tar, compressed)


@contextlib.contextmanager
def decompressed(blob: IO[bytes], expected: Measure) -> Iterator[IO[bytes]]:
    try:
        with _gzip_file(fileobj=blob, mode="rb") as tar:
            yield checked(tar, expected)
    except (igzip.BadGzipFile, cast(type[Exception], igzip_lib.IsalError), EOFError) as error:
        raise NoLayer(f"its compressed data is broken ({error})") from None


@contextlib.contextmanager
def tar_of(folder: Path) -> Iterator[IO[bytes]]:
    with _program("pack", folder) as pipe:
        yield pipe


def unpack(tar: IO[bytes], folder: Path | None) -> None:
    """With no `folder`, it only refuses what it would not unpack."""
    with _program("unpack" if folder else "check", folder) as pipe:
        shutil.copyfileobj(tar, pipe, CHUNK)


@contextlib.contextmanager
def _program(command: str, folder: Path | None) -> Iterator[IO[bytes]]:
    words = [sys.executable, "-I", "-S", "-X", "utf8", layer_tar.__file__, command]
    words = host.privileged(*words, str(folder), str(host.guest_root_id())) if folder else words
    ends = (subprocess.DEVNULL, subprocess.PIPE) if command == "pack" else (subprocess.PIPE, subprocess.DEVNULL)
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(words, env=host.python_environment(), stdin=ends[0], stdout=ends[1], stderr=log)
        pipe = cast(IO[bytes], process.stdin or process.stdout)
        with contextlib.suppress(PermissionError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, CHUNK)
        try:
            # It has then ended, and says why.
            with contextlib.suppress(BrokenPipeError), pipe:
                yield pipe
        finally:
            process.wait()
        if process.returncode:
            log.seek(0)
            why = log.read().decode(errors="replace").strip()[-400:]
            raise (
                NoLayer(why)
                if process.returncode == layer_tar.REFUSED
                else HostError(f"cannot {command} a layer: {why}")
            )
