"""Gives a set-up's script to a server's own client."""

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError

_PATH = "/tmp/set-up-script"
_SECONDS = 180


def run_script(desktop: Desktop, command: str, script: str, user: str, refusal: str) -> str:
    """`command` reads the script on its standard input. Returns its output, or raises GuestError with `refusal`."""
    desktop.write(_PATH, script)
    result = desktop.run(f"{command} < {_PATH}", user=user, timeout=_SECONDS)
    desktop.run(["rm", _PATH])
    if result.returncode:
        raise GuestError(f"{refusal}: {result.stderr[-1000:]}")
    return result.stdout
