"""Set-of-mark: numbered boxes on the screenshot."""

import functools
import io
from collections.abc import Iterator, Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from spiderdesk.observation.elements import Box, Element
from spiderdesk.observation.ink import Bitmap, Mask, ink
from spiderdesk.observation.sheets import is_cell
from spiderdesk.protocol.png import bands_of, png_of

# Dark enough for white digits, and unlike their neighbours in the list.
_COLOURS = ("#c00000", "#0046b8", "#006b2d", "#8a00a8", "#8f4700", "#00666e")
_FONT = ImageFont.load_default(13)
_DIGIT_WIDTH, _HEIGHT = round(_FONT.getlength("0")), 11
_SHORT, _LOOSER = 40, 6
# How far a label may be from a corner and still be in it, from the corner that it is sought at, and from its box.
_INSET, _ALONG, _AWAY = 4, 120, 14

_Point = tuple[int, int]
_Line = tuple[int, int, int, int]


def draw_marks(screenshot: bytes, elements: Mapping[int, Element]) -> bytes:
    """A number goes only where the screen is blank, and a box's outline breaks off where it would touch text.

    An element that is disabled, or has no such place in it or beside it, is left unmarked.
    """
    image: Image.Image = Image.open(io.BytesIO(screenshot), formats=["PNG"])
    image = image if image.mode == "RGB" else image.convert("RGB")
    inked = ink(image)
    places = _places({mark: element for mark, element in elements.items() if _deserves_mark(element)}, inked)
    # An outline close beside a word would read as another letter.
    near_ink = inked.spread(right=2).spread(right=-2).mask()
    draw = ImageDraw.Draw(image)
    for mark, place in places.items():
        box = elements[mark].box
        for line in _lines(box if _is_in_grid(elements[mark]) else _loosened(box, near_ink), place, _width(mark)):
            _stroke(draw, line, _colour(mark), near_ink)
    for mark, place in places.items():
        image.paste(_label(mark), place)
    return png_of(bands_of(image))


def _deserves_mark(element: Element) -> bool:
    """The number of a sheet's pane would be taken for that of the cell in its corner."""
    return not (element.disabled or element.role == "document-spreadsheet" or (is_cell(element) and not element.text))


def _is_in_grid(element: Element) -> bool:
    """Its mark stays within it, since all around it are cells."""
    return is_cell(element) or element.role in ("column-header", "row-header")


def _places(elements: Mapping[int, Element], inked: Bitmap) -> dict[int, _Point]:
    """The top left corner of each label. Outside its box it could be taken for a neighbour's, so that comes second."""
    free = _FreeSpace(inked, {_width(mark) for mark in elements})
    # The smallest boxes have the fewest good places, so they choose first.
    order = sorted(elements, key=lambda mark: elements[mark].box.width * elements[mark].box.height)
    places: dict[int, _Point] = {}
    for areas in (_inside, _beside):
        for mark in order:
            element, width = elements[mark], _width(mark)
            if mark in places or (areas is _beside and _is_in_grid(element)):
                continue
            if place := next(filter(None, (free.nearest(width, *area) for area in areas(element.box, width))), None):
                places[mark] = place
                free.take(place, width)
    return places


def _inside(box: Box, width: int) -> Iterator[tuple[_Point, _Point]]:
    """Areas for a label's corner, each from its best point to its worst."""
    left, right, top, bottom = box.x, box.x + box.width - width, box.y, box.y + box.height - _HEIGHT
    if left <= right and top <= bottom:
        for y, last_y in ((top, min(top + _INSET, bottom)), (bottom, max(bottom - _INSET, top))):
            yield (left, y), (min(left + _INSET, right), last_y)
            yield (right, y), (max(right - _INSET, left), last_y)
        yield (left, top), (right, min(top + _ALONG, bottom))


def _beside(box: Box, width: int) -> Iterator[tuple[_Point, _Point]]:
    """As `_inside`: across the box's edge or touching it, and then a short way off."""
    left, right, top, bottom = box.x, box.x + box.width - width, box.y, box.y + box.height - _HEIGHT
    along, down = min(max(left, right), left + _ALONG), min(max(top, bottom), top + _ALONG)
    for away in (2, _AWAY):
        yield (min(left, right), top), (along, top - _HEIGHT - away)
        yield (min(left, right), bottom), (along, bottom + _HEIGHT + away)
        yield (left, top), (left - width - away, down)
        yield (right, top), (right + width + away, down)
    yield (left, top), (left - width - _AWAY, top - _HEIGHT - _AWAY)
    yield (right, top), (right + width + _AWAY, top - _HEIGHT - _AWAY)


