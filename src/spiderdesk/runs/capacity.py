"""How many episodes this machine can run at once."""

import contextlib
import os
import re
import threading
from collections import deque
from collections.abc import Iterator
from pathlib import Path

_SHARE_OF_MEMORY = 0.8
# A step costs about a core's second, and a model takes several to reply.
_THINKERS_A_CORE = 4
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def cores() -> int:
    return len(os.sched_getaffinity(0))


def memory_mb() -> int:
    """What desktops may take, of the memory that is available now. In a container, its limit counts too."""
    available = re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())
    assert available
    bounds = [int(available[1]) >> 10]
    for limit in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            bounds.append(int(Path(limit).read_text()) >> 20)
    return int(min(bounds) * _SHARE_OF_MEMORY)


def default_jobs(episode_mb: int, thinks: bool) -> int:
    """An agent that `thinks` leaves its desktop idle for most of the time."""
    return max(1, min(cores() * (_THINKERS_A_CORE if thinks else 1), memory_mb() // episode_mb))


class Budget:
    """Lends shares of an amount, first come first served. A share larger than the whole is lent alone."""

    def __init__(self, amount: int) -> None:
        self._whole = self._left = amount
        self._line: deque[object] = deque()
        self._changed = threading.Condition()

    @contextlib.contextmanager
    def share(self, amount: int = 1) -> Iterator[None]:
        amount, ticket = min(amount, self._whole), object()
        with self._changed:
            self._line.append(ticket)
            self._changed.wait_for(lambda: self._line[0] is ticket and amount <= self._left)
            self._line.popleft()
            self._left -= amount
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._left += amount
                self._changed.notify_all()
