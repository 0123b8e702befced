"""What solutions and checks share in JupyterLab."""

import posixpath
import shlex
from collections.abc import Callable, Mapping
from importlib import resources

from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.observation import Observation
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Finding, Folder, Rerun, Step, Work, click, press, see, see_gone, write

FIGURES = "/tmp/figures.json"
"""Where a `rerun` leaves the data of the figures that were drawn, for `compare_figure`."""


def finished(*signs: Work) -> Work:
    """Wait for signs that the cells have started, then until none is running."""
    return [*signs, see_gone("static", "[[][*]]:"), see(name="* | Idle")]


def retype(cell: str, code: str | Callable[[], str]) -> Work:
    """Replace the code of the cell that matches a pattern."""
    return [click("entry", text=cell), press("ctrl+a"), write(code)]


def run_cell(purpose: str, code: str, *signs: Work) -> Step:
    """Type into the active, empty cell, and run it."""
    sentence = f"{purpose}: enter `{code}` in the empty cell, and press Shift+Enter."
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


def rerun(path: str, files: Mapping[str, bytes], remove: str = "") -> Rerun:
    """Runs the agent's notebook on a new kernel, in its own folder, with other data files and without `remove`."""
    probe = resources.files("spiderdesk.apps.jupyter").joinpath("figure_probe.py").read_bytes()
    folder = Folder(posixpath.dirname(path), skip=(".ipynb_checkpoints", *filter(None, [posixpath.basename(remove)])))
    return Rerun(
        f"SPIDERDESK_FIGURES={FIGURES} {_execute(path)}",
        [folder],
        {**files, "~/.ipython/profile_default/startup/probe.py": probe},
    )


def write_executed(desktop: Desktop, path: str, notebook: bytes) -> None:
    """Write a notebook and run it off screen. For set-ups, near misses and alternatives."""
    desktop.write(path, notebook)
    shell(desktop, _execute(path))


def _execute(path: str) -> str:
    return f"jupyter-execute --inplace --kernel_name=python3 {shlex.quote(guest_path(path))}"
