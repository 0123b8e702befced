"""Prints sheets and scans them. It runs in the guest, whose fonts and Pillow are the same on every machine."""

import functools
import json
import math
import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

FONTS = Path("/usr/share/fonts/truetype")
_GRAIN = 1400
_STAMP_INK = "#a878a8"


@functools.cache
def _font(face: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONTS / f"{face}.ttf", size, layout_engine=ImageFont.Layout.BASIC)


@functools.cache
def _glyph(face: str, size: int, letter: str) -> tuple[Image.Image, float]:
    """Pasting these is several times as quick as setting each text."""
    mask = Image.new("L", (2 * size, 2 * size))
    ImageDraw.Draw(mask).text((size // 2, size), letter, 255, _font(face, size), "lm")
    return mask, _font(face, size).getlength(letter)


def _printed(sheet: dict[str, Any]) -> Image.Image:
    # Pillow puts shapes on whole pixels, so a chart's are drawn larger and then reduced.
    mode, fine = ("RGB", 3) if sheet["in_colour"] else ("L", 1)
    page = Image.new(mode, (sheet["width"] * fine, sheet["height"] * fine), "white")
    pen = ImageDraw.Draw(page)
    for shape, ink, *lengths in sheet["shapes"]:
        a, b, c, d = (round(each * fine) for each in lengths)
        if shape == "line":
            pen.line((a, b, c, d), ink, fine + 1)
        else:
            (pen.ellipse if shape == "dot" else pen.rectangle)((a, b, max(a, c - 1), max(b, d - 1)), ink)
    page = page.reduce(fine)
    pen = ImageDraw.Draw(page)
    for x, y, text, face, size, align in sheet["texts"]:
        glyphs = [_glyph(face, size, letter) for letter in text]
        x -= align * sum(advance for _, advance in glyphs)
        for mask, advance in glyphs:
            pen.bitmap((round(x) - size // 2, round(y) - size), mask, "#181818")
            x += advance
    return page


def _stamp(page: Image.Image, draw: random.Random, x: int, y: int, words: str) -> None:
    mark = Image.new(page.mode, (200, 120), "white")
    pen = ImageDraw.Draw(mark)
    pen.rounded_rectangle((20, 28, 180, 92), 8, None, _STAMP_INK, 3)
    pen.multiline_text((100, 60), words, _STAMP_INK, _font("dejavu/DejaVuSans-Bold", 18), "mm", align="center")
    mark = mark.rotate(draw.uniform(-14, 14), Image.Resampling.BILINEAR, fillcolor="white")
    box = (x - 100, y - 60, x + 100, y + 60)
    page.paste(ImageChops.multiply(page.crop(box), mark), box)


@functools.cache
def _grain() -> Any:
    return np.random.RandomState(0).standard_normal((_GRAIN, _GRAIN)).astype(np.float32)


def scanned(sheet: dict[str, Any]) -> Image.Image:
    page, wear, draw = _printed(sheet), sheet["wear"], random.Random(sheet["luck"])
    width, height = page.size
    for stamp in sheet["stamps"]:
        _stamp(page, draw, *stamp)
    pen = ImageDraw.Draw(page)
    for _ in range(round(90 * wear * draw.random())):
        x, y, size = draw.randrange(width), draw.randrange(height), draw.choice((0, 0, 1))
        pen.rectangle((x, y, x + size, y + size), "#505050")

    turn, zoom = math.radians(draw.uniform(-1.6, 1.6) * wear), 1 + draw.uniform(0, 0.03) * wear
    cos, sin = zoom * math.cos(turn), zoom * math.sin(turn)
    left = (width - cos * width - sin * height) / 2 + draw.uniform(-6, 6)
    top = (height + sin * width - cos * height) / 2 + draw.uniform(-6, 6)
    askew = (cos, sin, left, -sin, cos, top)
    page = page.transform(page.size, Image.Transform.AFFINE, askew, Image.Resampling.BILINEAR, fillcolor="white")
    page = page.filter(ImageFilter.BoxBlur(draw.uniform(0.1, 0.35) * wear))

    across = np.linspace(1, 1 - draw.uniform(0, 0.1) * wear, width, dtype=np.float32)[:: draw.choice((1, -1))]
    down = np.full(height, draw.uniform(0.94, 0.99), np.float32)
    for light in (across, down):
        if draw.random() < 0.45 * wear:
            from_fold = np.arange(len(light)) - len(light) * draw.uniform(0.3, 0.7)
            light *= 1 - 0.13 * np.exp(-abs(from_fold) / 2) - 0.06 * np.exp(-abs(from_fold) / 30) * (from_fold > 0)
    x, y = draw.randrange(_GRAIN - width), draw.randrange(_GRAIN - height)
    shade = np.outer(down * 255, across) + _grain()[y : y + height, x : x + width] * (1 + 4 * wear)
    return ImageChops.multiply(page, Image.fromarray(shade.clip(0, 255).astype(np.uint8)).convert(page.mode))


def save(sheet: dict[str, Any], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scanned(sheet).save(path, quality=round(88 - 33 * sheet["wear"]))


if __name__ == "__main__":
    for name, each in json.load(sys.stdin).items():
        save(each, Path(name).expanduser())
