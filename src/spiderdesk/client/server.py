"""A connection to `spiderdesk serve`, plain and async."""

import asyncio
import contextlib
import os
import secrets
import weakref
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Generic, Self, TypeVar
from urllib.parse import urlencode

from spiderdesk.client.episode import AsyncEpisode, BaseEpisode, RemoteEpisode
from spiderdesk.client.link import VARIABLE, Link
from spiderdesk.client.wire import PROTOCOL, Json
from spiderdesk.errors import ServerError, SpiderdeskError, UsageError

LEASE_SECONDS = 60.0

_E = TypeVar("_E", bound=BaseEpisode)
_T = TypeVar("_T", "AsyncEpisode", "AsyncGroup")


def connect(address: str | None = None, *, lease: float = LEASE_SECONDS) -> "Server":
    """To the address that `spiderdesk serve` printed, or else SPIDERDESK_SERVER. Use it in `with` or `async with`.

    If this process dies, or is cut off for `lease` seconds, the server ends its episodes.
    """
    return Server(Connection(address, lease))


class Connection:
    """What both kinds share. Its coroutines run on the link's thread."""

    def __init__(self, address: str | None, lease: float) -> None:
        if not (address := address or os.environ.get(VARIABLE)):
            raise UsageError(f"give the address that `spiderdesk serve` printed, or set {VARIABLE} to it")
        if not lease >= 1:
            raise UsageError(f"a lease is 1 second or more, not {lease!r}")
        self.link, self._lease = Link(address, lease), lease
        # An episode that the program has dropped gets no more heartbeats.
        self._episodes = weakref.WeakSet[BaseEpisode]()
        self._starting: set[str] = set()
        self._about: Json = {}
        self.link.submit(self._keep_alive())

    async def greet(self) -> Json:
        if not self._about:
            about = await self.link.request("GET", "/")
            if about.get("protocol") != PROTOCOL:
                raise ServerError(f"that server has spiderdesk {about.get('spiderdesk')}; install the same here")
            self._about = about
        return self._about

    async def start(self, kind: type[_E], wanted: Json, size: int) -> list[_E]:
        await self.greet()
        name = secrets.token_hex(12)
        # The server refuses any other size.
        names = {f"{name}-{number}" for number in range(1, min(int(size), 1000) + 1)}
        self._starting |= names
        try:
            sent = await self.link.request("PUT", f"/groups/{name}", wanted | {"size": size, "lease": self._lease})
        except asyncio.CancelledError:
            await self._withdraw(names)
            raise
        finally:
            self._starting -= names
        episodes = [kind(self.link, each, owned=True) for each in sent["sessions"]]
        self._episodes.update(episodes)
        return episodes

    async def attach(self, kind: type[_E]) -> _E:
        if not (name := (await self.greet()).get("session")):
            raise UsageError("attach() takes an episode's own `address`, and this is the server's")
        return kind(self.link, await self.link.request("GET", f"/sessions/{name}"), owned=False)

    async def tasks(self, track: str | None) -> list[str]:
        return list((await self.link.request("GET", f"/tasks?{urlencode({'track': track or ''})}"))["tasks"])

    def close(self) -> None:
        if not self.link.closed:
            self.link.run(self._release_all())
            self.link.close()

    async def _release_all(self) -> None:
        # Closing the link would cut short a cancelled start's own withdrawal.
        await asyncio.gather(self._withdraw(self._starting), *(each.release() for each in list(self._episodes)))

    async def _withdraw(self, names: set[str]) -> None:
        leaving = [self.link.request("DELETE", f"/sessions/{each}", retry=False) for each in names]
        await asyncio.gather(*leaving, return_exceptions=True)

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(min(self._lease / 4, 10))
            if names := [*self._starting, *(each.id for each in self._episodes if not each.closed)]:
                with contextlib.suppress(SpiderdeskError, TimeoutError):
                    # Not `wait_for`, which before Python 3.12 can swallow the cancellation that ends this loop.
                    async with asyncio.timeout(self._lease / 2):
                        await self.link.request("POST", "/heartbeat", {"sessions": names}, retry=False)


