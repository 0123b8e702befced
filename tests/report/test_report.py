import csv
import io
import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from report.commands import printed
from report.made_runs import DONE, HOSTILE, add_episode, element, new_run, png, python, turn
from statsmodels.stats.proportion import proportion_confint

from spiderdesk.errors import UsageError
from spiderdesk.report import summarize
from spiderdesk.report.document import as_csv

FORMAT_1 = Path(__file__).parent.parent / "runs/format1"


def counts(summary, split):
    return {label: (each["passed"], each["total"]) for label, each in summary["by"][split].items()}


def test_every_split_counts_errors_in_its_total(run):
    summary = json.loads(printed("report", run.path, "--json"))
    assert [summary[name] for name in ("total", "passed", "failed", "error", "unfinished")] == [3, 1, 1, 1, 2]
    assert summary["success_rate"] == 1 / 3
    assert summary["interval"] == pytest.approx(proportion_confint(1, 3, method="wilson"))
    assert counts(summary, "application") == {"calc": (1, 2), "dbt": (0, 1), "terminal": (0, 1)}
    assert counts(summary, "application_count") == {"1": (1, 2), "2": (0, 1)}
    assert counts(summary, "interface") == {"cli": (0, 1), "gui": (1, 2)}
    assert counts(summary, "category") == {HOSTILE: (0, 1), "processing": (1, 2)}
    assert list(counts(summary, "difficulty").items()) == [("easy", (1, 2)), ("hard", (0, 1))]
    # The unfinished episode's one turn is in the bill.
    assert [summary[name] for name in ("input_tokens", "output_tokens", "cost", "seconds")] == [3000, 60, 0.75, 90]
    assert (summary["mean_turns"], summary["median_seconds"], summary["turns_against_reference"]) == (5 / 3, 30, 2 / 5)


@pytest.mark.parametrize(
    ("settings", "label", "turns"),
    [
        ({}, "signed in", 5),
        ({"signed_out": True}, "signed out", 7),
        ({"signed_out": True, "handover": 0.6}, "signed out", 3),
        ({"start_at": 3}, "signed in", 2),
    ],
)
def test_signing_in_is_a_split_and_adds_to_the_references_turns(tmp_path, settings, label, turns):
    run = new_run(tmp_path / "run", {"web/a": {"sign_in": True}, "web/b": {}}, **settings)
    add_episode(run, "web/a", "passed")
    add_episode(run, "web/b", "failed")
    summary = summarize(run)
    assert counts(summary, "sign_in") == {"none needed": (0, 1), label: (1, 1)}
    assert summary["episodes"][0]["reference_turns"] == turns


def test_seeds_and_styles_of_one_template_are_no_new_evidence(tmp_path):
    run = new_run(tmp_path / "run", {"a/a": {}, "a/b": {}}, seeds=range(4), instructions=["abstract", "verbose"])
    for task, seed, style, *_ in run.settings.episodes():
        add_episode(run, task, "passed" if task == "a/a" else "failed", seed=seed, style=style)
    summary = summarize(run)
    assert summary["interval"] == pytest.approx(proportion_confint(1, 2, method="wilson"))
    assert summary["by"]["task"]["a/a"]["interval"] == pytest.approx(proportion_confint(4, 4, method="wilson"))


def test_pass_at_k_is_over_the_cases_with_enough_attempts(tmp_path):
    run = new_run(tmp_path / "run", {"a/a": {}, "a/b": {}, "a/c": {}}, attempts=3)
    outcomes = {"a/a": ["passed", "error", "passed"], "a/b": ["failed", "failed", "passed"], "a/c": ["passed"]}
    for task, statuses in outcomes.items():
        for attempt, status in enumerate(statuses, 1):
            add_episode(run, task, status, attempt=attempt)
    attempts = summarize(run)["attempts"]
    assert [each["cases"] for each in attempts] == [3, 2, 2]
    assert [each["pass_at_k"]["value"] for each in attempts] == pytest.approx([2 / 3, 5 / 6, 1])
    assert [each["pass_all_k"]["value"] for each in attempts] == pytest.approx([2 / 3, 1 / 6, 0])
    assert "| 2 | 2 | 83.3% |" in printed("report", run.path, "--format", "markdown")


CLICK, OTHER, WAIT = python("pyautogui.click(5, 5)"), python("pyautogui.press('tab')"), {"kind": "Wait", "seconds": 5}
STILL = {f"00{n}.elements.json": {"elements": [element("Sort", [0, 0, 9, 9])]} for n in range(3)}


