import base64
import io
import json
import os
import sys
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import av
import pytest
from PIL import Image, ImageSequence
from report.commands import printed
from report.made_runs import DONE, HOSTILE, add_episode, command, element, new_run, png, python, screens, turn
from support.model_server import ModelServer, environment_with_dummy_keys

from spiderdesk.actions import ActionResult, Click, Done, Invalid, Python, parse_actions
from spiderdesk.agents.paper import PaperAgent
from spiderdesk.errors import UsageError
from spiderdesk.report.stored import select
from spiderdesk.report.tracks import action_counts
from spiderdesk.retrieval import Passage
from spiderdesk.runs.folder import RunFolder

FORMAT_1 = Path(__file__).parent.parent / "runs/format1"
SUITE = Path(__file__).parent.parent / "support/suite"


def near(pixel, colour):
    return all(abs(one - other) < 50 for one, other in zip(pixel, colour, strict=True))


@pytest.mark.parametrize("suffix", ["mp4", "webp", "gif"])
def test_a_video_shows_each_screen_with_its_click(run, tmp_path, suffix):
    out = tmp_path / f"sort.{suffix}"
    printed("export", "video", run.path, "calc/sort", "--out", out, "--seconds", "0.2")
    if suffix == "mp4":
        with av.open(out) as video:
            assert video.duration == 800_000
            frames = [frame.to_image() for frame in video.decode(video=0)][::2]
    else:
        frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(out))]
    blue, green, pointer = (0, 0, 200), (0, 200, 0), (255, 45, 120)
    # Mark 1 is at (120, 210), and the video is two thirds the size.
    for frame, colour in zip(frames, [blue, pointer, green, green], strict=True):
        assert near(frame.getpixel((80, 140)), colour)


def test_a_video_has_the_shape_of_the_screen(tmp_path):
    run = new_run(tmp_path / "run", {"a/a": {}}, screen=(1600, 1001))
    files = {f"00{n}.png": png((0, 0, 200), (1600, 1001)) for n in range(2)}
    add_episode(run, "a/a", "passed", [turn(Click(1500, 900).as_json())], files=files)
    printed("export", "video", run.path, "--out", tmp_path / "a.mp4", "--seconds", "0.1")
    with av.open(tmp_path / "a.mp4") as video:
        before, clicked, _ = (frame.to_image() for frame in video.decode(video=0))
    assert clicked.size == (1280, 872)
    assert near(before.getpixel((1200, 720)), (0, 0, 200)) and near(clicked.getpixel((1200, 720)), (255, 45, 120))


def test_the_shell_track_has_a_trajectory_and_no_video(tmp_path):
    run = new_run(tmp_path / "run", {"a/a": {}}, track="shell")
    add_episode(run, "a/a", "passed", [command("ls x", "no x", status=2), turn(DONE)], files={"000.txt": b""})
    with pytest.raises(UsageError, match="shell track, which has no screen"):
        printed("export", "video", run.path, "--out", tmp_path / "a.gif")
    with pytest.raises(UsageError, match=r"lacks the output 001\.txt"):
        printed("export", "chat", run.path, "--out", tmp_path / "a.jsonl")
    printed("export", "atif", run.path, "--out", tmp_path / "atif")
    (path,) = (tmp_path / "atif/a/a/seed0-abstract-1").iterdir()
    trajectory = json.loads(path.read_text())
    opening, listing, _ = trajectory["steps"]
    assert opening["message"] == [{"type": "text", "text": "Do a/a."}]
    assert [(call["function_name"], call["arguments"]) for call in listing["tool_calls"]] == [
        ("Shell", {"command": "ls x"})
    ]
    assert listing["observation"]["results"] == [
        {"source_call_id": "turn1-action1", "content": "no x\nError: status 2"}
    ]
    assert listing["extra"]["exit_statuses"] == {"turn1-action1": 2}
    assert (trajectory["extra"]["track"], trajectory["extra"]["result"]["code_actions"]) == ("shell", 1)
    assert not {"observation", "action_space", "screen"} & trajectory["agent"]["extra"].keys()


