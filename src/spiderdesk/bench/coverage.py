"""Whether our elements miss any that the baseline would show to an agent."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree

from spiderdesk.bench.figures import Figure
from spiderdesk.desktop.replies import without_unseen
from spiderdesk.desktop.screen import DEFAULT_SCREEN
from spiderdesk.observation import Box, Element

# The kinds of node that Spider2-V keeps in its table.
_KEPT_ROLE = re.compile(
    r"document.*|.*(item|button|heading|label|scrollbar|searchbox|textbox|link|tabelement|textfield|textarea|menu)"
    r"|alert|canvas|check-box|combo-box|entry|icon|image|paragraph|scroll-bar|section|slider|static|table-cell"
    r"|terminal|text"
)
_USABLE = {"enabled", "editable", "expandable", "checkable"}
# LibreOffice places its own widgets a menu bar too high, and has a copy of its menus a menu bar too low.
_SLACK = 30


class Node(NamedTuple):
    role: str
    words: str
    box: Box


def figure(scene: str, ours: Sequence[Element], tree: str) -> Figure:
    theirs = list(visible_nodes(tree))
    lacking = missed(ours, theirs)
    examples = "".join(f"; {node.role} {node.words[:30]!r}" for node in lacking[:3])
    counts = f"{len(ours):,} elements", f"{len(theirs):,} visible"
    return Figure(f"Baseline's elements missed, {scene}", *counts, f"{len(lacking)}{examples}", "none", not lacking)


def visible_nodes(tree: str) -> Iterator[Node]:
    """Those that show, can be used, have a letter or digit in their name or text, and have an area on the screen."""
    for node in etree.fromstring(tree, etree.XMLParser(resolve_entities=False, huge_tree=True)).iter():
        states, box = set(node.get("states", "").split(",")), Box(*json.loads(node.get("box", "[0, 0, 0, 0]")))
        words = _words(without_unseen(str(node.tag), node.get("name", ""))) or _words(node.get("text", ""))
        on_screen = (
            0 <= box.x < DEFAULT_SCREEN.width and 0 <= box.y < DEFAULT_SCREEN.height and min(box.width, box.height) > 1
        )
        shows = {"showing", "visible"} <= states and states & _USABLE
        if shows and on_screen and words and _KEPT_ROLE.fullmatch(str(node.tag)):
            yield Node(str(node.tag), words, box)


def missed(ours: Sequence[Element], theirs: Sequence[Node]) -> list[Node]:
    """A node is there if the elements at its place have all its words, since we fold a caption into its control."""
    lacking = []
    for node in theirs:
        near = "".join(_words(element.name + element.text) for element in ours if _touch(element.box, node.box))
        if not all(word in near.replace(" ", "") for word in node.words.split()):
            lacking.append(node)
    return lacking


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text))


def _touch(first: Box, second: Box) -> bool:
    across = first.x < second.x + second.width and second.x < first.x + first.width
    return across and first.y - _SLACK < second.y + second.height and second.y < first.y + first.height + _SLACK
