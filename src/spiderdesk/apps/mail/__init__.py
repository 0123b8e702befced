"""Mail: the client Balsa over Maildir folders, the `mail` command, and a server that logs what they send."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from spiderdesk.apps.mail import notifications, packages
from spiderdesk.apps.mail import state as mailbox_state
from spiderdesk.apps.mail.letter import AGENT, AGENT_NAME, DOMAIN, FOLDERS, MAILDIR, Letter, address_book
from spiderdesk.desktop import App, Desktop
from spiderdesk.desktop.layer import app_layer
from spiderdesk.errors import GuestError
from spiderdesk.guards import Damage
from spiderdesk.observation import Observation

__all__ = [
    "AGENT",
    "AGENT_NAME",
    "DOMAIN",
    "MAILDIR",
    "PORT",
    "PRINT_SENT",
    "SERVER_USER",
    "WINDOW",
    "Letter",
    "Mail",
    "address_book",
    "deliver",
    "opening",
    "sent",
]

PORT = 2525
SERVER_USER = "service"
WINDOW = "Balsa: *"
"""The pattern of the main window's title."""

_LOG = "/opt/mail/state/sent.jsonl"
# A line that is still being written has no line end, so `read` leaves it out.
PRINT_SENT = f'echo [; gap=; while read -r line; do printf %s "$gap$line"; gap=,; done < {_LOG}; echo ]'
"""A command for evidence, to be run as `SERVER_USER`. It prints a list of each message's `to`, `sender`, `subject`,
`text`, `message_id` and `attachments`."""

_SETTINGS = ".balsa/config"
_BRING_UP = (
    "/opt/mail/libexec/gdbus call --session --dest org.desktop.Balsa --object-path /org/desktop/Balsa "
    "--method org.gtk.Application.Activate {}"
)
_INSTALL = f"""
    install -d -o {SERVER_USER} -m 700 state
    install -o {SERVER_USER} -m 600 /dev/null {_LOG}
    for folder in {" ".join(f"Mail/{folder}" for folder in FOLDERS)} .balsa/Outbox; do
        mkdir -p home/$folder/cur home/$folder/new home/$folder/tmp
    done
    install -m 644 /dev/null home/.balsa/config-private
    ln -s {packages.ROOT}/usr/share/balsa .balsa
    ln -s mail bin/mailx
"""


class Mail(App):
    """The mailbox is the user's. What was sent is in a log that only the server's own user can read."""

    recipe = app_layer("mail", __file__, _INSTALL, on=packages.RECIPE)
    memory_mb = 60
    scratch = (MAILDIR,)
    may_add = mailbox_state.MAY_ADD

    _notification = ""
    _loading = False

    def start(self, desktop: Desktop) -> None:
        desktop.launch("smtp", ["/opt/mail/libexec/serve-smtp", str(PORT), _LOG], user=SERVER_USER)
        # It takes a moment, and even a desktop that starts its servers late can then send.
        desktop.await_port("smtp", PORT)

    def start_on_screen(self, desktop: Desktop) -> None:
        width, height = desktop.screen
        sizes = f"\n[Geometry]\nNotebookHeight={height // 2 - 120}\nIndexSubjectWidth={max(width - 790, 200)}\n"
        desktop.write(f"~/{_SETTINGS}", self.recipe.files[f"/opt/mail/home/{_SETTINGS}"] + sizes.encode())

    def launch(self, desktop: Desktop) -> None:
        if desktop.run(_BRING_UP).returncode:
            desktop.launch("mail", ["/opt/mail/bin/balsa"])
            self._loading = True

    def open(self, desktop: Desktop, target: str) -> None:
        if not self._loading:
            self.launch(desktop)
        self._loading = False
        desktop.wait_for("the list of messages", self.is_ready)

    def is_ready(self, seen: Observation) -> object:
        return seen.find("toggle-button", WINDOW, state="checked") and seen.find("table-column-header", window=WINDOW)

    def announce(self, desktop: Desktop, text: str) -> None:
        """Show a notification, in place of the last. With no text, remove it."""
        if self._notification:
            notifications.remove(desktop, self._notification)
        self._notification = notifications.show(desktop, text) if text and desktop.has_screen else ""

    def offer_to_shell(self, desktop: Desktop) -> str:
        return (
            f"Your mail, as {AGENT}, is in the Maildir folders under {MAILDIR} as one plain text file a message, and "
            "`mail -H` lists the Inbox. Send with `echo TEXT | mail -s SUBJECT ADDRESS`, or by SMTP to "
            f"localhost:{PORT} with no password."
        )

    def snapshot(self, desktop: Desktop) -> Mapping[str, Any]:
        return mailbox_state.snapshot(desktop)

    def damage(self, desktop: Desktop, state: Mapping[str, Any]) -> Iterable[Damage]:
        return mailbox_state.damage(desktop)


@contextmanager
def opening(desktop: Desktop) -> Iterator[None]:
    """Open the client, if there is a screen, while other work is done. It would cover a window that the work opened."""
    if desktop.has_screen:
        cast(Mail, desktop.apps["mail"]).launch(desktop)
    yield
    if desktop.has_screen:
        desktop.open(MAILDIR, app="mail")


def deliver(desktop: Desktop, *letters: Letter) -> None:
    """Put letters in their folders. An open client shows them at once."""
    moves = []
    for letter in letters:
        moves += [letter.path.replace("/cur/", "/tmp/"), letter.path]
        desktop.write(f"~/{moves[-2]}", letter.as_bytes())
    if (result := desktop.run(["/opt/mail/libexec/deliver", *moves])).returncode:
        raise GuestError(f"the mail was not delivered: {result.stderr[-400:]}")


def sent(desktop: Desktop, since: int = 0) -> list[dict[str, Any]]:
    """What `PRINT_SENT` prints, less the first `since` messages."""
    result = desktop.run(["tail", "-n", f"+{since + 1}", _LOG], user=SERVER_USER)
    if result.returncode:
        raise GuestError(f"the log of sent mail cannot be read: {result.stderr[-400:]}")
    return [json.loads(line) for line in result.stdout.split("\n")[:-1]]
