"""Which facts a message asks for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from spiderdesk.world.colleagues.fact import Fact
from spiderdesk.world.people import Person


class Answer(NamedTuple):
    by: Person
    text: str
    facts: Sequence[Fact] = ()


def answers(asked: Person, subject: str, text: str, facts: Sequence[Fact]) -> list[Answer]:
    """None if the message asks nothing."""
    if "?" not in text:
        return []
    own, words = [fact for fact in facts if fact.owner == asked], set(re.findall(r"\w{3,}", text.lower()))
    best = max(own, key=lambda fact: len(words & set(f"{fact.topic} {fact.cues}".lower().split())), default=None)
    return [Answer(asked, best.answer, [best])] if best else []
