"""Prints the table of docs/model-costs.md: what the `quick` set would cost with Claude.

The agents build their real requests, and the tests' scripted server counts them by Anthropic's documented rules.
It needs no desktop and no key, and sends nothing beyond loopback.
"""

import io
import statistics
import sys
from pathlib import Path

from genai_prices import Usage, calc_price
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.model_claude import CHARACTERS_A_TOKEN
from support.model_server import ModelServer, Says

import spiderdesk
from spiderdesk.actions import ActionResult
from spiderdesk.episodes.plan import Plan
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.selection import select_tasks
from spiderdesk.runs.settings import make_settings
from spiderdesk.tasks import Task
from spiderdesk.tasks.suite import Suite

MODEL = "claude-opus-5-5"
THINKING_TOKENS, TEXT_TOKENS = 200, 50
_THINKING, _TEXT = ("x" * CHARACTERS_A_TOKEN * tokens for tokens in (THINKING_TOKENS, TEXT_TOKENS))
REPLIES = {
    "computer-use": Says(_TEXT, [{"action": "left_click", "coordinate": [640, 360]}], thinking=_THINKING),
    "paper": Says(f"{_TEXT}\n```python\npyautogui.click(index_12)\n```", thinking=_THINKING),
}


def full_screen() -> Observation:
    """A picture's tokens depend only on its size. The elements are enough to fill the table."""
    picture = io.BytesIO()
    Image.new("RGB", (1920, 1080), "white").save(picture, "PNG")
    boxes = [Box(64 * (number % 30), 30 * (number // 30), 60, 24) for number in range(600)]
    return Observation(picture.getvalue(), [Element("push-button", "Format cells", "", box) for box in boxes])


def episode(agent_name: str, task: Task, instruction: str, turns: int) -> list[spiderdesk.Usage]:
    with ModelServer([REPLIES[agent_name]], metered=True) as server:
        settings = make_settings(
            agent=agent_name, tasks={}, model=f"anthropic:{MODEL}", base_url=server.url("anthropic")
        )
        agent, screen, used = AgentMaker(settings)(task), full_screen(), []
        for turn in range(turns):
            used.append(agent.act(instruction, screen, [ActionResult()] * bool(turn)).usage)
            server.requests.clear()
        agent.close()
    return used


def without_cache(used: spiderdesk.Usage) -> float:
    tokens = Usage(input_tokens=used.input_tokens, output_tokens=used.output_tokens)
    return float(calc_price(tokens, MODEL, provider_id="anthropic").total_price)


def main() -> None:
    settings = make_settings(agent="paper", **select_tasks(None, [], (), None, "quick", False))
    tasks = [Suite().load(name) for name in settings.tasks]
    plans = [Plan(Suite().load(key.task), settings.spec_for(key)) for key in settings.episodes()]
    limits = [plan.turn_limit for plan in plans]
    lengths = {"One a step": [len(plan.left) + 1 for plan in plans], "To the limit": limits}
    # Episodes differ only in their instruction and their length, so one long one stands for them all.
    instruction = "x" * round(statistics.mean(len(plan.instruction([])) for plan in plans))
    print("| Agent | Turns | In all | Input tokens | Read from the cache | Cached | Without a cache |")
    print("|---|---|---|---|---|---|---|")
    for agent in REPLIES:
        longest = episode(agent, tasks[0], instruction, max(limits))
        for label, counts in lengths.items():
            turns = [turn for count in counts for turn in longest[:count]]
            tokens, read = sum(each.input_tokens for each in turns), sum(each.cache_read_tokens for each in turns)
            costs = f"${sum(each.cost for each in turns):.0f} | ${sum(map(without_cache, turns)):.0f}"
            print(
                f"| `{agent}` | {label} | {len(turns):,} | {tokens / 1e6:.1f} million | {read / tokens:.0%} | {costs} |"
            )


if __name__ == "__main__":
    main()
