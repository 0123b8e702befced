"""The elements that can be seen on the screen, across all applications."""

import contextlib
import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from spiderdesk.guest import clock
from spiderdesk.guest.accessibility import atspi, grid, selection, sheet, walk
from spiderdesk.guest.accessibility.bus import Connection, Unresponsive, string
from spiderdesk.guest.accessibility.walk import Node
from spiderdesk.guest.windows import Box, Window

_SECONDS = 8
_MAX_ELEMENTS = 10_000
_GTK_DIALOG_ROLES = frozenset({"file-chooser", "dialog", "alert"})
_STATE_NAMES = {
    atspi.FOCUSED: "focused",
    atspi.SELECTED: "selected",
    atspi.CHECKED: "checked",
    atspi.PRESSED: "pressed",
    atspi.EXPANDED: "expanded",
    atspi.COLLAPSED: "collapsed",
}


@dataclass
class _Application:
    pid: int | None
    connection: Connection | None = None
    is_web: bool = False
    activated: set[str] = field(default_factory=set)
    """The windows that have had the focus. Chromium's file dialog is GTK's, and is not among its children."""


class Tree:
    """Keeps a connection of its own to each application, which is twice as fast as going through the bus."""

    def __init__(self, width: int, height: int) -> None:
        self._screen = (0, 0, width, height)
        self._bus: Connection | None = None
        self._applications: dict[str, _Application] = {}
        # From now on, so that a dialog which opens before the first observation is known.
        with contextlib.suppress(Unresponsive):
            self._join_bus(clock.now() + _SECONDS)

    def visible_elements(
        self, stack: list[Window], await_idle: Callable[[], None] | None
    ) -> tuple[list[list[Any]], bool]:
        """The elements, front window first, and whether some are missing because an application did not answer.

        With `await_idle`, web pages are first made to report the changes that they hold back.
        """
        deadline = clock.now() + _SECONDS
        by_depth: dict[int, list[list[Any]]] = {}
        partial = False
        try:
            self._list_applications(deadline)
        except Unresponsive:
            self._bus, partial = None, True
        for name, application in self._applications.items():
            if any(window.pid == application.pid for window in stack):
                try:
                    self._read(self._connect(name, application, deadline), application, stack, by_depth, await_idle)
                except Unresponsive:
                    application.connection, partial = None, True
        elements = [element for depth in sorted(by_depth) for element in by_depth[depth]]
        # Empty cells go last, so that a table which is cut short loses them first.
        elements.sort(key=lambda element: element.pop())
        return elements[:_MAX_ELEMENTS], partial or len(elements) > _MAX_ELEMENTS

    def _join_bus(self, deadline: float) -> Connection:
        if not self._bus:
            bus = Connection(os.environ["AT_SPI_BUS_ADDRESS"], deadline, through_bus=True)
            bus.ask("/org/freedesktop/DBus", atspi.WATCH_ACTIVATIONS, destination="org.freedesktop.DBus")
            self._bus = bus
        self._bus.deadline = deadline
        return self._bus

    def _list_applications(self, deadline: float) -> None:
        bus = self._join_bus(deadline)
        known, self._applications = self._applications, {}
        for name in bus.ask(atspi.ROOT, atspi.APPLICATIONS, destination=atspi.REGISTRY) or []:
            self._applications[name] = known.get(name) or _Application(
                bus.ask("/org/freedesktop/DBus", atspi.PROCESS_ID, string(name), "org.freedesktop.DBus")
            )
        while bus.signals:
            sender, path = bus.signals.pop()
            if sender in self._applications:
                self._applications[sender].activated.add(path)

    def _connect(self, name: str, application: _Application, deadline: float) -> Connection:
        if application.connection is None:
            if not (address := self._bus and self._bus.ask(atspi.ROOT, atspi.OWN_BUS, destination=name)):
                raise Unresponsive
            application.connection = Connection(address, deadline)
            application.is_web = application.connection.ask(atspi.ROOT, atspi.TOOLKIT) == "Chromium"
        application.connection.deadline = deadline
        return application.connection

    def _read(
        self,
        connection: Connection,
        application: _Application,
        stack: list[Window],
        by_depth: dict[int, list[list[Any]]],
        await_idle: Callable[[], None] | None,
    ) -> None:
        flush = functools.partial(_flush, connection, await_idle) if await_idle else None
        taken: set[int | None] = set()
        # Of two windows with one title and box, such as two maximized terminals, the active one is in front.
        for top, is_web in sorted(_tops(connection, application), key=lambda each: not each[0].states & atspi.ACTIVE):
            depth = _depth_of(top, application.pid, stack, taken)
            taken.add(depth)
            if depth is None or any(_contains(above.box, top.box) and not above.popup for above in stack[:depth]):
                continue
            walk.grow(connection, top, hidden_hides_all=is_web, before_pages=flush)
            controls = selection.listed_nodes(connection, top, is_web)
            grids = [node for node in top.descendants() if node.is_grid and node.showing]
            tables = [table for table in grids if sheet.is_pane(table)]
            panes = sheet.read(connection, tables, controls, stack[depth].title) if tables else []
            if panes is None:
                panes = [(table, grid.visible_cells(connection, table)) for table in tables]
                # Under one of Calc's own dialogs, the formula bar is blank whatever the cell holds.
                if not any(above.pid == application.pid and not above.popup for above in stack[:depth]):
                    sheet.forget_cleared_text(panes, controls)
            cells = [cell for _, found in panes for cell in found]
            cells += (
                cell for table in grids if not sheet.is_pane(table) for cell in grid.visible_cells(connection, table)
            )
            cells.sort(key=lambda cell: (cell.box[1], cell.box[0]))
            nodes = [
                *((node, False) for node in controls),
                *((cell, _is_blank(cell)) for cell in cells),
                *((heading, False) for heading in sheet.headings(panes)),
            ]
            by_depth.setdefault(depth, []).extend(
                [*_element(node, box, stack[depth].title), is_blank]
                for node, is_blank in nodes
                if (box := _visible_part(node, stack[depth], stack[:depth], self._screen))
            )


