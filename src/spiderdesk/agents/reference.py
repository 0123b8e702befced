"""The agent that follows a template's reference solution."""

from collections.abc import Sequence
from dataclasses import asdict

from spiderdesk.actions import ActionResult
from spiderdesk.agents.traits import Traits
from spiderdesk.episodes import Reply
from spiderdesk.observation import Observation
from spiderdesk.tasks.reference_policy import ReferencePolicy


class ReferenceAgent:
    # It finds its targets by name, whatever a run shows to models.
    traits = Traits(thinks=False, needs_elements=True)

    def __init__(self, solution: ReferencePolicy) -> None:
        self._policy = solution

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        turn = self._policy.next_turn(observation)
        element = asdict(turn.element) if turn.element else None
        return Reply(turn.actions, turn.sentence, details={"step": turn.step, "element": element})
