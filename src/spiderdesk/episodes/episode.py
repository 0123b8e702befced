"""One attempt at one task, on a desktop of its own."""

import math
import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from spiderdesk.actions import Action, ActionResult, Done, Fail, Invalid, Shell, Wait
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.desktop import MOST_WAIT_SECONDS
from spiderdesk.desktop.track import refusal
from spiderdesk.episodes.listener import Listener
from spiderdesk.episodes.plan import Plan, offer_to_shell
from spiderdesk.episodes.spec import EpisodeSpec
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.tasks import Task, Verdict
from spiderdesk.tasks.events import Timeline
from spiderdesk.tasks.reference_policy import play
from spiderdesk.tasks.secrecy import Secrets
from spiderdesk.tasks.suite import Suite
from spiderdesk.turn import Ending, Reply, Turn

TURN_SECONDS = 600
"""After this long, no more of one turn's actions are begun."""
_MOST_TURNS_AHEAD = 200


def spec_of(task: str | Task | EpisodeSpec, **settings: Any) -> EpisodeSpec:
    if isinstance(task, EpisodeSpec):
        return task.changed(**settings)
    named = {"task": task.id, "seed": task.seed} if isinstance(task, Task) else {"task": task}
    return EpisodeSpec(**settings | named)


class Episode:
    """Starts a desktop and sets a task up on it. It keeps the agent to its track, its turn limit and its deadline.

    `task` is an id, a loaded task or a whole `EpisodeSpec`. `settings` are the spec's other fields, such as `seed`,
    `track` and `screen`.
    """

    desktop_type = Desktop

    def __init__(self, task: str | Task | EpisodeSpec, **settings: Any) -> None:
        self.spec = spec = spec_of(task, **settings)
        self.task = task if isinstance(task, Task) else Suite(spec.suite).load(spec.task, spec.seed)
        self.plan = Plan(self.task, spec)
        self.turns, self.turn_limit = 0, self.plan.turn_limit
        self.ending: Ending | None = None
        self.closed = False
        self.grader = self.task.make_grader()
        self._timeline = Timeline(self.task.episode_events())
        self._unprinted: list[str] = []
        self._listeners: list[Listener] = []
        self._evidence: str | os.PathLike[str] | None = None
        self._last: Turn | None = None
        self._deadline = math.inf
        self._verdict: Verdict | None = None
        self.desktop = self.desktop_type(
            [*self.task.apps, *spec.with_apps],
            track=spec.track,
            screen=spec.screen,
            limits=spec.limits or self.task.desktop_limits,
            action_timeout=spec.action_timeout,
            shell_timeout=spec.shell_timeout,
            signed_out=spec.signed_out,
            latency_ms=spec.latency_ms,
            network=self.task.network,
            secrets=Secrets(self.task.secrets).values,
        )
        try:
            self.task.set_up(self.desktop)
            self.instruction = self.plan.instruction(offer_to_shell(self.desktop))
            self.grader.begin(self.desktop)
            if self.plan.done:
                play(self.desktop, self.plan.done, _MOST_TURNS_AHEAD, self.let_time_pass)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.closed = True
        self.desktop.close()

    def listen(self, listener: Listener, evidence: str | os.PathLike[str] | None = None) -> None:
        """`evidence` names the folder that `finish` is to keep the evidence in."""
        self._listeners.append(listener)
        self._evidence = evidence or self._evidence

    @property
    def under_way(self) -> bool:
        return bool(self._last) and not (self.ending or self._verdict or self.closed)

    @property
    def last(self) -> Turn:
        """The latest turn. Before the first, it has the first observation and no results."""
        if not self._last:
            self.observe()
        assert self._last
        return self._last

    def observe(self) -> Observation:
        """Look afresh. The deadline counts from the first look."""
        if self._last:
            seen = self._look(self._last.results)
            for listener in self._listeners if self.under_way else ():
                listener.looked(seen)
            return seen
        seen = self._look([])
        self._last = Turn(seen, [])
        self._deadline = time.monotonic() + (self.spec.episode_timeout or math.inf)
        for listener in self._listeners:
            listener.started(seen)
        return seen

    def step(self, actions: Reply | Iterable[Action] | Action, *, already_done: bool = False) -> Turn:
        """Do one turn's actions in order, then look. Marks refer to the observation before the turn.

        A whole `Reply` also tells the listeners its text and its cost. Input that a person has `already_done` on the
        live screen only counts as a turn.
        """
        if self.ending or self._verdict:
            raise UsageError("this episode has ended; call finish() for its verdict")
        reply = Reply.of(actions)
        if not self._last:
            self.observe()
        self.turns += 1
        for listener in self._listeners:
            listener.replied(reply)
        turn = None
        try:
            results = self._act_on(reply.actions, already_done)
            events = [] if self.ending else self.let_time_pass()
            self._print_events(reply.actions, results)
            seen = self._look(results)
            self.ending = self.ending or self._limit_reached()
            turn = self._last = Turn(seen, results, self.ending, events)
        finally:
            for listener in self._listeners:
                listener.stepped(reply, turn)
        return turn

    def let_time_pass(self) -> list[str]:
        """After a turn's actions, harm is noted, and the events that are due happen. Returns their notices."""
        self.grader.after_turn(self.desktop)
        notices = self._timeline.advance(self.desktop)
        self._unprinted += notices
        return notices

    def check(self, *, gave_up: bool = False) -> Verdict:
        """The verdict if the episode ended now, with FAIL if `gave_up`. The agent is only paused, and it can go on."""
        return self._verdict or self.grader.check(self.desktop, gave_up or self.ending == "fail")

    def finish(self, evidence: str | os.PathLike[str] | None = None) -> Verdict:
        """Stop the agent's processes and judge the end state. `evidence` names a folder to keep it in."""
        if not self._verdict:
            self._verdict = self._judge(self.ending == "fail", evidence or self._evidence)
            for listener in self._listeners:
                listener.finished(self._verdict)
        return self._verdict

    def grade(self, gave_up: bool) -> Verdict:
        """Judge as `finish` does, for an end state that was not reached by turns. No listener is told."""
        return self._judge(gave_up, None)

    def _print_events(self, actions: Sequence[Action], results: list[ActionResult]) -> None:
        """As a shell tells of new mail: after a command. So a notice waits for a turn that has one."""
        printing = [at for at, action in enumerate(actions) if isinstance(action, Shell) or self.spec.track == "shell"]
        if printing and self._unprinted:
            before = replace(results[printing[-1]], error=None).as_text()
            notices = "".join(f"[{notice}]\n" for notice in self._unprinted)
            results[printing[-1]] = replace(results[printing[-1]], output=before + notices)
            self._unprinted = []

    def _look(self, results: Sequence[ActionResult]) -> Observation:
        if self.spec.track == "shell":
            return Observation(b"", [], text="".join(result.as_text() for result in results))
        return self.desktop.observe(elements=self.spec.elements)

    def _act_on(self, actions: Sequence[Action], already_done: bool) -> list[ActionResult]:
        deadline = self.desktop.clock() + TURN_SECONDS
        results = []
        for action in actions:
            if self.ending:
                result = ActionResult("not done, because it came after the end of the episode")
            elif isinstance(action, Done | Fail):
                self.ending, result = "done" if isinstance(action, Done) else "fail", ActionResult()
            elif already_done:
                result = ActionResult()
            elif self.desktop.clock() >= deadline:
                result = ActionResult(f"not done, because this turn's actions had taken over {TURN_SECONDS} s")
            else:
                result = self._act(action)
            results.append(result)
        return results

    def _act(self, action: Action) -> ActionResult:
        if why := refusal(self.spec.track, action, self.spec.allow_python):
            return ActionResult(why)
        if self.spec.track == "shell" and isinstance(action, Invalid):
            return ActionResult(action.error)
        if self.spec.track == "shell" and isinstance(action, Wait):
            action = Shell(f"sleep {max(0.0, min(float(action.seconds), MOST_WAIT_SECONDS)):f}", 2 * MOST_WAIT_SECONDS)
        return self.desktop.act(action, confined=self.spec.track == "gui")

    def _limit_reached(self) -> Ending | None:
        if self.turn_limit and self.turns >= self.turn_limit:
            return "out_of_turns"
        return "out_of_time" if time.monotonic() > self._deadline else None

    def _judge(self, gave_up: bool, evidence: str | os.PathLike[str] | None) -> Verdict:
        with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch:
            folder = Path(evidence or scratch)
            self.grader.collect(self.desktop, folder, gave_up)
            return self.grader.judge(folder)
