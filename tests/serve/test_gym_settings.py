"""What Gymnasium has of an episode's settings, and its recording."""

import gymnasium
import pytest
from support.helpers import TINY_SUITE, cli, read_turns, report_of

from spiderdesk.actions import Done
from spiderdesk.errors import UsageError
from spiderdesk.runs.folder import RunFolder

ID = "spiderdesk/Desktop-v0"
TINY = {"task": "tiny/double", "suite": TINY_SUITE}
SOLVE = "```bash\necho 'echo $(( $(cat ~/in/number) * 2 ))' > double.sh; bash double.sh > answer; echo é\n```"


def test_several_processes_record_one_run_that_is_reported_and_regraded(tmp_path):
    options = {**TINY, "track": "shell", "record": tmp_path}
    envs = gymnasium.make_vec(ID, 2, vectorization_mode="async", **options)
    try:
        envs.reset(seed=[5, 5])
        seen, *_ = envs.step([SOLVE, "```bash\nfalse\n```"])
        assert seen["output"] == ("é\n", "[the command ended with status 1]\n")
        assert envs.step(["DONE", "DONE"])[1].tolist() == [1, 0]
    finally:
        envs.close()
    with gymnasium.make(ID, **options) as env:
        seen, _ = env.reset(seed=2**31 - 1, options={"task": "tiny/impossible"})
        assert seen in env.observation_space and env.step(env.action_space.sample())[4]["results"][0].ok
        env.step("```bash\nsh list.sh\n```")
        assert env.step("FAIL")[1] == 1
        env.reset()
    report, run = report_of(tmp_path), RunFolder(tmp_path)
    assert [report[name] for name in ("total", "passed", "unfinished")] == [3, 2, 1]
    assert [(each.seed, each.attempt) for each in run.results()] == [(5, 1), (5, 2), (2**31 - 1, 1)]
    assert SOLVE in [read_turns(run.episode_folder(each.key))[0]["reply"] for each in run.results()]
    assert cli("regrade", tmp_path, "--suite", TINY_SUITE).returncode == 0
    for other in ({"track": "gui"}, {"action_timeout": 5}):
        with pytest.raises(UsageError, match="other settings"):
            gymnasium.make(ID, **options | other)
    with gymnasium.make(ID, **options, max_steps="task") as env, pytest.raises(UsageError, match="one start_at"):
        env.reset(options={"start_at": 1})
    with pytest.raises(UsageError, match="takes no observation"):
        gymnasium.make(ID, **options, action_space="json")


def test_it_starts_at_a_step_on_a_small_screen_and_times_out(tmp_path):
    with gymnasium.make(ID, **TINY, observation="screenshot", screen=(1280, 720), episode_timeout=1e-6) as env:
        seen, _ = env.reset(seed=0, options={"start_at": 1})
        assert seen["screenshot"].shape == (720, 1280, 3) and seen in env.observation_space
        _, *outcome, info = env.step("import os; os.system('bash double.sh > answer')")
        assert outcome == [1, False, True] and info["status"] == "passed"
        env.reset(seed=0, options={"start_at": 0})
        assert env.step(Done())[1:4] == (0, True, False)
    with gymnasium.make(ID, **TINY, observation="screenshot", start_at=1, record=tmp_path) as env:
        env.reset(seed=0)
        env.step("DONE")
    assert "did the steps up to step 1 of each task" in cli("report", tmp_path).stdout
