"""The agent that does nothing, which no task may pass."""

from collections.abc import Sequence

from spiderdesk.actions import ActionResult, Done
from spiderdesk.agents.traits import Traits
from spiderdesk.episodes import Reply
from spiderdesk.observation import Observation


class NoopAgent:
    traits = Traits(thinks=False)

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        return Reply([Done()], "DONE")
