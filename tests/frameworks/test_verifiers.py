import asyncio
import json
import signal

import pytest
import verifiers.v1 as vf
from frameworks import scripted
from frameworks.scripted import DONE, NOTHING, WRITE_A, WRITE_B, example, run
from support.helpers import descendants, eventually, host_processes
from support.model_server import Fails, Hangs, ModelServer
from verifiers.v1.serve import EnvClient, EnvServer, env_config_data
from verifiers.v1.utils.loaders import load_taskset, resolve_env_config

MODEL = '--no-push -m "$MODEL" --client.base-url "$OPENAI_BASE_URL" --client.api-key-var OPENAI_API_KEY'
TWO_WORDS = f"exec vf-eval spiderdesk-verifiers --env.taskset.tasks notes/two-words {MODEL}"


def episodes_in(folder):
    (path,) = folder.glob("outputs/*/traces.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()]


def traces_in(folder):
    return [trace for episode in episodes_in(folder) for trace in episode["traces"]]


def scores(trace):
    return {name: reward["score"] for name, reward in trace["rewards"].items()}


def evaluate(folder, script, more=""):
    with ModelServer(script) as model:
        run(f"{TWO_WORDS} {more}", folder, model)
    return traces_in(folder), model.requests


def test_the_documented_command_solves_a_task_on_the_screen_with_images_as_images(real, tmp_path):
    with ModelServer([scripted.sort_stock]) as model:
        run(example("verifiers", "sh"), tmp_path, model)
    traces = traces_in(tmp_path)
    full = {"passed": 1, "partial": 1, "quality": 1}
    assert [(scores(each), each["stop_condition"]) for each in traces] == [(full, "done")] * 2
    scripted.assert_shown_a_window_of_screens(model.requests, episodes=2)
    first, second = (each for each in model.requests if len(each.images) == 1)
    assert first.text == second.text
    assert all("data:image/png;base64," in json.dumps(each["nodes"]) for each in traces)
    scripted.assert_no_token_under(tmp_path, real)


def test_the_documented_file_runs_groups_in_the_shell_track_each_as_one_branch(real, tmp_path):
    def slowly(request):
        waited = len(request.body["messages"]) // 2 - 1
        if waited == 0:
            return scripted.failed_requests(request)
        return NOTHING if waited < 5 else DONE

    (tmp_path / "desk.toml").write_text(example("verifiers", "toml"))
    with ModelServer([slowly]) as model:
        run(f"vf-eval @ desk.toml {MODEL}", tmp_path, model)
    traces = traces_in(tmp_path)
    ids = [f"terminal/failed-requests@{seed}" for seed in (0, 1) for _ in range(4)]
    assert sorted(each["task"]["data"]["id"] for each in traces) == ids
    assert len({each.text for each in model.requests if len(each.body["messages"]) == 2}) == 2
    for trace in traces:
        assert sum(each["score"] * each["weight"] for each in trace["rewards"].values()) == 1.5
        assert [node.get("parent") for node in trace["nodes"]] == [None, *range(12)]


def test_wrong_work_scores_0_and_the_model_sees_no_seed_or_reason(notes, tmp_path):
    (trace,), requests = evaluate(tmp_path, [WRITE_A, DONE], "--env.taskset.seeds 987654")
    assert trace["ok"] and scores(trace) == {"passed": 0, "partial": 0.5, "quality": 0.5}
    assert not any(word in each.text for each in requests for word in ("987654", "secret-", "two-words"))


def test_graded_work_has_a_quality_beyond_its_bar(graded, tmp_path):
    with ModelServer(["```bash\necho 0.75 > a\n```", DONE]) as model:
        run(f"vf-eval spiderdesk-verifiers {MODEL}", tmp_path, model)
    assert [scores(each) for each in traces_in(tmp_path)] == [{"passed": 1, "partial": 1, "quality": 0.75}]


def test_a_turn_that_repeats_another_word_for_word_is_still_taken(notes, tmp_path):
    append = "```bash\nprintf x >> count\n```"
    check = "```bash\n[ $(cat count) = xxxx ] && printf one > a && cp keep b; rm count\n```"
    harness = "--env.agent.harness.id spiderdesk-verifiers --env.agent.harness.history 0"
    (trace,), requests = evaluate(tmp_path, [append] * 4 + [check, DONE], harness)
    assert requests[1].body == requests[2].body and scores(trace)["passed"] == 1


@pytest.mark.parametrize(
    ("last", "more", "stop"),
    [
        (NOTHING, "--env.agent.max-turns 2", "max_turns"),
        (Fails(400, "This model's maximum context length is 99 tokens"), "", "context_length"),
        (NOTHING, """--env.taskset.settings '{"max_steps": 2}'""", "out_of_turns"),
    ],
)
def test_at_a_limit_the_desktop_is_graded_as_it_stands(notes, tmp_path, last, more, stop):
    (trace,), _ = evaluate(tmp_path, [WRITE_A, WRITE_B, last], more)
    assert (trace["ok"], trace["stop_condition"], scores(trace)["passed"]) == (True, stop, 1)


def test_a_lost_desktop_is_an_error_with_no_reward_and_resuming_runs_it_again(notes, tmp_path):
    with ModelServer([WRITE_A, scripted.losing_the_desktop(notes), WRITE_A, WRITE_B, DONE]) as model:
        run(TWO_WORDS, tmp_path, model)
        (trace,) = traces_in(tmp_path)
        assert not trace["ok"] and not trace["rewards"] and trace["errors"][0]["type"] == "SandboxError"
        scripted.assert_no_token_under(tmp_path, notes)
        run("vf-eval @ outputs/*/configs/resolved/eval.json --resume", tmp_path, model)
    assert scores(traces_in(tmp_path)[-1])["passed"] == 1


def test_a_failing_model_service_is_an_error_on_both_sides(notes, tmp_path):
    (trace,), _ = evaluate(tmp_path, [WRITE_A, Fails(401)])
    assert not trace["ok"] and not trace["rewards"] and trace["errors"][0]["type"] == "ProviderError"
    eventually(lambda: "error" in notes.log.read_text().splitlines()[-1])


def test_cancelling_frees_the_desktops_and_the_queue(notes, tmp_path):
    with ModelServer([Hangs()]) as model, scripted.start(f"{TWO_WORDS} -r 5", tmp_path, model) as process:
        try:
            eventually(lambda: len(model.requests) == 2 and scripted.status(notes)["queued"] == 3, 120)
        finally:
            process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        scripted.assert_idle(notes)


def test_a_trainer_runs_a_group_through_verifiers_environment_server(notes):
    config = resolve_env_config({"taskset": {"id": "spiderdesk-verifiers", "tasks": "notes/two-words"}})
    (task,) = load_taskset(config.taskset)

    async def group(model):
        server = EnvServer(resolve_env_config(env_config_data(config)), "tcp://127.0.0.1:0")
        serving, client = asyncio.create_task(server.run()), EnvClient(server.address)
        policy = vf.EvalClientConfig(base_url=model.url(), api_key_var="NO_KEY")
        try:
            data = task.data.model_dump(mode="json")
            return await asyncio.gather(*(client.run(policy, "scripted", vf.SamplingConfig(), data) for _ in range(3)))
        finally:
            await client.close()
            serving.cancel()
            await asyncio.wait([serving])

    with ModelServer([lambda request: [WRITE_A, WRITE_B, DONE][len(request.body["messages"]) // 2 - 1]]) as model:
        episodes = asyncio.run(group(model))
    assert [(each.ok, each.traces[0].reward) for each in episodes] == [(True, 1)] * 3


def test_a_server_argument_takes_its_token_from_the_environment(notes, tmp_path, monkeypatch):
    monkeypatch.delenv("SPIDERDESK_SERVER")
    with ModelServer([DONE]) as model:
        refusal = run(f"{TWO_WORDS} --env.taskset.server {notes.address}", tmp_path, model, succeeds=False)
    assert "SPIDERDESK_TOKEN" in refusal and not list(tmp_path.iterdir())
    monkeypatch.setenv("SPIDERDESK_TOKEN", token := scripted.token_of(notes))
    origin = notes.address.removesuffix(f"/{token}/")
    (trace,), _ = evaluate(tmp_path, [WRITE_A, WRITE_B, DONE], f"--env.taskset.server {origin}")
    assert scores(trace)["passed"] == 1
    scripted.assert_no_token_under(tmp_path, notes)


def test_with_no_address_it_starts_a_server_that_ends_with_it(tmp_path, monkeypatch):
    monkeypatch.delenv("SPIDERDESK_SERVER", raising=False)
    family = {}

    def policy(request):
        family.update(descendants(process.pid))
        return scripted.failed_requests(request)

    command = (
        f"exec vf-eval spiderdesk-verifiers --env.taskset.tasks terminal/failed-* --env.taskset.track shell {MODEL}"
    )
    with ModelServer([policy]) as model, scripted.start(command, tmp_path, model) as process:
        output = process.communicate(timeout=300)[0]
    assert [scores(each)["passed"] for each in traces_in(tmp_path)] == [1], output
    assert any("serve" in each for each in family.values())
    eventually(lambda: not family.keys() & host_processes().keys())


@pytest.mark.parametrize("agent", ["paper", "computer-use"])
def test_the_model_agents_say_in_one_line_that_the_sdk_is_too_old(tmp_path, agent):
    with ModelServer([DONE]) as model:
        command = f"spiderdesk run calc/sort-stock --agent {agent} --model openai:x --out run"
        (line,) = run(command, tmp_path, model, succeeds=False).splitlines()
    assert "[openai]" in line
