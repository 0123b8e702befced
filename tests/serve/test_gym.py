import os
import subprocess
import sys

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env
from serve.peers import REAL_TASK, SUITE, WRITE_A, WRITE_B, commands, descendants, running

from spiderdesk.actions import Done, Fail, Python, Write
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.tasks.suite import Suite

ID = "spiderdesk/Desktop-v0"


def notes(task="notes/two-words", **options):
    return gymnasium.make(ID, task=task, suite=SUITE, **{"observation": "a11y_tree", **options})


def rewards(env, *turns):
    return [pytest.approx(env.step(turn)[1]) for turn in turns]


def test_a_real_task_is_solved():
    before = set(descendants(os.getpid()))
    with gymnasium.make(ID, task=REAL_TASK, render_mode="rgb_array") as env:
        seen, info = env.reset(seed=3)
        assert seen["instruction"] == Suite().load(REAL_TASK, 3).instruction() and info["seed"] == 3
        first, *others = commands(3)
        seen, *outcome, info = env.step(f"I look.\n```python\npyautogui.write({first!r})\nprint('ж😀')\n```")
        assert outcome == [0, False, False] and info["results"][0].output == "ж😀\n"
        assert seen in env.observation_space and "access.log.2.gz" in seen["table"]
        assert info.keys() == {"task", "seed", "turn", "turn_limit", "results", "settled", "partial_elements"}
        assert env.render().shape == seen["screenshot"].shape and (env.render() != seen["screenshot"]).any()
        env.step([Write(line) for line in others])
        _, *outcome, info = env.step("DONE")
        assert outcome == [1, True, False] and info["status"] == "passed"
        assert running(set(descendants(os.getpid())) - before) == []
        assert env.render().any()
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step("DONE")


@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checker_passes():
    with notes(observation="screenshot_a11y_tree", action_space="json", render_mode="rgb_array") as env:
        check_env(env.unwrapped)


def test_seeds_repeat_and_the_turn_limit_truncates():
    """Covers what `check_env` skips for a live screen: all but the screen repeats."""
    with notes(max_steps=1, action_space="json") as env, notes(max_steps=1, action_space="json") as twin:
        drawn = []
        for each in (env, twin):
            each.reset(seed=5)
            seen, info = each.reset()
            stepped = each.step(Python(WRITE_A))[1:]
            for of_the_screen in ("settled", "partial_elements"):
                del info[of_the_screen], stepped[-1][of_the_screen]
            drawn.append((seen["instruction"], info, stepped))
        assert drawn[0] == drawn[1] and info["seed"] != 5
        assert seen["instruction"] == Suite(SUITE).load("notes/two-words", info["seed"]).instruction()
        *outcome, info = drawn[0][2]
        assert outcome == [0, False, True] and info["status"] == "failed"
        assert "does not allow Python" in info["results"][0].error


def test_info_says_when_a_screen_has_not_settled(monkeypatch):
    monkeypatch.setattr("spiderdesk.Episode.observe", lambda _: Observation(b"", [], partial=True, settled=False))
    with notes(observation="a11y_tree") as env:
        _, info = env.reset(seed=0)
    assert (info["settled"], info["partial_elements"]) == (False, True)


def test_the_dense_reward_is_the_change_in_partial():
    with notes(reward="checks", max_steps=4) as env:
        env.reset(seed=0)
        undo = "import os; os.remove('/home/user/a')"
        assert rewards(env, WRITE_A, undo, WRITE_A, WRITE_B) == [0.5, -0.5, 0.5, 0.5]
        env.reset(seed=0)
        damage = "open('/home/user/keep', 'w')"
        assert rewards(env, [], WRITE_A, f"{WRITE_B};{damage}", Done()) == [0, 0.5, -0.5, 0]
        env.reset(seed=0)
        assert rewards(env, WRITE_A, Fail()) == [0.5, -0.5]


@pytest.mark.parametrize("reward", ["end", "checks"])
def test_giving_up_earns_nothing_unless_the_task_is_impossible(reward):
    with notes(reward=reward) as env:
        env.reset(seed=0)
        assert env.step([Python(WRITE_A), Python(WRITE_B), Fail()])[1:4] == (0, True, False)
        env.reset(options={"task": "notes/impossible"})
        assert env.step("FAIL")[1:4] == (1, True, False)


def test_a_wrong_action_spends_no_turn_and_a_lost_desktop_truncates():
    with notes() as env:
        env.reset(seed=0)
        with pytest.raises(UsageError, match="a step takes"):
            env.unwrapped.step(7)
        with pytest.raises(UsageError, match="reset option"):
            env.reset(options={"tusk": 1})
        env.unwrapped._episode.desktop.close()
        seen, *outcome, info = env.step("DONE")
        assert outcome == [0, False, True] and seen in env.observation_space
        assert (info["status"], info["turn"]) == ("error", 1) and "closed" in info["error"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"task": "notes/two-word"}, "notes/two-words"),
        ({"observation": "pixels"}, "no observation"),
        ({"reward": "check"}, "Did you mean 'checks'"),
        ({"max_steps": 0}, "max_steps"),
        ({"table_tokens": "many"}, "table_tokens"),
    ],
)
def test_wrong_options_are_refused_at_once(options, words):
    with pytest.raises(UsageError, match=words):
        notes(**options)


@pytest.mark.parametrize("context", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_two_run_in_a_vector(context):
    """From `python -c`, as from a notebook, a spawned worker has no script to import spiderdesk for it."""
    script = f"""
import spiderdesk, gymnasium
make = lambda: gymnasium.make({ID!r}, task="notes/two-words", suite={str(SUITE)!r})
envs = gymnasium.vector.AsyncVectorEnv([make, make], context={context!r})
first, info = envs.reset(seed=[1, 2])
assert first in envs.observation_space and first["screenshot"].any() and list(info["seed"]) == [1, 2]
assert len(set(first["instruction"])) == 2 and "票😀" in first["instruction"][1]
solution = [spiderdesk.actions.Python({WRITE_A + ";" + WRITE_B!r}), spiderdesk.actions.Done()]
_, reward, terminated, _, info = envs.step([solution, "no action"])
assert list(reward) == [1, 0] and list(terminated) == [True, False] and info["status"][0] == "passed"
assert info["results"][1][0].error
later, *_ = envs.step(envs.action_space.sample())
assert [a == b for a, b in zip(first["instruction"], later["instruction"])] == [False, True]
envs.close()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr


def test_a_warm_environment_has_the_same_seeds_and_its_next_desktop_ready():
    before = set(descendants(os.getpid()))
    drawn = gymnasium.utils.seeding.np_random(7)[0].integers(2**31, size=2).tolist()
    with notes(warm=True) as env:
        env.reset(seed=7)
        waiting = env.unwrapped._pool._coming[0].episode.result()
        assert env.reset()[1]["seed"] == drawn[0]
        assert env.unwrapped._episode is waiting
        assert rewards(env, WRITE_A, WRITE_B, Done()) == [0, 0, 1]
        assert [env.reset()[1]["seed"], env.reset(seed=1)[1]["seed"]] == [drawn[1], 1]
    assert set(descendants(os.getpid())) <= before
