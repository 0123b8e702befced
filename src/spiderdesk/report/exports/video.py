"""An episode as a video: each screen with its pointer's work drawn on it, and a caption."""

import io
import math
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.errors import UsageError
from spiderdesk.report.gestures import Gesture, gestures_of
from spiderdesk.report.output import new_path
from spiderdesk.report.phrasing import in_words
from spiderdesk.report.stored import StoredEpisode
from spiderdesk.video import write_mp4

_WIDTH, _CAPTION, _MARGIN = 1280, 72, 16
_POINTER, _BAR, _DIM = "#ff2d78", "#14171f", "#aab2c5"
# Pillow's own font has little beyond ASCII, and a host may have no other.
_FONT = ImageFont.truetype(str(Path(__file__).parent / "font/DejaVuSans.ttf"), 18)


def write_video(episode: StoredEpisode, out: Path, seconds: float = 1.5) -> None:
    """`seconds` is for each screen, and `out`'s suffix chooses the format."""
    suffix = out.suffix.lower()
    if suffix not in (".mp4", ".webp", ".gif"):
        raise UsageError(f"a video's name ends in .mp4, .webp or .gif, and {out.name} does not")
    if episode.run.settings.track == "shell":
        raise UsageError(
            f"{episode.id} is in the shell track, which has no screen to make a video of; "
            "`spiderdesk view` and `spiderdesk export atif` have its commands and their output"
        )
    if not episode.file("000.png"):
        raise UsageError(f"{episode.id} has no screenshots to make a video of")
    episode.refuse_damage()
    frames = _frames(episode)
    with new_path(out) as draft:
        if suffix == ".mp4":
            write_mp4(frames, draft, seconds)
        else:
            next(frames).save(draft, save_all=True, append_images=frames, duration=round(seconds * 1000), loop=0)


def _frames(episode: StoredEpisode) -> Iterator[Image.Image]:
    turns, result = episode.turns, episode.run.result(episode.key)
    yield _frame(episode, 0, [], str(episode.key), episode.instruction)
    for screen, (turn, gestures) in enumerate(zip(turns, gestures_of(episode), strict=True)):
        heading = f"Turn {screen + 1} of {len(turns)}: {turn.reply.partition('```')[0]}"
        yield _frame(episode, screen, gestures, heading, "; ".join(map(in_words, turn.actions)))
    if result:
        why = result.error or next((f"{each.name}: {each.reason}" for each in result.checks if not each.passed), "")
        yield _frame(episode, len(turns), [], f"The end: {result.status}", why)


def _frame(episode: StoredEpisode, screen: int, gestures: Sequence[Gesture], heading: str, detail: str) -> Image.Image:
    size = episode.run.settings.screen
    # H.264 takes only even sides.
    height = 2 * round(_WIDTH * size.height / size.width / 2)
    frame = Image.new("RGB", (_WIDTH, height + _CAPTION), _BAR)
    if screenshot := episode.read(f"{screen:03}.png"):
        try:
            picture = Image.open(io.BytesIO(screenshot), formats=["PNG"]).convert("RGB")
        except (OSError, SyntaxError, Image.DecompressionBombError):
            raise UsageError(f"{episode.folder}/{screen:03}.png is damaged") from None
        for gesture in gestures:
            _draw(ImageDraw.Draw(picture), gesture, picture.width / DEFAULT_SCREEN.width)
        frame.paste(picture.resize((_WIDTH, height), Image.Resampling.LANCZOS))
    draw = ImageDraw.Draw(frame)
    draw.text((_MARGIN, height + 10), _one_line(heading), "white", _FONT)
    draw.text((_MARGIN, height + 39), _one_line(detail), _DIM, _FONT)
    return frame


def _draw(draw: ImageDraw.ImageDraw, gesture: Gesture, scale: float) -> None:
    """`scale` makes it the same size in the video, whatever the screen's."""
    x, y = gesture.point
    if gesture.start:
        draw.line([gesture.start, gesture.point], _POINTER, round(6 * scale))
        length, angle = 32 * scale, math.atan2(gesture.start[1] - y, gesture.start[0] - x)
        barbs = [(x + length * math.cos(angle + turn), y + length * math.sin(angle + turn)) for turn in (-0.45, 0.45)]
        draw.polygon([gesture.point, *barbs], _POINTER)
    else:
        for size, colour, width in ((29, "white", 10), (27, _POINTER, 6), (7, _POINTER, 8)):
            radius = round(size * scale)
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=colour, width=round(width * scale))


def _one_line(text: str) -> str:
    line = whole = "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", text[:2000]).split())))
    while _FONT.getlength(line) > _WIDTH - 3 * _MARGIN:
        line = line[: len(line) * 19 // 20]
    return line if line == whole else f"{line}..."
