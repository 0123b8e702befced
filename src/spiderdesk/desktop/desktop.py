"""The host's handle on one sandboxed desktop."""

import errno
import fnmatch
import os
import posixpath
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Self, TypeVar

from spiderdesk import registry
from spiderdesk.actions import Action, ActionResult, Done, Fail, Python, Shell, Wait
from spiderdesk.desktop import copying, replies, shell, system
from spiderdesk.desktop.app import ON_EVERY_DESKTOP, App, AppChoice, load_apps, with_what_they_need
from spiderdesk.desktop.connection import MARGIN_SECONDS, CommandResult, Connection, as_os_error, guest_path
from spiderdesk.desktop.events import events_for
from spiderdesk.desktop.screen import DEFAULT_SCREEN, ScreenSize, screen_of
from spiderdesk.desktop.track import apps_in, require_track
from spiderdesk.errors import GuestError, UsageError
from spiderdesk.observation import Observation
from spiderdesk.protocol import HOME, INPUT_SECONDS, MAX_FILE_BYTES, SCREEN_SECONDS
from spiderdesk.sandbox import runtime
from spiderdesk.sandbox.channel import Refused, Sandbox
from spiderdesk.sandbox.limits import Limits
from spiderdesk.sandbox.progress import headlines
from spiderdesk.sandbox.recipe import Recipe

_T = TypeVar("_T")

MOST_LATENCY_MS = 2000
MOST_WAIT_SECONDS = 60


class Opened(NamedTuple):
    app: str
    target: str


def recipes_for(apps: Sequence[AppChoice], track: str | None = None) -> list[Recipe]:
    """The top layers of a desktop with these applications."""
    return [system.GUEST, *(app.recipe for app in load_apps(apps_in(track, apps)).values())]


