import pytest
from report.commands import serving
from report.made_runs import small_run

from spiderdesk.report.viewer.site import Site


@pytest.fixture
def run(tmp_path):
    return small_run(tmp_path / "run")


@pytest.fixture
def server(run):
    with serving(Site(run, live=True)) as started:
        yield started
