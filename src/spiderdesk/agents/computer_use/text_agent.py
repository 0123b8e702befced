"""An open model that writes its actions as text, behind an OpenAI-compatible chat server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_ai.profiles import ModelProfile

from spiderdesk.actions import Action, ActionResult, Invalid, endings
from spiderdesk.agents.computer_use import opencua, qwen, ui_tars
from spiderdesk.agents.computer_use.controls import Controls, explained, within_limit
from spiderdesk.agents.computer_use.dialects import Dialect
from spiderdesk.agents.computer_use.frame import Frame
from spiderdesk.agents.computer_use.history import LEFT_OUT, Extent, extents
from spiderdesk.agents.models.briefing import DESKTOP, UNSETTLED, clipped
from spiderdesk.agents.models.client import ModelClient, Prompt
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.agents.models.transcript import Content, png, transcript
from spiderdesk.agents.options import AgentOptions
from spiderdesk.episodes import Reply
from spiderdesk.observation import Observation


class _Form(NamedTuple):
    prompt: Callable[[Frame], str]
    parse: Callable[[str, Controls], Iterator[list[Action]]]
    call: Callable[[str, Mapping[str, Any]], str] = qwen.as_json
    """Writes a call that the server lifted out of the text."""
    in_history: Callable[[str], str] = str


_FORMS = {
    **dict.fromkeys(("qwen2.5-vl", "qwen3-vl"), _Form(qwen.prompt, qwen.parse)),
    "qwen3.5": _Form(qwen.tags_prompt, qwen.parse, qwen.as_tags),
    "gui-owl": _Form(qwen.owl_prompt, qwen.parse),
    "opencua": _Form(opencua.prompt, opencua.parse),
    **dict.fromkeys(
        ("ui-tars", "ui-tars-1.0"), _Form(ui_tars.prompt, ui_tars.parse, in_history=ui_tars.with_box_tokens)
    ),
}


class TextAgent:
    def __init__(self, endpoint: Endpoint, dialect: Dialect, options: AgentOptions) -> None:
        self._options = options
        self._frame = dialect.frame(options.screen)
        self._controls = Controls(self._frame)
        self._form = _FORMS[dialect.name]
        self._system = f"{DESKTOP}\n\n{self._form.prompt(self._frame)}"
        # These dialects are made of special tokens, which pydantic-ai would otherwise break up.
        self.client = ModelClient(endpoint, options, ModelProfile(may_tokenize_special_tokens_in_content=False))
        self._shown: list[Content] = []
        self._replies: list[str] = []

    def act(self, briefing: str, seen: Observation, results: Sequence[ActionResult]) -> Reply:
        errors = [f"An action failed: {result.error}" for result in results if not result.ok and self._options.feedback]
        notes = errors if seen.settled else [*errors, UNSETTLED]
        self._shown.append([clipped("\n".join(notes)), png(self._frame.scaled(seen.screenshot))])
        self._shown = _with_screenshots(self._shown, self._options.history)
        answer = self.client.ask(self._prompts(briefing))
        # Some servers lift calls out of the text even when the request lists no tools.
        lifted = [self._form.call(call.tool_name, call.args_as_dict()) for call in answer.response.tool_calls]
        text = "\n".join(filter(None, [answer.text, *lifted]))
        self._replies.append(self._form.in_history(text))
        return Reply(self._actions(text, answer.shortfall), text, answer.usage, answer.details)

    def _prompts(self, briefing: str) -> Iterator[Prompt]:
        whole = Extent(min(self._options.history, len(self._replies)), len(self._replies))
        for extent in extents(whole):
            first = len(self._replies) - extent.turns
            shown = _with_screenshots(self._shown[first:], extent.history)
            yield Prompt(transcript(self._system, [briefing], shown, self._replies[first:]), extent.shorter_than(whole))

    def _actions(self, text: str, shortfall: str) -> list[Action]:
        """What follows a call that cannot be done is dropped, since it builds on that call."""
        if shortfall:
            return [Invalid(text[:1000], f"{shortfall}, so nothing was done")]
        actions: list[Action] = []
        try:
            for more in self._form.parse(text, self._controls):
                within_limit(len(actions) + len(more))
                actions += more
        except ValueError as error:
            actions.append(Invalid(text[:1000], explained(error)))
        return endings.guarded(actions)


def _with_screenshots(shown: list[Content], history: int) -> list[Content]:
    """Only the latest turn and `history` before it keep theirs."""
    return [[each[0], LEFT_OUT] for each in shown[: -history - 1]] + shown[-history - 1 :]
