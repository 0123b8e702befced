"""Meltano's driver: the company's project, its Dagster asset, and steps that change and run it."""

from spiderdesk.suite.meltano._orchestrated import ASSETS
from spiderdesk.suite.meltano._project import ENVIRONMENT, FOLDER, PLUGINS, PROJECT, RUN, SOURCE, Elt, settings
from spiderdesk.suite.meltano._steps import open_settings, sync

__all__ = [
    "ASSETS",
    "ENVIRONMENT",
    "FOLDER",
    "PLUGINS",
    "PROJECT",
    "RUN",
    "SOURCE",
    "Elt",
    "open_settings",
    "settings",
    "sync",
]
