"""Lists the user's files with their digests, so that the host can tell which have changed."""

import fnmatch
import hashlib
import os
import stat
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spiderdesk.guest.files import as_user, open_regular

_MAX_NEW_ENTRIES = 20_000
"""Beyond this, a new folder is listed without what is in it."""


class Entry(NamedTuple):
    kind: str
    digest: str = ""
    executable: bool = False
    data: bytes | None = None


def read_tree(
    roots: Sequence[str], skip: Sequence[str], known: Mapping[str, str] | None, logs: Sequence[str], limit: int
) -> dict[str, Entry]:
    """Without `known`, each file comes with its content, until there are `limit` bytes.

    With it, only those do whose digest, or whose write-ahead log's, is another now. A new file is only named.
    """
    with as_user():
        found = dict(_walk(roots, skip, known))
        wanted = {path + suffix for path in known or () for suffix in ("", *logs)}
        tree = {path: _entry(path, each.st_mode, known is None or path in wanted) for path, each in found.items()}
        copied = set(tree)
        if known is not None:
            groups = ([path + suffix for suffix in ("", *logs)] for path in known)
            differs = {path for path in wanted if known.get(path) != (tree[path].digest if path in tree else None)}
            copied = {path for group in groups if differs.intersection(group) for path in group}
        sizes = {path: found[path].st_size for path in copied if path in tree and tree[path].kind == "file"}
        for path in sorted(sizes, key=sizes.__getitem__):
            if (limit := limit - sizes[path]) >= 0:
                # A running application may have removed it since.
                with suppress(OSError), open(open_regular(path, os.O_RDONLY), "rb") as file:
                    tree[path] = tree[path]._replace(data=file.read(sizes[path]))
    return tree


def _walk(
    roots: Sequence[str], skip: Sequence[str], known: Mapping[str, str] | None
) -> Iterator[tuple[str, os.stat_result]]:
    """All but folders. The hidden ones at the top of the first root hold programs' settings, and are left out."""
    old = {str(each) for path in known or () for each in (path, *Path(path).parents)}
    waiting, room = deque(roots), _MAX_NEW_ENTRIES
    while waiting:
        path = waiting.popleft()
        try:
            status = os.lstat(path)
            if not stat.S_ISDIR(status.st_mode) or _is_repository(path) or (room <= 0 and path not in old):
                yield path, status
                continue
            names = sorted(os.listdir(path))
        except OSError:
            continue
        for name in names:
            if (path == roots[0] and name.startswith(".")) or any(fnmatch.fnmatch(name, each) for each in skip):
                continue
            if (inner := os.path.join(path, name)) in old or (room := room - 1) >= 0:
                waiting.append(inner)


def _is_repository(path: str) -> bool:
    return path.endswith(".git") and os.path.isfile(f"{path}/HEAD")


def _entry(path: str, mode: int, with_digest: bool) -> Entry:
    if stat.S_ISDIR(mode):
        return Entry("repository" if _is_repository(path) else "folder")
    try:
        if stat.S_ISLNK(mode):
            return Entry("link", hashlib.sha256(os.fsencode(os.readlink(path))).hexdigest())
        with open(open_regular(path, os.O_RDONLY), "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest() if with_digest else ""
    except OSError:
        return Entry("file that cannot be read")
    return Entry("file", digest, bool(mode & stat.S_IXUSR))
