"""pandas and openpyxl, for the tracks that have a shell."""

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import packages_layer
from spiderdesk.sandbox.recipe import Recipe

_SITE = b"""\
import os
import sys

# Last, so that an application's own versions come first. The servers' own users do without. Python actions are
# forks of a process that starts as root.
if os.geteuid() in (0, 1000):
    sys.path += [f"/opt/{name}-packages/lib/python3.11/site-packages" for name in ("pandas", "science")]
"""


class Pandas(App):
    """Several applications put a `python` of their own on the PATH, and some run the agent's code in it.

    They all share the system's standard library, so its `sitecustomize` reaches each, whatever the environment.
    """

    recipe = Recipe(
        "pandas", on=packages_layer("pandas", __file__), files={"/etc/python3.11/sitecustomize.py": _SITE}, system=True
    )
    memory_mb = 0

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "`python` has pandas and openpyxl."
