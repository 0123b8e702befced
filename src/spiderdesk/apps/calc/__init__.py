"""LibreOffice Calc."""

import glob
import posixpath
from typing import ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer
from spiderdesk.observation import Observation

_OFFICE = "file:///opt/calc/office"
_INSTALL = f"""
    # A closed drop-down list paints its choice, and no accessible object has it. So LibreOffice gets a folder of links
    # to its own files, but for one, which now ties the list's button to the list.
    folder=.
    for next in share config soffice.cfg vcl ui combobox.ui; do
        mkdir office/$folder -p && ln -s /usr/lib/libreoffice/$folder/* office/$folder && rm office/$folder/$next
        folder=$folder/$next
    done
    rm office/presets && cp -rL /usr/lib/libreoffice/presets office  # A new profile is not made from a link.
    relation='<accessibility><relation type="controller-for" target="treeview"/></accessibility>'
    sed "s|<object class=.GtkToggleButton. id=.button.>|&$relation|" /usr/lib/libreoffice/$folder > office/$folder
    grep -q controller-for office/$folder
    # A first start makes the profile and then restarts, which would more than double every later one.
    HOME=/opt/calc/home BRAND_BASE_DIR={_OFFICE} soffice --headless --norestore --terminate_after_init
    rm -rf home/.cache
"""


class Calc(App):
    recipe = app_layer("calc", __file__, _INSTALL)
    opens = ("*.xlsx", "*.xlsm", "*.xls", "*.ods", "*.csv", "*.tsv")
    memory_mb = 300
    # It picks GTK by itself. With SAL_USE_VCLPLUGIN set to that, even --headless would need a screen.
    environment: ClassVar = {"SAL_DISABLE_OPENCL": "1", "BRAND_BASE_DIR": _OFFICE}

    def open(self, desktop: Desktop, target: str) -> None:
        """A CSV file stops at the Text Import dialog, as it does for a person."""
        name = glob.escape(posixpath.basename(target))

        def ready(seen: Observation) -> object:
            return seen.find("table-cell", window=f"{name}*") or seen.find(name="OK", window=f"Text Import*{name}*")

        desktop.launch("calc", ["calc", target])
        desktop.wait_for(f"Calc to show {target}", ready)

    def offer_to_shell(self, desktop: Desktop) -> str:
        # Every desktop has Calc, and most tasks have no use for it.
        if not any(each.app == "calc" for each in desktop.opened):
            return ""
        return (
            "LibreOffice Calc runs without a window as `soffice --headless`, and has Basic for macros. With "
            "`--convert-to xlsx --outdir FOLDER FILE` it saves a copy that stores the values of the formulas, which a "
            "finished workbook needs and openpyxl leaves out."
        )
