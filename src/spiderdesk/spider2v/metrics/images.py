"""A metric on pictures."""

from pathlib import Path

from PIL import Image

from spiderdesk.checks import Comparison, Unreadable
from spiderdesk.spider2v.metrics.differences import PASSED, failure

_MOST_PIXELS = 40_000_000


def compare_jupyterlab_images(result: Path, gold: Path) -> Comparison:
    """At one width, the histograms of their green channels correlate perfectly. Where the pixels lie is ignored."""
    pictures = [read_picture(result), read_picture(gold)]
    width = min(picture.width for picture in pictures)
    scaled = (each.resize((width, each.height * width // each.width), Image.Resampling.BILINEAR) for each in pictures)
    ours, theirs = (
        [256 * n - sum(counts) for n in counts] for counts in (each.histogram()[256:512] for each in scaled)
    )
    product = sum(a * b for a, b in zip(ours, theirs, strict=True))
    norms = sum(a * a for a in ours) * sum(b * b for b in theirs)
    if product > 0 and product**2 == norms:
        return PASSED
    return failure("the green histograms", f"{product / norms**0.5 if norms else 0:.9f}", "a correlation of exactly 1")


def read_picture(path: Path) -> Image.Image:
    with Image.open(path, formats=["PNG", "JPEG"]) as picture:
        if picture.width * picture.height > _MOST_PIXELS:
            raise Unreadable(f"it has more pixels than the limit of {_MOST_PIXELS:,}")
        return picture.convert("RGB")
