"""How a cell looks, in terms that survive a save by another program."""

import colorsys
import re
from typing import Any, Literal
from xml.etree.ElementTree import Element

from typing_extensions import TypedDict

from spiderdesk.checks.values import require
from spiderdesk.checks.workbooks.package import flag, setting

MAX_FORMAT_CODE = 255
NUMBER_KEYS = ("number", "decimals", "thousands", "currency", "date_pattern")
# Each hue runs up to this angle on the colour wheel.
_HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (170, "green"), (260, "blue"), (335, "purple"), (361, "red"))
_COLOR_NAMES = {name for _, name in _HUES} | {"black", "white", "grey", "any"}
_THEME_ORDER = ("lt1", "dk1", "lt2", "dk2", *(f"accent{n}" for n in range(1, 7)), "hlink", "folHlink")
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')


class CellFormat(TypedDict, total=False):
    """A colour is `RRGGBB`, the name of a hue such as `red`, or `any`. A `fill` of None is no fill."""

    number: Literal["general", "number", "percent", "currency", "scientific", "fraction", "date", "time", "text"]
    decimals: int
    thousands: bool
    currency: str
    date_pattern: str
    bold: bool
    italic: bool
    underline: bool
    size: float
    color: str
    fill: str | None
    align: Literal["general", "left", "center", "right", "justify"]
    wrap: bool
    border: bool


Look = dict[str, Any]


def number_meaning(code: str) -> Look:
    """What a number format's code does to a positive number."""
    if len(code) > MAX_FORMAT_CODE:
        raise ValueError(f"a number format is longer than {MAX_FORMAT_CODE} characters")
    bare = _LITERALS.sub(lambda part: part[0][1:-1] if re.fullmatch(r"\[[hms]+\]", part[0], re.I) else "", code)
    bare = bare.partition(";")[0].lower()
    symbols = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|_.", r"\1", code.partition(";")[0])
    currency = re.search(r"[$€£¥₹₩]|\b(USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR)\b", symbols)
    if code.startswith((";", '""')) and not bare:
        return {"number": "hidden"}
    if "general" in bare or not re.search(r"[0#?@ymdhs]", bare):
        return {"number": "general"}
    if re.search(r"[ymdhs]", bare):
        pattern = re.sub(r'\[[^\]]*\]|[\\"]', "", code.partition(";")[0]).lower()
        return {"number": "date" if re.search(r"[yd]", bare) or not re.search(r"[hs]", bare) else "time"} | {
            "date_pattern": pattern
        }
    marks = (("@", "text"), ("%", "percent"), ("e", "scientific"), ("/", "fraction"))
    kind = next((name for mark, name in marks if mark in bare), "currency" if currency else "number")
    # A comma after the last digit divides by a thousand, so the cell shows another number.
    if re.search(r"[0#],+(?![0#?,])", bare):
        kind = "scaled"
    decimals = re.search(r"\.([0#?]*)", bare)
    digits = decimals[1] if decimals else ""
    return {
        "number": kind,
        "decimals": len(digits) if set(digits) <= {"0"} else f"up to {len(digits)}",
        "thousands": bool(re.search(r"[0#],[0#]", bare)),
        "currency": currency[0] if currency else "",
    }


