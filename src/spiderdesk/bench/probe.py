"""Measures whichever spiderdesk Python imports, so it uses only what every release offers.

probe.py reset TASK SEED, probe.py memory TASK COUNT or probe.py episodes JOBS TASK... prints a figure's parts as JSON.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import spiderdesk
from spiderdesk.tasks.suite import Suite

Parts = dict[str, float]

# Work that an application puts off until after the first observation is still part of its reset.
_AFTERWARDS_SECONDS = 3
# By a process's command line. Whatever else runs in a guest is the application's.
_KINDS = {
    "page": r"chromium.*--type=renderer",
    "browser": r"^\S*chrom",
    "desktop": r"spiderdesk\.guest|^(runc|Xvfb|openbox|xfce4-panel|dbus-daemon|\S*(registryd|xfconfd))\b",
}


def _read(path: str) -> str:
    """A process may end at any time."""
    with contextlib.suppress(OSError):
        return Path(path).read_text(errors="replace")
    return ""


def _processes(parent: int) -> Iterator[tuple[int, str]]:
    """All below it, each with its kind."""
    for listing in Path(f"/proc/{parent}/task").glob("*/children"):
        for pid in map(int, _read(str(listing)).split()):
            command = _read(f"/proc/{pid}/cmdline").replace("\0", " ")
            yield pid, next((kind for kind, sign in _KINDS.items() if re.search(sign, command)), "application")
            yield from _processes(pid)


def _seconds() -> Parts:
    """Processor time so far. The commands that a guest has run to their end count for its application."""
    parts = defaultdict[str, float](float)
    for pid, kind in [(os.getpid(), "host"), *_processes(os.getpid())]:
        ticks = [int(each) for each in _read(f"/proc/{pid}/stat").rpartition(") ")[2].split()[11:15]]
        parts[kind] += sum(ticks[:2]) / os.sysconf("SC_CLK_TCK")
        parts["application" if kind == "desktop" else kind] += sum(ticks[2:]) / os.sysconf("SC_CLK_TCK")
    return parts


def _megabytes() -> Parts:
    """The machine's, less the cached files of the layers, which desktops share."""

    def listed(path: str, names: str) -> float:
        return sum(map(int, re.findall(rf"^(?:{names}): +(\d+)", _read(path), re.MULTILINE))) / 1024

    parts = defaultdict[str, float](float)
    for pid, kind in _processes(os.getpid()):
        parts[kind] += listed(f"/proc/{pid}/smaps_rollup", "Pss_Anon|Pss_Shmem")
    whole = listed("/proc/meminfo", "AnonPages|Shmem|PageTables|KernelStack")
    return parts | {"files, host and kernel": whole - sum(parts.values())}


def _observed(task: str, seed: int) -> "spiderdesk.Episode":
    episode = spiderdesk.Episode(task, seed=seed)
    episode.observe()
    return episode


def reset(task: str, seed: str) -> Parts:
    """Imports on the host are paid once for many episodes, so they come first."""
    _observed("terminal/failed-requests", 0).close()
    Suite().load(task, int(seed) + 1)
    before = _seconds()
    with _observed(task, int(seed)):
        time.sleep(_AFTERWARDS_SECONDS)
        return {kind: used - before.get(kind, 0) for kind, used in _seconds().items()}


def memory(task: str, count: str) -> Parts:
    """For each desktop after the first."""
    with contextlib.ExitStack() as started:
        sizes = []
        for seeds in (range(1), range(1, int(count))):
            for seed in seeds:
                started.enter_context(_observed(task, seed))
            time.sleep(_AFTERWARDS_SECONDS)
            sizes.append(_megabytes())
        return {kind: (size - sizes[0].get(kind, 0)) / (int(count) - 1) for kind, size in sizes[1].items()}


def episodes(jobs: str, *tasks: str) -> Parts:
    """For each hour of a whole run of the reference solutions, by how they ended."""
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as out:
        command, started = [sys.executable, "-m", "spiderdesk"], time.perf_counter()
        subprocess.run([*command, "run", *tasks, "--agent", "reference", "--jobs", jobs, "--out", out], stdout=2)
        hours = (time.perf_counter() - started) / 3600
        report = subprocess.run([*command, "report", out, "--json"], capture_output=True, check=True)
    parts = defaultdict[str, float](float)
    for episode in json.loads(report.stdout)["episodes"]:
        parts[episode["status"]] += 1 / hours
    return parts


if __name__ == "__main__":
    measures: dict[str, Callable[..., Parts]] = {each.__name__: each for each in (reset, memory, episodes)}
    print(json.dumps(measures[sys.argv[1]](*sys.argv[2:])))
