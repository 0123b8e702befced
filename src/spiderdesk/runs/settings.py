"""What a run is: its settings, and the episodes that they call for."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, ValidationError

from spiderdesk import registry
from spiderdesk.actions.types import Track
from spiderdesk.agents.options import AgentOptions, ObservationKind
from spiderdesk.agents.traits import Traits, traits_of
from spiderdesk.episodes.spec import EpisodeSpec, usage_error
from spiderdesk.errors import UsageError
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import Style

PROTOCOLS: dict[str, dict[str, Any]] = {
    "paper": {
        "max_steps": 15,
        "history": 3,
        "temperature": 0.5,
        "top_p": 0.9,
        "max_output_tokens": 1500,
        "table_tokens": 5000,
        "rag_passages": 4,
    }
}
_OWN_FIELDS = {"model", "messages", "input", "contents", "system", "tools", "stream"}
SCREEN_SETTINGS = ("screen", "observation", "action_space", "table_tokens", "feedback")
"""A run in the shell track records their defaults, and uses none of them."""
_BY_TASK = {"tasks": "version", "own_styles": "style", "turn_limits": "turn limit", "own_seeds": "choice of seeds"}
EXTENT = (*_BY_TASK, "seeds", "attempts")
"""The settings that say how many episodes a run has, and change none of them."""


class EpisodeKey(NamedTuple):
    task: str
    seed: int
    instruction: str
    attempt: int
    retry: int = 0
    """From 1 up for a failed episode that is run again. Its outcome chose it, so it belongs in no rate."""

    def __str__(self) -> str:
        repeats = f" attempt {self.attempt}" * (self.attempt > 1) + f" retry {self.retry}" * bool(self.retry)
        return f"{self.task} seed {self.seed} {self.instruction}{repeats}"

    @property
    def first(self) -> "EpisodeKey":
        """The episode that a retry repeats."""
        return self._replace(retry=0)


class Settings(AgentOptions):
    """All that decides a run's results. A run resumes only with the same, apart from their `EXTENT`."""

    agent: str
    tasks: dict[str, int]
    """Each template's version, by its id."""
    suite: str | None = None
    seeds: tuple[int, ...] = (0,)
    """Every template runs on each of these."""
    own_seeds: dict[str, dict[Style, int]] = Field(default_factory=dict)
    """By id and style, the seeds that belong to one task each: a set's, or private ones."""
    private_seeds: str | None = None
    """A digest of the secret that `own_seeds` were drawn from. It does not give the secret away."""
    instructions: tuple[Style, ...] = ("abstract",)
    own_styles: dict[str, Literal["abstract", "verbose", "unknown"]] = Field(default_factory=dict)
    """By id, for published tasks, each of which has one instruction. They take no other."""
    set_name: str | None = None
    turn_limits: dict[str, int] = Field(default_factory=dict)
    """The set's, by id."""
    network: bool = False
    """Whether the tasks that ask for outbound network get it."""
    agent_args: dict[str, JsonValue] = Field(default_factory=dict)
    open_ended: bool = False
    """Whether its episodes are those in its folder, whatever `seeds` and `attempts` say."""
    attempts: int = Field(1, ge=1)
    protocol: str | None = None
    max_steps: int | None = Field(None, ge=1)
    """None gives each template its own limit."""
    episode_timeout: float | None = Field(4 * 3600, gt=0)
    handover: float = Field(0, ge=0, lt=1)
    """The share of each solution's steps, rounded down, that the reference does before the agent begins."""
    grounding: bool = False
    """The reference plays, and the agent is only asked where it would click."""

    @property
    def traits(self) -> Traits:
        """This imports the agent's class, so what only reads a run does without it."""
        return traits_of(self.agent)

    @property
    def allows_python(self) -> bool:
        return self.action_space == "pyautogui" and self.traits.uses_python

    @property
    def track_in_effect(self) -> Track:
        """With no track, what the agent's freedom amounts to."""
        return self.track or ("hybrid" if self.allows_python else "gui")

    @property
    def observation_kind(self) -> ObservationKind:
        """What the agent that plays is shown, which is not `observation` if it follows the reference solution."""
        return "screenshot_a11y_tree" if self.traits.needs_elements or self.grounding else self.observation

    def steps_done_of(self, steps: int) -> int:
        """How many of a solution's steps are done for the agent."""
        return self.start_at or math.floor(self.handover * steps)

    def spec_for(self, key: EpisodeKey) -> EpisodeSpec:
        options = self.episode_options()
        if self.handover:
            options["start_at"] = self.steps_done_of(len(Suite(self.suite).load(key.task, key.seed).steps()))
        return EpisodeSpec(
            task=key.task,
            seed=key.seed,
            suite=self.suite,
            instruction=key.instruction,
            max_steps=(not self.grounding and (self.max_steps or self.turn_limits.get(key.task))) or "task",
            allow_python=self.allows_python,
            elements=self.observation_kind != "screenshot",
            network=self.network,
            **options,
        )

    @property
    def needs_warehouse(self) -> bool:
        """A published task ships its own passages."""
        return self.rag and not self.own_styles

    def conflicts_with(self, other: "Settings") -> list[str]:
        """What keeps the other's episodes from being one run with these, each with the value that it has here."""
        shared = (name for name in Settings.model_fields if name not in (*EXTENT, "api_key_env"))
        values = {name: getattr(self, name) for name in shared if getattr(self, name) != getattr(other, name)}
        for name, what in _BY_TASK.items():
            ours, theirs = getattr(self, name), getattr(other, name)
            values |= {f"the {what} of {task}": own for task, own in ours.items() if theirs.get(task, own) != own}
        return [f"{name} was {value!r:.200}" for name, value in values.items()]

    def joined(self, other: "Settings") -> "Settings":
        """With the tasks, seeds and attempts of both."""
        seeds, attempts = tuple(dict.fromkeys(self.seeds + other.seeds)), max(self.attempts, other.attempts)
        by_task = {name: getattr(self, name) | getattr(other, name) for name in _BY_TASK}
        return self.model_copy(update={**by_task, "seeds": seeds, "attempts": attempts})

    def episodes(self) -> list[EpisodeKey]:
        styles = sorted(set(self.own_styles.values())) or self.instructions
        pairs = [(task, style) for style in styles for task in self.tasks if self.own_styles.get(task, style) == style]
        own = [
            (task, self.own_seeds[task][style], style)
            for style in self.instructions
            for task in self.tasks
            if style in self.own_seeds.get(task, ())
        ]
        once = dict.fromkeys([*own, *((task, seed, style) for seed in self.seeds for task, style in pairs)])
        return [EpisodeKey(*each, attempt) for attempt in range(1, self.attempts + 1) for each in once]


