import shutil

import pytest
from audit.forging import HERE, SUITE
from support.helpers import cli


@pytest.fixture(scope="session")
def honest_run(tmp_path_factory):
    """On real desktops. Seeds 0 and 1 pass, and seed 2 fails."""
    out = tmp_path_factory.mktemp("honest") / "run"
    ran = cli("run", "--set", "three", "--suite", SUITE, "--agent", "uneven:Uneven", "--out", out, cwd=HERE)
    assert "passed 2 of 3" in ran.stdout, ran.stderr
    return out


@pytest.fixture
def run(honest_run, tmp_path):
    return shutil.copytree(honest_run, tmp_path / "run")
