import shutil
from pathlib import Path

import pytest

from spiderdesk.tasks.suite import Suite
from spiderdesk.verification.review import review


class Made:
    """A copy of the frozen task, to change."""

    id = "shop/large-orders"

    def __init__(self, suite):
        self.suite = shutil.copytree(Path(__file__).with_name("format1"), suite)
        self.folder = suite / self.id

    def edit(self, old, new, name="task.toml"):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))

    def cut_from(self, start, tail=""):
        text = (self.folder / "task.toml").read_text()
        (self.folder / "task.toml").write_text(text[: text.index(start)] + tail)

    def load(self):
        return Suite(self.suite).load(self.id)

    def faults(self):
        return "\n".join(review(Suite(self.suite), self.id, 0).faults)


@pytest.fixture
def made(tmp_path):
    return Made(tmp_path / "suite")
