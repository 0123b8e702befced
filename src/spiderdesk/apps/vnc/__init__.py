"""The live screen, for a person: x11vnc in the guest, and noVNC's script for the person's own browser."""

import socket

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox import runtime, store
from spiderdesk.sandbox.recipe import Recipe

NAME = f"{__name__}:Vnc"

# noVNC's package is only unpacked, since installing it would bring a server that is not needed.
_UNPACK = """
    cd /tmp && apt-get update && apt-get -o APT::Sandbox::User=root download novnc && dpkg -x novnc_*.deb novnc
    mkdir /opt/vnc && cp -rL novnc/usr/share/novnc/core novnc/usr/share/novnc/vendor /opt/vnc
    rm -rf /var/lib/apt/lists/*
"""
# With -safer and -nocmds, no program on the screen can steer it.
_SERVER = "x11vnc -inetd -safer -nocmds -nopw -quiet -nosel -nobell -noxrecord -nonap -display :0 -auth /run/Xauthority"


class Vnc(App):
    recipe = Recipe("vnc", on=SYSTEM, system=True, packages=("x11vnc",), script=_UNPACK)
    memory_mb = 50


def connect(desktop: Desktop, view_only: bool) -> socket.socket:
    """A connection that speaks RFB. It is handed in over the guest's channel, so no port is opened."""
    options = ["-viewonly", "-nocursorshape"] if view_only else []
    return Inspector(desktop).attach([*_SERVER.split(), *options], "xserver")


def client_files() -> dict[str, bytes]:
    """noVNC's modules by path, from the built layer, which no guest can change."""
    files = store.read_files(runtime.current().ensure([Vnc.recipe])[-1], "opt/vnc")
    return {path: content for path, content in files.items() if path.endswith(".js")}
