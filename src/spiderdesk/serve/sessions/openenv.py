"""OpenEnv's protocol, on a WebSocket. Its own package cannot be installed beside the MCP SDK that we use."""

import asyncio
import contextlib
import json
import random
import secrets
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from spiderdesk.client.wire import Json
from spiderdesk.errors import UsageError
from spiderdesk.frameworks.chat import sendable
from spiderdesk.frameworks.openenv_fields import ActionFields, ObservationFields
from spiderdesk.serve.sessions import bodies
from spiderdesk.serve.sessions.api import is_policy, route
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.serve.sessions.service import Service
from spiderdesk.serve.sessions.session import MOST_CALLS_AT_ONCE, Session
from spiderdesk.serve.sessions.threads import in_thread

_DRAWN_SEEDS = 2**31


class Reset(bodies.Body):
    """Its other fields are an episode's settings."""

    model_config = bodies.Wanted.model_config

    task: str | None = None
    seed: int | None = None
    episode_id: str | None = Field(default=None, max_length=255)
    reward: Literal["end", "checks", "quality"] = "end"


class DesktopAction(bodies.Body, ActionFields):
    metadata: dict[str, Any] = Field(default_factory=dict)


class DesktopObservation(ObservationFields):
    pass


class DesktopState(BaseModel):
    episode_id: str | None = None
    step_count: int = 0


def routes(service: Service) -> list[BaseRoute]:
    async def converse(socket: WebSocket) -> None:
        await (socket.close() if is_policy(socket) else _Conversation(service, socket).run())

    async def health(_: Request) -> Json:
        return {"status": "healthy"}

    async def schema(_: Request) -> Json:
        shapes: dict[str, type[BaseModel]]
        shapes = {"action": DesktopAction, "observation": DesktopObservation, "state": DesktopState}
        return {name: shape.model_json_schema() for name, shape in shapes.items()}

    async def about(_: Request) -> Json:
        return {"name": "spiderdesk", "description": "Data work on a real Linux desktop, in a sandbox."}

    pages = {"/health": health, "/schema": schema, "/metadata": about}
    return [WebSocketRoute("/ws", converse), *(route("GET", path, page) for path, page in pages.items())]


class _Conversation:
    """A connection holds one episode at a time, which ends with it."""

    def __init__(self, service: Service, socket: WebSocket) -> None:
        self._service, self._socket = service, socket
        self._session: Session | None = None
        self._reset = Reset()
        self._paid, self._steps = 0.0, 0

    async def run(self) -> None:
        await self._socket.accept()
        waiting = asyncio.Queue[bytes | str](MOST_CALLS_AT_ONCE)
        answering = asyncio.create_task(self._answer_all(waiting))
        try:
            # Listening meanwhile is what tells us that a client has died in the queue, or in a long step.
            while (event := await self._socket.receive())["type"] == "websocket.receive" and not waiting.full():
                waiting.put_nowait(event.get("text") or event.get("bytes") or "")
        finally:
            answering.cancel()
            self._leave("its client's connection ended")

    async def _answer_all(self, waiting: asyncio.Queue[bytes | str]) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            try:
                while answer := await self._answer(await waiting.get()):
                    await self._socket.send_text(json.dumps(answer))
            finally:
                with contextlib.suppress(RuntimeError):
                    await self._socket.close()

    async def _answer(self, sent: bytes | str) -> Json | None:
        try:
            match bodies.decoded(sent):
                case {"type": "reset", **rest}:
                    return await self._begin(bodies.read(Reset, rest.get("data", {})))
                case {"type": "step", "data": data}:
                    return await self._step(bodies.read(DesktopAction, data))
                case {"type": "state"}:
                    return {"type": "state", "data": self._state().model_dump()}
                case {"type": "close"}:
                    return None
            return _error("a message's `type` is reset, step, state or close; a step has `data`", "UNKNOWN_TYPE")
        except UsageError as error:
            return _error(str(error), "VALIDATION_ERROR")
        except Refusal as refusal:
            # As when an environment of OpenEnv's own raises. A reward of 0 would be taken for the policy's.
            self._leave("it had ended")
            return _error(str(refusal), "EXECUTION_ERROR")

    async def _begin(self, reset: Reset) -> Json:
        self._leave("its client reset it")
        settings, seed = reset.model_extra or {}, secrets.randbelow(_DRAWN_SEEDS) if reset.seed is None else reset.seed
        task = reset.task
        if task is None:
            if not (available := await in_thread(self._service.offer.available, settings.get("track"))):
                raise UsageError("this server has no task for that track")
            task = random.Random(seed).choice(available)
        asked = bodies.read(bodies.Start, {**settings, "task": task, "seed": seed, "lease": None})
        (self._session,) = await self._service.start([secrets.token_hex(12)], asked)
        self._reset, self._paid = reset, 0.0
        await self._session.latest()
        return self._observed(self._session, None)

    async def _step(self, action: DesktopAction) -> Json:
        if not (session := self._session):
            raise UsageError("no episode is under way; reset first")
        key, dense = secrets.token_hex(8), self._reset.reward == "checks"
        if (await session.step(key, bodies.TakeTurn(text=action.text)))["ending"]:
            verdict = await session.verdict()
            quality = verdict.get("quality", verdict["partial"])
            worths = {"end": verdict["score"], "checks": verdict["partial"], "quality": quality}
            status, worth = verdict["status"], worths[self._reset.reward]
        else:
            status, worth = None, (await session.check(key, False))["partial"] if dense else 0.0
        reward, self._paid = worth - self._paid, worth
        if status:
            self._leave("it had ended")
        return self._observed(session, reward, status)

    def _observed(self, session: Session, reward: float | None, status: Any = None) -> Json:
        shown, pictures = session.shown, session.shown["observation"]
        self._steps = shown["turn"]
        observation = DesktopObservation.model_construct(
            system_prompt=None if shown["turn"] else session.facts["system_prompt"],
            text=sendable(shown["message"]),
            image=pictures["marked"] or pictures["screenshot"],
            turn=shown["turn"],
            turn_limit=session.facts["turn_limit"],
            status=status,
        )
        data = {"observation": dict(observation), "reward": reward, "done": bool(status)}
        return {"type": "observation", "data": data}

    def _state(self) -> DesktopState:
        return DesktopState(episode_id=self._reset.episode_id, step_count=self._steps)

    def _leave(self, why: str) -> None:
        session, self._session = self._session, None
        if session:
            self._service.table.remove(session, why)


def _error(message: str, code: str) -> Json:
    return {"type": "error", "data": {"message": message, "code": code}}
