"""Agents: the interface, and those that come with spiderdesk. See docs/writing-an-agent.md."""

from spiderdesk.agents.interface import Agent
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.traits import Traits
from spiderdesk.episodes import Reply, Usage

__all__ = ["Agent", "AgentOptions", "Reply", "Traits", "Usage"]
