"""What Calc says of the sheet in a window when it is asked through UNO. Nothing here changes a document."""

import itertools
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from spiderdesk.guest.accessibility.urp import Bridge, Method, Refusal, Reply, reference, string
from spiderdesk.guest.users import USER

# Calc's profile names this pipe.
_PIPE = f"/tmp/OSL_PIPE_{USER}_observer"
ADDRESS = re.compile(r"([A-Z]{1,3})([1-9]\d*)")


class Cell(NamedTuple):
    """Both count from 0."""

    column: int
    row: int

    @staticmethod
    def named(name: str) -> "Cell | None":
        if not (address := ADDRESS.fullmatch(name)):
            return None
        column = sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(address[1])))
        return Cell(column - 1, int(address[2]) - 1)


class Range(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _range(reply: Reply) -> Range:
    return Range(*reply.unpack("h4i")[1:])


_CREATE = Method("lang.XMultiServiceFactory", 3, Reply.reference)
_FRAMES = Method("frame.XFramesSupplier", 23, Reply.reference)
_COUNT = Method("container.XIndexAccess", 5, lambda reply: reply.unpack("i")[0])
_ITEM = Method("container.XIndexAccess", 6, Reply.any)
_TITLE = Method("frame.XTitle", 3, Reply.string)
_CONTROLLER = Method("frame.XFrame", 19, Reply.reference)
_VIEW_DATA = Method("frame.XController", 9, Reply.any)
_MODEL = Method("frame.XController", 11, Reply.reference)
_ACTIVE_SHEET = Method("sheet.XSpreadsheetView", 3, Reply.reference)
_NAME = Method("container.XNamed", 3, Reply.string)
_SELECTION = Method("view.XSelectionSupplier", 4, Reply.any)
_ONE_RANGE = Method("sheet.XCellRangeAddressable", 3, _range)
_RANGES = Method("sheet.XSheetCellRanges", 9, lambda reply: [_range(reply) for _ in range(reply.size())])
_RANGE_AT = Method("table.XCellRange", 4, Reply.reference)
_CURSOR_ON = Method("sheet.XSpreadsheet", 8, Reply.reference)
_TAKE_IN_MERGED = Method("sheet.XSheetCellCursor", 9, lambda _: None)
_IS_MERGED = Method("util.XMergeable", 4, lambda reply: reply.unpack("?")[0])
_FROM_XML = Method("chart2.data.XRangeXMLConversion", 4, Reply.string)
_SEQUENCE = Method("chart2.data.XDataProvider", 7, Reply.reference)
_TEXTS = Method("chart2.data.XTextualDataSequence", 3, Reply.strings)


class View:
    """One window's sheet. Each question may raise `Refusal`."""

    def __init__(self, bridge: Bridge, controller: str) -> None:
        self._bridge, self._controller = bridge, controller
        self._sheet = bridge.call(controller, _ACTIVE_SHEET)

    @cached_property
    def cursor(self) -> Cell:
        """The view's data is its zoom, its sheet's number, its tabs' width, and then the places in each sheet."""
        try:
            _, sheet, _, *sheets = self._bridge.call(self._controller, _VIEW_DATA).split(";")
            return Cell(*map(int, re.split("[/+]", sheets[int(sheet)])[:2]))
        except (ValueError, IndexError, TypeError) as error:
            raise Refusal from error

    @cached_property
    def selection(self) -> list[Range]:
        """It is empty while a chart or a shape is selected."""
        bridge = self._bridge
        chosen = bridge.call(self._controller, _SELECTION)
        if bridge.has(chosen, _ONE_RANGE.interface):
            return [bridge.call(chosen, _ONE_RANGE)]
        return list(bridge.call(chosen, _RANGES)) if bridge.has(chosen, _RANGES.interface) else []

    def has_merged_cells(self, area: Range) -> bool:
        bridge = self._bridge
        cells = bridge.call(self._sheet, _RANGE_AT, struct.pack(">4i", *area))
        if not bridge.has(cells, "sheet.XSheetCellRange"):
            raise Refusal
        cursor = bridge.call(self._sheet, _CURSOR_ON, reference(cells))
        # A merged cell may begin outside the area.
        bridge.call(cursor, _TAKE_IN_MERGED)
        return bool(bridge.call(cursor, _IS_MERGED))

    def shown_texts(self, columns: Sequence[int], rows: Sequence[int]) -> dict[tuple[int, int], str]:
        """With their number formats, by column and row. Only the source of a chart's data gives those in one call."""
        bridge = self._bridge
        sheet = "'{}'".format(bridge.call(self._sheet, _NAME).replace("'", "''"))
        columns, rows = sorted(set(columns)), sorted(set(rows))
        runs = [[row for _, row in run] for _, run in itertools.groupby(enumerate(rows), lambda at: at[1] - at[0])]
        # A column at a time, since a large block would be cut down to the cells that have data.
        ranges = (
            f"{sheet}.{name}{run[0] + 1}:{sheet}.{name}{run[-1] + 1}" for name in map(letters, columns) for run in runs
        )
        source = bridge.call(
            bridge.call(self._controller, _MODEL), _CREATE, string("com.sun.star.chart2.data.DataProvider")
        )
        sequence = bridge.call(source, _SEQUENCE, string(bridge.call(source, _FROM_XML, string(" ".join(ranges)))))
        if len(texts := bridge.call(sequence, _TEXTS)) != len(columns) * len(rows):
            raise Refusal
        return dict(zip(itertools.product(columns, rows), texts, strict=True))


@contextmanager
def view_titled(title: str, deadline: float) -> Iterator[View]:
    with Bridge(_PIPE, deadline) as bridge:
        desktop = bridge.call(bridge.named("StarOffice.ServiceManager"), _CREATE, string("com.sun.star.frame.Desktop"))
        listed = bridge.call(desktop, _FRAMES)
        frames = [bridge.call(listed, _ITEM, struct.pack(">i", at)) for at in range(bridge.call(listed, _COUNT))]
        titled = [frame for frame in frames if bridge.call(frame, _TITLE) == title]
        if len(titled) != 1:
            raise Refusal
        yield View(bridge, bridge.call(titled[0], _CONTROLLER))
