"""One client's session with one episode. Its calls run one at a time, in order, and none runs twice."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Awaitable, Callable, Iterator
from http import HTTPStatus
from typing import Literal, Protocol, TypeVar

from spiderdesk.actions import ActionResult
from spiderdesk.agents.options import AgentOptions
from spiderdesk.client.wire import SESSION_TOKEN_START, Json
from spiderdesk.errors import UsageError, account_of
from spiderdesk.serve.sessions.bodies import TakeTurn
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.serve.sessions.rollout import Place, Rollout
from spiderdesk.serve.sessions.threads import in_background, in_thread
from spiderdesk.web import new_token
from spiderdesk.wording import counted

MOST_CALLS_AT_ONCE = 8
ANSWERS_KEPT = 4

_T = TypeVar("_T")
State = Literal["starting", "running", "grading", "ended"]

# The cause could name a seed, an expected value or a path of the host.
_LOST = "the episode has ended as an error; the server's log has the cause"
_TOO_LATE = "not done, because the episode had run out of time"


class Source(Protocol):
    """Where a session's episode comes from, and goes back to."""

    async def rollout(self) -> Rollout: ...

    async def place(self) -> Place | None:
        """Asked for once the episode is set up."""

    async def end(self, outcome: str) -> None:
        """Called once, however it ends."""

    def ahead(self) -> int | None:
        """How many episodes are before it in the queue, or None if it is not queued."""


