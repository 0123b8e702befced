"""What solutions share in the terminal."""

import re
from collections.abc import Callable, Mapping

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.observation import Observation
from spiderdesk.tasks import Finding, Step, Work, press, see, write


def enter(line: str | Callable[[], str]) -> Work:
    """Type a command, and wait for the next prompt."""
    return [write(line), press("enter"), see("terminal", text="*$")]


def command(purpose: str, line: str) -> Step:
    """`purpose` is all that the verbose instruction says of the command."""
    return Step(f"{purpose}.", enter(line))


def printed(what: str, pattern: str) -> Finding[str]:
    """The pattern's group where it last matches on the terminal's screen."""

    def read(seen: Observation) -> str | None:
        screen = seen.find("terminal")
        matches = re.findall(pattern, screen.text if screen else "", re.MULTILINE)
        return matches[-1] if matches else None

    return Finding(what, read)


def shell(desktop: Desktop, script: str) -> None:
    """Run a script off screen, for a set-up or an end state. Any failure in it is the template's."""
    result = desktop.run(["bash", "-e", "-c", script], timeout=180)
    if result.returncode:
        # dbt and others give their errors on stdout.
        said = f"{result.stdout[-1000:].strip()}\n{result.stderr[-1000:].strip()}".strip()
        raise GuestError(f"a template's script ended with status {result.returncode}: {said}")


def write_all(desktop: Desktop, folder: str, files: Mapping[str, bytes | str]) -> None:
    for name, data in files.items():
        desktop.write(f"{folder}/{name}", data)
