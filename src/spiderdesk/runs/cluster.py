"""Runs episodes on a Ray cluster. Each comes back as an archive, so the nodes share no disk with the run folder."""

import contextlib
import os
import secrets
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spiderdesk import registry
from spiderdesk.errors import HostError, RunStopped, SpiderdeskError
from spiderdesk.runs import billing
from spiderdesk.runs.agent_maker import AgentMaker
from spiderdesk.runs.depot import Depot, lasting_queue
from spiderdesk.runs.documents import open_warehouse
from spiderdesk.runs.folder import EpisodeResult, RunFolder
from spiderdesk.runs.nodes import (
    MAX_SHIPPED_BYTES,
    Release,
    add_to_episode,
    archive_of,
    prepare_node,
    release_of,
    unpacked,
)
from spiderdesk.runs.runner import Bounds, Runner, refuse_overspending
from spiderdesk.runs.settings import EpisodeKey, Settings
from spiderdesk.runs.writing import open_for_writing
from spiderdesk.sandbox import runtime
from spiderdesk.tasks.suite import Suite

_NODE_LOSSES = 5
_CORES_A_THINKER = 0.25


@dataclass(frozen=True)
class _Order:
    """All that a node needs for any episode of a run."""

    settings: Settings
    suite: bytes
    """The user's own suite as an archive, or nothing for ours."""
    agent: bytes
    """Likewise the user's agent, if its module lies in the current folder."""
    index: Path | None
    warehouse: dict[str, Any] | None
    step_seconds: float
    runtime: str


@dataclass(frozen=True)
class _Delivery:
    receipt: str
    """The name under which this play's payments were reported."""
    tries: list[bytes]
    """Each try's folder as an archive, the last one last."""
    stopped: str = ""


class _Payments:
    """What the nodes report as they pay, since a node that is lost, or a run that is stopped, delivers nothing.

    Until its delivery comes, a play's payments are kept in the run folder, as a try that was cut short.
    """

    def __init__(self, run: RunFolder) -> None:
        self.queue = lasting_queue()
        self.spent = billing.spent(run).cost or 0
        self._run = run
        self._folders: dict[str, Path] = {}

    def collect(self) -> None:
        for receipt, key, usage in self.queue.get_nowait_batch(self.queue.size()):
            if receipt not in self._folders:
                self._folders[receipt] = self._run.spare_try_folder(key)
                self._folders[receipt].mkdir(parents=True)
            billing.record(self._folders[receipt], usage)
            self.spent += usage.cost or 0

    def settle(self, receipt: str) -> None:
        """The delivery has the same payments in its own tries."""
        self.collect()
        if folder := self._folders.pop(receipt, None):
            shutil.rmtree(folder)


