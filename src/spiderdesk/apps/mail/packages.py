"""The layer with Debian's packages of Balsa, S-nail and Xfce's notifications, unpacked as Request Tracker's are."""

from spiderdesk.apps.manuals import TOOLS
from spiderdesk.desktop.system import SYSTEM
from spiderdesk.sandbox.recipe import Recipe

ROOT = "/opt/mail-packages"

_PROGRAMS = "balsa balsa-data s-nail xfce4-notifyd"
_LIBRARIES = """
    libcanberra0 libcanberra-gtk3-0 libcompfaceg1 libgmime-3.0-0 libgpgme11 libgspell-1-2 libgtksourceview-4-0 libical3
    libldap-2.5-0 libnotify4 libsecret-1-0 libxapp1 libglib2.0-bin
"""
# Balsa waits for WebKit's processes as it starts, and uses them for HTML parts alone. It gets this library instead.
_NO_WEBKIT = b"""
void *g_object_new(unsigned long type, const char *none, ...), *gtk_label_new(const char *text);
unsigned long g_object_get_type(void);
void *webkit_web_context_new_with_website_data_manager() { return g_object_new(g_object_get_type(), 0); }
void *webkit_web_view_new_with_context() { return gtk_label_new("HTML is not shown here. Save this part to read it."); }
"""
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
    # The path of its pictures is compiled in, so the new one has the same length.
    sed -i 's#/usr/share/balsa#/opt/mail/.balsa#g' usr/bin/balsa
    for program in usr/bin/balsa usr/bin/s-nail lib/xfce4/notifyd/xfce4-notifyd; do
        if LD_LIBRARY_PATH=lib ldd -r $program | grep -E 'not found|undefined'; then exit 1; fi
    done
    rm -rf etc usr/share/doc usr/share/man usr/share/help usr/share/locale usr/share/sounds
    chmod -R a+rX .
"""

RECIPE = Recipe("mail-packages", on=SYSTEM, files=TOOLS | {"/tmp/webkit.c": _NO_WEBKIT}, script=_UNPACK)
