"""The applications of every desktop, on screens of other sizes than the default."""

import glob
import re

import pytest

import spiderdesk
from spiderdesk.actions import Write

PANEL_HEIGHT = 40


@pytest.mark.parametrize(
    "screen",
    [(1280, 720), *(pytest.param(size, marks=pytest.mark.slow) for size in [(1367, 769), (1920, 1080), (2560, 1440)])],
    ids=str,
)
def test_windows_fit_and_bash_starts_with_the_terminals_final_size(screen):
    width, height = screen
    with spiderdesk.Desktop(["editor"], screen=screen) as desktop:
        desktop.write("~/a.csv", "a,b\n1,2\n")
        desktop.launch("calc", ["calc", "/home/user/a.csv"])
        dialog = desktop.wait_for("Calc's tallest dialog", lambda seen: seen.find("dialog", "Text Import*"))
        assert desktop.observe().find("push-button", "OK", window=glob.escape(dialog.window))
        desktop.write("~/a.txt", "text")
        for target, app in [("/home/user/a.txt", "editor"), ("/home/user", "files"), ("/home/user", "terminal")]:
            desktop.open(target, app=app)
            box = desktop.observe().find("frame").box
            assert box.x + box.width <= width and box.y + box.height <= height - PANEL_HEIGHT
        assert box == (0, 0, width, height - PANEL_HEIGHT)

        desktop.act(Write("echo size=${COLUMNS}x$LINES\n"))
        size = desktop.wait_for("its size", lambda seen: re.search(r"size=(\d+x\d+)", seen.table()), timeout=20)[1]
        asked = desktop.run('gnome-terminal() { echo "$@"; }; exec() { "$@"; }; . /opt/terminal/libexec/maximized')
    assert f"--geometry={size}" in asked.stdout.split()
