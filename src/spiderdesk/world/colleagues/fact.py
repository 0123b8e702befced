"""Something that one person knows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from spiderdesk.desktop import Desktop
from spiderdesk.world.people import Person


@dataclass(frozen=True, eq=False)
class Fact:
    owner: Person
    topic: str
    """It follows "I know about", as in "how the tills number their receipts". It gives nothing away."""
    cues: str
    """Other words that a question about it may use."""
    answer: str
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    deed: Callable[[Desktop], object] | None = None
    """What its owner does when first asked, such as sending a file again."""
