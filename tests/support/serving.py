"""A real `spiderdesk serve`, as a process of its own."""

import contextlib
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

NOTES_SUITE = Path(__file__).parent.parent / "serve/suite"
GRADED_SUITE = Path(__file__).parent.parent / "cases/suite"


class Serving(NamedTuple):
    address: str
    process: subprocess.Popen
    log: Path


@contextlib.contextmanager
def serving(*arguments, prefix=(), python=sys.executable, **options):
    command = [*prefix, python, "-m", "spiderdesk", "serve", *map(str, arguments)]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, **options) as process,
    ):
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://"), Path(log.name).read_text()
            yield Serving(address, process, Path(log.name))
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(120)
            finally:
                process.kill()
        assert "Traceback" not in Path(log.name).read_text(), Path(log.name).read_text()[-4000:]