@pytest.mark.parametrize(
    ("episode", "tags"),
    [
        ({"ending": "out_of_turns"}, ["out_of_turns"]),
        ({"ending": "out_of_time"}, ["out_of_time"]),
        ({"ending": "fail"}, ["gave_up"]),
        ({"ending": None}, ["left"]),
        (
            {"turns": [turn(CLICK), turn(python("# Again.\npyautogui.click(5, 5)")), turn(WAIT), turn(CLICK)]},
            ["repeated"],
        ),
        ({"turns": [turn(CLICK), turn(OTHER)] * 3}, ["repeated"]),
        ({"turns": [turn(CLICK), turn(CLICK), turn(OTHER), turn(CLICK), *[turn(WAIT)] * 5]}, []),
        ({"turns": [turn({"kind": "Invalid", "text": "Hm.", "error": "no action"})] * 3}, ["unparseable"]),
        ({"turns": [turn(python("click("), error="line 1: SyntaxError: never closed")]}, ["unparseable"]),
        ({"turns": [turn(OTHER, error="NameError")]}, []),
        ({"turns": [turn(CLICK), turn({"kind": "Click", "mark": 1})], "files": STILL}, ["idle_clicks"]),
        ({"turns": [turn(CLICK)] * 2, "files": {f"00{n}.png": png((1, 1, 1)) for n in range(3)}}, ["idle_clicks"]),
        ({"turns": [turn(CLICK)] * 2, "files": {f"00{n}.png": png((n, 1, 1)) for n in range(3)}}, []),
        ({"turns": [turn(CLICK), turn(OTHER)], "files": STILL}, []),
        ({"turns": [turn(CLICK, error="off the screen")] * 2, "files": STILL}, []),
        ({"turns": [turn(DONE, reply=None), turn(DONE, reply="\ud83d")]}, []),
        ({"files": {"turns.jsonl": b"[1]\n"}}, ["damaged_record"]),
    ],
)
def test_failures_are_tagged_by_rule(tmp_path, episode, tags):
    run = new_run(tmp_path / "run", {"a/fails": {}, "a/passes": {}})
    add_episode(run, "a/fails", "failed", **episode)
    add_episode(run, "a/passes", "passed", **episode)
    expected = tags if "ending" in episode else ["wrong_done", *tags]
    summary = summarize(run)
    assert [each["tags"] for each in summary["episodes"]] == [expected, []]
    assert summary["failures"] == dict.fromkeys(expected, 1)


@pytest.mark.parametrize("rows", [[], ["--episodes"]])
@pytest.mark.parametrize("format", ["terminal", "json", "csv", "markdown"])
def test_no_format_passes_an_escape_or_a_forged_line_to_the_terminal(run, format, rows):
    text = printed("report", run.path, "--format", format, *rows)
    assert "onerror" in text
    assert "\x1b" not in text
    assert format == "csv" or not any(line.strip().startswith("# paper") for line in text.splitlines())


def test_markdown_shows_text_as_text(run):
    html = MarkdownIt("commonmark").enable("table").render(printed("report", run.path, "--format", "markdown"))
    assert html.count("<table>") == 2
    assert "&lt;img src=x" in html
    assert "<img" not in html and "<script" not in html and "<h1" not in html


def test_csv_has_numbers_and_no_formulas(run):
    overall, *splits = csv.DictReader(io.StringIO(printed("report", run.path, "--format", "csv")))
    assert [overall[name] for name in ("split", "success_rate", "wrong_done", "gave_up")] == [
        "overall",
        "0.333333",
        "1",
        "0",
    ]
    assert len({row["split"] for row in splits}) == 9
    _, failed, errored = csv.DictReader(io.StringIO(printed("report", run.path, "--format", "csv", "--episodes")))
    assert failed["failed_checks"].startswith("'=Totals")
    assert errored["error"].startswith("'=1+1")


@pytest.mark.parametrize(
    "text", ["=A1", "+1", "-1+A1", "@SUM(1)", " \t=A1", "＝A1", "x;=A1", 'x;"=A1', "x\r=A1", "x\t=A1"]
)
def test_no_separator_makes_a_cell_start_a_formula(text):
    written = as_csv(["text", "number"], [{"text": text, "number": -0.5}])
    assert written.endswith(",-0.5\n")
    for separator in ",;\t":
        cells = [cell.strip() for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@＝")) and cell != "-0.5"]


@pytest.mark.parametrize("format", ["terminal", "json", "csv", "markdown"])
def test_an_old_run_and_an_empty_one_have_reports(tmp_path, format):
    assert "revert-bad-prices" in printed("report", FORMAT_1, "--format", format)
    assert "passed" in printed("report", new_run(tmp_path / "run", {"a/a": {}}).path, "--format", format)


def test_facts_that_a_run_lacks_are_unknown(run):
    del run.record["templates"]["calc/sort"]
    summary = summarize(run)
    assert counts(summary, "difficulty")["unknown"] == (1, 1)
    assert summary["turns_against_reference"] is None


def test_a_wrong_format_is_refused_by_name(run):
    with pytest.raises(UsageError, match="xlsx"):
        printed("report", run.path, "--format", "xlsx")
    with pytest.raises(UsageError, match="--json and --format csv"):
        printed("report", run.path, "--format", "csv", "--json")
