"""Follows the reference solution and, at each of its clicks, asks another agent where it would click."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from spiderdesk.actions import ActionResult, Click, Wait
from spiderdesk.actions.aim import first_aim
from spiderdesk.agents.interface import Agent
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.reference import ReferenceAgent
from spiderdesk.episodes import Reply
from spiderdesk.observation import Box, Observation


class GroundingProbe:
    """Each question goes to a new agent, whose instruction is the step's sentence. Its answer is never carried out."""

    def __init__(self, reference: ReferenceAgent, options: AgentOptions, make_agent: Callable[[], Agent]) -> None:
        self._reference = reference
        self._kind = options.observation
        self._make_agent = make_agent
        self._begun: set[int] = set()

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        reply = self._reference.act(instruction, observation, results)
        step, element = reply.details["step"], reply.details["element"]
        if step in self._begun or isinstance(reply.actions[0], Wait):
            return reply
        self._begun.add(step)
        if not element or [type(action) for action in reply.actions] != [Click]:
            return reply
        answer, shown = self._ask(reply.text, observation)
        point = first_aim(answer.actions, [each.box.center for each in shown.elements])
        hit = point is not None and Box(*element["box"]).contains(*point)
        probe = {"hit": hit, "point": point, "reply": answer.text}
        return replace(reply, usage=answer.usage, details={**reply.details, "grounding": probe})

    def _ask(self, sentence: str, seen: Observation) -> tuple[Reply, Observation]:
        if self._kind in ("screenshot", "a11y_tree"):
            seen = replace(seen, elements=[]) if self._kind == "screenshot" else replace(seen, screenshot=b"")
        agent = self._make_agent()
        try:
            return agent.act(sentence, seen, []), seen
        finally:
            with contextlib.suppress(Exception):
                getattr(agent, "close", lambda: None)()
