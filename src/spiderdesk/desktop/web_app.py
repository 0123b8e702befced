"""An application that is a server in the guest and a page in the browser."""

from collections.abc import Sequence
from typing import ClassVar

from spiderdesk.desktop.app import App
from spiderdesk.desktop.desktop import Desktop
from spiderdesk.errors import UsageError
from spiderdesk.observation import Observation


class WebApp(App):
    """`desktop.open` gives it the addresses on its port, and returns when the page has loaded and `is_ready`."""

    command: ClassVar[Sequence[str]]
    """The program and its arguments. It stays in the foreground, and listens on 127.0.0.1."""
    port: ClassVar[int]
    user: ClassVar[str] = "service"
    """The agent cannot touch the files of `service`. A server that works on the agent's files needs `user`."""
    memory_mb = 600

    def __init_subclass__(cls) -> None:
        if not isinstance(getattr(cls, "port", None), int):
            raise UsageError(f"{cls.__name__} must set `port` to the number that its server listens on")
        if not isinstance(getattr(cls, "command", None), list | tuple):
            raise UsageError(f"{cls.__name__} must set `command` to a list: its server's program and arguments")
        cls.opens = (f"http://localhost:{cls.port}", f"http://localhost:{cls.port}/*")

    def start(self, desktop: Desktop) -> None:
        desktop.launch(self.recipe.name, self.command, user=self.user)

    def open(self, desktop: Desktop, target: str) -> None:
        desktop.await_port(self.recipe.name, self.port)
        desktop.open(target, app="chromium")
        desktop.wait_for(f"{self.recipe.name} to show {target}", lambda seen: not seen.partial and self.is_ready(seen))

    def is_ready(self, seen: Observation) -> object:
        return True

    def offer_to_shell(self, desktop: Desktop) -> str:
        desktop.await_port(self.recipe.name, self.port)
        return f"The web application {self.recipe.name} is at http://localhost:{self.port}."