class ClusterRunner:
    """Use it inside `nodes.connected`. Ray admits episodes to nodes by their cores and their applications' memory."""

    def __init__(
        self, run: RunFolder, settings: Settings, bounds: Bounds, keys: Sequence[EpisodeKey], index: Path | None = None
    ) -> None:
        """`settings` are the run's as the command made them, since only those know which options were given."""
        self.pending = list(keys)
        self._run, self._bounds = run, bounds
        suite = archive_of(Path(settings.suite), limit=MAX_SHIPPED_BYTES) if settings.suite else b""
        facts = (index, run.record.get("warehouse"), bounds.step_seconds, runtime.current().name)
        self._order = _Order(settings, suite, _agent_archive(settings.agent), *facts)

    def results(self, jobs: int | None) -> Iterator[EpisodeResult]:
        """With no `jobs`, as many at once as the cluster's cores admit."""
        import ray

        order, play = ray.put(self._order), ray.remote(max_retries=_NODE_LOSSES)(_play_on_node)
        share = _CORES_A_THINKER if self._run.settings.traits.thinks else 1
        suite, waiting, payments = Suite(self._run.settings.suite), deque(self.pending), _Payments(self._run)
        running: dict[Any, EpisodeKey] = {}
        depot, stopped = Depot(), ""
        while running or (waiting and not stopped):
            most = jobs or max(1, int(ray.cluster_resources().get("CPU", 0) / share))
            while waiting and not stopped and len(running) < most:
                try:
                    refuse_overspending(payments.spent, self._bounds.max_cost)
                except RunStopped as reason:
                    stopped = str(reason)
                    break
                key = waiting.popleft()
                task = suite.load(key.task, key.seed)
                needs = play.options(num_cpus=share, memory=task.expected_memory_mb() << 20)
                left = None if self._bounds.max_cost is None else self._bounds.max_cost - payments.spent
                release = release_of(task, self._run.settings.track, depot)
                running[needs.remote(order, key, release, left, payments.queue)] = key
            # The wait ends now and then, to notice payments, and nodes that have joined.
            ready = ray.wait(list(running), timeout=1)[0]
            payments.collect()
            for finished in ready:
                key = running.pop(finished)
                try:
                    delivery = ray.get(finished)
                except ray.exceptions.RayError as error:
                    self._run.fresh_episode_folder(key)
                    self._run.save(EpisodeResult(**key._asdict(), error=f"Ray: {str(error)[-1000:]}"))
                else:
                    stopped = stopped or delivery.stopped
                    payments.settle(delivery.receipt)
                    for archive in delivery.tries:
                        self._run.fresh_episode_folder(key)
                        add_to_episode(archive, self._run, key)
                    if not delivery.tries:
                        continue
                if result := self._run.result(key):
                    yield result
        depot.close()
        if stopped:
            raise RunStopped(stopped)


def _play_on_node(
    order: _Order, key: EpisodeKey, release: Release, cost_left: float | None, payments: Any
) -> _Delivery:
    receipt = secrets.token_hex(8)
    os.environ[runtime.VARIABLE] = order.runtime
    with tempfile.TemporaryDirectory(prefix="spiderdesk-") as scratch, _importable(order.agent, Path(scratch, "agent")):
        settings = order.settings
        if order.suite:
            settings = settings.model_copy(update={"suite": str(unpacked(order.suite, Path(scratch, "suite")))})
        with open_for_writing(Path(scratch, "run"), settings, {}) as run:
            stopped = ""
            try:
                make_agent = _prepared_node(order, settings, key, release)
                runner = Runner(run, make_agent, Bounds(cost_left, order.step_seconds), only=[key])
                runner.on_paid = lambda usage: payments.put((receipt, key, usage))
                list(runner.results(jobs=1))
            except SpiderdeskError as error:
                stopped = f"on node {os.uname().nodename}: {error}"
            folder = run.episode_folder(key)
            tries = [*sorted(folder.parent.glob(f"{folder.name}.try*")), *filter(Path.exists, [folder])]
            return _Delivery(receipt, [archive_of(each) for each in tries], stopped)


def _prepared_node(order: _Order, settings: Settings, key: EpisodeKey, release: Release) -> AgentMaker:
    prepare_node(Suite(settings.suite).load(key.task, key.seed), settings.track, release)
    warehouse = open_warehouse(order.index) if settings.needs_warehouse else None
    if warehouse and order.warehouse and warehouse.describe()["fingerprint"] != order.warehouse["fingerprint"]:
        raise HostError("its document index differs from this run's; copy the index to every node")
    return AgentMaker(settings, warehouse)


def _agent_archive(agent: str) -> bytes:
    if agent not in registry.AGENTS:
        top = agent.partition(":")[0].partition(".")[0]
        for path in filter(Path.exists, (Path(f"{top}.py"), Path(top))):
            return archive_of(path, base=Path(), limit=MAX_SHIPPED_BYTES)
    return b""


@contextlib.contextmanager
def _importable(archive: bytes, folder: Path) -> Iterator[None]:
    if not archive:
        yield
        return
    sys.path.insert(0, str(unpacked(archive, folder)))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        # A worker serves many episodes, and this copy of the package is about to be deleted.
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(folder)):
                del sys.modules[name]
