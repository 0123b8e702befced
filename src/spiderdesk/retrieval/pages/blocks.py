"""A page as a flat list of blocks, and the three forms in which any run of blocks can be written."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

Style = Literal["", "code", "strong", "em", "separator"]


class Span(NamedTuple):
    text: str
    style: Style = ""


SEPARATOR = Span(" | ", "separator")
"""What stands between two cells of a row."""


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "code", "item", "row"]
    spans: tuple[Span, ...]
    level: int = 0
    """A heading's rank or an item's depth, from 1."""
    number: int | None = None
    """An item's place in a numbered list."""

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def as_text(blocks: Sequence[Block]) -> str:
    return "\n".join(_bullet(block, "  ") + block.text for block in blocks)


def as_markdown(blocks: Sequence[Block]) -> str:
    parts = []
    for kind, run in _runs(blocks):
        if kind == "row":
            rows = [[_markdown(cell).replace("|", "\\|") for cell in _cells(row)] for row in run]
            width = max(map(len, rows))
            rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        elif kind == "item":
            lines = [
                "    " * (depth - 1) + _bullet(item, "") + _markdown(item.spans) for depth, item in _with_depths(run)
            ]
            parts.append("\n".join(lines))
        elif kind == "code":
            fences = [_backticks(block.text, 3) for block in run]
            parts += [f"{fence}\n{block.text}\n{fence}" for fence, block in zip(fences, run, strict=True)]
        else:
            parts += [("#" * block.level + " " + _markdown(block.spans)).lstrip() for block in run]
    return "\n\n".join(parts)


def as_html(blocks: Sequence[Block]) -> str:
    parts = []
    for kind, run in _runs(blocks):
        if kind == "row":
            rows = ["".join(f"<td>{_html(cell)}</td>" for cell in _cells(row)) for row in run]
            parts.append("<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>")
        elif kind == "item":
            parts.append("".join(_html_list(run)))
        else:
            for block in run:
                tag = {"code": "pre", "heading": f"h{block.level}"}.get(kind, "p")
                parts.append(f"<{tag}>{_html(block.spans)}</{tag}>")
    return "\n".join(parts)


def _runs(blocks: Sequence[Block]) -> Iterator[tuple[str, list[Block]]]:
    return ((kind, list(run)) for kind, run in groupby(blocks, lambda block: block.kind))


def _bullet(block: Block, indent: str) -> str:
    if block.kind != "item":
        return ""
    return indent * (block.level - 1) + ("- " if block.number is None else f"{block.number}. ")


def _with_depths(items: list[Block]) -> Iterator[tuple[int, Block]]:
    """A chunk may begin deep inside a list, so depths count from what it contains."""
    levels: list[int] = []
    for item in items:
        levels = [*(level for level in levels if level < item.level), item.level]
        yield len(levels), item


def _cells(row: Block) -> list[list[Span]]:
    cells: list[list[Span]] = [[]]
    for span in row.spans:
        if span.style == "separator":
            cells.append([])
        else:
            cells[-1].append(span)
    return cells


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _markdown(spans: Sequence[Span]) -> str:
    written = ""
    for text, style in spans:
        core = text.strip()
        if style == "code" and core:
            ticks, gap = _backticks(core, 1), " " * ("`" in core)
            marked = f"{ticks}{gap}{core}{gap}{ticks}"
        else:
            mark = {"strong": "**", "em": "*"}.get(style, "") if core else ""
            marked = mark + re.sub(r"[\\`*<]|\](?=[(:])|&(?=#?\w+;)|\b_|_\b", r"\\\g<0>", core) + mark
        written += text.replace(core, marked, 1)
    # What would otherwise open a heading, a quotation, a list or a fence.
    return re.sub(r"(?m)^(\d+(?=[.)](?: |$)))?([#>+~=-]|(?<=\d)[.)])", r"\1\\\2", written)


def _html(spans: Sequence[Span]) -> str:
    escaped = ((html.escape(text, quote=False), style) for text, style in spans)
    return "".join(f"<{style}>{text}</{style}>" if style else text for text, style in escaped)


def _html_list(items: list[Block]) -> Iterator[str]:
    opened: list[str] = []
    for depth, item in _with_depths(items):
        tag = "ul" if item.number is None else "ol"
        while len(opened) > depth or (len(opened) == depth and opened[-1] != tag):
            yield f"</li></{opened.pop()}>"
        if len(opened) == depth:
            yield "</li>"
        else:
            opened.append(tag)
            yield f"<{tag}>" if item.number in (None, 1) else f'<ol start="{item.number}">'
        yield f"<li>{_html(item.spans)}"
    yield from (f"</li></{tag}>" for tag in reversed(opened))
