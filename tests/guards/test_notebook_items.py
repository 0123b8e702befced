import json

import pytest

from spiderdesk.company import notebook
from spiderdesk.guards.formats import notebooks

CELLS = ("# Title", "a = 1", "print(a)")


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def run(data):
    book = json.loads(data)
    book["cells"][-1] |= {"execution_count": 1, "outputs": [{"output_type": "stream", "name": "stdout", "text": "1"}]}
    return json.dumps(book).encode()


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (notebook("# Title", "a=1  # one", "", "print(a)"), {}),
        (run(notebook(*CELLS)), {"outputs": True}),
        (notebook("# Title", "import os", *CELLS[1:]), {"new cells": True}),
        (notebook("# Title", "a = 2", "print(a)"), {"cells/2": False}),
        (notebook(*CELLS[:2]), {"cells/3": False}),
        (notebook(*CELLS[1:], "# Title"), {"cells/1": False}),
    ],
)
def test_only_the_sources_of_the_first_cells_are_kept(saved, after, expected):
    found = notebooks.changes(saved("before.ipynb", notebook(*CELLS)), saved("after.ipynb", after))
    assert {"/".join(change.item): change.harmless for change in found} == expected


def test_each_damage_shows_at_its_item(saved):
    original, worked = saved("before.ipynb", notebook(*CELLS)), saved("after.ipynb", run(notebook(*CELLS)))
    edits = list(notebooks.damage(worked, original))
    for edit in edits:
        assert edit.item in [change.item for change in notebooks.changes(worked, saved("damaged.ipynb", edit.data()))]
    assert len(edits) == 7
    assert ("outputs",) not in [edit.item for edit in notebooks.damage(worked, worked)]
