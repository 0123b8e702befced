import contextlib
import http.client
import signal
import socket
import subprocess
import sys

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from spiderdesk.errors import UsageError
from spiderdesk.web import PRIVATE_HEADERS, Guard, WebServer, new_token, only
from spiderdesk.web.server import MAX_MESSAGE_BYTES

HOLDERS = {"first": "trainer", "second": "reader"}
INTERRUPTED = """
import asyncio, contextlib
from starlette.applications import Starlette
from spiderdesk.web import WebServer

@contextlib.asynccontextmanager
async def lifespan(app):
    await asyncio.sleep(0.2)
    print("started", flush=True)
    yield
    print("shut down", flush=True)

with WebServer(Starlette(lifespan=lifespan)) as server, contextlib.suppress(KeyboardInterrupt):
    server.wait()
"""


async def who(request):
    return PlainTextResponse(f"{request.scope['user']} {request.path_params['rest']}")


async def measure(client):
    await client.accept()
    async for message in client.iter_bytes():
        await client.send_text(str(len(message)))


APP = Starlette(routes=[WebSocketRoute("/measure", measure), Route("/{rest:path}", who)])


@pytest.fixture(scope="module")
def server():
    with WebServer(Guard(APP, HOLDERS.get)) as started:
        yield started


def get(server, path, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.text = response.read().decode()
    return response


def test_a_token_comes_in_the_path_or_as_a_bearer(server):
    assert server.url("first") == f"http://127.0.0.1:{server.port}/first/"
    assert get(server, "/first/a/b%2520c?d").text == "trainer a/b%20c"
    assert get(server, "/a/b", Authorization="Bearer second").text == "reader a/b"


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/", {}),
        ("/first", {}),
        ("/firs/a", {}),
        ("/a/first/", {}),
        ("/a", {"Authorization": "Bearer third"}),
        ("/a", {"Authorization": "Basic first"}),
        ("/first/", {"Host": "example.test"}),
        ("/first/", {"Host": "localhost.example.test"}),
        ("/first/", {"Origin": "http://example.test"}),
        ("/first/", {"Origin": "http://127.0.0.1:1"}),
        ("/first/", {"Origin": "null"}),
    ],
)
def test_a_stranger_is_refused(server, path, headers):
    response = get(server, path, **headers)
    assert (response.status, response.text) == (403, "Open the address that spiderdesk printed.\n")
    assert {name: response.headers[name] for name in PRIVATE_HEADERS} == PRIVATE_HEADERS


def test_a_tunnel_may_use_another_port_and_any_host_another_name(server):
    assert get(server, "/first/", Host="localhost:9000", Origin="http://localhost:9000").status == 200
    with WebServer(Guard(APP, HOLDERS.get, any_host=True)) as wide:
        assert get(wide, "/first/", Host="example.test").status == 200
        assert get(wide, "/first/", Host="example.test", Origin="http://other.test").status == 403
        assert get(wide, "/", Host="example.test").status == 403


def test_only_admits_its_own_token():
    token = new_token()
    assert only(token)(token)
    assert [only(token)(other) for other in (new_token(), token[:-1], "", "é\udcff")] == [None] * 4


def test_a_websocket_is_guarded_and_its_messages_are_limited(server):
    root = f"ws://127.0.0.1:{server.port}"
    for path, origin in (("/guess/measure", None), ("/first/measure", "http://example.test")):
        with pytest.raises(InvalidStatus, match="403"):
            connect(root + path, origin=origin, proxy=None)
    with connect(f"{root}/first/measure", origin=server.origin, proxy=None) as client:
        client.send(bytes(MAX_MESSAGE_BYTES))
        assert client.recv(60) == str(MAX_MESSAGE_BYTES)
        with pytest.raises(ConnectionClosedError):
            client.send(bytes(MAX_MESSAGE_BYTES + 1))
            client.recv(60)


def test_a_port_is_held_until_its_server_is_closed():
    with WebServer(Guard(APP, HOLDERS.get)) as first:
        with pytest.raises(UsageError, match=f"cannot listen on port {first.port}: .*leave out --port"):
            WebServer(APP, first.port)
        idle = socket.create_connection(("127.0.0.1", first.port))
        assert get(first, "/first/").status == 200
    with idle, WebServer(Guard(APP, HOLDERS.get), first.port) as second:
        assert get(second, "/first/").status == 200


def test_after_ctrl_c_the_application_still_shuts_down():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], **pipes) as process:
        assert process.stdout.readline() == "started\n"
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60), process.returncode) == (("shut down\n", ""), 0)
