"""Checks the shape of what the guest says before the host relies on it."""

import re
import struct
from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from spiderdesk.desktop.screen import LARGEST, Screen
from spiderdesk.errors import GuestLost
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.protocol import Message

_T = TypeVar("_T")

_Pixel = Annotated[int, Field(ge=0, le=LARGEST.width)]
_Length = Annotated[int, Field(ge=1, le=LARGEST.width)]
_ELEMENTS = TypeAdapter(list[tuple[str, str, str, tuple[_Pixel, _Pixel, _Length, _Length], tuple[str, ...], str]])
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
# By role, the parts of a name that are not on the screen, and differ between desktops that are otherwise alike: the
# memory of a tab in Chromium, and the minute at which a file in JupyterLab was set up.
_UNSEEN = {
    "page-tab": re.compile(r" - (High memory|Memory) usage - [\d.,]+.[KMG]B$"),
    "list-item": re.compile(r" Created: [^:]{1,20}:[^:]{1,10} Modified: [^:]{1,20}:[^:]{1,10}(?= Writable: )"),
}

INTEGER = TypeAdapter(int)
STATUS = TypeAdapter[int | None](int | None)
SECONDS = TypeAdapter[float | None](Annotated[float, Field(ge=0, allow_inf_nan=False)] | None)
TEXT = TypeAdapter(str)
FILE_SIZES = TypeAdapter(list[tuple[Any, Annotated[int, Field(ge=0)]]])
TREE = TypeAdapter(list[tuple[Any, str, str, bool, Annotated[int, Field(ge=0)] | None]])


def field(reply: Message, name: str, shape: TypeAdapter[_T]) -> _T:
    try:
        return shape.validate_python(reply.fields.get(name))
    except ValidationError as error:
        raise GuestLost(f"the guest sent a malformed `{name}`: {error.errors()[0]['msg']}") from None


def without_unseen(role: str, name: str) -> str:
    return _UNSEEN[role].sub("", name) if role in _UNSEEN else name


def observation(reply: Message, screen: Screen) -> Observation:
    if reply.blob and not reply.blob.startswith(_PNG_START + struct.pack(">II", *screen)):
        raise GuestLost("the guest sent a screenshot that is no PNG of the screen's size")
    elements = [
        Element(role, without_unseen(role, name), text, Box(*box), states, window)
        for role, name, text, box, states, window in field(reply, "elements", _ELEMENTS)
    ]
    return Observation(reply.blob, elements, bool(reply.fields.get("partial")), bool(reply.fields.get("settled")))
