"""Desktop notifications, by Xfce's service."""

import html
import json

from spiderdesk.desktop import Desktop
from spiderdesk.errors import GuestError

_SERVICE = "org.freedesktop.Notifications"
_GDBUS = "/opt/mail/libexec/gdbus"
_CALL = [_GDBUS, "call", "--session", "--dest", _SERVICE, "--object-path", "/org/freedesktop/Notifications", "--method"]
_TITLE = "Mail"
_MOST_CHARACTERS = 300


def show(desktop: Desktop, text: str) -> str:
    """Returns the notification's number, once it is on the screen."""
    text = " ".join(text.split())[:_MOST_CHARACTERS].strip()
    # The body is markup, and a time limit of 0 is none.
    body = json.dumps(html.escape(text, quote=False), ensure_ascii=False)
    notify = [*_CALL, f"{_SERVICE}.Notify", _TITLE, "0", "mail-unread", _TITLE, body, "[]", "{}", "0"]
    if (result := desktop.run(notify)).returncode:
        # The service has not started yet, or has ended after ten idle minutes.
        desktop.launch("notifications", ["/opt/mail/libexec/notifications"])
        desktop.run([_GDBUS, "wait", "--session", "--timeout", "50", _SERVICE])
        if (result := desktop.run(notify)).returncode:
            raise GuestError(f"the notification was not shown: {result.stderr[-400:]}")
    desktop.wait_for("the notification", lambda seen: any(each.name == text for each in seen.find_all("label")))
    return result.stdout.split()[1].rstrip(",)")


def remove(desktop: Desktop, number: str) -> None:
    """A click may have removed it already."""
    desktop.run([*_CALL, f"{_SERVICE}.CloseNotification", number])
