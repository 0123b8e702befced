"""Admits episodes by memory, first come first served, and keeps warm ones in the memory that is left."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from http import HTTPStatus

from spiderdesk.errors import UsageError, account_of
from spiderdesk.runs.runner import TRIES
from spiderdesk.serve.sessions.machines import Machines
from spiderdesk.serve.sessions.offer import Order
from spiderdesk.serve.sessions.refusal import Refusal
from spiderdesk.serve.sessions.rollout import Rollout
from spiderdesk.serve.sessions.threads import in_background, in_thread
from spiderdesk.wording import counted

MOST_WAITING = 10_000


class Slot:
    """One episode, from its place in the queue until its desktop is gone."""

    def __init__(self, order: Order) -> None:
        self.order, self.since = order, time.monotonic()
        self.making: asyncio.Task[Rollout] | None = None
        self._begun = asyncio.Event()

    def begin(self, making: asyncio.Task[Rollout]) -> None:
        self.making = making
        self._begun.set()

    async def rollout(self) -> Rollout:
        await self._begun.wait()
        assert self.making
        return await asyncio.shield(self.making)


class Supply:
    """`jobs` caps the desktops, warm ones included. Use it from the event loop only."""

    def __init__(self, machines: Machines, jobs: int | None, log: Callable[[str], None]) -> None:
        self._machines, self._jobs, self._log = machines, jobs, log
        self._queue: list[list[Slot]] = []
        """A group is admitted whole, or two that each had half of their desktops would wait for each other."""
        self._wishes: list[Slot] = []
        self._claimed: list[Slot] = []
        self._warm: list[Slot] = []
        self._closing: list[Slot] = []
        self._set_ups = 0

    def claim(self, order: Order, count: int) -> list[Slot]:
        """Each is to be given to `release`."""
        self._refuse_too_many(order, count)
        self._queue.append(group := [Slot(order) for _ in range(count)])
        self.arrange()
        return list(group)

    def keep_warm(self, order: Order, count: int) -> None:
        """`count` is how many there are to be, so asking again adds none."""
        self._refuse_too_many(order, count)
        have = [slot for slot in (*self._warm, *self._wishes) if slot.order == order]
        for slot in have:
            slot.since = time.monotonic()
        for slot in have[count:]:
            self._drop(slot)
        self._wishes += [Slot(order) for _ in range(count - len(have))]
        self.arrange()

    def release(self, slot: Slot) -> asyncio.Task[None]:
        """The task ends when its desktop is gone."""
        closing = self._drop(slot)
        self.arrange()
        return closing

    def drop_warm(self, older_than: float) -> None:
        for slot in [*self._wishes, *self._warm]:
            if time.monotonic() - slot.since >= older_than:
                self._drop(slot)
        self.arrange()

    def ahead_of(self, slot: Slot) -> int | None:
        """How many episodes are before it in the queue, or None if it has been admitted."""
        place = next((place for place, group in enumerate(self._queue) if slot in group), None)
        return None if place is None else sum(map(len, self._queue[:place]))

    def status(self) -> dict[str, int]:
        held = [*self._claimed, *self._warm, *self._closing]
        return {
            "desktops": len(held),
            "queued": sum(map(len, self._queue)),
            "warm": sum(bool(slot.making and slot.making.done()) for slot in self._warm),
            "memory_mb": self._machines.memory_mb,
            "memory_used_mb": sum(slot.order.memory_mb for slot in held),
        }

    def arrange(self) -> None:
        while self._queue and self._admit(self._queue[0]):
            del self._queue[0]
        # More set-ups at once than cores would finish no sooner, and would stall the episodes under way.
        for slot in self._claimed:
            if not slot.making and self._set_ups < self._machines.cores:
                self._begin(slot)
        while self._wishes and not self._queue and self._set_ups < self._machines.cores:
            if not self._fits([*self._claimed, *self._warm, *self._closing, self._wishes[0]]):
                break
            self._warm.append(slot := self._wishes.pop(0))
            self._begin(slot)

    def _admit(self, group: list[Slot]) -> bool:
        order = group[0].order
        ready = [slot for slot in self._warm if slot.order == order][: len(group)]
        others = [slot for slot in self._warm if slot not in ready]
        # With no memory for it even then, as after a node is lost, it runs alone.
        if self._claimed and not self._fits([*self._claimed, *group]):
            return False
        while others and not self._fits([*self._claimed, *group, *others]):
            self._drop(others.pop())
        if self._closing and not self._fits([*self._claimed, *group, *others, *self._closing]):
            return False
        for slot, warm in zip(group, ready, strict=False):
            assert warm.making
            slot.begin(warm.making)
            self._warm.remove(warm)
        for wish in [slot for slot in self._wishes if slot.order == order][: len(group) - len(ready)]:
            self._wishes.remove(wish)
        self._claimed += group
        return True

    def _fits(self, slots: list[Slot]) -> bool:
        within_jobs = self._jobs is None or len(slots) <= self._jobs
        return within_jobs and sum(slot.order.memory_mb for slot in slots) <= self._machines.memory_mb

    def _refuse_too_many(self, order: Order, count: int) -> None:
        most = max(1, min(self._jobs or count, self._machines.memory_mb // order.memory_mb))
        if count > most:
            fit = counted(most, "episode")
            raise UsageError(f"this server has room for {fit} of that task at once, and not for {count}")
        if count + len(self._wishes) + sum(map(len, self._queue)) > MOST_WAITING:
            raise Refusal(f"{MOST_WAITING:,} episodes are waiting already", HTTPStatus.TOO_MANY_REQUESTS)

    def _begin(self, slot: Slot) -> None:
        self._set_ups += 1
        slot.begin(in_background(self._set_up(slot)))

    async def _set_up(self, slot: Slot) -> Rollout:
        try:
            for _ in range(TRIES - 1):
                with contextlib.suppress(Exception):
                    return await in_thread(self._machines.set_up, slot.order)
            return await in_thread(self._machines.set_up, slot.order)
        except Exception as error:
            if slot in self._warm:
                self._warm.remove(slot)
                self._log(f"{slot.order.spec.task} could not be warmed: {account_of(error)}")
            raise
        finally:
            self._set_ups -= 1
            self.arrange()

    def _drop(self, slot: Slot) -> asyncio.Task[None]:
        for slots in (self._claimed, self._warm, self._wishes, *self._queue):
            if slot in slots:
                slots.remove(slot)
        self._queue = [group for group in self._queue if group]
        self._closing += [slot] * bool(slot.making)
        return in_background(self._close(slot))

    async def _close(self, slot: Slot) -> None:
        if not slot.making:
            return
        try:
            # A set-up that failed, or a node that was lost, leaves nothing to close.
            with contextlib.suppress(Exception):
                await in_thread((await slot.making).close)
        finally:
            self._closing.remove(slot)
            self.arrange()
