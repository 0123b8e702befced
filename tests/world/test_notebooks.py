import csv
import datetime
from dataclasses import replace

import pytest

from spiderdesk.checks import compare_notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite.jupyter import write_executed
from spiderdesk.world.notebooks import STUDIES, Notebooks
from spiderdesk.world.office import intranet

WEEK = datetime.timedelta(7)


@pytest.fixture(scope="module")
def desktop():
    with Desktop([Notebooks], track="shell") as started:
        yield started


def test_the_handbook_lists_each_notebook_by_its_title():
    for study in STUDIES:
        assert f"| `{study.name}` | {study.title} |" in intranet.pages()["notebooks"].text


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_a_notebook_is_saved_with_the_ledgers_figures(desktop, study, tmp_path):
    rows = list(csv.DictReader(desktop.read(study.table).decode().splitlines()))
    assert len(rows) > 3
    for row in rows:
        last = study.figure(row[study.group])
        before = replace(last, first=last.first - WEEK, last=last.last - WEEK)
        assert (float(row["last_7_days"]), float(row["week_before"])) == (float(last.truth), float(before.truth))
    (path := tmp_path / "saved.ipynb").write_bytes(desktop.read(study.path))
    assert compare_notebook(path, [{"shows": [float(rows[0]["last_7_days"])]}, {"image": True}], run="restarted")


@pytest.mark.slow
def test_running_a_notebook_again_changes_none_of_its_exports(desktop):
    study = STUDIES[-1]
    before = [desktop.read(path) for path in (study.table, study.picture)]
    desktop.run(["rm", "--", *(path.removeprefix("~/") for path in (study.table, study.picture))])
    write_executed(desktop, study.path, desktop.read(study.path))
    assert [desktop.read(path) for path in (study.table, study.picture)] == before
