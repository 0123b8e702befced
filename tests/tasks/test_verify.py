import shutil
from pathlib import Path

import pytest
from support.helpers import TINY_SUITE, cli

from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.tasks.suite import Suite

QUICKEST_OF_EACH_CORE_APPLICATION = ["calc/sort-stock", "terminal/failed-requests", "jupyter/rerun-report"]


@pytest.fixture
def suite(tmp_path):
    """A copy that no earlier proof covers."""
    shutil.copytree(TINY_SUITE, tmp_path / "suite")
    (tmp_path / "suite/notes.txt").write_text(str(tmp_path))
    return tmp_path / "suite"


def edit(suite, old, new):
    path = suite / "tiny/double.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("task", QUICKEST_OF_EACH_CORE_APPLICATION)
def test_one_template_of_each_core_application(task):
    result = cli("verify", task, "--fresh", "--jobs", 1)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("task", sorted(set(Suite().select()) - set(QUICKEST_OF_EACH_CORE_APPLICATION)))
def test_every_other_template(task):
    result = cli("verify", task, "--jobs", 1)
    assert result.returncode == 0, result.stdout + result.stderr


def test_proofs_are_cached_until_what_they_rest_on_changes(suite):
    def verify(*more):
        return cli("verify", "--suite", suite, *more).stdout.splitlines()[-1]

    assert verify() == "2 of 2 templates proved (8 claims, 0 from the cache)."
    assert verify("--seeds", "0,1") == "2 of 2 templates proved (10 claims, 8 from the cache)."
    edit(suite, "Write the script.", "Write it.")
    assert verify() == "2 of 2 templates proved (8 claims, 4 from the cache)."
    assert verify("tiny/impossible", "--fresh") == "1 of 1 templates proved (4 claims, 0 from the cache)."


def test_each_kind_of_fault_is_named(suite):
    edit(suite, "    @near_miss\n    def deletes", "    @alternative\n    def deletes")
    edit(suite, '        yield Check("rerun"', '        Check("rerun"')
    edit(suite, "os.system('bash double.sh > answer')", "os.sistem()")
    result = cli("verify", "tiny/double", "--suite", suite)
    assert result.returncode == 1
    for words in (
        "at least two methods marked @near_miss",
        "too lenient",
        "“kept” failed",
        "step 2 (Run it.) went wrong",
    ):
        assert words in result.stdout
    screenshots = [line.split(": ")[1] for line in result.stdout.splitlines() if "screenshot: " in line]
    assert [Path(path).read_bytes()[:4] for path in screenshots] == [b"\x89PNG"] * 3


def test_checks_that_pass_before_the_first_step_are_a_fault(suite):
    edit(
        suite,
        "    def checks(self):\n",
        "    def checks(self):\n        return list(self.every_check())[-1:]\n\n    def every_check(self):\n",
    )
    assert "doing nothing passed every check" in cli("verify", "tiny/double", "--suite", suite).stdout


def test_an_off_screen_desktop_starts_only_what_is_needed():
    with OffScreenDesktop(["jupyter"]) as desktop:
        desktop.open("~", app="terminal")
        assert desktop.run("pgrep -f '[j]upyter|[g]nome-terminal'").stdout == ""
        assert desktop.observe().find("terminal")
        assert desktop.run("pgrep -f '[j]upyter'").stdout
