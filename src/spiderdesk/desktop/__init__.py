"""The host's handle on one sandbox, and all that an application's author imports. See docs/your-own-stack.md."""

from spiderdesk.desktop.app import App
from spiderdesk.desktop.connection import CommandResult
from spiderdesk.desktop.desktop import Desktop
from spiderdesk.desktop.layer import app_layer, system_layer
from spiderdesk.desktop.web_app import WebApp

__all__ = ["App", "CommandResult", "Desktop", "WebApp", "app_layer", "system_layer"]
