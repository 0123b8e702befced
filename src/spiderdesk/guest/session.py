"""Brings up the desktop session: the user's home, the X server, two buses and the window manager."""

import os
import secrets
import shutil
import socket
import struct
from pathlib import Path

from spiderdesk.guest import files, processes
from spiderdesk.guest.users import USER, X_SERVER_USER
from spiderdesk.protocol import HOME

X_SERVER = "Xvfb"
FRAMEBUFFER = "/run/screen/Xvfb_screen0"

_RUNTIME = f"/run/user/{USER}"
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
_START_TIMEOUT = 60

_FOR_EVERYONE = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "DO_NOT_TRACK": "1",
    # After `import numpy`, a thread for each core would spin for 2 ** 28 cycles before it slept.
    "OPENBLAS_THREAD_TIMEOUT": "20",
}
_clean_environment = {**_FOR_EVERYONE, "PYTHONNOUSERSITE": "1"}
_user_environment = {
    **_FOR_EVERYONE,
    "HOME": HOME,
    "USER": "user",
    "LOGNAME": "user",
    "SHELL": "/bin/bash",
    "XDG_RUNTIME_DIR": _RUNTIME,
}
_SCREEN_ENVIRONMENT = {
    "DISPLAY": ":0",
    "XAUTHORITY": "/run/Xauthority",
    "XDG_SESSION_TYPE": "x11",
    "DBUS_SESSION_BUS_ADDRESS": f"unix:path={_RUNTIME}/bus",
    "AT_SPI_BUS_ADDRESS": f"unix:path={_RUNTIME}/accessibility",
    "ACCESSIBILITY_ENABLED": "1",
}


def environment_of(user: str, clean: bool = False) -> dict[str, str]:
    """The desktop's environment for `user`. Servers, and `clean` commands, get one that points at nothing of its."""
    return _user_environment if user == "user" and not clean else _clean_environment


def without_screen(environment: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in _SCREEN_ENVIRONMENT}


def set_environment(apps: list[str], for_the_user: dict[str, str], for_every_user: dict[str, str]) -> None:
    folders = [f"/opt/{app}" for app in apps]
    _clean_environment["PATH"] = ":".join([*(f"{folder}/bin" for folder in folders), _SYSTEM_PATH])
    _user_environment.update(
        PATH=_clean_environment["PATH"],
        DESKTOP_PATH=_clean_environment["PATH"],
        XDG_DATA_DIRS=":".join([*(f"{folder}/share" for folder in folders), "/usr/local/share:/usr/share"]),
        **for_the_user,
    )
    for each in (_clean_environment, _user_environment):
        each.update(for_every_user)


def make_home(apps: list[str]) -> None:
    _make_folder(_RUNTIME, USER, 0o700)
    _make_folder(HOME, USER, 0o755)
    with files.as_user():
        for skeleton in ["/etc/skel", *(f"/opt/{app}/home" for app in apps)]:
            if os.path.isdir(skeleton):
                shutil.copytree(skeleton, HOME, symlinks=True, dirs_exist_ok=True, copy_function=shutil.copy)


def start_window_manager() -> None:
    """After `start_x_server` and `make_home`."""
    buses = {"bus": "--session", "accessibility": "--config-file=/usr/share/defaults/at-spi2/accessibility.conf"}
    for name, configuration in buses.items():
        command = ["dbus-daemon", configuration, "--nofork", f"--address=unix:path={_RUNTIME}/{name}"]
        processes.launch(name, command, "user", _user_environment)
    for name in buses:
        processes.await_socket(name, socket.AF_UNIX, f"{_RUNTIME}/{name}", _START_TIMEOUT)
    processes.await_socket(X_SERVER, socket.AF_UNIX, "/tmp/.X11-unix/X0", _START_TIMEOUT)
    processes.launch("openbox", ["openbox"], "user", _user_environment)


def start_x_server(width: int, height: int) -> None:
    """It does not wait for the server."""
    _user_environment.update(_SCREEN_ENVIRONMENT)
    _make_folder("/tmp/.X11-unix", 0, 0o1777)
    _make_folder(os.path.dirname(FRAMEBUFFER), X_SERVER_USER, 0o700)
    # Without a cookie, every server's uid could read the screen and type on it.
    fields = (socket.gethostname().encode(), b"0", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    authority = Path(_user_environment["XAUTHORITY"])
    authority.write_bytes(struct.pack(">H", 256) + b"".join(struct.pack(">H", len(field)) + field for field in fields))
    authority.chmod(0o440)
    os.chown(authority, X_SERVER_USER, USER)
    screen = ["-screen", "0", f"{width}x{height}x24", "-dpi", "96", "-fbdir", os.path.dirname(FRAMEBUFFER)]
    # `-r` turns auto-repeat off: under load, a key's release can come late.
    options = ["-auth", str(authority), "-noreset", "-nolisten", "tcp", "-extension", "GLX", "-r", "-s", "0"]
    processes.launch(X_SERVER, ["Xvfb", ":0", *screen, *options], "xserver", _clean_environment)


def _make_folder(path: str, owner: int, mode: int) -> None:
    os.makedirs(path, exist_ok=True)
    os.chmod(path, mode)
    os.chown(path, owner, owner)
