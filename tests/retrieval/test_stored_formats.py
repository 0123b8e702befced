"""`format1` is a real index of three pages: never edit it."""

import shutil
from pathlib import Path

import pytest
from retrieval.shelf import add, describe, sources, write

from spiderdesk.retrieval import Warehouse


@pytest.fixture
def index(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format1", tmp_path / "index")


def test_format_1_opens_whole(index):
    described = describe(index)
    assert (described["pages"], described["chunks"], described["fingerprint"]) == (3, 3, "66dbf2897ba7ff1b")
    assert (sources(index, "cafe"), sources(index, "並べ替え")) == (["manual/loading.html"], ["manual/ja.md"])
    with Warehouse(index) as warehouse:
        (passage,) = warehouse.search("refunds", form="markdown")
    assert passage.text == "# Refunds\n\nA **refund** is booked against the order that it returns."


def test_format_1_takes_more_pages(index, tmp_path):
    add(index, write(tmp_path / "more", {"late.md": "# Late orders\n\nThey get a refund."}))
    assert sorted(sources(index, "refund")) == ["manual/refunds.md", "more/late.md"]
