"""Two of Airbyte's connectors, and PyAirbyte to run them. Airbyte's platform needs Docker."""

from typing import ClassVar

from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer, environments_layer

PYTHON = "/opt/airbyte/bin/python"

_INSTALL = """
    for connector in source-faker source-file; do ln -s /opt/airbyte-packages/$connector/bin/$connector bin; done
"""


class Airbyte(App):
    """Its `python`, with PyAirbyte, is the one on the PATH."""

    recipe = app_layer("airbyte", __file__, _INSTALL, on=environments_layer("airbyte", __file__))
    memory_mb = 600
    environment: ClassVar = {"AIRBYTE_OFFLINE_MODE": "1", "NO_LIVE_PROGRESS": "1"}

    def offer_to_shell(self, desktop: Desktop) -> str:
        return "`python` has PyAirbyte, and the connectors `source-faker` and `source-file` are on the PATH."
