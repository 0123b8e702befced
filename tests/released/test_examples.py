"""A program that follows the manual of a released version keeps working."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from retrieval.shelf import add, write
from support.helpers import cli, report_of

HERE = Path(__file__).parent
PAGES = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## |\Z)", (HERE / "examples.md").read_text(), re.MULTILINE | re.DOTALL))
ON_A_DESKTOP = pytest.mark.slow


def blocks(page):
    return re.findall(r"^```\w+\n(.*?)^```$", PAGES[page], re.MULTILINE | re.DOTALL)


def printed(program, folder):
    (folder / "example.py").write_text(program)
    ended = subprocess.run([sys.executable, "example.py"], cwd=folder, capture_output=True, text=True, timeout=600)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@ON_A_DESKTOP
def test_an_agent_of_ones_own(tmp_path):
    (tmp_path / "my_agent.py").write_text(blocks("writing-an-agent")[0])
    cli("run", "terminal/failed-requests", "--agent", "my_agent:MyAgent", "--out", "runs/mine", cwd=tmp_path)
    (episode,) = report_of(tmp_path / "runs/mine")["episodes"]
    assert (episode["status"], episode["ending"]) == ("failed", "done")


@ON_A_DESKTOP
@pytest.mark.parametrize(
    ("page", "number", "then", "expected"),
    [
        ("writing-an-agent", 1, "", "Typed exactly: é 数 😀"),
        ("gymnasium", 0, "", "\n0.0 failed\n"),
        ("gymnasium", 1, "    print(terminated, infos['turn'])", "[False  True] [1 1]\n"),
        ("scale", 0, "", " 0.0\n1 "),
        (
            "spider2v",
            0,
            "env = DesktopEnv(); print(env.reset()['screenshot'][1:4], env.step('DONE')[2])",
            "b'PNG' True",
        ),
    ],
)
def test_a_loop_of_ones_own(tmp_path, page, number, then, expected):
    assert expected in printed(blocks(page)[number] + then, tmp_path)


def test_the_comparisons_and_the_warehouse(tmp_path):
    for name, sheet, rows in (("sales", "Summary", [[], [None] * 5 + [120]]), ("answer", "Totals", [["id", "total"]])):
        book = openpyxl.Workbook()
        book.active.title = sheet
        for row in rows:
            book.active.append(row)
        book.create_sheet("Sales")
        book.save(tmp_path / f"{name}.xlsx")
    write(tmp_path, {"answer.csv": "id\n1\n", "expected.csv": "id\n1.0\n", "late.csv": "id,due\n"})
    shutil.copy(HERE.parent / "checks/postgres_catalogue.csv", tmp_path / "catalogue.csv")
    shutil.copy(HERE.parent / "checks/table_files/orders.ods", tmp_path)
    add(tmp_path / "path/to/index", write(tmp_path / "manuals", {"rows.md": "# Rows\n\nHow to freeze a row."}))
    query = "import sqlite3; names, cursor = ['object'], sqlite3.connect(':memory:').execute('SELECT 1')\n"
    tell = "print(result.passed, result.reason)\n"
    program = "".join([*blocks("checks"), tell, query, *blocks("checks-tables"), tell, *blocks("warehouse")])
    formulas, tables, passage = printed(program, tmp_path).split("\n", 2)
    assert formulas.startswith("False Summary!F2") and tables.startswith("True") and "How to freeze a row." in passage


@ON_A_DESKTOP
def test_a_task_on_ones_own_stack(tmp_path):
    begin, products, application, task, prove = blocks("your-own-stack")
    for commands, files in (
        (begin, {}),
        (prove, {"products.csv": products, "__init__.py": application, "reorder_level.py": task}),
    ):
        write(tmp_path / "acme/stock", files)
        for line in commands.splitlines():
            ended = cli(*shlex.split(line)[1:], cwd=tmp_path)
            assert ended.returncode == 0, ended.stdout + ended.stderr
    assert report_of(tmp_path / "runs/acme")["passed"] == 1
