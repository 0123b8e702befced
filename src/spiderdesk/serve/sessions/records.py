"""A server's run folders. A run has one set of settings, so that no report mixes tracks or screens."""

import itertools
import threading
from collections.abc import Callable
from pathlib import Path

from spiderdesk.runs.folder import FURTHER_RUN, RUN_FILE, RunFolder
from spiderdesk.runs.open_run import OpenRun
from spiderdesk.runs.writing import OtherRun
from spiderdesk.serve.sessions.offer import Order
from spiderdesk.serve.sessions.rollout import Place
from spiderdesk.tasks import Task

AGENT = "session"


class Records:
    """`out` gets the first episode's settings, and any others get `settings-2` and so on within it."""

    def __init__(self, out: Path, usual: Order, here: bool, log: Callable[[str], None]) -> None:
        self._out, self._here, self._log = out, here, log
        self._runs: dict[Order, OpenRun] = {}
        self._lock = threading.Lock()
        # Another command's run is refused now, and one of an earlier server is added to.
        if not ((out / RUN_FILE).exists() and RunFolder(out).settings.agent == AGENT):
            OpenRun(out, AGENT, usual.spec, usual.view, here).begin()

    def reserve(self, order: Order, task: Task) -> Place:
        alike = Order(order.spec.changed(task="", seed=0), order.view)
        further = (self._out / FURTHER_RUN.format(number) for number in itertools.count(2))
        folders = itertools.chain([self._out], further)
        with self._lock:
            while True:
                try:
                    if alike not in self._runs:
                        self._runs[alike] = OpenRun(folder := next(folders), AGENT, order.spec, order.view, self._here)
                        if folder != self._out:
                            self._log(f"episodes with the settings of this {task.id} are recorded in {folder}")
                    return self._runs[alike].reserve(task)
                except OtherRun:
                    self._runs.pop(alike, None)
