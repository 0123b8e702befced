"""Sets in which each task has a seed of its own, and seeds that are drawn from a secret."""

import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.helpers import TINY_SUITE, cli, report_of

from spiderdesk.errors import UsageError
from spiderdesk.runs.departures import set_record
from spiderdesk.runs.private_seeds import Secret
from spiderdesk.runs.selection import select_tasks
from spiderdesk.runs.settings import make_settings
from spiderdesk.serve.sessions.bodies import Wanted
from spiderdesk.serve.sessions.offer import offer_of
from spiderdesk.tasks.sets import set_named

HERE = Path(__file__).parent
FROZEN = HERE / "format1-private-seeds.txt"
SETS = """
[own]
track = "hybrid"
screen = "1280x720"
instructions = ["abstract", "verbose"]
templates."tiny/double" = { version = 1, turns = 7, seeds = { abstract = 41, verbose = 42 } }
templates."tiny/impossible" = { version = 1, turns = 9, seeds = { abstract = 43, verbose = 44 } }
"""


@pytest.fixture
def suite(tmp_path):
    shutil.copytree(TINY_SUITE, tmp_path / "suite")
    (tmp_path / "suite/sets.toml").write_text(SETS)
    return tmp_path / "suite"


def settings_of(suite, globs=(), **given):
    return make_settings(agent="noop", **select_tasks(suite, globs, set_name="own", **given))


def played(run):
    return sorted((each["seed"], each["instruction"], each["attempt"]) for each in report_of(run)["episodes"])


@pytest.mark.parametrize(
    ("given", "seeds", "departures"),
    [
        ({}, [41, 43, 42, 44], []),
        ({"screen": "1280x720"}, [41, 43, 42, 44], []),
        ({"screen": "1920x1080"}, [41, 43, 42, 44], ["another screen"]),
        ({"track": "shell"}, [41, 43, 42, 44], ["another track"]),
        ({"instruction": "verbose"}, [42, 44], ["other instruction styles"]),
        ({"instruction": "outline"}, [41, 43], ["other instruction styles"]),
        ({"globs": ["tiny/double"]}, [41, 42], ["1 of its 2 templates"]),
        ({"seeds": [41]}, [41] * 4, ["other seeds"]),
    ],
)
def test_each_task_gets_its_seed_and_each_departure_is_stated(suite, given, seeds, departures):
    settings = settings_of(suite, **given)
    assert [key.seed for key in settings.episodes()] == seeds
    assert set_record(settings, set_named("own", suite))["departures"] == departures


@pytest.mark.parametrize("arm", [{}, {"handover": 0.5}, {"start_at": 1}, {"signed_out": True}])
def test_a_sets_turn_limit_is_the_same_in_every_arm_of_a_study(suite, arm):
    settings = settings_of(suite).model_copy(update=arm)
    assert settings.spec_for(settings.episodes()[0]).max_steps == 7


def test_a_run_of_such_a_set_grows_and_its_shards_are_one_run(suite, tmp_path):
    def run(out, *more):
        return cli("run", "--suite", suite, "--set", "own", "--agent", "noop", "--out", tmp_path / out, *more)

    run("a", "tiny/double")
    run("b", "tiny/impossible")
    episode = tmp_path / "a/episodes/tiny/double/seed42-verbose-1/episode.json"
    spec = json.loads(episode.read_text())["spec"]
    assert (spec["track"], spec["screen"], spec["max_steps"]) == ("hybrid", [1280, 720], 7)
    joined = json.loads(cli("report", tmp_path / "a", tmp_path / "b", "--json").stdout)
    assert (joined["set"], joined["total"]) == ("own", 4)

    run("a", "tiny/double", "--seeds", 41)
    assert played(tmp_path / "a") == [(41, "abstract", 1), (41, "verbose", 1), (42, "verbose", 1)]
    assert report_of(tmp_path / "a")["set"] == "own, but with 1 of its 2 templates; other seeds"


