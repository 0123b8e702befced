import re

import pytest
from support.model_server import KEY_VARIABLES, Fails, Says

from spiderdesk.actions import ActionResult, Click, Done, Invalid, Python, Write, json_dialect, parse_actions
from spiderdesk.agents import Usage
from spiderdesk.agents.models import endpoint
from spiderdesk.agents.options import AgentOptions
from spiderdesk.agents.paper import PaperAgent
from spiderdesk.agents.paper.prompt import system_prompt
from spiderdesk.errors import SpiderdeskError, UsageError
from spiderdesk.observation import Box, Element, Observation

MODELS = ["openai:gpt-4o", "anthropic:claude-sonnet-4-6", "google:gemini-3-flash-preview"]
WHITE = [(1920 * 1080, (255, 255, 255))]


@pytest.mark.parametrize("model", MODELS)
def test_each_provider_gives_actions_tokens_and_a_price(bench, model):
    paper = bench(["I will save.\n```python\npyautogui.hotkey('ctrl', 's')\n```", "DONE"], model)
    first, second = paper.act(), paper.act([ActionResult()])
    assert (first.actions, second.actions) == ([Python("pyautogui.hotkey('ctrl', 's')")], [Done()])
    assert (first.usage.input_tokens, first.usage.output_tokens) == (1000, 100)
    assert 0.0001 < first.usage.cost < 0.01
    assert first.text in paper.requests[1].text
    assert "Total the sales." in paper.requests[1].text
    assert [image.size for image in paper.requests[1].images] == [(1920, 1080)] * 2


def test_the_price_is_the_list_price_or_unknown(bench):
    assert bench(["DONE"]).act().usage.cost == pytest.approx(1000 * 2.5e-6 + 100 * 10e-6)
    assert bench(["DONE"], "openai:my/own-model:7b").act().usage == Usage(1000, 100, None)
    assert bench([Says("DONE", usage=False)]).act().usage == Usage(0, 0, None)


@pytest.mark.parametrize(
    ("kind", "image", "header"),
    [
        ("screenshot", "plain", None),
        ("a11y_tree", None, "role"),
        ("screenshot_a11y_tree", "plain", "role"),
        ("som", "marked", "mark"),
    ],
)
def test_the_observation_decides_what_is_shown(bench, kind, image, header):
    paper = bench(["DONE"], observation=kind)
    paper.act()
    [request] = paper.requests
    assert ["plain" if each.getcolors() == WHITE else "marked" for each in request.images] == [image] * bool(image)
    assert re.findall(r"^(mark|role)\t", request.text, re.MULTILINE) == [header] * bool(header)
    assert ("index_" in request.text) == (kind == "som")
    assert isinstance(request.body["messages"][1]["content"], str) == (image is None)


def test_the_action_space_decides_the_prompt_and_the_parser(bench):
    paper = bench(['```json\n{"action_type": "CLICK", "index": 3}\n```'], action_space="json")
    assert paper.act().actions == [Click(mark=3)]
    assert json_dialect.reference(marks=True) in paper.requests[0].text
    assert "pyautogui" not in paper.requests[0].text


@pytest.mark.parametrize(("kind", "click"), [("som", Click(mark=12)), ("screenshot", Click(640, 360))])
def test_the_prompts_examples_are_valid_actions(kind, click):
    def example(space):
        prompt = system_prompt(AgentOptions(observation=kind, action_space=space))
        assert "Unsaved work does not count" in prompt
        return parse_actions(re.search(r"^```\w+\n.*?\n```", prompt, re.DOTALL | re.MULTILINE).group(), space)

    assert example("json") == [click, Write("Total\n")]
    [action] = example("pyautogui")
    compile(action.code, "example", "exec")


@pytest.mark.parametrize(("history", "turns"), [(0, [4]), (1, [3, 4]), (9, [1, 2, 3, 4])])
def test_history_is_a_window_that_always_has_the_task(bench, history, turns):
    paper = bench([f"reply {number}" for number in range(1, 5)], history=history, observation="screenshot")
    for _ in range(4):
        paper.act()
    request = paper.requests[-1]
    assert re.findall(r"at turn (\d)", request.text) == list(map(str, turns))
    assert re.findall(r"reply (\d)", request.text) == list(map(str, turns[:-1]))
    assert (len(request.images), request.text.count("Total the sales.")) == (len(turns), 1)