def test_an_export_that_cannot_be_made_says_why_and_leaves_nothing(run, tmp_path, monkeypatch):
    out = tmp_path / "out"
    out.mkdir()
    (out / "kept.gif").write_text("mine")
    monkeypatch.setitem(sys.modules, "av", None)
    (run.path / "episodes/calc/total/seed0-abstract-1/002.png").write_bytes(b"cut short")
    for arguments, cause in [
        (["video", run.path, "--out", out / "a.gif"], "3 match; name one, such as calc/sort/seed0-abstract-1"),
        (["video", run.path, "calc/nope", "--out", out / "a.gif"], "no finished episode"),
        (["video", run.path, "calc/sort", "--out", out / "a.avi"], "ends in .mp4"),
        (["video", run.path, "calc/sort", "--out", out / "a.mp4"], "`video` extra"),
        (["video", run.path, "calc/sort", "--out", out / "a.gif", "--seconds", "nan"], "from 0.1 to 60"),
        (["video", run.path, "calc/sort", "--out", out / "kept.gif"], "exists already"),
        (["video", run.path, "calc/total", "--out", out / "a.webp"], "002.png is damaged"),
        (["video", FORMAT_1, "--out", out / "a.gif"], "no screenshots"),
        (["atif", run.path, "--out", out], "exists already"),
        (["chat", run.path, "dbt/*", "--out", out / "a.jsonl"], "none of the 1 episodes passed"),
        (["chat", FORMAT_1, "--out", out / "a.jsonl"], "lacks the screenshot 000.png"),
    ]:
        with pytest.raises(UsageError, match=cause):
            printed("export", *arguments)
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("kept.gif", "mine")]


def test_a_trajectory_has_the_fields_of_atif_1_6(run, tmp_path):
    printed("export", "atif", run.path, "--out", tmp_path / "atif")
    assert len(list((tmp_path / "atif").rglob("trajectory.json"))) == 3
    folder = tmp_path / "atif/calc/total/seed0-abstract-1"
    trajectory = json.loads((folder / "trajectory.json").read_text())
    assert trajectory.keys() == {"schema_version", "session_id", "agent", "steps", "final_metrics", "extra"}
    assert trajectory["agent"].keys() == {"name", "version", "model_name", "extra"}
    assert [(step["step_id"], step["source"]) for step in trajectory["steps"]] == list(
        enumerate(["user", *["agent"] * 3], 1)
    )
    opening, click, drag, _ = trajectory["steps"]
    first_screen = {"type": "image", "source": {"media_type": "image/png", "path": "images/000.png"}}
    assert opening["message"] == [{"type": "text", "text": HOSTILE}, first_screen]
    call = {
        "tool_call_id": "turn1-action1",
        "function_name": "Python",
        "arguments": {"code": "pyautogui.click(index_1)"},
    }
    assert (click["tool_calls"], click["reasoning_content"]) == ([call], HOSTILE)
    assert click["metrics"] == {"prompt_tokens": 1000, "completion_tokens": 20, "cost_usd": 0.25}
    result, after = drag["observation"]["results"]
    assert result == {"source_call_id": "turn2-action1", "content": f"{HOSTILE}\nError: {HOSTILE}"}
    assert after["content"][0]["source"]["path"] == "images/002.png"
    assert Image.open(folder / "images/002.png").size == (1920, 1080)
    assert trajectory["extra"]["result"]["status"] == "failed"


def conversations(run, out, *options):
    printed("export", "chat", run.path, "--out", out, *options)
    return [json.loads(line)["messages"] for line in out.read_text().splitlines()]


def test_only_passed_episodes_become_conversations(run, tmp_path):
    (messages,) = conversations(run, tmp_path / "chat.jsonl")
    assert [message["role"] for message in messages] == ["system", "user", "assistant", "user", "assistant"]
    task, table, image = messages[1]["content"]
    assert task["text"] == "Your task:\nDo calc/sort."
    assert "1\tpush-button\tSort\t100\t200" in table["text"]
    marked = Image.open(io.BytesIO(base64.b64decode(image["image_url"]["url"].removeprefix("data:image/png;base64,"))))
    assert marked.getpixel((1000, 1000)) == (0, 0, 200) != marked.getpixel((139, 219))
    assert messages[2] == {"role": "assistant", "content": "Sort.\n```python\npyautogui.click(index_1)\n```"}
    assert messages[3]["content"][0]["text"].startswith("Your last actions ran with no error.")


def test_typed_actions_become_replies_that_the_papers_agent_would_act_on(tmp_path):
    run = new_run(tmp_path / "run", {"a/a": {}}, agent="reference", observation="a11y_tree", history=1)
    click = {"kind": "Click", "x": 5, "y": 6, "button": "left", "count": 1}
    turns = [
        turn(click, error="missed"),
        turn(click, reply="Click Sort."),
        turn(click, reply="FAIL"),
        turn(DONE, reply="Finish."),
    ]
    add_episode(run, "a/a", "passed", turns, files=screens(*[(0, 0, 0)] * 5, elements=[element("Sort", [0, 0, 9, 9])]))
    lines = conversations(run, tmp_path / "chat.jsonl", "--per-turn")
    assert [parse_actions(line[-1]["content"]) for line in lines] == [
        *[[Python("pyautogui.click(5, 6)")]] * 2,
        [Done()],
    ]
    assert lines[0][-1]["content"].startswith("Click Sort.")
    for line in lines:
        assert [message.get("weight") for message in line] == [None, None, 0, None, None]
        assert line[1]["content"][0]["text"].startswith("Your task:")
        assert "image" not in json.dumps(line[1:])


