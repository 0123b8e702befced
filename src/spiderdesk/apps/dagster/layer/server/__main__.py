"""What `dagster dev` runs, from one import: the web server and the daemon in this process, and the rest in forks.

The project is loaded when the port is first called, so that it can be written while the imports go on.
"""

# mypy: disable-error-code="import-not-found"
import gc
import os
import select
import socket
import sys

PORT = 3000
PROJECT = os.path.expanduser("~/pipelines")
_BACKFILL_SECONDS, _SENSOR_SECONDS = 2, 2
_ASSET_STATUS_MS = 2000


def serve(listener: socket.socket) -> None:
    import dagster._daemon.controller as daemons
    import dagster._daemon.sensor
    import uvicorn
    from dagster._core.workspace.context import WorkspaceProcessContext
    from dagster._core.workspace.load_target import WorkspaceFileTarget
    from dagster._utils.log import configure_loggers
    from dagster_webserver.webserver import DagsterWebserver

    class Webserver(DagsterWebserver):  # type: ignore[misc]
        def relative_path(self, rel: str) -> str:
            return rel.replace("webapp/build", "/opt/dagster/pages")

    gc.freeze()
    gc.enable()
    configure_loggers(log_level="WARNING")
    select.select([listener], [], [])
    instance = dagster.DagsterInstance.get()
    # With one workspace for both, the daemon sees new definitions as soon as they are reloaded.
    target = WorkspaceFileTarget(paths=[f"{PROJECT}/workspace.yaml"])
    workspace = WorkspaceProcessContext(instance, target, version=dagster.__version__, code_server_log_level="WARNING")
    required = daemons.create_daemons_from_instance(instance)
    daemons.DEFAULT_DAEMON_INTERVAL_SECONDS = _BACKFILL_SECONDS
    dagster._daemon.sensor.MIN_INTERVAL_LOOP_TIME = _SENSOR_SECONDS
    daemons.DagsterDaemonController(workspace, required)
    site = Webserver(workspace, "", _ASSET_STATUS_MS).create_asgi_app()
    uvicorn.Server(uvicorn.Config(site, log_level="warning", ws_per_message_deflate=False)).run([listener])


def main() -> None:
    listener = socket.create_server(("127.0.0.1", PORT))
    os.makedirs(PROJECT, exist_ok=True)
    os.chdir(PROJECT)
    os.environ["DAGSTER_IS_DEV_CLI"] = "1"
    os.environ["PATH"] = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    # Bytecode knows its source's time only to the second, so it could hide a quick edit from a reload.
    sys.dont_write_bytecode = True
    gc.disable()

    import cached_storage
    import forked_processes

    cached_storage.install()
    forked_processes.install(close_in_forks=listener)
    serve(listener)


main()