class Styles:
    """The looks that cells and conditional formats refer to by index."""

    def __init__(self, styles: Element, theme: Element) -> None:
        from openpyxl.styles.colors import COLOR_INDEX
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        self._palette = [color.attrib["rgb"] for color in styles.iterfind("colors/indexedColors/*")] or COLOR_INDEX
        scheme = {slot.tag: slot[0] for slot in theme.iterfind("themeElements/clrScheme/*") if len(slot)}
        self._theme = [
            scheme[name].get("lastClr") or scheme[name].get("val") for name in _THEME_ORDER if name in scheme
        ]
        # Formats 14 and 22 follow the reader's locale; this is how Calc spells them out in English.
        codes = {**BUILTIN_FORMATS, 14: "m/d/yyyy", 22: "m/d/yyyy h:mm"}
        # openpyxl's table drops the separators of these two.
        codes |= {44: '_("$"* #,##0.00_)', 47: "mm:ss.0"}
        codes |= {int(code.attrib["numFmtId"]): code.attrib["formatCode"] for code in styles.iterfind("numFmts/*")}
        numbers = {number: number_meaning(code) for number, code in codes.items()}
        plain = {"bold": False, "italic": False, "underline": False, "size": 11.0, "color": "000000"}
        fonts = [plain | self._font(font) for font in styles.iterfind("fonts/font")]
        fills = [self._fill(fill, "fgColor", "none") for fill in styles.iterfind("fills/fill")]
        borders = [any(flag(side, "style") for side in border) for border in styles.iterfind("borders/border")]
        self.cells: list[Look] = [
            numbers.get(int(style.get("numFmtId", 0)), numbers[0])
            | fonts[int(style.get("fontId", 0))]
            | {
                "fill": fills[int(style.get("fillId", 0))],
                "border": borders[int(style.get("borderId", 0))],
                "align": setting(style, "alignment", "general", "horizontal"),
                "wrap": flag(style.find("alignment"), "wrapText"),
            }
            for style in styles.iterfind("cellXfs/xf")
        ] or [numbers[0] | plain]
        self.conditional: list[Look] = [self._highlight(style) for style in styles.iterfind("dxfs/dxf")]

    def _highlight(self, style: Element) -> Look:
        font, fill = style.find("font"), style.find("fill")
        look = {} if font is None else self._font(font)
        return look if fill is None else look | {"fill": self._fill(fill, "bgColor", "solid")}

    def _font(self, font: Element) -> Look:
        tags = {"bold": "b", "italic": "i", "underline": "u"}
        look: Look = {name: flag(font.find(tag), default=True) for name, tag in tags.items()}
        if size := setting(font, "sz"):
            look["size"] = float(size)
        if color := self._color(font.find("color")):
            look["color"] = color
        return look

    def _fill(self, fill: Element, tag: str, default_pattern: str) -> str | None:
        if setting(fill, "patternFill", default_pattern, "patternType") == "none":
            return None
        return self._color(fill.find(f"patternFill/{tag}")) or self._color(fill.find("patternFill/*"))

    def _color(self, color: Element | None) -> str | None:
        if color is None:
            return None
        code = color.get("rgb")
        for attribute, table in (("theme", self._theme), ("indexed", self._palette)):
            if 0 <= (index := int(color.get(attribute, -1))) < len(table):
                code = table[index]
        if code is None:
            return None
        hue, light, saturation = colorsys.rgb_to_hls(*_channels(code[-6:]))
        tint = max(-1.0, min(1.0, float(color.get("tint", 0))))
        light += tint * (light if tint < 0 else 1 - light)
        return "".join(f"{round(part * 255):02X}" for part in colorsys.hls_to_rgb(hue, light, saturation))


def _channels(code: str) -> tuple[float, float, float]:
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


def _hue_name(code: str) -> str:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*_channels(code))
    if brightness < 0.15:
        return "black"
    if saturation < 0.08:
        return "white" if brightness > 0.97 else "grey"
    return next(name for limit, name in _HUES if hue * 360 < limit)


def check_format(expected: CellFormat) -> None:
    require(expected, "a format in expected is empty")
    for color in (expected.get("color"), expected.get("fill")):
        known = color is None or color in _COLOR_NAMES or re.fullmatch(r"[0-9A-Fa-f]{6}", color)
        require(known, f"{color!r} is neither RRGGBB nor one of {sorted(_COLOR_NAMES)}")


def first_unlike(found: Look, expected: Look) -> str | None:
    """The first property of `expected` that `found` lacks."""
    return next((key for key, value in expected.items() if not _alike(key, found.get(key), value)), None)


def _alike(key: str, found: Any, expected: Any) -> bool:
    if key == "date_pattern":
        return bool(found == expected.lower())
    if key not in ("color", "fill") or found is None or expected is None:
        return bool(found == expected or (found is None and expected is False))
    if expected == "any":
        return bool(found != ("FFFFFF" if key == "fill" else "000000"))
    if expected in _COLOR_NAMES:
        return bool(_hue_name(found) == expected)
    # Programs round a theme colour's tint differently.
    return all(abs(one - other) < 0.01 for one, other in zip(_channels(found), _channels(expected), strict=True))
