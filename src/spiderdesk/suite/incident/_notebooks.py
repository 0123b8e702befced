"""What the faults in the analysts' notebooks share."""

import datetime
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import resources
from typing import Any, ClassVar

from spiderdesk.checks import compare_figure, compare_notebook, compare_picture, compare_tables, compare_text
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.errors import GuestError
from spiderdesk.observation import Observation
from spiderdesk.suite import jupyter, windows
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.suite.neighbours import level_with, reach
from spiderdesk.tasks import Check, Finding, Folder, Rerun, Solution, Step, Target, Work, click, see, see_gone
from spiderdesk.world.estate import Estate
from spiderdesk.world.notebooks import ANALYSIS, extracts
from spiderdesk.world.notebooks.studies import LAST_DAY, written
from spiderdesk.world.notebooks.versions import Version

PAGE = Target("document-web")
_LEAST_GAP = 0.02
_FIRST_CHART = 'first(.cells[].outputs[]?.data["image/png"] // empty) | [.] | flatten | add | gsub("\\\\s"; "")'
_BOTH_FRESH = "the exported chart is up to date\nthe notebook's chart is up to date"


def table_of(group: str, weekly: Mapping[str, Sequence[float]]) -> list[dict[str, Any]]:
    return [{group: name, "last_7_days": sums[-1], "week_before": sums[-8]} for name, sums in weekly.items()]


def read_cell(what: str, cell: str, pattern: str) -> tuple[Finding[re.Match[str]], Work]:
    """A finding in the code of the cell that matches `cell`, and the work that scrolls to it and reads it."""

    def read(seen: Observation) -> re.Match[str] | None:
        entry = seen.find("entry", text=cell)
        return re.search(pattern, entry.text, re.DOTALL) if entry else None

    found = Finding(what, read)
    return found, [reach(see("entry", text=cell), over=PAGE, up=-5), found]


def _take_ours_away(desktop: Desktop) -> None:
    """Otherwise a sound file of the rerun's own would stand in for one that the agent has deleted."""
    Estate(desktop).hide_the_originals()
    desktop.run(f"rm -r {ANALYSIS}")


