import json
import sys
from pathlib import Path

import av
import pytest
from PIL import Image, ImageSequence
from report.commands import printed
from report.made_runs import DONE, HOSTILE, add_episode, command, new_run, png, turn

from spiderdesk.actions import Click
from spiderdesk.errors import UsageError
from spiderdesk.report.exports.video import _frames
from spiderdesk.report.stored import StoredEpisode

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


def test_a_caption_has_a_letter_for_each_letter(tmp_path):
    letters = ["é", "è", "e\u0301", "ł", "ß", "я", "λ", "€", "“", "→", "\u4e2d"]
    run = new_run(tmp_path / "run", {"a/a": {}}, seeds=range(len(letters)))
    captions = []
    for seed, letter in enumerate(letters):
        add_episode(run, "a/a", None, seed=seed, files={"episode.json": {"instruction": letter}})
        frame = next(_frames(StoredEpisode(run, run.episodes()[seed])))
        captions.append(frame.crop((0, frame.height - 34, 100, frame.height)).tobytes())
    # The last is one that the font lacks, and so the box.
    assert captions.pop(2) == captions[0]
    assert len(set(captions)) == len(captions)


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
        (["chat", run.path, "dbt/*", "--out", out / "a.jsonl"], "no episode passed, of 1"),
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
