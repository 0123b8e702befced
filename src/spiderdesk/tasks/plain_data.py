"""Expected values to JSON and back, keeping the types that JSON lacks."""

import base64
import dataclasses
import datetime
import decimal
import math
from collections.abc import Callable, Mapping
from typing import Any

from spiderdesk.checks import Table

_DECODERS: dict[str, Callable[[Any], object]] = {
    "$bytes": base64.b64decode,
    "$date": datetime.date.fromisoformat,
    "$datetime": datetime.datetime.fromisoformat,
    "$decimal": decimal.Decimal,
    "$float": float,
    "$table": lambda parts: Table(*decode(parts)),
    "$dict": lambda items: {key: decode(value) for key, value in items.items()},
}


def encode(value: object, on_bytes: Callable[[bytes], bytes] = bytes) -> Any:
    """Tuples come back as lists, and records as dicts."""
    match value:
        case float() if not math.isfinite(value):
            return {"$float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case bytes():
            return {"$bytes": base64.b64encode(on_bytes(value)).decode()}
        case datetime.datetime():
            return {"$datetime": value.isoformat()}
        case datetime.date():
            return {"$date": value.isoformat()}
        case decimal.Decimal():
            return {"$decimal": str(value)}
        case Table():
            return {"$table": encode([value.columns, value.rows], on_bytes)}
        case list() | tuple():
            return [encode(item, on_bytes) for item in value]
        case Mapping() if all(isinstance(key, str) for key in value):
            items = {key: encode(item, on_bytes) for key, item in value.items()}
            return {"$dict": items} if items.keys() & _DECODERS.keys() else items
        case _ if dataclasses.is_dataclass(value):
            return encode(vars(value), on_bytes)
    raise TypeError(f"an expected value must be plain data, with text for keys, not {value!r:.80}")


def decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return [decode(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    tag = next(iter(stored.keys() & _DECODERS.keys()), None)
    return _DECODERS[tag](stored[tag]) if tag else _DECODERS["$dict"](stored)
