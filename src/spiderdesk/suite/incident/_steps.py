"""What the incidents' solutions share. A command begins on a clear screen, so that a finding reads only its output."""

import shlex

from spiderdesk.suite import editor, windows
from spiderdesk.suite.editor import Text, now
from spiderdesk.suite.terminal import enter, printed
from spiderdesk.tasks import Finding, Step, Work, press, see, write
from spiderdesk.world import models


def run(purpose: str, line: Text, *findings: Work) -> Step:
    """In the terminal, which has the keyboard. `purpose` is all that the verbose instruction says of the command."""
    return Step(f"{purpose}.", enter(lambda: f"clear; {now(line)}"), *findings)


def ask(purpose: str, sql: Text, *findings: Work) -> Step:
    """A query of the warehouse. Its rows are printed with `|` between the values, and no header."""
    return run(purpose, lambda: f'psql -P pager=off -Atc "{" ".join(now(sql).split())}"', *findings)


def number(what: str) -> Finding[str]:
    """The last line that is only a number."""
    return printed(what, r"^(-?\d+(?:\.\d+)?)$")


def dbt(purpose: str, selection: Text, since: Text = "", command: str = "run") -> Step:
    """With `since`, the incremental models are built again from that day."""

    def line() -> str:
        first = f"REPROCESS_FROM={now(since)} " if now(since) else ""
        return f"(cd {models.PROJECT} && {first}dbt {command} --select {shlex.quote(now(selection))})"

    return run(purpose, line, printed("dbt's summary, with no error", r"^.*Done\. .* (ERROR=0) "))


def terminal() -> Step:
    """From any window."""
    return Step(
        "Go to the terminal, or start one from the panel.",
        windows.bring_up("*user@*", "Terminal"),
        see("terminal", text="*$", state="focused"),
    )


def visit(address: Text, sentence: str, *then: Work) -> list[Step]:
    """From any window."""
    typed: Work = [press("ctrl+l"), write(address), press("delete", "enter")]
    return [windows.to_browser(), Step(sentence, typed, *then)]


def open_in_editor(path: Text, sentence: str, *findings: Work) -> list[Step]:
    """From any window."""
    ready = see("text", window="* - Mousepad", state="focused")
    started = Step(
        "Go to the editor, or start it from the panel.", windows.bring_up("* - Mousepad", "Text Editor"), ready
    )
    return [started, Step(sentence, editor.open_file(path, "-").moves, *findings)]


def change_after(sentence: str, mark: Text, old: Text, new: Text) -> Step:
    """In the open file, type `new` over the first `old` that follows `mark`. Each is within one line."""
    return Step(
        sentence, press("ctrl+home"), editor.find(mark), press("right"), editor.find(old), write(new), editor.unsaved()
    )


def change(sentence: str, old: Text, new: Text) -> Step:
    """In the open file, type `new`, which may be nothing, over the first `old`."""
    return Step(sentence, press("ctrl+home"), editor.find(old), press("backspace"), write(new), editor.unsaved())
