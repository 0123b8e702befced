"""What an author is told about a task.toml, before any sandbox starts."""

import json
import re

import pytest
from support.helpers import cli

from spiderdesk.errors import UsageError
from spiderdesk.folder_tasks.scaffold import scaffold_folder
from spiderdesk.tasks.scaffold import scaffold
from spiderdesk.tasks.suite import Suite


def test_format_1_opens_whole(made):
    task = made.load()
    facts = {"category": "ingestion", "interface": "cli", "apps": ["terminal"], "steps": 3, "version": 2}
    assert task.summary() == {"kind": "template", "difficulty": "easy", **facts}
    assert task.turn_limit() == 20 and task.instruction().endswith("under the same header. Then run it.")
    assert list(task.end_states(True)) == ["runs_the_golden_script", "reverses_the_rows"]
    assert "leaves_out_100" in task.end_states(False)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("format = 1", "format = 2", "has the format 2"),
        ("turns = 20", "turns = ", "cannot be read as TOML: Invalid value (at line 8"),
        ("request =", "requst =", "Did you mean `request`?"),
        ("tolerance = 0.001", 'database = "postgres"', "`database` belongs above the first [table]"),
        ("turns = 20", 'apps = ["dbtt"]', "Did you mean 'dbt'?"),
        ('"~/in" = "in"', '"~/in" = "out"', "there is no out in"),
        ('"~/in" = "in"', '"in" = "in"', "starts with ~/"),
        ('"~/in" = "in"', '"~/../in" = "in"', "starts with ~/"),
        ('"~/in" = "in"', '"~/in" = "."', "would give the agent large.sh as ~/in/large.sh"),
        ('file = "~/large.csv"', 'table = "large"', "need `database`"),
        ('file = "~/large.csv"', 'file = "~/large.xlsx"', "needs a `sheet`"),
        ('file = "~/large.csv"', 'file = "~/large.ipynb"', "cannot be compared whole"),
        ('file = "~/large.csv"', "", "just one of `table`, `query`, `file` and `command`"),
        ('run = "sh large.sh"', 'run = "solve.sql"', "there is no solve.sql"),
        ('"unseen.csv" }\nrun = "sh large.sh"', '"unseen.csv" }', "`rerun.run` is missing"),
    ],
)
def test_a_fault_is_named(made, old, new, words):
    made.edit(old, new)
    assert words in made.faults()


def test_all_faults_are_named_at_once(made):
    for old, new in (("ingestion", "ingest"), ("turns = 20", "turns = 0"), ("unseen.csv", "other.csv")):
        made.edit(old, new)
    result = cli("verify", "--suite", made.suite)
    assert result.returncode == 1 and "has 3 faults" in result.stdout
    assert all(words in result.stdout for words in ("'ingestion'?", "`turns`", "no other.csv"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_mean_the_same(made, encoding):
    made.edit("Then run it.", "Then run it, as the café's owner asks.")
    made.edit('run = "sh large.sh"', 'run = "solve.sh"')
    (made.folder / "solve.sh").write_text("cd ~\nsh large.sh\n")
    clean = made.load()
    for path in (made.folder / "task.toml", made.folder / "solve.sh"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert made.load().spec == clean.spec


def test_a_task_with_no_solution_needs_its_values_and_is_listed_as_unproved(made):
    made.cut_from("[solution]", '[[check]]\nfile = "~/large.csv"\n')
    assert "`check 1` needs `expected`" in made.faults()
    made.edit('file = "~/large.csv"', 'file = "~/large.csv"\nexpected = "unseen.csv"')
    assert json.loads(cli("tasks", "--suite", made.suite, "--json").stdout)[0]["unproved"] is True
    assert "unproved" in cli("tasks", "--suite", made.suite).stdout


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (r"([\d.]+)\n", r"$\1\n", r"text such as '\$.* in its column amount"),
        (r"\n\Z", r"\n1,2025-01-01,West,shipped,1\n", "has 61 rows and the sheet Orders has 60"),
        ("status", "state", "has the column 'state', which the sheet Orders"),
    ],
)
def test_unseen_rows_that_do_not_fit_their_sheet_are_refused(tmp_path, old, new, words):
    unseen = scaffold_folder("mine/first", tmp_path, "workbook")[1].with_name("unseen.csv")
    unseen.write_text(re.sub(old, new, unseen.read_text()))
    with pytest.raises(UsageError, match=words):
        Suite(tmp_path).load("mine/first").evidence()


def test_no_task_is_overwritten_or_named_twice(tmp_path):
    scaffold_folder("mine/my-task", tmp_path, "sql")
    for again in (lambda: scaffold("mine/my_task", tmp_path), lambda: scaffold_folder("mine/my-task", tmp_path, "dbt")):
        with pytest.raises(UsageError, match="exists"):
            again()
    (tmp_path / "mine/my_task.py").touch()
    with pytest.raises(UsageError, match="are both mine/my-task"):
        Suite(tmp_path)
