"""Values in reasons, at a bounded length."""

import unicodedata
from collections.abc import Iterable
from datetime import datetime, time
from enum import Enum
from itertools import islice

from spiderdesk.checks.tables.table import Unusable

_MAX_CHARACTERS = 40
_MAX_ITEMS = 8


def shorten(text: str, limit: int = _MAX_CHARACTERS) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-(limit // 2) :]}"


def show(value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, Unusable):
        return f"<{shorten(value.description)}>"
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, str):
        # Decomposed accents look like composed ones, so they are spelled out.
        text = shorten(value)
        return shorten(repr(text) if unicodedata.is_normalized("NFC", text) else ascii(text), _MAX_CHARACTERS + 10)
    return shorten(str(value).removesuffix(".0"))


def listed(items: Iterable[str]) -> str:
    head = list(islice(items, _MAX_ITEMS + 1))
    return ", ".join(head[:_MAX_ITEMS]) + (", …" if len(head) > _MAX_ITEMS else "")


def show_all(values: Iterable[object]) -> str:
    return f"[{listed(map(show, values))}]"
