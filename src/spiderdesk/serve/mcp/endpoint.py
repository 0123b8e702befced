"""MCP over HTTP, on the sessions of `spiderdesk serve`. The protocol keeps no state, so the token or a handle does."""

import asyncio
import json
import secrets
import weakref
from collections.abc import Hashable
from contextlib import AbstractAsyncContextManager
from importlib import metadata
from typing import Any

from mcp import types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import Field
from starlette.types import Receive, Scope, Send

from spiderdesk import registry
from spiderdesk.agents.options import AgentOptions
from spiderdesk.client import wire
from spiderdesk.errors import UsageError
from spiderdesk.serve import wording
from spiderdesk.serve.mcp.calls import Calls, Content
from spiderdesk.serve.mcp.session import START_SECONDS, STILL_STARTING
from spiderdesk.serve.mcp.tools import LIMITS_REACHED, as_block
from spiderdesk.serve.sessions import bodies
from spiderdesk.serve.sessions.bodies import Body, TakeTurn
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.serve.sessions.service import Service
from spiderdesk.serve.sessions.session import Session
from spiderdesk.serve.sessions.table import Table

_Context = ServerRequestContext[Any, Any]

_OWN_WORDS = {
    "start": "Begin an episode of a task. It gives the `session` that the other tools take.",
    "instruction": "Get the task, and how many turns it allows.",
}
_INSTRUCTIONS = "Call `instruction` for the task, do it with the other tools, and call `finish` when all is saved."


class _Start(Body):
    task: str = Field(description="Such as calc/sort-stock.")
    seed: int = 0


class _Act(Body):
    actions: str | list[dict[str, Any] | str] | dict[str, Any]


class _Shell(Body):
    command: str
    timeout: float | None = None


class _Finish(Body):
    impossible: bool = False


_ARGUMENTS: dict[str, type[Body]] = {
    "start": _Start,
    "instruction": Body,
    "observe": Body,
    "act": _Act,
    "shell": _Shell,
    "finish": _Finish,
}


class Endpoint:
    """With a session's token, its tools are for that episode. With the server's, `start` begins others."""

    def __init__(self, table: Table, service: Service | None) -> None:
        self._table, self._service = table, service
        self._calls = weakref.WeakKeyDictionary[Session, Calls]()
        server = Server(
            "spiderdesk",
            version=metadata.version("spiderdesk"),
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.append(self._note_cancellation)
        # Our guard has checked the host and the origin.
        unguarded = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        self._manager = StreamableHTTPSessionManager(server, stateless=True, security_settings=unguarded)

    def running(self) -> AbstractAsyncContextManager[object]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._manager.handle_request(scope, receive, send)

    async def _list_tools(self, ctx: _Context, _: object) -> types.ListToolsResult:
        tools = []
        for name, description in self._descriptions(ctx).items():
            schema: dict[str, Any] = _ARGUMENTS[name].model_json_schema() | {"title": name}
            if not _own_session(ctx) and name != "start":
                schema["properties"]["session"] = {"type": "string", "description": "As `start` gave it."}
                schema["required"] = [*schema.get("required", []), "session"]
            hints = types.ToolAnnotations(read_only_hint=name in ("instruction", "observe"), open_world_hint=False)
            tools.append(types.Tool(name=name, description=description, input_schema=schema, annotations=hints))
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, ctx: _Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            content, failed = await self._answer(ctx, call.name, dict(call.arguments or {})), False
        except (Refusal, UsageError) as refusal:
            content, failed = [str(refusal)], True
        return types.CallToolResult(content=[as_block(part) for part in content], is_error=failed)

    async def _note_cancellation(self, ctx: _Context, call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/cancelled" and (session := _own_session(ctx)) in self._calls:
            self._calls[session].cancel(str((ctx.params or {}).get("requestId")))
        return await call_next(ctx)

    def _descriptions(self, ctx: _Context) -> dict[str, str]:
        own = _own_session(ctx)
        view: AgentOptions = own.view if own else self._trainers().offer.usual_order.view
        described = wording.descriptions(view) | _OWN_WORDS
        return {name: described[name] for name in _ARGUMENTS if name in described and not (own and name == "start")}

    def _trainers(self) -> Service:
        assert self._service
        return self._service

    async def _answer(self, ctx: _Context, tool: str, given: dict[str, Any]) -> Content:
        if tool not in (offered := self._descriptions(ctx)):
            raise registry.unknown("tool", tool[:80], offered)
        if tool == "start":
            asked = bodies.read(bodies.Start, dict(bodies.read(_Start, given)))
            (begun,) = await self._trainers().start([secrets.token_hex(8)], asked)
            return [f"Your session is {begun.id}. Call `instruction` for the task."]
        session = _own_session(ctx) or self._table.get(str(given.pop("session", "")))
        sent, loop = _turn_in(bodies.read(_ARGUMENTS[tool], given)), asyncio.get_running_loop()

        def work() -> Content:
            return asyncio.run_coroutine_threadsafe(_carry_out(session, tool, sent), loop).result()

        turn: Hashable = sent and repr(sent)
        calls = self._calls[session] = self._calls.get(session) or Calls()
        return await calls.answer(str(ctx.request_id), work, ctx.session.report_progress, turn)


def _own_session(ctx: _Context) -> Any:
    holder = ctx.request and ctx.request.user
    return holder if isinstance(holder, Session) else None


def _turn_in(arguments: Body) -> TakeTurn | None:
    match arguments:
        case _Act(actions=actions):
            return TakeTurn(code=actions if isinstance(actions, str) else json.dumps(actions, ensure_ascii=False))
        case _Shell(command=command, timeout=timeout):
            return TakeTurn(shell=command, timeout=timeout)
        case _Finish(impossible=impossible):
            return TakeTurn(text="FAIL" if impossible else "DONE")
    return None


async def _carry_out(session: Session, tool: str, sent: TakeTurn | None) -> Content:
    try:
        shown = await asyncio.wait_for(session.latest(), START_SECONDS if session.state == "starting" else None)
    except TimeoutError:
        raise Refusal(STILL_STARTING) from None
    printed = ""
    if sent and session.state == "running":
        shown = await session.step(secrets.token_hex(8), sent)
        printed = "".join(each.as_text() for each in wire.results_in(shown["results"]))
    if session.state != "running":
        verdict = await session.verdict()
        ended = f"{LIMITS_REACHED.get(verdict['ending'], '')}The task has ended: {verdict['status']}."
        return [*[printed] * bool(printed), ended]
    limit = session.facts["turn_limit"]
    turns = [f"Turns left: {limit - shown['turn']} of {limit}."] if limit else []
    if tool == "instruction":
        return [wording.setting(session.view), session.facts["instruction"], *turns]
    if tool == "shell":
        return [printed or "It printed nothing.", *turns]
    return [shown["message"], *turns, *filter(None, [wire.picture_in(shown["observation"])])]