def test_a_line_for_a_turn_is_what_the_papers_agent_sends(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", environment_with_dummy_keys())
    passage, reply = Passage("Sorting", "calc/sort.html", "Choose Data.", 1.5), "```python\nprint(1)\n```"
    with ModelServer([reply]) as server:
        options = {"model": "openai:gpt-4o", "base_url": server.url(), "history": 1, "rag": True}
        run = new_run(tmp_path / "run", {"a/a": {}}, **options)
        turns = [turn(python("print(1)"), reply=reply, output="1", details={"passages": [asdict(passage)]})] * 3
        add_episode(run, "a/a", "passed", turns, files=screens((1, 1, 1), (2, 2, 2), (3, 3, 3)))
        (episode,) = select(run, [])
        with closing(PaperAgent(run.settings, lambda _: [passage])) as agent:
            for n in range(3):
                seen = replace(episode.elements(n), screenshot=episode.read(f"00{n}.png"))
                agent.act("Do a/a.", seen, [ActionResult(output="1")] * bool(n))
    lines = conversations(run, tmp_path / "chat.jsonl", "--per-turn")
    for line, request in zip(lines, server.requests, strict=True):
        assert [each["content"] for each in line[:-1]] == [each["content"] for each in request.body["messages"]]


IN_JSON = 'Go.\n```json\n{"action_type": "HOTKEY", "keys": ["a", "b"]}\n```'
HOTKEY, AS_CODE = {"kind": "Press", "keys": ["a", "b"]}, "```python\npyautogui.hotkey('a', 'b')\n```"
CUT_OFF = Invalid("x", "the reply was cut off").as_json()


@pytest.mark.parametrize(
    ("settings", "first", "offered", "written"),
    [
        ({"action_space": "json"}, turn(HOTKEY, reply=IN_JSON), "```json", IN_JSON),
        ({"action_space": "json"}, turn(HOTKEY, reply="Go."), "```python", f"Go.\n{AS_CODE}"),
        ({}, turn(HOTKEY, reply="key(a+b)", details={"dialect": "anthropic"}), "```python", AS_CODE),
        ({}, turn(CUT_OFF, reply="Go.\n```py", details={"finish_reason": "length"}), "```python", "Go.\n```py"),
        ({}, command("ls", reply="Go."), "```bash", "Go.\n```bash\nls\n```"),
    ],
)
def test_the_turns_decide_the_dialect_and_the_agents_name_does_not(tmp_path, settings, first, offered, written):
    run = new_run(tmp_path / "run", {"a/a": {}}, agent="gone:Agent", observation="a11y_tree", **settings)
    add_episode(run, "a/a", "passed", [first, turn(DONE, reply="DONE")])
    (messages,) = conversations(run, tmp_path / "chat.jsonl")
    assert offered in messages[0]["content"]
    assert messages[2]["content"] == written


@pytest.mark.parametrize("track", ["shell", pytest.param("hybrid", marks=pytest.mark.slow)])
def test_a_real_episode_with_commands_exports_as_the_model_saw_it(tmp_path, monkeypatch, track):
    monkeypatch.setattr(os, "environ", environment_with_dummy_keys())
    replies = [
        "Look.\n```bash\nseq 2000; cat ~/double.sh\n```\n```python\npyautogui.click(5, 5)\n```",
        "```bash\ncd; echo 'echo $(( $(cat ~/in/number) * 2 ))' > double.sh; bash double.sh > answer\n```",
        "```DONE```",
    ]
    with ModelServer(replies) as server:
        model = ["--agent", "paper", "--model", "openai:gpt-4o", "--base-url", server.url()]
        where = ["--track", track, *["--screen", "1280x720"] * (track == "hybrid"), "--out", tmp_path / "run"]
        assert f"The track is {track}." in printed("run", "tiny/double", "--suite", SUITE, *model, *where)
    run = RunFolder(tmp_path / "run")
    (messages,) = conversations(run, tmp_path / "chat.jsonl")
    sent = [each["content"] for each in server.requests[-1].body["messages"]]
    assert [each["content"] for each in messages] == [*sent, replies[-1]]
    assert r"1999\n2000" in json.dumps(messages[3])
    counts = {"gui_actions": int(track == "hybrid"), "code_actions": 2}
    assert action_counts(select(run, [])[0]) == run.results()[0].model_dump(include=set(counts)) == counts
