"""An episode behind Gymnasium's interface."""

import copy
import io
import itertools
import os
from collections.abc import Sequence
from typing import Any, get_args

import gymnasium
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from spiderdesk import registry
from spiderdesk.actions import Action, ActionResult, Done, Fail, parse_actions
from spiderdesk.agents.options import ActionSpace, ObservationKind
from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.errors import GuestError, GuestLost, UsageError
from spiderdesk.observation import Observation
from spiderdesk.sandbox.limits import Limits
from spiderdesk.serve.gym.rewards import REWARDS
from spiderdesk.serve.gym.spaces import AnyReply, Replies, UnicodeText
from spiderdesk.tasks import Episode, Pool, Task
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import STYLES

MAX_INSTRUCTION_CHARACTERS = 100_000

# The table's estimate of tokens counts at most this many characters as one.
_CHARACTERS_A_TOKEN = 8
_DRAWN_SEEDS = 2**31

_Fields = dict[str, Any]


class DesktopEnv(gymnasium.Env[_Fields, AnyReply]):
    """A step is one turn. Unless it is `warm`, no desktop runs before `reset` or after an episode's last step."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 1}  # noqa: RUF012 - Gymnasium's own attribute

    def __init__(
        self,
        task: str,
        *,
        suite: str | os.PathLike[str] | None = None,
        instruction: str = "abstract",
        observation: str = "som",
        action_space: str = "pyautogui",
        reward: str = "end",
        max_steps: int | None = None,
        table_tokens: int = 5000,
        limits: Limits | None = None,
        warm: bool = False,
        network: bool = False,
        render_mode: str | None = None,
    ) -> None:
        for kind, name, known in (
            ("instruction style", instruction, STYLES),
            ("observation", observation, get_args(ObservationKind)),
            ("action space", action_space, get_args(ActionSpace)),
            ("reward", reward, tuple(REWARDS)),
            ("render mode", render_mode or "rgb_array", self.metadata["render_modes"]),
        ):
            if name not in known:
                raise registry.unknown(kind, str(name), known)
        for name, number, least in (
            ("max_steps", 1 if max_steps is None else max_steps, 1),
            ("table_tokens", table_tokens, 64),
        ):
            if not isinstance(number, int | np.integer) or number < least:
                raise UsageError(f"{name} is a whole number from {least} up, not {number!r}")
        self._suite = Suite(suite)
        self._task_id = self._suite.load(task).id
        self._style, self._kind, self._dialect, self._reward_kind = instruction, observation, action_space, reward
        self._max_steps, self._table_tokens, self._limits = max_steps, table_tokens, limits
        self._episode: Episode | None = None
        self._seen: Observation | None = None
        self._warm, self._network = warm, network
        self._pool: Pool | None = None
        self.render_mode = render_mode
        self.action_space = Replies(action_space)
        parts: dict[str, gymnasium.Space[Any]] = {"instruction": UnicodeText(MAX_INSTRUCTION_CHARACTERS)}
        if observation != "a11y_tree":
            parts["screenshot"] = gymnasium.spaces.Box(
                0, 255, (DEFAULT_SCREEN.height, DEFAULT_SCREEN.width, 3), np.uint8
            )
        if observation != "screenshot":
            parts["table"] = UnicodeText(table_tokens * _CHARACTERS_A_TOKEN)
        self.observation_space = gymnasium.spaces.Dict(parts)

    def reset(self, *, seed: int | None = None, options: _Fields | None = None) -> tuple[_Fields, _Fields]:
        """`seed` is the task's seed, and without one it is drawn. `options={"task": ...}` changes the task."""
        if unknown := sorted((options or {}).keys() - {"task"}):
            raise registry.unknown("reset option", unknown[0], ["task"])
        super().reset(seed=seed)
        task_seed = int(self.np_random.integers(_DRAWN_SEEDS)) if seed is None else seed
        task = self._suite.load((options or {}).get("task", self._task_id), task_seed)
        if len(task.instruction(self._style)) > MAX_INSTRUCTION_CHARACTERS:
            raise UsageError(f"{task.id} has an instruction of over {MAX_INSTRUCTION_CHARACTERS:,} characters")
        self._end_episode()
        if seed is not None or task.id != self._task_id:
            self._end_pool()
        self._task_id, self._turns, self._turn_limit = task.id, 0, int(self._max_steps or task.turn_limit())
        episode = self._episode = self._new_episode(task)
        try:
            self._rewards = REWARDS[self._reward_kind](episode)
            self._seen = episode.observe()
        except BaseException:
            self.close()
            raise
        return self._observation(episode), self._info(episode, ())

    def step(self, action: AnyReply) -> tuple[_Fields, float, bool, bool, _Fields]:
        if not (episode := self._episode):
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        actions = self._actions_in(action)
        word = next((each for each in actions if isinstance(each, Done | Fail)), None)
        self._turns += 1
        results: Sequence[ActionResult] = ()
        outcome: _Fields = {}
        try:
            turn = episode.step(actions)
            self._seen, results = turn.observation, turn.results
            if word or self._turns >= self._turn_limit:
                verdict = episode.finish()
                reward = self._rewards.at_end(verdict, gave_up=isinstance(word, Fail))
                status = "passed" if verdict.passed else "failed"
                outcome = {"status": status, "score": verdict.score, "checks": tuple(verdict.checks)}
            else:
                reward = self._rewards.after_turn()
        except (GuestError, GuestLost) as error:
            # Raising would end every environment of a vector, and with them the training run.
            reward, word, outcome = 0.0, None, {"status": "error", "score": 0.0, "error": str(error)}
        except BaseException:
            self.close()
            raise
        if outcome:
            self._end_episode()
        terminated, truncated = word is not None, bool(outcome) and word is None
        return self._observation(episode), reward, terminated, truncated, self._info(episode, results) | outcome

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

    def _new_episode(self, task: Task) -> Episode:
        options: _Fields = {
            "instruction": self._style,
            "allow_python": self._dialect == "pyautogui",
            "elements": self._kind != "screenshot",
            "limits": self._limits,
            "network": self._network,
        }
        episode = next(self._pool) if self._pool else None
        if episode and episode.task.seed == task.seed:
            return episode
        if episode:  # Someone else has drawn from `np_random`.
            episode.close()
            self._end_pool()
        episode = Episode(task, **options)
        if self._warm:
            # A copy draws the seeds that the next resets will.
            ahead, suite = copy.deepcopy(self.np_random), self._suite
            seeds = (int(ahead.integers(_DRAWN_SEEDS)) for _ in itertools.count())
            self._pool = Pool(((suite.load(task.id, seed), seed) for seed in seeds), **options)
        return episode

    def _end_pool(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def _end_episode(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.close()

    def _actions_in(self, reply: AnyReply) -> list[Action]:
        if reply not in self.action_space:
            raise UsageError(f"a step takes a reply's text, a typed action or a list of them, not {reply!r:.80}")
        if isinstance(reply, str):
            return parse_actions(reply, self._dialect)
        return [reply] if isinstance(reply, Action) else list(reply)

    def _observation(self, episode: Episode) -> _Fields:
        assert self._seen
        marks = self._kind == "som"
        shown: _Fields = {"instruction": episode.instruction}
        if self._kind != "a11y_tree":
            shown["screenshot"] = _pixels(self._seen.marked(self._table_tokens) if marks else self._seen.screenshot)
        if self._kind != "screenshot":
            shown["table"] = self._seen.table(self._table_tokens, marks)
        return shown

    def _info(self, episode: Episode, results: Sequence[ActionResult]) -> _Fields:
        turns = {"turn": self._turns, "turn_limit": self._turn_limit}
        assert self._seen
        quality = {"settled": self._seen.settled, "partial_elements": self._seen.partial}
        return {"task": episode.task.id, "seed": episode.task.seed, **turns, **quality, "results": tuple(results)}


def _pixels(png: bytes) -> NDArray[np.uint8]:
    return np.array(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGB"))
