"""What the viewer marks in the evidence of a failed check."""

import json
import sqlite3

import pytest
from report.made_runs import add_episode, new_run

from spiderdesk import checks
from spiderdesk.company import workbook
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.report.viewer.differences import _of_check
from spiderdesk.report.viewer.site import Site
from spiderdesk.tasks import Check, plain_data
from spiderdesk.tasks.suite import Suite

ROWS = [{"id": f"P{n}", "total": n + 0.123} for n in range(200)]


def failed_run(folder, name, content, expected, task="a/a", check="It", version=1, **settings):
    run = new_run(folder / "run", {task: {"version": version}}, **settings)
    stored = {"evidence": f"evidence/1/{name}", "expected": plain_data.encode(expected)}
    files = {f"evidence/1/{name}": content.encode() if isinstance(content, str) else content}
    files["expected.json"] = {"checks": {check: stored}}
    add_episode(run, task, "failed", files=files, checks=[{"name": check, "passed": False, "reason": ""}])
    return run, stored


@pytest.fixture
def shown(tmp_path):
    def show(name, content, expected, compare=None, **options):
        run, stored = failed_run(tmp_path, name, content, expected)
        check = compare and Check("It", name, compare, expected, **options)
        return _of_check(StoredEpisode(run, run.episodes()[0]), "It", stored, check)

    return show


def marks(found):
    """For each row that differs: its place, and the marked cells as expected and as found."""
    rows = [row for each in found["sides"] for row in each["rows"] if isinstance(row, dict) and row["marked"]]
    cells = [
        [side in row and [row[side][n + 1] for n in row["marked"]] for side in ("expected", "found")] for row in rows
    ]
    return [((row.get("found") or row["expected"])[0], *both) for row, both in zip(rows, cells, strict=True)]


def test_only_what_the_check_minds_is_marked_in_a_table(shown):
    lines = [f"{row['total']:.2f};{row['id']}".replace(".", ",") for row in ROWS]
    lines[150], lines[20] = "7,00;P150", "0,5;new"
    text = "\r\n".join(["A title", "", "Total;ID", *reversed(lines)]).encode("utf-16")
    found = shown("a.csv", text, ROWS, checks.compare_tables, tolerance=0.005)
    assert marks(found) == [
        ("24", ["P20", "20.123"], False),
        ("53", ["150.123"], ["7"]),
        ("183", False, ["new", "0.5"]),
    ]
    assert sum(row if isinstance(row, int) else 1 for row in found["sides"][0]["rows"]) == 201


def test_columns_order_and_types_are_marked(shown):
    rows = [{"id": "007", "n": 1}, {"id": "b", "n": 2}]
    (table,) = shown("a.csv", "id,m\n007,1\nb,2", rows)["sides"]
    assert (table["columns"], table["lacking"]) == (["id", "n", "m"], {"expected": [2], "found": [1]})
    assert shown("a.csv", "id,n\nb,2\n007,1", rows) == {"problem": "the same rows were found"}
    turned = shown("a.csv", "id,n\nb,2\n007,1", rows, checks.compare_tables, sorted_by="n")
    assert marks(turned) == [("2", ["1"], ["2"]), ("3", ["2"], ["1"])]
    book = workbook({"Notes": [{"a": 1}], "Data": [{"id": 7, "n": 1}, {"id": "b", "n": "2"}]})
    assert marks(shown("a.xlsx", book, rows, checks.compare_tables, strict=True)) == [
        ("2", ["007"], ["7"]),
        ("3", ["2"], ["'2'"]),
    ]


def test_a_workbooks_cells_formats_and_layout_are_marked(shown):
    book = workbook({"First": [{"a": 0}], "Sums": [{"a": 1}, {"a": 5}]})
    assert marks(shown("a.xlsx", book, {"A2:A3": [1, 2]})) == [("A3", ["2"], ["5"])]
    assert marks(shown("a.xlsx", book, {"A2": 1}, checks.compare_cells)) == [("A2", ["1"], ["0"])]
    assert marks(shown("a.xlsx", book, {"A2": 0}, checks.compare_formulas)) == [("A2", ["a formula"], [""])]
    assert marks(shown("a.xlsx", book, {"A2": {"italic": True}})) == [("A2 italic", ["true"], ["false"])]
    assert marks(shown("a.xlsx", book, {"frozen_rows": 3, "hidden": False})) == [("frozen_rows", ["3"], ["0"])]
    original = workbook({"First": [{"a": 0}], "Sums": [{"a": 1}, {"a": 4}]})
    assert marks(shown("a.xlsx", book, original)) == [("A3", ["4"], ["5"])]
    chart = shown("a.xlsx", book, {"kind": "pie"}, checks.compare_chart, sheet="Sums")
    assert chart["sheet"]["rows"] == [["1", "a"], ["2", "1"], ["3", "5"]]


