"""The steps of a solution in Meltano's project."""

from spiderdesk.suite import editor
from spiderdesk.suite.meltano._project import PROJECT, RUN
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Step


def open_settings() -> Step:
    return editor.open_file(f"{PROJECT}/meltano.yml")


def sync() -> Step:
    return command("With meltano run, sync from tap-postgres to target-postgres", RUN)
