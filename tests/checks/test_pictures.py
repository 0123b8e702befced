import io

import pytest
from checks.verdicts import assert_fails, assert_passes
from PIL import Image, ImageDraw

from spiderdesk.checks import compare_picture


def bar(height=150, size=(400, 300), kind="png", background="white"):
    picture = Image.new("RGBA", (400, 300), background)
    if height:
        ImageDraw.Draw(picture).rectangle((100, 290 - height, 200, 290), "navy")
    saved = io.BytesIO()
    (picture if kind == "png" else picture.convert("RGB")).resize(size).save(saved, kind)
    return saved.getvalue()


@pytest.mark.parametrize("data", [bar(), bar(size=(1200, 900)), bar(background=(0, 0, 0, 0))])
def test_the_same_picture_passes_at_any_size(tmp_path, data):
    (tmp_path / "a.png").write_bytes(data)
    assert_passes(compare_picture(tmp_path / "a.png", "png", like=bar()))


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (bar(size=(1, 1)), "1 by 1"),
        (bar(0), "blank"),
        (bar(0, background="black"), "blank"),
        (bar(160), "differs"),
        (bar(kind="jpeg"), "PNG"),
        (bar()[:200], "damaged"),
        (b"", "damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_wrong_picture_fails(tmp_path, data, reason):
    (tmp_path / "a.png").write_bytes(data)
    assert_fails(compare_picture(tmp_path / "a.png", "png", like=bar()), reason)
