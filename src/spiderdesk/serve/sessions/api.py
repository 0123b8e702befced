"""The HTTP interface, which docs/serving.md describes. A session's own token opens only `SessionRoutes`."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from importlib import metadata
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from spiderdesk.client.wire import PROTOCOL, Json
from spiderdesk.errors import UsageError
from spiderdesk.serve.sessions import bodies
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.serve.sessions.service import Service
from spiderdesk.serve.sessions.session import Session
from spiderdesk.serve.sessions.table import Table
from spiderdesk.serve.sessions.threads import in_thread

HOLD_SECONDS = 15.0
"""The longest that an answer is waited for. Clients and proxies give up after 30 or 60 seconds."""
NOT_FOR_A_POLICY = "this needs the server's token, and the address has only a session's"

_UPLOAD_SECONDS = 30
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")

Handler = Callable[[Request], Awaitable[Json | Response]]


def as_response(fields: Json, status: int = HTTPStatus.OK) -> Response:
    # Escaped, since a guest may print half of a surrogate pair.
    return Response(json.dumps(fields, separators=(",", ":")), status, media_type="application/json")


def is_policy(connection: Any) -> bool:
    return isinstance(connection.user, Session)


def route(method: str, path: str, handler: Handler, for_policies: bool = False) -> Route:
    async def answer(request: Request) -> Response:
        try:
            if is_policy(request) and not for_policies:
                raise _not_for_a_policy()
            given = await handler(request)
        except Refusal as refusal:
            return as_response({"error": str(refusal)}, refusal.status)
        except UsageError as error:
            return as_response({"error": str(error)}, HTTPStatus.BAD_REQUEST)
        return given if isinstance(given, Response) else as_response(given)

    return Route(path, answer, methods=[method])


class SessionRoutes:
    def __init__(self, table: Table) -> None:
        self._table = table

    def routes(self) -> list[BaseRoute]:
        return [
            route("GET", "/", self._about, for_policies=True),
            route("GET", "/sessions/{id}", self._latest, for_policies=True),
            route("PUT", "/sessions/{id}/turns/{key}", self._step, for_policies=True),
            route("PUT", "/sessions/{id}/looks/{key}", self._look, for_policies=True),
            route("PUT", "/sessions/{id}/verdict", self._finish, for_policies=True),
            route("GET", "/sessions/{id}/verdict", self._verdict, for_policies=True),
            # A policy could use the first as an oracle, and the second to turn a failure into an error.
            route("PUT", "/sessions/{id}/checks/{key}", self._check),
            route("DELETE", "/sessions/{id}", self._close),
            route("POST", "/heartbeat", self._heartbeat),
        ]

    async def _about(self, request: Request) -> Json:
        own = {"session": request.user.id} if is_policy(request) else {}
        return {"spiderdesk": metadata.version("spiderdesk"), "protocol": PROTOCOL, **own}

    async def _latest(self, request: Request) -> Json | Response:
        session = self._session(request)
        return await _long_polled(session.latest(), session)

    async def _step(self, request: Request) -> Json | Response:
        session, sent = self._session(request), bodies.read(bodies.TakeTurn, await _fields(request))
        if is_policy(request) and (sent.usage or sent.details):
            raise _not_for_a_policy()
        return await _long_polled(session.step(_name(request, "key"), sent), session)

    async def _look(self, request: Request) -> Json | Response:
        session = self._session(request)
        return await _long_polled(session.look(_name(request, "key")), session)

    async def _check(self, request: Request) -> Json | Response:
        session, sent = self._session(request), bodies.read(bodies.Judge, await _fields(request))
        return await _judged(request, session, lambda: session.check(_name(request, "key"), sent.gave_up))

    async def _finish(self, request: Request) -> Json | Response:
        session = self._session(request)
        return await _judged(request, session, session.finish)

    async def _verdict(self, request: Request) -> Json | Response:
        session = self._session(request)
        return await _judged(request, session, session.verdict)

    async def _close(self, request: Request) -> Json:
        if session := self._table.by_id.get(request.path_params["id"]):
            await asyncio.wait([self._table.remove(session, "its client closed it")], timeout=HOLD_SECONDS)
        return {}

    async def _heartbeat(self, request: Request) -> Json:
        for name in bodies.read(bodies.Heartbeat, await _fields(request)).sessions:
            if session := self._table.by_id.get(name):
                session.hear()
        return {}

    def _session(self, request: Request) -> Session:
        if is_policy(request) and request.path_params["id"] != request.user.id:
            raise _not_for_a_policy()
        return self._table.get(request.path_params["id"])


class TrainerRoutes:
    def __init__(self, service: Service) -> None:
        self._service = service

    def routes(self) -> list[BaseRoute]:
        return [
            route("GET", "/status", self._status),
            route("GET", "/tasks", self._tasks),
            route("PUT", "/sessions/{id}", self._start),
            route("PUT", "/groups/{id}", self._start_group),
            route("PUT", "/warm", self._keep_warm),
        ]

    async def _status(self, request: Request) -> Json:
        return self._service.status()

    async def _tasks(self, request: Request) -> Json:
        return {"tasks": await in_thread(self._service.offer.available, request.query_params.get("track"))}

    async def _start(self, request: Request) -> Json | Response:
        asked = bodies.read(bodies.Start, await _fields(request))
        (session,) = await self._service.start([_name(request, "id")], asked)
        return await _long_polled(session.latest(), session)

    async def _start_group(self, request: Request) -> Json | Response:
        asked, name = bodies.read(bodies.StartGroup, await _fields(request)), _name(request, "id")
        sessions = await self._service.start([f"{name}-{number}" for number in range(1, asked.size + 1)], asked)

        async def all_ready() -> Json:
            try:
                first, *_ = await asyncio.gather(*(session.latest() for session in sessions))
                await asyncio.gather(*(session.begin_like(first) for session in sessions[1:]))
                return {"sessions": await asyncio.gather(*(session.latest() for session in sessions))}
            except Refusal:
                for session in sessions:
                    self._service.table.remove(session, "another episode of its group did not start")
                raise

        return await _long_polled(all_ready(), sessions[-1])

    async def _keep_warm(self, request: Request) -> Json:
        await self._service.keep_warm(bodies.read(bodies.Warm, await _fields(request)))
        return {}


async def _long_polled(answer: Awaitable[Json], session: Session) -> Json | Response:
    """The work goes on after a 202, and the same request then waits for it again."""
    try:
        return await asyncio.wait_for(answer, HOLD_SECONDS)
    except TimeoutError:
        return as_response(session.progress(), HTTPStatus.ACCEPTED)


async def _judged(request: Request, session: Session, judge: Callable[[], Awaitable[Json]]) -> Json | Response:
    """The checks' reasons, and even their names, can give away the answer, so they go only to a trainer that asks."""
    with_reasons = request.query_params.get("reasons") == "true"
    if with_reasons and is_policy(request):
        raise _not_for_a_policy()
    verdict = await _long_polled(judge(), session)
    if isinstance(verdict, Response) or with_reasons:
        return verdict
    return {name: value for name, value in verdict.items() if name != "checks"}


async def _fields(request: Request) -> Any:
    try:
        return bodies.decoded(await asyncio.wait_for(request.body(), _UPLOAD_SECONDS))
    except TimeoutError:
        raise Refusal(f"the request took over {_UPLOAD_SECONDS} s to arrive", HTTPStatus.REQUEST_TIMEOUT) from None


def _name(request: Request, part: str) -> str:
    if not _NAME.fullmatch(name := request.path_params[part]):
        raise UsageError(f"the {part} is 1 to 64 letters, digits, hyphens and underscores")
    return str(name)


def _not_for_a_policy() -> Refusal:
    return Refusal(NOT_FOR_A_POLICY, HTTPStatus.FORBIDDEN)