class Group(list[RemoteEpisode]):
    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for episode in self:
            episode.close()


class AsyncGroup(list[AsyncEpisode]):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(episode.close() for episode in self))


class Server:
    """Several threads may use it, each with episodes of its own. Closing it closes them all."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._link = connection, connection.link

    def __enter__(self) -> Self:
        try:
            self._link.run(self._connection.greet())
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> "AsyncServer":
        return await AsyncServer(self._connection).__aenter__()

    async def __aexit__(self, *_: object) -> None:
        await AsyncServer(self._connection).close()

    def episode(self, task: str, *, seed: int = 0, **settings: Any) -> RemoteEpisode:
        """It waits in the server's queue, and for the set-up."""
        return self.group(task, seed=seed, size=1, **settings)[0]

    def group(self, task: str, *, seed: int = 0, size: int, **settings: Any) -> Group:
        """Episodes of one task and seed, which are admitted together."""
        wanted = {"task": task, "seed": seed, **settings}
        return Group(self._link.run(self._connection.start(RemoteEpisode, wanted, size)))

    def warm(self, task: str, *, seed: int = 0, size: int = 1, **settings: Any) -> None:
        """Have `size` such episodes set up ahead, in memory that no other needs. It returns at once."""
        self._link.run(self._link.request("PUT", "/warm", {"task": task, "seed": seed, "size": size, **settings}))

    def attach(self) -> RemoteEpisode:
        """The episode whose own `address` this connection has. Closing it leaves it running."""
        return self._link.run(self._connection.attach(RemoteEpisode))

    def tasks(self, track: str | None = None) -> list[str]:
        return self._link.run(self._connection.tasks(track))

    def status(self) -> dict[str, int]:
        return self._link.run(self._link.request("GET", "/status"))

    def close(self) -> None:
        self._connection.close()


class Coming(Generic[_T]):
    """Await it, or use it in `async with`."""

    def __init__(self, make: Callable[[], Coroutine[Any, Any, _T]]) -> None:
        self._make: Callable[[], Coroutine[Any, Any, _T]] = make

    def __await__(self) -> Generator[Any, None, _T]:
        return self._make().__await__()

    async def __aenter__(self) -> _T:
        self._made: _T = await self._make()
        return self._made

    async def __aexit__(self, *_: object) -> None:
        await self._made.__aexit__()


class AsyncServer:
    """As `Server`. It is bound to no event loop."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._link = connection, connection.link

    async def __aenter__(self) -> Self:
        try:
            await self._link.call(self._connection.greet())
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def episode(self, task: str, *, seed: int = 0, **settings: Any) -> Coming[AsyncEpisode]:
        async def first() -> AsyncEpisode:
            return (await self.group(task, seed=seed, size=1, **settings))[0]

        return Coming(first)

    def group(self, task: str, *, seed: int = 0, size: int, **settings: Any) -> Coming[AsyncGroup]:
        async def whole() -> AsyncGroup:
            wanted = {"task": task, "seed": seed, **settings}
            return AsyncGroup(await self._link.call(self._connection.start(AsyncEpisode, wanted, size)))

        return Coming(whole)

    async def warm(self, task: str, *, seed: int = 0, size: int = 1, **settings: Any) -> None:
        wanted = {"task": task, "seed": seed, "size": size, **settings}
        await self._link.call(self._link.request("PUT", "/warm", wanted))

    def attach(self) -> Coming[AsyncEpisode]:
        return Coming(lambda: self._link.call(self._connection.attach(AsyncEpisode)))

    async def tasks(self, track: str | None = None) -> list[str]:
        return await self._link.call(self._connection.tasks(track))

    async def status(self) -> dict[str, int]:
        return await self._link.call(self._link.request("GET", "/status"))

    async def close(self) -> None:
        await asyncio.to_thread(self._connection.close)
