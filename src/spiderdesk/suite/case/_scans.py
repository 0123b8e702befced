"""Sheets of paper, which reach the guest as scans: askew, blurred, speckled, stamped, folded and compressed."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from spiderdesk.world.estate import Estate

LEFT, MIDDLE, RIGHT = 0.0, 0.5, 1.0
SANS = ("liberation2/LiberationSans-Regular", "liberation2/LiberationSans-Bold")
SERIF = ("liberation2/LiberationSerif-Regular", "liberation2/LiberationSerif-Bold")
OPEN_SANS = ("open-sans/OpenSans-Regular", "open-sans/OpenSans-Bold")
CARLITO = ("crosextra/Carlito-Regular", "crosextra/Carlito-Bold")
DEJAVU = ("dejavu/DejaVuSans", "dejavu/DejaVuSans-Bold")
DEJAVU_SERIF = ("dejavu/DejaVuSerif", "dejavu/DejaVuSerif-Bold")

_SCANNER = Path(__file__).with_name("_scanner.py")
_SHEETS = "/tmp/sheets.json"


@dataclass
class Sheet:
    """Lengths are in pixels, from the top left. Turning it may cut off 30 at each edge."""

    width: int
    height: int
    faces: tuple[str, str]
    """The regular and the bold."""
    size: int
    wear: float
    """From 0 for a clean scan to 1.5 for a poor one."""
    luck: float
    """It decides where the wear falls."""
    in_colour: bool = False
    shapes: list[tuple[str, str, float, float, float, float]] = field(default_factory=list)
    texts: list[tuple[float, float, str, str, int, float]] = field(default_factory=list)
    stamps: list[tuple[int, int, str]] = field(default_factory=list)
    """Each one's middle, and its two lines."""

    def text(self, x: float, y: float, text: str, align: float = LEFT, *, bold: bool = False, size: int = 0) -> None:
        """`y` is the middle of its height."""
        self.texts.append((x, y, text, self.faces[bold], size or self.size, align))

    def box(self, left: float, top: float, right: float, bottom: float, ink: str) -> None:
        self.shapes.append(("box", ink, left, top, right, bottom))

    def line(self, start: tuple[float, float], end: tuple[float, float], ink: str) -> None:
        self.shapes.append(("line", ink, *start, *end))

    def dot(self, x: float, y: float, radius: float, ink: str) -> None:
        self.shapes.append(("dot", ink, x - radius, y - radius, x + radius, y + radius))


def scan(estate: Estate, sheets: Mapping[str, Sheet]) -> None:
    """Makes a JPEG file of each, at its path. The guest keeps nothing else of them."""
    estate.write(_SHEETS, json.dumps({path: vars(sheet) for path, sheet in sheets.items()}))
    estate.run(f"exec < {_SHEETS}; rm {_SHEETS}; python -c {shlex.quote(_SCANNER.read_text())}")
