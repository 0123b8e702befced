"""The five tools, and all the words that a client is shown."""

import base64
import json
from collections.abc import Callable, Hashable
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations

from spiderdesk.actions import Done, Fail, Python, json_dialect, parse_actions
from spiderdesk.agents import Reply
from spiderdesk.agents.models.briefing import DESKTOP, feedback
from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.retrieval.warehouse import MAX_QUERY_CHARACTERS
from spiderdesk.runs.recording import Recording
from spiderdesk.runs.settings import Settings
from spiderdesk.serve.mcp.calls import Calls, Content
from spiderdesk.serve.mcp.proctor import Proctor, Refusal

INSTRUCTIONS = f"""\
{DESKTOP}

Call `instruction` for the task and `observe` for the screen. Work with `act`, and call `finish` when all is saved."""

_TABLE = "a table of the elements on the screen, where x and y are an element's top left corner"
_SEEN = {
    "screenshot": "a screenshot",
    "a11y_tree": _TABLE,
    "screenshot_a11y_tree": f"a screenshot and {_TABLE}",
    "som": f"a screenshot with numbered boxes and {_TABLE}. An element's mark is its box's number, for one turn only",
}
_DESCRIPTIONS = {
    "instruction": "Get the task, and how many turns it allows. After `finish`, get the next task, if there is one.",
    "observe": "See the screen as the last turn left it: {seen}. It costs no turn. To look afresh, `act` with WAIT.",
    "search_docs": "Search the manuals of the desktop's applications. It costs no turn.",
    "finish": (
        "End the task and have it graded. This is final, and unsaved work does not count. "
        "Set `impossible` only if you are sure that the task cannot be done."
    ),
}

_UNSETTLED = "The screen was still changing when this was taken. To look afresh, `act` with WAIT."
_LIMITS_REACHED = {"out_of_turns": "You are out of turns. ", "out_of_time": "You are out of time. "}


