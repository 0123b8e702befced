"""The screen as PNG, straight from the X server's memory. Xvfb draws the cursor there too."""

import mmap

from PIL import Image

from spiderdesk.protocol.png import ROWS_A_BAND, png_of


class Framebuffer:
    def __init__(self, path: str, width: int, height: int) -> None:
        with open(path, "rb") as file:
            whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        # An XWD file: a header and a colour map, then the pixels.
        self._pixels = whole[-width * height * 4 :]
        self._width = width

    def png(self) -> bytes:
        size = ROWS_A_BAND * self._width * 4
        return png_of((self._band(self._pixels[at : at + size]) for at in range(0, len(self._pixels), size)), "BGR")

    def _band(self, pixels: memoryview) -> Image.Image:
        # Called RGBX, the memory is used as it lies, with no copy.
        return Image.frombuffer("RGBX", (self._width, len(pixels) // 4 // self._width), pixels, "raw", "RGBX", 0, 1)  # type: ignore[arg-type]
