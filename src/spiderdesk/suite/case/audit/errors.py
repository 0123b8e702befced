"""The right workbook, and the errors that are planted in it. No two of them share a cell."""

import math
import random
from collections.abc import Callable, Iterator

from spiderdesk.suite.case._retries import tries
from spiderdesk.suite.case.audit.decisions import CHOICES, Decisions
from spiderdesk.suite.case.audit.model import (
    BLOCK,
    COLUMNS,
    FIRST_ROW,
    METHODS,
    ROWS,
    YEAR,
    Cell,
    Content,
    Formula,
    Plan,
    Reference,
    Values,
    address,
)

Edit = dict[Cell, Content]
_INPUTS = ("Assumptions", "Stores", "Lines")


class Errors:
    def __init__(self, draw: random.Random, plan: Plan, decisions: Decisions, count: int) -> None:
        self._draw, self._plan, self._proposals = draw, plan, decisions.proposals
        self.right = dict(plan.cells)
        self._without: dict[Cell, tuple[int, Content]] = {}
        """Which proposal settled a cell, and what the cell would hold otherwise."""
        for number, proposal in enumerate(self._proposals):
            if proposal.stands:
                self._without |= {cell: (number, self.right[cell]) for cell in proposal.cells}
                self.right |= proposal.cells
        self._now = Values(self.right)
        self.other = Values({cell: self._varied(cell, content) for cell, content in self.right.items()})
        """The right values on other inputs."""
        self.given, self._spoiled = dict(self.right), set[Cell]()
        self.errors: dict[str, list[Cell]] = {}
        for plant, _ in zip(self._kinds(), tries(self.errors, count, "errors"), strict=False):
            # A small plan may have no room for one of this kind.
            any(self._plant(*plant()) for _ in range(20))

    def _kinds(self) -> Iterator[Callable[[], tuple[str, Edit]]]:
        while True:
            first = [self._missed, self._misdirected, self._history, self._unapproved]
            rest = [*first[:2], self._missed, self._unapproved, self._method, self._typed, self._rate, self._total]
            yield from [*first, *self._draw.sample(rest, len(rest)), self._sign, self._price]

    def _varied(self, cell: Cell, content: Content) -> Content:
        if isinstance(content, Formula | str) or cell[:2] == self._plan.inputs["month number", ""][:2]:
            return content
        if cell == self._plan.inputs["month of the price rise", ""][:3]:
            return content + 2
        return round((content + 5 * isinstance(content, int)) * self._draw.uniform(1.1, 1.5), 6)

    def _plant(self, what: str, edit: Edit) -> bool:
        edit = {cell: content for cell, content in edit.items() if cell not in self._spoiled}
        if not (wrong := [cell for cell, content in edit.items() if self._differs(cell, content)]):
            return False
        self.given |= edit
        self._spoiled |= edit.keys()
        self.errors[f"{what}, at {wrong[0][0]}!{address(wrong[0])}"] = wrong
        return True

    def _differs(self, cell: Cell, content: Content) -> bool:
        if not isinstance(right := self.right[cell], Formula):
            return content != right
        return not math.isclose(self.other.of(content), self.other[cell], rel_tol=1e-6)

    def _missed(self) -> tuple[str, Edit]:
        number = self._draw.randrange(len(self._proposals))
        settled = (cell for cell in self._proposals[number].cells if self._without.get(cell, (-1,))[0] == number)
        return "A decision was not carried out", {cell: self._without[cell][1] for cell in settled}

    def _unapproved(self) -> tuple[str, Edit]:
        proposal = self._draw.choice(self._proposals)
        # Only the mail could say what an assumption should be instead.
        can_be_undone = proposal.bank != "value" or proposal.cells.keys() <= self._without.keys()
        return (
            "A proposal that does not stand was carried out",
            proposal.cells if can_be_undone and not proposal.stands else {},
        )

    def _stretch(self, *rows: str) -> dict[Cell, Formula]:
        """One row of one block, or its end."""
        draw, plan = self._draw, self._plan
        block, row = draw.choice(list(plan.blocks())), draw.choice(rows or ROWS)
        return self._formulas([plan.cell(*block, row, c) for c in COLUMNS[draw.choice([0, 0, draw.randrange(12)]) :]])

    def _formulas(self, cells: list[Cell]) -> dict[Cell, Formula]:
        return {cell: each for cell in cells if isinstance(each := self.right.get(cell), Formula)}

    def _method(self) -> tuple[str, Edit]:
        draw, plan = self._draw, self._plan
        (store, line), row = draw.choice(list(plan.blocks())), draw.choice(CHOICES)
        method, reach = draw.randrange(len(METHODS[row])), draw.choice(["store", "line", "plan"])
        blocks = [b for b in plan.blocks() if reach == "plan" or (b[0] == store if reach == "store" else b[1] == line)]
        edit: Edit = {plan.cell(*b, row, c): plan.formula(*b, row, c, method) for b in blocks for c in COLUMNS}
        return f"{row} has the wrong method in a whole {reach}", {
            c: e for c, e in edit.items() if c not in self._without
        }

    def _misdirected(self) -> tuple[str, Edit]:
        """Only ever upward or leftward, so that no circle comes of it."""
        place, (up, left) = self._draw.randrange(8), self._draw.choice([(1, 0), (1, 0), (0, 1), (BLOCK, 0)])
        edit = Edit()
        for cell, (pattern, references) in self._stretch().items():
            old = references[place % len(references)]
            new = old._replace(row=old.row - up, column=old.column - left)
            is_total = new.sheet == cell[0] and new.row < FIRST_ROW + BLOCK
            if not (is_total or (old.key_row and up) or isinstance(self.right.get(new[:3], ""), str)):
                edit[cell] = Formula(pattern, tuple(new if each == old else each for each in references))
        return "A reference is to the wrong cell", edit

    def _typed(self) -> tuple[str, Edit]:
        cells = list(self._stretch())[: self._draw.randint(1, 3)]
        return "A value is typed over a formula", {cell: round(self._now[cell], 2) for cell in cells}

    def _rate(self) -> tuple[str, Edit]:
        edit = Edit()
        for cell, (pattern, references) in self._stretch(*CHOICES).items():
            place = max(n for n, each in enumerate(references) if each.sheet in _INPUTS)
            edit[cell] = Formula(pattern.replace(f"{{{place}}}", f"{self._now[references[place][:3]]:g}"), references)
        return "An assumption is typed into a formula", edit

    def _sign(self) -> tuple[str, Edit]:
        edit = Edit()
        for cell, (pattern, references) in self._stretch("Net sales", "Revenue", "Contribution").items():
            edit[cell] = Formula(
                "+".join(pattern.rsplit("-", 1)) if "(" not in pattern else pattern.replace("+", "-", 1), references
            )
        return "A sign is wrong", edit

    def _total(self) -> tuple[str, Edit]:
        draw, plan = self._draw, self._plan
        store, line, row = *draw.choice(list(plan.blocks())), draw.choice(ROWS)
        summed = draw.randint(FIRST_ROW, FIRST_ROW + 2 * (len(plan.stores) + len(plan.lines)) + 10)
        choices = [[plan.cell(store, line, row, YEAR)], [plan.cell(store, "", row, c) for c in COLUMNS]]
        edit = Edit()
        for cell, (pattern, references) in self._formulas(
            draw.choice([*choices, [("Summary", summed, c) for c in COLUMNS]])
        ).items():
            edit[cell] = Formula(pattern.rsplit("+", 1)[0], tuple(map(_shortened, references)))
        return "A total leaves something out", edit

    def _history(self) -> tuple[str, Edit]:
        draw, plan = self._draw, self._plan
        (store, line), column = draw.choice(list(plan.blocks())), draw.choice(COLUMNS)
        own, others = ([plan.base(each, line, c) for c in COLUMNS] for each in (store, draw.choice(plan.stores)))
        sources = draw.choice([others, [*own[1:], own[0]], None])
        edit: Edit = {own[column - 2]: int(str(plan.cells[own[column - 2]])[::-1])}
        return "Base units are not the warehouse's", dict(
            zip(own, map(plan.cells.__getitem__, sources), strict=True)
        ) if sources else edit

    def _price(self) -> tuple[str, Edit]:
        cell = self._plan.inputs[
            self._draw.choice(["list price", "unit cost"]), self._draw.choice(list(self._plan.lines))
        ][:3]
        return "A price or a cost is not the warehouse's", {
            cell: round(self._now[cell] * self._draw.uniform(0.9, 0.97), 2)
        }


def _shortened(at: Reference) -> Reference:
    if at.rows > 1:
        return at._replace(rows=at.rows - (BLOCK if "r" in at.fixed else 1))
    return at._replace(columns=max(1, at.columns - 1))
