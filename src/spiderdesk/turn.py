"""One turn: the agent's reply, and what came of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from spiderdesk.actions import Action, ActionResult
from spiderdesk.observation import Observation

Ending = Literal["done", "fail", "out_of_turns", "out_of_time"]


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, where the price is known."""
    reasoning_tokens: int = 0
    """Those of `output_tokens` that were spent on reasoning, where the service says."""
    cache_read_tokens: int = 0
    """Those of `input_tokens` that were read from the service's prompt cache."""
    cache_write_tokens: int = 0
    """Those of `input_tokens` that were written to it."""


@dataclass(frozen=True)
class Reply:
    """One turn. All of it is recorded."""

    actions: Sequence[Action]
    text: str = ""
    """The model's raw reply."""
    usage: Usage | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """Anything else worth keeping, as JSON values."""

    @staticmethod
    def of(actions: "Reply | Iterable[Action] | Action") -> "Reply":
        if isinstance(actions, Reply):
            return actions
        listed = [actions] if isinstance(actions, Action | str) else list(actions)
        for each in listed:
            if not isinstance(each, Action):
                raise TypeError(f"{each!r:.80} is not an action; `parse_actions` turns a reply's text into actions")
        return Reply(listed)


@dataclass(frozen=True)
class Turn:
    observation: Observation
    results: list[ActionResult]
    """One for each action. An action's error does not stop those after it."""
    ending: Ending | None = None
    events: list[str] = field(default_factory=list)
    """The notices of what happened after the actions. The screen and the shell show them to the agent."""

    @property
    def done(self) -> bool:
        """Whether the agent has said DONE or FAIL, or has reached a limit."""
        return self.ending is not None
