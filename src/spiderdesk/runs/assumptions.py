"""What an episode is taken to use before any has been played. docs/model-costs.md gives the figures."""

import functools
import math
from typing import NamedTuple

from spiderdesk.agents import Usage
from spiderdesk.agents.construction import Constructor
from spiderdesk.episodes.plan import Plan
from spiderdesk.runs.settings import Settings

# In tokens. Each pair is for the low and the high end.
_OPENING, _PASSAGE, _COMPUTER_TOOL, _LEAST_PICTURE, _PATCH_PIXELS = 1500, 512, 4500, 1100, 28
_REPLY, _LONG_REASONING, _PRINTED, _LEAST_TABLE = (100, 300), 2000, (100, 1000), 1000
# In seconds.
_SET_UP_AND_GRADING, _STEP, _THINKING = (2, 30), (0.6, 3), (2, 20)
_CLAUDE = ("anthropic", "bedrock", "vertex")


class Use(NamedTuple):
    """None is not known."""

    turns: float
    tokens: float | None
    cost: float | None
    seconds: float


class Assumptions:
    """Those of one `end`: 0 is an agent that takes a turn a step, and 1 one that uses all its turns."""

    def __init__(self, settings: Settings, end: int) -> None:
        self._settings, self._end, self._traits = settings, end, settings.traits
        self._follows_solution = Constructor(settings.agent).needs("solution")
        self._is_claude = (settings.model or "").partition(":")[0] in _CLAUDE and "claude" in str(settings.model)
        reasons_at_length = end and settings.effort in ("medium", "high", "xhigh", "max")
        self._written = min(_LONG_REASONING if reasons_at_length else _REPLY[end], settings.max_output_tokens or 10**9)
        self._turn = functools.cache(self._priced_turn)

    def use(self, plan: Plan) -> Use:
        turns = self._turns(plan)
        has_model = (self._traits.thinks and not self._follows_solution) or self._settings.grounding
        seconds = _SET_UP_AND_GRADING[self._end] + turns * (_STEP[self._end] + _THINKING[self._end] * has_model)
        if not (has_model and self._settings.model):
            return Use(turns, None, None, seconds) if has_model else Use(turns, 0, 0, seconds)
        usages = [self._turn(0 if self._settings.grounding else turn) for turn in range(turns)]
        costs = [each.cost for each in usages if each.cost is not None]
        tokens = sum(each.input_tokens + each.output_tokens for each in usages)
        return Use(turns, tokens, sum(costs) if len(costs) == turns else None, seconds)

    def _turns(self, plan: Plan) -> int:
        assert plan.turn_limit
        by_the_steps = min(len(plan.left) + 1, plan.turn_limit)
        if self._settings.grounding:
            return len(plan.left) if self._end else 1
        if not self._traits.thinks:
            return by_the_steps if self._end or self._follows_solution else 1
        return plan.turn_limit if self._end else by_the_steps

    def _priced_turn(self, earlier: int) -> Usage:
        """The turn that comes after so many."""
        from genai_prices import Usage as Tokens
        from genai_prices import calc_price

        from spiderdesk.agents.models.endpoint import price_list

        sent = self._sent(earlier)
        read, added = self._cached(earlier) if self._is_claude else (0, 0)
        tokens = Tokens(
            input_tokens=sent, output_tokens=self._written, cache_read_tokens=read, cache_write_tokens=added
        )
        provider, _, name = str(self._settings.model).partition(":")
        try:
            cost = float(calc_price(tokens, name, provider_id=price_list(provider)).total_price)
        except LookupError:
            cost = None
        return Usage(sent, self._written, cost)

    def _opening(self) -> int:
        passages = _PASSAGE * self._settings.rag_passages * self._settings.rag
        return passages + (_COMPUTER_TOOL if self._traits.uses_computer_tool and self._is_claude else _OPENING)

    def _screens_kept(self, earlier: int) -> int:
        from spiderdesk.agents.computer_use.native_history import GROWTH

        history = self._settings.history
        if not (self._traits.uses_computer_tool and self._is_claude) or earlier <= history:
            return min(earlier, history)
        return history + (earlier - history) % (history * (GROWTH - 1) + 1)

    def _sent(self, earlier: int) -> int:
        kept = self._screens_kept(earlier)
        replies = earlier if self._traits.uses_computer_tool else kept
        return self._opening() + (kept + 1) * self._screen() + replies * _REPLY[self._end]

    def _cached(self, earlier: int) -> tuple[int, int]:
        """The tokens that Claude reads from its cache, and those that it adds."""
        has_grown = earlier and self._screens_kept(earlier) > self._screens_kept(earlier - 1)
        read = self._sent(earlier - 1) if has_grown else self._opening() * bool(earlier)
        will_grow = self._traits.uses_computer_tool or earlier < self._settings.history
        return read, self._sent(earlier) - read if will_grow else 0

    def _screen(self) -> int:
        settings = self._settings
        if settings.track == "shell":
            return _PRINTED[self._end]
        patches = math.prod(math.ceil(side / _PATCH_PIXELS) for side in settings.screen)
        picture = patches if self._end or self._is_claude else min(patches, _LEAST_PICTURE)
        table = settings.table_tokens if self._end else min(settings.table_tokens, _LEAST_TABLE)
        return picture * (settings.observation != "a11y_tree") + table * (settings.observation != "screenshot")
