"""An agent before a scripted server, with no desktop."""

import io
from functools import cache

from PIL import Image

from spiderdesk.observation import Box, Element, Observation
from spiderdesk.registry import AGENTS, resolve
from spiderdesk.retrieval import Passage
from spiderdesk.runs.settings import make_settings


@cache
def plain_screen():
    encoded = io.BytesIO()
    Image.new("RGB", (1920, 1080), "white").save(encoded, "PNG", compress_level=1)
    cells = [Element("push-button", f"Button {n}", "", Box(60 * (n % 30), 30 * (n // 30), 50, 20)) for n in range(90)]
    return Observation(encoded.getvalue(), cells)


class Bench:
    """An agent, as a run would make it, before a scripted server and a screen that stays as it is."""

    def __init__(self, server, agent, model, options):
        self.server, self.requests = server, server.requests
        options = {"base_url": server.url(model.partition(":")[0]), **options}
        settings = make_settings(agent=agent, tasks={}, model=model, **options)
        kind = resolve("agent", agent, AGENTS)
        kind.traits.check(settings)
        passages = [Passage("Pivot tables", "calc/pivot.html", "Choose Insert, then Pivot Table.", 1.5)]
        self.agent = kind(settings, lambda query: passages * settings.rag)

    def act(self, results=(), observation=None):
        return self.agent.act("Total the sales.", observation or plain_screen(), results)
