"""Whatever an agent leaves as its answer gives a verdict with a reason."""

import os
import random
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pytest

from spiderdesk.checks.tables import compare_tables

EXPECTED = [{"x": 1}]
SAVED_BY_CALC = Path(__file__).parent / "table_files"
SUFFIXES = ["csv", "tsv", "xlsx", "ods", "parquet", "json", "jsonl", "other"]


def reason(path):
    result = compare_tables(path, EXPECTED)
    assert not result.passed
    assert "expected" in result.reason
    assert len(result.reason) < 1000
    return result.reason


def with_part(path, name, change):
    with zipfile.ZipFile(SAVED_BY_CALC / f"orders{path.suffix}") as source, zipfile.ZipFile(path, "w") as archive:
        for part in source.namelist():
            archive.writestr(part, change(source.read(part)) if part == name else source.read(part))
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_what_is_no_table(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    assert "missing" in reason(path)
    for content in (b"", b"\n", b"PAR1", b"PK\x03\x04", bytes(range(256)), b"{}", b"null", b"[[]]", b",,\n"):
        path.write_bytes(content)
        reason(path)
    os.truncate(path, 2**30)
    assert "limit" in reason(path)
    path.unlink()
    os.mkfifo(path)
    assert "a pipe" in reason(path)


def test_a_link_to_the_expected_file_fails(tmp_path):
    (tmp_path / "expected.csv").write_text("x\n1\n")
    (tmp_path / "a.csv").symlink_to(tmp_path / "expected.csv")
    assert "a link" in compare_tables(tmp_path / "a.csv", tmp_path / "expected.csv").reason


TEXTS = {
    "exponent.csv": ("x\n1e999999999\n", "1e999999999"),
    "digits.csv": ("x\n" + "1" * 100_000, "…"),
    "field.csv": ("x\n" + "1" * 200_000, "field limit"),
    "wide.csv": ("x" + "," * 20_000 + "\n1\n", "16,384 columns"),
    "ragged.csv": ("x\n" + "1\n" * 2000 + "," * 2000 + "1", "cells"),
    "deep.json": ("[" * 100_000 + "]" * 100_000, "nested too deeply"),
    "digits.json": ('[{"x": ' + "1" * 100_000 + "}]", "JSON"),
    "exponent.json": ('[{"x": 1e999999999}]', "inf"),
    "repeat.json": ('{"x": {"0": 2, "0": 1}}', "repeats a key"),
    "nested.json": ('[{"x": [1]}]', "<a list>"),
    "surrogate.json": ('[{"x": "\\ud800"}]', "\\ud800"),
    "sparse.jsonl": ("".join(f'{{"{i}": 1}}\n' for i in range(2000)), "cells"),
    "many.json": ("[" + "[]," * 2_000_000 + "[]]", "cells"),
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_that_would_be_slow_or_deep(tmp_path, name):
    content, found = TEXTS[name]
    (tmp_path / name).write_text(content)
    assert found in reason(tmp_path / name)


def ods_rows(rows, columns, text=""):
    return (
        f'<table:table><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>x{text}</text:p></table:table-cell>'
        "</table:table-row></table:table>"
    )


FAR_CELLS = "".join(f'<row r="{row}"><c r="XFD{row}"><v>1</v></c></row>' for row in range(1, 999))
PARTS = {
    "rows.ods": (ods_rows(10**12, 1), "cells"),
    "columns.ods": (ods_rows(1, 10**12), "columns"),
    "spaces.ods": (ods_rows(1, 1, '<text:s text:c="99999999999"/>'), "cells"),
    "long cells.ods": (ods_rows(1000, 100, '<text:s text:c="99999"/>'), "cells"),
    "negative.ods": (ods_rows(-1, 1), "corrupt"),
    "entity.ods": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "document type"),
    "entity.xlsx": ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "document type"),
    "far.xlsx": (f"<a>{FAR_CELLS}</a>", "cells"),
    "tag.xlsx": (f'<a b="{"c" * 5_000_000}"/>', "too long"),
    "string.xlsx": ('<row><c t="s"><v>999</v></c></row>', "corrupt"),
}


@pytest.mark.parametrize("name", PARTS)
def test_workbooks_that_expand(tmp_path, name):
    content, found = PARTS[name]
    part = "content.xml" if name.endswith("ods") else "xl/worksheets/sheet2.xml"
    assert found in reason(with_part(tmp_path / name, part, lambda _: content))


def test_a_value_in_a_far_corner_costs_nothing(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["CV1000000"] = "x", 1
    book.save(tmp_path / "a.xlsx")
    assert "expected the columns ['x']" in reason(tmp_path / "a.xlsx")


def test_a_huge_stated_size_costs_nothing(tmp_path):
    sheet = (
        '<a><dimension ref="A1:XFD1048576"/><row r="1"><c t="inlineStr"><is><t>x</t></is></c></row>'
        '<row r="1048576"><c><v>1</v></c><c r="XFD1048576" s="0"/></row></a>'
    )
    assert compare_tables(with_part(tmp_path / "a.xlsx", "xl/worksheets/sheet2.xml", lambda _: sheet), EXPECTED).passed


@pytest.mark.parametrize("query", ["SELECT 1 x FROM range(3000000)", "SELECT repeat('a', 50000) x FROM range(2000)"])
def test_parquet_that_inflates(tmp_path, query):
    with duckdb.connect() as connection:
        connection.sql(query).write_parquet(str(tmp_path / "a.parquet"), compression="zstd")
    assert (tmp_path / "a.parquet").stat().st_size < 100_000
    assert "within the limit" in reason(tmp_path / "a.parquet")


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(3):
        data[chance.randrange(len(data))] = chance.choice(b'09-"<A\xff\0')
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("a.ods", "content.xml"),
        ("a.xlsx", "xl/worksheets/sheet2.xml"),
        ("a.xlsx", "xl/workbook.xml"),
        ("a.xlsx", "xl/styles.xml"),
    ],
)
def test_damaged_workbooks(tmp_path, name, part):
    chance = random.Random(0)
    for _ in range(30):
        path = with_part(tmp_path / name, part, lambda data: damaged(data, chance))
        reason(path)
        path.write_bytes(damaged(path.read_bytes(), chance))
        reason(path)


def test_damaged_parquet(tmp_path):
    path, chance = tmp_path / "a.parquet", random.Random(0)
    with duckdb.connect() as connection:
        connection.sql("SELECT range x, 'a' || range y FROM range(9)").write_parquet(str(path))
    sound = path.read_bytes()
    for _ in range(20):
        path.write_bytes(damaged(sound, chance))
        reason(path)
