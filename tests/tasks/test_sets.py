import csv
import hashlib
import io
import json
import shutil
from collections import Counter

import pytest
from support import versions
from support.helpers import TINY_SUITE, cli, report_of

from spiderdesk.errors import UsageError
from spiderdesk.runs.selection import select_tasks
from spiderdesk.runs.settings import make_settings
from spiderdesk.tasks.sets import sets_in
from spiderdesk.tasks.suite import Suite
from spiderdesk.tasks.task import CATEGORIES

SETS = sets_in(Suite().folder)
DIGESTS = {"v1": "8ceefc102765", "test": "b4e1a2e403d9", "train": "e0876eecd06a", "quick": "2ca2ffa4a227"} | {
    "v2": "8e3d3f2f448a",
    "v2-test": "01dfb72a3caf",
    "v2-train": "0680c2d042e6",
    "v2-quick": "b0804358f8fe",
    "v2-frontier": "7f4e44865c9b",
}
KINDS = {"template": 150, "incident": 64, "case": 36}
OWN_SETS = """
[all]
seeds = [4]
instructions = ["verbose"]
templates."tiny/double" = { version = 1, turns = 7 }
templates."tiny/impossible" = { version = 1, turns = 9 }

[one]
within = "all"
seeds = [5]
instructions = ["abstract"]
templates = ["tiny/double"]
"""


@pytest.fixture
def suite(tmp_path):
    shutil.copytree(TINY_SUITE, tmp_path / "suite")
    (tmp_path / "suite/sets.toml").write_text(OWN_SETS)
    return tmp_path / "suite"


def test_a_released_set_never_changes():
    digests = {
        name: hashlib.sha256(each.model_dump_json(exclude_none=True).encode()).hexdigest()[:12]
        for name, each in SETS.items()
    }
    assert digests == DIGESTS


def test_train_and_test_divide_v1_and_quick_is_held_out():
    v1, quick, train, test = (SETS[name].templates.keys() for name in ("v1", "quick", "train", "test"))
    assert (len(v1), len(quick), train & test, train | test) == (150, 30, set(), v1)
    assert quick <= test
    assert len(make_settings(agent="noop", **select_tasks(None, [], set_name="v1")).episodes()) == 300


def test_v2_has_every_task_twice_and_each_has_a_seed_of_its_own():
    settings = make_settings(agent="noop", **select_tasks(None, [], set_name="v2"))
    seeds = {key.seed for key in settings.episodes()}
    assert (len(settings.episodes()), len(seeds), 0 in seeds) == (500, 500, False)
    assert Counter(Suite().load(task_id).task_kind for task_id in settings.tasks) == KINDS
    assert {(each.track, each.screen) for name, each in SETS.items() if "v2" in name} == {("hybrid", (1920, 1080))}


def test_v2_train_and_v2_test_share_no_template_fault_or_family():
    def subjects(task_ids):
        tasks = map(Suite().load, task_ids)
        return {getattr(task, "fault_type", None) or task.summary().get("family", task.id) for task in tasks}

    whole, train, test, quick, frontier = (
        SETS[f"v2{part}"].templates.keys() for part in ("", "-train", "-test", "-quick", "-frontier")
    )
    assert (train | test, subjects(train) & subjects(test), len(subjects(test))) == (whole, set(), 50 + 21 + 4)
    assert quick <= test and not test & SETS["train"].templates.keys()
    assert frontier == {task_id for task_id in whole if task_id.startswith("case/")}


def test_every_set_has_every_category():
    categories = {task_id: Suite().load(task_id).category for task_id in SETS["test"].templates}
    assert {categories[task_id] for task_id in SETS["quick"].templates} == set(CATEGORIES)
    listed = json.loads(cli("tasks", "--set", "train", "--json").stdout)
    assert (len(listed), {each["category"] for each in listed}) == (100, set(CATEGORIES))


@pytest.mark.parametrize("task_id", Suite().select())
def test_a_changed_request_or_check_has_a_new_version(task_id):
    assert versions.current(Suite(), task_id) == versions.recorded().get(task_id), "see `make versions`"


@pytest.mark.parametrize(
    ("old", "new", "noticed"),
    [
        ("prints twice", "prints double", True),
        ("str(2 * other)", "str(3 * other)", True),
        ('Check("file", "~/answer"', 'Check("file", "~/other"', True),
        ("Write the script.", "Write it.", False),
    ],
)
def test_the_digest_follows_the_request_and_the_checks_alone(suite, old, new, noticed):
    path = suite / "tiny/double.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    before, after = (versions.current(Suite(folder), "tiny/double") for folder in (TINY_SUITE, suite))
    assert (before != after) == noticed


def test_a_set_gives_the_seeds_styles_and_turns_and_every_report_states_it(suite, tmp_path):
    whole, part = tmp_path / "whole", tmp_path / "part"
    assert "The set is one." in cli("run", "--suite", suite, "--set", "one", "--agent", "noop", "--out", whole).stdout
    assert json.loads((whole / "episodes/tiny/double/seed5-abstract-1/episode.json").read_text())["turn_limit"] == 7
    assert report_of(whole)["set"] == "one"
    for rows in ((), ("--episodes",)):
        assert "The set is one" in cli("report", whole, *rows, "--format", "markdown").stdout
        table = csv.DictReader(io.StringIO(cli("report", whole, *rows, "--format", "csv").stdout))
        assert {row["set"] for row in table} == {"one"}

    (suite / "sets.toml").write_text(OWN_SETS.replace("version = 1, turns = 7", "version = 2, turns = 7"))
    options = ("--seeds", 5, "--max-steps", 3, "--agent", "noop", "--out", part)
    cli("run", "*/double", "--suite", suite, "--set", "all", *options)
    departures = "1 of its 2 templates; another version of 1 of the templates; other seeds; other turn limits"
    assert report_of(part)["set"] == f"all, but with {departures}"
    compared = cli("compare", whole, part).stdout
    assert "The set is one." in compared and "The set is all, but with" in compared


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[one]", "[uno]", "no set 'one'"),
        ("seeds = [5]", "seeds = [-1]", r"one\.seeds\.0"),
        ('within = "all"', 'within = "every"', "needs 'every'"),
        ('["tiny/double"]', '["tiny/triple"]', "needs 'tiny/triple'"),
        ("tiny/double", "tiny/gone", "tiny/gone, which is no template"),
        ("[all]", "[all", "does not define sets"),
    ],
)
def test_a_bad_set_is_named(suite, old, new, cause):
    (suite / "sets.toml").write_text(OWN_SETS.replace(old, new))
    with pytest.raises(UsageError, match=cause):
        select_tasks(suite, [], set_name="one")
