"""Workbooks, Parquet and JSON, written by the tools that agents use."""

import json
from datetime import UTC, date, datetime
from pathlib import Path

import duckdb
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from spiderdesk.checks.tables import Table, compare_tables, read_table

SAVED_BY_CALC = Path(__file__).parent / "table_files"
EXPECTED = [
    {"id": "007", "amount": 1 / 3, "day": date(2024, 1, 31), "paid": True},
    {"id": "012", "amount": None, "day": date(2024, 2, 1), "paid": False},
]
WRONG = [EXPECTED[0], EXPECTED[1] | {"amount": 0}]


def frame():
    return pd.DataFrame(EXPECTED, index=[5, 2]).astype({"day": "datetime64[ns]"})


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def parquet(path, query):
    with duckdb.connect() as connection:
        connection.register("frame", frame())
        connection.sql(query).write_parquet(str(path))
    return path


WRITERS = {
    "a.csv": lambda path: frame().to_csv(path),
    "a.TSV": lambda path: frame().to_csv(path, sep="\t", index=False),
    "a.xlsx": lambda path: frame().to_excel(path, startrow=3, startcol=2),
    "a.jsonl": lambda path: frame().to_json(path, orient="records", lines=True, date_format="iso"),
    "a[1]*.parquet": lambda path: parquet(path, "SELECT *, row_number() OVER () AS __index_level_0__ FROM frame"),
    "lists.json": lambda path: path.write_text(json.dumps(frame().to_dict("list"), default=str)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"rows": EXPECTED}, default=str)),
} | {
    f"{orient}.json": lambda path, orient=orient: frame().to_json(path, orient=orient, date_format="iso")
    for orient in ("records", "columns", "index", "split", "table", "values")
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_read_with_or_without_its_extension(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    result = compare_tables(path, EXPECTED, ordered=True, ordered_columns=True, strict=True)
    assert result.passed, result.reason
    assert not compare_tables(path, WRONG).passed
    assert compare_tables(path.rename(tmp_path / "answer"), EXPECTED).passed


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"values.json", "table.json"}))
def test_each_format_may_be_the_expected_one(tmp_path, name):
    WRITERS[name](tmp_path / name)
    frame().to_csv(answer := tmp_path / "answer.csv", index=False)
    result = compare_tables(answer, tmp_path / name)
    assert result.passed, result.reason


@pytest.mark.parametrize("name", ["orders.ods", "orders.xlsx"])
def test_workbooks_that_calc_saved(name):
    """Each has a hidden sheet, a merged title, a comment, formulas, repeated cells and a sheet with an error."""
    table = Table(
        ["id", "note", "units", "price", "total", "when", "paid"],
        [
            ["007", "  two  spaces", 2, 2, 4, datetime(2024, 1, 31, 9, 30), True],
            ["012", "line\nbreak", 3, 0.125, 0.375, date(2024, 2, 1), False],
            ["013", None, None, None, 0, None, None],
        ],
    )
    for sheet in (None, "orders"):
        result = compare_tables(SAVED_BY_CALC / name, table, sheet=sheet, ordered=True, strict=True)
        assert result.passed, result.reason
    assert read_table(SAVED_BY_CALC / name).columns == table.columns
    assert "<the error #DIV/0!>" in compare_tables(SAVED_BY_CALC / name, [{"ratio": 0}]).reason
    assert "found ['Old', 'Orders', 'Broken']" in compare_tables(SAVED_BY_CALC / name, table, sheet="Sales").reason


def test_only_the_first_visible_sheet_with_the_columns_counts(tmp_path):
    path = workbook(tmp_path / "a.xlsx", hidden=[["x"], [1]], notes=[["Read me"]], one=[["x"], [2]], two=[["x"], [3]])
    assert [x for x in (1, 2, 3) if compare_tables(path, [{"x": x}])] == [2]
    assert compare_tables(path, workbook(tmp_path / "expected.xlsx", only=[["x"], [3]]), sheet="two").passed


@pytest.mark.parametrize(
    ("cell", "value", "lenient", "strict"),
    [
        ("1,234.5", 1234.5, True, False),
        ("2024-01-31", date(2024, 1, 31), True, False),
        (123, "123", True, False),
        (7, "007", False, False),
        (True, 1, False, False),
        (45322, date(2024, 1, 31), False, False),
        ("=1+1", None, False, False),
        ("#DIV/0!", None, False, False),
        ("Ann ", "Ann", False, False),
        (None, "", True, True),
    ],
)
def test_a_cell_against_a_value(tmp_path, cell, value, lenient, strict):
    path = workbook(tmp_path / "a.xlsx", data=[["k", "x"], ["a", cell]])
    assert compare_tables(path, [{"k": "a", "x": value}]).passed is lenient
    assert compare_tables(path, [{"k": "a", "x": value}], strict=True).passed is strict


def test_the_1904_date_system_and_headers_that_are_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.epoch = MAC_EPOCH
    book.active.append([2024])
    book.active.append([date(2024, 1, 31)])
    book.save(tmp_path / "a.xlsx")
    assert compare_tables(tmp_path / "a.xlsx", [{"2024": date(2024, 1, 31)}]).passed


def test_parquet_types(tmp_path):
    query = (
        "SELECT 0.1::FLOAT a, 1.50::DECIMAL(9, 2) b, TIMESTAMPTZ '2024-01-01 02:00+02' c, '' \"d\"\"; --\", [1] e, "
        "9007199254740993 f"
    )
    path = parquet(tmp_path / "a.parquet", query)
    row = {"a": 0.1, "b": 1.5, "c": datetime(2024, 1, 1, tzinfo=UTC), 'd"; --': "", "f": 9007199254740993}
    result = compare_tables(path, [row], extra_columns=True, tolerance=0)
    assert result.passed, result.reason
    for change in ({'d"; --': None}, {"e": None}, {"f": 9007199254740992}):
        assert not compare_tables(path, [row | change], extra_columns=True).passed


def test_json_particulars(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('[{"day": 1706659200000, "note": ""}, {"day": null}]')
    assert compare_tables(path, [{"day": date(2024, 1, 31), "note": ""}, {"day": None, "note": None}]).passed
    assert not compare_tables(path, [{"day": date(2024, 1, 31), "note": None}, {"day": None, "note": None}]).passed
    path.write_text("[]")
    assert compare_tables(path, Table(["x"])).passed
    assert compare_tables(path, [{"x": 1}]).reason.startswith("expected 1 row, found 0")
