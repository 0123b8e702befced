"""What solutions share at Snowflake's command line. `_project` has what set-ups and checks share."""

from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Step


def snow(purpose: str, sql: str) -> Step:
    return command(purpose, f'snow sql -q "{sql}"')
