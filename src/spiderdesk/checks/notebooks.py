"""Jupyter notebooks: their cells, what those printed, and how they were run. No code is run here."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from typing_extensions import TypedDict

from spiderdesk.checks.answer_file import MIB, Unreadable, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.documents import parse_json, read_json
from spiderdesk.checks.values import TOLERANCE, check_tolerance, require, same_value, shown, validated, verdict
from spiderdesk.wording import counted

MAX_CELLS = 2000
MAX_SOURCE = MIB // 2
MAX_OUTPUT = 2 * MIB

Run = Literal["restarted", "in_order", "executed", "any"]

_COLOR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}[A-Za-z]")
_WORD = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:,\d{3}){1,10}+(?!\d)|\d++)(?:\.\d++)?(?:[eE][-+]?\d++)?(?!\w)|\w+|\S")
_MAGIC = re.compile(r"^([ \t]*+)([%!].*)$", re.MULTILINE)
_ONLY_SHOWS = {"print", "display", "str", "repr", "Markdown", "HTML"}


class NotebookCell(TypedDict, total=False):
    """A cell, by whatever is given. `kind` is `code` unless given.

    `source` is all of it and `contains` are parts; comments and spacing in code do not count. `output` is all that it
    printed or returned and `shows` are parts; there spacing does not count, and numbers are compared as numbers.
    """

    kind: Literal["code", "markdown", "raw"]
    source: str
    contains: list[str]
    output: str
    shows: list[str | float]
    image: bool
    tags: list[str]


@dataclass(frozen=True)
class Cell:
    number: int
    kind: str
    source: str
    count: int | None = None
    output: str = ""
    image: bool = False
    error: str | None = None
    tags: Sequence[object] = ()
    result_counts: Sequence[object] = ()

    @cached_property
    def tree(self) -> ast.Module | None:
        return _parsed(self.source) if self.kind == "code" else None

    @cached_property
    def text(self) -> str:
        """The source in one spelling, without comments."""
        if self.tree is not None:
            try:
                return ast.unparse(self.tree)
            except (RecursionError, ValueError):
                pass
        lines = [line.rstrip() for line in self.source.splitlines() if line.strip()]
        return "\n".join(line for line in lines if self.kind != "code" or not line.lstrip().startswith("#"))

    @cached_property
    def words(self) -> list[str | float]:
        return _words(self.output)

    @cached_property
    def computes(self) -> bool:
        """False where the code does no more than show constants, so that its output was typed in."""
        if self.tree is None:
            return bool(self.text)
        nodes = list(ast.walk(self.tree))
        constants = {
            target.id
            for node in nodes
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
            for target in node.targets
            if isinstance(target, ast.Name)
        }
        return any(
            isinstance(node, ast.BinOp | ast.AugAssign)
            or (isinstance(node, ast.Name) and node.id not in _ONLY_SHOWS and node.id not in constants)
            for node in nodes
        )


@judged
def compare_notebook(
    actual_path: str | Path,
    expected: Sequence[NotebookCell],
    *,
    run: Run = "in_order",
    only: bool = False,
    tolerance: float = TOLERANCE,
) -> Comparison:
    """The notebook has these cells in this order, or with `only` these and no others but empty ones.

    `run` says how all its code was run, with no error: `executed`; `in_order` from top to bottom; `restarted`, which
    is once each on a new kernel; or `any`, which checks nothing. Without `only`, one cell may fit several in a row.
    """
    wanted: list[NotebookCell] = validated(expected, list[NotebookCell])
    validated(run, Run, "run")
    check_tolerance(tolerance)
    require(wanted or run != "any", "with no cells and run='any' there is nothing to check")
    require(all(wanted), "a cell in expected is empty")
    for cell in wanted:
        parts = [*cell.get("contains", []), *cell.get("shows", [])]
        require(all(str(part).strip() for part in parts), "contains and shows must not have blank text")
    cells = read_cells(read_json(actual_path))
    difference = next(_run_faults(cells, run), None) or _cells_difference(cells, wanted, only, tolerance)
    return verdict(difference, "the notebook has the expected cells")


@judged
def compare_notebook_unchanged(
    actual_path: str | Path, expected: bytes, *, may_change: Sequence[int] = (), new_cells: bool = True
) -> Comparison:
    """The original's cells keep their source and order, except those at the indexes (from 0) in `may_change`."""
    try:
        original = read_cells(parse_json(validated(expected, bytes).decode(), "the original"))
    except Unreadable as fault:
        raise ValueError(str(fault)) from None
    free = set(validated(may_change, list[int], "may_change"))
    require(
        all(0 <= index < len(original) for index in free), f"the original has only {counted(len(original), 'cell')}"
    )
    cells = [cell for cell in read_cells(read_json(actual_path)) if cell.source.strip()]
    kept = [cell for index, cell in enumerate(original) if index not in free and cell.source.strip()]
    remaining = iter(cells)
    for old in kept:
        if not any((new.kind, new.text) == (old.kind, old.text) for new in remaining):
            return verdict(
                f"expected cell {old.number} to stay {shown(old.source)}, found it edited, moved or gone", ""
            )
    if not new_cells and len(cells) > len(kept) + len(free):
        return Comparison(False, f"expected at most {counted(len(kept) + len(free), 'cell')}, found {len(cells)}")
    return Comparison(True, f"{counted(len(kept), 'cell')} did not change")


