"""An episode on a server, with the interface of `Episode`, plain and async."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from spiderdesk.actions import Action
from spiderdesk.client import wire
from spiderdesk.client.link import Link, encoded
from spiderdesk.client.wire import Json, RemoteVerdict
from spiderdesk.errors import ServerError, UsageError
from spiderdesk.observation import Observation
from spiderdesk.turn import Ending, Reply, Turn

AnyReply = str | Reply | Iterable[Action] | Action


class Message(NamedTuple):
    """What a model is to be shown next, in the words of the paper's agent."""

    text: str
    image: bytes | None
    """A PNG, with marks if the episode's observation is `som`."""


class BaseEpisode:
    """What both kinds share. Its coroutines run on the link's thread."""

    def __init__(self, link: Link, sent: Json, owned: bool) -> None:
        self.id: str = sent["id"]
        self.address = f"{link.origin}/{sent['token']}/"
        """For a policy: it opens this episode alone, and tells no seed and no reasons."""
        self.instruction: str = sent["instruction"]
        self.system_prompt: str = sent["system_prompt"]
        self.turn_limit: int | None = sent["turn_limit"]
        self.settings: Json = sent["settings"]
        self.closed = False
        self._link, self._path, self._owned = link, f"/sessions/{self.id}", owned
        self._unanswered: tuple[bytes, str, asyncio.Task[Any]] | None = None
        self._verdicts: dict[bool, RemoteVerdict] = {}
        self._take(sent)

    def _take(self, sent: Json) -> None:
        self.turns: int = sent["turn"]
        self.ending: Ending | None = sent["ending"]
        budget = self.settings["table_tokens"]
        seen = wire.observation_in(sent["observation"], budget)
        self.last = Turn(seen, wire.results_in(sent["results"]), self.ending, sent["events"])
        self.message = Message(sent["message"], seen.drawn[budget] or seen.screenshot or None)
        self._is_unseen = True

    async def _observe(self) -> Observation:
        # The first look is the one that came with the episode, which is the one that its record has.
        if self.turns or not self._is_unseen:
            self._take(await self._request("PUT", f"looks/{secrets.token_hex(8)}"))
        self._is_unseen = False
        return self.last.observation

    async def _step(self, sent: Json) -> Turn:
        if self.ending or self._verdicts:
            raise UsageError("this episode has ended; call finish() for its verdict")
        # A caller that gave up on a step and sends it again gets that step's answer.
        body, key, task = encoded(sent), secrets.token_hex(8), asyncio.current_task()
        assert task
        if (last := self._unanswered) and last[0] == body and (last[2].done() or last[2].cancelling()):
            key = last[1]
        self._unanswered = body, key, task
        answer = await self._request("PUT", f"turns/{key}", sent)
        self._unanswered = None
        self._take(answer)
        return self.last

    async def _check(self, gave_up: bool, reasons: bool) -> RemoteVerdict:
        path = f"checks/{secrets.token_hex(8)}{_asking_for(reasons)}"
        return wire.verdict_in(await self._request("PUT", path, {"gave_up": gave_up}))

    async def _judged(self, method: str, reasons: bool) -> RemoteVerdict:
        if reasons not in self._verdicts:
            sent = await self._request(method, f"verdict{_asking_for(reasons)}")
            self.turns, self.ending, self._verdicts[reasons] = sent["turn"], sent["ending"], wire.verdict_in(sent)
        return self._verdicts[reasons]

    async def release(self) -> None:
        was_open, self.closed = not self.closed, True
        if was_open and self._owned:
            # A server that cannot be told reaps it.
            with contextlib.suppress(ServerError, UsageError):
                await self._link.request("DELETE", self._path, retry=False)

    async def _request(self, method: str, path: str, fields: Json | None = None) -> Json:
        if self.closed:
            raise UsageError("this episode is closed")
        return await self._link.request(method, f"{self._path}/{path}", fields)


class RemoteEpisode(BaseEpisode):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observe(self) -> Observation:
        return self._link.run(self._observe())

    def step(self, actions: AnyReply) -> Turn:
        """Text is parsed as a model's reply."""
        return self._link.run(self._step(_as_json(actions)))

    def check(self, *, gave_up: bool = False, reasons: bool = False) -> RemoteVerdict:
        """The verdict if the episode ended now."""
        return self._link.run(self._check(gave_up, reasons))

    def finish(self, *, reasons: bool = False) -> RemoteVerdict:
        """`reasons` fills the verdict's `checks`, which can give away the answer."""
        return self._link.run(self._judged("PUT", reasons))

    def wait(self, *, reasons: bool = False) -> RemoteVerdict:
        """Until the policy that was given `address` has ended the episode."""
        return self._link.run(self._judged("GET", reasons))

    def close(self) -> None:
        if not self.closed:
            self._link.run(self.release())


class AsyncEpisode(BaseEpisode):
    """As `RemoteEpisode`."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def observe(self) -> Observation:
        return await self._link.call(self._observe())

    async def step(self, actions: AnyReply) -> Turn:
        return await self._link.call(self._step(_as_json(actions)))

    async def check(self, *, gave_up: bool = False, reasons: bool = False) -> RemoteVerdict:
        return await self._link.call(self._check(gave_up, reasons))

    async def finish(self, *, reasons: bool = False) -> RemoteVerdict:
        return await self._link.call(self._judged("PUT", reasons))

    async def wait(self, *, reasons: bool = False) -> RemoteVerdict:
        return await self._link.call(self._judged("GET", reasons))

    async def close(self) -> None:
        if not self.closed:
            await self._link.call(self.release())


def _as_json(actions: AnyReply) -> Json:
    if isinstance(actions, str):
        return {"text": actions}
    reply = Reply.of(actions)
    return {
        "actions": [action.as_json() for action in reply.actions],
        "text": reply.text,
        "usage": reply.usage and asdict(reply.usage),
        "details": dict(reply.details),
    }


def _asking_for(reasons: bool) -> str:
    return "?reasons=true" * reasons
