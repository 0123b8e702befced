"""The visible cells of a table that has too many to list. A sheet has seventeen billion."""

from spiderdesk.guest.accessibility import atspi
from spiderdesk.guest.accessibility.bus import Connection
from spiderdesk.guest.accessibility.walk import Node

# Past the gap that a GTK list has between its cells.
INSET = 4
_JITTER = 2
_BELOW_HEADER = 30


class _Lines(dict[int, int]):
    """Where to look for the cells that start at a place.

    Places a pixel or two apart are taken for one, so that a cell is not asked for by both of its neighbours.
    """

    def __init__(self, end: int) -> None:
        self._end = end

    def __missing__(self, start: int) -> int:
        place = start + INSET if start >= self._end - 1 else min(start + INSET, self._end - 1)
        for near in range(start - _JITTER, start + _JITTER + 1):
            self.setdefault(near, place)
        return place


def visible_cells(connection: Connection, grid: Node) -> list[Node]:
    """Asks what lies at the top left corner, then to the right of and below each cell found.

    Going by points, not by row numbers, steps over hidden rows and columns and around merged cells.
    """
    left, top, width, height = grid.box
    shift_x, shift_y = grid.shift
    points = {(left + INSET, top + INSET), (left + INSET, top + _BELOW_HEADER)}
    columns, rows = _Lines(left + width), _Lines(top + height)
    tried: set[tuple[int, int]] = set()
    cells: dict[tuple[int, int], Node] = {}
    while points := {(x, y) for x, y in points - tried if x < left + width and y < top + height}:
        tried |= points
        found = connection.batch(
            [(grid.path, atspi.AT_POINT, atspi.point(x - shift_x, y - shift_y)) for x, y in points]
        )
        paths = [path for path in found if path and path != grid.path]
        methods = (atspi.BOX, atspi.NAME, atspi.TEXT, atspi.STATES)
        answers = iter(connection.batch([(path, method, method.body) for path in paths for method in methods]))
        points = set()
        for path, box, name, text, states in zip(paths, answers, answers, answers, answers, strict=True):
            if box and box[2] > 0 and box[3] > 0:
                x, y = box[0] + shift_x, box[1] + shift_y
                states = (states or 0) & ~atspi.ENABLED | grid.states & atspi.ENABLED
                cells[y, x] = Node(path, "table-cell", states, (x, y, box[2], box[3]), name or "", text or "")
                points |= {(columns[x + box[2]], rows[y]), (columns[x], rows[y + box[3]])}
    _name_from_parts(connection, [cell for cell in cells.values() if not cell.name])
    return list(cells.values())


def _name_from_parts(connection: Connection, cells: list[Node]) -> None:
    """In a GTK list, a cell with an icon has its words in a child."""
    for cell, parts in zip(cells, connection.each((cell.path for cell in cells), atspi.CHILDREN), strict=True):
        cell.name = "".join(name or "" for name in connection.each(parts or [], atspi.NAME))
