import base64
import io
import json
import signal

import pytest
from frameworks import scripted
from frameworks.scripted import DONE, NOTHING, WRITE_A, WRITE_B, example, run
from inspect_ai import eval as evaluate
from inspect_ai.agent import react
from inspect_ai.log import read_eval_log
from inspect_ai.model import ContentImage, ModelOutput, ModelUsage, get_model
from PIL import Image
from support.helpers import eventually
from support.model_server import Fails, Hangs, ModelServer, Says

from spiderdesk.errors import UsageError
from spiderdesk.frameworks.inspect import act, desktop

TWO_WORDS = 'exec inspect eval spiderdesk/desktop --model "openai-api/openai/$MODEL" -T tasks=notes/two-words'


def log_in(folder):
    return read_eval_log(max(folder.glob("logs/*.eval")), resolve_attachments=True)


def scores(sample):
    return {name: score.value for name, score in (sample.scores or {}).items()}


def command(folder, script, more=""):
    with ModelServer(script) as model:
        run(f"{TWO_WORDS} {more}", folder, model)
    return log_in(folder), model.requests


def assert_no_token_in_log(folder, server):
    assert scripted.token_of(server) not in log_in(folder).model_dump_json()


def mock(*outputs):
    for each in outputs:
        # Without it the mock would download a tokenizer.
        each.usage = ModelUsage()
    return get_model("mockllm/model", custom_outputs=outputs)


def says(text):
    return ModelOutput.from_content("mockllm", text)


def calls(actions):
    return ModelOutput.for_tool_call("mockllm", "act", {"actions": actions})


def test_the_documented_command_solves_a_task_on_the_screen_and_logs_its_screenshots(real, tmp_path):
    with ModelServer([scripted.sort_stock]) as model:
        run(example("Inspect AI", "sh"), tmp_path, model)
    log = log_in(tmp_path)
    assert {each.id: scores(each) for each in log.samples} == {
        f"calc/sort-stock@{seed}": {"passed": "C", "partial": 1, "quality": 1} for seed in (0, 1)
    }
    assert log.results.scores[0].metrics["accuracy"].value == 1
    scripted.assert_shown_a_window_of_screens(model.requests, episodes=2)
    images = [each.content[1] for each in log.samples[0].messages if each.role == "user"]
    assert [Image.open(io.BytesIO(base64.b64decode(each.image.split(",")[1]))).size for each in images] == [
        (1920, 1080)
    ] * 6
    assert_no_token_in_log(tmp_path, real)


def test_the_documented_agent_solves_a_task_in_the_shell_with_the_tool(real, tmp_path):
    def policy(request):
        message = {"role": "assistant", "content": "It is done."}
        if request.body["messages"][-1]["role"] == "user":
            function = {"name": "act", "arguments": json.dumps({"actions": scripted.failed_requests(request)})}
            message = {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]}
        choice = {"index": 0, "message": message, "finish_reason": "stop"}
        return {"id": "1", "object": "chat.completion", "created": 1, "model": "scripted", "choices": [choice]}

    with ModelServer([policy]) as model:
        # Its check of a request knows no tool messages.
        model.apis[0].check = lambda body, headers: None
        assert run(["python", "-c", example("Inspect AI", "python")], tmp_path, model).split()[-1] == "1.0"


def test_the_tool_answers_with_the_screen_as_an_image(real, tmp_path):
    model = mock(calls("```python\npyautogui.write('hello')\n```"), calls("```FAIL```"), calls("```WAIT```"), says("."))
    agent = react(prompt=None, tools=[act()], submit=False)
    (log,) = evaluate(desktop("terminal/failed-requests"), solver=agent, model=model, log_dir=str(tmp_path))
    screen, ended, refused = (each for each in log.samples[0].messages if each.role == "tool")
    assert "hello" in screen.text and isinstance(screen.content[1], ContentImage)
    assert "has ended" in ended.text and "has ended" in refused.error.message
    assert scores(log.samples[0])["passed"] == "I"


def test_the_model_is_sent_what_the_papers_agent_sends(real, tmp_path):
    script = [f"```bash\necho {number}\n```" for number in range(6)] + [DONE]
    commands = [
        'inspect eval spiderdesk/desktop --model "openai-api/openai/$MODEL" -T tasks=terminal/failed-* -T track=shell',
        "spiderdesk run terminal/failed-requests --track shell --agent paper --model openai:x --out run",
    ]
    sent = []
    for each in commands:
        with ModelServer(script) as model:
            run(each, tmp_path, model)
        sent.append([[(one["role"], one["content"]) for one in request.body["messages"]] for request in model.requests])
    assert sent[0] == sent[1] and len(sent[0]) == 7


