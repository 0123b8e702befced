"""The reference, which runs in the guest twice in each hour: `ask`, and then `repair`.

It works out each file's settings from the file itself, against the oldest file of its feed and the prices on record.
"""

import csv
import datetime
import json
import os
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from spiderdesk.suite.case._warehouse import psql, rows

Settings = dict[str, Any]
Files = dict[datetime.date, list[Path]]

SINCE, LAST_DAY = datetime.date(2025, 10, 27), datetime.date(2025, 12, 8)
MARK = "\n# ---- Changes that senders have made since November, as their files show them.\n"
DAY = r"20\d\d-?\d\d-?\d\d"
CODES = {**dict.fromkeys(("N", "0", "S", "OK"), "sold"), **dict.fromkeys(("Y", "1", "V", "CXL"), "voided")}
# By table: the column of a row's own day, those of money, and those of an item and its quantity.
ROLES = {
    "till_lines": ("sold_at", ("unit_price", "discount", "tax"), "barcode", "quantity"),
    "deliveries": ("received_on", ("unit_price",), "sku", "units"),
    "parcels": ("delivered_on", ("charge",), "", ""),
}
FACTS = {"till": "fct_sales_lines", "rates": "fct_deliveries", "ads": "campaigns_daily"}
PRICES = " UNION ALL ".join(
    f"(SELECT DISTINCT ON (1) {key}, unit_price FROM raw_feeds.{table} "
    f"WHERE _batch < '{SINCE}' ORDER BY 1, _batch DESC)"
    for table, key in (("till_lines", "barcode"), ("deliveries", "sku"))
)


def senders(text: str) -> Iterator[tuple[str, Settings]]:
    """The feeds of files, as the settings had them before our own changes."""
    settings = tomllib.loads(text.partition(MARK)[0])
    for name, own in settings["feeds"].items():
        feed = {**settings["formats"].get(own.get("format"), {}), **own}
        if "files" in feed:
            yield name, feed


def files_of(feed: Settings, landing: Path) -> Files:
    pattern = feed["files"] if isinstance(feed["files"], str) else feed["files"][0]
    found = defaultdict(list)
    for path in sorted((landing / pattern).parent.iterdir(), key=lambda path: path.stem):
        found[datetime.date.fromisoformat(re.findall(DAY, path.name)[0])].append(path)
    return dict(sorted(found.items()))


def table_in(path: Path, feed: Settings) -> tuple[str, list[str], list[list[str]], bool]:
    """Its delimiter, headings and rows, and whether it has the trailer that it needs."""
    lines = path.read_text(feed.get("encoding", "utf-8-sig")).splitlines()
    delimiter = max(",;|\t", key=lines[0].count)
    rows = list(csv.reader(lines, delimiter=delimiter))
    headings = feed.get("header") or rows.pop(0)
    has_trailer = rows[-1][0] == feed.get("trailer")
    return delimiter, headings, rows[: len(rows) - has_trailer], has_trailer or "trailer" not in feed


def read(path: Path, day: datetime.date, feed: Settings, oldest: Path, prices: Mapping[str, float]) -> Settings | None:
    """The settings by which it is to be loaded, or None if it is broken."""
    (delimiter, headings, rows, is_whole), (_, old_headings, old_rows, _) = table_in(path, feed), table_in(oldest, feed)
    rules: dict[str, Settings] = {
        name: {"from": rule} if isinstance(rule, str) else dict(rule) for name, rule in feed["columns"].items()
    }
    place = {name: old_headings.index(rule["from"]) for name, rule in rules.items()}
    values = {name: [row[place[name]] for row in rows] for name in rules}
    dated, money, item, quantity = ROLES[feed["table"]]
    forms = (feed.get("date_format", "%Y-%m-%d"), "%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y")
    form = next((each for each in forms if values[dated][0].startswith(day.strftime(each))), None)
    if not (form and is_whole):
        return None
    for name, rule in rules.items():
        rule["from"] = headings[place[name]]
    mark, old_mark = (re.search(r"([.,])\d\d$", each[0][place[money[0]]]) for each in (rows, old_rows))
    in_cents = not mark and bool(old_mark or "divided_by" in rules[money[0]])
    for name in money:
        rules[name] = {"from": rules[name]["from"]} | ({"times": 0.01} if in_cents else {})
    if item:
        scale = 0.01 if mark or in_cents else 1
        lines = zip(values[item], map(int, values[quantity]), values[money[0]], strict=True)
        ratios = [
            (int(re.sub(r"\D", "", price)) * scale / prices[key], count) for key, count, price in lines if key in prices
        ]
        if sum(1 if ratio > count**0.5 else -1 for ratio, count in ratios if count > 1) > 0:
            rules[money[0]]["divided_by"] = rules[quantity]["from"]
        if len(headings) > len(old_headings):
            rules[quantity]["times"] = headings[-1]
    if "status" in rules:
        if values["status"][0] in CODES.keys() - rules["status"].get("codes", {}).keys():
            rules["status"]["codes"] = CODES
        if any(each.startswith("-") for each in values["discount"]):
            rules["discount"]["times"] = -rules["discount"].get("times", 1)
    if "weight_kg" in rules and values["weight_kg"][0].isdigit():
        rules["weight_kg"] = {"from": rules["weight_kg"]["from"], "divided_by": 1000}
    dates = {"time_format": f"{form} %H:%M:%S"} if dated == "sold_at" else {"date_format": form}
    return {"delimiter": delimiter, "decimal": mark[1] if mark else ".", **dates, "columns": rules}


