"""The tasks and settings that a server offers, and the order that a client's request amounts to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from spiderdesk import registry
from spiderdesk.agents.options import AgentOptions
from spiderdesk.episodes import EpisodeSpec
from spiderdesk.episodes.plan import Plan
from spiderdesk.episodes.spec import EpisodeOptions, usage_error
from spiderdesk.errors import UsageError
from spiderdesk.runs.settings import Settings
from spiderdesk.serve.sessions.bodies import Wanted
from spiderdesk.tasks import Task
from spiderdesk.tasks.sets import set_named
from spiderdesk.tasks.suite import Suite

_VIEW = ("observation", "action_space", "table_tokens")
# The spec's other fields name code to import, a network or a share of the machine, so they are the server's to set.
_CLIENTS_MAY_SET = (
    *EpisodeOptions.model_fields,
    *("instruction", "max_steps", "allow_python", "elements", "action_timeout"),
    *_VIEW,
)
_EPISODE_SECONDS = Settings.model_fields["episode_timeout"].default


@dataclass(frozen=True)
class Order:
    """An episode, and how it is shown. Equal orders can stand in for each other."""

    spec: EpisodeSpec
    view: AgentOptions
    memory_mb: int = field(default=0, compare=False)


class Offer:
    """`usual` has the settings of a client that gives none. Its methods load templates, so they block.

    `turns` has a set's turn limits, by id.
    """

    def __init__(
        self,
        suite: str | None,
        task_ids: Sequence[str],
        usual: Mapping[str, Any],
        network: bool = False,
        turns: Mapping[str, int] | None = None,
    ) -> None:
        self.suite, self.task_ids = Suite(suite), list(task_ids)
        self._usual, self._turns = usual, turns or {}
        self._own = {"suite": suite and str(self.suite.folder), "network": network}
        self.usual_order = self._order(self.task_ids[0], 0, {})

    def order(self, wanted: Wanted) -> tuple[Order, Task]:
        """What cannot work is refused here, before it waits for a desktop."""
        if wanted.task not in self.task_ids:
            raise registry.unknown("task on this server named", wanted.task, self.task_ids)
        order = self._order(wanted.task, wanted.seed, wanted.model_extra or {})
        task = self.suite.load(wanted.task, wanted.seed)
        Plan(task, order.spec)
        if obstacle := task.make_grader().obstacle():
            raise UsageError(f"{task.id} cannot run: {obstacle}")
        return Order(order.spec, order.view, task.expected_memory_mb()), task

    def available(self, track: str | None) -> list[str]:
        """In `track`, or else in the server's."""
        spec = self._order(self.task_ids[0], 0, {"track": track} if track else {}).spec
        return [each for each in self.task_ids if not self.suite.load(each).obstacle(spec.network, spec.track)]

    def _order(self, task: str, seed: int, given: Mapping[str, Any]) -> Order:
        if unknown := sorted(given.keys() - set(_CLIENTS_MAY_SET)):
            if unknown[0] in EpisodeSpec.model_fields:
                raise UsageError(f"`{unknown[0]}` is not for a client to set")
            raise registry.unknown("setting", unknown[0][:80], _CLIENTS_MAY_SET)
        limits = {"max_steps": self._turns.get(task, "task"), "episode_timeout": _EPISODE_SECONDS}
        settings = {**limits, **self._usual, **given}
        try:
            view = AgentOptions(**{name: settings.pop(name) for name in _VIEW if name in settings})
        except ValidationError as error:
            raise usage_error(error) from None
        implied = {"allow_python": view.action_space == "pyautogui", "elements": view.observation != "screenshot"}
        spec = EpisodeSpec(task=task, seed=seed, **implied | settings | self._own)
        shown = {} if spec.elements else {"observation": "screenshot"}
        return Order(spec, view.model_copy(update=spec.episode_options() | shown))


def offer_of(
    suite: Path | None, globs: Sequence[str], set_name: str | None, network: bool, usual: Mapping[str, Any]
) -> Offer:
    """A set gives its tasks, and the track, screen and turn limits that are not given. Clients choose the seeds."""
    templates, turns = Suite(suite), {}
    if set_name:
        named = set_named(set_name, templates.folder)
        usual = {**named.model_dump(include={"track", "screen"}, exclude_none=True), **usual}
        turns = {task_id: member.turns for task_id, member in named.templates.items()}
    return Offer(str(suite) if suite else None, templates.select(globs, set_name), usual, network, turns)
