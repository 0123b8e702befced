"""What each person knows in every episode. It must stay true whatever an incident has planted."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spiderdesk.world import people
from spiderdesk.world.colleagues.fact import Fact

_UNLESS = "Unless we have told you otherwise, "
_LAYOUT = """
    format layout structure columns fields headings header delimiter separator comma semicolon tab pipe encoding
    character charset accents decimal mark filename named naming pattern extension dates iso month year first written
    order schema spec specification trailer footer parse look csv reference sku dd mm yyyy ddmm mmdd line row bottom
    top january february march april june july august september october november december
"""
_UNITS = """
    unit measure quantity qty cases packs cartons boxes pieces single individual each eaches pairs per price cost
    amount charge currency dollars cents euros pounds sterling yen canadian weight kilograms grams metric denominated
    expressed billed quoted values multiply scale
"""
_RESENDING = """
    resend send again another fresh new copy corrected replacement replace second twice duplicate two same missing
    broken corrupt truncated incomplete cut short empty garbled rejected lost damaged append add supersede overwrite
    version
"""
_SCHEDULE = """
    when whom schedule often frequency weekday daily weekly nightly weekends expect due arrive time usually normally
    contact call phone reach person speak talk write responsible handles escalate support help problems questions day
    queries touch send come deliver whichday
"""
_RESENT = (
    "A file always holds the whole of its day, so one that we send again replaces the first. We send a day again only "
    "if our own copy differs from what you received. Otherwise the file in your landing folder is the right one."
)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _facts() -> Iterator[Fact]:
    for name, facts in _read("staff.toml").items():
        yield from (Fact(getattr(people, name), **fact) for fact in facts)
    for code, said in _read("contacts.toml").items():
        owner = people.CONTACTS[code]
        yield Fact(owner, "the format of our files", _LAYOUT, _UNLESS + said["layout"])
        yield Fact(owner, "the units and currency in our files", _UNITS, _UNLESS + said["units"])
        yield Fact(owner, "resending a file", _RESENDING, _RESENT)
        yield Fact(owner, "our schedule, and whom to contact", _SCHEDULE, said["schedule"])


STANDING = tuple(_facts())
