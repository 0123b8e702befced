"""What the log says of a message."""

import email
import email.policy
import re
from email.message import Message
from html.parser import HTMLParser
from typing import cast


def described(sender: str, recipients: list[str], data: bytes) -> dict[str, object]:
    entry: dict[str, object] = {"to": recipients, "sender": sender}
    entry |= {"subject": "", "text": "", "message_id": "", "attachments": []}
    data = data.replace(b"\r\n", b"\n")
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        entry["subject"] = _header(message, "subject").strip()
        entry["message_id"] = _header(message, "message-id").strip()
        body = message.get_body(("plain", "html"))
        entry["text"] = "" if body is None else _text(body)
        entry["attachments"] = [name for part in message.walk() if (name := part.get_filename())]
    # The parser raises errors of many kinds on broken headers. What was sent is then logged as it came.
    except Exception:  # noqa: BLE001
        entry["text"] = data.decode(errors="replace")
    return entry


def _header(message: Message, name: str) -> str:
    return str(message.get(name, "")).encode(errors="surrogateescape").decode(errors="replace")


def _text(part: Message) -> str:
    # A script often sends UTF-8 and declares nothing, or ASCII.
    charset = part.get_content_charset("utf-8").replace("us-ascii", "utf-8")
    text = cast(bytes, part.get_payload(decode=True)).decode(charset, errors="replace").replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return _Page(text).text
    if str(part.get_param("format")).lower() == "flowed":
        return _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
    return text


def _unflowed(text: str, delete_space: bool) -> str:
    """By RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        line = line[depth:].removeprefix(" ")
        flows = line.endswith(" ") and line != "-- "
        line = line[:-1] if flows and delete_space else line
        if depth == open_depth:
            paragraphs[-1].append(line)
        else:
            paragraphs.append([">" * depth + " " * bool(depth and line), line])
        open_depth = depth if flows else None
    return "\n".join(map("".join, paragraphs))


class _Page(HTMLParser):
    BLOCKS = frozenset(["p", "div", "br", "tr", "li", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6"])
    UNSEEN = frozenset(["script", "style", "title"])

    def __init__(self, source: str) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unseen = False
        self.feed(source)
        self.close()
        lines = (line.strip() for line in "".join(self.pieces).split("\n"))
        self.text = "".join(f"{line}\n" for line in lines if line)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.unseen = tag in self.UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self.unseen = False
        self.pieces.append("\n" if tag in self.BLOCKS else " " if tag in ("td", "th") else "")

    def handle_data(self, data: str) -> None:
        if not self.unseen:
            self.pieces.append(re.sub(r"\s+", " ", data))
