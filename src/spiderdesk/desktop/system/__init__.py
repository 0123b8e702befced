"""The layers that every desktop stands on, lowest first. Those that change often come last and are small."""

from pathlib import Path

from spiderdesk.sandbox.recipe import Recipe, files_under

_HERE = Path(__file__).parent

DEBIAN = Recipe("debian", on=None, system=True)

_PACKAGES = """
    xvfb xauth xkb-data x11-utils openbox xclip xdg-utils dbus-daemon dbus-bin dbus-session-bus-common
    dbus-x11 at-spi2-core xfce4-panel xfconf dconf-cli dconf-gsettings-backend shared-mime-info desktop-file-utils
    gnome-terminal thunar mousepad chromium libreoffice-calc libreoffice-gtk3 libreoffice-style-colibre
    adwaita-icon-theme elementary-xfce-icon-theme librsvg2-common
    fonts-dejavu-core fonts-liberation2 fonts-crosextra-carlito fonts-open-sans fonts-wqy-microhei
    fonts-noto-color-emoji
    python3 python3-venv python-is-python3 python3-pil python3-xlib python3-pyperclip
    bash-completion bc bsdextrautils bzip2 ca-certificates curl file gawk git jq less nano procps sqlite3 tree tzdata
    unzip vim-tiny xz-utils zip
"""

_DESKTOP = Recipe("desktop", on=DEBIAN, system=True, packages=tuple(_PACKAGES.split()))

SYSTEM = Recipe(
    "system",
    on=_DESKTOP,
    system=True,
    files={"/tmp/requirements.txt": (_HERE / "requirements.txt").read_bytes()},
    script="""
        useradd --uid 1000 --user-group --no-create-home --shell /bin/bash user
        useradd --uid 900 --user-group --no-create-home --shell /usr/sbin/nologin xserver
        useradd --uid 901 --user-group --no-create-home --shell /usr/sbin/nologin observer
        useradd --uid 902 --user-group --no-create-home --shell /usr/sbin/nologin postgres
        useradd --uid 903 --user-group --no-create-home --shell /usr/sbin/nologin mysql
        useradd --uid 904 --user-group --no-create-home --shell /usr/sbin/nologin superset
        useradd --uid 905 --user-group --no-create-home --shell /usr/sbin/nologin service
        useradd --uid 906 --user-group --no-create-home --shell /usr/sbin/nologin snowflake
        useradd --uid 907 --user-group --no-create-home --shell /usr/sbin/nologin bigquery
        useradd --uid 908 --user-group --no-create-home --shell /usr/sbin/nologin tracker
        rm -rf /etc/chromium/policies && ln -s /opt/chromium/policies /etc/chromium/policies
        fc-cache --system-only --force
        python3 -m venv --system-site-packages /opt/python
        /opt/python/bin/pip install --no-cache-dir --no-deps --require-hashes -r /tmp/requirements.txt
        ln -s /opt/python/bin/uv /usr/local/bin/uv
    """,
)
"""What an application's layer is built on: Debian with the desktop's packages, Python 3.11 and uv."""

_PACKAGE = _HERE.parent.parent
_INSTALLED = "/opt/python/lib/python3.11/site-packages/spiderdesk"

GUEST = Recipe(
    "guest",
    on=SYSTEM,
    system=True,
    files={
        f"{_INSTALLED}/__init__.py": b"",
        **files_under(_PACKAGE / "guest", f"{_INSTALLED}/guest"),
        **files_under(_PACKAGE / "protocol", f"{_INSTALLED}/protocol"),
    },
    script=f"/opt/python/bin/python -m compileall -q {_INSTALLED}",
)
"""All of spiderdesk that enters a sandbox. No application is built on it, so a change here rebuilds nothing else."""

INIT_COMMAND = ("/opt/python/bin/python", "-I", "-m", "spiderdesk.guest.init")
RELAY_COMMAND = ("/opt/python/bin/python", "-I", "-m", "spiderdesk.guest.stdio")
