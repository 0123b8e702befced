"""A PNG encoder for screens. Pillow's own tries five filters a row and uses zlib, and takes twenty times as long."""

import struct
from collections.abc import Iterable, Iterator

from isal import isal_zlib
from PIL import Image

# Small enough to stay in the processor's cache, and to leave the process small.
ROWS_A_BAND = 40


def bands_of(image: Image.Image) -> Iterator[Image.Image]:
    for top in range(0, image.height, ROWS_A_BAND):
        yield image.crop((0, top, image.width, min(top + ROWS_A_BAND, image.height)))


def png_of(bands: Iterable[Image.Image], order: str = "RGB") -> bytes:
    """The picture whose rows are these, top down. `order` is `BGR` where the bands have red and blue swapped."""
    compressor = isal_zlib.compressobj(1)
    # Each row starts with its filter, which is 0. Pillow pads the row before it with that byte.
    parts = [compressor.compress(b"\0")]
    width = height = 0
    held = b""
    for band in bands:
        parts.append(compressor.compress(held))
        width, height = band.width, height + band.height
        held = band.tobytes("raw", order, 3 * width + 1)
    parts += [compressor.compress(held[:-1]), compressor.flush()]
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    chunks = ((b"IHDR", header), (b"IDAT", b"".join(parts)), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(kind, data) for kind, data in chunks)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", isal_zlib.crc32(data, isal_zlib.crc32(kind)))
