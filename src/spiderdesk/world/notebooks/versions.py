"""A notebook with one change in it."""

import hashlib
from typing import NamedTuple

from spiderdesk.world.notebooks.studies import Study

RUNS = "/opt/notebook-runs"
LIST = "list"


class Version(NamedTuple):
    study: Study
    cell: str
    """As `Study.cells` names it, or LIST for a key of the list that it looks up."""
    old: str
    new: str

    @property
    def folder(self) -> str:
        return f"{RUNS}/{hashlib.sha256(repr((self.study.name, *self[1:])).encode()).hexdigest()[:12]}"

    def cells(self) -> dict[str, str]:
        cells = self.study.cells()
        if self.cell != LIST:
            if self.old not in cells[self.cell]:
                raise ValueError(f"the cell {self.cell} of {self.study.name} has no {self.old!r}")
            cells[self.cell] = cells[self.cell].replace(self.old, self.new)
        return cells
