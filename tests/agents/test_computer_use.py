import io
import json
from functools import cache

import pytest
from PIL import Image
from support.model_dialects import SPEAKERS, qwen_says
from support.model_server import DUMMY_KEY, Cut, Fails, Says

from spiderdesk.actions import ActionResult, Done, Fail, Invalid, Write
from spiderdesk.agents.computer_use import ComputerUseAgent
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation
from spiderdesk.runs.settings import make_settings

NATIVE = ["claude", "claude-toolset", "openai", "gemini"]
every_protocol = pytest.mark.parametrize("name", [*NATIVE, "qwen3"])
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
OK = ActionResult()


@cache
def screen(colour):
    image, encoded = Image.new("RGB", (1920, 1080), colour), io.BytesIO()
    image.save(encoded, "PNG", compress_level=1)
    return Observation(encoded.getvalue(), [])


@pytest.fixture
def model(bench):
    return lambda name, script, **options: bench(script, SPEAKERS[name].model, "computer-use", **options)


def screenshots(request):
    """The colour of each, leaving out the one pixel that OpenAI's API needs in place of a missing one."""
    return [image.getpixel((50, 50)) for image in request.images if image.size != (1, 1)]


@pytest.mark.parametrize(
    ("name", "tool"),
    [
        (
            "claude",
            {"type": "computer_20251124", "display_width_px": 1408, "display_height_px": 792, "enable_zoom": True},
        ),
        ("claude-toolset", {"type": "computer_toolset_20260801"}),
        ("openai", {"type": "computer"}),
        ("gemini", {"computerUse": {"environment": "ENVIRONMENT_DESKTOP"}}),
    ],
)
def test_the_vendors_own_tool_is_sent_and_priced(model, name, tool):
    agent = model(name, ["DONE"], max_output_tokens=777)
    assert agent.act().usage.cost > 0
    [sent] = agent.requests[0].body["tools"]
    assert tool.items() <= sent.items()
    assert ": 777" in json.dumps(agent.requests[0].body)


@pytest.mark.filterwarnings("ignore::pydantic_ai.exceptions.DeprecatedModelWarning")
@pytest.mark.parametrize(
    ("name", "options", "tool"),
    [
        ("anthropic:claude-sonnet-4-5", {}, "computer_20250124"),
        ("openai:my-deployment", {"dialect": "openai"}, '"computer"'),
        ("google:my-tuned-model", {}, "computerUse"),
    ],
)
def test_a_model_that_pydantic_ai_does_not_list_gets_the_tool_too(bench, name, options, tool):
    agent = bench(["DONE"], name, "computer-use", **options)
    assert agent.act().actions == [Done()]
    assert tool in json.dumps(agent.requests[0].body["tools"])


@pytest.mark.parametrize(("name", "token"), [("qwen3", "<tool_call>"), ("ui-tars", "<|box_start|>")])
def test_a_dialects_special_tokens_are_sent_whole(model, name, token):
    speaker = SPEAKERS[name]
    agent = model(name, [speaker.says(speaker.click(5, 5))])
    first, _ = agent.act(), agent.act([OK])
    system, _, earlier, _ = agent.requests[1].body["messages"]
    assert token in system["content"]
    assert earlier["content"] == first.text


@every_protocol
def test_a_batch_stops_at_what_cannot_be_done_and_the_model_is_told(model, name):
    speaker = SPEAKERS[name]
    agent = model(
        name, [speaker.says(speaker.write("one"), speaker.click(5, 4000), speaker.write("two")), speaker.done]
    )
    first, *rest = agent.act().actions
    assert (first, {type(action) for action in rest}) == (Write("one"), {Invalid})
    assert agent.act([OK, *(ActionResult(action.error) for action in rest)], screen(BLUE)).actions == [Done()]
    assert "(5, 4000) is off the screen" in agent.requests[1].text
    assert screenshots(agent.requests[1]) == [WHITE, BLUE]


@every_protocol
@pytest.mark.parametrize("feedback", [True, False])
def test_the_desktops_errors_are_told_with_feedback(model, name, feedback):
    speaker = SPEAKERS[name]
    agent = model(name, [speaker.says(speaker.write("a"), speaker.write("b"))], feedback=feedback)
    agent.act()
    agent.act([OK, ActionResult("the keyboard is busy")])
    assert agent.requests[1].text.count("the keyboard is busy") == feedback


@pytest.mark.parametrize("name", ["openai", "gemini", "qwen3"])
def test_only_the_latest_screenshots_are_kept_but_every_turn(model, name):
    speaker = SPEAKERS[name]
    agent = model(name, [speaker.says(speaker.write(f"step {n}")) for n in range(4)], history=1, rag=True)
    replies = [agent.act([OK] * (colour != WHITE), screen(colour)) for colour in (WHITE, RED, GREEN, BLUE)]
    request = agent.requests[-1]
    assert screenshots(request) == [GREEN, BLUE]
    assert all(text in request.text for text in ("step 0", "step 2", "Total the sales.", "then Pivot Table"))
    assert ["passages" in reply.details for reply in replies] == [True, False, False, False]
    assert "step 3" in replies[3].text


