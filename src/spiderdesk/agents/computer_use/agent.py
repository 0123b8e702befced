from collections.abc import Sequence
from dataclasses import replace

from spiderdesk.actions import ActionResult
from spiderdesk.agents.computer_use.dialects import dialect_of
from spiderdesk.agents.computer_use.native_agent import NativeAgent
from spiderdesk.agents.computer_use.text_agent import TextAgent
from spiderdesk.agents.models import connection
from spiderdesk.agents.models.briefing import Briefing, brief
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.agents.options import AgentOptions, Search
from spiderdesk.agents.traits import Traits
from spiderdesk.episodes import Reply
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation

_NATIVE = ("anthropic", "openai", "gemini")


def _check(options: AgentOptions) -> None:
    endpoint = connection.check(options)
    dialect = dialect_of(endpoint, options.dialect)
    if dialect.name not in _NATIVE and not endpoint.base_url:
        raise UsageError(f"OpenAI does not serve {dialect.name} models; give your server's address as --base-url")
    if options.observation != "screenshot":
        raise UsageError(f"--agent computer-use sees only screenshots; for {options.observation} use --agent paper")


class ComputerUseAgent:
    traits = Traits(
        uses_python=False,
        uses_computer_tool=True,
        tracks=("gui", "hybrid"),
        observation="screenshot",
        ignores=("table_tokens",),
        check=_check,
    )

    def __init__(self, options: AgentOptions, search: Search) -> None:
        self._search = search
        endpoint = Endpoint.of(options)
        self._dialect = dialect_of(endpoint, options.dialect)
        unset = {name: value for name, value in self._dialect.sampling.items() if getattr(options, name) is None}
        self._options = options.model_copy(update=unset)
        kind = NativeAgent if self._dialect.name in _NATIVE else TextAgent
        self._agent: NativeAgent | TextAgent = kind(endpoint, self._dialect, self._options)
        self._briefing: Briefing | None = None

    def close(self) -> None:
        self._agent.client.close()

    def act(self, instruction: str, observation: Observation, results: Sequence[ActionResult]) -> Reply:
        once: dict[str, object] = {}
        if self._briefing is None:
            self._briefing = brief(instruction, self._search)
            frame = self._dialect.frame(self._options.screen)
            once = {"dialect": self._dialect.name, "image": frame.image, "grid": frame.grid, **self._briefing.details}
            if self._dialect.sampling:
                once["sampling"] = {name: getattr(self._options, name) for name in self._dialect.sampling}
        reply = self._agent.act(self._briefing.text, observation, results)
        return replace(reply, details={**reply.details, **once})
