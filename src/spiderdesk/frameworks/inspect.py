"""Inspect AI's task `spiderdesk/desktop`, and its parts."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from spiderdesk.client import AsyncEpisode, Message, connect
from spiderdesk.errors import UsageError, missing_extra
from spiderdesk.frameworks import chat
from spiderdesk.frameworks.address import address_of
from spiderdesk.frameworks.cases import Seeds, cases
from spiderdesk.wording import counted

try:
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, Content, ContentImage, ContentText, get_model
    from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolError, ToolResult, tool
    from inspect_ai.util import store
except ModuleNotFoundError as error:
    raise missing_extra("Inspect AI's task", "inspect") from error

_SAMPLE, _VERDICT = "spiderdesk:sample", "spiderdesk:verdict"
_ENDED = "The episode has ended. Take no more actions."


class _Open(NamedTuple):
    closing: contextlib.AsyncExitStack
    episode: AsyncEpisode | None = None


# By the sample's uuid. A sample's store is logged, so it cannot hold a connection.
_open: dict[str, _Open] = {}


@task
def desktop(
    tasks: str | Sequence[str] = (),
    seeds: Seeds = 0,
    history: int | None = chat.HISTORY,
    server: str | None = None,
    **settings: Any,
) -> Task:
    """Data work on a real Linux desktop. `settings` are an episode's, such as `track` and `observation`."""
    samples = [
        # The request is not known until the desktop is set up. A solver may show this input, so it has no seed.
        Sample(case.task, id=case.id, metadata={"task": case.task, "seed": case.seed})
        for case in cases(address_of(server), tasks, seeds, settings)
    ]
    return Task(
        dataset=MemoryDataset(samples, name="spiderdesk"),
        setup=start_episode(server, settings),
        solver=prompt_agent(history),
        scorer=[passed(), partial(), quality()],
        cleanup=_close_episode,
    )


@solver
def start_episode(server: str | None, settings: dict[str, Any]) -> Solver:
    """It leaves the system prompt and the first message in the state, for whichever solver follows."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Closing is left to the task's cleanup, since a cancelled solver can await nothing.
        closing = contextlib.AsyncExitStack()
        _open[state.uuid] = _Open(closing)
        connection = await closing.enter_async_context(connect(address_of(server)))
        episode = await connection.episode(state.metadata["task"], seed=state.metadata["seed"], **settings)
        _open[state.uuid] = _Open(closing, episode)
        state.store.set(_SAMPLE, state.uuid)
        state.messages = [ChatMessageSystem(content=episode.system_prompt), _from_user(episode.message)]
        return state

    return solve


@solver
def prompt_agent(history: int | None = chat.HISTORY) -> Solver:
    """The paper's agent. The model is shown the task and `history` earlier turns, or with None all of them."""
    if history is not None and not (isinstance(history, int) and history >= 0):
        raise UsageError(f"`history` is a whole number from 0 up, or null for all turns, and not {history!r}")

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        episode = current_episode()
        opening, shown = state.messages[:-1], [episode.message]
        request = chat.task_in(episode.message.text, episode.instruction)
        while not episode.ending and not state.completed:
            turns = state.messages[len(opening) :]
            if first := chat.first_kept(turns, history):
                text, image = shown[first // 2]
                turns = [_from_user(Message(request + text, image)), *turns[first + 1 :]]
            state.output = await get_model().generate([*opening, *turns])
            if state.output.stop_reason == "model_length":
                break
            state.messages.append(state.output.message)
            await episode.step(state.output.completion)
            if not episode.ending:
                shown.append(episode.message)
                state.messages.append(_from_user(episode.message))
        return state

    return solve


@tool(parallel=False)
def act() -> Tool:
    """A turn as a tool, for agents such as `react`."""

    async def execute(actions: str) -> ToolResult:
        """Take one turn on the machine, and see the result. Actions run only when they are sent with this tool.

        Args:
            actions: Your actions, in the fenced blocks that the system message describes.
        """
        episode = current_episode()
        if episode.ending or store().get(_VERDICT):
            raise ToolError(_ENDED)
        await episode.step(actions)
        return _ENDED if episode.ending else _parts(episode.message)

    return execute


def current_episode() -> AsyncEpisode:
    """The running sample's, for a solver or a tool of your own."""
    if not (found := _open.get(store().get(_SAMPLE, ""))) or not found.episode:
        raise UsageError("this sample has no episode; use this part within the task spiderdesk/desktop")
    return found.episode


# Seeds of one template are not independent.
@scorer(metrics=[accuracy(), stderr(cluster="task")])
def passed() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        verdict = await _verdict(state)
        return Score(value=CORRECT if verdict["passed"] else INCORRECT, explanation=verdict["explanation"])

    return score


@scorer(metrics=[mean(), stderr(cluster="task")])
def partial() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=(await _verdict(state))["partial"])

    return score


@scorer(metrics=[mean(), stderr(cluster="task")])
def quality() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=(await _verdict(state))["quality"])

    return score


async def _verdict(state: TaskState) -> dict[str, Any]:
    """It is stored, so that `inspect score` can score the log again."""
    if not state.store.get(_VERDICT):
        episode = current_episode()
        verdict = await episode.finish(reasons=True)
        failures = [f"- {check.name}: {check.reason}" for check in verdict.checks if not check.passed]
        ending = f"The episode ended after {counted(episode.turns, 'turn')}: {episode.ending or 'the solver stopped'}."
        explanation = chat.sendable("\n".join([ending, *failures]))
        scores = {"passed": verdict.passed, "partial": verdict.partial, "quality": verdict.quality_or_partial}
        state.store.set(_VERDICT, {**scores, "explanation": explanation})
    return dict(state.store.get(_VERDICT))


async def _close_episode(state: TaskState) -> None:
    if found := _open.pop(state.uuid, None):
        await found.closing.aclose()


def _parts(shown: Message) -> list[Any]:
    text: list[Content] = [ContentText(text=chat.sendable(shown.text))]
    return [*text, ContentImage(image=chat.data_url(shown.image))] if shown.image else text


def _from_user(shown: Message) -> ChatMessageUser:
    return ChatMessageUser(content=_parts(shown) if shown.image else chat.sendable(shown.text))
