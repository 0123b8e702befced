import io
import struct
import zlib

import pytest
from PIL import Image, ImageDraw
from report.made_runs import add_episode, new_run, python, turn

from spiderdesk.protocol.png import bands_of, png_of
from spiderdesk.report import summarize
from spiderdesk.report.screenshots import same_picture


def screen(word):
    image = Image.new("RGB", (320, 180), "white")
    ImageDraw.Draw(image).text((20, 20), word, "black")
    return image


def ours(image):
    return png_of(bands_of(image))


def recompressed(image):
    """The same rows under the same headers, as when the compressor cuts its blocks elsewhere."""
    png = ours(image)
    rows = zlib.decompress(png[41:-16])
    data = b"IDAT" + png[41:43] + zlib.compress(rows, 9)[2:]
    return png[:33] + struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data)) + png[-12:]


def pillows(image):
    written = io.BytesIO()
    image.convert("RGBA").save(written, "PNG")
    return written.getvalue()


@pytest.mark.parametrize("encode", [recompressed, pillows])
@pytest.mark.parametrize(("word", "tags"), [("Sort", ["wrong_done", "idle_clicks"]), ("Sorted", ["wrong_done"])])
def test_a_click_is_idle_by_the_pixels_and_not_the_bytes(tmp_path, encode, word, tags):
    first, second = ours(screen("Sort")), encode(screen(word))
    assert first != second
    run = new_run(tmp_path / "run", {"a/fails": {}})
    files = {"000.png": first, "001.png": second, "002.png": first}
    add_episode(run, "a/fails", "failed", turns=[turn(python("pyautogui.click(5, 5)"))] * 2, files=files)
    assert summarize(run)["episodes"][0]["tags"] == tags


def test_our_own_screens_that_differ_are_not_decoded(tmp_path, monkeypatch):
    monkeypatch.delattr(Image, "open")
    for word in ("Sort", "Sorted"):
        (tmp_path / word).write_bytes(ours(screen(word)))
    assert not same_picture(tmp_path / "Sort", tmp_path / "Sorted")


@pytest.mark.parametrize("size", [0, 10, 60])
def test_a_screenshot_that_is_cut_short_is_like_no_other(tmp_path, size):
    (tmp_path / "whole").write_bytes(pillows(screen("Sort")))
    (tmp_path / "cut").write_bytes(ours(screen("Sort"))[:size])
    assert not same_picture(tmp_path / "whole", tmp_path / "cut")
