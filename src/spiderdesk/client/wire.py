"""Observations and results as JSON, for both ends of a connection."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spiderdesk.actions import ActionResult
from spiderdesk.observation import Box, Element, Observation
from spiderdesk.observation.observation import DEFAULT_TOKENS

Json = dict[str, Any]

PROTOCOL = 1
"""It is raised when a client and a server of different releases would misread each other."""
MAX_REQUEST_BYTES = 4 << 20
SESSION_TOKEN_START = "episode-"
"""By this a client tells a session that is gone from a mistyped address."""


class RemoteCheck(NamedTuple):
    """As `CheckResult`."""

    name: str
    passed: bool
    reason: str
    guard: bool
    progress: float
    quality: float | None
    wrong_items: list[str]


@dataclass(frozen=True)
class RemoteVerdict:
    passed: bool
    score: float
    partial: float
    checks: list[RemoteCheck]
    """Empty unless its reasons were asked for."""
    quality: float | None = None

    @property
    def quality_or_partial(self) -> float:
        return self.partial if self.quality is None else self.quality


@dataclass(frozen=True)
class ServedObservation(Observation):
    """It has the marks that the server drew, which saves drawing them again."""

    drawn: Mapping[int, bytes] = field(default_factory=dict, repr=False, compare=False)
    """By the table's budget."""

    def marked(self, max_tokens: int | None = DEFAULT_TOKENS) -> bytes:
        return self.drawn.get(max_tokens or 0) or super().marked(max_tokens)


def observation_as_json(seen: Observation, marked: bytes = b"") -> Json:
    pictures = {"screenshot": seen.screenshot, "marked": marked}
    return {
        **{name: base64.b64encode(png).decode() or None for name, png in pictures.items()},
        "elements": [vars(each) for each in seen.elements],
        "partial": seen.partial,
        "settled": seen.settled,
        "text": seen.text,
    }


def observation_in(sent: Json, table_tokens: int) -> ServedObservation:
    elements = [
        Element(each["role"], each["name"], each["text"], Box(*each["box"]), tuple(each["states"]), each["window"])
        for each in sent["elements"]
    ]
    screenshot, marked = (base64.b64decode(sent[name] or "") for name in ("screenshot", "marked"))
    return ServedObservation(
        screenshot, elements, sent["partial"], sent["settled"], sent["text"], {table_tokens: marked}
    )


def picture_in(sent: Json) -> bytes:
    """The one that a model is shown, if any."""
    return base64.b64decode(sent["marked"] or sent["screenshot"] or "")


def results_in(sent: list[Json]) -> list[ActionResult]:
    return list(map(ActionResult.from_json, sent))


def verdict_in(sent: Json) -> RemoteVerdict:
    checks = [RemoteCheck(**each) for each in sent.get("checks", [])]
    return RemoteVerdict(sent["status"] == "passed", sent["score"], sent["partial"], checks, sent.get("quality"))
