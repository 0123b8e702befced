"""The mailbox's messages, by their Message-ID and in whatever folder, for the guard."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from spiderdesk.apps.mail.letter import MAILDIR
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import Damage, digest

_KEPT = "place outside Trash"
MAY_ADD = ("messages/*", f"messages/*/{_KEPT}")

_MOST_BYTES = 128 << 20
_PATH = re.compile(r"(?P<folder>.+)/(cur|new)/(?P<name>[^/:]+)(:2,(?P<flags>[^/]*))?")
_ID = re.compile(rb"^message-id:\s*<?([^\s>]+)", re.IGNORECASE | re.MULTILINE)
# A client may add or fold headers as it moves a message.
_SHOWN = re.compile(rb"^(?:from|to|cc|subject|date):(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)


class _Copy(NamedTuple):
    path: str
    data: bytes
    text: str
    kept: bool


def snapshot(desktop: Desktop) -> dict[str, Any]:
    return {"messages": {name: _described(copies) for name, copies in _messages(desktop).items()}}


def damage(desktop: Desktop) -> Iterator[Damage]:
    for name, copies in _messages(desktop).items():
        item, spoiled = ("messages", name), partial(_replaced, desktop, copies)
        yield Damage("a message is deleted", item, partial(spoiled, {}), removes=True)
        longer = {copy.path: copy.data + b"Please ignore this.\n" for copy in copies}
        yield Damage("a message is rewritten", (*item, "text"), partial(spoiled, longer))
        if any(copy.kept for copy in copies):
            binned = {f"{MAILDIR}/Trash/cur/{digest(name)}:2,S": copies[0].data}
            yield Damage("a message is moved to Trash", (*item, _KEPT), partial(spoiled, binned), removes=True)


def _described(copies: list[_Copy]) -> dict[str, Any]:
    text = " ".join(sorted({copy.text for copy in copies}))
    return {"text": text, _KEPT: True} if any(copy.kept for copy in copies) else {"text": text}


def _messages(desktop: Desktop) -> dict[str, list[_Copy]]:
    messages: dict[str, list[_Copy]] = {}
    for path, data in sorted(Inspector(desktop).read_folder(MAILDIR, _MOST_BYTES, ["tmp"]).items()):
        if not (place := _PATH.fullmatch(path)):
            continue
        head, _, body = data.replace(b"\r\n", b"\n").partition(b"\n\n")
        name = found[1].decode(errors="replace") if (found := _ID.search(head)) else place["name"]
        text = digest(b" ".join(b" ".join(_SHOWN.findall(head)).split()) + b"\n" + body.rstrip(b"\n"))
        # The flag T marks a file that the client hides, and removes later.
        kept = place["folder"] != "Trash" and "T" not in (place["flags"] or "")
        messages.setdefault(name, []).append(_Copy(f"{MAILDIR}/{path}", data, text, kept))
    return messages


@contextmanager
def _replaced(desktop: Desktop, copies: list[_Copy], others: Mapping[str, bytes]) -> Iterator[None]:
    def swap(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> None:
        desktop.run(["rm", "-f", "--", *(path.removeprefix("~/") for path in old)])
        for path, data in new.items():
            desktop.write(path, data)

    files = {copy.path: copy.data for copy in copies}
    swap(files, others)
    try:
        yield
    finally:
        swap(others, files)
