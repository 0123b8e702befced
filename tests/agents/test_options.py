"""Each option reaches the model, or is refused."""

import json

import pytest
from support.helpers import TINY_SUITE, cli

from spiderdesk.errors import UsageError
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.studies.designs import design_named
from spiderdesk.studies.study import Study

GEMINI = "google:gemini-3-flash-preview"


def at(body, path):
    for name in path.split("."):
        body = body[name]
    return body


@pytest.mark.parametrize(
    ("model", "agent", "effort", "path", "sent"),
    [
        ("openai:Qwen/Qwen3.5-9B", "paper", "none", "reasoning_effort", "none"),
        ("openai:local", "paper", "high", "reasoning_effort", "high"),
        ("openai:gpt-5.4", "computer-use", "xhigh", "reasoning.effort", "xhigh"),
        ("openai:gpt-9", "computer-use", "low", "reasoning.effort", "low"),
        ("anthropic:claude-opus-5-5", "computer-use", "max", "output_config.effort", "max"),
        ("anthropic:anthropic/claude-opus-4.7", "paper", "low", "thinking.type", "adaptive"),
        ("anthropic:claude-opus-5", "paper", "none", "thinking.type", "disabled"),
        ("anthropic:claude-haiku-4-5", "paper", "low", "thinking.type", "enabled"),
        (GEMINI, "computer-use", "low", "generationConfig.thinkingConfig.thinking_level", "LOW"),
    ],
)
def test_effort_is_sent_in_each_vendors_words(bench, model, agent, effort, path, sent):
    made = bench(["DONE"], model, agent, effort=effort)
    made.act()
    assert at(made.requests[0].body, path) == sent


@pytest.mark.parametrize(
    ("model", "agent", "path", "fields"),
    [
        ("openai:local", "paper", "chat_template_kwargs.thinking", {"chat_template_kwargs": {"thinking": 7}}),
        ("openai:gpt-5.4", "computer-use", "max_tool_calls", {"max_tool_calls": 7}),
        ("anthropic:claude-sonnet-4-6", "paper", "max_tokens", {"max_tokens": 7}),
        (GEMINI, "paper", "generationConfig.seed", {"generationConfig": {"seed": 7}}),
    ],
)
def test_extra_fields_are_sent(bench, model, agent, path, fields):
    made = bench(["DONE"], model, agent, extra_body=json.dumps(fields))
    made.act()
    assert at(made.requests[0].body, path) == 7


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"effort": "hard"}, "--effort hard: .*'high'"),
        ({"extra_body": "{top_k: 1}"}, "takes a JSON object.*double quotes"),
        ({"extra_body": "[1]"}, "takes a JSON object"),
        ({"extra_body": '{"a": NaN}'}, "takes a JSON object"),
        ({"extra_body": '{"model": "other"}'}, "cannot set `model`"),
    ],
)
def test_wrong_values_are_refused(options, told):
    with pytest.raises(UsageError, match=told):
        make_settings(agent="paper", tasks={}, **options)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_sampling_that_a_model_refuses_is_recorded_as_not_sent(bench, caplog):
    assert bench(["DONE"], "anthropic:claude-opus-5", temperature=0.3).act().details["not_sent"] == ["temperature"]
    assert "refuses temperature" in caplog.text
    assert "not_sent" not in bench(["DONE"], GEMINI, temperature=0.3, top_p=0.5).act().details


def test_a_study_sets_them_for_each_arm(tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[grid]\neffort = ["low", "high"]\n[arms.a]\napi_key_env = "A_KEY"\nextra_body = { top_k = 20 }\n'
    )
    study = Study(design_named(str(tmp_path / "mine.toml")), {"tasks": {}}, tmp_path / "out")
    given = [(arm.settings.effort, arm.settings.api_key_env, arm.settings.extra_body) for arm in study.arms]
    assert given == [(effort, "A_KEY", {"top_k": 20}) for effort in ("low", "high")]


@pytest.mark.parametrize(
    ("command", "option"),
    [
        (["run", "--agent", "mine:Agent", "--model", "X", "--temperature", "0.3"], "--model"),
        (["run", "--agent", "reference", "--effort", "low"], "--effort"),
        (["run", "--agent", "computer-use", "--model", "openai:gpt-5.4", "--table-tokens", "99"], "--table-tokens"),
        (["study", "temperature", "--agent", "mine:Agent"], "--temperature"),
    ],
)
def test_an_option_that_the_agent_never_gets_is_refused(tmp_path, command, option):
    (tmp_path / "mine.py").write_text("class Agent:\n    def act(self, *_): ...")
    # If it were not refused, this would keep the run on loopback.
    server = ["--base-url", "http://127.0.0.1:9"] * ("computer-use" in command)
    ended = cli(*command, *server, "tiny/double", "--suite", TINY_SUITE, "--out", "out", cwd=tmp_path)
    assert f"{option} would never reach the agent" in ended.stderr
    assert not (tmp_path / "out").exists()


def test_the_protocol_suits_any_agent_and_a_run_that_has_begun_resumes(tmp_path):
    record = tmp_path / "run.json"
    AgentMaker(make_settings(agent="noop", tasks={}, protocol="paper", history=1)).refuse_undelivered(record)
    labelled = make_settings(agent="noop", tasks={}, model="X")
    with pytest.raises(UsageError):
        AgentMaker(labelled).refuse_undelivered(record)
    with open_for_writing(tmp_path, labelled, {}):
        AgentMaker(labelled).refuse_undelivered(record)
    with open_for_writing(tmp_path, labelled.model_copy(update={"api_key_env": "MY_KEY"}), {}) as resumed:
        assert resumed.settings.api_key_env == "MY_KEY"
