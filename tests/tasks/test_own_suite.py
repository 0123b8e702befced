"""A suite outside the project: scaffolding, loading, and what its author is told."""

import json
import os
import re

import pytest
from support.helpers import cli

from spiderdesk import registry
from spiderdesk.errors import UsageError
from spiderdesk.tasks.scaffold import scaffold
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.review import review

SITE = """
from spiderdesk.desktop import WebApp, app_layer

class Site(WebApp):
    recipe = app_layer("test-site", __file__)
    command, port = ["python3", "-m", "http.server", "-d", "/opt/test-site", "8123"], 8123

    def is_ready(self, seen):
        return seen.find("heading", "Open for business")
"""


def edited(folder, *changes):
    path = scaffold("mine/first", folder)[1]
    for old, new in changes:
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))
    return Suite(folder)


def test_a_new_template_is_proved_by_the_command_that_it_prints(tmp_path):
    printed = cli("new", "calc/first-try", cwd=tmp_path).stdout
    result = cli(*printed.splitlines()[-1].split()[1:], cwd=tmp_path)
    assert "1 of 1 template proved" in result.stdout, result.stdout + result.stderr


def test_a_new_template_of_any_application_is_complete(tmp_path):
    for app in registry.APPS:
        scaffold(f"{app}/first", tmp_path)
    suite = Suite(tmp_path)
    assert [review(suite, task_id, 0).faults for task_id in suite.select()] == [[]] * len(registry.APPS)
    assert suite.load("pgadmin/first").apps == ("pgadmin", "terminal")


@pytest.mark.parametrize(
    "name", ["first", "a/b/c", "../up", "calc/", "Calc/x", "calc/a b", "calc/a.b", "a/" + "b" * 99]
)
def test_a_bad_name_writes_nothing(tmp_path, name):
    with pytest.raises(UsageError, match="APP/NAME"):
        scaffold(name, tmp_path / "suite")
    assert list(tmp_path.iterdir()) == []


def test_a_template_is_never_overwritten(tmp_path):
    path = scaffold("mine/my-task", tmp_path)[1]
    path.write_text("mine")
    with pytest.raises(UsageError, match="exists"):
        scaffold("mine/my_task", tmp_path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('("terminal",)', '("termnal",)', "Did you mean 'terminal'?"),
        ('("terminal",)', '("terminal")', "with its comma"),
        ('("terminal",)', "(dict,)", "a subclass of App"),
        ("self.company.orders(500)", "self.company.ordres(500)", "(in prepare, FOLDER/mine/first.py:16)"),
        ("def request(self):", "def request(self:", "SyntaxError: '(' was never closed (FOLDER/mine/first.py:20)"),
        ("def set_up", "def setup", "it needs the method set_up(self, desktop)"),
        ('return f"Count', 'f"Count', "request() must return the request's text, not None"),
        ('{"Count": [command(', '{"Count": [print(', "solution() must return steps by phase"),
        ('command("Count', '__import__("spiderdesk").tasks.Step("Count', "a step's work is such as click(...)"),
        ("yield Check(", "yield from 2 * [Check(", "two checks named “The count is right”"),
        ('"~/count.txt", compare_text', "None, compare_text", "must be a path, a Folder"),
        ("compare_text, str(self.count)", "str(self.count), compare_text", "needs a comparison"),
        ("str(self.count)", "{self.count}", "in the check “The count is right”, an expected value must be plain data"),
        ("str(self.count)", "str(id(self))", "differs between two loads of one seed"),
        ("self.company.orders(500)", "[]", "the same on every seed"),
        ("    @alternative\n", "", "at least one method marked @alternative"),
        ("    apps =", "    network = True\n    apps =", "which --network allows"),
        ("    apps =", "    secrets = ('UNSET_SECRET',)\n    apps =", "needs the environment variable UNSET_SECRET"),
    ],
)
def test_the_author_is_told_what_is_wrong(tmp_path, old, new, words):
    changes = [(old, new), *[("str(self.count))", "str(self.count))]")] * new.endswith("[Check(")]
    (fault,) = review(edited(tmp_path, *changes), "mine/first", 0).faults
    assert words in fault.replace(str(tmp_path), "FOLDER")


