"""Crawls the part of a site that lies in and below one address's folder."""

import json
import math
import posixpath
import sqlite3
from collections import deque
from collections.abc import Iterator
from urllib.parse import urlsplit

from protego import Protego

from spiderdesk.errors import UsageError
from spiderdesk.retrieval.pages import markup
from spiderdesk.retrieval.pages.decoding import Unreadable, decode, one_line
from spiderdesk.retrieval.pages.reading import MAX_PAGE_BYTES, TOO_LARGE, Document
from spiderdesk.retrieval.sources import Collection, Skipped, Visited
from spiderdesk.retrieval.sources.web import AGENT, MAX_WAIT_SECONDS, MEDIA_TYPES, Answer, Client, Unreachable, resolve

MAX_SITE_BYTES = 2_000_000_000
_MAX_REDIRECTS = 5
_MAX_FAILURES_IN_A_ROW = 10
_MAX_ROBOTS_BYTES = 512_000
_LONGEST_ADDRESS = 2000
_NOT_PAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".pdf", ".zip", ".gz", ".mp4", ".woff2")


class Site(Collection):
    def __init__(self, address: str, max_pages: int, delay: float) -> None:
        start = resolve("", address)
        if start is None:
            raise UsageError("a site's address is http:// or https://, then a host, with no user name or password")
        if max_pages < 1 or not (math.isfinite(delay) and 0 <= delay <= MAX_WAIT_SECONDS):
            raise UsageError(f"a crawl takes at least 1 page, and waits from 0 to {MAX_WAIT_SECONDS:g} s between two")
        super().__init__(start, start)
        self._max_pages = max_pages
        self._client = Client(delay)
        self._robots: dict[str, Protego] = {}
        self._scope = ""
        self._first_answer: dict[str, Answer] = {}

    def documents(self, database: sqlite3.Connection) -> Iterator[Document | Skipped | Visited]:
        start = self._entrance()
        self._scope = _origin(start) + urlsplit(start).path.rpartition("/")[0] + "/"
        journal = dict(database.execute("SELECT address, links FROM visits WHERE collection = ?", (self.key,)))
        waiting, known = deque([start]), {start}
        failures = 0
        while waiting and not self._at_limit(len(known) - len(waiting)):
            address = waiting.popleft()
            self.total = min(len(known), self._max_pages)
            if address in journal:
                links = json.loads(journal[address])
                yield Visited(address)
            else:
                try:
                    found, links = self._visit(address)
                except Unreachable as reason:
                    self.complete, failures = False, failures + 1
                    if failures % _MAX_FAILURES_IN_A_ROW == 0 and not self._answers(start):
                        raise UsageError(f"{self.name} stopped answering: {reason}; add it again to go on") from reason
                    yield Skipped(address, str(reason))
                    continue
                failures = 0
                if found:
                    yield found
                if isinstance(found, Document):
                    with database:
                        database.execute("REPLACE INTO visits VALUES (?, ?, ?)", (self.key, address, json.dumps(links)))
            for link in links:
                if link not in known and len(known) <= self._max_pages and self._allows(link):
                    known.add(link)
                    waiting.append(link)
        with database:
            database.execute("DELETE FROM visits WHERE collection = ?", (self.key,))

    def _answers(self, address: str) -> bool:
        """Tells a site that is down, or has shut us out, from a run of pages that are broken or private."""
        try:
            return self._client.get(address).status == 200
        except Unreachable:
            return False

    def _at_limit(self, visited: int) -> bool:
        if visited >= self._max_pages:
            self.notes.append(f"stopped at {visited:,} addresses, with more to go; --max-pages raises the limit")
        elif self._client.received > MAX_SITE_BYTES:
            self.notes.append(f"stopped at the limit of {MAX_SITE_BYTES / 1e9:g} GB a crawl")
        else:
            return False
        self.complete = False
        return True

    def _entrance(self) -> str:
        """Where the given address leads, which decides the folder to stay in."""
        address = self.key
        for _ in range(_MAX_REDIRECTS + 1):
            if not self._allows(address):
                raise UsageError(f"the site's robots.txt does not allow crawling {address}")
            try:
                answer = self._client.get(address)
                target = self._redirect(address, answer)
            except (Unreachable, Unreadable) as reason:
                raise UsageError(f"cannot crawl {address}: {reason}") from reason
            if target is None:
                if answer.status != 200:
                    raise UsageError(f"cannot crawl {address}: the site answered {answer.status}")
                self._first_answer[address] = answer
                return address
            address = target
        raise UsageError(f"cannot crawl {self.name}: it redirects more than {_MAX_REDIRECTS} times")

    def _redirect(self, address: str, answer: Answer) -> str | None:
        if answer.status not in (301, 302, 303, 307, 308):
            return None
        location = answer.headers.get("Location", "")
        target = resolve(address, location)
        if target is None or _origin(target) not in (_origin(address), _origin(address).replace("http:", "https:", 1)):
            raise Unreadable(f"it redirects off the site, to {one_line(location)[:200]}")
        return target

    def _allows(self, address: str) -> bool:
        origin = _origin(address)
        if origin not in self._robots:
            self._robots[origin] = rules = self._read_robots(f"{origin}/robots.txt")
            asked = rules.crawl_delay(AGENT) or 0
            if asked > MAX_WAIT_SECONDS:
                raise UsageError(f"{origin}/robots.txt asks for {asked:g} s between pages, which is too slow to crawl")
            self._client.delay = max(self._client.delay, asked)
        return self._robots[origin].can_fetch(address, AGENT)

    def _read_robots(self, address: str) -> Protego:
        """As RFC 9309 has it, a missing file allows everything, and one that cannot be reached allows nothing."""
        try:
            for _ in range(_MAX_REDIRECTS + 1):
                answer = self._client.get(address, any_type=True)
                if (target := self._redirect(address, answer)) is None:
                    return Protego.parse(answer.body[:_MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))
                address = target
            raise Unreadable(f"it redirects more than {_MAX_REDIRECTS} times")
        except (Unreachable, Unreadable) as reason:
            raise UsageError(f"cannot crawl {self.name} without reading {address}: {reason}") from reason

    def _visit(self, address: str) -> tuple[Document | Skipped | None, list[str]]:
        """What is at an address, and the addresses in scope that it leads to."""
        answer = self._first_answer.pop(address, None) or self._client.get(address)
        try:
            if target := self._redirect(address, answer):
                return None, [target] if self._is_in_scope(target) else []
            if answer.status in (404, 410):
                return None, []
            if answer.status != 200:
                raise Unreachable(f"the site answered {answer.status}")
            if (media_type := answer.headers.get_content_type()) not in MEDIA_TYPES:
                raise Unreadable(f"it is {one_line(media_type)[:80]}, not HTML, Markdown or text")
            if len(answer.body) > MAX_PAGE_BYTES:
                raise Unreadable(TOO_LARGE)
            page = Document(address, MEDIA_TYPES[media_type], answer.body, "", answer.headers.get_content_charset())
            return self._with_links(page) if page.format == "html" else (page, [])
        except Unreadable as reason:
            return Skipped(address, str(reason)), []

    def _with_links(self, page: Document) -> tuple[Document | None, list[str]]:
        root = markup.parse(decode(page.data, page.encoding)[0])
        tags = (tag for tag in root.iter("meta") if tag.get("name", "").lower() in ("robots", AGENT))
        wishes = {wish for tag in tags for wish in tag.get("content", "").lower().replace(",", " ").split()}
        base = next((resolve(page.source, tag.get("href", "")) for tag in root.iter("base")), None) or page.source
        targets = [tag.get("href") or tag.get("src") or "" for tag in root.iter("a", "area", "frame")]
        links = dict.fromkeys(resolve(base, target) for target in dict.fromkeys(targets))
        followed = [] if wishes & {"nofollow", "none"} else [link for link in links if link and self._is_in_scope(link)]
        return None if wishes & {"noindex", "none"} else page, followed

    def _is_in_scope(self, address: str) -> bool:
        is_page = posixpath.splitext(urlsplit(address).path)[1].lower() not in _NOT_PAGES
        return address.startswith(self._scope) and is_page and len(address) <= _LONGEST_ADDRESS


def _origin(address: str) -> str:
    return "{}://{}".format(*urlsplit(address))
