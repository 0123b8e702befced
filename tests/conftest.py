import signal

import pytest
from hypothesis import HealthCheck, settings

import spiderdesk

settings.register_profile(
    "steady", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("steady")

# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def desktop():
    with spiderdesk.Desktop() as fresh:
        yield fresh


@pytest.fixture(scope="module")
def shared_desktop():
    with spiderdesk.Desktop() as shared:
        yield shared
