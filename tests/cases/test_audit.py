"""The family audit, with no desktop, and so without the formulas that only Calc can judge."""

import functools
import io
import json

import openpyxl
import pytest

from spiderdesk.suite.case.audit import READ, probe, scoring, solver
from spiderdesk.suite.case.audit.decisions import BANKS
from spiderdesk.suite.case.audit.model import METHODS, Formula, Values, address
from spiderdesk.tasks.suite import Suite


@functools.cache
def case(level, seed):
    return Suite().load(f"case/audit-{level}", seed)


def opened(task, cells, **options):
    return openpyxl.load_workbook(io.BytesIO(task.saved(cells)), **options)


def verdict(task, book, folder):
    (folder / "changes.json").write_text(json.dumps(probe.judged(book, task.key)))
    return scoring.compare_audit(folder / "changes.json", task.errors)


def left_wrong(task):
    """The cells that mean something else after the reference has worked on the workbook and the mail."""
    book, plan = opened(task, task.audit.given), task.plan
    history = [(" / ".join(b), c - 1, plan.cells[plan.base(*b, c)]) for b in plan.blocks() for c in range(2, 14)]
    prices = [(n, *(plan.cells[plan.inputs[k, n][:3]] for k in ("list price", "unit cost"))) for n in plan.lines]
    auditor = solver.Auditor(book, METHODS, BANKS.patterns(*READ))
    auditor.repair([each.as_bytes().decode() for each in task.letters()], history, prices)
    wrong = []
    for sheet, cells in task.key.items():
        for place, (_, right, _) in cells.items():
            now, meant = book[sheet][place].value, auditor.right.get((sheet, place))
            if isinstance(meant, list):
                spellings = {auditor.plain(sheet, f"={each}") for each in meant}
                wrong += [(sheet, place)] * (not {auditor.plain(sheet, now), auditor.plain(sheet, right)} <= spellings)
            elif not probe.is_same(now, right):
                wrong.append((sheet, place))
    return wrong


@pytest.mark.parametrize(("level", "seed"), [(1, 0), (1, 1), (1, 2), (2, 0)])
def test_the_reference_reads_what_every_cell_should_hold(level, seed):
    assert left_wrong(case(level, seed)) == []


@pytest.mark.parametrize("row", METHODS)
def test_a_methods_spellings_agree_and_its_rivals_differ(row):
    task = case(1, 0)
    values = []
    for method in range(len(METHODS[row])):
        formula = functools.partial(task.plan.formula, "Denver", "Camping", row, method=method)
        found = {tuple(round(task.audit.other.of(formula(c, spelling=n)), 6) for c in range(2, 14)) for n in range(3)}
        assert len(found) == 1
        values += found
    assert len(set(values)) == len(values)


def test_the_seed_draws_the_methods_and_the_errors():
    assert len({tuple(case(1, seed).plan.methods.values()) for seed in range(4)}) == 4
    assert len({tuple(case(1, seed).errors) for seed in range(4)}) == 4


def test_errors_share_no_cell_and_exceptions_outnumber_them():
    task = case(2, 0)
    cells = [cell for each in task.errors.values() for cell in each]
    assert (len(task.errors), len(cells)) == (16, len(set(cells)))
    assert sum(isinstance(each, Formula) for each in task.audit.given.values()) > 10_000
    assert sum(each.stands and bool(each.cells) for each in task.decisions.proposals) > 16


def test_the_file_has_the_values_of_its_formulas():
    task = case(1, 0)
    cell = task.plan.cell("Boulder", "", "Contribution", 14)
    saved = opened(task, task.audit.given, data_only=True)["Boulder"][address(cell)].value
    assert saved == pytest.approx(Values(task.audit.given)[cell])


def test_each_repair_earns_its_share_and_spoiling_costs(tmp_path):
    task = case(1, 0)
    given, right = task.audit.given, task.audit.right
    assert verdict(task, opened(task, right), tmp_path).passed
    assert verdict(task, opened(task, given), tmp_path).share == 0
    for cells in task.audit.errors.values():
        assert verdict(task, opened(task, given | {cell: right[cell] for cell in cells}), tmp_path).share == 0.25
    cell = task.plan.cell("Denver", "", "Revenue", 14)
    found = verdict(task, opened(task, right | {cell: Values(right)[cell]}), tmp_path)
    assert (found.passed, found.share) == (False, 0.75) and "expected a formula" in found.reason


def test_a_missing_sheet_is_spoiled(tmp_path):
    task = case(1, 0)
    book = opened(task, task.audit.right)
    del book["Summary"]
    assert verdict(task, book, tmp_path).share == 0


def test_a_copied_formula_still_reads_its_own_sheet():
    found = probe.qualified('=IF(rate>0,SUM($B7:M7),Lines!C5)&"A1"', "Santa Fe")
    assert found == """=IF(rate>0,SUM('Santa Fe'!$B7:M7),Lines!C5)&"A1\""""
