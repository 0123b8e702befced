"""Pictures, by their pixels."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from spiderdesk.checks.answer_file import Unreadable, checked_path, judged
from spiderdesk.checks.comparison import Comparison
from spiderdesk.checks.values import validated, verdict

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 40_000_000
SHORTEST_SIDE = 100

Format = Literal["png", "jpeg"]

_THUMBNAIL = (160, 120)
# Of 255. Smaller steps come of compression and scaling.
_VISIBLE_STEP = 32
_VISIBLE_SHARE = 0.002


@judged
def compare_picture(actual_path: str | Path, expected: Format, *, like: bytes | None = None) -> Comparison:
    """The file is a picture in this format, large enough to read and not blank. It looks like `like`, at any size."""
    from PIL import Image, ImageStat

    validated(expected, Format)
    found = _thumbnail(checked_path(actual_path).read_bytes(), [expected])
    middle = tuple(ImageStat.Stat(found).median)
    if _unlike(found, Image.new("RGB", found.size, middle)) < _VISIBLE_SHARE:
        return Comparison(False, "expected a picture of something, found a blank one")
    share = 0 if like is None else _unlike(found, _thumbnail(like, ["png", "jpeg"]))
    difference = f"expected the same picture, found that {share:.1%} of it differs" if share >= _VISIBLE_SHARE else None
    return verdict(difference, "the picture is as expected")


def _thumbnail(data: bytes, formats: list[Format]) -> "Image":
    """On white, as a transparent picture is mostly seen."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=tuple(formats)) as picture:
            if min(picture.size) < SHORTEST_SIDE or picture.width * picture.height > MAX_PIXELS:
                wanted = f"{SHORTEST_SIDE} pixels or more each way and at most {MAX_PIXELS:,} in all"
                raise Unreadable(f"expected a picture of {wanted}, found {picture.width} by {picture.height}")
            small = picture.convert("RGBA").resize(_THUMBNAIL, Image.Resampling.BOX)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Unreadable(
            f"expected a {' or '.join(formats).upper()} picture, found another or a damaged file"
        ) from None
    return Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")


def _unlike(one: "Image", other: "Image") -> float:
    """The share of the pixels that differ visibly."""
    from PIL import ImageChops

    red, green, blue = ImageChops.difference(one, other).split()
    steps = ImageChops.lighter(ImageChops.lighter(red, green), blue).histogram()
    return sum(steps[_VISIBLE_STEP:]) / sum(steps)
