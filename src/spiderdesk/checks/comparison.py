"""What every comparison returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """The outcome of one comparison. Where it failed, `reason` says what was expected and what was found."""

    passed: bool
    reason: str
    share: float = 0
    """Where it failed, the share of its many items, such as a table's rows, that were right all the same."""
    quality: float | None = None
    """For graded work, from 0 for a stated naive method to 1 for a bound that no method can pass."""
    wrong_items: tuple[str, ...] = ()
    """A line for each item that is wrong, or for the worst of them."""

    def __bool__(self) -> bool:
        return self.passed
