import runpy
import subprocess
from pathlib import Path

import pytest

from spiderdesk.tasks.suite import Suite

SCRIPT = runpy.run_path(Path(__file__).parent.parent / "scripts/prove_changed.py")
CORE = ["calc", "terminal", "jupyter"]


def test_a_template_is_proved_whole_and_a_driver_has_its_templates_solved():
    suite = Suite()
    assert SCRIPT["affected"](suite, CORE, {suite.files["calc/sort-stock"]}) == (["calc/sort-stock"], [])
    assert SCRIPT["affected"](suite, CORE, {suite.files["dbt/order-tests"], suite.folder / "sets.toml"}) == ([], [])
    edited, resting = SCRIPT["affected"](suite, CORE, {suite.folder / "calc/__init__.py"})
    assert edited == [] and set(suite.select(["calc"])) <= set(resting) and "terminal/failed-requests" not in resting


def test_what_counts_as_changed(tmp_path):
    def git(*words):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *words], cwd=tmp_path, check=True)

    def commit(name):
        (tmp_path / name).write_text("")
        git("add", name)
        git("commit", "-qm", name)

    def changed(base=None):
        return sorted(path.name for path in SCRIPT["changed_files"](tmp_path, base))

    git("init", "-qb", "main")
    commit("first")
    assert changed() == []
    commit("second")
    assert changed() == ["second"]
    git("checkout", "-qb", "work")
    commit("third é")
    commit("fourth")
    (tmp_path / "new").write_text("")
    (tmp_path / "first").write_text("edited")
    assert (changed(), changed("HEAD")) == (["first", "fourth", "new", "third é"], ["first", "new"])
    with pytest.raises(subprocess.CalledProcessError):
        changed("no-such-revision")