@every_protocol
def test_a_prompt_that_is_too_long_loses_screenshots_and_then_turns(model, name):
    speaker = SPEAKERS[name]
    steps = [speaker.says(speaker.write(f"step {n}")) for n in range(2)]
    agent = model(name, [*steps, lambda request: Fails(413) if "step 0" in request.text else speaker.done], history=1)
    reply = [agent.act([OK] * (colour != RED), screen(colour)) for colour in (RED, GREEN, BLUE)][-1]
    assert (reply.actions, reply.details["shortened_to"]) == ([Done()], {"history": 0, "turns": 1})
    offered = [[RED, GREEN, BLUE]] * name.startswith("claude") + [[GREEN, BLUE], [BLUE], [BLUE]]
    assert [screenshots(request) for request in agent.requests[2:]] == offered
    assert all(text in agent.requests[-1].text for text in ("step 1", "Total the sales."))


@pytest.mark.parametrize(
    ("name", "acknowledged"), [("openai", "acknowledged_safety_checks"), ("gemini", "safety_acknowledgement")]
)
def test_a_safety_question_ends_the_episode_unless_confirmed(model, name, acknowledged):
    script = [Says(calls=[SPEAKERS[name].write("yes")], safety="This accepts terms."), "DONE"]
    declined = model(name, script).act()
    assert declined.actions == [Fail()]
    assert declined.details["safety"] == {"questions": ["This accepts terms."], "confirmed": False}
    agent = model(name, script, confirm_safety=True)
    confirmed = agent.act()
    assert (confirmed.actions, confirmed.details["safety"]["confirmed"]) == ([Write("yes")], True)
    assert agent.act([OK]).actions == [Done()]
    assert acknowledged in json.dumps(agent.requests[1].body)


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("All saved.", Done()),
        ("The notebook now ends with:\n```python\ndf.to_csv('out.csv')\n```\nDONE", Done()),
        ("Two tests used to fail.\n\n**DONE**", Done()),
        ("The log said\nFAIL\nand I fixed it.\nDONE", Done()),
        ("There is no such sheet.\nFAIL", Fail()),
        ("There is no such sheet. **FAIL**", Fail()),
        ("FAIL: there is no such sheet.", Fail()),
    ],
)
def test_a_reply_with_no_call_ends_the_task(model, text, action):
    assert model("gemini", [text]).act().actions == [action]


@every_protocol
@pytest.mark.parametrize("ending", ["empty", "length", "refusal"])
def test_an_empty_cut_or_refused_reply_does_nothing_and_goes_on(model, name, ending):
    speaker = SPEAKERS[name]
    cut = Says(**{**vars(speaker.says(speaker.write("rm -r ~/logs"))), "ending": "length"})
    agent = model(
        name, [{"empty": Says(), "length": cut, "refusal": Says("No.", ending="refusal")}[ending], speaker.done]
    )
    [action] = agent.act().actions
    assert isinstance(action, Invalid)
    assert agent.act([ActionResult(action.error)]).actions == [Done()]
    assert action.error in agent.requests[1].text


@every_protocol
def test_faults_are_retried_and_an_echoed_key_is_never_typed(model, name):
    speaker = SPEAKERS[name]
    script = [Fails(503, DUMMY_KEY), Cut(quietly=True), speaker.says(speaker.write(DUMMY_KEY))]
    reply = model(name, script, api_key_env="OPENAI_API_KEY").act()
    assert (reply.actions, len(reply.details["retries"])) == ([Write("[key]")], 2)
    assert DUMMY_KEY not in repr(reply)


def test_a_call_that_the_server_lifted_out_of_the_text_still_counts(model):
    call = {"action": "type", "text": "é"}
    lifted, written = (model("qwen3", [turn]).act() for turn in (Says(calls=[call]), qwen_says(call)))
    assert lifted.actions == written.actions == [Write("é")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --model"),
        ({"model": "openai:gpt-4o"}, "no known computer-use model; give --dialect"),
        ({"model": "openai:x", "dialect": "qwen3vl"}, "Did you mean 'qwen3-vl'"),
        ({"model": "openai:x", "dialect": "gemini"}, "needs --model google:NAME"),
        ({"model": "openai:qwen3-vl-8b"}, "give your server's address as --base-url"),
        ({"model": "openai:gpt-5.4", "observation": "a11y_tree"}, "sees only screenshots"),
    ],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        ComputerUseAgent.traits.check(make_settings(agent="computer-use", tasks={}, **options))
