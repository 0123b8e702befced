"""Measures whichever spiderdesk Python imports, and prints one number. It uses only what every release offers.

probe.py reset TASK SEED, probe.py memory TASK COUNT or probe.py episodes JOBS TASK...
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import spiderdesk
from spiderdesk.tasks.suite import Suite

# Work that an application puts off until after the first observation is still part of its reset.
_AFTERWARDS_SECONDS = 3
_MEMORY = ("AnonPages", "Shmem", "PageTables", "KernelStack")


def _seconds_of(pid: int) -> float:
    """The processor time of a process and of all below it, whether they have ended or not."""
    with contextlib.suppress(OSError):
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:15]
        children = [child for each in Path(f"/proc/{pid}/task").glob("*/children") for child in _words_of(each)]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(_seconds_of(int(child)) for child in children)
    return 0


def _words_of(path: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return path.read_text().split()
    return []


def _machine_mb() -> float:
    """Less the cached files of the layers, which desktops share. The files that they write are in memory too."""
    listed = dict(re.findall(r"(\w+): +(\d+)", Path("/proc/meminfo").read_text()))
    return sum(int(listed[name]) for name in _MEMORY) / 1024


def _observed(task: str, seed: int) -> "spiderdesk.Episode":
    episode = spiderdesk.Episode(task, seed=seed)
    episode.observe()
    return episode


def reset(task: str, seed: str) -> float:
    """Processor seconds. Imports on the host are paid once for many episodes, so they come first."""
    _observed("terminal/failed-requests", 0).close()
    Suite().load(task, int(seed) + 1)
    started = _seconds_of(os.getpid())
    with _observed(task, int(seed)):
        time.sleep(_AFTERWARDS_SECONDS)
        return _seconds_of(os.getpid()) - started


def memory(task: str, count: str) -> float:
    """Megabytes for each desktop after the first."""
    with contextlib.ExitStack() as episodes:
        sizes = []
        for seeds in (range(1), range(1, int(count))):
            for seed in seeds:
                episodes.enter_context(_observed(task, seed))
            time.sleep(_AFTERWARDS_SECONDS)
            sizes.append(_machine_mb())
        return (sizes[1] - sizes[0]) / (int(count) - 1)


def episodes(jobs: str, *tasks: str) -> float:
    """Passed episodes an hour, over a whole run of the reference solutions."""
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as out:
        command, started = [sys.executable, "-m", "spiderdesk"], time.perf_counter()
        subprocess.run([*command, "run", *tasks, "--agent", "reference", "--jobs", jobs, "--out", out], stdout=2)
        hours = (time.perf_counter() - started) / 3600
        report = subprocess.run([*command, "report", out, "--json"], capture_output=True, check=True)
        return sum(each["status"] == "passed" for each in json.loads(report.stdout)["episodes"]) / hours


if __name__ == "__main__":
    measures: dict[str, Callable[..., float]] = {each.__name__: each for each in (reset, memory, episodes)}
    print(measures[sys.argv[1]](*sys.argv[2:]))
