"""Ways to spoil an end state, which `verify` tries."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from spiderdesk.guards.changes import Item


@dataclass(frozen=True)
class Damage:
    kind: str
    """What is done, such as "the table is dropped". `verify` tries each kind on a few items."""
    item: Item
    applied: Callable[[], AbstractContextManager[object]]
    """Does it on the desktop, and undoes it afterwards."""
    removes: bool = False
    """Whether the item is then missing or empty, which is wrong for a new one that was asked for, too."""
    only_if_kept: bool = False
    """Whether it might be part of right work on an item that may change, as a line added to a file might."""
    undoes: bool = False
    """Whether it takes back the reference's own change, which is damage only if that was asked for."""


@dataclass(frozen=True)
class Edit:
    """Damage within a file. The other fields are as `Damage`'s, and `item` is relative to the file."""

    kind: str
    item: Item
    data: Callable[[], bytes]
    """Gives the damaged file."""
    removes: bool = False
    only_if_kept: bool = False