def test_all_of_a_templates_faults_are_named_at_once(tmp_path):
    changes = [("def set_up", "def setup"), ("    @alternative\n", ""), ("str(self.count)", "{self.count}")]
    faults = review(edited(tmp_path / "one", *changes, ('return f"Count', 'f"Count')), "mine/first", 0).faults
    wanted = ["set_up(self, desktop)", "request() must return", "must be plain data", "@alternative"]
    assert [words in fault for words, fault in zip(wanted, faults, strict=True)] == [True] * 4
    changes = [('"processing", "cli"', '"other", "none"'), ('("terminal",)', '"terminal"')]
    (fault,) = review(edited(tmp_path / "two", *changes), "mine/first", 0).faults
    assert [line.split("`")[1] for line in fault.splitlines()] == ["category", "interface", "apps"]


def test_what_differs_between_two_loads_is_named(tmp_path):
    drawn = ("self.random.choice(REGIONS)", "next(NAMES)")
    suite = edited(tmp_path, drawn, ("\n\n\nclass", "\nNAMES = iter(['North', 'Nowhere'])\n\n\nclass"))
    (fault,) = review(suite, "mine/first", 0).faults
    assert re.search(r"the expected value of “The count is right”: first '\d+', then '0'", fault)
    assert "the request: first 'North', then 'Nowhere'" in fault and "self.region: first 'North'" in fault


def test_a_template_that_cannot_be_tried_counts_as_unproved(tmp_path):
    edited(tmp_path, ('("terminal",)', '("termnal",)'))
    (tmp_path / "mine/second.py").write_text("import nothing_of_the_kind")
    result = cli("verify", "--suite", tmp_path)
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.count("NOT PROVED") == 2 and "0 of 2 templates proved" in result.stdout


def test_two_suites_keep_their_own_modules_and_data(tmp_path):
    for name in ("one", "two"):
        importing = ("from spiderdesk.checks", "from .._shared import WORD\nfrom spiderdesk.checks")
        edited(tmp_path / name, importing, ('f"Count', 'f"{WORD}: count'))
        (tmp_path / name / "word.txt").write_text(name)
        (tmp_path / name / "_shared.py").write_text("WORD = open(__file__.replace('_shared.py', 'word.txt')).read()")
    assert [Suite(tmp_path / name).load("mine/first").request()[:4] for name in ("one", "two")] == ["one:", "two:"]


def test_an_entry_point_names_an_installed_suite(tmp_path):
    scaffold("mine/first", tmp_path / "acme_tasks")
    (tmp_path / "acme_tasks/__init__.py").touch()
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
    (tmp_path / "acme-1.dist-info/entry_points.txt").write_text("[spiderdesk.suites]\nacme = acme_tasks\n")
    installed = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    listed = json.loads(cli("tasks", "--suite", "acme", "--json", env=installed).stdout)
    assert [each["id"] for each in listed] == ["mine/first"]
    assert "Did you mean 'acme'?" in cli("tasks", "--suite", "acmee", env=installed).stderr


def test_a_suite_brings_its_own_web_application(tmp_path):
    opening = 'desktop.open("http://localhost:8123/")\n        desktop.open("~", app'
    importing = ("from spiderdesk.checks", "from . import Site\nfrom spiderdesk.checks")
    edited(tmp_path / "suite", importing, ('("terminal",)', "(Site,)"), ('desktop.open("~", app', opening))
    (tmp_path / "suite/mine/__init__.py").write_text(SITE)
    (tmp_path / "suite/mine/layer").mkdir()
    (tmp_path / "suite/mine/layer/index.html").write_text("<h1>Open for business</h1>")
    result = cli("run", "--suite", "suite", "--agent", "reference", "--out", "run", cwd=tmp_path)
    assert "passed 1 of 1" in result.stdout, result.stdout + result.stderr
    assert json.loads((tmp_path / "run/run.json").read_text())["templates"]["mine/first"]["apps"] == ["test-site"]
