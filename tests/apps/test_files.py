import io

from PIL import Image

import spiderdesk
from spiderdesk.actions import Click


def test_a_double_click_shows_a_scan():
    scan = io.BytesIO()
    Image.new("L", (300, 200), 200).save(scan, "JPEG")
    with spiderdesk.Desktop(["files", "chromium"]) as desktop:
        desktop.write("~/scans/scan-7.jpg", scan.getvalue())
        desktop.open("~/scans")
        desktop.act(Click(*desktop.observe().find("table-cell", "scan-7.jpg").box.center, count=2))
        assert desktop.wait_for("the scan", lambda seen: seen.find("frame", "scan-7.jpg*Chromium*"))
