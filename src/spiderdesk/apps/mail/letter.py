"""A message as a Maildir file, and the address book."""

import hashlib
import mimetypes
from base64 import encodebytes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email.header import Header
from email.utils import encode_rfc2231, format_datetime, formataddr, parseaddr, quote
from functools import cached_property

DOMAIN = "larkfell.example"
AGENT = f"analyst@{DOMAIN}"
AGENT_NAME = "Data Desk"
MAILDIR = "~/Mail"
FOLDERS = ("Inbox", "Sent", "Drafts", "Trash", "Archive")
ADDRESS_BOOK = ".balsa/contacts.vcf"

_PLAIN = "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n"


@dataclass(frozen=True)
class Letter:
    sender: str
    """As `Name <address>`."""
    subject: str
    text: str
    sent: datetime
    to: Sequence[str] = (AGENT,)
    cc: Sequence[str] = ()
    in_reply_to: str = ""
    """Another letter's `message_id`."""
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    folder: str = "Inbox"
    read: bool = False

    def __post_init__(self) -> None:
        if self.sent.utcoffset() is None:
            raise ValueError("a letter's `sent` needs a time zone")
        if self.folder not in FOLDERS:
            raise ValueError(f"a letter's folder is one of {', '.join(FOLDERS)}, not {self.folder!r}")
        if isinstance(self.to, str) or isinstance(self.cc, str):
            raise TypeError("a letter's `to` and `cc` are lists of addresses")
        headers = "".join([self.sender, self.subject, *self.to, *self.cc, self.in_reply_to, *self.attachments])
        if "\n" in headers or "\r" in headers:
            raise ValueError("only a letter's text may have several lines")

    @property
    def message_id(self) -> str:
        """With its angle brackets. It does not depend on `folder` or `read`."""
        return f"<{self._key}@{DOMAIN}>"

    @property
    def path(self) -> str:
        """Relative to the home folder. Names sort by date."""
        return f"Mail/{self.folder}/cur/{int(self.sent.timestamp())}.{self._key}.desktop:2,{'S' * self.read}"

    def as_bytes(self) -> bytes:
        """Written by hand, since the `email` package takes a millisecond a letter and would encode long lines."""
        headers = {
            "Date": format_datetime(self.sent),
            "From": _address(self.sender),
            "To": ", ".join(map(_address, self.to)),
            "Cc": ", ".join(map(_address, self.cc)),
            "Subject": self.subject if self.subject.isascii() else Header(self.subject, "utf-8").encode(),
            "Message-ID": self.message_id,
            "In-Reply-To": self.in_reply_to,
            "References": self.in_reply_to,
            "MIME-Version": "1.0",
        }
        head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
        body = _PLAIN + "\n" + self.text.removesuffix("\n") + "\n"
        if self.attachments:
            parts = [body, *(_attachment(name, data) for name, data in self.attachments.items())]
            body = f'Content-Type: multipart/mixed; boundary="{self._key}"\n'
            body += "".join(f"\n--{self._key}\n{part}" for part in parts) + f"\n--{self._key}--\n"
        return (head + body).encode()

    @cached_property
    def _key(self) -> str:
        facts = [self.sender, self.subject, self.text, self.sent.isoformat(), *self.to, *self.cc, *self.attachments]
        return hashlib.sha256("\0".join(facts).encode()).hexdigest()[:20]


def address_book(people: Mapping[str, str]) -> dict[str, bytes]:
    """The client's address book, from addresses by name: a file of vCards, by its path in the home folder."""
    cards = (
        f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nEMAIL;TYPE=INTERNET:{address}\nEND:VCARD\n"
        for name, address in people.items()
    )
    return {ADDRESS_BOOK: "".join(cards).encode()}


def _address(text: str) -> str:
    if text == AGENT:
        return f"{AGENT_NAME} <{AGENT}>"
    return text if text.isascii() else formataddr(parseaddr(text))


def _attachment(name: str, data: bytes) -> str:
    # Python's own table, so that the host's makes no difference.
    kind = _TYPES.guess_type(name)[0] or "application/octet-stream"
    named = f'filename="{quote(name)}"' if name.isascii() else f"filename*={encode_rfc2231(name, 'utf-8')}"
    head = f"Content-Type: {kind}\nContent-Disposition: attachment; {named}\nContent-Transfer-Encoding: base64\n"
    return f"{head}\n{encodebytes(data).decode()}"


_TYPES = mimetypes.MimeTypes()
