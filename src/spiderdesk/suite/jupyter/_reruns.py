"""Runs a saved notebook off screen, and compares what it draws."""

import base64
import posixpath
import shlex
import tempfile
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from spiderdesk.checks import Comparison, compare_notebook, compare_picture, judged
from spiderdesk.checks.answer_file import open_zip
from spiderdesk.checks.documents import read_json
from spiderdesk.checks.pictures import Format
from spiderdesk.checks.values import shown
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Folder, Rerun
from spiderdesk.tasks.evidence import RerunFile

FIGURES = "/tmp/figures.json"
"""Where a `rerun` leaves the data of the figures that were drawn, for `compare_figure`."""
_AS_SAVED = "/tmp/saved.ipynb"

RUN_AND_SAVE = "Save the notebook with all its cells run and no errors: we will run it again, top to bottom, on"


def was_run(again: Rerun) -> Check:
    """That the notebook was saved as it ran. It counts only if the `rerun` writes the file that it removed."""
    return Check(
        "The notebook is saved with its cells run", again.file(_AS_SAVED), compare_notebook, [], run="executed"
    )


def rerun(path: str, files: Mapping[str, bytes], remove: str = "") -> Rerun:
    """Runs the agent's notebook on a new kernel, in its own folder, with other data files and without `remove`."""
    probe = resources.files("spiderdesk.apps.jupyter").joinpath("figure_probe.py").read_bytes()
    folder = Folder(posixpath.dirname(path), skip=(".ipynb_checkpoints", *filter(None, [posixpath.basename(remove)])))
    command = f"cp {shlex.quote(guest_path(path))} {_AS_SAVED} && SPIDERDESK_FIGURES={FIGURES} {_execute(path)}"
    if remove:
        command += f" && ls {shlex.quote(guest_path(remove))}"
    return Rerun(
        command,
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


def run_again(path: str) -> RerunFile:
    """The agent's notebook as saved and after a new run on the same data, as a pair for `compare_last_chart`."""
    quoted = shlex.quote(guest_path(path))
    command = f"cp {quoted} {_AS_SAVED} && {_execute(path)} && jq -s . {_AS_SAVED} {quoted} > /tmp/both.json"
    return Rerun(command, [Folder(posixpath.dirname(path), skip=(".ipynb_checkpoints",))]).file("/tmp/both.json")


@judged
def compare_last_chart(path: Path, expected: Format) -> Comparison:
    """The last picture in the saved notebook is the one that its code draws, and not one from before an edit."""
    try:
        saved, drawn = (_last_picture(notebook, expected) for notebook in read_json(path))
    except (LookupError, TypeError, AttributeError, ValueError):
        return Comparison(False, "expected a notebook that shows a chart, found none")
    if saved is None or drawn is None:
        return Comparison(True, "the chart is in a format that has no pixels to compare")
    with tempfile.NamedTemporaryFile(prefix="spiderdesk-check-") as file:
        Path(file.name).write_bytes(saved)
        return compare_picture(file.name, expected, like=drawn)


def _last_picture(notebook: Any, kind: Format) -> bytes | None:
    results = (output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", []))
    last = [data for data in results if any(media.startswith("image/") for media in data)][-1]
    return base64.b64decode("".join(last[f"image/{kind}"])) if f"image/{kind}" in last else None


def write_executed(desktop: Desktop, path: str, notebook: bytes) -> None:
    """Write a notebook and run it off screen. For set-ups, near misses and alternatives."""
    desktop.write(path, notebook)
    shell(desktop, _execute(path))


def _execute(path: str) -> str:
    return f"jupyter-execute --inplace --kernel_name=python3 {shlex.quote(guest_path(path))}"
