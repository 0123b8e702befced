"""Starts code servers and runs as forks of a process that has imported Dagster and none of the user's code."""

# mypy: disable-error-code="import-not-found"
import contextlib
import gc
import importlib
import multiprocessing
import os
import socket
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from multiprocessing import forkserver
from multiprocessing.context import ForkServerContext, ForkServerProcess
from types import SimpleNamespace
from typing import Any

_PRELOADED = """
    dagster._cli dagster._grpc.server dagster._core.storage.runs.sqlite.sqlite_run_storage
    dagster._core.storage.event_log.sqlite.sqlite_event_log dagster._core.storage.schedules.sqlite
    dagster._core.storage.local_compute_log_manager dagster._core.run_coordinator.queued_run_coordinator
    dagster._core.launcher.default_run_launcher sqlalchemy.dialects.sqlite sqlite3
""".split()


def _run_in(environment: Mapping[str, str], target: Callable[..., object], *arguments: object) -> None:
    os.environ.clear()
    os.environ.update(environment)
    target(*arguments)


class _Context(ForkServerContext):
    def Process(self, target: Callable[..., object], args: Sequence[object]) -> ForkServerProcess:  # type: ignore[override]
        """It has its parent's variables, those of a .env file too, as a spawned process would."""
        return ForkServerProcess(target=_run_in, args=(dict(os.environ), target, *args))


def _command_line(arguments: Sequence[str]) -> None:
    from dagster._cli import main

    sys.argv = ["dagster", *arguments]
    main()


class _CodeServer:
    """As much of `subprocess.Popen` as Dagster asks of a code server."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._process = _Context().Process(_command_line, [arguments])
        self._process.start()
        self.pid, self.terminate, self.wait = self._process.pid, self._process.terminate, self._process.join

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    def poll(self) -> int | None:
        return self.returncode


def _fork_the_fork_server(unwanted: socket.socket) -> None:
    """multiprocessing would start a new interpreter for it, and another for each process that has children."""
    address = os.path.join(tempfile.mkdtemp(prefix="dagster-"), "forks")
    alive_reader, alive_writer = os.pipe()
    server = vars(forkserver)["_forkserver"]
    server._forkserver_address, server._forkserver_alive_fd = address, alive_writer
    server.ensure_running = lambda: None
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        gc.freeze()
        if not os.fork():
            unwanted.close()
            os.close(alive_writer)
            # Only the projects need it, so the web server does not wait for it.
            importlib.import_module("pandas")
            gc.freeze()
            gc.enable()
            forkserver.main(listener.detach(), alive_reader, [])
    os.close(alive_reader)


def install(close_in_forks: socket.socket) -> None:
    """Before any thread starts."""
    for module in _PRELOADED:
        importlib.import_module(module)
    from dagster._core.execution import compute_logs
    from dagster._grpc import server

    # Four more processes for each run would only copy its output to a console that nobody sees.
    compute_logs.tail_to_stream = lambda path, stream: contextlib.nullcontext()
    spawn = server.open_ipc_subprocess

    def open_code_server(command: Sequence[str], **options: Any) -> object:
        ours = list(command[:3]) == [sys.executable, "-m", "dagster"] and not options.get("cwd")
        return _CodeServer(command[3:]) if ours else spawn(command, **options)

    server.open_ipc_subprocess = open_code_server
    server.multiprocessing = SimpleNamespace(**vars(multiprocessing) | {"get_context": lambda _: _Context()})
    _fork_the_fork_server(close_in_forks)
