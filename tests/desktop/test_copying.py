"""A folder of the host's, copied into a guest."""

import os

import pytest

from spiderdesk.desktop import copying
from spiderdesk.errors import UsageError


def test_a_project_arrives_without_what_could_hold_its_answer_or_a_password(shared_desktop, tmp_path):
    kept = ["dbt_project.yml", "models/café 1.sql", "models/logs/a.sql", "run.sh", ".sqlfluff"]
    for name in [*kept, ".git/HEAD", ".env", "target/compiled.sql", "logs/dbt.log", "old.bak"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"\xff\r\n")
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("run.sh")
    (tmp_path / "run.sh").chmod(0o500)
    shared_desktop.write("~/my shop/before", "")
    shared_desktop.copy(tmp_path, "~/my shop", skip=["*.bak"])
    listed = shared_desktop.run("cd 'my shop' && find . -type f -user user -writable -printf '%P\\n'").stdout
    assert sorted(listed.splitlines()) == sorted([*kept, "before"])
    assert shared_desktop.run("cd 'my shop' && test -d empty -a -x run.sh -a -L link").returncode == 0
    shared_desktop.copy(tmp_path / "link", "~/new/other.sh")
    assert shared_desktop.read("~/new/other.sh") == b"\xff\r\n"
    shared_desktop.copy(tmp_path / "models", "~")
    assert shared_desktop.read("~/logs/a.sql") == b"\xff\r\n"


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.symlink_to("../outside"), "is a link that leads out of"),
        (os.mkfifo, "is a pipe"),
        (lambda path: (path.touch(), os.truncate(path, copying.MAX_BYTES + 1)), "over the limit of 200 MiB"),
    ],
)
def test_what_cannot_be_copied_is_named(tmp_path, make, words):
    make(tmp_path / "odd")
    with pytest.raises(UsageError, match=words):
        copying.listed(tmp_path)
