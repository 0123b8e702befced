"""The tools, and what each answers."""

import base64
import json
from collections.abc import Callable, Hashable
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations

from spiderdesk.actions import Done, Fail
from spiderdesk.agents import Reply
from spiderdesk.agents.models.briefing import feedback
from spiderdesk.episodes import Episode
from spiderdesk.retrieval.warehouse import MAX_QUERY_CHARACTERS
from spiderdesk.serve import wording
from spiderdesk.serve.mcp.calls import Calls, Content
from spiderdesk.serve.mcp.session import Served, Session
from spiderdesk.serve.replies import reply_of_code, reply_of_command
from spiderdesk.serve.sessions.refusal import Refusal

_UNSETTLED = "The screen was still changing when this was taken. To look afresh, `act` with WAIT."
LIMITS_REACHED = {"out_of_turns": "You are out of turns. ", "out_of_time": "You are out of time. "}


class Tools:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._settings = session.settings
        self._calls = Calls()

    def add_to(self, server: MCPServer[Any]) -> None:
        act = self.act_json if self._settings.action_space == "json" else self.act_python
        tools: dict[str, Callable[..., Any]] = {
            "instruction": self.instruction,
            "observe": self.observe,
            "act": act,
            "shell": self.shell,
            "search_docs": self.search_docs,
            "finish": self.finish,
        }
        descriptions = wording.descriptions(self._settings)
        for name in (name for name in tools if name in descriptions):
            hints = ToolAnnotations(read_only_hint=name in ("observe", "search_docs"), open_world_hint=False)
            server.add_tool(tools[name], name, description=descriptions[name], annotations=hints)
        server.middleware.append(self._note_cancellation)

    async def _note_cancellation(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/cancelled":
            self._calls.cancel(str((ctx.params or {}).get("requestId")))
        return await call_next(ctx)

    async def instruction(self, ctx: Context) -> CallToolResult:
        def work() -> Content:
            episode = self._session.current(begin=True).episode
            return [episode.instruction, _turns_left(episode)]

        return await self._answer(ctx, work)

    async def observe(self, ctx: Context) -> CallToolResult:
        return await self._answer(ctx, lambda: self._screen(self._session.current().episode))

    async def act_python(self, ctx: Context, actions: str) -> CallToolResult:
        return await self._act(ctx, actions)

    async def act_json(
        self, ctx: Context, actions: list[dict[str, Any] | str] | dict[str, Any] | str
    ) -> CallToolResult:
        return await self._act(ctx, actions if isinstance(actions, str) else json.dumps(actions, ensure_ascii=False))

    async def shell(self, ctx: Context, command: str, timeout: float | None = None) -> CallToolResult:
        def work() -> Content:
            served = self._session.take_turn(reply_of_command(command, timeout))
            printed = served.episode.last.results[0].as_text() or "It printed nothing."
            return [printed, self._ending(served) if served.episode.ending else _turns_left(served.episode)]

        return await self._answer(ctx, work, ("shell", command))

    async def search_docs(self, ctx: Context, query: str) -> CallToolResult:
        def work() -> Content:
            passages = self._session.search(query[:MAX_QUERY_CHARACTERS])
            return [f"{each.title} ({each.source})\n{each.text}" for each in passages] or ["Nothing was found."]

        return await self._answer(ctx, work)

    async def finish(self, ctx: Context, impossible: bool = False) -> CallToolResult:
        reply = Reply([Fail()], "FAIL") if impossible else Reply([Done()], "DONE")
        return await self._answer(ctx, lambda: [self._ending(self._session.take_turn(reply))], ("finish", impossible))

    async def _act(self, ctx: Context, code: str) -> CallToolResult:
        def work() -> Content:
            served = self._session.take_turn(reply_of_code(code, self._settings))
            told = feedback(served.episode.last.results)
            return [told, self._ending(served)] if served.episode.ending else [told, *self._screen(served.episode)]

        return await self._answer(ctx, work, ("act", code))

    async def _answer(self, ctx: Context, work: Callable[[], Content], turn: Hashable = None) -> CallToolResult:
        def alone() -> Content:
            with self._session.lock:
                return work()

        try:
            content = await self._calls.answer(ctx.request_id, alone, ctx.report_progress, turn)
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None
        return CallToolResult(content=[as_block(part) for part in content])

    def _screen(self, episode: Episode) -> Content:
        kind, seen = self._settings.observation, episode.last.observation
        content: Content = [_turns_left(episode), *[_UNSETTLED] * (not seen.settled)]
        if kind != "screenshot":
            content.append(seen.table(self._settings.table_tokens, marks=kind == "som"))
        if kind != "a11y_tree":
            content.append(seen.marked(self._settings.table_tokens) if kind == "som" else seen.screenshot)
        return content

    def _ending(self, served: Served) -> str:
        """The status alone: the checks' reasons, and even their names, can give away the answer."""
        why = LIMITS_REACHED.get(served.episode.ending or "", "")
        left = self._session.tasks_left
        then = f"Tasks left: {left}. Call `instruction` for the next." if left else "No task is left."
        return f"{why}The task has ended. Result: {served.recording.result.status}. {then}"


def _turns_left(episode: Episode) -> str:
    assert episode.turn_limit
    return f"Turns left: {episode.turn_limit - episode.turns} of {episode.turn_limit}."


def as_block(part: str | bytes) -> ContentBlock:
    if isinstance(part, bytes):
        return ImageContent(type="image", data=base64.b64encode(part).decode(), mime_type="image/png")
    # Half of a surrogate pair, which the guest can send, would stop the SDK's writer.
    return TextContent(type="text", text=part.encode(errors="replace").decode())
