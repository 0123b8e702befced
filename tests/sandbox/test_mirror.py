"""Builds fetch Debian's packages from a mirror or a snapshot that is named, and keep no trace of it."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spiderdesk.desktop.system import DEBIAN, SYSTEM
from spiderdesk.errors import HostError, UsageError
from spiderdesk.sandbox import build_inputs, store
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.sandbox.runtime import Runc

VARIABLE = "SPIDERDESK_DEBIAN_MIRROR"


@contextlib.contextmanager
def mirror(places):
    """It notes each path. One that starts with a folder of `places` is sent on to that folder's address."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            _, top, rest = self.path.split("/", 2)
            self.send_response(302 if top in places else 404)
            self.send_header("Location", f"{places.get(top)}/{rest}")
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.parametrize(
    ("named", "security", "expired"),
    [
        ("https://debian.example/debian/", "https://debian.example/debian-security", False),
        (
            "http://a.example/archive/debian/20260101T000000Z",
            "http://a.example/archive/debian-security/20260101T000000Z",
            True,
        ),
        (" http://a.example/main  http://b.example/fixes\n", "http://b.example/fixes", False),
    ],
)
def test_the_security_archive_is_found_and_only_a_snapshot_may_have_expired(monkeypatch, named, security, expired):
    monkeypatch.setenv(VARIABLE, named)
    sources = build_inputs.bootstrap_settings()["SOURCES"]
    assert sources.endswith(f"] {security} bookworm-security main\n")
    assert (sources.count("check-valid-until=no"), sources.count("signed-by=")) == (3 * expired, 3)


@pytest.mark.parametrize("named", ["a.example/debian", "http://debian/other", "http://a/x http://b/x http://c/x"])
def test_what_names_no_two_archives_is_refused(monkeypatch, named):
    monkeypatch.setenv(VARIABLE, named)
    with pytest.raises(UsageError, match=VARIABLE):
        build_inputs.bootstrap_settings()


def test_a_build_asks_the_mirror_and_nothing_else(monkeypatch):
    Runc().ensure([SYSTEM])
    with mirror({}) as (address, asked):
        monkeypatch.setenv(VARIABLE, f"http://{address}/debian")
        with pytest.raises(HostError, match="does not have a Release file") as failure:
            Runc().ensure([Recipe("test-mirror", SYSTEM, system=True, packages=("jq",))])
    assert {"/debian/dists/bookworm/InRelease", "/debian-security/dists/bookworm-security/InRelease"} < set(asked)
    assert all(address in line for line in str(failure.value).splitlines() if "://" in line)


@pytest.mark.slow
def test_debian_and_its_packages_come_through_the_mirror(monkeypatch, tmp_path):
    usual = store.read_files(Runc().ensure([DEBIAN])[0], "etc/apt")["sources.list"]
    main, _, security = (line.split()[-3] for line in usual.decode().splitlines())
    with mirror({"debian": main, "debian-security": security}) as (address, asked):
        monkeypatch.setenv(VARIABLE, f"http://name:hidden-word@{address}/debian")
        monkeypatch.setenv("SPIDERDESK_CACHE", str(tmp_path))
        stack = Runc().ensure([Recipe("more", DEBIAN, system=True, packages=("tree",))])
    assert all(any(f"/{package}_" in path for path in asked) for package in ("dpkg", "tree"))
    assert store.read_files(stack[0], "etc/apt")["sources.list"] == usual
    kept = {
        name: data for each in stack for top in ("etc", "var") for name, data in store.read_files(each, top).items()
    }
    assert [name for name, data in kept.items() if address in name or b"hidden-word" in data] == []
    store.remove(tmp_path)
