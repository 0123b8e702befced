"""Meltano, with taps and targets installed beside it, since its Hub is online only."""

from typing import ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer

_INSTALL = """
    mkdir -p bin
    cd /opt/meltano-packages
    for program in meltano/bin/meltano */bin/tap-* */bin/target-*; do ln -s "$PWD/$program" /opt/meltano/bin; done
"""


class Meltano(App):
    recipe = app_layer("meltano", __file__, _INSTALL, on=environments_layer("meltano", __file__))
    memory_mb = 300
    scratch = ("~/**/.meltano",)
    may_add = tuple(f"~/**/meltano.yml/{key}" for key in ("plugins/*", "plugins/*/*", "jobs", "jobs/*"))
    """A plugin or a job does nothing until it is run, as a loader that inherits from another."""
    environment: ClassVar = {"MELTANO_SEND_ANONYMOUS_USAGE_STATS": "false"}

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "The command `meltano` is installed, with tap-postgres, target-postgres and target-csv."