def test_private_seeds_resume_with_their_file_alone_and_leave_no_secret_in_the_run(suite, tmp_path):
    def run(secret):
        options = ("--track", "shell", "--agent", "noop", "--private-seeds", tmp_path / secret)
        return cli("run", "tiny/double", "--suite", suite, "--set", "own", *options, "--out", tmp_path / "run")

    assert "made a new secret" in run("keys/ours").stderr
    first = played(tmp_path / "run")
    assert len({seed for seed, _, _ in first}) == 2 and min(first)[0] >= 10**11
    assert "private seeds" in report_of(tmp_path / "run")["set"]
    assert stat.S_IMODE((tmp_path / "keys/ours").stat().st_mode) == 0o600
    key = (tmp_path / "keys/ours").read_bytes().split()[-1]
    assert not [path for path in (tmp_path / "run").rglob("*") if path.is_file() and key in path.read_bytes()]

    again, other = run("keys/ours"), run("theirs")
    assert (again.returncode, "new secret" in again.stderr, played(tmp_path / "run")) == (0, False, first)
    assert (other.returncode, "private_seeds was" in other.stderr) == (2, True)
    cli("pack", tmp_path / "run", "--out", tmp_path / "run.zip")
    checked = cli("check", tmp_path / "run.zip", "--suite", suite, "--replay", 0)
    assert (checked.returncode, "its seeds are private" in checked.stdout) == (0, True), checked.stdout + checked.stderr


@pytest.mark.parametrize(("encoding", "ending"), [("ascii", "\n"), ("ascii", ""), ("utf-8-sig", " \r\n\r\n")])
def test_a_stored_secret_gives_the_same_seeds_for_ever(tmp_path, encoding, ending):
    (tmp_path / "secret").write_bytes((FROZEN.read_text().strip() + ending).encode(encoding))
    secret = Secret.kept_in(tmp_path / "secret")
    seeds = [secret.seed_for("calc/sort-stock", style) for style in ("abstract", "verbose")]
    assert (seeds, secret.digest) == ([588192467265, 264208775605], "b3665f944f28")


def test_shards_that_start_together_share_one_secret(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(Secret.kept_in, [tmp_path / "secret"] * 8))) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["secret"]


@pytest.mark.parametrize("content", [b"", b"hunter2\n", b"\xff\xfe\x00", FROZEN.read_bytes()[:-9]])
def test_another_file_is_no_secret_and_is_left_alone(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(UsageError, match="must hold one line"):
        Secret.kept_in(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == content


def test_seeds_and_private_seeds_exclude_each_other(suite, tmp_path):
    with pytest.raises(UsageError, match="give one"):
        settings_of(suite, seeds=[1], secret_file=tmp_path / "secret")
    assert not (tmp_path / "secret").exists()


def test_a_studys_arms_share_their_seeds_and_may_set_the_track(suite, tmp_path):
    arms = '[arms.a]\ninstruction = "abstract"\ntrack = "hybrid"\n[arms.b]\ninstruction = "verbose"\ntrack = "shell"'
    (tmp_path / "mine.toml").write_text(arms)
    chosen = ("tiny/double", "--suite", suite, "--set", "own", "--agent", "noop", "--out", tmp_path / "study")
    ended = cli("study", tmp_path / "mine.toml", *chosen)
    assert ended.returncode == 0, ended.stderr
    assert [played(tmp_path / "study" / arm) for arm in ("1-a", "2-b")] == [[(41, "abstract", 1)], [(41, "verbose", 1)]]


def test_verify_and_tasks_take_the_sets_seeds(suite):
    said = cli("verify", "tiny/double", "--suite", suite, "--set", "own", "--only", "solution", "--fresh").stdout
    assert [f"proved     tiny/double seed {seed}:" in said for seed in (0, 41, 42)] == [False, True, True]
    listed = json.loads(cli("tasks", "--suite", suite, "--set", "own", "--json").stdout)
    assert [(each["seeds"], each["turns"]) for each in listed] == [([41, 42], 7), ([43, 44], 9)]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, ("hybrid", (1280, 720), 7)),
        ({"track": "gui", "screen": "1600x900", "max_steps": 3}, ("gui", (1600, 900), 3)),
    ],
)
def test_a_server_takes_the_sets_track_screen_and_turns(suite, given, expected):
    order, _ = offer_of(suite, [], "own", False, {}).order(Wanted(task="tiny/double", seed=5, **given))
    assert (order.spec.track, order.spec.screen, order.spec.max_steps) == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", verbose = 42", "", "give tiny/double a seed for each"),
        ("[own]", "[own]\nseeds = [1]", "both the set and tiny/double"),
        ("1280x720", "640x480", "a screen is WIDTHxHEIGHT"),
        ("verbose = 42", "wordy = 42", r"seeds\.wordy"),
    ],
)
def test_a_bad_set_is_named(suite, old, new, cause):
    (suite / "sets.toml").write_text(SETS.replace(old, new))
    with pytest.raises(UsageError, match=cause):
        settings_of(suite)
