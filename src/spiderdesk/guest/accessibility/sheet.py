"""The visible cells and headings of one of Calc's windows. Each frozen or split pane is a table of its own."""

from contextlib import suppress
from typing import Any

from spiderdesk.guest.accessibility import atspi, grid, office
from spiderdesk.guest.accessibility.bus import Connection
from spiderdesk.guest.accessibility.office import Cell, Range, View
from spiderdesk.guest.accessibility.urp import Refusal
from spiderdesk.guest.accessibility.walk import SHEET_PANE, Node

Panes = list[tuple[Node, list[Node]]]
"""Each table, with its cells."""

_Line = dict[int, tuple[int, int]]
"""The start and the length on the screen of each column, or of each row, by its number."""


def is_pane(table: Node) -> bool:
    return bool(table.parent and table.parent.role == SHEET_PANE)


def read(connection: Connection, tables: list[Node], controls: list[Node], title: str) -> Panes | None:
    """None if this Calc takes no questions through UNO, as one with another profile does not."""
    # The cells that a formula is being pointed at are selected, which only AT-SPI says.
    cells = _one_by_one if any(control.name == "Accept" for control in controls) else _from_edges
    with suppress(Refusal), office.view_titled(title, connection.deadline) as view:
        return [(table, cells(connection, table, view)) for table in tables]
    return None


def _from_edges(connection: Connection, table: Node, view: View) -> list[Node]:
    """One row and one column give every cell's box, unless some are merged."""
    columns, rows = _line(connection, table, 0), _line(connection, table, 1)
    if not (columns and rows) or view.has_merged_cells(Range(min(columns), min(rows), max(columns), max(rows))):
        return _one_by_one(connection, table, view)
    texts, enabled = view.shown_texts(list(columns), list(rows)), table.states & atspi.ENABLED
    cells = {}
    for column, (x, width) in columns.items():
        letters, marked = office.letters(column), [each for each in view.selection if each.left <= column <= each.right]
        for row, (y, height) in rows.items():
            states = enabled | atspi.SELECTED * any(each.top <= row <= each.bottom for each in marked)
            box = (x, y, width, height)
            cells[column, row] = Node("", "table-cell", states, box, f"{letters}{row + 1}", texts[column, row])
    # UNO calls the cursor a selection, and does not say which pane or dialog has the focus.
    if active := cells.get(view.cursor):
        point = (max(active.box[axis], table.box[axis]) + 1 - table.shift[axis] for axis in (0, 1))
        if path := connection.ask(table.path, atspi.AT_POINT, atspi.point(*point)):
            active.states = (connection.ask(path, atspi.STATES) or 0) & ~atspi.ENABLED | enabled
    return list(cells.values())


def _one_by_one(connection: Connection, table: Node, view: View) -> list[Node]:
    cells = grid.visible_cells(connection, table)
    if named := [(cell, place) for cell in cells if (place := Cell.named(cell.name))]:
        texts = view.shown_texts([place.column for _, place in named], [place.row for _, place in named])
        for cell, place in named:
            cell.text = texts[place]
    return cells


def _line(connection: Connection, table: Node, axis: int) -> _Line:
    """Along the table's top or left edge. It guesses that each cell is as long as the last, and then fills the gaps."""
    first, end = table.box[axis], table.box[axis] + table.box[axis + 2]
    across = table.box[1 - axis] + grid.INSET - table.shift[1 - axis]
    line: _Line = {}
    tried: set[int] = set()
    places = {first + grid.INSET}
    while places := places - tried:
        tried |= places
        points = [(at - table.shift[axis], across)[:: 1 - 2 * axis] for at in places]
        found = connection.batch([(table.path, atspi.AT_POINT, atspi.point(*point)) for point in points])
        calls = [(path, method, method.body) for path in found if path for method in (atspi.BOX, atspi.NAME)]
        answers = iter(connection.batch(calls))
        for box, name in zip(answers, answers, strict=True):
            if box and box[2] > 0 and box[3] > 0 and (cell := Cell.named(name or "")):
                line[cell[axis]] = (box[axis] + table.shift[axis], box[axis + 2])
        spans = sorted(line.values())
        places = {
            min(at + grid.INSET, end - 1)
            for (start, length), following in zip(spans, [*(start for start, _ in spans[1:]), end], strict=False)
            for at in range(start + length, following - 1, max(length, grid.INSET))
        }
    return line


def headings(panes: Panes) -> list[Node]:
    """The column headings, then the row headings. Calc has only a blank bar for each, in line with its pane."""
    columns: dict[tuple[int, str], Node] = {}
    rows: dict[tuple[int, str], Node] = {}
    for table, cells in panes:
        pane = table.parent
        if not (pane and pane.parent):
            continue
        bars = [bar.box for bar in pane.parent.children if bar.role == "panel" and not bar.children]
        above = next((bar for bar in bars if bar[::2] == pane.box[::2] and bar[1] < pane.box[1]), None)
        beside = next((bar for bar in bars if bar[1::2] == pane.box[1::2] and bar[0] < pane.box[0]), None)
        for cell in cells:
            if not (address := office.ADDRESS.fullmatch(cell.name)):
                continue
            x, y, width, height = cell.box
            column, row = (pane.box[0], address[1]), (pane.box[1], address[2])
            # A merged cell is larger than its heading.
            if above and (column not in columns or width < columns[column].box[2]):
                columns[column] = Node("", "column-header", atspi.ENABLED, (x, above[1], width, above[3]), address[1])
            if beside and (row not in rows or height < rows[row].box[3]):
                rows[row] = Node("", "row-header", atspi.ENABLED, (beside[0], y, beside[2], height), address[2])
    return [node for line in (columns, rows) for node in sorted(line.values(), key=lambda node: node.box)]


def forget_cleared_text(panes: Panes, controls: list[Node]) -> None:
    """Through AT-SPI, the active cell keeps its last text after it is emptied. The formula bar knows better."""
    if any(control.name == "Input line" and not control.text for control in controls):
        for cell in (cell for _, cells in panes for cell in cells if cell.states & atspi.FOCUSED):
            cell.text = ""


def status_bar_is_behind(elements: list[list[Any]]) -> bool:
    """After a workbook's first selection by keyboard, Calc takes up to a second to count and sum the cells."""
    texts = [text or name for role, name, text, *_ in elements if role == "label"]
    selected = sum(role == "table-cell" and "selected" in states for role, _, _, _, states, _ in elements)
    return selected > 1 and any("Sum: " in text for text in texts) and not any("Selected: " in text for text in texts)
