"""What solutions and checks share in JupyterLab."""

import posixpath
import shlex
import tempfile
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path, PurePosixPath

from spiderdesk.checks import Comparison, compare_notebook, compare_picture, judged
from spiderdesk.checks.answer_file import open_zip
from spiderdesk.checks.pictures import Format
from spiderdesk.checks.values import shown
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.observation import Observation
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Finding, Folder, Rerun, Step, Work, click, press, see, see_gone, write
from spiderdesk.tasks.evidence import RerunFile

FIGURES = "/tmp/figures.json"
"""Where a `rerun` leaves the data of the figures that were drawn, for `compare_figure`."""
RUN_AND_SAVE = "Save the notebook with all its cells run and no errors: we will run it again, top to bottom, on"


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


def was_run(path: str, output: str) -> Check:
    """That the notebook was saved as it ran, with code that names the file which it must write."""
    writes = [{"contains": [PurePosixPath(output).stem]}]
    return Check("The notebook is saved with its cells run", path, compare_notebook, writes, run="executed")


def rerun(path: str, files: Mapping[str, bytes], remove: str = "") -> Rerun:
    """Runs the agent's notebook on a new kernel, in its own folder, with other data files and without `remove`."""
    probe = resources.files("spiderdesk.apps.jupyter").joinpath("figure_probe.py").read_bytes()
    folder = Folder(posixpath.dirname(path), skip=(".ipynb_checkpoints", *filter(None, [posixpath.basename(remove)])))
    return Rerun(
        f"SPIDERDESK_FIGURES={FIGURES} {_execute(path)}",
        [folder],
        {**files, "~/.ipython/profile_default/startup/probe.py": probe},
    )


def redrawn(path: str, picture: str) -> RerunFile:
    """The agent's picture and the one that its notebook draws of the same data, for `compare_redrawn`."""
    quoted = shlex.quote(guest_path(picture))
    command = f"mv {quoted} /tmp/saved && {_execute(path)} && mv {quoted} /tmp/drawn && cd /tmp && zip both saved drawn"
    return Rerun(command, [Folder(posixpath.dirname(path), skip=(".ipynb_checkpoints",))]).file("/tmp/both.zip")


@judged
def compare_redrawn(path: Path, expected: Format) -> Comparison:
    with open_zip(path) as both, tempfile.TemporaryDirectory(prefix="spiderdesk-check-") as folder:
        if both.namelist() != ["saved", "drawn"]:
            return Comparison(False, f"expected two pictures, found {shown(both.namelist())}")
        saved = Path(folder, "saved")
        saved.write_bytes(both.read("saved"))
        return compare_picture(saved, expected, like=both.read("drawn"))


def write_executed(desktop: Desktop, path: str, notebook: bytes) -> None:
    """Write a notebook and run it off screen. For set-ups, near misses and alternatives."""
    desktop.write(path, notebook)
    shell(desktop, _execute(path))


def _execute(path: str) -> str:
    return f"jupyter-execute --inplace --kernel_name=python3 {shlex.quote(guest_path(path))}"
