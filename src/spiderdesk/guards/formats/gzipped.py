"""A gzip file is its content, so unpacking it and packing it again is no change."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from spiderdesk.checks.answer_file import MAX_INFLATED_BYTES, Unreadable
from spiderdesk.guards.changes import Change
from spiderdesk.guards.damage import Edit


def changes(before: Path, after: Path) -> Iterator[Change]:
    if _content(before) != _content(after):
        yield Change((), "changed")


def damage(path: Path, original: Path | None) -> Iterator[Edit]:
    content = _content(path)
    yield Edit("half of the packed file is lost", (), lambda: gzip.compress(content[: len(content) // 2]), removes=True)


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            content = file.read(MAX_INFLATED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as fault:
        raise Unreadable(f"expected {path.name} to be gzip, found it corrupt: {fault}") from None
    if len(content) > MAX_INFLATED_BYTES:
        raise Unreadable(f"expected {path.name} to inflate within the limit of {MAX_INFLATED_BYTES >> 20} MiB")
    return content
