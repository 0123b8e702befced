"""The table of several runs."""

import csv
import io
import json
import random
import shutil
import subprocess

import pytest
from report.commands import printed
from report.made_runs import HOSTILE, add_episode, leaderboard, new_run, run_of_cases
from support.helpers import cli

from spiderdesk.report import summarize
from spiderdesk.report.document import Table
from spiderdesk.report.latex import as_latex, escaped
from spiderdesk.report.leaderboard import flips

TASKS = {f"a/t{n}": {"category": "ingestion" if n < 2 else "warehousing"} for n in range(5)}
TEX = r"\input{/etc/hostname} 50% $x_1^2$ & #3 ~ <a|b> --flag !` [1] *" + ' "é ç 中 😀'


def played(path, passing=(), tasks=TASKS, **settings):
    run = new_run(path, tasks, **settings)
    for key in run.settings.episodes():
        status = "passed" if key.task in passing else "failed"
        add_episode(run, key.task, status, seed=key.seed, style=key.instruction, cost=0.5, input_tokens=9)
    return run


@pytest.fixture
def two(tmp_path):
    return played(tmp_path / "a", ["a/t0"], model="m:small"), played(tmp_path / "b", ["a/t1", "a/t2"], model="m:big")


def test_each_row_has_the_figures_of_its_own_report(tmp_path, two):
    runs = [*two, run_of_cases(tmp_path / "cases")]
    board = leaderboard(runs)
    assert board["categories"] == ["warehousing", "ingestion", "processing"]
    names = ("total", "passed", "error", "success_rate", "interval", "quality")
    for row, summary in zip(board["rows"], map(summarize, runs), strict=True):
        assert [row[name] for name in (*names, "cost")] == [summary[name] for name in (*names, "cost")]
        for category, figures in summary["by"]["category"].items():
            assert [row["categories"][category][name] for name in names] == [figures[name] for name in names]
    assert board["rows"][0]["cost_per_episode"] == 0.5
    flipped = [(a["id"], a["status"], b["folder"]) for a, b in flips(*board["rows"][:2])]
    statuses = ("passed", "failed", "failed")
    assert flipped == [(f"a/t{n}/seed0-abstract-1", each, str(two[1].path)) for n, each in enumerate(statuses)]


def test_every_format_has_the_table(two):
    paths = [run.path for run in two]
    terminal = [line.split() for line in printed("report", *paths).splitlines()]
    assert terminal[0] == ["run", "warehousing", "ingestion", "overall", "cost/episode"]
    assert terminal[4:6] == [["m:big", "33.3", "50.0", "40.0", "$0.50"], ["6.1–79.2", "9.5–90.5", "11.8–76.9"]]
    assert "| m:small | 0.0 (0.0\N{EN DASH}56.1) | 50.0 " in printed("report", *paths, "--format", "markdown")
    latex = printed("report", *paths, "--format", "latex")
    assert "m:big & 33.3 & 50.0 & 40.0 & \\$0.50 \\\\\n & {\\scriptsize 6.1\\textendash{}79.2}" in latex
    _, big = csv.DictReader(io.StringIO(printed("report", *paths, "--format", "csv")))
    assert [big[name] for name in ("run", "ingestion_success_rate", "total", "comparable")] == [
        "m:big",
        "0.5",
        "5",
        "True",
    ]
    board = json.loads(printed("report", *paths, "--json"))
    assert (board["comparable"], board["caveats"], "episodes" in board["rows"][0]) == (True, [], False)
    assert len(json.loads(printed("report", *paths, "--json", "--episodes"))["rows"][0]["episodes"]) == 5
    assert "add --json" in cli("report", *paths, "--episodes").stderr


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ([{"model": "x"}, {"model": "y", "base_url": "http://h"}], ["x", "y"]),
        ([{"model": "x"}, {"agent": "noop"}], ["paper x", "noop"]),
        ([{"model": "x", "history": 0}, {"model": "x"}, {"model": "y"}], ["x, history 0", "x, history 3", "y"]),
        ([{"rag": True}, {}], ["rag on", "rag off"]),
        ([{"instructions": ["verbose"]}, {}], ["instruction verbose", "instruction abstract"]),
        ([{"model": "x"}, {"model": "x"}], ["0/run", "1/run"]),
        ([{"model": "x"}], ["paper x"]),
    ],
)
def test_rows_are_named_by_what_tells_them_apart(tmp_path, settings, labels):
    runs = [new_run(tmp_path / str(place) / "run", TASKS, **each) for place, each in enumerate(settings)]
    assert [row["label"] for row in leaderboard(runs, apart=True)["rows"]] == labels


