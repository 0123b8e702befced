"""An agent on a thread of its own, so that one which hangs costs its episode and no more."""

import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, Self

from spiderdesk.actions import Action, ActionResult
from spiderdesk.agents import Agent, Reply, Usage
from spiderdesk.errors import SpiderdeskError, UsageError
from spiderdesk.observation import Observation

_CLOSING_SECONDS = 10


class AgentHung(SpiderdeskError):
    """Python cannot stop a thread, so the agent's is left behind until the run ends."""


class AgentThread:
    """The agent is made, asked and closed on one thread, and each call gets `seconds`."""

    def __init__(self, make_agent: Callable[[], Agent], seconds: float) -> None:
        self._make_agent = make_agent
        self._seconds = seconds
        self._agent: Agent | None = None
        self._calls = queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        self._last: Future[Any] = Future()
        threading.Thread(target=self._serve, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        hung = not self._last.done()
        closed = self._submit(getattr(self._agent, "close", lambda: None))
        self._calls.put(None)
        wait([closed], 0 if hung else _CLOSING_SECONDS)

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        def ask() -> Reply:
            if self._agent is None:
                self._agent = self._make_agent()
            return self._agent.act(instruction, observation, results)

        if not wait([self._submit(ask)], self._seconds).done:
            raise AgentHung(f"the agent gave no reply within {self._seconds:g} s (--step-timeout)")
        return _checked(self._last.result())

    def _submit(self, call: Callable[[], Any]) -> Future[Any]:
        self._last = Future()
        self._calls.put((call, self._last))
        return self._last

    def _serve(self) -> None:
        for call, outcome in iter(self._calls.get, None):
            try:
                outcome.set_result(call())
            except BaseException as error:  # noqa: BLE001 - raised again on the episode's thread
                outcome.set_exception(error)


def _checked(reply: object) -> Reply:
    if not isinstance(reply, Reply):
        raise UsageError(f"the agent's `act` must return a spiderdesk.Reply, not {reply!r:.80}")
    if not isinstance(reply.actions, list | tuple) or not all(isinstance(each, Action) for each in reply.actions):
        raise UsageError(f"a Reply's actions are a list such as `parse_actions` gives, not {reply.actions!r:.80}")
    if not isinstance(reply.usage, Usage | None):
        raise UsageError(f"a Reply's usage is a spiderdesk.Usage, not {reply.usage!r:.80}")
    return reply
