"""Counts and lists as a message says them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """As "1 episode" and "1,200 episodes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int) -> str:
    """As "a, b and 3 more"."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