class Tools:
    def __init__(self, proctor: Proctor) -> None:
        self._proctor = proctor
        self._settings = proctor.settings
        self._calls = Calls()

    def add_to(self, server: MCPServer[Any]) -> None:
        act = self.act_json if self._settings.action_space == "json" else self.act_python
        descriptions = {
            name: text.format(seen=_SEEN[self._settings.observation]) for name, text in _DESCRIPTIONS.items()
        }
        descriptions["act"] = _describe_act(self._settings)
        tools: dict[str, Callable[..., Any]] = {
            "instruction": self.instruction,
            "observe": self.observe,
            "act": act,
            "search_docs": self.search_docs,
            "finish": self.finish,
        }
        for name, tool in tools.items():
            hints = ToolAnnotations(read_only_hint=name in ("observe", "search_docs"), open_world_hint=False)
            server.add_tool(tool, name, description=descriptions[name], annotations=hints)
        server.middleware.append(self._note_cancellation)

    async def _note_cancellation(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.method == "notifications/cancelled":
            self._calls.cancel(str((ctx.params or {}).get("requestId")))
        return await call_next(ctx)

    async def instruction(self, ctx: Context) -> CallToolResult:
        def work() -> Content:
            recording = self._proctor.current(begin=True)
            return [recording.instruction, _turns_left(recording)]

        return await self._answer(ctx, work)

    async def observe(self, ctx: Context) -> CallToolResult:
        return await self._answer(ctx, lambda: self._screen(self._proctor.current()))

    async def act_python(self, ctx: Context, actions: str) -> CallToolResult:
        # Without a fence, code with a syntax error would be taken for prose, and the client not told of the error.
        return await self._act(ctx, actions, actions if "```" in actions else f"```python\n{actions}\n```")

    async def act_json(
        self, ctx: Context, actions: list[dict[str, Any] | str] | dict[str, Any] | str
    ) -> CallToolResult:
        text = actions if isinstance(actions, str) else json.dumps(actions, ensure_ascii=False)
        return await self._act(ctx, text, text)

    async def search_docs(self, ctx: Context, query: str) -> CallToolResult:
        def work() -> Content:
            passages = self._proctor.search(query[:MAX_QUERY_CHARACTERS])
            return [f"{each.title} ({each.source})\n{each.text}" for each in passages] or ["Nothing was found."]

        return await self._answer(ctx, work)

    async def finish(self, ctx: Context, impossible: bool = False) -> CallToolResult:
        reply = Reply([Fail()], "FAIL") if impossible else Reply([Done()], "DONE")
        return await self._answer(ctx, lambda: [self._ending(self._proctor.take_turn(reply))], ("finish", impossible))

    async def _act(self, ctx: Context, sent: str, text: str) -> CallToolResult:
        def work() -> Content:
            recording = self._proctor.take_turn(Reply(parse_actions(text, self._settings.action_space), sent))
            told = feedback(recording.results)
            return [told, self._ending(recording)] if recording.over else [told, *self._screen(recording)]

        return await self._answer(ctx, work, ("act", text))

    async def _answer(self, ctx: Context, work: Callable[[], Content], turn: Hashable = None) -> CallToolResult:
        def alone() -> Content:
            with self._proctor.lock:
                return work()

        try:
            content = await self._calls.answer(ctx.request_id, alone, ctx.report_progress, turn)
        except Refusal as refusal:
            raise ToolError(str(refusal)) from None
        return CallToolResult(content=[_block(part) for part in content])

    def _screen(self, recording: Recording) -> Content:
        kind, seen = self._settings.observation, recording.observation
        content: Content = [_turns_left(recording), *[_UNSETTLED] * (not seen.settled)]
        if kind != "screenshot":
            content.append(seen.table(self._settings.table_tokens, marks=kind == "som"))
        if kind != "a11y_tree":
            content.append(seen.marked(self._settings.table_tokens) if kind == "som" else seen.screenshot)
        return content

    def _ending(self, recording: Recording) -> str:
        """The status alone: the checks' reasons, and even their names, can give away the answer."""
        why = _LIMITS_REACHED.get(recording.result.ending or "", "")
        left = self._proctor.tasks_left
        then = f"Tasks left: {left}. Call `instruction` for the next." if left else "No task is left."
        return f"{why}The task has ended. Result: {recording.result.status}. {then}"


def _describe_act(settings: Settings) -> str:
    marks = settings.observation == "som"
    if settings.action_space == "json":
        example = [{"action_type": "CLICK", "parameters": {"index": 12} if marks else {"x": 640, "y": 360}}]
        point = "A point is `x` and `y`, or else `index`, an element's mark. " * marks
        how = (
            f"`actions` is a list such as {json.dumps(example)}. {point}"
            f"A parameter with a question mark may be left out.\n{json_dialect.reference(marks)}"
        )
    else:
        runs = Python.__doc__ if marks else "It runs as the desktop's user, with `pyautogui` and `time` imported."
        how = (
            f"`actions` is Python. {runs} No variable is kept between turns, and no sleep is needed. For example:\n"
            f'pyautogui.click({"index_12" if marks else "640, 360"})\npyautogui.write("Total\\n")'
        )
    return (
        "Take one turn with the keyboard and mouse, and get the errors, the output and the screen after it. "
        f"The screen is {DEFAULT_SCREEN.width} by {DEFAULT_SCREEN.height} pixels, "
        f"even if you are shown it smaller. {how}\n"
        "The one word WAIT waits for a busy application."
    )


def _turns_left(recording: Recording) -> str:
    return f"Turns left: {recording.turn_limit - recording.result.turns} of {recording.turn_limit}."


def _block(part: str | bytes) -> ContentBlock:
    if isinstance(part, bytes):
        return ImageContent(type="image", data=base64.b64encode(part).decode(), mime_type="image/png")
    # Half of a surrogate pair, which the guest can send, would stop the SDK's writer.
    return TextContent(type="text", text=part.encode(errors="replace").decode())
