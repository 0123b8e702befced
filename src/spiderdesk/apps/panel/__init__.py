"""The desktop itself: its look, its window manager's settings, and the panel."""

from typing import ClassVar
from xml.sax.saxutils import quoteattr

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer
from spiderdesk.sandbox.recipe import stacked

_PANEL_SETTINGS = "~/.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"
# At their usual height, the controls of Calc's Text Import and other dialogs push OK off a short screen.
_SHORT_SCREEN = 900
_COMPACT_DIALOGS = """
    dialog button, dialog entry, dialog spinbutton { min-height: 20px; padding-top: 0; padding-bottom: 0; }
    dialog notebook tab { min-height: 20px; padding-top: 1px; padding-bottom: 1px; }
"""
_MAKE_HOME = """
    mkdir -p home/Desktop home/Documents home/Downloads home/.config/dconf
    dconf compile home/.config/dconf/user dconf.d
"""


class Panel(App):
    """The panel is Xfce's because its buttons are in the accessibility tree. It has no clock, which would repaint."""

    recipe = app_layer("panel", __file__, _MAKE_HOME)
    environment: ClassVar = {
        "XCURSOR_THEME": "Adwaita",
        "XCURSOR_SIZE": "24",
        "GIO_USE_VFS": "local",
        "GTK_OVERLAY_SCROLLING": "0",
        # GTK then draws in its own memory. The X server would keep several copies of each window.
        "GDK_RENDERING": "image",
    }

    def start_on_screen(self, desktop: Desktop) -> None:
        if desktop.screen.height < _SHORT_SCREEN:
            desktop.write("~/.config/gtk-3.0/gtk.css", _COMPACT_DIALOGS)
        launchers = []
        for name in desktop.on_panel:
            entry = f"/opt/{name}/share/applications/{name}.desktop"
            layers = reversed(stacked([desktop.apps[name].recipe]))
            if content := next((layer.files[entry] for layer in layers if entry in layer.files), None):
                launchers.append(f"{name}.desktop")
                desktop.write(f"~/.config/xfce4/panel/launcher-{len(launchers)}/{name}.desktop", content)
        desktop.write(_PANEL_SETTINGS, _panel_settings(launchers))
        desktop.launch("wallpaper", ["/opt/panel/bin/paint-wallpaper"])
        desktop.launch("panel", ["xfce4-panel", "--disable-wm-check", "--sm-client-disable"])
        # Until the panel has claimed its strip of the screen, a window would open over it and then move.
        desktop.run(["/opt/panel/bin/await-panel", str(desktop.screen.height)])


def _panel_settings(launchers: list[str]) -> str:
    plugins = [
        *(
            (
                "launcher",
                f'<property name="items" type="array"><value type="string" value={quoteattr(entry)}/></property>',
            )
            for entry in launchers
        ),
        ("separator", ""),
        (
            "tasklist",
            _setting("grouping", "bool", "false")
            + _setting("show-handle", "bool", "false")
            + _setting("flat-buttons", "bool", "true"),
        ),
    ]
    ids = "".join(f'<value type="int" value="{number}"/>' for number in range(1, len(plugins) + 1))
    definitions = "".join(
        f'<property name="plugin-{number}" type="string" value="{kind}">{settings}</property>'
        for number, (kind, settings) in enumerate(plugins, 1)
    )
    return f"""<channel name="xfce4-panel" version="1.0">
        {_setting("configver", "int", "2")}
        <property name="panels" type="array">
            <value type="int" value="1"/>
            {_setting("dark-mode", "bool", "true")}
            <property name="panel-1" type="empty">
                {_setting("position", "string", "p=8;x=0;y=0")} {_setting("position-locked", "bool", "true")}
                {_setting("length", "uint", "100")} {_setting("size", "uint", "39")}
                {_setting("icon-size", "uint", "32")}
                <property name="plugin-ids" type="array">{ids}</property>
            </property>
        </property>
        <property name="plugins" type="empty">{definitions}</property>
    </channel>"""


def _setting(name: str, kind: str, value: str) -> str:
    return f'<property name="{name}" type="{kind}" value="{value}"/>'
