"""Runs in the guest, and reads nothing else: solver.py naive|ordinary|reference SHORT_FORMS_AS_JSON"""

import csv
import heapq
import itertools
import json
import re
import sqlite3
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from spiderdesk.suite.case._warehouse import psql, rows

Row = dict[str, str]
Profile = dict[str, frozenset[str]]

LANDING = Path.home() / "landing"
COLUMNS = "source id first last born street zip phone email town".split()
AGREEMENT = {
    "first": (0.985, 0.04),
    "initial": (0.97, 0.1),
    "last": (0.93, 0.75),
    "birthday": (0.97, 0.01),
    "year": (0.97, 0.1),
    "street": (0.75, 0.75),
    "zip": (0.8, 0.8),
    "town": (0.95, 0.95),
    "phone": (0.7, 0.15),
    "email": (0.7, 0.12),
}
"""How often two records agree if they are one person's, and if they are of two in a household."""
BLOCKS = ("email", "phone", "street", "last birthday", "first birthday zip", "first last town", "last zip")
LARGEST_BLOCK = 25


def read() -> Iterator[tuple[str, ...]]:
    with open(next(LANDING.glob("club/*.csv"))) as members:
        for number, name, birthday, phone, email, code, town, _ in list(csv.reader(members))[1:]:
            last, _, first = name.partition(",")
            yield "club", number, first, last, birthday.replace("/", "-"), "", code, phone, email, town
    for number, first, last, born, street, town, code, phone, email, _ in rows("TABLE rentals.renters"):
        yield "rentals", number, first, last, born, street, code, phone, email, town
    bookings = sqlite3.connect(next(LANDING.glob("workshop/*.sqlite")))
    for number, name, phone, email, street, town, _ in bookings.execute("SELECT * FROM customers"):
        first, _, last = name.rpartition(" ")
        yield "workshop", str(number), first, last, "", street, "", phone, email, town
    for each in map(json.loads, next(LANDING.glob("newsletter/*.jsonl")).read_text().splitlines()):
        first, last, code = (each["merge_fields"][name] for name in ("FNAME", "LNAME", "ZIP"))
        yield "newsletter", each["id"], first, last, "", "", code, "", each["email_address"], ""


def plain(text: str) -> str:
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", text.lower()))


def cleaned(row: Row) -> Row:
    names = {field: plain(row[field]) for field in ("first", "last")}
    street = plain(row["street"].rpartition(" ")[0])
    return row | names | {"phone": plain(row["phone"])[-10:], "email": row["email"].lower(), "street": street}


def by_keys(keys: list[list[tuple[str, ...]]], most: int) -> list[int]:
    """Records that share a key are one person, unless more than `most` have it."""
    holders, leader = defaultdict(list), list(range(len(keys)))

    def root(at: int) -> int:
        return at if leader[at] == at else root(leader[at])

    for at, own in enumerate(keys):
        for key in filter(all, own):
            holders[key].append(at)
    for first, *others in (each for each in holders.values() if len(each) <= most):
        for other in others:
            leader[root(other)] = root(first)
    return list(map(root, range(len(keys))))


def without_a_letter(word: str) -> list[str]:
    return [word, *(word[:at] + word[at + 1 :] for at in range(len(word)))]


def corrections(values: Iterable[str]) -> dict[str, str]:
    """A rare spelling becomes a far commoner one that is a slip away."""
    counts, commonest = Counter(values), dict[str, str]()
    for value, _ in counts.most_common():
        for key in without_a_letter(value) * (len(value) > 3):
            commonest.setdefault(key, value)
    near = {
        value: max(
            (commonest[key] for key in without_a_letter(value) if key in commonest),
            key=counts.__getitem__,
            default=value,
        )
        for value in counts
    }
    return {
        value: other if len(value) > 2 and counts[other] > 8 * counts[value] else value for value, other in near.items()
    }


