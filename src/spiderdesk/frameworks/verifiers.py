"""A taskset, an environment and a harness for `verifiers.v1`, which finds them as `spiderdesk-verifiers`."""

import asyncio
from collections.abc import Iterator
from typing import Annotated, Any, cast

from pydantic import AfterValidator, Field, JsonValue

from spiderdesk.client import AsyncEpisode, connect
from spiderdesk.client.wire import Json
from spiderdesk.errors import GuestLost, ServerError, missing_extra
from spiderdesk.frameworks import chat
from spiderdesk.frameworks.address import address_of, without_token
from spiderdesk.frameworks.cases import cases

try:
    import openai
    import verifiers.v1 as vf
    from verifiers.v1.dialects import parse_message
    from verifiers.v1.dialects.chat import message_to_wire
    from verifiers.v1.harnesses.utils.compaction import is_context_overflow
except ModuleNotFoundError as error:
    raise missing_extra("verifiers' environment", "verifiers") from error

_NOT_ALONE = "this harness takes its turns from the environment spiderdesk-verifiers"


class DesktopData(vf.TaskData):
    task: str
    seed: int
    settings: dict[str, JsonValue]


class DesktopTask(vf.Task[DesktopData]):
    @vf.reward
    async def passed(self, trace: vf.Trace[Any, Any, Any]) -> float:
        return float(trace.info["passed"])

    @vf.reward(weight=0.0)
    async def partial(self, trace: vf.Trace[Any, Any, Any]) -> float:
        return float(trace.info["partial"])

    @vf.reward(weight=0.0)
    async def quality(self, trace: vf.Trace[Any, Any, Any]) -> float:
        return float(trace.info["quality"])


class DesktopTasksetConfig(vf.TasksetConfig):
    server: Annotated[str | None, AfterValidator(without_token)] = None
    """http://HOST:PORT, with the token in SPIDERDESK_TOKEN. By default SPIDERDESK_SERVER, or else a local server."""
    tasks: str | list[str] = "*"
    """Ids, globs or applications, with commas between them."""
    seeds: int | str | list[int | str] = 0
    """Such as 0-9,20."""
    track: str | None = None
    """gui, hybrid or shell. By default, the server's."""
    observation: str | None = None
    """som, screenshot, a11y_tree or screenshot_a11y_tree. By default, the server's."""
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """An episode's other settings, such as {"max_steps": 10}."""


class DesktopTaskset(vf.Taskset[DesktopTask, DesktopTasksetConfig]):
    def load(self) -> Iterator[DesktopTask]:
        config = self.config
        settings = config.settings | config.model_dump(include={"track", "observation"}, exclude_none=True)
        for case in cases(address_of(config.server), config.tasks, config.seeds, settings):
            fields = {"id": case.id, "name": case.id, "task": case.task, "seed": case.seed, "settings": settings}
            yield DesktopTask(DesktopData.model_validate(fields), config.task)


class DesktopEnvConfig(vf.EnvConfig):
    # The model's code runs on the server's desktop, so the agent needs no sandbox of verifiers' own.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class DesktopEnv(vf.Env[DesktopEnvConfig]):
    async def run(self, task: vf.Task[Any], agents: vf.Agents) -> None:
        data, taskset = task.data, cast(DesktopTasksetConfig, self.config.taskset)
        address = await asyncio.to_thread(address_of, taskset.server)
        # The interaction comes first, so that a desktop that never starts leaves a trace with the error too.
        async with agents.agent.interaction(task) as interaction:
            try:
                async with (
                    connect(address) as server,
                    server.episode(data.task, seed=data.seed, **data.settings) as episode,
                ):
                    await _play(episode, interaction)
            except (GuestLost, ServerError) as error:
                raise vf.SandboxError(str(error)) from error


async def _play(episode: AsyncEpisode, interaction: vf.Interaction) -> None:
    trace = interaction.trace
    trace.info["request"] = chat.sendable(chat.task_in(episode.message.text, episode.instruction))
    # A system prompt in the task's data, such as GEPA's, is the harness's to send.
    opening: vf.Messages = [] if trace.task.data.system_prompt else [vf.SystemMessage(content=episode.system_prompt)]
    while not episode.ending:
        segment = await interaction.turn([*opening, parse_message(chat.user_message(episode.message))])
        if segment.terminated:
            break
        await episode.step(segment.last_reply)
        opening = []
    # If the model's service failed, the server is not to record a verdict either.
    if not trace.errors:
        verdict = await episode.finish()
        trace.info |= {"passed": verdict.passed, "partial": verdict.partial, "quality": verdict.quality_or_partial}
        if episode.ending:
            trace.stop(episode.ending)


class WindowHarnessConfig(vf.HarnessConfig):
    history: int | None = Field(chat.HISTORY, ge=0)
    """How many earlier turns the model is shown. None is all of them, which keeps a rollout in one branch."""


class WindowHarness(vf.Harness[WindowHarnessConfig]):
    """A chat with no tools, in this process, that drops old turns and their images."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def session(self, *arguments: Any, **named: Any) -> vf.HarnessSession:
        return _Window(self, *arguments, **named)

    async def launch(self, *arguments: Any, **named: Any) -> vf.ProgramResult:
        raise vf.HarnessError(_NOT_ALONE)


class _Window(vf.HarnessSession):
    def __init__(self, harness: WindowHarness, *arguments: Any, **named: Any) -> None:
        super().__init__(harness, *arguments, **named)
        self._history = harness.config.history
        self._opening: list[Json] = [{"role": "system", "content": text} for text in [self.data.system_prompt] if text]
        self._turns: list[Json] = []
        # The endpoint is verifiers' own, on loopback. It applies the run's sampling and timeouts, and records the call.
        http = openai.DefaultAsyncHttpxClient(trust_env=False)
        self._client = openai.AsyncOpenAI(base_url=self.endpoint, api_key=self.secret, timeout=None, http_client=http)

    async def _run(self, messages: vf.Messages | None) -> vf.ProgramResult:
        if messages is None:
            raise vf.HarnessError(_NOT_ALONE)
        for message in messages:
            (self._opening if message.role == "system" else self._turns).append(message_to_wire(message))
        if first := chat.first_kept(self._turns, self._history):
            self._turns = [_prefixed(self.trace.info["request"], self._turns[first]), *self._turns[first + 1 :]]
        prompt: Any = [*self._opening, *self._turns]
        try:
            await self._client.chat.completions.create(model=self.ctx.model, messages=prompt)
            # Sent back as the trace has it, the reply continues its branch.
            self._turns.append(message_to_wire(self.trace.assistant_messages[-1]))
        except openai.APIStatusError as error:
            # As in verifiers' own harnesses, a full context is a limit that was reached, and no fault.
            if not is_context_overflow(error):
                raise
            self.trace.stop("context_length")
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def close(self) -> None:
        await super().close()
        await self._client.close()


def _prefixed(text: str, message: Json) -> Json:
    if isinstance(content := message["content"], str):
        return message | {"content": text + content}
    return message | {"content": [content[0] | {"text": text + content[0]["text"]}, *content[1:]]}
