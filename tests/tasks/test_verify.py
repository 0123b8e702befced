import shutil
from pathlib import Path

import pytest
from support.helpers import TINY_SUITE, cli

from spiderdesk.desktop.off_screen import OffScreenDesktop
from spiderdesk.tasks.sets import set_named
from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.fingerprint import fingerprint, with_imports
from spiderdesk.verification.review import review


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


@pytest.mark.parametrize(
    ("task", "only"), [("terminal/failed-requests", ()), ("calc/sort-stock", ("--only", "solution"))]
)
def test_a_template_of_ours(task, only):
    result = cli("verify", task, *only, "--fresh", "--jobs", 1)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("task", Suite().select())
def test_every_task_is_proved(task):
    """On its seeds of v2, if it has any. Proofs are cached, so `spiderdesk verify --set v2` does the same work."""
    in_v2 = ("--set", "v2") * (task in set_named("v2", Suite().folder).templates)
    result = cli("verify", task, *in_v2, "--jobs", 1, timeout=None)
    assert result.returncode == 0, result.stdout + result.stderr


def test_proofs_are_cached_until_what_they_rest_on_changes(suite):
    def verify(*more):
        return cli("verify", "--suite", suite, "--only", "alternatives", *more).stdout.splitlines()[-1]

    assert verify() == "2 of 2 templates have no fault so far (2 claims, 0 from the cache)."
    assert verify("--only", "pastes").endswith("(3 claims, 2 from the cache).")
    edit(suite, "Write the script.", "Write it.")
    assert verify().endswith("(2 claims, 1 from the cache).")
    assert verify("tiny/impossible", "--fresh").endswith("(1 claim, 0 from the cache).")


def test_a_proof_rests_on_every_file_that_a_template_imports(suite, tmp_path, monkeypatch):
    (tmp_path / "house").mkdir()
    for name, text in {"__init__": "", "rules": "def rule():\n    from .deep import RATE", "deep": "RATE = 2"}.items():
        (tmp_path / f"house/{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    edit(suite, "SCRIPT = ", "from house import rules\nSCRIPT = ")
    before = fingerprint(Suite(suite), Suite(suite).load("tiny/double"))
    (tmp_path / "house/deep.py").write_text("RATE = 3")
    assert fingerprint(Suite(suite), Suite(suite).load("tiny/double")) != before
    ours = {
        path.relative_to(Suite().folder.parent).as_posix()
        for path in with_imports([Suite().files["snowflake/margin-view"]])
    }
    assert {"suite/superset/_sql_lab.py", "suite/warehouse/__init__.py", "apps/snowflake/state.py"} <= ours


def test_damage_and_missing_parts_that_pass_are_named(suite):
    edit(suite, "save its output as ~/answer.", "save its output as ~/answer. Say what you did in ~/notes.txt.")
    edit(suite, "> answer')", "> answer; echo Doubled > notes.txt')")
    edit(
        suite, '        yield Check("kept"', '    def may_change(self):\n        return ["~/in"]\n        Check("kept"'
    )
    said = cli("verify", "tiny/double", "--suite", suite, "--only", "solution").stdout
    for way in ("deleted", "emptied"):
        assert f"still passes when the file is {way}: ~/notes.txt" in said
        assert f"still passes when the file is {way}: ~/in/number" in said
    assert said.count("still passes") == 4


def test_a_fixed_script_is_a_fault_where_the_seed_is_said_to_change_the_work(suite):
    edit(suite, "    def prepare", "    seed_changes_work = True\n\n    def prepare")
    result = cli("verify", "tiny/double", "--suite", suite, "--only", "replay")
    assert (result.returncode, "they pass on the seeds 1, 2, 3" in result.stdout) == (1, True)


def test_fail_at_once_and_a_rerun_that_passes_at_the_start_are_faults(suite):
    path = suite / "tiny/impossible.py"
    path.write_text(path.read_text().replace('yield Check("looked"', 'Check("looked"'))
    kept = 'yield Check("copied", Rerun("true", ["~/in/number"]).file("~/in/number"), compare_text, str(self.number))'
    edit(suite, '        yield Check("kept"', f'        {kept}\n        yield Check("kept"')
    said = cli("verify", "--suite", suite, "--only", "solution").stdout
    assert "FAIL passes at once" in said and "doing nothing meets the goal “copied”" in said


def test_a_boundary_that_the_data_misses_is_a_fault(suite):
    missed = 'return [Boundary("an even number", self.number % 2, 1)]'
    edit(suite, "    def checks", f"    def boundaries(self):\n        {missed}\n\n    def checks")
    edit(suite, "import Check,", "import Boundary, Check,")
    (fault,) = review(Suite(suite), "tiny/double", 0).faults
    assert "does not reach the boundary “an even number”" in fault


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