class Session:
    """Use it from the event loop only. It is graded, and its desktop is freed, as soon as a turn ends it."""

    def __init__(self, name: str, view: AgentOptions, source: Source, lease: float | None = None) -> None:
        self.id, self.token, self.view, self.lease = name, SESSION_TOKEN_START + new_token(), view, lease
        self.state: State = "starting"
        self.facts: Json = {}
        self.shown: Json = {}
        self.error: str | None = None
        self.is_stepping = False
        self.has_policy = False
        """Whether its own token has been used."""
        self.heard_at = self.used_at = time.monotonic()
        self._source = source
        self._rollout: Rollout | None = None
        self._verdict: Json = {}
        self._told, self._status = _LOST, HTTPStatus.GONE
        self._deadline: asyncio.TimerHandle | None = None
        self._out_of_time = False
        self._digests: dict[str, bytes] = {}
        self._calls: dict[str, asyncio.Task[Json]] = {}
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._ending: asyncio.Task[None] | None = None
        self._ended = asyncio.Event()
        self._starting = in_background(self._start())

    @property
    def is_awaited(self) -> bool:
        return bool(self._waiting)

    def hear(self) -> None:
        self.heard_at = time.monotonic()

    def progress(self) -> Json:
        ahead = self._source.ahead() if self.state == "starting" else None
        return {"state": self.state} if ahead is None else {"state": "queued", "ahead": ahead}

    async def latest(self) -> Json:
        """The episode as the calls so far leave it."""
        with self._awaited():
            await asyncio.wait([self._starting, *self._calls.values()])
            await self._refuse_if_lost()
        return {"id": self.id, "token": self.token, "state": self.state, **self.facts, **self.shown}

    async def step(self, key: str, sent: TakeTurn) -> Json:
        async def work(rollout: Rollout) -> Json:
            if self._out_of_time and not self.shown["ending"]:
                self.shown = self.shown | {"ending": "out_of_time", "results": [ActionResult(_TOO_LATE).as_json()]}
                return self.shown
            if self._ending:
                raise Refusal("this episode has ended; ask for its verdict", HTTPStatus.CONFLICT)
            reply = await in_thread(sent.reply, self.view)
            self.is_stepping = True
            try:
                self.shown = await self._or_fail(rollout.step, reply)
            finally:
                self.is_stepping = False
            if self.shown["ending"]:
                self._end(None)
            return self.shown

        return await self._once(f"turn {key}", repr(sent), work)

    async def begin_like(self, other: Json) -> None:
        async def work(rollout: Rollout) -> Json:
            if not (self._ending or self.shown["turn"] or self.shown["observation"] == other["observation"]):
                self.shown = await self._or_fail(rollout.begin_like, other)
            return {}

        await self._once("begin", "", work)

    async def look(self, key: str) -> Json:
        async def work(rollout: Rollout) -> Json:
            if not self._ending:
                self.shown = await self._or_fail(rollout.look)
            return self.shown

        return await self._once(f"look {key}", "", work)

    async def check(self, key: str, gave_up: bool) -> Json:
        async def work(rollout: Rollout) -> Json:
            return {} if self._ending else await self._or_fail(rollout.check, gave_up, passing_on=UsageError)

        return await self._once(f"check {key}", str(gave_up), work) or await self.verdict()

    async def finish(self) -> Json:
        """Grade it as it stands, once the calls before this one are done."""
        with self._awaited():
            await asyncio.wait([self._starting, *self._calls.values()])
        self._end(None)
        return await self.verdict()

    async def verdict(self) -> Json:
        """Waits for the episode's end. That is no use of it, so one whose policy has died still ends."""
        self.hear()
        await self._ended.wait()
        await self._refuse_if_lost()
        return self._verdict

    def outcome(self) -> Json:
        """Once it has ended, what a policy may know of that."""
        if self.error:
            return {"status": "error", "score": 0.0, "error": self._told}
        return {name: value for name, value in self._verdict.items() if name != "checks"}

    def time_out(self) -> None:
        """It is graded as it stands, since a policy must not turn a failure into an error by stalling."""
        if not self._ending:
            self._out_of_time = True
            self._end(None)

    def abandon(self, why: str) -> asyncio.Task[None]:
        """Unless it is being graded already, it ends as an error. Its client may be told `why`."""
        if not self._ending:
            self._told = f"the episode has ended as an error: {why}"
        return self._end(why)

    async def _start(self) -> None:
        try:
            self._rollout = await self._source.rollout()
            self.facts, self.shown = await in_thread(self._rollout.begin, await self._source.place())
            if not self._ending:
                self.state = "running"
                if seconds := self.view.episode_timeout:
                    self._deadline = asyncio.get_running_loop().call_later(seconds, self.time_out)
        except Exception as error:  # noqa: BLE001 - whatever it was, the client must hear of it
            if self._rollout and isinstance(error, OSError):
                # A trainer drops a lost episode and goes on, and this would lose every one.
                self._told = f"the server cannot write to its run folder: {error.strerror}"
                self._status = HTTPStatus.INSUFFICIENT_STORAGE
            self._end(account_of(error))

    async def _once(self, key: str, request: str, work: Callable[[Rollout], Awaitable[Json]]) -> Json:
        digest = hashlib.sha256(request.encode(errors="backslashreplace")).digest()
        if key not in self._digests:
            if sum(not call.done() for call in self._calls.values()) >= MOST_CALLS_AT_ONCE:
                raise Refusal(f"{MOST_CALLS_AT_ONCE} calls are waiting already", HTTPStatus.TOO_MANY_REQUESTS)
            for old in [name for name, call in self._calls.items() if call.done()][: 1 - ANSWERS_KEPT]:
                del self._calls[old]
            self._digests[key], self._calls[key] = digest, in_background(self._in_order(work))
        elif self._digests[key] != digest:
            raise Refusal("that key was used for another request", HTTPStatus.CONFLICT)
        elif key not in self._calls:
            raise Refusal("that request was carried out, and its answer is no longer kept", HTTPStatus.CONFLICT)
        with self._awaited():
            return await asyncio.shield(self._calls[key])

    async def _in_order(self, work: Callable[[Rollout], Awaitable[Json]]) -> Json:
        await asyncio.wait([self._starting])
        async with self._turn:
            if self._rollout and not self.error:
                with contextlib.suppress(_Lost):
                    return await work(self._rollout)
        await self._ended.wait()
        raise Refusal(self._told, self._status)

    async def _or_fail(
        self, call: Callable[..., _T], *arguments: object, passing_on: type[Exception] | tuple[()] = ()
    ) -> _T:
        try:
            return await in_thread(call, *arguments)
        except Exception as error:
            if isinstance(error, passing_on):
                raise
            # One that came while the episode was waiting to be graded still leaves it without a verdict.
            self.error = self.error or account_of(error)
            self._end(self.error)
            raise _Lost from None

    def _end(self, error: str | None) -> asyncio.Task[None]:
        if not self._ending:
            self.error, self.state = error, "grading"
            if self._deadline:
                self._deadline.cancel()
            if not self._rollout:
                self._starting.cancel()
            self._ending = in_background(self._wind_up())
        return self._ending

    async def _wind_up(self) -> None:
        try:
            await asyncio.wait([self._starting])
            if rollout := self._rollout:
                if self.error and self._turn.locked():
                    with contextlib.suppress(Exception):
                        await in_thread(rollout.interrupt)
                async with self._turn:
                    await self._conclude(rollout)
        finally:
            turns = f"after {counted(self.shown.get('turn', 0), 'turn')}"
            outcome = f"error, {turns}: {self.error}" if self.error else f"{self._verdict.get('status')}, {turns}"
            await self._source.end(outcome)
            self.state = "ended"
            self.hear()
            self._ended.set()

    async def _conclude(self, rollout: Rollout) -> None:
        if not self.error:
            with contextlib.suppress(_Lost):
                self._verdict = await self._or_fail(rollout.finish, self._out_of_time)
        if self.error:
            await in_thread(rollout.fail, self.error)

    async def _refuse_if_lost(self) -> None:
        if self.error:
            if self._rollout:
                await self._ended.wait()
            raise Refusal(self._told, self._status)

    @contextlib.contextmanager
    def _awaited(self) -> Iterator[None]:
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1
            self.heard_at = self.used_at = time.monotonic()


class _Lost(Exception):
    """The episode failed during a call."""
