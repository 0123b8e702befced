"""What the gui track leaves on a desktop, here on the smallest screen."""

import io

import pytest
from PIL import Image

import spiderdesk
from spiderdesk.actions import Click, Press, Python


@pytest.fixture(scope="module")
def gui():
    with spiderdesk.Desktop(["editor"], track="gui", screen=(1280, 720)) as shared:
        shared.write("~/secret.txt", "the answer")
        yield shared


def launchers(desktop):
    return {each.name for each in desktop.observe().find_all("*-button") if each.box.y > desktop.screen.height - 50}


def test_the_panel_and_the_shortcut_offer_only_the_tasks_applications(gui, desktop):
    assert len(launchers(gui)) == 1 and launchers(gui) < launchers(desktop)
    for each in (gui, desktop):
        each.act(Press(("ctrl", "alt", "t")))
    desktop.wait_for("the terminal", lambda seen: seen.find("terminal"))
    assert not gui.observe().find("terminal") and gui.run("pgrep -f gnome-termina[l]").returncode


def test_confined_code_loops_computes_and_types(gui):
    gui.write("~/typed.txt", "")
    gui.open("~/typed.txt")
    code = """
import datetime, hashlib, uuid, json, math, random, re, statistics
day = datetime.datetime.strptime('2024-02-28', '%Y-%m-%d') + datetime.timedelta(days=1)
assert len(hashlib.sha256(uuid.uuid4().bytes).digest()) == 32
for number in range(3):
    pyautogui.write(f'{math.factorial(number + 2)} ')
    time.sleep(0.06)
pyautogui.write(f'{day:%d %B} é')
print(*pyautogui.size(), len([random.random() for _ in range(10**6)]), statistics.median([1, 2, 9]))
"""
    result = gui.act(Python(code), confined=True)
    assert (result.error, result.output) == (None, "1280 720 1000000 2\n")
    assert gui.observe().find("text", text="2 6 24 29 February é")


@pytest.mark.parametrize(
    "attempt",
    [
        "print(open('secret.txt').read())",
        "open('made.txt', 'w')",
        "os.listdir('.')",
        "os.stat('secret.txt')",
        "os.remove('secret.txt')",
        "os.rename('secret.txt', 'made.txt')",
        "import subprocess; subprocess.run(['touch', 'made.txt'])",
        "os.fork()",
        "os.execv('/bin/touch', ['touch', 'made.txt'])",
        "os.kill(os.getpid(), 0)",
        "import socket; socket.socket(socket.AF_UNIX)",
        "import socket; socket.socket()",
        "import ctypes; c = ctypes.CDLL(None, use_errno=True); c.syscall(2, b'secret.txt', 0); "
        "raise OSError(ctypes.get_errno(), '')",
    ],
)
def test_confined_code_cannot_touch_files_processes_or_sockets(gui, attempt):
    result = gui.act(Python(f"import os; {attempt}"), confined=True)
    assert "PermissionError" in result.error and "in the gui track" in result.error and not result.output
    assert gui.run("cat secret.txt made.txt").stdout == "the answer" and gui.run("ls made.txt").returncode


def test_a_refusal_that_python_does_not_raise_is_a_refusal_all_the_same(gui):
    assert gui.act(Python("import os; print(os.system('touch made.txt') != 0)"), confined=True).output == "True\n"
    assert gui.run("ls made.txt").returncode


@pytest.mark.parametrize("size", [(1280, 720), (1367, 769), (2560, 1440)])
def test_the_picture_the_elements_and_the_pointer_follow_the_screens_size(size):
    width, height = size
    with spiderdesk.Desktop(screen=size) as desktop:
        desktop.open("~", app="terminal")
        seen = desktop.observe()
        assert Image.open(io.BytesIO(seen.screenshot)).size == Image.open(io.BytesIO(seen.marked())).size == size
        assert width - 40 < seen.find("terminal").box.width <= width
        assert height - 5 < max(each.box.y + each.box.height for each in seen.elements) <= height
        assert desktop.act(Click(width - 1, height - 1)).ok
        for off in (Click(width, 5), Python(f"pyautogui.click(5, {height})")):
            assert f"which is {width} by {height}" in desktop.act(off).error


@pytest.mark.parametrize("size", ["1279x720", "1280x1441", "720p", (1280,), (1280.5, 720), None])
def test_another_size_is_refused(size):
    with pytest.raises(spiderdesk.SpiderdeskError, match="from 1280x720 to 2560x1440"):
        spiderdesk.Desktop(screen=size)
