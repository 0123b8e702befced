"""Between the event loop and work that blocks."""

import asyncio
import ctypes
import platform
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

_T = TypeVar("_T")

_M_ARENA_MAX = -8

_under_way: set[asyncio.Task[Any]] = set()


def share_one_heap() -> None:
    """glibc gives threads eight heaps for each core, and each comes to keep the memory of a few screenshots."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def in_thread(work: Callable[..., _T], *arguments: object) -> _T:
    """A thread for each call, since a pool would make one episode's step wait for another's. None delays an exit."""
    outcome = Future[_T]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except SystemExit as error:
            # A template's own `exit` would otherwise stop the loop.
            outcome.set_exception(RuntimeError(f"exit({error.code!r}) was called"))
        except Exception as error:  # noqa: BLE001 - raised again on the loop
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def in_background(work: Coroutine[Any, Any, _T]) -> asyncio.Task[_T]:
    """It runs to its end even if nobody waits for it any more, and its error is then of no interest."""
    task = asyncio.create_task(work)
    _under_way.add(task)
    task.add_done_callback(_forget)
    return task


def _forget(task: asyncio.Task[Any]) -> None:
    _under_way.discard(task)
    if not task.cancelled():
        task.exception()