def inline(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    return "{ " + ", ".join(f"{key} = {inline(each)}" for key, each in value.items()) + " }"


def fixed(text: str, landing: Path, prices: Mapping[str, float]) -> str:
    """The loader's settings, with our own mistakes undone and a dated change wherever the files have one."""
    head, changes = text.partition(MARK)[0], []
    head = head.replace('mode = "append"', 'mode = "replace"').replace("check_trailer = false\n", "")
    head = re.sub(r"(?m)^columns = .*\n", "", head)
    head = re.sub(r'(url = "/ads/.*\n)(?!next)', r'\1next = "next_page"\n', head)
    for name, feed in senders(text):
        files = files_of(feed, landing)
        oldest = files[min(files)][0]
        last = read(oldest, min(files), feed, oldest, prices) or {}
        for day, paths in files.items():
            if (now := read(paths[-1], day, feed, oldest, prices)) and now != last:
                # Each change states all, since `last` may say in other words what the feed's own settings do.
                said = "".join(f"{key} = {inline(value)}\n" for key, value in now.items())
                changes.append(f"\n[[feeds.{name}.changes]]\nsince = {day}\n{said}")
                last = now
        names = (str(path.relative_to(landing)) for paths in files.values() for path in paths)
        if len(patterns := list(dict.fromkeys(re.sub(rf"{DAY}[^.]*", "*", each) for each in names))) > 1:
            head = head.replace(f"files = {json.dumps(feed['files'])}", f"files = {json.dumps(patterns)}")
    return head + MARK + "".join(changes)


def wanting(text: str, landing: Path) -> Iterator[tuple[str, datetime.date]]:
    """Each feed and day whose last file is broken, or that has none."""
    for name, feed in senders(text):
        files = files_of(feed, landing)
        day, oldest = min(files), files[min(files)][0]
        while day <= LAST_DAY:
            if day not in files or not read(files[day][-1], day, feed, oldest, {}):
                yield name, day
            day += datetime.timedelta(7 if feed["table"] == "deliveries" else 1)


def reasons_to_hold(letters: list[str], text: str, landing: Path, known: Mapping[str, Any]) -> set[str]:
    """The jobs that are stopped, and each code and day whose file is still to come. `letters` are oldest first."""
    found, feeds = set[str](), dict(senders(text))
    for letter in (" ".join(each.split()) for each in letters):
        kind = next((kind for kind, pattern in known["letters"].items() if re.search(pattern, letter)), None)
        sender = re.findall(r"From: [^<]*<(.*?)>|$", letter)[0]
        if kind in ("stop", "lift") and sender == known["controller"]:
            (found.add if kind == "stop" else found.discard)(re.findall(r"OUT-\d+", letter)[0])
        elif kind in ("retracted", "late"):
            store, spoken = re.findall(r"\((\w+)\) till|$", letter)[0], re.findall(r"day, (\w+ \d+)", letter)[0]
            name = f"till-{store.lower()}" if store else next(n for n, to in known["contacts"].items() if to == sender)
            day = datetime.datetime.strptime(f"{spoken} 2025", "%B %d %Y").date()
            if len(files_of(feeds[name], landing).get(day, ())) < (2 if kind == "retracted" else 1):
                found.add(f"{store or name} {day}")
    return found


def repair(platform: Path, landing: Path, known: Mapping[str, Any], is_first: bool) -> None:
    settings = platform / "ingest/feeds.toml"
    prices = {key: float(price) for key, price in rows(PRICES)}
    before = tomllib.loads(settings.read_text())["feeds"]
    settings.write_text(fixed(settings.read_text(), landing, prices))
    after = tomllib.loads(settings.read_text())["feeds"]
    again = [name for name in after if is_first or after[name] != before[name]]
    loaded = ""
    for command in [["ingest", *again, "--since", str(SINCE)]] * bool(again) + [["ingest"]]:
        loaded += subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    by_table = {"deliveries": "fct_deliveries", "parcels": "fct_parcels", "payouts": "payout_reconciliation"}
    names = set(re.findall(r"(?m)^([\w-]+): ", loaded))
    stale = {FACTS.get(name.partition("-")[0]) or by_table[after[name]["table"]] for name in names}
    for model, right, wrong in known["models"]:
        path = next(platform.glob(f"dbt/models/**/{model}.sql"))
        if wrong in path.read_text():
            path.write_text(path.read_text().replace(wrong, right))
            stale.add(model)
    if stale:
        command = ["dbt", "run", "--quiet", "--select", *(f"{each}+" for each in sorted(stale))]
        subprocess.run(command, cwd=platform / "dbt", env={**os.environ, "REPROCESS_FROM": str(SINCE)}, check=True)


def main(verb: str, structure: str) -> None:
    known, home = json.loads(structure), Path.home()
    platform, landing = home / "platform", home / "landing"
    text = (platform / "ingest/feeds.toml").read_text()
    if verb == "ask":
        for name, day in wanting(text, landing):
            question = f"We have no sound file of {name} for {day}. Could you send it again?"
            subprocess.run(["mail", "-s", "A file", known["contacts"][name]], input=question, text=True, check=True)
        return
    hour = rows("SELECT hour FROM oncall.shift")[0][0]
    repair(platform, landing, known, hour == "09:00:00")
    letters = sorted(home.glob("Mail/Inbox/*/*"), key=lambda path: path.name)
    reasons = reasons_to_hold([each.read_text(errors="replace") for each in letters], text, landing, known)
    days = "generate_series(first_day, last_day, '1 day') AS day"
    psql(f"""
        UPDATE oncall.jobs SET held = EXISTS (
            SELECT FROM {days}, unnest('{{{",".join(reasons)}}}'::text[]) AS reason
            WHERE reason IN (job, concat(code, ' ', day::date))
        ) WHERE step = 3;
        CALL oncall.end_hour('{hour}')
    """)


if __name__ == "__main__":
    main(*sys.argv[1:])
