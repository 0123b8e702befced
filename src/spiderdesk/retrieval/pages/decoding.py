"""From bytes to text that is safe to store and to print."""

import codecs
import re

_LOOK_LIKE_ASCII = ("utf-7", "hz")
_BINARY = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Terminal controls, overrides of the writing direction, and what is no character at all.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


class Unreadable(Exception):
    """One page cannot be read. The message says why, and the other pages are added all the same."""


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", re.sub(r"\r\n?|[\v\f\x85]", "\n", _COLOUR.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def decode(data: bytes, served_as: str | None = None) -> tuple[str, str | None]:
    """The text, and the encoding's name if that had to be guessed. `served_as` is the charset that a server gave."""
    import chardet

    shown = data
    if served_as and not served_as.startswith("utf"):
        # chardet takes a declaration only from the bytes. The padding keeps UTF-16's code units aligned.
        shown = f'<meta charset="{served_as}">'.encode(errors="replace").ljust(64) + data
    found = chardet.detect(shown, max_bytes=len(shown) + 1, prefer_superset=True, exclude_encodings=_LOOK_LIKE_ASCII)
    # Where the detector is unsure, Windows-1252 is the web's default.
    encoding = (found["confidence"] > chardet.MINIMUM_THRESHOLD and found["encoding"]) or "cp1252"
    text = data.decode(encoding, errors="replace")
    start = text[:8192]
    if start.startswith("%PDF-") or len(_BINARY.findall(start)) > max(2, len(start) // 100):
        raise Unreadable("it is a binary file, not text")
    name = codecs.lookup(encoding).name
    is_declared = found["mime_type"] in ("text/html", "text/xml")
    is_certain = (is_declared or name.startswith("utf") or text.isascii()) and not text.endswith("\ufffd")
    return printable(text), None if is_certain else name
