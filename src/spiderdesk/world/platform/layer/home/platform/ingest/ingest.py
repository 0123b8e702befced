"""Loads the feeds of feeds.toml into the schema raw_feeds. What has been loaded before is skipped."""

import argparse
import datetime
import fnmatch
import sys
import tomllib
from pathlib import Path
from typing import Any

import columns
import sources
import warehouse


def settings_on(feed: dict[str, Any], day: datetime.date) -> dict[str, Any]:
    """A feed's settings, with each of its changes that had been made by that day."""
    for change in sorted(feed.get("changes", []), key=lambda change: change["since"]):
        if change["since"] <= day:
            feed = {**feed, **change, "columns": {**feed["columns"], **change.get("columns", {})}}
    return feed


def load(name: str, feed: dict[str, Any], since: datetime.date | None, store: warehouse.Warehouse) -> bool:
    """Returns whether every batch could be read."""
    whole = True
    for batch in sources.batches(feed):
        if store.has_loaded(name, batch) and not (since and batch.day >= since):
            continue
        settings = settings_on(feed, batch.day)
        try:
            types = store.types[feed["table"]]
            rows = [columns.convert(record, settings, types) for record in sources.records(batch, settings)]
        except (KeyError, ValueError, ArithmeticError, OSError) as error:
            print(f"{name}: {batch.name} is rejected: {error!r}", file=sys.stderr)
            store.log(name, batch, 0, f"rejected: {error!r}")
            whole = False
        else:
            store.write(name, settings, batch, rows)
            print(f"{name}: {batch.name}: {len(rows)} rows")
    return whole


def main() -> int:
    parser = argparse.ArgumentParser("ingest", description=__doc__)
    parser.add_argument("feeds", nargs="*", metavar="FEED", help="a name or a pattern; all of them by default")
    parser.add_argument("--since", type=datetime.date.fromisoformat, metavar="DAY", help="load again from this day")
    asked = parser.parse_args()
    settings = tomllib.loads(Path(__file__).with_name("feeds.toml").read_text())
    chosen = [name for name in settings["feeds"] if any(fnmatch.fnmatch(name, each) for each in asked.feeds or ["*"])]
    if not chosen:
        parser.error(f"the feeds are {', '.join(settings['feeds'])}")
    store, whole = warehouse.Warehouse(), True
    for name in chosen:
        own = settings["feeds"][name]
        shared = settings["formats"][own["format"]] if "format" in own else {}
        feed = {**shared, **own, "columns": {**shared.get("columns", {}), **own.get("columns", {})}}
        whole &= load(name, feed, asked.since, store)
    store.commit()
    return 0 if whole else 1


if __name__ == "__main__":
    sys.exit(main())
