"""How large a study will be, before it runs."""

from dataclasses import dataclass

from spiderdesk.episodes.plan import Plan
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.studies.study import Study
from spiderdesk.tasks.suite import Suite

# Rough sizes, in tokens. Services count a picture of the screen as 1,100 to 2,700.
_PROMPT, _PICTURE, _REPLY, _PASSAGE, _PRINTED = 1500, 1600, 300, 512, 1000


@dataclass(frozen=True)
class Estimate:
    """Of what is left to run. Each pair is for an agent that takes a turn a step, and one that uses all its turns."""

    episodes: int
    finished: int
    turns: tuple[int, int]
    tokens: tuple[int, int]
    cost: tuple[float, float] | None


def estimate(study: Study) -> Estimate:
    episodes = finished = 0
    turns, tokens = [0, 0], [0, 0]
    cost: list[float] | None = [0.0, 0.0]
    for arm in study.arms:
        settings, run = arm.settings, arm.run()
        pending = run.pending() if run else settings.episodes()
        episodes, finished = episodes + len(pending), finished + len(settings.episodes()) - len(pending)
        lengths = {task: _turns(settings, task) for task in {key.task for key in pending}}
        price = _price(settings, _tokens_sent(settings))
        cost = cost if price is not None else None
        for bound in (0, 1):
            count = sum(lengths[key.task][bound] for key in pending)
            turns[bound] += count
            tokens[bound] += count * (_tokens_sent(settings) + _REPLY)
            if cost and price is not None:
                cost[bound] += count * price
    return Estimate(
        episodes, finished, (turns[0], turns[1]), (tokens[0], tokens[1]), (cost[0], cost[1]) if cost else None
    )


def _turns(settings: Settings, task_id: str) -> tuple[int, int]:
    task = Suite(settings.suite).load(task_id)
    plan = Plan(task, settings.spec_for(EpisodeKey(task_id, 0, "abstract", 1)))
    if settings.grounding:
        return 0, len(plan.left)
    assert plan.turn_limit
    return min(len(plan.left) + 1, plan.turn_limit), plan.turn_limit


def _tokens_sent(settings: Settings) -> int:
    """With a full history and a full table."""
    screen = _PICTURE * (settings.observation != "a11y_tree")
    screen += settings.table_tokens * (settings.observation != "screenshot")
    screen = _PRINTED if settings.track == "shell" else screen
    history = 0 if settings.grounding else settings.history
    return _PROMPT + _PASSAGE * settings.rag_passages * settings.rag + screen + history * (screen + _REPLY)


def _price(settings: Settings, tokens_sent: int) -> float | None:
    """Of one turn, from the list that comes with genai-prices."""
    from genai_prices import Usage, calc_price

    from spiderdesk.agents.models.endpoint import price_list

    provider, _, name = (settings.model or "").partition(":")
    try:
        return float(
            calc_price(
                Usage(input_tokens=tokens_sent, output_tokens=_REPLY), name, provider_id=price_list(provider)
            ).total_price
        )
    except LookupError:
        return None