class NotebookFault(Fault):
    """Its `apps` has a layer of its `versions`, from which one is copied with the outputs and exports that it gave."""

    category, interface = "processing", "gui"
    versions: ClassVar[Sequence[Version]]
    cells: ClassVar[Sequence[str]]
    """Those in which a right fix could be made, as `Study.cells` names them."""
    changes_figures = True

    def shown(self) -> float:
        """What a reader of the faulty exports takes the group's last seven days to be."""
        raise NotImplementedError

    def draw(self) -> None:
        while True:
            self.version = self.random.choice(self.versions)
            self.study = self.version.study
            self.rows = extracts.rows_of(self.study)
            self.weekly = extracts.weekly(self.study, self.rows)
            groups = self.random.sample(list(self.weekly), len(self.weekly))
            for self.group in groups:
                if abs(self.shown() / self.weekly[self.group][-1] - 1) > _LEAST_GAP:
                    return

    def complaint(self) -> Complaint:
        place = f"the Monday {'chart' if self.needs_the_screen else 'table'} “{self.study.title}”"
        return replace(about(self.study.figure(self.group), self.random, self.mistaken, place=place), query="")

    def plant(self, estate: Estate) -> None:
        """The files are all there already, so they keep their owner."""
        copied = estate.desktop.run(["cp", "-rT", self.version.folder, guest_path(ANALYSIS)], user="root")
        if copied.returncode:
            raise GuestError(f"the notebook could not be put in place: {copied.stderr[-400:]}")

    def show(self, desktop: Desktop) -> None:
        desktop.open(self.study.path)

    def may_change(self) -> Iterable[str]:
        study, order = self.study, list(self.study.cells())
        cells = (f"{study.path}/cells/{order.index(name) + 1}" for name in ("imports", *self.cells))
        return [*cells, f"{study.path}/outputs", study.table, study.picture]

    def checks(self) -> Iterator[Check]:
        study, role = self.study, {"goal" if self.changes_figures else "guard": True}
        table = table_of(study.group, self.weekly)
        yield Check("The exported table is right", study.table, compare_tables, table, tolerance=0.006)
        yield Check("The exported chart is there", study.picture, compare_picture, "png", guard=True)
        outputs = [{"shows": [self.weekly[self.group][-1]]}, {"image": True}]
        options = {"run": "executed", "tolerance": 0.006, **role}
        yield Check("The notebook is saved with its outputs", study.path, compare_notebook, outputs, **options)
        other = self._other_rows()
        again, weekly = self._rerun(extracts.extract(other)), extracts.weekly(study, other)
        # The faulty notebook drew its own charts, so this holds at the start.
        fresh = again.file("/tmp/charts.txt")
        yield Check("The saved charts are those that the code draws", fresh, compare_text, _BOTH_FRESH, guard=True)
        table, options = table_of(study.group, weekly), {"tolerance": 0.006, "guard": not self.changes_figures}
        yield Check("The table is right for another extract", again.file(study.table), compare_tables, table, **options)
        chart = {
            "kind": "line",
            "file": posixpath.basename(study.picture),
            "series": [{"name": name, "values": sums} for name, sums in weekly.items()],
        }
        drawn = again.file(jupyter.FIGURES)
        yield Check("The chart is right for another extract", drawn, compare_figure, chart, tolerance=0.006)

    def read_figure(self) -> Step:
        label = Target("row-header", self.group)

        def read(seen: Observation) -> str | None:
            cell = level_with(label, "table-cell").find(seen)
            return cell.name.replace(",", "") if cell else None

        self.found = Finding("the figure", read)
        shown = reach(see(label.role, label.name), over=PAGE, up=-5 if self.mistaken else 5)
        return Step("Scroll to the table, and read the figure.", shown, self.found)

    def look_into(self) -> Solution:
        return {"Look at the notebook": [windows.to_browser(), self.read_figure()]}

    def finish(self) -> Solution:
        prompt, last = "[[][0-9]]:", f"[[]{len(self.study.cells()) - 1}]:"
        return {
            "Make the exports again": [
                Step("Open the Edit menu.", click("menu-item", "Edit")),
                Step(
                    "Choose Clear Outputs of All Cells.",
                    click("*menu-item", "Clear Outputs of All Cells"),
                    see_gone("static", prompt),
                ),
                *jupyter.restart_and_run_all(see("static", prompt)),
                Step("Scroll to the last cell, and see that it has run.", reach(see("static", last), over=PAGE, up=-5)),
                self.read_figure(),
                jupyter.save(),
            ]
        }

    def run_with(self, estate: Estate, **cells: str) -> None:
        """The faulty notebook, with these cells in the place of its own."""
        jupyter.write_executed(estate.desktop, self.study.path, written(self.version.cells() | cells))

    def fix_without_running(self, estate: Estate) -> None:
        """The code is right, and all that it made is stale."""
        old, new = (text.replace('"', '\\"') for text in (self.version.new, self.version.old))
        estate.edit(self.study.path, old, new)

    def _other_rows(self) -> list[dict[str, Any]]:
        """Of an earlier week, and with the groups in another order of size, so that nothing typed in can fit."""
        rows = extracts.rows_of(self.study, LAST_DAY - datetime.timedelta(weeks=3))
        ranked = sorted(self.weekly, key=lambda name: -self.weekly[name][-1])
        pairs = zip(rows, extracts.groups_of(self.study, rows), strict=True)
        return [{**row, self.study.amount: row[self.study.amount] * 3 ** ranked.index(group)} for row, group in pairs]

    def _rerun(self, other: bytes) -> Rerun:
        """On the present extract, to see that the saved charts are up to date, and then on the other."""
        study = self.study
        path, picture, table, extract = map(guest_path, (study.path, study.picture, study.table, study.extract))
        execute, chart = f"jupyter-execute --inplace --kernel_name=python3 {path}", f"jq {shlex.quote(_FIRST_CHART)}"
        command = f"""
            set -e
            state() {{ cmp -s "$2" "$3" && echo "$1 is up to date" || echo "$1 is stale"; }}
            mv {picture} /tmp/saved.png && {chart} {path} > /tmp/shown
            {execute}
            state "the exported chart" /tmp/saved.png {picture} > /tmp/charts.txt
            state "the notebook's chart" /tmp/shown <({chart} {path}) >> /tmp/charts.txt
            mv /tmp/other.csv {extract} && rm -f {picture} {table}
            SPIDERDESK_FIGURES={jupyter.FIGURES} {execute}
        """
        probe = resources.files("spiderdesk.apps.jupyter").joinpath("figure_probe.py").read_bytes()
        files = {"/tmp/other.csv": other, "~/.ipython/profile_default/startup/probe.py": probe}
        return Rerun(command, [Folder(ANALYSIS, skip=(".ipynb_checkpoints",))], files, set_up=_take_ours_away)