def make_settings(**given: Any) -> Settings:
    """A value of None is not given, so it comes from the protocol or the default."""
    values = {name: value for name, value in given.items() if value is not None}
    if (protocol := values.get("protocol")) and protocol not in PROTOCOLS:
        raise registry.unknown("protocol", protocol, PROTOCOLS)
    if values.get("track") == "shell" and (idle := [name for name in SCREEN_SETTINGS if name in values]):
        name = "--no-feedback" if idle[0] == "feedback" and not values["feedback"] else as_option(idle[0])
        raise UsageError(f"the shell track has no screen and shows only output, so leave out {name}")
    if values.get("handover") and values.get("start_at"):
        raise UsageError("`handover` and --start-at both say where to start; give one")
    if values.get("grounding") and traits_of(values["agent"]).drives:
        raise UsageError(f"--agent {values['agent']} takes its own turns, so it cannot be asked where it would click")
    if (usual := traits_of(values["agent"]).observation) != Settings.model_fields["observation"].default:
        values.setdefault("observation", usual)
    if isinstance(values.get("agent_args"), list | tuple):
        values["agent_args"] = _pairs_in(values["agent_args"])
    if "base_url" in values:
        _refuse_bad_url(values["base_url"])
    if not re.fullmatch(r"[A-Za-z_]\w*", str(values.get("api_key_env", "NAME")), re.ASCII):
        raise UsageError("--api-key-env takes the name of an environment variable, such as MY_KEY, and not the key")
    if "extra_body" in values:
        values["extra_body"] = _fields_of(values["extra_body"])
    try:
        return Settings(**{**PROTOCOLS.get(protocol or "", {}), **values})
    except ValidationError as error:
        raise usage_error(error, as_option) from None


def as_option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def seeds_in_words(seeds: Iterable[int]) -> str:
    """As --seeds takes them."""
    every = set(seeds)
    starts, ends = (sorted(seed for seed in every if seed + step not in every) for step in (-1, 1))
    return ",".join(f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True))


def _pairs_in(given: Sequence[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not equals or not (name := name.strip().replace("-", "_")).isidentifier():
            raise UsageError("--agent-arg takes KEY=VALUE, where KEY is a parameter of the agent's constructor")
        if name in pairs:
            raise UsageError(f"--agent-arg gives {name} twice")
        pairs[name] = value
    return pairs


def _fields_of(given: object) -> dict[str, Any]:
    """From the command line's JSON, or a study's table."""
    form = """--extra-body takes a JSON object, such as '{"top_k": 20}'"""
    try:
        fields = json.loads(json.dumps(json.loads(given) if isinstance(given, str) else given, allow_nan=False))
    except (ValueError, TypeError, RecursionError) as error:
        raise UsageError(f"{form}: {error}") from None
    if not isinstance(fields, dict):
        raise UsageError(form)
    if own := sorted(fields.keys() & _OWN_FIELDS):
        raise UsageError(f"--extra-body cannot set `{own[0]}`, which the agent writes itself")
    return fields


def _refuse_bad_url(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc:
        raise UsageError("--base-url must be an http or https address, such as http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query:
        raise UsageError("--base-url is recorded, so it may hold no password or query; name the key with --api-key-env")
