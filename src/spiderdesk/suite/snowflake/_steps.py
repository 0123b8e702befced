"""The steps of a solution at Snowflake's command line."""

from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Step


def snow(purpose: str, sql: str) -> Step:
    return command(purpose, f'snow sql -q "{sql}"')
