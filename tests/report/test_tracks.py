"""Reports state the track and the screen, and count GUI and code actions."""

import csv
import io
import json
from pathlib import Path

import pytest
from report.commands import printed
from report.made_runs import DONE, add_episode, command, new_run, python, turn

from spiderdesk.report import compare, summarize
from spiderdesk.report.viewer.site import Site

FORMAT_1 = Path(__file__).parent.parent / "runs/format1"
CLICK, KEYS, FILE = {"kind": "Click", "x": 1, "y": 2}, python("pyautogui.press('a')"), python("open('a', 'w')")
MIXED = [turn(CLICK, KEYS, FILE), command("ls"), turn({"kind": "Wait", "seconds": 1}, DONE)]
NO_TRACK = "No track was given, so every application was on the panel. The actions that were allowed amount to the"


def run_of(path, recorded=None, **settings):
    """Its agent's class does not exist, so a report that imported it would fail."""
    run = new_run(path, {"a/a": {}, "a/b": {}}, agent="gone:Agent", **settings)
    (path / "run.json").write_text(json.dumps(run.record | (recorded or {})))
    add_episode(run, "a/a", "passed", MIXED)
    return run


@pytest.mark.parametrize(
    ("settings", "recorded", "track", "counts", "sentence"),
    [
        ({"track": "gui"}, {}, "gui", (2, 0), "The track is gui.\n"),
        (
            {"track": "hybrid", "screen": "1280x720"},
            {},
            "hybrid",
            (2, 2),
            "The track is hybrid. The screen is 1280x720.",
        ),
        ({"track": "shell"}, {}, "shell", (0, 1), "The track is shell.\n"),
        ({}, {}, "hybrid", (2, 2), f"{NO_TRACK} hybrid track."),
        ({}, {"python_actions": False}, "gui", (1, 0), f"{NO_TRACK} gui track."),
        ({"action_space": "json"}, {"track": ["damaged"]}, "gui", (1, 0), f"{NO_TRACK} gui track."),
    ],
)
def test_every_format_has_the_track_and_the_counts(tmp_path, settings, recorded, track, counts, sentence):
    path = run_of(tmp_path / "run", recorded, **settings).path
    summary = json.loads(printed("report", path, "--json"))
    assert (summary["track"], summary["track_given"]) == (track, "track" in settings)
    assert summary["screen"] == {"shell": None, "hybrid": [1280, 720]}.get(settings.get("track"), [1920, 1080])
    for figures in (summary, summary["episodes"][0], summary["by"]["task"]["a/a"]):
        assert (figures["gui_actions"], figures["code_actions"]) == counts
    for rows in ([], ["--episodes"]):
        assert sentence in printed("report", path, *rows)
        assert sentence in printed("report", path, "--format", "markdown", *rows)
        first = next(csv.DictReader(io.StringIO(printed("report", path, "--format", "csv", *rows))))
        assert (first["track"], int(first["gui_actions"]), int(first["code_actions"])) == (track, *counts)


def test_recorded_counts_stand_and_show_which_passes_used_code(tmp_path):
    run = run_of(tmp_path / "run", seeds=[0, 1])
    add_episode(run, "a/b", "passed", MIXED, gui_actions=30, code_actions=0)
    add_episode(run, "a/b", "failed", MIXED, seed=1)
    assert "had 34 GUI actions and 4 code actions. Code was used in 1 of the 2 that" in printed("report", run.path)


def test_a_run_of_format_1_is_counted_from_its_turns():
    summary = json.loads(printed("report", FORMAT_1, "--json"))
    assert [summary[name] for name in ("track", "track_given", "gui_actions", "code_actions")] == [
        "hybrid",
        False,
        12,
        0,
    ]


@pytest.mark.parametrize(
    "line", ["{", "", json.dumps(turn({"kind": "Fly"})), json.dumps(turn(python(5))), json.dumps(turn({"kind": []}))]
)
def test_an_episode_whose_turns_are_damaged_is_not_counted(tmp_path, line):
    run = run_of(tmp_path / "run")
    add_episode(run, "a/b", "passed", [turn(CLICK)], files={"turns.jsonl": f"{line}\n".encode() if line else b""})
    summary = summarize(run)
    assert [each["gui_actions"] for each in summary["episodes"]] == [2, None]
    assert (summary["passed"], summary["gui_actions"], summary["uncounted"]) == (2, 2, 1)
    assert "not counting 1 episode whose turns cannot be read" in printed("report", run.path)
    assert "None" not in printed("report", run.path, "--episodes")


def test_the_shell_track_has_no_screens_to_report_on(tmp_path):
    for track in ("gui", "shell"):
        run = run_of(tmp_path / track, track=track)
        add_episode(run, "a/b", "failed", [command(f"# Try {n}.\nmake") for n in range(3)], observations=4)
        assert ("list of elements" in printed("report", run.path)) == (track == "gui")
    assert summarize(run)["failures"] == {"wrong_done": 1, "repeated": 1}


@pytest.mark.parametrize(
    ("a", "b", "warnings"),
    [
        ({"track": "gui"}, {"track": "gui"}, []),
        ({"track": "gui"}, {"track": "hybrid"}, ["The track differs: gui in A, hybrid in B."]),
        ({}, {"track": "hybrid"}, ["The track differs: none (amounts to hybrid) in A, hybrid in B."]),
        (
            {},
            {"recorded": {"track": "gui"}},
            ["The track differs: none (amounts to hybrid) in A, none (amounts to gui)"],
        ),
        ({}, {"screen": "1280x720"}, ["The screen's size differs: 1920x1080 in A, 1280x720 in B."]),
        (
            {"track": "gui", "screen": "1280x720", "observation": "screenshot"},
            {"track": "shell"},
            ["The track differs"],
        ),
    ],
)
def test_a_comparison_warns_of_another_track_or_screen(tmp_path, a, b, warnings):
    paths = run_of(tmp_path / "a", **a).path, run_of(tmp_path / "b", **b).path
    found = json.loads(printed("compare", *paths, "--json"))
    assert found["runs"]["b"]["track_given"] == ("track" in b)
    for warning, start in zip(found["warnings"], warnings, strict=True):
        assert warning.startswith(start)
        assert all(start in printed("compare", *paths, "--format", each) for each in ("terminal", "markdown"))


def test_a_run_from_before_tracks_equals_one_that_was_given_none(tmp_path):
    old, new = run_of(tmp_path / "a"), run_of(tmp_path / "b")
    del old.record["settings"]["track"], old.record["settings"]["screen"]
    old.record["python_actions"], new.record["track"] = True, "hybrid"
    assert compare(old, new)["warnings"] == []


def test_the_site_follows_an_open_ended_run_to_a_new_task_and_its_reference(tmp_path):
    run, reference = new_run(tmp_path / "run", {"b/b": {}}, open_ended=True), run_of(tmp_path / "reference")
    site = Site(run, reference, live=True)
    before = site.file("revision.js")
    grown = new_run(tmp_path / "grown", {"b/b": {}, "a/a": {}}, open_ended=True)
    (grown.path / "run.json").replace(run.path / "run.json")
    add_episode(run, "a/a", None, MIXED, seed=77)
    assert site.file("revision.js") != before
    assert b'"turns":3,"gui_actions":2,"code_actions":2' in site.file("run.js")
    assert b'"reference":"reference/a/a/seed0-abstract-1"' in site.file("episodes/a/a/seed77-abstract-1/episode.js")
    assert "Not finished: 1 episode. Each is under way or was abandoned." in printed("report", run.path)
