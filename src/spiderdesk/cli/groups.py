"""Groups of options that several commands take, and the decorator that spreads a group over a command's parameters."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from spiderdesk.cli.arguments import Globs, Network, SetName, SuitePath, flag, option


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees each field of a parameter that is a dataclass, and the command gets the dataclass."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if dataclasses.is_dataclass(each.annotation)
    }

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        made = {
            name: group(**{field.name: given.pop(field.name) for field in dataclasses.fields(group)})
            for name, group in groups.items()
        }
        command(**made, **given)

    flat = [
        part.replace(kind=part.KEYWORD_ONLY)
        for name, each in parameters.items()
        for part in (inspect.signature(groups[name]).parameters.values() if name in groups else [each])
    ]
    vars(spread)["__signature__"] = inspect.Signature(flat)
    spread.__annotations__ = {each.name: each.annotation for each in flat}
    return spread


@dataclass(frozen=True)
class TaskGroup:
    globs: Globs = None
    suite: SuitePath = None
    set_name: SetName = None
    network: Network = False

    def select(
        self, seeds: tuple[int, ...], instruction: str | None, episode: "EpisodeGroup", secret_file: Path | None = None
    ) -> dict[str, Any]:
        from spiderdesk.runs.selection import select_tasks

        chosen = (self.suite, self.globs or [], seeds, instruction, self.set_name, self.network)
        return select_tasks(*chosen, episode.track, episode.screen, secret_file)


# The fields of the groups below have the names of a run's settings. None is an option that was not given.


@dataclass(frozen=True)
class EpisodeGroup:
    track: Annotated[
        str | None, option("NAME", "gui, hybrid or shell. With none, the whole desktop and any Python.")
    ] = None
    screen: Annotated[str | None, option("WxH", "From 1280x720 to 2560x1440. [default: 1920x1080]")] = None
    max_steps: Annotated[int | None, option("N", "The turn limit. [default: the set's, or the task's own]")] = None
    episode_timeout: Annotated[
        float | None, option("SECONDS", "After these, an episode is graded as it stands. [default: 14400]")
    ] = None
    shell_timeout: Annotated[float | None, option("SECONDS", "For one shell command. [default: 300]")] = None
    start_at: Annotated[int | None, option("K", "Begin after the solution's first K steps. [default: 0]")] = None
    signed_out: Annotated[bool | None, flag("--signed-out", "Start at the applications' sign-in pages.")] = None
    latency_ms: Annotated[int | None, option("N", "Added to each round trip from the browser. [default: 0]")] = None


@dataclass(frozen=True)
class ViewGroup:
    observation: Annotated[
        str | None,
        option("KIND", "screenshot, a11y_tree, screenshot_a11y_tree or som. [default: som; computer-use: screenshot]"),
    ] = None
    action_space: Annotated[str | None, option("KIND", "pyautogui (the default), or json, which allows no Python.")] = (
        None
    )
    table_tokens: Annotated[int | None, option("N", "For the table of elements. [default: 5000]")] = None


@dataclass(frozen=True)
class AgentGroup:
    agent_args: Annotated[
        list[str] | None,
        typer.Option("--agent-arg", metavar="KEY=VALUE", help="For your agent's constructor. It is recorded."),
    ] = None
    model: Annotated[str | None, option("PROVIDER:NAME", "Such as openai:gpt-4o.")] = None
    base_url: Annotated[str | None, option("URL", "The model's server, such as any OpenAI-compatible one.")] = None
    api_key_env: Annotated[
        str | None,
        option("NAME", "The variable that holds the key. Without it, a vendor's key goes only to that vendor."),
    ] = None
    effort: Annotated[
        str | None,
        option("LEVEL", "Reasoning: none, minimal, low, medium, high, xhigh or max. [default: the service's]"),
    ] = None
    extra_body: Annotated[str | None, option("JSON", "Fields to add to each request. They are recorded.")] = None
    temperature: Annotated[float | None, option("X", "[default: the dialect's, or the service's]")] = None
    top_p: Annotated[float | None, option("X", "[default: the dialect's, or the service's]")] = None
    max_output_tokens: Annotated[int | None, option("N", "For one reply. [default: the service's]")] = None
    dialect: Annotated[str | None, option("NAME", "For computer use, where the model's name does not say.")] = None
    confirm_safety: Annotated[bool | None, flag("--confirm-safety", "Agree to a service's safety questions.")] = None
    protocol: Annotated[str | None, option("paper", "The paper's settings, for those that you do not give.")] = None
    history: Annotated[int | None, option("N", "Earlier turns that the model is shown. [default: 3]")] = None
    feedback: Annotated[
        bool | None, flag("--feedback/--no-feedback", "Tell the model its actions' errors and output. [default: on]")
    ] = None
    rag: Annotated[bool | None, flag("--rag", "Put passages from the document warehouse in the prompt.")] = None
    rag_passages: Annotated[int | None, option("N", "[default: 4]")] = None
    rag_form: Annotated[str | None, option("FORM", "text (the default), markdown or html.")] = None


def given_in(*groups: EpisodeGroup | ViewGroup | AgentGroup) -> dict[str, Any]:
    return {name: value for group in groups for name, value in vars(group).items() if value is not None}