class Desktop:
    """A running desktop, in a sandbox that is thrown away on `close`.

    Every desktop has a terminal, a file manager, an editor, Chromium and Calc, and `apps` adds others. Missing layers
    are built first. A Python action is stopped after `action_timeout` seconds, not counting its keys and clicks, and a
    `Shell` after `shell_timeout`. No time limit counts waiting for a processor. Paths may start with `~`. With
    `signed_out`, an application that has a sign-in opens at that page. `latency_ms` is added to each round trip between
    the browser and the guest's servers. With `network`, the guest can connect out. `secrets` become environment
    variables of its programs.

    In the `gui` track the panel offers only `apps`. In `shell` the screen starts only if someone looks at it or acts on
    it, and until then `open` only takes note. It is the episode that keeps an agent to its track.
    """

    def __init__(
        self,
        apps: Sequence[AppChoice] = (),
        *,
        track: str | None = None,
        screen: ScreenSize = DEFAULT_SCREEN,
        limits: Limits | None = None,
        action_timeout: float = 30,
        shell_timeout: float = shell.DEFAULT_SECONDS,
        signed_out: bool = False,
        latency_ms: int = 0,
        network: bool = False,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        if not 0 <= latency_ms <= MOST_LATENCY_MS:
            raise UsageError(f"latency_ms is from 0 to {MOST_LATENCY_MS}, not {latency_ms!r}")
        if isinstance(apps, str):
            raise UsageError(f"`apps` is a list of names: write apps=[{apps!r}]")
        require_track(track)
        self.track, self.screen, self.limits = track, screen_of(screen), limits or Limits()
        self.signed_out, self.latency_ms = signed_out, latency_ms
        self.network, self.secrets = network, dict(secrets or {})
        self.apps: dict[str, App] = load_apps(apps_in(track, apps))
        own = [app.recipe.name for app in with_what_they_need(apps)]
        self.on_panel = [name for name in dict.fromkeys([*ON_EVERY_DESKTOP, *own]) if name in own or track != "gui"]
        """The applications whose launchers the panel has."""
        self.has_screen = track != "shell"
        self.opened: list[Opened] = []
        """What `open` was given, less what one application then opened in another."""
        self._opening = False
        self._action_timeout, self._shell_timeout = action_timeout, shell_timeout
        self._marks: list[tuple[int, int]] = []
        self._last_look: tuple[tuple[bool, bool, int], Observation] | None = None
        chosen = runtime.current()
        if network:
            chosen.require_network()
        stack = chosen.ensure(recipes_for(apps, track), headlines(_announce))
        self.connection = Connection(Sandbox(chosen, stack, system.INIT_COMMAND, self.limits))
        try:
            self._boot()
            self._start_apps()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def observe(self, *, screenshot: bool = True, elements: bool = True) -> Observation:
        """Wait for the screen to be stable, then look. Marks in later actions refer to these elements."""
        self._require_screen()
        self.connection.unsettled = False
        nothing_since = self._last_look and self._last_look[0] == (screenshot, elements, self.connection.calls)
        last = self._last_look[1] if self._last_look and nothing_since else None
        wanted = {
            "screenshot": screenshot,
            "elements": elements,
            "unless_same": bool(last and last.settled and not last.partial),
        }
        reply = self.connection.call("observe", SCREEN_SECONDS, **wanted)
        seen = last if last and reply.fields.get("same") else replies.observation(reply, self.screen)
        self._last_look = (screenshot, elements, self.connection.calls), seen
        self._marks = [element.box.center for element in seen.elements]
        return seen

    def act(self, action: Action, *, confined: bool = False) -> ActionResult:
        """Do one action. A bad one gives an error in the result, and leaves no key or button held down.

        Python that is `confined` cannot touch files, processes or sockets.
        """
        if isinstance(action, Done | Fail):
            return ActionResult()
        if isinstance(action, Shell):
            folder = next((each.target for each in reversed(self.opened) if each.app == "terminal"), HOME)
            return shell.run(self.connection, action, self._shell_timeout, folder, on_screen=self.track != "shell")
        self._require_screen()
        self.connection.unsettled = True
        ask = self.connection.ask_observer
        try:
            if isinstance(action, Python):
                names = {f"index_{mark}": point for mark, point in enumerate(self._marks, 1) if "index_" in action.code}
                limits = {"seconds": self._action_timeout, "timeout": self._action_timeout + INPUT_SECONDS}
                reply = ask("python", "act", code=action.code, names=names, confined=confined, **limits)
            elif isinstance(action, Wait):
                reply = ask("wait", "act", timeout=max(0.0, min(float(action.seconds), MOST_WAIT_SECONDS)))
            else:
                reply = ask("input", "act", events=events_for(action, self._marks, self.screen), timeout=INPUT_SECONDS)
        except Refused as error:
            return ActionResult(str(error))
        except ValueError as error:
            with suppress(Refused):
                ask("input", events=[["release_all"]], timeout=0)
            return ActionResult(str(error))
        failure, output = (replies.field(reply, name, replies.TEXT) for name in ("failure", "output"))
        return ActionResult(failure or None, output)

    def clock(self) -> float:
        """As `time.monotonic`, less the time that actions and observations have waited for a processor."""
        return self.connection.clock()

    def open(self, target: str, *, app: str | None = None) -> None:
        """Open a file, a folder or a URL, in `app` or the application for its kind. Returns when it takes input."""
        if "://" not in target:
            target = guest_path(target)
            kind = self.run(["stat", "--dereference", "--format=%F", "--", target])
            if kind.returncode:
                raise FileNotFoundError(errno.ENOENT, "No such file or directory in the guest", target)
            app = app or ("files" if kind.stdout.strip() == "directory" else None)
        openers = (
            name for name, each in self.apps.items() if any(fnmatch.fnmatch(target.lower(), p) for p in each.opens)
        )
        app = app or next(openers, "editor")
        if app not in self.apps:
            raise registry.unknown("application on this desktop named", app, self.apps)
        if not self._opening:
            self.opened.append(Opened(app, target))
        if self.has_screen:
            self._open_on_screen(Opened(app, target))

    def write(self, path: str, data: bytes | str) -> None:
        """Write a file of at most 256 MiB as the user, making its folders."""
        if not isinstance(data, str | bytes | bytearray | memoryview):
            raise TypeError(f"a file's content is bytes or a str, not {type(data).__name__}")
        content = data.encode() if isinstance(data, str) else bytes(data)
        with as_os_error(path):
            self.connection.request("write", content, path=guest_path(path))

    def copy(self, source: str | os.PathLike[str], target: str, *, skip: Sequence[str] = ()) -> None:
        """Copy a file or a folder of the host, so that it becomes `target`. A folder that is there keeps its files.

        What has a name that matches `skip` stays behind, and so do `.git`, `.env`, caches and dbt's build folders.
        """
        folder, name = posixpath.split(guest_path(target))
        self.write("/tmp/.copied.tar", copying.archive(copying.listed(source, skip), name))
        unpack = 'mkdir -p "$0" && tar -xmf /tmp/.copied.tar -C "$0" --no-overwrite-dir && rm /tmp/.copied.tar'
        if (result := self.run(["sh", "-c", unpack, folder])).returncode:
            raise UsageError(f"{source} cannot be copied to {target}: {result.stderr.strip()[-400:]}")

    def read(self, path: str) -> bytes:
        """Read a file of at most 256 MiB as the user. Raises OSError as `open` would."""
        with as_os_error(path):
            return self.connection.request("read", path=guest_path(path), limit=MAX_FILE_BYTES, follow_links=True).blob

    def run(self, command: str | Sequence[str], *, timeout: float = 60, user: str = "user") -> CommandResult:
        """Run a bash command, or a list of arguments with no shell, in the home folder. Raises TimeoutError."""
        return self.connection.run(command, timeout, user, clean=False)

    def launch(self, name: str, command: Sequence[str], *, user: str = "user") -> None:
        """Start a program and leave it running. `name` stands for it in `await_port` and in errors."""
        with as_os_error(command[0]):
            self.connection.request("launch", name=name, command=list(command), user=user)

    def await_port(self, name: str, port: int, *, timeout: float = 120) -> None:
        """Wait until the launched program `name` listens on the guest's loopback."""
        self.connection.request("await_port", name=name, port=port, timeout=timeout)

    def wait_for(self, what: str, condition: Callable[[Observation], _T | None], *, timeout: float = 120) -> _T:
        """Look at the elements again and again, until `condition` gives something true, and return that."""
        deadline = self.clock() + timeout
        while not (found := condition(seen := self.observe(screenshot=False))):
            if self.clock() > deadline:
                titles = sorted({element.window for element in seen.elements} - {""})
                raise GuestError(f"waited {timeout:g} s for {what}; the windows are {titles}")
            self.connection.ask_observer("wait", timeout=1)
        return found

    def _boot(self) -> None:
        self.connection.call(
            "boot",
            MARGIN_SECONDS,
            apps=list(self.apps),
            environment={name: value for app in self.apps.values() for name, value in app.environment.items()},
            secrets=self.secrets,
            memory_mb=self.limits.memory_mb,
            process_limit=self.limits.processes,
            screen=self.screen if self.has_screen else None,
        )
        if self.network:
            self.connection.sandbox.connect()

    def _start_apps(self) -> None:
        for app in self.apps.values():
            app.start(self)
            if self.has_screen:
                app.start_on_screen(self)

    def _require_screen(self) -> None:
        if self.has_screen:
            return
        self.connection.call("start_screen", MARGIN_SECONDS, screen=self.screen)
        self.has_screen = True
        for app in self.apps.values():
            app.start_on_screen(self)
        for each in self.opened:
            self._open_on_screen(each)

    def _open_on_screen(self, opened: Opened) -> None:
        outermost, self._opening = not self._opening, True
        try:
            self.apps[opened.app].open(self, opened.target)
        finally:
            self._opening = not outermost


def _announce(line: str) -> None:
    print(f"spiderdesk: {line}", file=sys.stderr)
