"""PID 1: answers the host's requests, and exits when the channel closes, which ends the whole sandbox.

It never talks to the X server or to an application, so nothing that the agent does can make it hang.
"""

import contextlib
import os
import resource
import select
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spiderdesk import protocol
from spiderdesk.guest import clock, files, processes, session, stdio, tree, user_namespace, watchdog
from spiderdesk.guest.observer_link import ObserverLink
from spiderdesk.guest.screenshot import Framebuffer
from spiderdesk.guest.shell import Shell
from spiderdesk.protocol import Message

_CHANNEL = 3
# As the kernel reports SIGKILL, and as a shell does.
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)


class Guest:
    """The requests that the host can make, one method each. A request's blob is the `data` argument."""

    observer: ObserverLink
    framebuffer: Framebuffer

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._shell: Shell | None = None

    def boot(
        self,
        apps: list[str],
        environment: dict[str, str],
        secrets: dict[str, str],
        memory_mb: int,
        process_limit: int,
        screen: list[int] | None,
    ) -> Message:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # The kernel counts this limit for each user apart, so the agent cannot use up PID 1's share.
        most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        limit = process_limit if most == resource.RLIM_INFINITY else min(process_limit, most)
        resource.setrlimit(resource.RLIMIT_NPROC, (limit, limit))
        watchdog.start(memory_mb)
        session.set_environment(apps, environment, secrets)
        if screen:
            session.start_x_server(*screen)
        session.make_home(apps)
        if screen:
            self._join_screen(*screen)
        return Message({})

    def start_screen(self, screen: list[int]) -> Message:
        """For a guest that booted with none."""
        session.start_x_server(*screen)
        self._join_screen(*screen)
        return Message({})

    def _join_screen(self, width: int, height: int) -> None:
        session.start_window_manager()
        self.observer = ObserverLink()
        self.observer.call("await_window_manager", {})
        self.framebuffer = Framebuffer(session.FRAMEBUFFER, width, height)

    def use_resolver(self, address: str) -> Message:
        Path("/run/resolv.conf").write_text(f"nameserver {address}\n")
        return Message({})

    def observe(self, elements: bool, screenshot: bool, unless_same: bool) -> Message:
        try:
            seen = self.observer.call("observe", {"elements": elements, "unless_same": unless_same})
        except ChildProcessError:
            # The agent can cut the observer off from the X server, but the framebuffer is still there to read.
            seen = {"elements": [], "partial": True}
        return Message(seen, self.framebuffer.png() if screenshot and "same" not in seen else b"")

    def screen(self, request: str, arguments: dict[str, Any]) -> Message:
        return Message(self.observer.call(request, arguments))

    def act(self, request: str, arguments: dict[str, Any]) -> Message:
        """As `screen`, for an agent, who is told of what was killed for memory."""
        kills = watchdog.kernel_kills()
        reply = {"failure": "", "output": "", **self.observer.call(request, arguments)}
        if news := watchdog.news(reply.get("killed", False) and watchdog.kernel_kills() != kills):
            if reply["failure"]:
                reply["failure"] += f": {news}"
            else:
                reply["output"] += f"[{news}]\n"
        return Message(reply)

    def shell(self, command: str, folder: str, on_screen: bool, timeout: float) -> Message:
        """`folder` is where the first shell starts. One that has ended is replaced, in the folder that it was in."""
        lost, kills = clock.lost(), watchdog.kernel_kills()
        if self._shell and self._shell.ended:
            self._shell.close()
            folder, self._shell = self._shell.folder, None
        environment = session.environment_of("user")
        self._shell = self._shell or Shell(environment if on_screen else session.without_screen(environment), folder)
        status, output = self._shell.run(command, timeout)
        if news := watchdog.news(status in _KILLED and watchdog.kernel_kills() != kills):
            output += f"[{news}]\n".encode()
        if on_screen:
            with contextlib.suppress(ChildProcessError):
                self.observer.call("expect_change", {})
        return Message({"status": status, "ended": self._shell.ended, "delay": clock.lost() - lost}, output)

    def run(self, command: list[str], user: str, timeout: float, clean: bool, data: bytes = b"") -> Message:
        environment = session.environment_of(user, clean)
        kills = watchdog.kernel_kills()
        code, stdout, stderr = processes.run(command, user, environment, data, timeout)
        if code in _KILLED and (news := watchdog.news(watchdog.kernel_kills() != kills)):
            stderr += f"[{news}]\n".encode()
        return Message({"returncode": code, "stdout_size": len(stdout)}, stdout + stderr)

    def launch(self, name: str, command: list[str], user: str) -> Message:
        processes.launch(name, command, user, session.environment_of(user))
        return Message({})

    def attach(self, command: list[str], user: str) -> Message:
        (descriptor,) = socket.recv_fds(self._channel, 1, 1)[1]
        with socket.socket(fileno=descriptor) as stream:
            streams = {"stdin": stream, "stdout": stream, "stderr": subprocess.DEVNULL}
            processes.spawn(command, user, session.environment_of(user), **streams)
        return Message({})

    def await_port(self, name: str, port: int, timeout: float) -> Message:
        processes.await_socket(name, socket.AF_INET, ("127.0.0.1", port), timeout)
        return Message({})

    def write(self, path: str, data: bytes = b"") -> Message:
        files.write(path, data)
        return Message({})

    def read(self, path: str, limit: int, follow_links: bool) -> Message:
        return Message({}, files.read(path, limit, follow_links))

    def read_folder(self, path: str, limit: int, skip: list[str]) -> Message:
        contents = files.read_folder(path, limit, skip)
        return Message({"files": [[name, len(data)] for name, data in contents.items()]}, b"".join(contents.values()))

    def read_tree(
        self, roots: list[str], skip: list[str], known: dict[str, str] | None, logs: list[str], limit: int
    ) -> Message:
        found = tree.read_tree(roots, skip, known, logs, limit)
        listed = [[path, *each[:3], None if each.data is None else len(each.data)] for path, each in found.items()]
        return Message({"entries": listed}, b"".join(each.data or b"" for each in found.values()))

    def stop_user(self) -> Message:
        processes.stop_user()
        return Message({})

    def pause_user(self) -> Message:
        return Message({"paused": processes.pause_user()})

    def resume_user(self, paused: list[int]) -> Message:
        processes.resume(paused)
        return Message({})


