"""What each computer-use model is sent of a screen of any size, and where its points land."""

import io
import math
import random
from functools import cache

import pytest
from PIL import Image, ImageChops
from support.model_dialects import SPEAKERS
from support.model_server import Says

from spiderdesk.actions import ActionResult, Click, Invalid, Move, Scroll
from spiderdesk.agents.computer_use.dialects import dialect_of
from spiderdesk.agents.models.endpoint import Endpoint
from spiderdesk.desktop.screen import DEFAULT_SCREEN, LARGEST, SMALLEST, Screen
from spiderdesk.observation import Observation
from spiderdesk.runs.settings import make_settings

ODD = Screen(1701, 1333)
SCREENS = [SMALLEST, DEFAULT_SCREEN, LARGEST, ODD]
every_screen = pytest.mark.parametrize("screen", SCREENS, ids=str)
WHOLE = [tuple(screen) for screen in SCREENS]
PATCHES = [(1288, 728), (1932, 1092), (2548, 1428), (1708, 1344)]
IMAGES = dict.fromkeys(SPEAKERS, WHOLE) | {
    "claude": [(1280, 720), (1408, 792), (1408, 792), (1192, 934)],
    "claude-toolset": [(1280, 720), (1920, 1080), (2000, 1125), (1701, 1333)],
    "openai": [(1280, 720), (1600, 900), (1600, 900), (1355, 1062)],
    "qwen2.5": [(1288, 728), (1316, 728), (1316, 728), (1120, 868)],
    **dict.fromkeys(("gui-owl", "opencua", "ui-tars"), PATCHES),
}
SIDE = 6
RED, BLUE = (255, 0, 0), (0, 0, 255)
OK = ActionResult()


def corners(screen):
    return [(x, y) for y in (0, screen.height - SIDE) for x in (0, screen.width - SIDE)]


@cache
def showing(screen, colour="white"):
    image, encoded = Image.new("RGB", screen, colour), io.BytesIO()
    for x, y in corners(screen):
        image.paste(RED, (x, y, x + SIDE, y + SIDE))
    image.save(encoded, "PNG", compress_level=1)
    return Observation(encoded.getvalue(), [])


@pytest.fixture
def model(bench):
    return lambda name, script, screen: bench(script, SPEAKERS[name].model, "computer-use", screen=screen)


@every_screen
@pytest.mark.parametrize("name", SPEAKERS)
def test_a_small_target_in_each_corner_is_hit(model, name, screen):
    speaker = SPEAKERS[name]

    def click_the_targets(request):
        [image] = request.images
        red = ImageChops.invert(image.getchannel("G")).point(lambda level: 255 * (level > 128))
        width, height = math.ceil(image.width / 2), math.ceil(image.height / 2)
        clicks = []
        for x, y in [(0, 0), (width, 0), (0, height), (width, height)]:
            left, top, right, bottom = red.crop((x, y, x + width, y + height)).getbbox()
            across, down = (x + (left + right) / 2) / image.width, (y + (top + bottom) / 2) / image.height
            clicks.append(speaker.click_at(across, down, image))
        return speaker.says(*clicks)

    agent = model(name, [click_the_targets], screen)
    reply = agent.act(observation=showing(screen))
    for click, (x, y) in zip(reply.actions, corners(screen), strict=True):
        assert isinstance(click, Click)
        assert 0 <= click.x - x < SIDE and 0 <= click.y - y < SIDE
    size = IMAGES[name][SCREENS.index(screen)]
    assert agent.requests[0].images[0].size == size
    assert (reply.details["image"], reply.details["grid"]) == (size, speaker.grid(size))


@pytest.mark.parametrize("name", SPEAKERS)
def test_on_any_screen_the_image_keeps_its_shape_and_its_service_leaves_it_alone(name):
    speaker, draw = SPEAKERS[name], random.Random(0)
    dialect = dialect_of(Endpoint.of(make_settings(agent="computer-use", tasks={}, model=speaker.model)), None)
    extremes = [Screen(LARGEST.width, SMALLEST.height), Screen(SMALLEST.width, LARGEST.height)]
    for screen in extremes + [Screen(*map(draw.randint, SMALLEST, LARGEST)) for _ in range(500)]:
        frame = dialect.frame(screen)
        width, height = frame.image
        assert speaker.grid(frame.image) == frame.grid
        off_by = 28 if IMAGES[name][0] == PATCHES[0] else 1
        assert (
            (width - off_by) / (height + off_by) < screen.width / screen.height < (width + off_by) / (height - off_by)
        )
        assert width * height > 800_000 or width == 1568
        if name.startswith("claude"):
            assert math.ceil(width / 28) * math.ceil(height / 28) <= (1568 if name == "claude" else 4784)


@pytest.mark.parametrize(
    ("name", "declared"),
    [("claude", ["'display_width_px': 1280", "'display_height_px': 720"]), ("gui-owl", ["resolution is 1288x728"])],
)
def test_the_model_is_told_the_size_and_may_not_point_beyond_it(model, name, declared):
    speaker = SPEAKERS[name]
    agent = model(name, [speaker.says(speaker.click(1300, 5))], SMALLEST)
    [action] = agent.act(observation=showing(SMALLEST)).actions
    assert all(text in str(agent.requests[0].body) for text in declared)
    assert isinstance(action, Invalid) and "off the screen" in action.error


@every_screen
@pytest.mark.parametrize("name", ["claude", "claude-toolset"])
def test_a_zoom_enlarges_the_full_size_screen(model, name, screen):
    width, height = IMAGES[name][SCREENS.index(screen)]
    side = round(2.5 * SIDE * width / screen.width)
    zoom_in = Says(calls=[{"action": "zoom", "region": [width - side, height - side, width, height]}])
    agent = model(name, [zoom_in, "DONE"], screen)
    assert agent.act(observation=showing(screen)).actions == []
    agent.act([], showing(screen, BLUE))
    _, zoom, after = agent.requests[1].images
    assert zoom.size == (height, height)
    is_white = [zoom.getpixel((height * part // 10,) * 2)[1] > 128 for part in (1, 5, 7, 9)]
    assert is_white == [True, True, False, False]
    assert after.getpixel((50, 50)) == BLUE


@pytest.mark.parametrize(("screen", "point"), [(SMALLEST, (700, 400)), (LARGEST, (1273, 728))], ids=str)
def test_the_pointer_and_the_wheel_are_in_the_models_coordinates(model, screen, point):
    scroll = {"action": "scroll", "coordinate": [700, 400], "scroll_direction": "down", "scroll_amount": 3}
    calls = [{"action": "mouse_move", "coordinate": [700, 400]}, scroll, {"action": "cursor_position"}]
    agent = model("claude", [Says(calls=calls)], screen)
    assert agent.act(observation=showing(screen)).actions == [Move(*point), Scroll(*point, up=-3)]
    agent.act([OK, OK], showing(screen))
    assert "X=700, Y=400" in agent.requests[1].text


def test_claudes_service_takes_a_long_history_of_a_wide_screen(model):
    speaker, screen = SPEAKERS["claude-toolset"], Screen(2100, 720)
    agent = model("claude-toolset", [speaker.says(speaker.write("a"))], screen)
    for turn in range(21):
        agent.act([OK] * bool(turn), showing(screen))
    assert len(agent.requests[-1].images) == 21