@pytest.mark.parametrize("feedback", [True, False])
def test_feedback_tells_errors_and_output(bench, feedback):
    paper = bench(["WAIT"], feedback=feedback, observation="a11y_tree", history=0)
    paper.act()
    paper.act([ActionResult(output="42 rows\n" + "x" * 50_000), ActionResult("NameError: total")])
    text = paper.requests[1].text
    assert ("Action 1 printed:\n42 rows" in text, "Action 2 failed: NameError: total" in text) == (feedback, feedback)
    assert len(text) < 10_000


@pytest.mark.parametrize("rag", [True, False])
def test_passages_are_in_every_prompt_and_recorded_once(bench, rag):
    paper = bench(["WAIT"], rag=rag, history=0, observation="a11y_tree")
    first, second = paper.act(), paper.act()
    assert ["Choose Insert, then Pivot Table." in request.text for request in paper.requests] == [rag, rag]
    assert [passage["source"] for passage in first.details.get("passages", [])] == ["calc/pivot.html"] * rag
    assert second.details == {}


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ({}, {}),
        ({"temperature": 0}, {"temperature": 0}),
        ({"top_p": 0.3}, {"top_p": 0.3}),
        ({"max_output_tokens": 77}, {"max_tokens": 77}),
        ({"protocol": "paper"}, {"temperature": 0.5, "top_p": 0.9, "max_tokens": 1500}),
        ({"protocol": "paper", "temperature": 1}, {"temperature": 1, "top_p": 0.9, "max_tokens": 1500}),
    ],
)
def test_only_the_sampling_that_was_asked_for_is_sent(bench, options, sent):
    paper = bench(["DONE"], "openai:local", observation="a11y_tree", **options)
    paper.act()
    assert {**paper.requests[0].body, "messages": []} == {"model": "local", "messages": [], "stream": False, **sent}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("option", "value"), [("temperature", 0.375), ("top_p", 0.375), ("max_output_tokens", 1375)])
def test_each_provider_is_sent_each_sampling_option(bench, model, option, value):
    paper = bench(["DONE"], model, observation="a11y_tree", **{option: value})
    assert paper.act().actions == [Done()]
    body = paper.requests[0].body
    assert value in body.get("generationConfig", body).values()


def test_the_table_is_cut_to_its_budget(bench):
    short, whole = bench(["DONE"], table_tokens=200), bench(["DONE"])
    short.act(), whole.act()
    assert ["Button 89" in paper.requests[0].text for paper in (short, whole)] == [False, True]
    assert "more elements are left out" in short.requests[0].text
    # Button 89's number is drawn only where the table has it.
    corners = [paper.requests[0].images[0].getpixel((1740, 60)) for paper in (short, whole)]
    assert [corner == (255, 255, 255) for corner in corners] == [True, False]


@pytest.mark.parametrize(
    ("reply", "tokens"),
    [
        ({"choices": [{"message": {"content": "DONE"}}]}, 0),
        (
            {
                "object": "text",
                "choices": [{"message": {"content": "DONE"}, "finish_reason": "eos_token"}],
                "usage": {},
            },
            0,
        ),
        ({"choices": [{"message": {"content": "<think>FAIL</think>DONE"}}], "usage": {"prompt_tokens": 7}}, 7),
    ],
)
def test_a_loosely_compatible_reply_is_enough(bench, waits, reply, tokens):
    answer = bench([reply], "openai:local", observation="a11y_tree").act()
    assert (answer.actions, answer.usage, waits) == ([Done()], Usage(tokens, 0, None), [])


