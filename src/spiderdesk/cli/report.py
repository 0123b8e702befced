import contextlib
import gc
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spiderdesk.cli.arguments import AsJson, ClonePath, flag, option
from spiderdesk.cli.study import print_findings
from spiderdesk.cli.terminal import console, print_table, printable, warn, warn_of_further
from spiderdesk.errors import UsageError

if TYPE_CHECKING:
    from spiderdesk.report.document import Document, Table

Format = Annotated[str | None, option("KIND", "terminal (the default), json, csv, markdown or latex.")]

_FORMATS = ("terminal", "json", "csv", "markdown", "latex")
_COLUMN_GAP = 3


def report(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help="Run folders, or the folder of one study.")],
    suite: ClonePath = None,
    format: Format = None,
    as_json: AsJson = False,
    episodes: Annotated[bool, typer.Option("--episodes", help="A row for each episode, not each split.")] = False,
    apart: Annotated[bool, flag("--apart", "The table, with a row for each folder, whatever its settings.")] = False,
) -> None:
    """Print a run's results, overall and for each split, or a table of several runs by category.

    Folders with equal settings, such as a cluster's shards, are reported as one run.
    """
    from spiderdesk.report import summarize
    from spiderdesk.report.leaderboard import table_of
    from spiderdesk.runs.merged import distinct, merge_equal
    from spiderdesk.runs.published_results import open_any_run
    from spiderdesk.studies.study import STUDY_FILE

    format = chosen_format(format, as_json)
    if len(folders) == 1 and (folders[0] / STUDY_FILE).exists():
        if episodes or apart or format not in ("terminal", "json"):
            raise UsageError(
                f"a study is reported in the terminal or as JSON; for more, name its arms: {folders[0]}/*/"
            )
        _print_study(folders[0], format)
        return
    with contextlib.ExitStack() as held:
        # The collector would walk a large run's results again and again, and they hold no cycles.
        gc.disable()
        held.callback(gc.enable)
        opened = distinct([held.enter_context(open_any_run(folder, suite)) for folder in folders])
        runs = [warn_of_further(run) for run in (opened if apart else merge_equal(opened))]
        if len(runs) == 1 and not apart:
            _print_run(summarize(runs[0]), format, episodes)
        elif episodes and format != "json":
            raise UsageError("--episodes lists the episodes of one run; for those of several, add --json")
        else:
            _print_runs(table_of(runs, opened), format, episodes)


def _print_study(folder: Path, format: str) -> None:
    from spiderdesk.studies.findings import findings_of
    from spiderdesk.studies.stored import stored_study

    findings = findings_of(stored_study(folder), warn)
    if format == "json":
        print(json.dumps(asdict(findings), indent=2))
    else:
        print(printable(findings.question))
        print_findings(findings)


def _print_run(summary: dict[str, Any], format: str, episodes: bool) -> None:
    from spiderdesk.report.summary_csv import episodes_csv, summary_csv
    from spiderdesk.report.summary_layout import episodes_document, summary_document

    if format == "csv" or (episodes and format != "json"):
        for damage in summary["damaged"]:
            warn(damage)
    if format == "json":
        print(json.dumps(summary, indent=2))
    elif format == "csv":
        for note in summary["notes"]:
            warn(note)
        print(printable((episodes_csv if episodes else summary_csv)(summary)), end="")
    else:
        print_document((episodes_document if episodes else summary_document)(summary), format)


def _print_runs(board: dict[str, Any], format: str, episodes: bool) -> None:
    from spiderdesk.report.leaderboard_layout import leaderboard_csv, leaderboard_document

    if format == "json":
        for row in () if episodes else board["rows"]:
            del row["episodes"]
        print(json.dumps(board, indent=2))
        return
    for damage in (each for row in board["rows"] for each in row["damaged"]):
        warn(damage)
    if format == "csv":
        for sentence in (*board["caveats"], *board["notes"]):
            warn(sentence)
        print(printable(leaderboard_csv(board)), end="")
    else:
        print_document(leaderboard_document(board), format)


def chosen_format(format: str | None, as_json: bool) -> str:
    from spiderdesk import registry

    if format is not None and format not in _FORMATS:
        raise registry.unknown("format", format, _FORMATS)
    if as_json and format not in (None, "json"):
        raise UsageError(f"--json and --format {format} ask for different things; give one")
    return "json" if as_json else format or "terminal"


def print_summary(summary: dict[str, Any]) -> None:
    from spiderdesk.report.summary_layout import summary_document

    print_document(summary_document(summary))


def print_document(document: "Document", format: str = "terminal") -> None:
    from spiderdesk.report.document import as_markdown
    from spiderdesk.report.latex import as_latex

    if format != "terminal":
        print(printable((as_latex if format == "latex" else as_markdown)(document)), end="")
        return
    for place, block in enumerate(document):
        if place and not (isinstance(block, str) and isinstance(document[place - 1], str)):
            print()
        if isinstance(block, str):
            print(printable(_one_line(block)))
        else:
            _print_table(block.narrowed())


def _print_table(table: "Table") -> None:
    """A table with a caption may be much wider than the terminal, so its columns go on in further tables."""
    from spiderdesk.report.document import Estimate

    headings = list(map(_one_line, (*table.labels, *table.figures)))
    rows = [
        [f"{cell.value}\n{cell.interval}" if isinstance(cell, Estimate) else _one_line(cell) for cell in row]
        for row in table.body()
    ]
    if not table.caption:
        print_table(headings, rows, table.figures)
        return
    widths = [
        max(map(len, "\n".join(column).split("\n"))) + _COLUMN_GAP for column in zip(headings, *rows, strict=True)
    ]
    width_left = console().width + _COLUMN_GAP - min(widths[0], console().width // 2)
    pieces: list[list[int]] = []
    for column in range(1, len(headings)):
        if not pieces or sum(widths[each] for each in (*pieces[-1], column)) > width_left:
            pieces.append([])
        pieces[-1].append(column)
    for piece in pieces:
        shown, *body = ([row[column] for column in (0, *piece)] for row in (headings, *rows))
        print_table(shown, body, shown[1:])
        print()
    for sentence in table.sentences():
        print(printable(_one_line(sentence)))


def _one_line(text: object) -> str:
    """A newline in a model's text must not start what looks like a line of ours."""
    return str(text).replace("\n", " ")
