"""Where a screenshot has something to read, judged from its pixels alone."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from PIL import Image

from spiderdesk.protocol.png import bands_of

Mask = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]

# Low enough for the grey text of a disabled control.
_CONTRAST = 24
# A straight edge this long is a border or a grid line. No letter has one.
_RULE = 32
# Between two rows, so that nothing which spreads less far than this reaches the next.
_GAP_BYTES = 8


@dataclass(frozen=True)
class Bitmap:
    """A mask as one integer, a bit a pixel. Shifting that takes a tenth of the time of shifting an array."""

    bits: int
    width: int
    height: int

    @classmethod
    def of(cls, mask: Mask) -> Self:
        rows = np.pad(np.packbits(mask, axis=1, bitorder="little"), ((0, 0), (0, _GAP_BYTES)))
        return cls(int.from_bytes(rows.tobytes(), "little"), mask.shape[1], mask.shape[0])

    def mask(self) -> Mask:
        rows = np.frombuffer(self.bits.to_bytes(self.height * self._stride // 8, "little"), np.uint8)
        return np.unpackbits(rows.reshape(self.height, -1), axis=1, count=self.width, bitorder="little").view(bool)

    def __or__(self, other: Self) -> Self:
        return replace(self, bits=self.bits | other.bits)

    def __and__(self, other: Self) -> Self:
        return replace(self, bits=self.bits & other.bits)

    def __invert__(self) -> Self:
        return replace(self, bits=self.bits ^ _whole(self.width, self.height))

    def moved(self, right: int = 0, down: int = 0) -> Self:
        """A negative distance is to the left, or up."""
        places = right + down * self._stride
        bits = self.bits << places if places > 0 else self.bits >> -places
        return replace(self, bits=bits & _whole(self.width, self.height))

    def spread(self, right: int = 0, down: int = 0) -> Self:
        """Each true pixel reaches this much further."""
        result = self
        for axis, distance in (("down", down), ("right", right)):
            reached = 0
            while step := min(reached + 1, abs(distance) - reached, 8 * _GAP_BYTES):
                result |= result.moved(**{axis: step if distance > 0 else -step})
                reached += step
        return result

    @property
    def _stride(self) -> int:
        return 8 * (-(-self.width // 8) + _GAP_BYTES)


@lru_cache(maxsize=4)
def _whole(width: int, height: int) -> int:
    return Bitmap.of(np.ones((height, width), bool)).bits


def ink(image: Image.Image) -> Bitmap:
    """The pixels on both sides of every sharp edge that is not part of a long straight line."""
    levels = np.vstack([np.asarray(band.convert("L")) for band in bands_of(image)])
    found, sharp = [], np.empty(levels.shape, bool)
    for pixels, edge, across, along in ((levels, sharp, "right", "down"), (levels.T, sharp.T, "down", "right")):
        first, second = pixels[:, :-1], pixels[:, 1:]
        edge[:, :-1], edge[:, -1] = np.maximum(first, second) - np.minimum(first, second) > _CONTRAST, False
        edges = Bitmap.of(sharp)
        # A line has a gap in its edge wherever another crosses it.
        closed = edges | edges.moved(**{along: 1}) & edges.moved(**{along: -1})
        edges &= ~(~(~closed).spread(**{along: 1 - _RULE})).spread(**{along: _RULE - 1})
        found.append(edges.spread(**{across: 1}))
    return found[0] | found[1]
