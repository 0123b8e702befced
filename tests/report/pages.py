"""What the tests of the viewer's page share: a browser in a desktop, and a way to get a site to it."""

import io
import tarfile

import pytest
from report.browser import HOST_CHROMIUM, in_desktop

LAPTOPS = [(1280, 800), (1366, 768), (1440, 900), (1920, 945)]
needs_host_chromium = pytest.mark.skipif(not HOST_CHROMIUM.exists(), reason="the host has no Chromium from Debian")


@pytest.fixture(scope="module")
def chromium(shared_desktop):
    return in_desktop(shared_desktop)


@pytest.fixture
def browser(chromium):
    chromium.complaints.clear()
    chromium.resize(1440, 900)
    yield chromium
    assert chromium.complaints == []


def upload(desktop, site):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.add(site, site.name)
    desktop.write("/tmp/site.tar", packed.getvalue())
    assert desktop.run("tar -xf /tmp/site.tar -C /tmp").returncode == 0
    return f"file:///tmp/{site.name}/index.html"
