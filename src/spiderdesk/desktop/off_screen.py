"""A desktop for end states that are made with commands, where starting the applications would be most of the work."""

from collections.abc import Callable, Sequence
from functools import partial

from spiderdesk.actions import Action, ActionResult
from spiderdesk.desktop.app import ON_EVERY_DESKTOP
from spiderdesk.desktop.desktop import Desktop
from spiderdesk.observation import Observation


class OffScreenDesktop(Desktop):
    """An application's server starts only when it is awaited. Windows open only when someone looks or acts."""

    _starting = False
    _shown = False

    def _start_apps(self) -> None:
        self._unlaunched: dict[str, Callable[[], None]] = {}
        self._unopened: list[Callable[[], None]] = []
        for name, app in self.apps.items():
            self._starting = name not in ON_EVERY_DESKTOP
            app.start(self)
            if self.has_screen:
                app.start_on_screen(self)
        self._starting = False

    def launch(self, name: str, command: Sequence[str], *, user: str = "user") -> None:
        if self._starting:
            self._unlaunched[name] = partial(super().launch, name, command, user=user)
        else:
            super().launch(name, command, user=user)

    def await_port(self, name: str, port: int, *, timeout: float = 120) -> None:
        if launch := self._unlaunched.pop(name, None):
            launch()
        super().await_port(name, port, timeout=timeout)

    def open(self, target: str, *, app: str | None = None) -> None:
        if self._shown:
            super().open(target, app=app)
        else:
            self._unopened.append(partial(super().open, target, app=app))

    def observe(self, *, screenshot: bool = True, elements: bool = True) -> Observation:
        self._show()
        return super().observe(screenshot=screenshot, elements=elements)

    def act(self, action: Action, *, confined: bool = False) -> ActionResult:
        self._show()
        return super().act(action, confined=confined)

    def _show(self) -> None:
        if self._shown:
            return
        self._shown = True
        put_off, self._unlaunched = [*self._unlaunched.values(), *self._unopened], {}
        for work in put_off:
            work()
