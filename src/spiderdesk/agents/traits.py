"""What an agent's class says about itself, so that nothing need know it by name."""

from collections.abc import Callable
from dataclasses import dataclass

from spiderdesk import registry
from spiderdesk.actions.types import TRACKS
from spiderdesk.agents.options import AgentOptions, ObservationKind


@dataclass(frozen=True)
class Traits:
    """An agent's class may have one as its attribute `traits`."""

    thinks: bool = True
    """Whether its desktop is idle for most of the time, so that more episodes can share a core."""
    drives: bool = False
    """Whether it is a `Driver`, which takes its turns itself, and has no `act`."""
    uses_python: bool = True
    tracks: tuple[str, ...] = TRACKS
    observation: ObservationKind = "som"
    """Its default."""
    needs_elements: bool = False
    """Whatever the observation's kind."""
    uses_computer_tool: bool = False
    """Whether its prompt has a computer tool and all its replies, and drops only screenshots. Estimates use this."""
    ignores: tuple[str, ...] = ()
    """Options that are refused, although it takes `options`."""
    check: Callable[[AgentOptions], object] = lambda _: None
    """Raises UsageError for options that it cannot work with, before any desktop starts."""


def traits_of(agent: str) -> Traits:
    """The usual ones for an agent that is no class of ours to make, such as an MCP client."""
    is_class = agent in registry.AGENTS or ":" in agent
    traits = getattr(registry.resolve("agent", agent, registry.AGENTS), "traits", None) if is_class else None
    return traits if isinstance(traits, Traits) else Traits()