@pytest.mark.parametrize(
    ("change", "caveat"),
    [
        ({"tasks": {"a/t0": {}}}, "The tasks differ: 5 in “x”; 1 in “y”. All rows have 1 in common."),
        ({"seeds": [0, 1, 2, 7]}, "The seeds differ: 0 in “x”; 0-2, 7 in “y”."),
        ({"tasks": TASKS | {"a/t1": {"version": 2}}}, "The versions of these tasks differ: a/t1."),
        ({"track": "shell"}, "The track differs: none (amounts to hybrid) in “x”; shell in “y”."),
        ({"instructions": ["verbose"]}, "The instruction differs: abstract in “x”; verbose in “y”."),
        ({"max_steps": 5}, "The setting max_steps differs: unset in “x”; 5 in “y”."),
        ({"turn_limits": {"a/t0": 9}}, "The turn limits of these tasks do not come from the same set: a/t0."),
        ({"attempts": 2}, "Unfinished episodes are left out: 5 in “y”."),
    ],
)
def test_the_table_says_why_its_rows_are_not_comparable(tmp_path, change, caveat):
    runs = played(tmp_path / "a", model="x"), played(tmp_path / "b", model="y", **change)
    assert leaderboard(runs)["caveats"] == [caveat]
    paths = [run.path for run in runs]
    assert f"The rows are not comparable.\n{caveat}" in printed("report", *paths)
    latex = printed("report", *paths, "--format", "latex")
    assert latex.index("not comparable.}") < latex.index(escaped(caveat)) < latex.index(r"\end{table}")
    assert next(csv.DictReader(io.StringIO(printed("report", *paths, "--format", "csv"))))["caveats"] == caveat


def test_a_row_whose_shards_overlap_is_not_comparable(tmp_path, two):
    again = played(tmp_path / "again", tasks={"a/t1": TASKS["a/t1"]}, model="m:big")
    (caveat,) = leaderboard([*two, again])["caveats"]
    assert "weigh the tasks differently" in caveat


def test_a_table_names_no_server_and_no_suites_folder(tmp_path):
    runs = [played(tmp_path / name, base_url=f"http://secret-{name}", suite=f"/secret/{name}") for name in "ab"]
    shown = printed("report", *(run.path for run in runs))
    assert "secret" not in shown and "base_url differs." in shown and "suite differs." in shown


def test_unproved_tasks_are_counted(tmp_path, two):
    run = played(tmp_path / "own", tasks=TASKS | {"a/new": {"unproved": True}}, model="own")
    assert (summarize(run)["unproved"], summarize(two[0])["unproved"]) == (1, 0)
    assert "1 task is unproved" in printed("report", run.path)
    assert "unproved" not in printed("report", two[0].path)
    assert "unproved, since they have no solution: 1 in “own”." in printed("report", run.path, two[0].path)


def test_a_table_too_wide_for_the_terminal_goes_on_below(two, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    shown = printed("report", *(run.path for run in two))
    assert shown.count("m:small") == 2 and "11.8\N{EN DASH}76.9" in shown


def test_a_narrowed_table_keeps_its_headings():
    table = Table(["measure", "budget"], ["passed"], [["turns", "5", 1]]).narrowed()
    assert (table.labels, table.rows) == (["measure / budget"], [["turns"], ["  5", 1]])


def test_latex_gets_no_command_from_text():
    assert escaped(r"\x{1} 5% a_b & é中 --") == r"\textbackslash{}x\{1\} 5\% a\_b \& \'{e}{[}U+4E2D{]} -{}-"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs Debian's texlive-latex-recommended")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_latex_compiles_whatever_its_text(tmp_path, run, packages):
    other = played(tmp_path / "other", tasks={"a/x": {"category": TEX}}, model=TEX, history=0)
    rng = random.Random(0)
    noise = ["".join(chr(rng.randrange(rng.choice([128, 128, 0x500]))) for _ in range(20)) for _ in range(200)]
    parts = [
        printed("report", *arguments, "--format", "latex")
        for arguments in ([run.path, other.path], [run.path], [run.path, "--episodes"])
    ]
    parts.append(as_latex([Table([HOSTILE], [], [[each] for each in noise]), *noise]))
    body = "\n".join(parts)
    head = rf"\documentclass{{article}}\usepackage{{{packages}}}"
    (tmp_path / "paper.tex").write_text(f"{head}\\begin{{document}}\n{body}\\end{{document}}\n", "ascii")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]