def test_wrong_work_is_incorrect_and_only_the_log_has_the_seed_and_the_reasons(notes, tmp_path):
    log, requests = command(tmp_path, [WRITE_A, DONE], "-T seeds=987654")
    (sample,) = log.samples
    assert scores(sample) == {"passed": "I", "partial": 0.5, "quality": 0.5}
    assert "b is written" in sample.scores["passed"].explanation
    assert not any(word in each.text for each in requests for word in ("987654", "b is written", "two-words"))
    with ModelServer([DONE]) as model:
        run("inspect score logs/*.eval --scorer spiderdesk/partial --action overwrite --overwrite", tmp_path, model)
    assert scores(log_in(tmp_path).samples[0]) == {"partial": 0.5}


def test_graded_work_has_a_quality_beyond_its_bar(graded, tmp_path):
    model = mock(says("```bash\necho 0.75 > a\n```"), says(DONE))
    (log,) = evaluate(desktop("notes/guess"), model=model, log_dir=str(tmp_path))
    assert scores(log.samples[0]) == {"passed": "C", "partial": 1, "quality": 0.75}


def test_epochs_are_rollouts_of_one_task_and_seed_and_may_keep_every_turn(notes, tmp_path):
    def policy(request):
        return [WRITE_A, NOTHING, NOTHING, NOTHING, WRITE_B, DONE][len(request.body["messages"]) // 2 - 1]

    log, requests = command(tmp_path, [policy], "-T seeds=3,5 --epochs 3 -T history=null")
    assert [scores(each)["passed"] for each in log.samples] == ["C"] * 6
    assert len({each.text for each in requests if len(each.body["messages"]) == 2}) == 2


@pytest.mark.parametrize(
    ("last", "more"),
    [
        (NOTHING, "--message-limit 7"),
        (NOTHING, "--token-limit 3000"),
        (Hangs(), "--time-limit 30"),
        (Fails(400, "The input length is over the model's limit"), ""),
        (Says(NOTHING, ending="length"), "-T max_steps=3"),
    ],
)
def test_at_a_limit_the_desktop_is_graded_as_it_stands(notes, tmp_path, last, more):
    log, requests = command(tmp_path, [WRITE_A, WRITE_B, last], more)
    assert scores(log.samples[0])["passed"] == "C" and len(requests) == 3


def test_a_lost_desktop_is_an_error_with_no_score_and_a_retry_runs_it_again(notes, tmp_path):
    with ModelServer([WRITE_A, scripted.losing_the_desktop(notes), WRITE_A, WRITE_B]) as model:
        run(f"({TWO_WORDS} -T max_steps=2) || true", tmp_path, model)
        log = log_in(tmp_path)
        assert log.status == "error" and "GuestLost" in log.samples[0].error.message and not log.samples[0].scores
        assert_no_token_in_log(tmp_path, notes)
        run("inspect eval-retry logs/*.eval", tmp_path, model)
    assert scores(log_in(tmp_path).samples[0])["passed"] == "C" and len(model.requests) == 4


def test_a_desktop_that_never_starts_is_an_error_and_the_others_go_on(notes, tmp_path):
    model = mock(says(WRITE_A), says(WRITE_B), says(DONE))
    task = desktop(["notes/broken", "notes/two-words"])
    (log,) = evaluate(task, model=model, fail_on_error=False, log_dir=str(tmp_path))
    assert [(bool(each.error), scores(each).get("passed")) for each in log.samples] == [(True, None), (False, "C")]


def test_cancelling_frees_the_desktops_and_the_queue(notes, tmp_path):
    with ModelServer([Hangs()]) as model, scripted.start(f"{TWO_WORDS} --epochs 5", tmp_path, model) as process:
        try:
            eventually(lambda: len(model.requests) == 2 and scripted.status(notes)["queued"] == 3, 120)
        finally:
            process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
        scripted.assert_idle(notes)
    assert not any(each.scores for each in log_in(tmp_path).samples)


def test_a_server_argument_takes_its_token_from_the_environment(notes, tmp_path, monkeypatch):
    monkeypatch.delenv("SPIDERDESK_SERVER")
    with pytest.raises(UsageError, match="SPIDERDESK_TOKEN"):
        desktop(server=notes.address)
    monkeypatch.setenv("SPIDERDESK_TOKEN", token := scripted.token_of(notes))
    log, _ = command(tmp_path, [WRITE_A, WRITE_B, DONE], f"-T server={notes.address.removesuffix(f'{token}/')}")
    assert scores(log.samples[0])["passed"] == "C"
    assert_no_token_in_log(tmp_path, notes)


def test_a_wrong_history_is_refused_before_any_desktop_starts(notes):
    with pytest.raises(UsageError, match="`history` is a whole number"):
        desktop(history=-1)
