"""Which of the host's files go into a guest when a folder is copied, and the archive that takes them there."""

import io
import os
import tarfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from spiderdesk.errors import UsageError

MAX_BYTES, MAX_FILES = 200 << 20, 20_000
# A repository's history and dbt's build folders can hold the answer, and .env holds passwords.
LEFT_BEHIND = (
    *(".git", ".env", ".env.*", ".venv", "node_modules", "__pycache__", ".ipynb_checkpoints"),
    *(".DS_Store", "Thumbs.db", "~$*", ".~lock.*#"),
)
_MADE_BY_DBT = ("target", "logs")


def listed(source: str | os.PathLike[str], skip: Sequence[str] = ()) -> dict[str, Path]:
    """A file, or a folder and all that is copied with it. Each is named as from `source`, which is `.`."""
    root, found, size = Path(source).resolve(), dict[str, Path](), 0
    if not root.exists():
        raise UsageError(f"there is no file or folder {source}")
    for path in _walk(root, [*LEFT_BEHIND, *skip]):
        if path.is_symlink() and (path.readlink().is_absolute() or not path.resolve().is_relative_to(root)):
            raise UsageError(f"{path} is a link that leads out of {source}; copy what it leads to, or skip it")
        if not (path.is_symlink() or path.is_dir() or path.is_file()):
            raise UsageError(f"{path} is a pipe, socket or device, and cannot be copied; skip it")
        found[path.relative_to(root).as_posix()], size = path, size + path.lstat().st_size
        if size > MAX_BYTES or len(found) > MAX_FILES:
            raise UsageError(f"{source} is over the limit of {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files; skip some")
    return found


def archive(files: dict[str, Path], name: str) -> bytes:
    """In it, the source is called `name`. The user may change every file, whatever its mode on the host."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for relative, path in files.items():
            tar.add(path, os.path.normpath(f"{name}/{relative}"), recursive=False, filter=_as_the_users)
    return packed.getvalue()


def _walk(path: Path, skip: Sequence[str]) -> Iterator[Path]:
    yield path
    if path.is_dir() and not path.is_symlink():
        skipped = [*skip, *_MADE_BY_DBT * (path / "dbt_project.yml").exists()]
        for each in sorted(path.iterdir()):
            if not any(fnmatchcase(each.name, pattern) for pattern in skipped):
                yield from _walk(each, skip)


def _as_the_users(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.mode = 0o755 if entry.isdir() or entry.mode & 0o100 else 0o644
    return entry