def _tops(connection: Connection, application: _Application) -> list[tuple[Node, bool]]:
    """An application's windows, each with whether it is Chromium's own."""
    children = connection.ask(atspi.ROOT, atspi.CHILDREN) or []
    strays = [Node(path) for path in sorted(application.activated.difference(children)) if application.is_web]
    own = [Node(path) for path in children]
    walk.describe(connection, own + strays)
    dialogs = [node for node in strays if node.role in _GTK_DIALOG_ROLES]
    application.activated = {node.path for node in dialogs}
    return [*((node, application.is_web) for node in own), *((node, False) for node in dialogs)]


def _flush(connection: Connection, await_idle: Callable[[], None], pages: list[Node]) -> None:
    """Chromium holds back a page's new boxes and scroll offsets for up to 0.5 s, and its other changes for 0.15 s.

    A hit test queues an event, which takes all of that with it, and the next hit test sends it without waiting for a
    frame. Only the frame that is hit gets the event, so several points are tried.
    """
    calls = []
    for page in pages:
        box, outer = page.box, page.parent
        while outer:
            box, outer = _overlap(box, outer.box) if outer.role == walk.WEB_PAGE else box, outer.parent
        x, y, width, height = box
        corner = (x + 1, y + 1)
        points = (corner, (x + width // 2, y + height // 2), (x + width - 2, y + height - 2), corner)
        calls += [(page.path, atspi.AT_POINT, atspi.point(*point)) for point in points]
    connection.batch(calls)
    await_idle()


def _is_blank(cell: Node) -> bool:
    return not cell.text and not cell.states & atspi.FOCUSED


def _depth_of(top: Node, pid: int | None, stack: list[Window], taken: set[int | None]) -> int | None:
    """Which X window a top-level node is: the one of its process whose box is the most like its own."""
    likeness = {
        depth: (
            _area(_overlap(window.box, top.box)) / max(_area(window.box), _area(top.box), 1),
            window.title == top.name,
        )
        for depth, window in enumerate(stack)
        if window.pid == pid and top.showing
    }
    matches = [depth for depth, (share, _) in likeness.items() if share > 0.5]
    return max(matches, key=lambda depth: (*likeness[depth][::-1], depth not in taken), default=None)


def _visible_part(node: Node, own: Window, above: list[Window], screen: Box) -> Box | None:
    """The node's box, cut to what shows of its window. None if its middle is under another window."""
    popups = [window for window in above if window.popup]
    if node.role in selection.POPUP_ROLES and any(_contains(popup.box, node.box) for popup in popups):
        return _overlap(node.box, screen) if _area(_overlap(node.box, screen)) else None
    x, y, width, height = box = _overlap(_overlap(node.box, own.box), screen)
    middle = (x + width // 2, y + height // 2, 1, 1)
    if width <= 1 or height <= 1 or any(_contains(window.box, middle) for window in above):
        return None
    for window in above:
        box = _beside(box, window.box)
    return box if _area(box) else None


def _beside(box: Box, cover: Box) -> Box:
    """The largest part of a box that lies wholly to one side of a cover."""
    if not _area(_overlap(box, cover)):
        return box
    x, y, width, height = cover
    right, bottom = box[0] + box[2], box[1] + box[3]
    sides = [(0, 0, x, bottom), (0, 0, right, y), (x + width, 0, right, bottom), (0, y + height, right, bottom)]
    return max((_overlap(box, side) for side in sides), key=_area)


def _element(node: Node, box: Box, title: str) -> list[Any]:
    name = node.name.strip()[: selection.MAX_NAME_CHARACTERS]
    states = [word for bit, word in _STATE_NAMES.items() if node.states & bit] + ["disabled"] * node.disabled
    return [
        node.role,
        name,
        "" if node.text == name else node.text,
        box,
        states,
        title[: selection.MAX_NAME_CHARACTERS],
    ]


def _overlap(first: Box, second: Box) -> Box:
    x, y = max(first[0], second[0]), max(first[1], second[1])
    right, bottom = min(first[0] + first[2], second[0] + second[2]), min(first[1] + first[3], second[1] + second[3])
    return x, y, max(right - x, 0), max(bottom - y, 0)


def _area(box: Box) -> int:
    return box[2] * box[3]


def _contains(outer: Box, inner: Box) -> bool:
    return _overlap(outer, inner) == inner
