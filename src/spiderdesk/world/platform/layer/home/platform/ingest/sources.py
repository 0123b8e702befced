"""Finds a feed's batches, and reads their records. A batch is one file, or one day of an API."""

import csv
import datetime
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LANDING = Path.home() / "landing"
SERVICES = "http://localhost:8700"


@dataclass(frozen=True)
class Batch:
    day: datetime.date
    name: str
    """A file's path in the landing folder, or an address."""
    digest: str = ""


def batches(feed: dict[str, Any]) -> list[Batch]:
    """Oldest first. Of two files for one day, that with the later name comes last."""
    if "url" in feed:
        return [Batch(datetime.date.fromisoformat(day), f"{feed['url']}/{day}") for day in get(feed["url"])["days"]]
    patterns = [feed["files"]] if isinstance(feed["files"], str) else feed["files"]
    found = [
        Batch(day_in(path.name), str(path.relative_to(LANDING)), hashlib.sha1(path.read_bytes()).hexdigest()[:12])
        for path in {path for pattern in patterns for path in LANDING.glob(pattern)}
    ]
    return sorted(found, key=lambda batch: (batch.day, Path(batch.name).stem))


def day_in(name: str) -> datetime.date:
    if not (match := re.search(r"20\d\d-?\d\d-?\d\d", name)):
        raise SystemExit(f"{name} has no date in its name")
    return datetime.date.fromisoformat(match[0])


def records(batch: Batch, feed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return from_pages(batch.name, feed) if "url" in feed else from_file(LANDING / batch.name, feed)


def from_file(path: Path, feed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    with path.open(encoding=feed.get("encoding", "utf-8-sig"), newline="") as file:
        lines = [line for line in csv.reader(file, delimiter=feed.get("delimiter", ",")) if line]
    lines = lines[feed.get("skip_lines", 0) :]
    header = feed.get("header") or lines.pop(0)
    if trailer := feed.get("trailer"):
        last = lines.pop() if lines and lines[-1][0] == trailer else None
        if feed.get("check_trailer", True) and (not last or int(last[1]) != len(lines)):
            raise ValueError(f"its {len(lines)} lines are not those that its trailer counts")
    return (dict(zip(header, line, strict=False)) for line in lines)


def from_pages(address: str | None, feed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    while address:
        page = get(address)
        yield from page[feed["records"]]
        address = page.get(feed["next"]) if "next" in feed else None


def get(address: str) -> Any:
    import urllib.request  # It is slow to import, and most runs read only files.

    with urllib.request.urlopen(SERVICES + address, timeout=30) as response:
        return json.load(response, parse_float=str)
