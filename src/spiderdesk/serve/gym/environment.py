"""An episode behind Gymnasium's interface."""

import copy
import io
import itertools
import os
from typing import Any, Literal, get_args

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spiderdesk import registry
from spiderdesk.actions import Action, parse_actions
from spiderdesk.agents.models.briefing import clipped
from spiderdesk.agents.options import ActionSpace, AgentOptions, ObservationKind
from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.episodes import Episode, EpisodeSpec, Pool, Reply, Turn
from spiderdesk.episodes.plan import Plan
from spiderdesk.errors import GuestError, GuestLost, UsageError
from spiderdesk.observation import Observation
from spiderdesk.runs.open_run import OpenRun
from spiderdesk.runs.recording import Recording
from spiderdesk.serve.gym.rewards import REWARDS
from spiderdesk.serve.gym.spaces import AnyReply, Replies, UnicodeText
from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite

MAX_INSTRUCTION_CHARACTERS = MAX_OUTPUT_CHARACTERS = 100_000

# The table's estimate of tokens counts at most this many characters as one.
_CHARACTERS_A_TOKEN = 8
_DRAWN_SEEDS = 2**31
_RESET_OPTIONS = ("task", "start_at")

_Fields = dict[str, Any]


class DesktopEnv(gymnasium.Env[_Fields, AnyReply]):
    """A step is one turn. Unless it is `warm`, no desktop runs before `reset` or after an episode's last step.

    `settings` are those of an `EpisodeSpec`. `record` names a run folder, which several environments may share.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012 - Gymnasium's own attribute

    def __init__(
        self,
        task: str,
        *,
        observation: ObservationKind = "som",
        action_space: ActionSpace = "pyautogui",
        reward: str = "end",
        table_tokens: int = 5000,
        max_steps: int | Literal["task"] | None = None,
        warm: bool = False,
        record: str | os.PathLike[str] | None = None,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        for kind, name, known in (
            ("observation", observation, get_args(ObservationKind)),
            ("action space", action_space, get_args(ActionSpace)),
            ("reward", reward, tuple(REWARDS)),
            ("render mode", render_mode or "rgb_array", self.metadata["render_modes"]),
        ):
            if name not in known:
                raise registry.unknown(kind, str(name), known)
        for name, number, least in (
            ("max_steps", 1 if max_steps in (None, "task") else max_steps, 1),
            ("table_tokens", table_tokens, 64),
        ):
            if not isinstance(number, int | np.integer) or number < least:
                raise UsageError(f"{name} is a whole number from {least} up, not {number!r}")
        if "seed" in settings:
            raise UsageError("the seed is given to reset(), and not to make()")
        implied = {"allow_python": action_space == "pyautogui", "elements": observation != "screenshot"}
        spec = EpisodeSpec(task=task, max_steps=max_steps or "task", **implied | settings)
        about_a_screen = (observation, action_space, table_tokens, render_mode, spec.screen)
        if spec.track == "shell" and about_a_screen != ("som", "pyautogui", 5000, None, DEFAULT_SCREEN):
            raise UsageError("the shell track takes no observation, action_space, table_tokens, render_mode or screen")
        self._suite = Suite(spec.suite)
        self._spec = spec.changed(task=self._suite.load(task).id, suite=spec.suite and self._suite.folder)
        self._kind, self._dialect, self._table_tokens = observation, action_space, int(table_tokens)
        self._reward_kind, self._warm, self.render_mode = reward, warm, render_mode
        view = AgentOptions(observation=observation, action_space=action_space, table_tokens=self._table_tokens)
        self._run = OpenRun(record, "gymnasium", self._spec, view) if record else None
        self._episode: Episode | None = None
        self._recording: Recording | None = None
        self._seen: Observation | None = None
        self._pool: Pool | None = None
        self.action_space = Replies(action_space, None if spec.track == "shell" else spec.screen)
        self.observation_space = gymnasium.spaces.Dict(self._parts())

    def reset(self, *, seed: int | None = None, options: _Fields | None = None) -> tuple[_Fields, _Fields]:
        """`seed` is the task's seed, and without one it is drawn. `options` may change `task` and `start_at`."""
        if unknown := sorted((options or {}).keys() - set(_RESET_OPTIONS)):
            raise registry.unknown("reset option", unknown[0], _RESET_OPTIONS)
        super().reset(seed=seed)
        spec = self._spec.changed(**options or {})
        if self._run and spec.start_at != self._spec.start_at:
            raise UsageError("a recorded run has one start_at, so that its episodes can be compared; make another")
        task_seed = int(self.np_random.integers(_DRAWN_SEEDS)) if seed is None else seed
        task = self._suite.load(spec.task, task_seed)
        if len(Plan(task, spec).instruction([])) > MAX_INSTRUCTION_CHARACTERS:
            raise UsageError(f"{task.id} has an instruction of over {MAX_INSTRUCTION_CHARACTERS:,} characters")
        self._end_episode()
        if seed is not None or spec != self._spec:
            self._end_pool()
        self._spec = spec
        episode = self._episode = self._new_episode(task)
        try:
            self._rewards = REWARDS[self._reward_kind](episode)
            self._recording = self._run.record(episode) if self._run else None
            self._seen = episode.observe()
        except BaseException:
            self.close()
            raise
        return self._observation(episode), self._info(episode, None)

    def step(self, action: AnyReply) -> tuple[_Fields, float, bool, bool, _Fields]:
        if not (episode := self._episode):
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        reply, turn = self._reply_of(action), None
        outcome: _Fields = {}
        try:
            turn = episode.step(reply)
            self._seen = turn.observation
            if turn.done:
                verdict = episode.finish()
                reward = self._rewards.at_end(verdict)
                status = "passed" if verdict.passed else "failed"
                outcome = {"status": status, "score": verdict.score, "checks": tuple(verdict.checks)}
                outcome |= {"quality": verdict.quality} if verdict.graded else {}
            else:
                reward = self._rewards.after_turn()
        except (GuestError, GuestLost) as error:
            # Raising would end every environment of a vector, and with them the training run.
            reward, outcome = 0.0, {"status": "error", "score": 0.0, "error": str(error)}
            if self._recording:
                self._recording.fail(str(error))
        except BaseException:
            self.close()
            raise
        if outcome:
            self._end_episode()
        terminated = episode.ending in ("done", "fail") and "error" not in outcome
        truncated = bool(outcome) and not terminated
        return self._observation(episode), reward, terminated, truncated, self._info(episode, turn) | outcome

    def render(self) -> Any:
        """The screen after the latest turn, with no marks."""
        if self.render_mode is None:
            return None
        if self._seen is None:
            raise gymnasium.error.ResetNeeded("there is no screen yet; call reset()")
        return _pixels(self._seen.screenshot)

    def close(self) -> None:
        self._end_episode()
        self._end_pool()

    def _parts(self) -> dict[str, gymnasium.Space[Any]]:
        parts: dict[str, gymnasium.Space[Any]] = {"instruction": UnicodeText(MAX_INSTRUCTION_CHARACTERS)}
        if self._spec.track == "shell":
            return parts | {"output": UnicodeText(MAX_OUTPUT_CHARACTERS)}
        if self._kind != "a11y_tree":
            width, height = self._spec.screen
            parts["screenshot"] = gymnasium.spaces.Box(0, 255, (height, width, 3), np.uint8)
        if self._kind != "screenshot":
            parts["table"] = UnicodeText(self._table_tokens * _CHARACTERS_A_TOKEN)
        return parts

    def _new_episode(self, task: Task) -> Episode:
        if self._pool and (episode := self._pool.take(self._spec.changed(seed=task.seed))):
            return episode
        # If there was a pool, someone else has drawn from `np_random`.
        self._end_pool()
        episode = Episode(task, **self._spec.settings())
        if self._warm:
            # A copy draws the seeds that the next resets will.
            ahead, spec = copy.deepcopy(self.np_random), self._spec
            self._pool = Pool(spec.changed(seed=int(ahead.integers(_DRAWN_SEEDS))) for _ in itertools.count())
        return episode

    def _end_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.close()

    def _reply_of(self, action: AnyReply) -> Reply:
        if action not in self.action_space:
            raise UsageError(f"a step takes a reply's text, a typed action or a list of them, not {action!r:.80}")
        if isinstance(action, str):
            return Reply(parse_actions(action, self._dialect, self._spec.track), action)
        return Reply([action] if isinstance(action, Action) else list(action))

    def _observation(self, episode: Episode) -> _Fields:
        assert self._seen
        if self._seen.text is not None:
            return {"instruction": episode.instruction, "output": clipped(self._seen.text, MAX_OUTPUT_CHARACTERS - 100)}
        marks = self._kind == "som"
        shown: _Fields = {"instruction": episode.instruction}
        if self._kind != "a11y_tree":
            shown["screenshot"] = _pixels(self._seen.marked(self._table_tokens) if marks else self._seen.screenshot)
        if self._kind != "screenshot":
            shown["table"] = self._seen.table(self._table_tokens, marks)
        return shown

    def _info(self, episode: Episode, turn: Turn | None) -> _Fields:
        turns = {"turn": episode.turns, "turn_limit": episode.turn_limit}
        assert self._seen
        quality = {"settled": self._seen.settled, "partial_elements": self._seen.partial}
        return {
            "task": episode.task.id,
            "seed": episode.task.seed,
            **turns,
            **quality,
            "results": tuple(turn.results if turn else ()),
        }


def _pixels(png: bytes) -> NDArray[np.uint8]:
    return np.array(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB"))
