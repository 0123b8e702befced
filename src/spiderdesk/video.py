"""Writes pictures of one size as an MP4 file."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from PIL import Image

from spiderdesk.errors import missing_extra

_FRAMES_A_SECOND = 10


def write_mp4(frames: Iterator[Image.Image], out: Path, seconds: float) -> None:
    """Each is shown for `seconds`."""
    try:
        import av
    except ImportError:
        raise missing_extra("MP4, unlike .webp and .gif,", "video") from None
    first = next(frames)
    with av.open(str(out), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", Fraction(_FRAMES_A_SECOND), options={"preset": "veryfast"})
        (stream.width, stream.height), stream.pix_fmt = first.size, "yuv420p"
        shown = 0
        for image in itertools.chain([first], frames):
            frame = av.VideoFrame.from_image(image).reformat(format="yuv420p")  # type: ignore[no-untyped-call]
            for _ in range(max(1, round(seconds * _FRAMES_A_SECOND))):
                frame.pts, shown = shown, shown + 1
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
