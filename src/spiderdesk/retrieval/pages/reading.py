"""Reads one document, in any of the formats, as a page."""

import hashlib
import html
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from spiderdesk.retrieval.pages import markup
from spiderdesk.retrieval.pages.blocks import Block, Span
from spiderdesk.retrieval.pages.chunks import Chunk, cut
from spiderdesk.retrieval.pages.decoding import Unreadable, decode, one_line

Format = Literal["html", "markdown", "text"]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
}
MAX_PAGE_BYTES = 8_000_000
TOO_LARGE = f"it is larger than the limit of {MAX_PAGE_BYTES // 1_000_000} MB a page"

# Raise this when the same bytes would give other chunks, so that the next `docs add` reads every page again.
_READER_VERSION = 1
_LONGEST_TITLE = 200
# Dense Markdown takes its parser seconds and hundreds of megabytes for each million characters.
_LONGEST_MARKDOWN = 2_000_000
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(\w[\w-]*:.*?)\n---[ \t]*(\n|\Z)", re.DOTALL)
# Comments, MDX's components, and the tags that authors use within a line.
_MARKUP_IN_A_LINE = re.compile(
    r"<!--|</?([A-Z][a-z]\w*|a|abbr|b|br|code|div|em|font|i|img|kbd|li|mark|ol|p|small|span|strong|su[bp]|tt|u|ul)[\s/>]"
)
_RULE = re.compile(r"^([=~^*#-])\1{2,}[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    source: str
    format: Format
    data: bytes
    title: str = ""
    """A title from outside the document, which then wins over its own."""
    encoding: str | None = None

    @property
    def digest(self) -> str:
        about = repr((_READER_VERSION, self.format, self.title, self.encoding))
        return hashlib.sha256(about.encode() + self.data).hexdigest()


@dataclass(frozen=True)
class Page:
    title: str
    chunks: list[Chunk]
    guessed_encoding: str | None = None


def read(document: Document) -> Page:
    text, guess = decode(document.data, document.encoding)
    title, blocks = {"html": _html, "markdown": _markdown, "text": _plain}[document.format](text)
    if not blocks:
        raise Unreadable("it has no text")
    heading = next((block.text for block in blocks if block.kind == "heading"), "")
    title = one_line(document.title) or title or heading or posixpath.basename(document.source.rstrip("/"))
    return Page(title[:_LONGEST_TITLE], list(cut(blocks)), guess)


def _html(text: str) -> tuple[str, list[Block]]:
    root = markup.parse(text)
    return markup.title_of(root), markup.content_of(root)


def _markdown(text: str) -> tuple[str, list[Block]]:
    if len(text) > _LONGEST_MARKDOWN:
        raise Unreadable(f"it is longer than the limit of {_LONGEST_MARKDOWN:,} characters for Markdown")
    title = ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := re.search(r"^title:(.*)", front[1], re.MULTILINE):
            title = one_line(named[1]).strip("\"'")
    markdown = MarkdownIt("commonmark").enable("table")
    markdown.add_render_rule("html_inline", _inline_tag)
    return title, markup.content_of(markup.parse(f"<body>{markdown.render(text)}"))


def _inline_tag(renderer: object, tokens: Sequence[Token], place: int, *settings: object) -> str:
    """In `cp <file> <title>` the brackets mark placeholders. Read as a tag, the second would swallow the page."""
    tag = tokens[place].content
    return tag if _MARKUP_IN_A_LINE.match(tag) else html.escape(tag)


def _plain(text: str) -> tuple[str, list[Block]]:
    blocks: list[Block] = []
    for paragraph in re.split(r"\n(?:[ \t]*\n)+", text):
        lines = [line.rstrip() for line in paragraph.split("\n") if line.strip()]
        if len(lines) > 2 and _RULE.match(lines[0]) and _RULE.match(lines[2]):
            del lines[0]
        if len(lines) > 1 and _RULE.match(lines[1]):
            blocks.append(Block("heading", (Span(lines[0].strip()),), 2 if blocks else 1))
            del lines[:2]
        if any(line[0].isspace() or "  " in line or "\t" in line for line in lines[1:]):
            blocks.append(Block("code", (Span("\n".join(lines)),)))  # Its layout means something.
        elif lines:
            blocks.append(Block("paragraph", (Span("\n".join(lines).lstrip()),)))
    first_line = one_line(blocks[0].text.partition("\n")[0]) if blocks else ""
    return (first_line if len(first_line) <= 100 else ""), blocks
