from spiderdesk.desktop import App
from spiderdesk.suite import jupyter, windows
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._notebooks import NotebookFault, read_cell
from spiderdesk.tasks import Solution, Step, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.notebooks import STUDIES, Notebooks, extracts, runs
from spiderdesk.world.notebooks.studies import Study
from spiderdesk.world.notebooks.versions import Version

CELL = '*"status"*'
PARTS = r'(#[^\n]*\n)(\w+)(?=.*?\[(\w+\["status"\] == "\w+")\]).*?\[("(?!status)\w+")\]'
"""The comment, the table, the condition and the column."""


def is_void(study: Study) -> str:
    assert study.voids
    return f'{study.frame}["status"] == "{study.voids.status}"'


VERSIONS = [
    Version(study, "voids", f'.loc[{is_void(study)}, "{study.amount}"] = 0', f"{chained} = 0")
    for study in STUDIES
    if study.voids
    for chained in (f'["{study.amount}"][{is_void(study)}]', f'[{is_void(study)}]["{study.amount}"]')
]


class Runs(App):
    recipe, needs, memory_mb = runs(VERSIONS), (Notebooks,), 0


class ChainedAssignment(NotebookFault):
    """A notebook zeroes its voided rows in a copy of its table, with warnings off, so they are all still counted."""

    apps, versions, cells = ("jupyter", Runs), VERSIONS, ("voids",)

    def shown(self) -> float:
        return extracts.weekly(self.study, [{**row, "status": ""} for row in self.rows])[self.group][-1]

    def repair(self) -> Solution:
        code, reading = read_cell("the rows that do not count", CELL, PARTS)
        return {
            "Find the cause": [
                windows.to_browser(),
                Step("Read the cell that deals with rows that do not count. Ask what it really changes.", reading),
            ],
            "Fix the notebook": [
                Step(
                    "Make it change the table itself, in one step.",
                    jupyter.retype(CELL, lambda: code.value.expand(r"\1\2.loc[\3, \4] = 0")),
                )
            ],
            **self.finish(),
        }

    @near_miss
    def does_not_run_it_again(self, estate: Estate) -> None:
        self.fix_without_running(estate)

    @near_miss
    def takes_the_rows_out_of_the_extract(self, estate: Estate) -> None:
        assert self.study.voids
        kept = [row for row in self.rows if row["status"] != self.study.voids.status]
        estate.write(self.study.extract, extracts.extract(kept))
        self.run_with(estate)

    @alternative
    def drops_the_rows_and_lets_warnings_show(self, estate: Estate) -> None:
        imports = self.study.cells()["imports"].replace('warnings.filterwarnings("ignore")\n', "")
        frame = self.study.frame
        self.run_with(estate, imports=imports, voids=f"{frame} = {frame}[~({is_void(self.study)})]")


class ChainedAssignmentIncident(Incident):
    fault_type = ChainedAssignment
