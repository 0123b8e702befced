"""Makes the handbook's site of the Markdown pages in handbook/."""

import datetime
import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

import yaml

from spiderdesk.world.people import COMPANY

SECTIONS = ("Policies", "Definitions", "Systems", "Runbooks")

_HERE = Path(__file__).parent
_FRAME = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title} - Data handbook</title>
<link rel="stylesheet" href="style.css">
<header><a href="index.html">{company} data handbook</a></header>
<main>
<h1>{title}</h1>
{body}</main>
</html>
"""
_PRECEDENCE = """\
<p>How the data desk works, and what the company's figures mean. When sources disagree:</p>
<ul>
<li>Where two pages differ, the one that was updated later holds. Old pages are kept, and not all are marked.</li>
<li>A later written notice from a sender, or from the owner of a rule, holds over the handbook.</li>
<li>A source system (the shop's database, a sender's file, an API) holds over the warehouse, and the warehouse over
any report, dashboard or workbook that is made from it.</li>
</ul>
"""


@dataclass(frozen=True)
class Page:
    text: str
    title: str
    section: str
    owner: str
    updated: datetime.date
    superseded_by: str = ""
    """Another page's file name, without its ending."""


def pages(folder: Path = _HERE / "handbook") -> dict[str, Page]:
    found = {}
    for path in sorted(folder.glob("*.md")):
        try:
            _, front, text = path.read_text(encoding="utf-8").split("---\n", 2)
            found[path.stem] = page = Page(text, **yaml.safe_load(front))
        except (ValueError, TypeError, yaml.YAMLError) as error:
            raise ValueError(f"the front matter of {path.name} cannot be read: {error}") from error
        if page.section not in SECTIONS:
            raise ValueError(f"the section of {path.name} must be one of {', '.join(SECTIONS)}")
        if page.superseded_by and not (folder / f"{page.superseded_by}.md").exists():
            raise ValueError(f"{path.name} is superseded by a page that does not exist")
    return found


def site(pages: dict[str, Page]) -> dict[str, str]:
    """Its files, by name."""
    files = {f"{name}.html": _framed(page.title, _article(page, pages)) for name, page in pages.items()}
    return files | {"index.html": _framed("Contents", _index(pages)), "style.css": (_HERE / "style.css").read_text()}


def _framed(title: str, body: str) -> str:
    return _FRAME.format(company=COMPANY, title=escape(title), body=body)


def _article(page: Page, pages: dict[str, Page]) -> str:
    from markdown_it import MarkdownIt

    head = f'<p class="byline">{page.section}. Kept by {escape(page.owner)}. Updated {_date(page.updated)}.</p>\n'
    if later := page.superseded_by:
        head += f'<p class="banner">This page is superseded by {_link(later, pages[later])}.</p>\n'
    body: str = MarkdownIt("commonmark", {"html": False}).enable("table").render(page.text)
    body = re.sub(r'(href="[\w-]+)\.md\b', r"\1.html", body).replace("&quot;", '"')
    # A table's row on one line, for those who read it in a terminal.
    return head + re.sub(r"\n(?=<t[dh][ >]|</tr>)", "", body)


def _index(pages: dict[str, Page]) -> str:
    body = _PRECEDENCE
    ordered = sorted(pages.items(), key=lambda each: (bool(each[1].superseded_by), each[1].title))
    for section in SECTIONS:
        body += f'<h2>{section}</h2>\n<table class="pages">\n'
        for name, page in ordered:
            if page.section == section:
                row, note = ('<tr class="old">', " (superseded)") if page.superseded_by else ("<tr>", "")
                cells = (_link(name, page) + note, escape(page.owner), _date(page.updated))
                body += row + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"
        body += "</table>\n"
    return body


def _link(name: str, page: Page) -> str:
    return f'<a href="{name}.html">{escape(page.title)}</a>'


def _date(day: datetime.date) -> str:
    return f"{day:%b} {day.day}, {day.year}"
