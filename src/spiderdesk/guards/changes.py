"""The differences between two snapshots, and the patterns that name them."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, Literal

from spiderdesk.checks.values import same_value, shown

Item = tuple[str, ...]
"""The parts of a name such as `postgres/shop/public.orders/rows`."""


@dataclass(frozen=True)
class Change:
    item: Item
    kind: Literal["added", "removed", "changed"]
    detail: str = ""
    harmless: bool = False
    """Whether it is an addition that leaves all else as it was, such as a new file."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Change":
        return cls(**{**stored, "item": tuple(stored["item"])})

    def under(self, *parent: str) -> "Change":
        return replace(self, item=(*parent, *self.item))

    def __str__(self) -> str:
        return f"{'/'.join(self.item)} was {self.kind}" + (f" ({self.detail})" if self.detail else "")


def differences(before: object, after: object, may_add: Sequence[str] = (), item: Item = ()) -> Iterator[Change]:
    """Mappings are compared key by key, and all else whole. What `may_add` matches exactly is a harmless addition."""
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        for key, value in before.items():
            if key in after:
                yield from differences(value, after[key], may_add, (*item, str(key)))
            else:
                yield Change((*item, str(key)), "removed")
        for key, value in after.items():
            if key not in before:
                new = (*item, str(key))
                harmless = names(may_add, new)
                yield Change(new, "added", "" if harmless else shown(value), harmless)
    elif before != after and not same_value(after, before):
        yield Change(item, "changed", f"from {shown(before)} to {shown(after)}")


def digest(value: object) -> str:
    """Stands for a long value in a snapshot."""
    return hashlib.sha256(value if isinstance(value, bytes) else ascii(value).encode()).hexdigest()[:16]


def covers(patterns: Iterable[str], item: Item) -> bool:
    """Whether a pattern matches the item or one that it lies in. `*` is within one part, and `**` is any parts."""
    return any(_matches(pattern.rstrip("/").split("/"), item, whole=False) for pattern in patterns)


def names(patterns: Iterable[str], item: Item) -> bool:
    """Whether a pattern matches the item itself."""
    return any(_matches(pattern.split("/"), item, whole=True) for pattern in patterns)


def _matches(pattern: Sequence[str], item: Item, whole: bool) -> bool:
    if not pattern:
        return not (whole and item)
    if pattern[0] == "**":
        return any(_matches(pattern[1:], item[start:], whole) for start in range(len(item) + 1))
    # A name may have brackets or a star of its own.
    fits = bool(item) and (item[0] == pattern[0] or fnmatchcase(item[0], pattern[0]))
    return fits and _matches(pattern[1:], item[1:], whole)
