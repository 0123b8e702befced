"""Reads the content of an HTML page as blocks, and leaves out its navigation."""

import re
from itertools import groupby

from lxml import etree, html
from lxml.html import HtmlElement

from spiderdesk.retrieval.pages.blocks import SEPARATOR, Block, Span, Style
from spiderdesk.retrieval.pages.decoding import Unreadable, one_line, printable


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_NEVER_CONTENT = _names("head title script style noscript template svg iframe object button select dialog nav footer")
_NAVIGATION_ROLES = _names("navigation banner contentinfo search complementary menu menubar dialog")
_NAVIGATION_NAME = re.compile(
    r"(^|[\s_-])(nav|navbar|navigation|navheader|navfooter|(main|sub)?menu|(sphinx)?sidebar|breadcrumbs?|toc|footer"
    r"|pagination|related|relatedtopics|headerlink|hash-link|skip|cookies?)($|[\s_-])",
    re.IGNORECASE,
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = _names(
    "p div section article main aside header blockquote dl dt dd figure figcaption details summary hr center address "
    "form fieldset table caption tr td th ul ol li pre"
) | set(_HEADINGS)
_STYLES: dict[str, Style] = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), "code"),
    **dict.fromkeys(("strong", "b"), "strong"),
    **dict.fromkeys(("em", "i", "var"), "em"),
}
_DEEPEST = 250


def parse(text: str) -> HtmlElement:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = html.document_fromstring(text.encode(), parser=parser)
    except etree.ParserError:
        raise Unreadable("it has no text") from None
    return root


def title_of(root: HtmlElement) -> str:
    return one_line(root.findtext("head/title") or "")


def content_of(root: HtmlElement) -> list[Block]:
    reader = _Reader()
    landmarks = [*root.iter("main"), *root.iterfind(".//*[@role='main']")]
    for part in (max(landmarks, key=_length) if landmarks else root, root):
        reader.read(part, "", 0)
        reader.end_block()
        if reader.blocks:
            break
    return reader.blocks


def _length(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def _share_of_links(element: HtmlElement) -> float:
    return sum(_length(link) for link in element.iter("a") if link.get("href")) / max(_length(element), 1)


def _contains(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None


def _is_navigation(element: HtmlElement, before_content: bool) -> bool:
    tag, role = element.tag, element.get("role")
    if tag in _NEVER_CONTENT or role in _NAVIGATION_ROLES:
        return True
    if tag in ("html", "body", "main", *_HEADINGS) or role == "tabpanel":
        return False
    if element.get("hidden") is not None or re.search(r"display:\s*none", element.get("style", "")):
        return True
    if tag in ("header", "aside") and next(element.iterancestors("main", "article", "section"), None) is None:
        return not _contains(element, "h1") and role != "note"
    if tag in ("ul", "ol") and before_content and _share_of_links(element) > 0.9:
        return True
    # Names are only hints: a section about menus has the id "menu" too.
    if (tag in _BLOCKS or tag == "a") and _NAVIGATION_NAME.search(
        f"{element.get('class', '')} {element.get('id', '')}"
    ):
        is_brief = _length(element) < 200 and not _contains(element, "pre", *_HEADINGS)
        return not _contains(element, "h1") and (is_brief or _share_of_links(element) > 0.5)
    return False


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._spans: list[Span] = []
        self._next = Block("paragraph", ())
        self._numbers: list[int | None] = []
        """For each open list, the number of its next item."""
        self._flat = False
        """Inside a heading or a row, where nothing starts a block."""

    def read(self, element: HtmlElement, style: Style, depth: int) -> None:
        tag = str(element.tag)
        if depth > _DEEPEST:
            raise Unreadable(f"its tags nest more than {_DEEPEST} deep")
        if depth and _is_navigation(element, before_content=not self.blocks):
            return
        style = "code" if style == "code" else _STYLES.get(tag, style)
        if tag == "br" or (self._flat and tag in _BLOCKS):
            self._spans.append(Span(" "))
            self._read_inside(element, style, depth)
            self._spans.append(Span(" "))
        elif not self._flat and (tag == "pre" or (tag == "code" and element.text_content().strip().count("\n") > 1)):
            self._read_code(element)
        elif tag in _BLOCKS:
            self.end_block()
            self._read_block(element, style, depth)
        else:
            self._read_inside(element, style, depth)

    def end_block(self) -> None:
        spans, self._spans = _tidy(self._spans), []
        if any(span.style != "separator" for span in spans):
            self.blocks.append(Block(self._next.kind, spans, self._next.level, self._next.number))
            self._next = Block("paragraph", ())

    def _read_inside(self, element: HtmlElement, style: Style, depth: int) -> None:
        self._spans.append(Span(element.text or "", style))
        for child in element:
            self.read(child, style, depth + 1)
            self._spans.append(Span(child.tail or "", style))

    def _read_code(self, element: HtmlElement) -> None:
        self.end_block()
        for line_break in element.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        if code := printable(element.text_content()).rstrip().lstrip("\n"):
            self.blocks.append(Block("code", (Span(code),)))

    def _read_block(self, element: HtmlElement, style: Style, depth: int) -> None:
        tag = str(element.tag)
        if tag in _HEADINGS:
            self._read_flat(Block("heading", (), int(tag[1])), [element], depth)
        elif tag == "tr" and not _contains(element, "table", "pre", *_HEADINGS):  # Those mean a table used for layout.
            self._read_flat(Block("row", ()), list(element), depth)
        elif tag in ("ul", "ol"):
            start = element.get("start", "")
            self._numbers.append(None if tag == "ul" else int(start) if re.fullmatch("[0-9]{1,6}", start) else 1)
            self._read_inside(element, style, depth)
            self.end_block()
            self._numbers.pop()
        else:
            if tag == "li":
                number = self._numbers[-1] if self._numbers else None
                self._next = Block("item", (), max(len(self._numbers), 1), number)
                if number is not None:
                    self._numbers[-1] = number + 1
            self._read_inside(element, style, depth)
            self.end_block()
            if tag == "li":
                self._next = Block("paragraph", ())

    def _read_flat(self, block: Block, cells: list[HtmlElement], depth: int) -> None:
        self._next, self._flat = block, True
        for place, cell in enumerate(cells):
            self._spans += [SEPARATOR] * (place > 0)
            self._read_inside(cell, "", depth + 1)
        self.end_block()
        self._next, self._flat = Block("paragraph", ()), False


def _tidy(spans: list[Span]) -> tuple[Span, ...]:
    """Collapse white space as a browser does, and join neighbours of one style."""
    kept: list[Span] = []
    gap = False
    for text, style in spans:
        if style == "separator":
            kept.append(SEPARATOR)
        elif words := one_line(text):
            if (gap or text[0].isspace()) and kept and kept[-1] != SEPARATOR:
                kept.append(Span(" ", style if kept[-1].style == style else ""))
            kept.append(Span(words, style))
            gap = text[-1].isspace()
        else:
            gap = gap or text.isspace()
    joined: list[Span] = []
    for style, run in groupby(kept, lambda span: span.style):
        texts = [span.text for span in run]
        joined += [SEPARATOR] * len(texts) if style == "separator" else [Span("".join(texts), style)]
    return tuple(joined)
