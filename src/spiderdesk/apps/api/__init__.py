"""A JSON API inside the guest, which stands for an outside service. A task's set-up gives it its pages."""

import json
import zlib
from base64 import b64encode
from collections.abc import Mapping

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError

PORT = 8700
ADDRESS = f"http://localhost:{PORT}"
SERVER_USER = "service"
PRINT_REQUESTS = "jq --slurp . /opt/api/state/requests.jsonl"
"""A command for evidence, to be run as `SERVER_USER`. It prints a list of each request's `path` and `status`."""

_INSTALL = f"""
    install -d -o {SERVER_USER} -m 700 state
    install -o {SERVER_USER} -m 600 /dev/null state/requests.jsonl
"""
_STORE = (
    "import base64, sys, zlib; data = zlib.decompress(base64.b64decode(''.join(sys.argv[1:])));"
    "open('/opt/api/state/site.json', 'wb').write(data)"
)
_ARGUMENT_CHARACTERS = 100_000


class Api(App):
    """Only the server's own user can read its pages and its log, so the agent gets them by asking."""

    recipe = app_layer("api", __file__, _INSTALL)
    memory_mb = 15

    def offer_to_shell(self, desktop: Desktop) -> str:
        return f"The outside service's API is at {ADDRESS}."


def serve(desktop: Desktop, pages: Mapping[str, object], *, token: str = "") -> None:
    """Answer GET with these JSON values, by path and query, such as `/rates?page=2`. Other addresses get 404.

    With a `token`, a request needs `Authorization: Bearer TOKEN`. Dates become ISO text. This works in a `Rerun`'s
    `set_up` too, and a second call replaces the pages. They may take about 1 MB, compressed.
    """
    site = json.dumps({"pages": pages, "token": token}, default=str).encode()
    packed = b64encode(zlib.compress(site)).decode()
    pieces = [packed[start : start + _ARGUMENT_CHARACTERS] for start in range(0, len(packed), _ARGUMENT_CHARACTERS)]
    first = desktop.run(["test", "-e", "/opt/api/state/site.json"], user=SERVER_USER).returncode
    if (stored := desktop.run(["/usr/bin/python3", "-I", "-c", _STORE, *pieces], user=SERVER_USER)).returncode:
        raise GuestError(f"the API did not take its pages: {stored.stderr[-400:]}")
    if first:
        desktop.launch("api", ["/opt/api/bin/serve-api", str(PORT)], user=SERVER_USER)
        desktop.await_port("api", PORT)
