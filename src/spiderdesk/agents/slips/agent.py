import random
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field
from typing_extensions import TypeAliasType

from spiderdesk.actions import ActionResult, Click, Wait
from spiderdesk.agents.reference import ReferenceAgent, details_of
from spiderdesk.agents.slips.kinds import Situation, Slip, draw_slip
from spiderdesk.episodes import Reply
from spiderdesk.observation import Element, Observation
from spiderdesk.tasks.reference_policy import PlannedTurn, ReferencePolicy, Stuck

# For the slip and its undoing, and for the solution's own waits and scrolls.
_SPARE_TURNS = 2 + 3
_MOST_WAITS = 3
# A bare `Annotated` would lose its bounds on the way from --agent-arg.
_Chance = TypeAliasType("_Chance", Annotated[float, Field(ge=0, le=1)])


class SlippingAgent:
    """`slips` is the chance of one in each turn that offers any, while the episode has turns to spare."""

    traits = ReferenceAgent.traits

    def __init__(self, solution: ReferencePolicy, slips: _Chance = 0.2) -> None:
        self._policy, self._chance = solution, slips
        self._turns = 0
        self._replies: Generator[Reply, Observation, None] | None = None

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        self._turns += 1
        if self._replies:
            return self._replies.send(observation)
        self._replies = self._play(instruction, observation)
        return next(self._replies)

    def _play(self, instruction: str, seen: Observation) -> Generator[Reply, Observation, None]:
        before: list[PlannedTurn] = []
        while True:
            turn = self._policy.next_turn(seen)
            # By the place in the solution, so that a wait on a busy host does not change the later slips.
            chance = random.Random(f"{self._policy.seed} {instruction} {len(before)}")
            is_work = turn.awaited is None and not turn.searching
            wanted = is_work and chance.random() < self._chance and self._has_turns_to_spare()
            if wanted and (slip := draw_slip(Situation(turn, before[-1] if before else None, seen, chance))):
                seen = yield from self._detour(turn, slip, seen)
            else:
                seen = yield Reply(turn.actions, turn.sentence, details=details_of(turn))
            before += [turn] * is_work

    def _has_turns_to_spare(self) -> bool:
        limit = self._policy.turn_limit
        return limit is None or self._turns + _SPARE_TURNS + self._policy.most_turns_left() <= limit

    def _detour(self, turn: PlannedTurn, slip: Slip, first: Observation) -> Generator[Reply, Observation, Observation]:
        """The slip, any turn that undoes it, and the turn that does what was meant."""
        facts = {"kind": slip.kind, "wrong": slip.wrong, "right": slip.right, "hit": slip.hit and asdict(slip.hit)}
        meant = [action.as_json() for action in turn.actions]
        seen = yield Reply(slip.actions, turn.sentence, details=details_of(turn) | {"slip": facts | {"meant": meant}})
        # What was read belongs to the screen before the slip.
        turn = replace(turn, read=[], confirmed=[])

        def reply(stage: str, planned: PlannedTurn) -> Reply:
            return Reply(planned.actions, turn.sentence, details=details_of(planned) | {"recovery": stage})

        if undoing := slip.undo(first, seen):
            seen = yield reply("undo", replace(turn, actions=undoing, element=None))
        if slip.rest is not None:
            return (yield reply("redo", replace(turn, actions=slip.rest, element=None)))
        click, *rest = turn.actions
        assert isinstance(click, Click) and turn.element
        for _ in range(_MOST_WAITS):
            if element := _found_again(turn.element, seen):
                x, y = element.box.center
                return (yield reply("redo", replace(turn, actions=[replace(click, x=x, y=y), *rest], element=element)))
            seen = yield reply("undo", replace(turn, actions=[Wait()], element=None, awaited=turn.element.name))
        raise Stuck(f"step {turn.step} ({turn.sentence}) lost its target after a slip ({slip.kind})")


def _found_again(element: Element, seen: Observation) -> Element | None:
    """The slip may have moved it."""
    alike = [
        each
        for each in seen.elements
        if (each.role, each.name, each.text) == (element.role, element.name, element.text)
    ]
    usable = [each for each in alike if not each.disabled]
    return min(usable, key=lambda each: abs(each.box.x - element.box.x) + abs(each.box.y - element.box.y), default=None)
