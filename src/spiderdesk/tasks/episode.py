"""One attempt at one task, on a desktop of its own."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spiderdesk.actions import Action, ActionResult, Done, Fail, Python
from spiderdesk.desktop import Desktop
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.sandbox.limits import Limits
from spiderdesk.tasks import grading
from spiderdesk.tasks.course import Course
from spiderdesk.tasks.reference_policy import perform
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import Task
from spiderdesk.tasks.verdict import Verdict

TURN_SECONDS = 600
"""After this long, no more of one turn's actions are begun."""


@dataclass(frozen=True)
class Turn:
    observation: Observation
    results: list[ActionResult]
    """One for each action. An action's error does not stop those after it."""
    done: bool
    """Whether the agent has said DONE or FAIL."""


class Episode:
    """Starts a desktop and sets a task up on it.

    `allow_python=False` refuses free Python actions. `elements=False` skips the accessibility tree, for an agent that
    looks only at screenshots. With `start_at`, the reference solution does that many steps first. `signed_out` puts
    the passwords in the instruction. It and `latency_ms` are as for `Desktop`. `with_apps` adds to the task's own.
    `network` allows outbound network to a task that asks for it.
    """

    _desktop_type = Desktop

    def __init__(
        self,
        task: str | Task,
        *,
        seed: int = 0,
        suite: str | os.PathLike[str] | None = None,
        instruction: str = "abstract",
        allow_python: bool = True,
        elements: bool = True,
        limits: Limits | None = None,
        start_at: int = 0,
        signed_out: bool = False,
        latency_ms: int = 0,
        with_apps: Sequence[str] = (),
        network: bool = False,
    ) -> None:
        self.task = Suite(suite).load(task, seed) if isinstance(task, str) else task
        if obstacle := self.task.obstacle(network):
            raise UsageError(f"{self.task.id} cannot run here: {obstacle}")
        self.course = Course(self.task, instruction, start_at, signed_out)
        self.instruction = self.course.instruction
        self._allow_python = allow_python
        self._elements = elements
        self._ending: Done | Fail | None = None
        self._verdict: Verdict | None = None
        self.desktop = self._desktop_type(
            [*self.task.apps, *with_apps],
            limits=limits,
            signed_out=signed_out,
            latency_ms=latency_ms,
            network=self.task.network,
            secrets=Secrets(self.task.secrets).values,
        )
        try:
            self.task.set_up(self.desktop)
            if self.course.done:
                perform(self.desktop, self.course.done)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.desktop.close()

    def observe(self) -> Observation:
        return self.desktop.observe(elements=self._elements)

    def step(self, actions: Iterable[Action] | Action) -> Turn:
        """Do one turn's actions in order, then look. Marks refer to the observation before the turn."""
        if self._ending or self._verdict:
            raise UsageError("this episode has ended; call finish() for its verdict")
        deadline = self.desktop.clock() + TURN_SECONDS
        late = ActionResult(f"not done, because this turn's actions had taken over {TURN_SECONDS} s")
        each = [actions] if isinstance(actions, Action | str) else actions
        results = [
            self._act(action) if self.desktop.clock() < deadline or isinstance(action, Done | Fail) else late
            for action in each
        ]
        return Turn(self.observe(), results, done=self._ending is not None)

    def check(self) -> Verdict:
        """The verdict if the episode ended now. The agent's processes are only paused, and it can go on."""
        return self._verdict or self._grade(None, final=False)

    def finish(self, evidence: str | os.PathLike[str] | None = None) -> Verdict:
        """Stop the agent's processes and judge the end state. `evidence` names a folder to keep it in."""
        self._verdict = self._verdict or self._grade(evidence, final=True)
        return self._verdict

    def _act(self, action: Action) -> ActionResult:
        if self._ending:
            return ActionResult("not done, because it came after the end of the episode")
        if isinstance(action, Done | Fail):
            self._ending = action
        if isinstance(action, Python) and not self._allow_python:
            return ActionResult("this run does not allow Python actions")
        return self.desktop.act(action)

    def _grade(self, evidence: str | os.PathLike[str] | None, final: bool) -> Verdict:
        with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
            folder = Path(evidence or scratch)
            grading.collect(self.task, self.desktop, folder, isinstance(self._ending, Fail), final)
            return grading.judge(self.task, folder)
