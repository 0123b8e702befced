"""Commands run in this process, which saves a second for each."""

import contextlib
import threading

from typer.testing import CliRunner

from spiderdesk.cli import app
from spiderdesk.report.viewer.server import Server


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@contextlib.contextmanager
def serving(site):
    with Server(site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