class _FreeSpace:
    """For each width of label, the points at which its top left corner cannot go."""

    def __init__(self, inked: Bitmap, widths: set[int]) -> None:
        tall = inked.spread(right=1, down=1 - _HEIGHT)
        self._blocked = {width: tall.spread(right=-width).mask() for width in widths}
        for width, blocked in self._blocked.items():
            blocked[-_HEIGHT + 1 :] = blocked[:, -width + 1 :] = True

    def nearest(self, width: int, best: _Point, worst: _Point) -> _Point | None:
        rows, columns = self._blocked[width].shape
        if 0 <= best[0] < columns and 0 <= best[1] < rows and not self._blocked[width][best[1], best[0]]:
            return best
        (left, right), (top, bottom) = (sorted(pair) for pair in zip(best, worst, strict=True))
        left, top = max(left, 0), max(top, 0)
        blocked = self._blocked[width][top : max(bottom + 1, 0), left : max(right + 1, 0)]
        if blocked.all():
            return None
        ys, xs = np.nonzero(~blocked)
        chosen = (abs(xs + (left - best[0])) + 3 * abs(ys + (top - best[1]))).argmin()
        return left + int(xs[chosen]), top + int(ys[chosen])

    def take(self, place: _Point, taken_width: int) -> None:
        """With a gap, so that two numbers do not read as one."""
        x, y = place
        for width, blocked in self._blocked.items():
            blocked[max(y - _HEIGHT + 1, 0) : y + _HEIGHT, max(x - width, 0) : x + taken_width + 1] = True


def _loosened(box: Box, near_ink: Mask) -> Box:
    """A text's own box is too tight for an outline, so each upright side moves out to where it is clear."""
    rows, columns = near_ink[box.y : box.y + box.height], range(near_ink.shape[1])
    sides = []
    for side, step in ((box.x, -1), (box.x + box.width - 1, 1)):
        tried = range(side, side + step * _LOOSER, step)
        sides.append(next((x for x in tried if x in columns and not rows[:, x].any()), side))
    return Box(sides[0], box.y, sides[1] - sides[0] + 1, box.height)


def _lines(box: Box, label: _Point, width: int) -> Iterator[_Line]:
    """The box's four sides, and a line to a label that does not touch it."""
    right, bottom = box.x + box.width - 1, box.y + box.height - 1
    yield from ((box.x, y, right, y) for y in (box.y, bottom))
    yield from ((x, box.y, x, bottom) for x in (box.x, right))
    x, y = label[0] + width // 2, label[1] + _HEIGHT // 2
    near_x, near_y = min(max(x, box.x), right), min(max(y, box.y), bottom)
    if (near_x, near_y) != (x, y):
        yield min(x, near_x), y, max(x, near_x), y
        yield near_x, min(y, near_y), near_x, max(y, near_y)


def _stroke(draw: ImageDraw.ImageDraw, line: _Line, colour: str, near_ink: Mask) -> None:
    left, top, right, bottom = line
    hidden = near_ink[top : bottom + 1, left : right + 1]
    if not hidden.any():
        draw.rectangle(line, fill=colour)
    # What is left of a short upright line would read as punctuation.
    elif not 0 < bottom - top < _SHORT:
        draw.bitmap((left, top), Image.fromarray(~hidden), fill=colour)


def _colour(mark: int) -> str:
    return _COLOURS[mark % len(_COLOURS)]


def _width(mark: int) -> int:
    return _DIGIT_WIDTH * len(str(mark)) + 2


@functools.lru_cache(maxsize=2048)
def _label(mark: int) -> Image.Image:
    label = Image.new("RGB", (_width(mark), _HEIGHT), _colour(mark))
    for x in (0.5, 1):  # Twice, for a bolder stroke.
        ImageDraw.Draw(label).text((x, 10), str(mark), fill="white", font=_FONT, anchor="ls")
    return label
