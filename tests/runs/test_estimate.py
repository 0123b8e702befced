"""`run --estimate`, against real runs of a scripted model that counts its tokens."""

import math
import os
import random

import pytest
from report.made_runs import add_episode, new_run, turn
from support.helpers import TINY_SUITE, cli
from support.model_server import ModelServer, Says, environment_with_dummy_keys

from spiderdesk.report import summarize
from spiderdesk.runs.estimate import estimate
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.selection import select_tasks
from spiderdesk.runs.settings import make_settings

CLAUDE = "anthropic:claude-opus-5-5"


def holds(size, episodes):
    spent = {
        "turns": sum(each["turns"] for each in episodes),
        "tokens": sum(each["input_tokens"] + each["output_tokens"] for each in episodes),
        "cost": sum(each["cost"] for each in episodes),
    }
    return all(getattr(size, name)[0] <= value <= getattr(size, name)[1] for name, value in spent.items())


def test_it_needs_no_key_no_layer_and_no_folder(tmp_path):
    bare = {"SPIDERDESK_CACHE": str(tmp_path / "cache"), "PATH": os.environ["PATH"]}
    command = ["run", "tiny/double", "--suite", TINY_SUITE, "--agent", "paper", "--model", CLAUDE, "--seeds", "0-3"]
    said = cli(*command, "--estimate", "--jobs", 2, "--out", tmp_path / "out", env=bare).stdout
    assert "4 episodes to run (0 finished): roughly 12 to 60 turns" in said
    assert all(words in said for words in (" tokens, and $", "with 2 at a time", "rests on assumptions"))
    assert not os.listdir(tmp_path)


def test_a_finished_task_that_the_command_does_not_name_counts_with_its_own_turn_limit(tmp_path):
    def settings(*tasks):
        return make_settings(agent="noop", **select_tasks(None, tasks))

    finished = settings("incident/resent-batch")
    run = new_run(tmp_path, {task: {"version": version} for task, version in finished.tasks.items()}, agent="noop")
    add_episode(run, "incident/resent-batch", "passed", [turn()] * 12, seconds=60)
    alone, beside = settings("calc/sort-stock"), settings("calc/sort-stock", "incident/resent-batch")
    assert estimate(alone, tmp_path).turns == estimate(beside, tmp_path).turns


@pytest.mark.slow
def test_a_real_run_lies_within_its_estimates(tmp_path):
    out, script = tmp_path / "out", [Says("x" * 400 + "\n```bash\nls -l /usr/bin | head -n 20\n```")] * 5 + ["DONE"]
    with ModelServer(script * 3, metered=True) as server:
        given = {"agent": "paper", "model": CLAUDE, "base_url": server.url("anthropic")}
        options = [part for name, value in given.items() for part in (f"--{name.replace('_', '-')}", value)]
        command = ["run", "tiny/double", "--suite", TINY_SUITE, "--track", "shell", "--jobs", 1, "--out", out, *options]
        one, three = (
            make_settings(**given, **select_tasks(TINY_SUITE, ["tiny/double"], range(count), track="shell"))
            for count in (1, 3)
        )
        assumed = estimate(one, out)
        cli(*command, env=environment_with_dummy_keys())
        record, measured = (out / "run.json").read_bytes(), estimate(three, out)
        assert (out / "run.json").read_bytes() == record
        cli(*command, "--seeds", "0-2", env=environment_with_dummy_keys())
    first, *rest = summarize(RunFolder(out))["episodes"]
    assert (assumed.sample, measured.sample, measured.episodes, measured.finished, len(rest)) == (0, 1, 2, 1, 2)
    assert holds(assumed, [first]) and holds(measured, rest)
    assert math.sqrt(math.prod(measured.tokens)) == pytest.approx(
        sum(each["input_tokens"] + each["output_tokens"] for each in rest), rel=0.02
    )


@pytest.mark.parametrize(
    ("agent", "low", "high"), [("computer-use", (8.7e6, 9), (36.7e6, 27)), ("paper", None, (24.6e6, 96))]
)
def test_the_assumptions_agree_with_the_agents_metered_requests(agent, low, high):
    """The figures are those of docs/model-costs.md, where the paper agent's table is always full."""
    size = estimate(make_settings(agent=agent, model=CLAUDE, **select_tasks(None, [], set_name="quick")), None)
    for end, metered in enumerate((low, high)):
        assert not metered or (size.tokens[end], size.cost[end]) == pytest.approx(metered, rel=0.25)


@pytest.mark.slow
def test_the_range_from_a_few_tasks_holds_the_rest_and_narrows(tmp_path):
    chosen = select_tasks(None, ["terminal/*", "calc/*"], set_name="v1", instruction="abstract")
    settings, rng, held, widths = make_settings(agent="paper", **chosen), random.Random(0), 0, {}
    for trial in range(30):
        costs = {task: limit * rng.lognormvariate(0, 0.6) for task, limit in settings.turn_limits.items()}
        done = rng.sample(sorted(costs), 4 if trial % 2 else 12)
        run = new_run(tmp_path / str(trial), {task: {} for task in done}, **chosen)
        for task in done:
            add_episode(run, task, "failed", cost=costs.pop(task))
        low, high = estimate(settings, run.path).cost
        held += low <= sum(costs.values()) <= high
        widths.setdefault(len(done), []).append(high / low)
    assert held >= 25 and sum(widths[12]) < sum(widths[4])


def test_an_agent_is_priced_with_a_computer_tool_only_if_it_declares_one(tmp_path, monkeypatch):
    (tmp_path / "declaring_agents.py").write_text("""
from spiderdesk.agents import Traits
class Plain:
    def act(self, instruction, observation, results): ...
class NoPython(Plain):
    traits = Traits(uses_python=False)
class WithTool(Plain):
    traits = Traits(uses_computer_tool=True)
""")
    monkeypatch.syspath_prepend(tmp_path)
    given = {"model": CLAUDE, "observation": "screenshot", **select_tasks(TINY_SUITE, ["tiny/double"])}

    def tokens(agent):
        return estimate(make_settings(agent=agent, **given), None).tokens

    assert tokens("declaring_agents:NoPython") == tokens("declaring_agents:Plain") == tokens("paper")
    assert tokens("declaring_agents:WithTool") == tokens("computer-use") != tokens("paper")
