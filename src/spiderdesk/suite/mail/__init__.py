"""The mail client's driver. A message's text is never quoted in a step, whose sentence says what to write."""

import glob
import re
from email.utils import getaddresses

from spiderdesk.actions import Click
from spiderdesk.apps.mail import WINDOW
from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError
from spiderdesk.observation import Element, Observation
from spiderdesk.suite import windows
from spiderdesk.suite.editor import Text, now
from spiderdesk.tasks import Finding, Step, Work, click, press, see, see_gone, write
from spiderdesk.tasks.steps import Gesture, NotYet, Target

_REPLY, _NEW = "Reply to *", "New message to *"


def to_mail() -> Step:
    return Step("Switch to the mail client in the taskbar.", windows.bring_up(WINDOW))


def search(words: Text, sentence: str = "") -> Step:
    """List only the folder's messages that have these words, as a phrase, in their subject or sender."""
    typed: Work = [click("text", "Search", window=WINDOW), press("ctrl+a"), write(words), press("enter")]
    named = "it" if callable(words) else f"“{words}”"
    return Step(sentence or f"Search the mail for {named}.", typed)


def read(subject_pattern: Text, *findings: Work, sentence: str = "") -> Step:
    """Open the newest listed message whose subject fits. An older one than the list shows needs `search` first."""

    def row(seen: Observation) -> Element:
        column = Target("table-column-header", "Subject", window=WINDOW)(seen).box
        for cell in seen.find_all("table-cell", now(subject_pattern), window=WINDOW):
            if column.x <= cell.box.center[0] < column.x + column.width:
                return cell
        raise NotYet(f"a message whose subject is {now(subject_pattern)!r}")

    def choose(seen: Observation) -> Gesture:
        cell = row(seen)
        return Gesture([Click(*cell.box.center)], cell)

    def opened(seen: Observation) -> Gesture:
        return see("label", glob.escape(row(seen).name), window=WINDOW)(seen)

    named = "" if callable(subject_pattern) else f" “{subject_pattern.strip('*').replace('*', '…')}”"
    return Step(sentence or f"Open the message{named} and read it.", choose, opened, *findings)


def shown(what: str, pattern: str) -> Finding[re.Match[str]]:
    """The pattern's first match in the open message's body. `^` and `$` match at each line."""

    def match(seen: Observation) -> re.Match[str] | None:
        body = seen.find("text", "", window=WINDOW)
        return re.search(pattern, body.text, re.MULTILINE) if body else None

    return Finding(what, match)


def reply(text: Text, sentence: str) -> list[Step]:
    """To the open message's sender, above the quote."""

    def quote_the_text(seen: Observation) -> Gesture:
        """Balsa asks which parts to quote if a text file is attached."""
        if seen.find("push-button", "OK", window="Select parts*"):
            return click("push-button", "OK", window="Select parts*")(seen)
        return see("text", text="*wrote:*", window=_REPLY)(seen)

    started: Work = [click("push-button", "Reply", window=WINDOW), quote_the_text, _in_front(_REPLY)]
    return [Step("Click Reply.", started), Step(sentence, write(text)), _send(_REPLY)]


def compose(to: Text, subject: Text, text: Text, sentence: str) -> list[Step]:
    """`to` is one address, or several with commas between them."""
    entered = _in_front("New message to *@*")
    addressed = "Type the recipient's address" if callable(to) else f"Type {to} as the recipient"
    titled = "Type a subject" if callable(subject) else f"Type the subject “{subject}”"
    return [
        Step("Click Compose.", click("push-button", "Compose", window=WINDOW), _in_front(_NEW)),
        Step(f"{addressed}, and click the Subject field.", write(to), click("text", "Subject:", window=_NEW)),
        Step(f"{titled}, and press Tab.", entered, write(subject), press("tab")),
        Step(sentence, write(text)),
        _send(_NEW),
    ]


def send_off_screen(desktop: Desktop, to: str, subject: str, text: str) -> None:
    """With the `mail` command, which returns once the server has logged it. `to` is as `compose`'s."""
    command = ["sh", "-c", 'printf "%s\\n" "$0" | mail -s "$@"', text.removesuffix("\n"), subject]
    if (result := desktop.run(command + [address for _, address in getaddresses([to])])).returncode:
        raise GuestError(f"the mail was not sent: {result.stderr[-400:]}")


def _send(title: str) -> Step:
    return Step("Send it with Ctrl+Enter.", press("ctrl+enter"), see_gone("frame", title), _outbox_is_empty)


def _outbox_is_empty(seen: Observation) -> Gesture:
    """A message is counted beside the Outbox until the server has taken it."""
    outbox = Target("table-cell", "Outbox", window=WINDOW)(seen)
    folders = Target("tree-table", window=WINDOW)(seen).box
    for cell in seen.find_all("table-cell", "[1-9]*", window=WINDOW):
        if cell.box.y == outbox.box.y and cell.box.x < folders.x + folders.width:
            raise NotYet("an empty Outbox")
    return Gesture(element=outbox)


def _in_front(title: str) -> Work:
    return see("toggle-button", title, state="checked")
