"""`play` and `run --watch`, in the host's Chromium."""

import base64
import contextlib
import json
import os
import signal
import struct
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from report import devtools
from support.helpers import cli, eventually, read_turns, report_of
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not Path("/usr/lib/chromium/chromium").exists(), reason="Debian's chromium is not installed"),
]

TEMPLATE = """
from spiderdesk.checks import compare_text
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Task

class Note(Task):
    category, interface, apps = "processing", "cli", ("terminal",)
    def request(self): return "Write <b>Hé</b> to ~/note."
    def set_up(self, desktop): desktop.open("~", app="terminal")
    def solution(self): return {"Write": [command("Write it", "echo Hé > note")]}
    def checks(self): yield Check("The note is there", "~/note", compare_text, "Hé")
"""
AGENT = """
import os, time
from spiderdesk import Reply, actions

class Idler:
    def act(self, instruction, observation, results):
        while results and not os.path.exists("go"):
            time.sleep(0.05)
        return Reply([actions.Done() if results else actions.Write("# typed")], text="<i>Typing.</i>")
"""
SHOWS_A_DESKTOP = """(it => it?.width >= 1920 && it.getContext('2d').getImageData(900, 9, 1, 1).data[2] > 20)
    (document.querySelector('canvas'))"""


class Page:
    def __init__(self, folder):
        self._folder = folder

    def call(self, method, **parameters):
        answer = json.loads(devtools.send(self._folder, json.dumps([[method, parameters]])))
        assert not [each for each in answer["complaints"] if "exceptionDetails" in each]
        return answer["results"][0]

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def open(self, url):
        self.call("Emulation.setDeviceMetricsOverride", width=1640, height=720, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=url)
        eventually(lambda: self.value(SHOWS_A_DESKTOP))

    def shows(self, words):
        return eventually(lambda: words in self.value("document.body.innerText"))

    def press(self, button):
        eventually(lambda: self.value(f"!document.getElementById('{button}').hidden"))
        self.value(f"document.getElementById('{button}').click()")

    def click(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def type(self, text):
        named = {"\n": ("Enter", 13, "\r"), "\t": ("Tab", 9, "")}
        for character in text:
            key, number, typed = named.get(character, (character, 0, ""))
            fields = {"key": key, "code": key if number else "KeyA", "windowsVirtualKeyCode": number}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=typed, **fields)
            self.call("Input.dispatchKeyEvent", type="keyUp", **fields)

    def end(self, button):
        self.press(button)
        self.press("end")

    def save(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@pytest.fixture
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    with subprocess.Popen([sys.executable, devtools.__file__, "serve", folder], start_new_session=True) as driver:
        eventually((folder / "socket").exists)
        yield Page(folder)
        os.killpg(driver.pid, signal.SIGKILL)


def start(folder, *arguments, **options):
    (folder / "suite/mine").mkdir(parents=True)
    (folder / "suite/mine/note.py").write_text(TEMPLATE)
    (folder / "idle.py").write_text(AGENT)
    command = [sys.executable, "-m", "spiderdesk", *arguments, "mine/note", "--suite", "suite", "--out", "out"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, **options)


@contextlib.contextmanager
def serving(folder, *arguments):
    with start(folder, *arguments) as process:
        try:
            yield process.stdout.readline().split()[-1]
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_a_person_plays_and_it_is_a_run(tmp_path, page):
    with serving(tmp_path, "play", "--no-browser", "--seeds", "0,1", "--screen", "2560x1440") as url:
        page.open(url)
        page.shows("Write <b>Hé</b> to ~/note.")
        page.press("hint")
        page.shows("Write it.")
        page.press("check")
        page.shows("✗ The note is there")
        assert "expected" not in page.value("document.body.innerText")
        page.click(600, 400)
        page.type("echo Hé > note\n")
        first = tmp_path / "out/episodes/mine/note/seed0-abstract-1"
        eventually(lambda: any(action.get("keys") for turn in read_turns(first) for action in turn["actions"]))
        page.press("check")
        page.shows("✓ The note is there")
        page.save(tmp_path / "play.png")
        page.end("done")
        page.shows("mine/note: passed.")
        page.press("next")
        page.shows("Task 2 of 2")
        eventually(lambda: page.value(SHOWS_A_DESKTOP))
        page.end("fail")
        page.shows("mine/note: failed.")
    assert [(each["status"], each["ending"]) for each in report_of(tmp_path / "out")["episodes"]] == [
        ("passed", "done"),
        ("failed", "fail"),
    ]
    drafting = ("export", "solution", "out", "mine/note/seed0-*", "--suite", "suite", "--out", "draft.py")
    assert "It passes on a fresh desktop." in cli(*drafting, cwd=tmp_path).stdout
    assert "click(role='terminal'" in (tmp_path / "draft.py").read_text()
    actions = [action for turn in read_turns(first) for action in turn["actions"]]
    assert actions[0] == {"kind": "Click", "x": 1200, "y": 800, "button": "left", "count": 1}
    assert "".join(action.get("text", "") for action in actions) == "echo Hé > note"
    assert read_turns(first)[-1]["details"] == {"hints": 1, "checks": 2}


def typed_in(episode):
    actions = [action for turn in read_turns(episode) for action in turn["actions"]]
    return "".join(action.get("text") or f"<{'+'.join(action.get('keys', [action['kind']]))}>" for action in actions)


def test_keys_go_to_the_desktop_before_any_click_and_ending_asks_first(tmp_path, page):
    episode = tmp_path / "out/episodes/mine/note/seed0-abstract-1"
    with serving(tmp_path, "play", "--no-browser") as url:
        page.open(url)
        page.type("ls\t\n")
        assert eventually(lambda: "<enter>" in typed_in(episode) or "<Done>" in typed_in(episode))
        assert typed_in(episode) == "ls<tab><enter>"
        # With the focus on Done, Enter only asks, and a second Enter goes back to work.
        page.value("document.getElementById('done').focus()")
        page.type("\n")
        page.shows("End this task and have it graded?")
        page.save(tmp_path / "asks.png")
        page.type("\n")
        eventually(lambda: page.value("document.activeElement.tagName") == "CANVAS")
        page.click(1500, 600)
        page.type("echo Hé > note\n")
        eventually(lambda: typed_in(episode).endswith("note<enter>"))
        page.end("done")
        page.shows("mine/note: passed.")


def test_a_reload_releases_keys_and_every_character_is_recorded(tmp_path, page):
    episode = tmp_path / "out/episodes/mine/note/seed0-abstract-1"
    line = "[ $(echo éü€яőλ中 | wc -m) = 8 ] && echo Hé > note"
    with serving(tmp_path, "play", "--no-browser") as url:
        page.open(url)
        page.click(600, 400)
        page.call("Input.dispatchKeyEvent", type="rawKeyDown", key="Control", code="ControlLeft", location=1)
        page.type("u")
        eventually(lambda: "<ctrl+u>" in typed_in(episode))
        page.value("window.stale = true")
        page.call("Page.reload")
        eventually(lambda: page.value(f"!window.stale && {SHOWS_A_DESKTOP}"))
        page.click(600, 400)
        page.type(f"{line}\n")
        eventually(lambda: "enter>" in typed_in(episode))
        assert typed_in(episode) == f"<Click><ctrl+u><Click>{line}<enter>"
        page.end("done")
        page.shows("mine/note: passed.")


def test_ctrl_c_ends_play_quietly_and_the_page_says_so(tmp_path, page):
    with start(tmp_path, "play", "--no-browser", stderr=subprocess.PIPE) as process:
        try:
            page.open(process.stdout.readline().split()[-1])
            process.send_signal(signal.SIGINT)
            page.shows("spiderdesk has ended.")
            assert "Traceback" not in process.communicate(timeout=60)[1]
            assert process.returncode == 130
        finally:
            process.kill()


def test_a_watcher_needs_the_token_and_can_only_look(tmp_path, page):
    with serving(tmp_path, "run", "--agent", "idle:Idler", "--watch") as url:
        page.open(url)
        page.shows("<i>Typing.</i>")
        page.save(tmp_path / "watch.png")
        for address, headers in ((url.rsplit("/", 2)[0] + "/guess/", {}), (url, {"Host": "example.com"})):
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(urllib.request.Request(address, headers=headers))
        socket_url = url.replace("http", "ws", 1)
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{socket_url}state", origin="http://example.com")
        with connect(f"{socket_url}state") as news:
            name = json.loads(news.recv())["screens"][0]["name"]
        # A client that sends keys all the same, and then asks for a pixel to know that they were read.
        with connect(f"{socket_url}screen/{name}") as screen:
            for answer in (b"RFB 003.008\n", b"\x01", b"\x01"):
                screen.recv()
                screen.send(answer)
            screen.recv()
            screen.send(b"".join(struct.pack(">BBxxI", 4, down, ord("z")) for down in (1, 0)))
            screen.send(struct.pack(">BBHHHH", 3, 0, 0, 0, 1, 1))
            screen.recv()
        (tmp_path / "go").touch()
    last = (tmp_path / "out/episodes/mine/note/seed0-abstract-1/002.elements.json").read_text()
    assert '# typed"' in last
