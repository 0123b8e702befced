"""A run that is extended, and failed episodes that are run again, on real desktops."""

import json
import shutil

import pytest
from report.commands import printed
from report.made_runs import add_episode, leaderboard, new_run
from support.helpers import TINY_SUITE, cli

from spiderdesk.errors import UsageError
from spiderdesk.report import compare, summarize
from spiderdesk.runs import billing
from spiderdesk.runs.folder import RunFolder
from spiderdesk.runs.growth import due, open_to_extend
from spiderdesk.runs.writing import open_for_writing

AGENT = '''
import pathlib
from spiderdesk import Reply, Usage
from spiderdesk.actions import Done, Shell

class Moody:
    """Each episode takes the next letter of the file `moods`: it passes, fails or raises."""

    def act(self, instruction, observation, results):
        if results:
            return Reply([Done()], usage=Usage(10, 2, 1))
        moods = pathlib.Path("moods")
        mood, rest = moods.read_text()[0], moods.read_text()[1:]
        moods.write_text(rest)
        work = {"p": "echo 'echo $(( $(cat ~/in/number) * 2 ))' > double.sh; bash double.sh > answer", "f": "true"}
        return Reply([Shell(work[mood])], usage=Usage(10, 2, 1))
'''
SETS = """
[both]
seeds = "0-1"
instructions = ["abstract"]
templates = { "tiny/double" = { version = 1, turns = 9 }, "tiny/impossible" = { version = 1, turns = 8 } }
"""


@pytest.fixture
def run(tmp_path):
    """Runs a command that must use up just those moods."""
    (tmp_path / "mine.py").write_text(AGENT)
    (shutil.copytree(TINY_SUITE, tmp_path / "suite") / "sets.toml").write_text(SETS)

    def command(moods, *more):
        (tmp_path / "moods").write_text(moods)
        usual = "--suite suite --agent mine:Moody --track shell --jobs 1 --out out"
        ended = cli("run", *usual.split(), *more, cwd=tmp_path)
        assert not (tmp_path / "moods").read_text(), ended.stderr
        return ended

    return command


def results_in(out):
    return {path: path.read_bytes() for path in out.glob("episodes/*/*/*/result.json")}


def test_a_run_grows_by_tasks_seeds_and_attempts_and_loses_nothing(run, tmp_path):
    out = tmp_path / "out"
    assert (
        "both, but with 1 of its 2 templates; other seeds" in run("p", "--set", "both", "*/double", "--seeds", 0).stdout
    )
    first = results_in(out)
    grown = run("f", "--set", "both", "*/impossible", "--seeds", 1)
    assert "2 unfinished episodes that this command does not name" in grown.stdout and "--seeds 0-1" in grown.stdout
    assert "other layers" not in grown.stderr
    assert "The set is both." in run("ff", "--set", "both").stdout
    run("p", "--set", "both", "*/double", "--seeds", 0, "--attempts", 2)
    record = json.loads((out / "run.json").read_text())
    assert run("", "--set", "both", "*/double", "--seeds", 0).returncode == 0
    assert json.loads((out / "run.json").read_text()) == record
    assert record["settings"]["turn_limits"] == {"tiny/double": 9, "tiny/impossible": 8}
    assert list(record["templates"]) == list(record["templates"] | record["settings"]["tasks"])
    summary = summarize(RunFolder(out))
    assert [summary[name] for name in ("total", "passed", "unfinished", "cost")] == [5, 2, 3, 10]
    assert first.items() <= results_in(out).items()
    template = tmp_path / "suite/tiny/double.py"
    template.write_text(template.read_text().replace("    def prepare", "    version = 2\n\n    def prepare"))
    assert "the version of tiny/double was 1" in run("", "--set", "both", "--seeds", 5).stderr
    assert json.loads((out / "run.json").read_text()) == record