def _run_faults(cells: list[Cell], run: Run) -> Iterator[str]:
    if run == "any":
        return
    code = [cell for cell in cells if cell.kind == "code"]
    if not any(cell.text for cell in code):
        yield "expected a notebook that was run, found no code in it"
    last = 0
    for cell in code:
        subject = f"cell {cell.number}"
        if cell.error is not None:
            yield f"expected {subject} to run cleanly, found the error {shown(cell.error)}"
        if not cell.text and (cell.output or cell.image):
            yield f"expected {subject} to hold the code of its output, found no code"
        if cell.count is None:
            if cell.text:
                yield f"expected {subject} to have been run, found that it was not: {shown(cell.source)}"
            continue
        if any(count != cell.count for count in cell.result_counts):
            yield f"expected the result of {subject} to come from its run {shown(cell.count)}, found another run's"
        if run == "restarted" and cell.count != last + 1:
            yield f"expected {subject} to be run {last + 1} after a restart, found that it was run {shown(cell.count)}"
        if run == "in_order" and cell.count <= last:
            yield f"expected a run from top to bottom, found {subject} run {shown(cell.count)}, after {shown(last)}"
        last = cell.count


def _cells_difference(cells: list[Cell], wanted: list[NotebookCell], only: bool, tolerance: float) -> str | None:
    cells = [cell for cell in cells if cell.source.strip()]
    if only and len(cells) != len(wanted):
        return f"expected {counted(len(wanted), 'cell')}, found {len(cells)}"
    start = 0
    for index, goal in enumerate(wanted):
        candidates = range(index, index + 1) if only else range(start, len(cells))
        misses = []
        for position in candidates:
            faults = list(_cell_faults(cells[position], goal, tolerance))
            if not faults:
                start = position
                break
            misses.append((len(faults), -position, f"cell {cells[position].number} {faults[0]}"))
        else:
            after = f" at or after cell {cells[start].number}" if index and not only else ""
            return f"expected a cell{after} like {shown(goal)}, found " + (
                f"that the closest, {min(misses)[2]}" if misses else "no cells"
            )
    return None


def _cell_faults(cell: Cell, goal: NotebookCell, tolerance: float) -> Iterator[str]:
    kind = goal.get("kind", "code")
    if cell.kind != kind:
        yield f"is of the kind {shown(cell.kind)}"
    if "source" in goal and cell.text != Cell(0, kind, goal["source"]).text:
        yield f"holds {shown(cell.source)}"
    for part in goal.get("contains", []):
        if _squeezed(part, kind) not in _squeezed(cell.text, kind):
            yield f"lacks {shown(part)} in {shown(cell.source)}"
    if "output" in goal:
        words = _words(goal["output"])
        if len(words) != len(cell.words) or not _contains(cell.words, words, tolerance):
            yield f"shows {shown(cell.output or None)}"
    for piece in goal.get("shows", []):
        if not _contains(cell.words, _words(str(piece)), tolerance):
            yield f"shows {shown(cell.output or None)}"
    if goal.get("image", cell.image) != cell.image:
        yield "shows an image" if cell.image else "shows no image"
    if any(tag not in cell.tags for tag in goal.get("tags", [])):
        yield f"has the tags {shown(cell.tags)}"
    if (goal.get("output") or goal.get("shows") or goal.get("image")) and not cell.computes:
        yield f"computes nothing: {shown(cell.source)}"


def _squeezed(text: str, kind: str) -> str:
    return "".join(text.split()).replace('"', "'") if kind == "code" else " ".join(text.split())


def _words(text: str) -> list[str | float]:
    words: list[str | float] = []
    for word in _WORD.findall(text):
        numeric = re.fullmatch(r"-?[0-9][0-9,]*+(\.[0-9]++)?([eE][-+]?[0-9]++)?", word)
        words.append(float(word.replace(",", "")) if numeric else word)
    return words


def _contains(words: list[str | float], part: list[str | float], tolerance: float) -> bool:
    return any(
        all(same_value(words[start + offset], word, tolerance) for offset, word in enumerate(part))
        for start in range(len(words) - len(part) + 1)
    )


def _parsed(source: str) -> ast.Module | None:
    """The syntax tree of a cell. IPython's own lines become calls, as they do in IPython."""
    for text in (source, _MAGIC.sub(lambda line: f"{line[1]}magic({line[2].strip()!r})", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def read_cells(notebook: Any) -> list[Cell]:
    try:
        if len(notebook["cells"]) > MAX_CELLS:
            raise Unreadable(f"expected a notebook within the limit of {MAX_CELLS:,} cells, found more")
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("expected a notebook in format 4, found JSON of another shape") from None
    for what, limit in (("source", MAX_SOURCE), ("output", MAX_OUTPUT)):
        if (size := sum(len(getattr(cell, what)) for cell in cells)) > limit:
            raise Unreadable(f"expected a notebook within the limit of {limit:,} characters of {what}, found {size:,}")
    return cells


def _cell(number: int, cell: Any) -> Cell:
    count, outputs = cell.get("execution_count"), cell.get("outputs", [])
    if not isinstance(count, int | None) or not isinstance(cell["cell_type"], str):
        raise TypeError
    chunks, image, error, result_counts = [], False, None, []
    for output in outputs:
        kind, data = output["output_type"], output.get("data", {})
        # Standard error carries warnings and progress bars, which differ from run to run.
        if kind == "stream" and output["name"] == "stdout":
            chunks.append("".join(output["text"]))
        elif kind == "error":
            error = ": ".join([output["ename"], output["evalue"]])
        elif any(media.startswith("image/") for media in data):
            image = True
        elif data:
            chunks.append("\n" + "".join(data.get("text/markdown") or data.get("text/plain", "")) + "\n")
        if kind == "execute_result":
            result_counts.append(output.get("execution_count"))
    text = _COLOR_CODE.sub("", "".join(chunks)).strip()
    tags = list(cell.get("metadata", {}).get("tags", []))
    return Cell(number, cell["cell_type"], "".join(cell["source"]), count, text, image, error, tags, result_counts)
