"""The applications that schedule or filter by date, with the guest's clock a year ahead."""

import time
from types import SimpleNamespace

import pytest

from spiderdesk import App, Episode
from spiderdesk.desktop import app_layer, system_layer
from spiderdesk.tasks import perform
from spiderdesk.tasks.suite import Suite

pytestmark = pytest.mark.slow

A_YEAR_ON = {
    "LD_PRELOAD": "/usr/lib/real-sleep.so /usr/lib/x86_64-linux-gnu/faketime/libfaketimeMT.so.1",
    "FAKETIME": "+365d",
    "FAKETIME_DONT_FAKE_MONOTONIC": "1",
    "FAKETIME_FORCE_MONOTONIC_FIX": "0",
}
# libfaketime 0.9.10 moves the monotonic deadline of Python's `time.sleep` too, which then fails with EINVAL.
REAL_SLEEP = """
gcc -shared -fPIC -o /usr/lib/real-sleep.so -x c - <<END
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *until, struct timespec *left) {
    return syscall(SYS_clock_nanosleep, clock, flags, until, left) ? errno : 0;
}
END
"""
FAKETIME = system_layer("faketime", ["libfaketime", "gcc", "libc6-dev"], REAL_SLEEP)


class Clock(App):
    recipe = app_layer("clock", __file__, "touch there", on=FAKETIME)


@pytest.mark.parametrize(
    "task_id", ["dagster/backfill-days", "dagster/weekday-schedule", "airflow/backfill-gap", "superset/smoothed-sales"]
)
def test_a_template_is_solved_a_year_on(task_id, monkeypatch):
    # Secrets are the variables that reach every user's programs, in a rerun too.
    monkeypatch.setattr("spiderdesk.episodes.episode.Secrets", lambda names: SimpleNamespace(values=A_YEAR_ON))
    task = Suite().load(task_id)
    task.apps = (*task.apps, Clock)
    with Episode(task) as episode:
        for user in ("user", "service"):
            assert int(episode.desktop.run("date +%s", user=user).stdout) > time.time() + 364 * 86_400
        assert not episode.check().passed
        perform(episode.desktop, task.steps(), task.turn_limit())
        assert [check for check in episode.finish().checks if not check.passed] == []
