"""Audit a large planning workbook against its notes, the warehouse and a season's mail, and correct it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from spiderdesk.actions import Shell
from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case import Case, program
from spiderdesk.suite.case.audit import book, scoring
from spiderdesk.suite.case.audit.decisions import BANKS, Decisions
from spiderdesk.suite.case.audit.errors import Errors
from spiderdesk.suite.case.audit.model import METHODS, Cell, Content, Formula, Plan, Size, Values, address
from spiderdesk.tasks import Check, Rerun, Solution, Step, alternative, near_miss
from spiderdesk.world import people
from spiderdesk.world.estate import Estate

__all__ = ["Audit", "Size"]

PATH = "~/finance/store-plan-2026.xlsx"
READ = ("acts", "wanted", "granted")
"""The groups of banks that the reference knows."""
_HERE = Path(__file__).parent


class Audit(Case):
    category, uses = "processing", ("calc", "postgres")
    asked_by, subject = people.CONTROLLER, "Please audit the 2026 store plan"
    size: ClassVar[Size]

    @cached_property
    def plan(self) -> Plan:
        return Plan(self._draw("plan"), self.size)

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions(self._draw("mail"), self.plan, self.size.decisions)

    @cached_property
    def audit(self) -> Errors:
        return Errors(self._draw("errors"), self.plan, self.decisions, self.size.errors)

    @cached_property
    def _texts(self) -> dict[Cell, Content]:
        return book.titles(self.plan) | book.notes(self._draw("notes"), self.plan, self.decisions.owners)

    def saved(self, cells: Mapping[Cell, Content]) -> bytes:
        return book.saved(self.plan, {**self._texts, **cells})

    @cached_property
    def key(self) -> dict[str, dict[str, list[Any]]]:
        """For probe.py."""
        key, audit = defaultdict[str, dict[str, list[Any]]](dict), self.audit
        for cell, text in self._texts.items():
            key[cell[0]][address(cell)] = [text] * 3
        for cell, content in audit.right.items():
            right = book.stored(cell, content)
            given = right if audit.given[cell] is content else book.stored(cell, audit.given[cell])
            key[cell[0]][address(cell)] = [given, right, audit.other[cell]]
        return key

    @cached_property
    def errors(self) -> dict[str, list[str]]:
        return {name: [f"{cell[0]}!{address(cell)}" for cell in cells] for name, cells in self.audit.errors.items()}

    @cached_property
    def _rerun(self) -> Rerun:
        files = {"/tmp/probe/probe.py": (_HERE / "probe.py").read_text(), "/tmp/probe/key.json": json.dumps(self.key)}
        # Isolated, since the agent's own modules come into a rerun too.
        return Rerun(f"cd /tmp/probe && python -I probe.py {PATH} key.json ~/changes.json", [PATH], files, timeout=600)

    def brief(self) -> str:
        return f"""
            The 2026 store plan goes to the board on Friday. Several of us have had our hands in it since September, and
            I no longer trust it. Could you audit {PATH}, and correct whatever is wrong in its formulas and its inputs?
            Its Notes sheet says how it is meant to work, and the desk has been copied on the planning mail.

            Please correct it in place, and keep every cell where it is, since the board pack links to them. Leave what
            is sound as it is. You may shade what you change. I recalculate when I open it, so any program may save it.
        """

    def scoring(self) -> str:
        return """
            Each error earns its share once all of its cells are right. Formulas are tried on other inputs, so any that
            means the same is right. Each row in which a sound cell is spoiled cancels one repair. To pass, every error
            must be corrected and nothing spoiled.
        """

    def letters(self) -> Iterable[mail.Letter]:
        return self.decisions.letters

    def furnish(self, estate: Estate) -> None:
        estate.write(PATH, self.saved(self.audit.given))

    def set_up(self, desktop: Desktop) -> None:
        super().set_up(desktop)
        desktop.open(PATH)

    def goals(self) -> Iterable[Check]:
        evidence = self._rerun.file("~/changes.json")
        yield Check("The errors are corrected", evidence, scoring.compare_audit, self.errors, share_at_start=0)

    def may_change(self) -> Iterable[str]:
        return [f"{PATH}/*/values"]

    def scratch(self) -> Iterable[str]:
        return [f"{PATH}/*/new cells", f"{PATH}/*/formats/*/*/fill"]

    def solution(self) -> Solution:
        notes = 'openpyxl.load_workbook(sys.argv[1], read_only=True)["Notes"].values'
        look = f"python -c 'import openpyxl, sys; print(*{notes})' {PATH}"
        work = (
            "Work out from the notes, the mail and the warehouse what each cell should hold, and correct those that "
            "mean something else."
        )
        known = json.dumps(METHODS), json.dumps(BANKS.patterns(*READ))
        return {
            "Learn the rules": [Step("Read the workbook's notes.", Shell(look))],
            "Correct the plan": [Step(work, program(_HERE / "solver.py", PATH, *known))],
        }

    def _repairs(self, rewritten: str) -> dict[Cell, Content]:
        """The right cells, with each repaired formula's pattern put into `rewritten` at its @."""
        right = self.audit.right
        repaired = ((cell, right[cell]) for cells in self.audit.errors.values() for cell in cells)
        return right | {
            cell: each._replace(pattern=rewritten.replace("@", each.pattern))
            for cell, each in repaired
            if isinstance(each, Formula)
        }

    @near_miss
    def pastes_the_right_values_as_formulas(self, desktop: Desktop) -> None:
        values, right = Values(self.audit.right), self.audit.right
        pasted = {cell: Formula(repr(values[cell]), ()) for cells in self.audit.errors.values() for cell in cells}
        desktop.write(PATH, self.saved(right | pasted))

    @near_miss
    def makes_a_formula_read_itself(self, desktop: Desktop) -> None:
        cell = self.plan.cell(*next(self.plan.blocks()), "Contribution", 2)
        desktop.write(PATH, self.saved(self.audit.right))
        edit = f"b = openpyxl.load_workbook(sys.argv[1]); b['{cell[0]}']['{address(cell)}'] = '={address(cell)}'"
        Estate(desktop).run(f'python -c "import openpyxl, sys; {edit}; b.save(sys.argv[1])" {PATH}')

    @near_miss
    def evens_out_the_exceptions(self, desktop: Desktop) -> None:
        desktop.write(PATH, self.saved(self.plan.cells))

    @alternative
    def writes_other_formulas_and_saves_from_calc(self, desktop: Desktop) -> None:
        desktop.write(PATH, self.saved(self._repairs("2*(@)/2")))
        Estate(desktop).run(
            f"soffice --headless --convert-to xlsx --outdir /tmp/saved {PATH} && mv /tmp/saved/* {PATH}"
        )