def test_only_a_runs_extent_may_change_and_its_layers_follow(tmp_path, capsys):
    settings = new_run(tmp_path / "made", {"a/x": {}}).settings

    def described(*names):
        versions = {"layers": names, "digests": [f"{name}@1" for name in names], "debian": dict.fromkeys(names, "1")}
        return {"versions": versions}

    with open_to_extend(tmp_path / "out", settings, described("base-1")):
        pass
    more = settings.model_copy(update={"tasks": {"a/y": 1}})
    with open_to_extend(tmp_path / "out", more, described("base-1", "dbt-1")):
        assert (
            RunFolder(tmp_path / "out").record["versions"]
            == json.loads(json.dumps(described("base-1", "dbt-1")))["versions"]
        )
    assert not capsys.readouterr().err
    for change in ({"history": 0}, {"instructions": ("verbose",)}, {"set_name": "v1"}):
        with pytest.raises(UsageError, match=f"{next(iter(change))} was"):
            open_to_extend(tmp_path / "out", more.model_copy(update=change), {}).__enter__()
    with pytest.raises(UsageError, match="tasks was"):
        open_for_writing(tmp_path / "out", more, {}).__enter__()


def test_retries_resume_regrade_and_export_and_replace_nothing(run, tmp_path):
    out, task = tmp_path / "out", ("tiny/double", "--seeds", "0-2")
    assert run("fpf" + "pe", *task, "--retry-failed").returncode == 1
    first = {path: content for path, content in results_in(out).items() if "retry" not in path.parent.name}
    said = run("f" + "p", *task, "--retry-failed", "--retry-limit", 3)
    assert said.returncode == 0 and "passed 1 of 3." in said.stdout
    assert "Of 2 failed episodes run again, 2 then passed." in said.stdout
    assert "0 episodes to run" in run("", *task, "--retry-failed", "--retry-limit", 3, "--estimate").stdout
    assert len(first) == 3 and first.items() <= results_in(out).items()
    retries = summarize(RunFolder(out))["retries"]
    found = [(each["retry"], each["status"], each["tries"]) for each in retries["episodes"]]
    assert sorted(found) == [(1, "failed", 2), (1, "passed", 1), (2, "passed", 1)]
    assert "6 verdicts are the same" in printed("regrade", out, "--suite", tmp_path / "suite")
    printed("export", "chat", out, "--out", tmp_path / "chat.jsonl")
    printed("export", "atif", out, "--out", tmp_path / "atif")
    assert len((tmp_path / "chat.jsonl").read_text().splitlines()) == 3
    assert len(list(tmp_path.glob("atif/tiny/double/*-retry?/trajectory.json"))) == 3


def test_retries_change_no_figure_and_take_no_attempts_place(tmp_path):
    def figures():
        summary, (row, _) = summarize(run), leaderboard([run, other], apart=True)["rows"]
        return summary | {"retries": None}, row | {"retries": 0}, compare(run, other), billing.spent(run, False)

    run, other = (new_run(tmp_path / name, {"a/x": {"graded": True}}, seeds=[0, 1], attempts=2) for name in "ab")
    for each in (run, other):
        for seed in (0, 1):
            add_episode(each, "a/x", "failed", seed=seed, cost=1, quality=0.1)
    before = figures()
    for each in (run, other):
        add_episode(each, "a/x", "passed", retry=1, cost=5, quality=1)
        add_episode(each, "a/x", None, seed=1, files={"usage.jsonl": {"usage": {"cost": 2}}}).rename(tmp_path / "x")
        add_episode(each, "a/x", "failed", seed=1, cost=1, quality=0.1)
        (tmp_path / "x").rename(each.path / "episodes/a/x/seed1-abstract-1-retry1.try1")
        (each.path / "episodes/a/x/seed1-abstract-1-retry1.try1/result.json").unlink()
    assert figures() == before
    assert [summarize(run)["retries"][name] for name in ("retried", "recovered", "unfinished", "cost")] == [2, 1, 1, 7]
    assert billing.spent(run).cost == 9
    assert [key[1:] for key in due(run, run.settings)] == [(0, "abstract", 2, 0), (1, "abstract", 2, 0)]
    assert [key[1:] for key in due(run, run.settings, 1)] == [(1, "abstract", 1, 1)]
    assert "task run again" in printed("report", run.path, "--episodes")


@pytest.mark.parametrize(
    ("options", "words"),
    [("--retry-limit 2 --out x", "--retry-failed"), ("--port 80 --out x", "--watch"), ("", "--out")],
)
def test_an_option_that_lacks_its_partner_is_refused(tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        printed("run", "--suite", TINY_SUITE, "--agent", "noop", *options.split())
