"""A real Chromium, in a desktop or on the host, with the keys and the looks that the viewer's tests need."""

import base64
import contextlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from report import devtools
from support.helpers import eventually

HOST_CHROMIUM = Path("/usr/lib/chromium/chromium")

_CODES = {"Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}
_WAIT = """new Promise((resolve) => {
    const deadline = Date.now() + 40000;
    (function look() {
        let found;
        try { found = CONDITION; } catch {}
        if (found || Date.now() > deadline) resolve(Boolean(found)); else setTimeout(look, 20);
    })();
})"""


class Browser:
    def __init__(self, send):
        self._send = send
        self.complaints = []
        """Exceptions, files that did not load, and what the page's policy refused."""
        self.resize(1440, 900)

    def call(self, *calls):
        answer = json.loads(self._send(json.dumps(calls)))
        self.complaints += answer["complaints"]
        return answer["results"][-1]

    def resize(self, width, height):
        self.call(
            [
                "Emulation.setDeviceMetricsOverride",
                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False},
            ]
        )

    def open(self, address, ready):
        self.call(["Page.navigate", {"url": "about:blank"}], ["Page.navigate", {"url": address}])
        self.wait(f"document.querySelector({json.dumps(ready)})")

    def reload(self, ready):
        self.open(self.value("location.href"), ready)

    def value(self, expression):
        result = self.call(
            ["Runtime.evaluate", {"expression": expression, "returnByValue": True, "awaitPromise": True}]
        )
        assert "result" in result and "exceptionDetails" not in result, result
        return result["result"].get("value")

    def wait(self, condition):
        assert self.value(_WAIT.replace("CONDITION", condition)), (condition, self.texts("main"), self.complaints)

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})].map((each) => each.textContent)")

    def see(self, selector, text):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        self.wait(f"{nodes}.some((each) => each.textContent.includes({json.dumps(text)}))")

    def press(self, *keys):
        def events(key):
            fields = {"key": key, "windowsVirtualKeyCode": _CODES.get(key, 0), "text": key if len(key) == 1 else ""}
            return [["Input.dispatchKeyEvent", {"type": kind, **fields}] for kind in ("keyDown", "keyUp")]

        self.call(*(event for key in keys for event in events(key)))

    def box(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")

    def covered(self, selector):
        """The texts of those that are shown, but that a click near either end would miss."""
        return self.value(f"""[...document.querySelectorAll({json.dumps(selector)})].filter((each) => {{
            const box = each.getBoundingClientRect();
            const hits = (x) => each.contains(document.elementFromPoint(x, box.y + box.height / 2));
            return box.width && ![box.left + 3, box.right - 3].every(hits);
        }}).map((each) => each.textContent)""")

    def click(self, selector):
        box = self.box(selector)
        where = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left", "clickCount": 1}
        self.call(
            *(["Input.dispatchMouseEvent", {"type": kind, **where}] for kind in ("mousePressed", "mouseReleased"))
        )

    def screenshot(self):
        self.wait("[...document.images].every((image) => image.complete)")
        return base64.b64decode(self.call(["Page.captureScreenshot", {}])["data"])


def in_desktop(desktop):
    desktop.write("/tmp/browser/devtools.py", Path(devtools.__file__).read_bytes())
    driver = ["/usr/bin/python3", "-S", "/tmp/browser/devtools.py"]
    desktop.launch("browser", [*driver, "serve", "/tmp/browser"])
    eventually(lambda: desktop.run(["test", "-e", "/tmp/browser/socket"]).returncode == 0)
    return Browser(lambda calls: desktop.run([*driver, "call", "/tmp/browser", calls]).stdout)


@contextlib.contextmanager
def on_host():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # The browser ends when its pipe closes.
        driver = subprocess.Popen([sys.executable, devtools.__file__, "serve", folder])
        try:
            eventually(Path(folder, "socket").exists)
            yield Browser(lambda calls: devtools.send(folder, calls))
        finally:
            driver.terminate()
            driver.wait()