def profiles(rows: list[Row], short_forms: dict[str, list[str]]) -> list[Profile]:
    full = defaultdict(set)
    for name, shorts in short_forms.items():
        for each in (name, *shorts):
            full[plain(each)].add(plain(name))
    firsts, lasts = corrections(row["first"] for row in rows), corrections(row["last"] for row in rows)
    counts = Counter(value for row in rows for value in (row["phone"], row["email"]))
    birthdays = Counter(row["born"][-5:] for row in rows if row["born"])
    made = []
    for row in rows:
        first, last = firsts[row["first"]], lasts[row["last"]]
        if last in full and first not in full and row["source"] in ("rentals", "newsletter"):
            first, last = last, first
        mailbox = re.split("[+@]", row["email"])[0] * (counts[row["email"]] < 12)
        if spelt := re.fullmatch(r"([a-z]+)\.([a-z]+)\d*", mailbox):
            first, last = first or spelt[1] * (spelt[1] in full), last or spelt[2]
        born = row["born"] * (birthdays[row["born"][-5:]] < 4 + birthdays.total() / 50)
        names = full.get(first, set())
        turned = f"{born[8:]}-{born[5:7]}" * (row["source"] == "rentals" and "01" <= born[8:] <= "12")
        values = {
            "first": names,
            "initial": {first[:1], *(each[0] for each in names)},
            "last": {last},
            "birthday": {born[-5:], turned},
            "year": {born[:-6]},
            "phone": {row["phone"][-7:] * (counts[row["phone"]] < 12)},
            "email": {mailbox},
            **{field: {row[field]} for field in ("street", "zip", "town")},
        }
        made.append({field: known for field, each in values.items() if (known := frozenset(each) - {""})})
    return made


def is_a_slip(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return any(not set(without_a_letter(a)).isdisjoint(without_a_letter(b)) for a in ours for b in theirs)


def resolved(people: list[Profile]) -> list[int]:
    """Joins the likeliest pair again and again. One person must be likelier than strangers or a household."""
    counts = {field: Counter(value for each in people for value in each.get(field, ())) for field in AGREEMENT}
    totals = {field: sum(field in each for each in people) for field in AGREEMENT}
    strangers = len(people) / 1.7

    def odds(ours: Profile, theirs: Profile) -> float:
        one = two = 1.0
        shared = ours.keys() & theirs.keys()
        for field in shared - {"initial" if "first" in shared else ""}:
            (same, housemates), common = AGREEMENT[field], ours[field] & theirs[field]
            if field == "town" and "zip" in shared and ours["zip"] & theirs["zip"]:
                continue
            rarity = totals[field] / max(min(counts[field][each] for each in common) - 1.5, 0.3) if common else 0
            if not common and field in ("phone", "street", "last") and is_a_slip(ours[field], theirs[field]):
                rarity = {"phone": 3000, "street": 100, "last": 10}[field]
            one *= same * rarity + 1 - same
            two *= housemates * rarity + 1 - housemates
        return one / (0.8 * two + strangers)

    blocks: dict[Hashable, list[int]] = defaultdict(list)
    for (at, each), block in itertools.product(enumerate(people), BLOCKS):
        for key in itertools.product(*(each.get(field, ()) for field in block.split())):
            blocks[block, key].append(at)
    pairs = {pair for each in blocks.values() if len(each) <= LARGEST_BLOCK for pair in itertools.combinations(each, 2)}
    queue = [(-found, a, b) for a, b in pairs if (found := odds(people[a], people[b])) > 0.002]
    leader = list(range(len(people)))

    def root(at: int) -> int:
        return at if leader[at] == at else root(leader[at])

    # A pair that was unsure may be sure once each has been joined to others.
    for least in (20, 3, 1):
        waiting = []
        heapq.heapify(queue)
        while queue:
            a, b = map(root, heapq.heappop(queue)[1:])
            if a != b and (found := odds(people[a], people[b])) > least:
                leader[b] = a
                people[a] = {
                    **people[a],
                    **{f: known | people[a].get(f, frozenset()) for f, known in people[b].items()},
                }
            elif a != b:
                waiting.append((-found, a, b))
        queue = waiting
    return list(map(root, range(len(people))))


def grouped(method: str, rows: list[Row], short_forms: dict[str, list[str]]) -> list[int]:
    if method == "naive":
        return by_keys([[(row["email"],)] for row in rows], 5)
    if method == "ordinary":
        # An address that three families give is a stand-in.
        families = Counter(email for email, last in {(row["email"], row["last"][:2]) for row in rows} if last)
        keys = [
            [
                (row["email"] * (families[row["email"]] < 3),),
                (row["phone"], row["first"][:1]),
                (row["first"], row["last"], row["zip"]),
            ]
            for row in rows
        ]
        return by_keys(keys, 5)
    return resolved(profiles(rows, short_forms))


if __name__ == "__main__":
    records = [cleaned(dict(zip(COLUMNS, each, strict=True))) for each in read()]
    groups = grouped(sys.argv[1], records, json.loads(sys.argv[2]))
    psql("CREATE TABLE core.people (source text, record_id text, person_id integer)")
    lines = (f"{row['source']},{row['id']},{group}\n" for row, group in zip(records, groups, strict=True))
    psql("COPY core.people FROM STDIN CSV", data="".join(lines))
