"""Web applications leave many fields unnamed, so these find an element by what is next to it, and act on it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from spiderdesk.actions import Click, MouseDown, MouseUp, Move, Scroll
from spiderdesk.observation import Element, Observation
from spiderdesk.tasks import Finding, Target, Work
from spiderdesk.tasks.steps import Gesture, Look, NotYet

_HALF_A_LINE = 14


@dataclass(frozen=True)
class After(Target):
    """A match that follows `caption` in the page's order. A dialog comes after the page that it covers."""

    caption: Target = field(default_factory=Target)

    def find(self, seen: Observation) -> Element | None:
        caption = self.caption.find(seen)
        return caption and super().find(Observation(b"", seen.elements[seen.elements.index(caption) + 1 :]))


@dataclass(frozen=True)
class Level(Target):
    """A match on the same line as `caption`."""

    caption: Target = field(default_factory=Target)

    def find(self, seen: Observation) -> Element | None:
        if not (caption := self.caption.find(seen)):
            return None
        line = [each for each in seen.elements if abs(each.box.center[1] - caption.box.center[1]) <= _HALF_A_LINE]
        return super().find(Observation(b"", line))


def after(caption: str | Target, role: str = "*", name: str = "*", nth: int = 0, state: str | None = None) -> Target:
    return After(
        role, name, state=state, nth=nth, caption=Target(name=caption) if isinstance(caption, str) else caption
    )


def level_with(
    caption: str | Target, role: str = "*", name: str = "*", nth: int = 0, state: str | None = None
) -> Target:
    return Level(
        role, name, state=state, nth=nth, caption=Target(name=caption) if isinstance(caption, str) else caption
    )


def hit(target: Target, count: int = 1) -> Look:
    return lambda seen: Gesture([Click(*target(seen).box.center, count=count)], target(seen))


def hover(target: Target) -> Look:
    return lambda seen: Gesture([Move(*target(seen).box.center)], target(seen))


def spot(target: Target) -> Look:
    """Wait until it shows."""
    return lambda seen: Gesture(element=target(seen))


def lose(target: Target) -> Look:
    """Wait until it is gone."""

    def look(seen: Observation) -> Gesture:
        if seen.partial or target.find(seen):
            raise NotYet(f"the last of {target}")
        return Gesture()

    return look


def later(move: Callable[[], Look]) -> Look:
    """A move that is made up only when its step is reached, so that it can use a `Finding`."""
    return lambda seen: move()(seen)


def reach(move: Look, *, over: Target, up: int = -3) -> Look:
    """A move whose target a small screen may hide. While that is missing, turn the wheel over an element.

    It waits instead while `over` is missing too. Once the wheel changes nothing, it waits and then tries the other way.
    """
    before: list[Element] = []

    def look(seen: Observation) -> Gesture:
        nonlocal before, up
        try:
            return move(seen)
        except NotYet:
            if seen.partial or not (area := over.find(seen)):
                raise
            if seen.elements == before:
                before, up = [], -up
                raise
            before = seen.elements
            return Gesture([Scroll(*area.box.center, up=up)], area, again=True)

    return look


def carry(source: Target, destination: Target, right: int = 0, down: int = 0) -> Work:
    """Drag and drop. A page accepts a drop only once the pointer has moved within its target, as `drag`'s may not."""

    def lift(seen: Observation) -> Gesture:
        x, y = source(seen).box.center
        destination(seen)
        return Gesture([Move(x, y), MouseDown(), Move(x + 10, y), Move(x + 20, y)], source(seen))

    def put_down(seen: Observation) -> Gesture:
        x, y = destination(seen).box.center
        approach = [Move(x + right - short, y + down) for short in (4, 2, 0)]
        return Gesture([*approach, MouseUp()], destination(seen))

    return [lift, put_down]


def page_text(seen: Observation) -> str:
    """With nothing between the pieces, since a page may split even a word among elements."""
    return "".join(each.text or each.name for each in seen.elements)


def in_page(what: str, pattern: str) -> Finding[re.Match[str]]:
    """The pattern's first match in the page's text."""
    return Finding(what, lambda seen: re.search(pattern, page_text(seen)))
