"""Hands the driver's layers to Ray's nodes, through Ray, so that they need no network and no shared disk."""

import contextlib
import io
import threading
from typing import IO, Any

from spiderdesk.errors import HostError, account_of
from spiderdesk.sandbox import store
from spiderdesk.sandbox.store import Layer

_PIECE_BYTES = 8 << 20
_PIECES_ON_THE_WAY = 4
# The first piece comes only when the driver has packed the whole layer.
_PATIENCE_SECONDS = 900


def lasting_queue() -> Any:
    from ray.util.queue import Queue

    # On the head node, which is the one that a cluster cannot lose.
    return Queue(actor_options={"num_cpus": 0, "resources": {"node:__internal_head__": 0.001}})


class Depot:
    """It is made on the driver, which answers until it closes it or leaves the cluster. Its copies on the nodes ask."""

    def __init__(self) -> None:
        self._requests = lasting_queue()
        self._answering = threading.Thread(target=_answer, args=(self._requests,), daemon=True)
        self._answering.start()

    def __getstate__(self) -> dict[str, Any]:
        return {"_requests": self._requests}

    def close(self) -> None:
        """Ray may end the whole process if a thread still waits for it when the driver leaves."""
        self._requests.put(None)
        self._answering.join()

    def blob_of(self, layer: Layer) -> IO[bytes]:
        import ray
        from ray.util.queue import Queue
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        pieces = Queue(_PIECES_ON_THE_WAY, actor_options={"num_cpus": 0, "scheduling_strategy": here})
        self._requests.put((layer, pieces))
        return io.BufferedReader(_Arriving(pieces))


class _Arriving(io.RawIOBase):
    """An empty piece is the end, and text is the driver's error."""

    def __init__(self, pieces: Any) -> None:
        self._pieces, self._piece, self._ended = pieces, io.BytesIO(), False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        from ray.util.queue import Empty

        while not (size := self._piece.readinto(buffer)) and not self._ended:
            try:
                piece = self._pieces.get(timeout=_PATIENCE_SECONDS)
            except Empty:
                piece = f"nothing came for {_PATIENCE_SECONDS // 60} minutes"
            if isinstance(piece, str):
                raise HostError(f"the driver did not send a layer: {piece}")
            self._piece, self._ended = io.BytesIO(piece), not piece
        return size

    def close(self) -> None:
        if not self.closed:
            self._pieces.shutdown(force=True)
        super().close()


def _answer(requests: Any) -> None:
    # Leaving the cluster ends the wait with one of several errors.
    with contextlib.suppress(Exception):
        while request := requests.get():
            threading.Thread(target=_send, args=request, daemon=True).start()


def _send(layer: Layer, pieces: Any) -> None:
    # A node may be lost at any moment.
    with contextlib.suppress(Exception):
        try:
            store.require_form(layer, packed=True)
            with open(layer.path(packed=True), "rb") as blob:
                while piece := blob.read(_PIECE_BYTES):
                    pieces.put(piece)
            pieces.put(b"")
        except (HostError, OSError) as error:
            pieces.put(account_of(error))
