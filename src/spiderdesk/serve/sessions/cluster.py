"""A server's desktops on a Ray cluster: an actor for each episode. A lost node takes only its own with it."""

import contextlib
import os
import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spiderdesk.client.wire import Json
from spiderdesk.episodes.pool import warmed
from spiderdesk.errors import GuestLost, SpiderdeskError, UsageError, account_of
from spiderdesk.runs import nodes
from spiderdesk.runs.depot import Depot
from spiderdesk.runs.folder import RUN_FILE, EpisodeResult, RunFolder, write_json
from spiderdesk.runs.settings import EpisodeKey
from spiderdesk.sandbox import runtime
from spiderdesk.serve.sessions.offer import Offer, Order
from spiderdesk.serve.sessions.rollout import LocalRollout, Place, Rollout
from spiderdesk.tasks.loading import BUILT_IN
from spiderdesk.tasks.suite import Suite
from spiderdesk.turn import Reply

_COUNTING_SECONDS = 2
_CLOSING_SECONDS = 30


@contextlib.contextmanager
def joined(address: str, offer: Offer) -> Iterator["Cluster"]:
    with nodes.connected(address):
        cluster, leaving = Cluster(offer), threading.Event()

        def keep_counting() -> None:
            while not leaving.wait(_COUNTING_SECONDS):
                cluster.count()

        counting = threading.Thread(target=keep_counting, daemon=True)
        counting.start()
        try:
            yield cluster
        finally:
            leaving.set()
            counting.join(_CLOSING_SECONDS)


class Cluster:
    def __init__(self, offer: Offer) -> None:
        import ray

        self._suite, self._depot = offer.suite, Depot()
        own = offer.suite.folder != BUILT_IN
        self._archive = ray.put(nodes.archive_of(offer.suite.folder, limit=nodes.MAX_SHIPPED_BYTES) if own else b"")
        self._actor: Any = ray.remote(num_cpus=0, scheduling_strategy="SPREAD")(_OnNode)
        self.count()

    def count(self) -> None:
        import ray

        resources = ray.cluster_resources()
        self.memory_mb, self.cores = int(resources.get("memory", 0)) >> 20, max(1, int(resources.get("CPU", 0)))

    def set_up(self, order: Order) -> Rollout:
        release = nodes.release_of(self._suite.load(order.spec.task, order.spec.seed), order.spec.track, self._depot)
        # A second thread lets `interrupt` cut a step short.
        rollout = _RemoteRollout(self._actor.options(memory=order.memory_mb << 20, max_concurrency=2).remote())
        try:
            rollout.call("set_up", order, self._archive, release, runtime.current().name)
        except BaseException:
            rollout.close()
            raise
        return rollout


class _RemoteRollout:
    """Each answer brings the files that its call wrote, so `view` follows, and a lost node's turns are kept."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor
        self._place: Place | None = None
        self._turns = 0

    def begin(self, place: Place | None) -> tuple[Json, Json]:
        self._place = place
        facts, shown = self.call("begin", place and (place[0].record, place[1]))
        return facts, shown

    def begin_like(self, other: Json) -> Json:
        return dict(self.call("begin_like", other))

    def look(self) -> Json:
        return dict(self.call("look"))

    def step(self, reply: Reply) -> Json:
        shown = dict(self.call("step", reply))
        self._turns = shown["turn"]
        return shown

    def check(self, gave_up: bool) -> Json:
        return dict(self.call("check", gave_up))

    def finish(self, out_of_time: bool) -> Json:
        return dict(self.call("finish", out_of_time))

    def fail(self, error: str) -> None:
        try:
            self.call("fail", error)
        except SpiderdeskError:
            if self._place:
                run, key = self._place
                run.save(EpisodeResult(**key._asdict(), turns=self._turns, error=error))

    def interrupt(self) -> None:
        import ray

        with contextlib.suppress(ray.exceptions.RayError):
            ray.get(self._actor.interrupt.remote(), timeout=_CLOSING_SECONDS)

    def close(self) -> None:
        import ray

        with contextlib.suppress(ray.exceptions.RayError):
            ray.get(self._actor.close.remote(), timeout=_CLOSING_SECONDS)
        ray.kill(self._actor)

    def call(self, name: str, *arguments: object) -> Any:
        import ray

        try:
            outcome, files = ray.get(self._actor.call.remote(name, *arguments))
        except ray.exceptions.RayError as error:
            raise GuestLost(f"Ray lost its node or its worker: {str(error)[-500:]}") from None
        if files and self._place:
            nodes.add_to_episode(files, *self._place)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


class _OnNode:
    def __init__(self) -> None:
        self._scratch = Path(tempfile.mkdtemp(prefix="spiderdesk-"))
        self._rollout: LocalRollout | None = None
        self._folder: Path | None = None

    def call(self, name: str, *arguments: Any) -> tuple[object, bytes]:
        own: dict[str, Any] = {"set_up": self._set_up, "begin": self._begin}
        try:
            outcome = (own.get(name) or getattr(self._rollout, name))(*arguments)
        except Exception as error:  # noqa: BLE001 - a template's own classes could not be unpickled by the server
            kind = UsageError if isinstance(error, UsageError) else SpiderdeskError
            outcome = kind(f"on node {os.uname().nodename}: {account_of(error)}")
        return outcome, self._take_files()

    def interrupt(self) -> None:
        if self._rollout:
            self._rollout.close()

    def close(self) -> None:
        self.interrupt()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _set_up(self, order: Order, suite: bytes, release: nodes.Release, runtime_name: str) -> None:
        os.environ[runtime.VARIABLE] = runtime_name
        spec = order.spec.changed(suite=nodes.unpacked(suite, self._scratch / "suite") if suite else None)
        task = Suite(spec.suite).load(spec.task, spec.seed)
        nodes.prepare_node(task, spec.track, release)
        self._rollout = LocalRollout(warmed(task, **spec.settings()), order.view)

    def _begin(self, recorded: tuple[Json, EpisodeKey] | None) -> tuple[Json, Json]:
        assert self._rollout
        if not recorded:
            return self._rollout.begin(None)
        record, key = recorded
        write_json(self._scratch / RUN_FILE, record)
        run = RunFolder(self._scratch)
        self._folder = run.fresh_episode_folder(key)
        return self._rollout.begin((run, key))

    def _take_files(self) -> bytes:
        if not self._folder:
            return b""
        files = nodes.archive_of(self._folder)
        shutil.rmtree(self._folder)
        self._folder.mkdir()
        return files
