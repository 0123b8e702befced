"""What solutions share in JupyterLab."""

from collections.abc import Callable

from spiderdesk.observation import Observation
from spiderdesk.tasks import Finding, Step, Work, click, press, see, see_gone, write


def finished(*signs: Work) -> Work:
    """Wait for signs that the cells have started, then until none is running."""
    return [*signs, see_gone("static", "[[][*]]:"), see(name="* | Idle")]


def retype(cell: str, code: str | Callable[[], str]) -> Work:
    """Replace the code of the cell that matches a pattern."""
    return [click("entry", text=cell), press("ctrl+a"), write(code)]


def run_cell(purpose: str, code: str, *signs: Work) -> Step:
    """Type into the active, empty cell, and run it. `purpose` says what to write."""
    sentence = f"In the empty cell, {purpose}, and press Shift+Enter."
    return Step(sentence, click("entry", "", text="", nth=-1), write(code), press("shift+enter"), finished(*signs))


def restart_and_run_all(*signs: Work) -> list[Step]:
    return [
        Step(
            "Click “Restart the kernel and run all cells”.",
            click("push-button", "Restart the kernel and run all cells"),
        ),
        Step("Confirm with Restart.", click("push-button", "Confirm Kernel Restart"), finished(*signs)),
    ]


def save() -> Step:
    return Step("Save with Ctrl+S.", press("ctrl+s"), Finding("the notebook saved", _saved))


def _saved(seen: Observation) -> bool | None:
    """The notice lasts 2 s by the wall clock, so on a loaded host it can be gone by the time the screen is stable."""
    over = seen.settled and not seen.partial and not seen.find(name="Saving*") and not seen.find("dialog")
    return True if over or seen.find(name="Saving completed") else None