def test_lines_and_documents_are_marked(shown):
    assert marks(shown("a.txt", "a\r\nnew\r\nb \r\nc?\r\n", "a\nb\nc")) == [("2", False, ["new"]), ("4", ["c"], ["c?"])]
    assert marks(shown("a.txt", "b\nx\na", "a\nb\nc", checks.compare_text, ordered=False)) == [("2", ["c"], ["x"])]
    ((_, (ours,), (theirs,)),) = marks(shown("a.txt", "x" * 999 + "b", "x" * 999 + "a"))
    assert (ours[-2:], theirs[-2:]) == ("xa", "xb")
    expected, found = {"a": [1, 2], "b": {"c": "1"}, "d": 0}, {"a": [2, 1], "b": {"c": 1, "more": 1}, "d": 9}
    loose = {"subset": True, "ordered": False, "ignore": ["d"]}
    assert marks(shown("a.json", found, expected, checks.compare_json, **loose)) == [("b.c", ['"1"'], ["1"])]
    assert [place for place, *_ in marks(shown("a.yml", found, expected))] == ["a.0", "a.1", "b.c", "b.more", "d"]


def test_a_databases_rows_are_marked(shown):
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (id, n); INSERT INTO t VALUES ('a', 1), ('b', 3)")
    rows, content = [{"id": "a", "n": 1}, {"id": "b", "n": 2}], database.serialize()
    assert marks(shown("a.db", content, {"T": {"rows": rows}})) == [("2", ["2"], ["3"])]
    assert marks(shown("a.db", content, checks.Table(["N", "id"], [[1, "a"], [2, "b"]]))) == [("2", ["2"], ["3"])]
    assert shown("a.db", content, [{"total": 4}]) == {}
    queried = shown("a.db", content, rows, checks.compare_query, query="SELECT id, n - 1 AS n FROM t")
    assert marks(queried) == [("1", ["1"], ["0"])]


def test_what_is_large_or_damaged_is_bounded_or_named(shown):
    wide = [{f"c{n}": "x" * 500 for n in range(50)} for _ in range(100)]
    (table,) = shown("a.jsonl", json.dumps({"c0": "y"}), wide)["sides"]
    assert (len(table["rows"]), len(table["columns"]), table["more_columns"]) == (61, 30, 20)
    assert len(json.dumps(table)) < 400_000
    assert "over 16 MiB" in shown("a.txt", "x" * (17 << 20), "x")["problem"]
    assert "over 100,000 lines" in shown("a.txt", "x\n" * 200_000, "x")["problem"]
    assert "corrupt" in shown("a.xlsx", "cut short", ROWS)["problem"]
    assert "cells are expected" in shown("a.xlsx", workbook({"S": ROWS}), {"A:XFD": 1})["problem"]
    assert shown("a.xlsx", workbook({"S": ROWS}), {"A1:A2": [1]}) == shown("a.db", "", 5) == {}


def test_the_options_come_from_the_built_in_suite_and_never_from_one_that_the_run_names(tmp_path):
    def served(folder, **settings):
        book = workbook({"Stock": task.ranked[::-1]})
        run, _ = failed_run(folder, "a.xlsx", book, task.ranked, task.id, check.name, task.version, **settings)
        script = Site(run).file(f"episodes/{task.id}/seed0-abstract-1/differences.js")
        return dict(json.loads(script[len("deliver(") : -3]))[check.name]

    task = Suite().load("calc/sort-stock")
    check = next(iter(task.checks()))
    ends = ([str(task.ranked[n][task.column])] for n in (0, -1))
    assert marks(served(tmp_path / "ours"))[0] == ("2", *ends)
    (tmp_path / "suite/calc").mkdir(parents=True)
    (tmp_path / "suite/calc/sort_stock.py").write_text(f"open({str(tmp_path / 'loaded')!r}, 'w')")
    assert served(tmp_path / "theirs", suite=str(tmp_path / "suite"))["problem"] == "the same rows were found"
    assert not (tmp_path / "loaded").exists()
