"""A desktop's memory, and whether the host's grows from one episode to the next."""

import contextlib
import gc
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from spiderdesk.bench.figures import Figure
from spiderdesk.bench.scenes import CALC
from spiderdesk.desktop import Desktop
from spiderdesk.runs import capacity
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.runner import Bounds, Runner
from spiderdesk.runs.settings import make_settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.tasks.suite import Suite

_EPISODES_A_SAMPLE = 25
_TASK = "terminal/failed-requests"
_FLAT_SHARE = 0.1


def measure(samples: int) -> Iterator[Figure]:
    with Desktop() as desktop:
        desktop.observe()
        yield _under("Memory (PSS), an idle desktop", guests_mb(), 100)
        CALC.open(desktop)
        yield _under("Memory (PSS), a desktop with Calc", guests_mb(), 350)
    yield _host_growth(samples * _EPISODES_A_SAMPLE)


def guests_mb() -> float:
    """The proportional set size of all of this process's descendants, runc included."""
    return sum(kilobytes(each, "Pss") for each in descendants(os.getpid())) / 1024


def descendants(pid: int) -> list[int]:
    family = [pid]
    for member in family:
        for listing in Path(f"/proc/{member}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                family += map(int, listing.read_text().split())
    return family[1:]


def kilobytes(pid: int | str, field: str) -> int:
    """A process that has ended has none."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        if found := re.search(rf"^{field}:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE):
            return int(found[1])
    return 0


def _under(name: str, megabytes: float, most: int) -> Figure:
    return Figure(name, "", "", f"{megabytes:.0f} MB", f"under {most} MB", 0 < megabytes < most)


def _host_growth(episodes: int) -> Figure:
    """From the end of the first fifth, when the caches are full, to the end. Each is the least of ten readings."""
    settings = make_settings(agent="noop", tasks={_TASK: Suite().load(_TASK).version}, seeds=tuple(range(episodes)))
    sizes = []
    with (
        tempfile.TemporaryDirectory(prefix="spiderdesk-") as folder,
        open_for_writing(Path(folder), settings, {}) as run,
    ):
        for _ in Runner(run, AgentMaker(settings), Bounds()).results(capacity.cores()):
            gc.collect()
            sizes.append(kilobytes("self", "Rss") / 1024)
    early, late = min(sizes[episodes // 5 :][:10]), min(sizes[-10:])
    return growth(f"The host's memory over {episodes} episodes", early, late, episodes // 5)


def growth(name: str, early: float, late: float, episodes_before: int) -> Figure:
    readings = f"{late:.0f} MB at the end", f"{early:.0f} MB after {episodes_before}"
    return Figure(name, *readings, f"{late / early - 1:+.1%}", "flat: under +10%", late / early - 1 < _FLAT_SHARE)
