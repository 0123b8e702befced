"""The screen as one model sees it and points at it."""

import io
from dataclasses import dataclass

from PIL import Image

from spiderdesk.desktop.screen import DEFAULT_SCREEN

SCREEN = (DEFAULT_SCREEN.width, DEFAULT_SCREEN.height)


@dataclass(frozen=True)
class Frame:
    image: tuple[int, int]
    """The size of the screenshots that it is sent."""
    grid: tuple[int, int]
    """The width and height of the screen in its coordinates."""

    def to_screen(self, x: float, y: float) -> tuple[int, int]:
        """The middle of the model's point. The far edges count as on the screen, since a 0 to 1000 grid has them."""
        width, height = self.grid
        if not (0 <= x <= width and 0 <= y <= height):
            raise ValueError(f"({x:g}, {y:g}) is off the screen, which is {width} by {height}")
        return (
            min(int((x + 0.5) * DEFAULT_SCREEN.width / width), DEFAULT_SCREEN.width - 1),
            min(int((y + 0.5) * DEFAULT_SCREEN.height / height), DEFAULT_SCREEN.height - 1),
        )

    def region(self, left: float, top: float, right: float, bottom: float) -> tuple[int, int, int, int]:
        width, height = self.grid
        if not (0 <= left <= right - 1 < width and 0 <= top <= bottom - 1 < height):
            raise ValueError(f"a region is [left, top, right, bottom], within {width} by {height}")
        across, down = DEFAULT_SCREEN.width / width, DEFAULT_SCREEN.height / height
        return round(left * across), round(top * down), round(right * across), round(bottom * down)

    def scaled(self, screenshot: bytes) -> bytes:
        return screenshot if self.image == SCREEN else _resized(_opened(screenshot), self.image)

    def zoomed(self, screenshot: bytes, region: tuple[int, int, int, int]) -> bytes:
        """A region of the full-size screenshot, as large as fits the model's image."""
        part = _opened(screenshot).crop(region)
        scale = min(self.image[0] / part.width, self.image[1] / part.height)
        return _resized(part, (max(1, round(part.width * scale)), max(1, round(part.height * scale))))


def _opened(screenshot: bytes) -> Image.Image:
    return Image.open(io.BytesIO(screenshot), formats=["PNG"])


def _resized(image: Image.Image, size: tuple[int, int]) -> bytes:
    encoded = io.BytesIO()
    image.resize(size, Image.Resampling.LANCZOS).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()
