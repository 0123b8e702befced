"""Draws again until there are enough, and refuses a size that a family cannot fill."""

from collections.abc import Iterator, Sized

from spiderdesk.errors import UsageError

_MISSES = 2000


def tries(found: Sized, count: int, what: str) -> Iterator[None]:
    """One try after another until `found` has grown to `count`, or has stopped growing."""
    misses = 0
    while (before := len(found)) < count:
        yield
        misses = 0 if len(found) > before else misses + 1
        if misses == _MISSES:
            raise UsageError(f"the size asks for {count:,} {what}, but there is room for only {before:,}")