def _answer(guest: Guest, request: Message) -> Message:
    arguments = dict(request.fields, **({"data": request.blob} if request.blob else {}))
    clock.resume()
    try:
        handler: Callable[..., Message] = getattr(guest, arguments.pop("op"))
        return handler(**arguments)
    except (OSError, ValueError) as error:
        return Message(
            {"error": getattr(error, "strerror", None) or str(error), "errno": getattr(error, "errno", None)}
        )
    except processes.Crashed as error:
        sys.exit(str(error))


def _exit_when_closed(descriptor: int) -> None:
    """The main thread may be deep in a long request when the host dies."""
    poller = select.poll()
    poller.register(descriptor, select.POLLRDHUP)
    poller.poll()
    os._exit(0)


def main() -> None:
    os.umask(0o022)
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    if "--user-namespace" in sys.argv:
        user_namespace.enter(int(sys.argv[sys.argv.index("--user-namespace") + 1]))
    channel = stdio.channel() if "--stdio" in sys.argv else socket.socket(fileno=_CHANNEL)
    channel.set_inheritable(False)
    threading.Thread(target=_exit_when_closed, args=(channel.fileno(),), daemon=True).start()
    processes.start_reaper()
    guest = Guest(channel)
    try:
        while True:
            protocol.send(channel, _answer(guest, protocol.receive(channel)))
    except (EOFError, ConnectionError):
        os._exit(0)
    except Exception:  # noqa: BLE001 - the host shows this log as the reason why the sandbox ended
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    main()
