"""Serves the page, its state and the screen's stream, on loopback and only to whoever has the token."""

import asyncio
import contextlib
import json
import socket
import threading
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol, Self

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from spiderdesk.apps import vnc
from spiderdesk.errors import SpiderdeskError
from spiderdesk.sandbox import runtime
from spiderdesk.sandbox.progress import Progress
from spiderdesk.serve.live.gestures import Reader
from spiderdesk.web import PRIVATE_HEADERS, Guard, WebServer, new_token, only

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLICY = "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
_STATE_SECONDS, _FAREWELL_SECONDS = 0.25, 5
# Sending to a page that has gone raises the first, and after that the second.
_PAGE_GONE = (WebSocketDisconnect, RuntimeError)


class Stage(Protocol):
    """What is on show."""

    def state(self) -> dict[str, Any]:
        """For the page. `screens` lists the desktops that can be opened, each with a `name`."""

    def obey(self, command: str) -> None:
        """A button was pressed."""

    def screen(self, name: str) -> tuple[socket.socket, Reader | None]:
        """A connection to that desktop's screen, and the reader of the browser's input, if it takes any."""


def prepare(progress: Progress | None = None) -> None:
    runtime.current().ensure([vnc.Vnc.recipe], progress)


class LiveServer:
    def __init__(self, stage: Stage, port: int = 0) -> None:
        self._stage = stage
        self._files = {path.name: path.read_bytes() for path in (Path(__file__).parent / "page").iterdir()}
        self._files |= {f"novnc/{name}": content for name, content in vnc.client_files().items()}
        self._open = True
        self._farewells: list[threading.Event] = []
        routes = [
            WebSocketRoute("/state", self._keep_informed),
            WebSocketRoute("/screen/{name}", self._stream),
            Route("/{name:path}", self._file),
        ]
        token = new_token()
        self._server = WebServer(Guard(Starlette(routes=routes), only(token)), port)
        self.url = self._server.url(token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        # Each page is told the last verdict first.
        for farewell in self._farewells:
            farewell.wait(_FAREWELL_SECONDS)
        self._server.stop()

    async def _file(self, request: Request) -> Response:
        name = request.path_params["name"] or "index.html"
        if name not in self._files:
            return PlainTextResponse("There is no such file.\n", HTTPStatus.NOT_FOUND, PRIVATE_HEADERS)
        headers = PRIVATE_HEADERS | {"Content-Security-Policy": _POLICY}
        return Response(self._files[name], headers=headers, media_type=_TYPES[Path(name).suffix])

    async def _keep_informed(self, browser: WebSocket) -> None:
        self._farewells.append(farewell := threading.Event())
        told = ""
        with contextlib.ExitStack() as leaving, contextlib.suppress(*_PAGE_GONE):
            leaving.callback(farewell.set)
            await browser.accept()
            while True:
                was_open = self._open
                if (state := json.dumps(self._stage.state())) != told:
                    await browser.send_text(told := state)
                if not was_open:
                    await browser.close()
                    return
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_STATE_SECONDS):
                        self._stage.obey((await _next_message(browser)).decode(errors="replace"))

    async def _stream(self, browser: WebSocket) -> None:
        # A desktop may end at any moment, and the page then asks for the next.
        with contextlib.suppress(*_PAGE_GONE, OSError, SpiderdeskError):
            await browser.accept()
            screen, reader = await run_in_threadpool(self._stage.screen, browser.path_params["name"])
            with screen:
                await _relay(browser, screen, reader)


async def _relay(browser: WebSocket, screen: socket.socket, reader: Reader | None) -> None:
    """Until either side ends."""
    loop = asyncio.get_running_loop()
    screen.setblocking(False)

    async def show() -> None:
        with contextlib.suppress(OSError):
            while chunk := await loop.sock_recv(screen, 1 << 18):
                with contextlib.suppress(*_PAGE_GONE):
                    await browser.send_bytes(chunk)
                # Neither call yields while the screen has more, and the loop must run to learn that the page has gone.
                await asyncio.sleep(0)
        with contextlib.suppress(*_PAGE_GONE):
            await browser.close()

    showing = asyncio.create_task(show())
    try:
        while True:
            chunk = await _next_message(browser)
            if reader:
                reader(chunk)
            await loop.sock_sendall(screen, chunk)
    finally:
        # A page that is reloaded or closed sends no release for what is down.
        if reader and (releases := reader.release_all()):
            with contextlib.suppress(OSError):
                await loop.sock_sendall(screen, releases)
                screen.shutdown(socket.SHUT_WR)
                await asyncio.wait([showing], timeout=_FAREWELL_SECONDS)
        showing.cancel()
        await asyncio.wait([showing])


async def _next_message(browser: WebSocket) -> bytes:
    message = await browser.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return bytes(message.get("bytes") or (message.get("text") or "").encode())
