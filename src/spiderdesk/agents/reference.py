"""The agent that follows a template's reference solution."""

from collections.abc import Sequence
from dataclasses import asdict

from spiderdesk.actions import ActionResult
from spiderdesk.agents.interface import Reply
from spiderdesk.agents.options import Assignment
from spiderdesk.observation import Observation
from spiderdesk.tasks.reference_policy import ReferencePolicy


class ReferenceAgent:
    def __init__(self, assignment: Assignment) -> None:
        self._policy = ReferencePolicy(assignment.steps or assignment.task.steps(), assignment.task.feasible)

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        turn = self._policy.next_turn(observation)
        element = asdict(turn.element) if turn.element else None
        return Reply(turn.actions, turn.sentence, details={"step": turn.step, "element": element})
