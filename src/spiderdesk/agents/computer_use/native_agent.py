"""A vendor's model that acts through that vendor's own computer tool."""

from collections.abc import Sequence

from pydantic_ai.computer_use import ComputerResult, ComputerReturnPart
from pydantic_ai.messages import (
    BinaryImage,
    ModelRequestPart,
    SystemPromptPart,
)

from spiderdesk.actions import Action, ActionResult, Done, Fail, Invalid
from spiderdesk.actions.fences import word_on
from spiderdesk.actions.prose import action_in
from spiderdesk.agents.computer_use import native_tool
from spiderdesk.agents.computer_use.controls import Controls
from spiderdesk.agents.computer_use.dialects import Dialect
from spiderdesk.agents.computer_use.native_calls import Call, as_written, read_calls
from spiderdesk.agents.computer_use.native_history import Conversation
from spiderdesk.agents.models.briefing import DESKTOP, UNSETTLED, clipped
from spiderdesk.agents.models.client import Answer, ModelClient, sendable
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.agents.models.transcript import from_model, from_user
from spiderdesk.agents.options import AgentOptions
from spiderdesk.episodes import Reply
from spiderdesk.observation import Observation

_SYSTEM = f"""{DESKTOP}

Act with the computer tool. You may make several calls in a turn, and you get a screenshot after the last, so you need \
not ask for one. A reply with no call ends the task. End that reply with DONE on a line of its own if the task is done \
and saved, or with FAIL if you are sure that it cannot be done."""


class NativeAgent:
    def __init__(self, endpoint: Endpoint, dialect: Dialect, options: AgentOptions) -> None:
        self._options = options
        self._vendor = dialect.name
        self._frame = dialect.frame(options.screen)
        self._controls = Controls(self._frame)
        is_claude = dialect.name == "anthropic"
        # With no history, each prompt differs from the last at its only screenshot.
        cache = is_claude and options.history > 0
        self.client = ModelClient(endpoint, options, connect=native_tool.connect, cache=cache)
        binds_thinking = bool(self.client.model.profile.get("anthropic_binds_thinking_blocks"))
        self._conversation = Conversation(options.history, is_claude, binds_thinking)
        self._calls: list[Call] = []
        self._last_screenshot = b""

    def act(self, briefing: str, seen: Observation, results: Sequence[ActionResult]) -> Reply:
        screen = self._image(self._frame.scaled(seen.screenshot))
        shown = self._shown(seen.screenshot, screen, results if self._options.feedback else [])
        if not seen.settled:
            shown.append(from_user([UNSETTLED]))
        self._last_screenshot = seen.screenshot
        prompts = self._conversation.prompts([SystemPromptPart(_SYSTEM), from_user([briefing])], shown, screen)
        answer = self.client.ask(prompts, native_tool.tools(self._frame))
        parts = [] if answer.shortfall else answer.response.tool_calls
        # A service refuses a call that has no result, so one that is not carried out is not sent back.
        if dropped := self._conversation.answer(answer.response if parts else from_model(answer.text)):
            answer.details["thinking_dropped"] = dropped + answer.details.get("thinking_dropped", 0)
        self._calls = read_calls(parts, self._controls, self._frame)
        actions = [action for call in self._calls for action in call.actions] if parts else [_ending(answer)]
        if questions := [question for part in parts for question in native_tool.safety_questions(part)]:
            answer.details["safety"] = {"questions": questions, "confirmed": self._options.confirm_safety}
            actions = actions if self._options.confirm_safety else [Fail()]
        text = "\n".join(filter(None, [answer.text, *map(as_written, answer.response.tool_calls)]))
        return Reply(actions, text, answer.usage, answer.details)

    def _shown(self, screenshot: bytes, screen: BinaryImage, results: Sequence[ActionResult]) -> list[ModelRequestPart]:
        if not self._calls:
            return [from_user([*(result.error or "" for result in results), screen])]
        errors = [call.error(results) for call in self._calls]
        # Anthropic's result for a call that failed holds only text, and its result for a zoom only that.
        apart = self._vendor == "anthropic" and bool(errors[-1] or self._calls[-1].zoom)
        shown: list[ModelRequestPart] = []
        for call, error in zip(self._calls, errors, strict=True):
            outcome = ComputerResult(performed=0 if error else len(call.actions))
            content: list[str | BinaryImage] = [call.note or "OK"]
            if error:
                content[0] = outcome["error"] = sendable(f"Failed: {clipped(error)}")
            elif call.zoom:
                source = screenshot if call.start else self._last_screenshot
                content.append(self._image(self._frame.zoomed(source, call.zoom)))
            # OpenAI wants a screenshot with every result.
            if self._vendor == "openai" or (call is self._calls[-1] and not apart):
                content.append(screen)
            if native_tool.safety_questions(call.part):
                outcome["confirmed"] = True
            shown.append(ComputerReturnPart(call.part.tool_name, content, call.part.tool_call_id, metadata=outcome))
        return [*shown, from_user(["The whole screen is now:", screen])] if apart else shown

    def _image(self, data: bytes) -> BinaryImage:
        # At any other detail, OpenAI may resize it.
        metadata = {"detail": "original"} if self._vendor == "openai" else None
        return BinaryImage(data, media_type="image/png", vendor_metadata=metadata)


def _ending(answer: Answer) -> Action:
    """What a reply means if it has no call to carry out."""
    if answer.shortfall or not answer.text.strip():
        return Invalid(answer.text[:1000], f"{answer.shortfall or 'the reply was empty'}, so nothing was done")
    lines = answer.text.strip().splitlines()
    if call := next(filter(None, map(action_in, lines)), None):
        return Invalid(call[:1000], "an action that is written as text is not carried out; call the computer tool")
    words = [*map(word_on, lines), word_on(lines[-1].split()[-1]), word_on(lines[0].split()[0].rstrip(":"))]
    return Fail() if "FAIL" in words and word_on(lines[-1]) != "DONE" else Done()
