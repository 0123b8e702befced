"""The layer with Debian's packages of Balsa, S-nail and Xfce's notifications, unpacked as Request Tracker's are."""

from pathlib import Path

from spiderdesk.apps.manuals import TOOLS
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe

ROOT = "/opt/mail-packages"

_PROGRAMS = "balsa balsa-data s-nail xfce4-notifyd"
_LIBRARIES = """
    libcanberra0 libcanberra-gtk3-0 libcompfaceg1 libgmime-3.0-0 libgpgme11 libgspell-1-2 libgtksourceview-4-0 libical3
    libldap-2.5-0 libnotify4 libsecret-1-0 libxapp1 libglib2.0-bin
"""
_STAND_IN = (Path(__file__).parent / "stand_in.c").read_bytes()
_UNPACK = f"""
    . /tmp/tools.sh
    unpack tcc
    UNPACKED={ROOT}
    unpack {_PROGRAMS}
    unpack $(apt-get $APT_ELSEWHERE -o Dir::Log=/tmp install --simulate --no-install-recommends \\
        {" ".join(_LIBRARIES.split())} | awk '$1 == "Inst" && $3 !~ /^\\[/ && $2 ~ /^lib/ {{print $2}}')
    cd {ROOT}
    mv usr/lib/*-linux-gnu lib
    mv usr/lib/libcompface* lib

    for name in $(grep -aoE 'webkit_[a-z_]+' usr/bin/balsa | sort -u); do
        grep -q "$name(" /tmp/webkit.c || echo "long $name() {{ return 0; }}" >> /tmp/webkit.c
    done
    /tmp/unpacked/usr/bin/tcc -shared -nostdlib -o lib/libwebkit2gtk-4.1.so.0 /tmp/webkit.c
    # Each text in the program is replaced by one of the same length. The first is the path of its pictures.
    patch() {{ perl -0777 -pi -e "s#$1#$2#g or die" usr/bin/balsa; }}
    patch /usr/share/balsa /opt/mail/.balsa
    patch 'gtk_tree_view_set_cursor(?!_)' spd_tree_view_set_cursor
    # A reply starts at the top, where what is typed would run into this line.
    patch 'On %s, %s wrote:' '\\nOn %s %s wrote:'
    # Without the shortcuts that are one letter, with which stray typing would delete mail.
    mkdir menus
    for menu in main-window message-window; do
        LD_LIBRARY_PATH=lib usr/bin/gresource extract usr/bin/balsa /org/desktop/Balsa/$menu.ui |
            perl -0777 -pe 's#<attribute name=.accel.>[a-z]</attribute>##g or die' > menus/$menu.ui
    done
    for program in usr/bin/balsa usr/bin/s-nail lib/xfce4/notifyd/xfce4-notifyd; do
        if LD_LIBRARY_PATH=lib ldd -r $program | grep -E 'not found|undefined'; then exit 1; fi
    done
    rm -rf etc usr/share/doc usr/share/man usr/share/help usr/share/locale usr/share/sounds
    chmod -R a+rX .
"""

RECIPE = Recipe("mail-packages", on=SYSTEM, files=TOOLS | {"/tmp/webkit.c": _STAND_IN}, script=_UNPACK)
