"""A build fails when a patch no longer fits."""

import subprocess
import sys

import pytest

from spiderdesk.apps.patching import check_patches

LIBRARY = "limit = 1\nclass Server:\n    def start(self): ...\n"


def checked(folder, patch, first=""):
    (folder / "library.py").write_text(LIBRARY)
    (folder / "patch.py").write_text(patch)
    line = check_patches(sys.executable, "patch.py", first)
    return subprocess.run(["sh", "-c", line], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("patch", "name"),
    [
        ("import library\nlibrary.NAME = 2", "limit"),
        ("import library as other\nother.NAME += 2", "limit"),
        ("def install():\n    from library import Server\n    first, Server.NAME = 1, None", "start"),
        ("import library\ndef install():\n    library.Server.NAME = None", "start"),
        ("from library import Server\nclass Ours(Server):\n    def NAME(self): ...", "start"),
    ],
)
def test_what_is_patched_must_exist(tmp_path, patch, name):
    assert checked(tmp_path, patch.replace("NAME", name)).returncode == 0
    result = checked(tmp_path, patch.replace("NAME", "renamed"))
    assert result.returncode == 1
    assert "no longer apply" in result.stderr and ".renamed" in result.stderr


def test_the_first_code_can_name_what_a_patch_is_given(tmp_path):
    patch = "def install(server):\n    server.renamed = None\nraise SystemExit('it was run')"
    assert checked(tmp_path, patch).returncode == 0
    assert "server.renamed" in checked(tmp_path, patch, "from library import Server as server").stderr
