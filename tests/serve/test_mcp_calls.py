"""Retries that the SDK's client cannot be made to send, and what a client is told of the screen."""

import asyncio
import itertools
import threading
from types import SimpleNamespace

import pytest
from mcp import Client
from mcp.server.mcpserver import MCPServer

from spiderdesk.episodes import Turn
from spiderdesk.observation import Observation
from spiderdesk.runs.settings import make_settings
from spiderdesk.serve.mcp import calls as module
from spiderdesk.serve.mcp.tools import Tools


async def quietly(_):
    pass


def test_a_retry_with_no_cancellation_or_a_late_one_gets_the_first_answer(monkeypatch):
    monkeypatch.setattr(module, "TOGETHER_SECONDS", -1)
    calls, counter, go = module.Calls(), itertools.count(1), threading.Event()

    async def ask(request):
        return (await calls.answer(request, lambda: [go.wait(60) and next(counter)], quietly, "the same"))[-1]

    async def converse():
        asyncio.get_running_loop().call_soon(asyncio.get_running_loop().call_soon, go.set)
        assert await asyncio.gather(ask("1"), ask("2")) == [1, 1]
        assert await ask("3") == 2
        calls.cancel("3")
        assert [await ask("4"), await ask("5")] == [2, 3]

    asyncio.run(converse())


@pytest.mark.parametrize("settled", [True, False])
def test_a_screen_that_has_not_settled_says_so(settled):
    seen = Observation(b"png", [], settled=settled)
    served = SimpleNamespace(episode=SimpleNamespace(last=Turn(seen, []), turn_limit=9, turns=0))
    settings = make_settings(agent="mcp", tasks={}, observation="screenshot")
    server = MCPServer("test")
    Tools(SimpleNamespace(settings=settings, lock=threading.Lock(), current=lambda: served)).add_to(server)

    async def observe():
        async with Client(server) as client:
            return await client.call_tool("observe")

    texts = [block.text for block in asyncio.run(observe()).content if block.type == "text"]
    assert any("still changing" in text for text in texts) != settled
