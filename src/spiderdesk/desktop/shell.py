"""A `Shell` action, and the words for how it ended."""

from spiderdesk.actions import ActionResult, Shell
from spiderdesk.desktop import replies
from spiderdesk.desktop.connection import Connection
from spiderdesk.sandbox.channel import Refused

DEFAULT_SECONDS = 300
MOST_SECONDS = 3600
MAX_COMMAND_CHARACTERS = 200_000

_ENDED = "[The shell has ended. The next command gets a new one, in the same folder but without its variables.]\n"


def run(connection: Connection, action: Shell, usual_seconds: float, folder: str, on_screen: bool) -> ActionResult:
    """The first shell starts in `folder`. Only one that is `on_screen` is told where the screen is."""
    if not isinstance(action.command, str):
        raise TypeError(f"Shell takes a str, not {type(action.command).__name__}")
    seconds = usual_seconds if action.timeout is None else action.timeout
    if fault := _fault_in(action.command, seconds):
        return ActionResult(fault)
    try:
        reply = connection.request("shell", command=action.command, folder=folder, on_screen=on_screen, timeout=seconds)
    except Refused as error:
        return ActionResult(f"the shell could not start: {error}")
    connection.unsettled = on_screen
    status, output = replies.field(reply, "status", replies.STATUS), reply.blob.decode(errors="replace")
    if reply.fields.get("ended"):
        output += "\n" * (output[-1:] not in ("", "\n")) + _ENDED
    if status is None:
        return ActionResult(f"the command ran for over {seconds:g} s and was stopped", output)
    return ActionResult(f"the command ended with status {status}" if status else None, output, status)


def _fault_in(command: str, seconds: object) -> str:
    if not (isinstance(seconds, int | float) and 0 < seconds <= MOST_SECONDS):
        return f"a command's timeout is over 0 and at most {MOST_SECONDS:,} seconds, not {seconds!r:.40}"
    if len(command) > MAX_COMMAND_CHARACTERS:
        return f"a command has at most {MAX_COMMAND_CHARACTERS:,} characters, not {len(command):,}"
    return "a command cannot hold a NUL character" if "\0" in command else ""