def test_a_server_that_wants_max_completion_tokens_gets_it(bench, waits):
    refusal = Fails(400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    paper = bench([refusal, "WAIT"], max_output_tokens=9, observation="a11y_tree")
    paper.act(), paper.act()
    limits = [(each.body.get("max_tokens"), each.body.get("max_completion_tokens")) for each in paper.requests]
    assert (limits, waits) == ([(9, None), (None, 9), (None, 9)], [])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("turn", "told"),
    [
        (Says(""), "holds no action"),
        (Says("I will not.", ending="refusal"), "was refused"),
        (Says("```python\npyautogui.write('rm -r ~/logs/old')\npyautogui.pr", ending="length"), "limit on tokens"),
        (Fails(400, "The prompt triggered our content management policy."), "was refused"),
    ],
)
def test_an_empty_refused_or_cut_reply_is_the_agents_turn(bench, model, turn, told):
    paper = bench([turn, "DONE"], model, observation="a11y_tree")
    reply = paper.act()
    [action] = reply.actions
    assert reply.usage is None if isinstance(turn, Fails) else reply.usage.cost > 0
    assert isinstance(action, Invalid)
    assert told in action.error
    assert paper.act([ActionResult(action.error)]).actions == [Done()]
    assert len(paper.requests) == 2


@pytest.mark.parametrize(
    ("model", "refusal"),
    [
        (MODELS[0], Fails(400, "This model's maximum context length is 8192 tokens.")),
        (MODELS[0], Fails(400, "At most 2 image(s) may be provided in one prompt.")),
        (MODELS[0], Fails(500, "the request exceeds the available context size, try increasing it")),
        (MODELS[0], Fails(413)),
        (MODELS[1], Fails(400, "prompt is too long: 210000 tokens > 200000 maximum")),
        (MODELS[2], Fails(400, "The input token count (9) exceeds the maximum number of tokens allowed (8).")),
    ],
)
def test_a_prompt_that_is_too_long_loses_history(bench, model, refusal):
    paper = bench(
        [lambda request: refusal if request.text.count("at turn") > 2 else "WAIT"], model, observation="a11y_tree"
    )
    replies = [paper.act() for _ in range(3)]
    assert [reply.details for reply in replies] == [{}, {}, {"shortened_to": {"history": 1, "table_tokens": 5000}}]
    assert re.findall(r"at turn (\d)", paper.requests[-1].text) == ["2", "3"]


def test_with_no_history_left_the_table_shrinks_and_then_the_episode_errs(bench):
    too_long = Fails(400, "This model's maximum context length is 2048 tokens.")
    paper = bench([lambda request: too_long if "Button 60" in request.text else "WAIT"], observation="a11y_tree")
    assert paper.act().details["shortened_to"] == {"history": 0, "table_tokens": 625}
    with pytest.raises(SpiderdeskError, match=r"even the shortest prompt .*2048 tokens"):
        bench([too_long], observation="a11y_tree").act()


def test_broken_unicode_on_the_screen_or_in_a_result_is_still_sent(bench):
    paper = bench(["WAIT"], observation="a11y_tree")
    seen = Observation(b"", [Element("label", "half \ud83d pair", "", Box(0, 0, 9, 9))])
    paper.act(observation=seen)
    paper.act([ActionResult("bad \udc80")], seen)
    assert "half ? pair" in paper.requests[1].text


@pytest.mark.parametrize("model", MODELS)
def test_a_server_of_ones_own_needs_no_key(bench, monkeypatch, model):
    for variable in KEY_VARIABLES.values():
        monkeypatch.delenv(variable)
    assert bench(["DONE"], model, observation="a11y_tree").act().actions == [Done()]
    with pytest.raises(UsageError, match=f"needs a key in {KEY_VARIABLES[model.partition(':')[0]]}"):
        PaperAgent.traits.check(AgentOptions(model=model))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --model PROVIDER:NAME"),
        ({"model": "gpt-4o"}, "not 'gpt-4o'"),
        ({"model": "openai:"}, "needs --model PROVIDER:NAME"),
        ({"model": "antropic:claude"}, "Did you mean 'anthropic'"),
        ({"model": "vllm:qwen"}, "openai:NAME with --base-url"),
        ({"model": "openai:gpt-4o", "dialect": "qwen3-vl"}, "are for --agent computer-use"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        PaperAgent.traits.check(AgentOptions(**options))


def test_a_missing_extra_is_named(monkeypatch):
    absent = endpoint._PROVIDERS["google"]._replace(modules=("absent_vendor.genai",))
    monkeypatch.setitem(endpoint._PROVIDERS, "google", absent)
    with pytest.raises(UsageError, match=r"pip install '\.\[google\]'"):
        PaperAgent.traits.check(AgentOptions(model=MODELS[2]))
