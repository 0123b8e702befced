"""What a run asks of an agent."""

from collections.abc import Sequence
from typing import Protocol

from spiderdesk.actions import ActionResult
from spiderdesk.episodes import Reply
from spiderdesk.observation import Observation


class Agent(Protocol):
    """A run makes one instance for each episode, and calls its `close`, if any, at the end."""

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        """`results` are those of the last turn's actions."""
        ...
