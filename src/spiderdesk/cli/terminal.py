"""Printing. Text from models, guests and users is never read as markup or as terminal escapes."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

    from spiderdesk.runs.folder import RunFolder
    from spiderdesk.sandbox.progress import News

STATUS_STYLES = {"passed": "green", "failed": "red", "error": "yellow"}

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 15


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def warn(message: str) -> None:
    print(printable(f"spiderdesk: {message}"), file=sys.stderr)


def warn_of_further(run: "RunFolder") -> "RunFolder":
    if further := run.further_runs():
        warn(f"episodes with other settings are left out; they are in {', '.join(map(str, further))}")
    return run


def log(line: str) -> None:
    """For a server, which goes on if whoever read its stderr has left."""
    with suppress(OSError):
        warn(line)


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    shown = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not shown.is_terminal:
        shown.width = 10_000
    return shown


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]], numeric: Sequence[str] = ()) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, justify="right" if column in numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console().print(table)


def progress_bar() -> "Progress":
    """On a terminal it is redrawn in place. In a log, only what is printed through its console appears."""
    from rich import progress

    shown = console(stderr=True)
    columns = (
        progress.SpinnerColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    return progress.Progress(*columns, console=shown, transient=True, disable=not shown.is_terminal)


@contextmanager
def build_progress() -> Iterator["Callable[[News], None]"]:
    with progress_bar() as bar:
        row = bar.add_task("checking the layers")
        logged = time.monotonic()

        def show(news: "News") -> None:
            nonlocal logged
            text, left = printable(news.text), _time_left(news.seconds_left)
            bar.update(row, description=f"{left}{text[:60]}")
            if news.headline:
                bar.console.print(f"{left * bar.disable}{text[:1].upper()}{text[1:]}", soft_wrap=True)
            elif bar.disable and time.monotonic() - logged > _SECONDS_BETWEEN_LOG_LINES:
                bar.console.print(f"{left}  {text[:100]}")
                logged = time.monotonic()

        yield show


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"[about {round(seconds / 60)} min left] " if seconds >= 45 else "[under 1 min left] "
