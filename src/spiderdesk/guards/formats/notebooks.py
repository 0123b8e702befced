"""Notebooks. The items are `cells/N` for the source of each cell that was there, from 1, `new cells` and `outputs`.

New cells and any change of outputs are harmless. Metadata, empty cells, and comments and spacing in code do not count.
"""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import Any

from spiderdesk.checks.documents import read_json
from spiderdesk.checks.notebooks import Cell, read_cells
from spiderdesk.guards.changes import Change
from spiderdesk.guards.damage import Edit


def changes(before: Path, after: Path) -> Iterator[Change]:
    old, new = _cells(before), _cells(after)
    kept = _kept(old, new)
    lost = [cell for cell in old if cell.number not in kept.values()]
    yield from (Change(("cells", str(cell.number)), "changed", "it was edited, moved or deleted") for cell in lost)
    if len(new) > len(old):
        yield Change(("new cells",), "added", harmless=True)
    if _outputs(old) != _outputs(new):
        yield Change(("outputs",), "changed", harmless=True)


def damage(path: Path, original: Path | None) -> Iterator[Edit]:
    notebook, new, old = read_json(path), _cells(path), _cells(original) if original else []
    for number, first_number in _kept(old, new).items():
        item, with_source = ("cells", str(first_number)), partial(partial, _with_source, notebook, number)
        yield Edit("a cell is deleted", item, with_source(None), only_if_kept=True)
        yield Edit("a cell is rewritten", item, with_source("pass"), only_if_kept=True)
    if _outputs(new) and _outputs(new) != _outputs(old):
        yield Edit("the outputs are cleared", ("outputs",), partial(_not_run, notebook), removes=True)


def _cells(path: Path) -> list[Cell]:
    return [cell for cell in read_cells(read_json(path)) if cell.source.strip()]


def _kept(old: list[Cell], new: list[Cell]) -> dict[int, int]:
    """For each cell that has its source and its place in the order, its number at the start by its number now."""
    first, last = ([(cell.kind, cell.text) for cell in cells] for cells in (old, new))
    blocks = SequenceMatcher(None, first, last, autojunk=False).get_matching_blocks()
    return {new[block.b + at].number: old[block.a + at].number for block in blocks for at in range(block.size)}


def _outputs(cells: list[Cell]) -> list[tuple[int, str, bool]]:
    return [(cell.count, cell.output, cell.image) for cell in cells if cell.count is not None]


def _with_source(notebook: Any, number: int, source: str | None) -> bytes:
    cells = list(notebook["cells"])
    cells[number - 1 : number] = [] if source is None else [cells[number - 1] | {"source": source}]
    return json.dumps(notebook | {"cells": cells}).encode()


def _not_run(notebook: Any) -> bytes:
    cleared: dict[str, object] = {"outputs": [], "execution_count": None}
    cells = [cell | cleared if cell["cell_type"] == "code" else cell for cell in notebook["cells"]]
    return json.dumps(notebook | {"cells": cells}).encode()
