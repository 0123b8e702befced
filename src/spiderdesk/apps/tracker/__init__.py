"""Request Tracker: tickets, assets and articles."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spiderdesk.apps.reversible import sqlite_damage
from spiderdesk.apps.scripts import run_script
from spiderdesk.apps.tracker import packages
from spiderdesk.apps.tracker import state as desk_state
from spiderdesk.desktop import Desktop, WebApp
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.layer import app_layer
from spiderdesk.guards import Damage
from spiderdesk.observation import Observation

_PORT = 8070
ADDRESS = f"http://localhost:{_PORT}"
SERVER_USER = "tracker"
AGENT = "analyst"
"""Who is signed in. A set-up gives this user its rights."""
PRINT_STATE = "/opt/tracker/libexec/read"
PRINT_SEARCHES = f"/opt/tracker/libexec/searches {AGENT}"
"""Commands for evidence, to be run as `SERVER_USER`. Each script says what it prints."""
REQUESTS = "/opt/tracker/state/requests.log"
"""The method and address of each request to the server. Neither `apply` nor evidence makes any."""

_SERVER = ["/opt/tracker/libexec/perl", "/opt/tracker/etc/serve.pl", str(_PORT)]
_STORE = "/opt/tracker/state/rt.db"
_PASSWORD = "harbour-lantern-58"


class Call(NamedTuple):
    """A method of one of Request Tracker's records. The layer's libexec/apply says what an argument can be."""

    kind: str
    name: str | int | None
    method: str
    arguments: Mapping[str, object] | Sequence[object]
    user: str | None = None


_MAIL_SCRIPS = (1, 2, 3, 4, 5, 7, 8, 9, 10, 11, 12)
_FIRST_CALLS = [
    Call("User", None, "Create", {"Name": AGENT, "RealName": "Desk Analyst", "Privileged": 1}),
    # The REST API would take the superuser's well-known first password.
    Call("User", "root", "_Set", {"Field": "Password", "Value": "*NO-PASSWORD*"}),
    *(Call("Scrip", number, "SetDisabled", [1]) for number in _MAIL_SCRIPS),
]
# A copy of the database takes the visits, which leave their pages compiled.
_INSTALL = f"""
    mkdir -p state/session_data state/mason_data
    libexec/perl {packages.ROOT}/usr/sbin/rt-setup-database-5 --action init --skip-create
    echo '{json.dumps(_FIRST_CALLS)}' | libexec/apply
    cp state/rt.db /tmp
    libexec/apply < etc/calls-before-visits.json
    {" ".join(_SERVER)} &
    xargs -I PAGE curl -sSf --retry 30 --retry-connrefused --retry-delay 1 -o /dev/null \\
        http://127.0.0.1:{_PORT}/PAGE < etc/pages-to-visit.txt
    kill $! && wait
    cp /tmp/rt.db state
    : > {REQUESTS}
    find state/session_data -type f -delete
    chown -R {SERVER_USER}: state
    chmod 700 state
"""


class Tracker(WebApp):
    """The server has a Unix user of its own, so its state changes only through its pages and its REST interfaces."""

    recipe = app_layer("tracker", __file__, _INSTALL, on=packages.RECIPE)
    command, port, user = _SERVER, _PORT, SERVER_USER
    memory_mb = 750
    may_add = desk_state.MAY_ADD

    def is_ready(self, seen: Observation) -> object:
        return seen.find("link", "Logged in as*")

    def offer_to_shell(self, desktop: Desktop) -> str:
        """The password is not in ~/.netrc, from which `requests` would send it to every server of the guest."""
        apply(desktop, [Call("User", AGENT, "SetPassword", [_PASSWORD])])
        desktop.write("~/.rtrc", f"server {ADDRESS}\nuser {AGENT}\npasswd {_PASSWORD}\n")
        await_server(desktop)
        return (
            f"Request Tracker's REST API is under {ADDRESS}/REST/2.0 (as in /queues/all), and takes the user and "
            "password in ~/.rtrc as basic authentication. What it lacks can be posted to the forms of the pages at "
            f"{ADDRESS}, which need no password."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return desk_state.snapshot(Inspector(desktop).state(PRINT_STATE, SERVER_USER))

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return sqlite_damage(desktop, _STORE, SERVER_USER, desk_state.ways(state))


def await_server(desktop: Desktop) -> None:
    desktop.await_port("tracker", _PORT)


def apply(desktop: Desktop, calls: Iterable[Call]) -> None:
    """Make the calls in order, as a set-up does. It needs no server. A refusal raises GuestError."""
    script = json.dumps(list(calls), default=str)
    run_script(desktop, "/opt/tracker/libexec/apply", script, SERVER_USER, "Request Tracker refused a call")
