"""The rules that a seed draws: the policy's terms, and the amendments to them."""

import datetime
import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from spiderdesk.suite.case._phrases import Banks
from spiderdesk.world import people
from spiderdesk.world.ledger.constants import GOODS

BANKS = Banks("commissions")
FIRST, LAST = datetime.date(2025, 11, 1), datetime.date(2025, 11, 30)
GRADES = ("Guide", "Outfitter", "Club")
NOUNS = {"rate": "special rate", "cap": "special cap"} | {
    each: each for each in ("split", "transfer", "waiver", "bonus", "pause")
}
"""What the policy calls each kind of exception."""
NEEDS = {"waiver": "window", "cap": "cap", "pause": "recovery"}
HEADS = (people.RETAIL, people.CONTROLLER)

Terms = dict[str, Any]
"""By the name of a bank, and then what it is about if there are several, as in "rate Guide"."""

_RULES = "minimum uplift deep on_leave grace threshold window cap recovery exchange".split()
_FIGURES = {
    "rate": "4 4.25 4.5 5 5.5 5.75 6 6.5 7",
    "own_rate": "5.25 6.25 6.75 7.25 7.5 8",
    "uplift": "0.5 0.75 1.25 1.5 2",
    "minimum": "100 120 125 150 175",
    "deep": "10 12 15 20",
    "on_leave": "40 50 60 75",
    "grace": "7 10 14",
    "threshold": "2500 3000 3500 4000",
    "premium": "1 1.5 2 2.5",
    "window": "30 40 45 60",
    "cap": "325 350 400 450 500",
    "recovery": "20 25 30 40 50",
    "sponsor_rate": "8 9 10",
    "sponsor_bonus": "60 75 100",
}


class Size(NamedTuple):
    partners: int
    rules: int
    """How many of the ten that a policy may lack."""
    amendments: int
    threads: int
    tangled: bool = True
    """Whether there are deputies, conditions, two requests in a letter, calls, and mail in mid-task."""


@dataclass
class Amendment:
    written: datetime.date
    starts: datetime.date
    signers: list[people.Person]
    terms: Terms = field(default_factory=dict)
    revokes: int = 0
    number: int = 0


def figure(draw: random.Random, key: str, unlike: object = None) -> Decimal:
    return draw.choice([each for each in map(Decimal, _FIGURES[key.split()[0]].split()) if each != unlike])


def after(day: datetime.date, days: int | Decimal) -> datetime.date:
    return day + datetime.timedelta(int(days))


def policy(draw: random.Random, size: Size) -> Terms:
    rules = draw.sample(_RULES, size.rules)
    keys = [f"rate {grade}" for grade in GRADES] + [each for each in rules if each not in ("uplift", "exchange")]
    keys += [f"uplift {each}" for each in draw.sample(list(GOODS), 2 * ("uplift" in rules))]
    keys += ["premium"] * ("threshold" in rules) + draw.sample(["sponsor_rate", "sponsor_bonus"], draw.randint(1, 2))
    terms: Terms = {key: figure(draw, key) for key in keys}
    for pair in (("on_payment", "on_invoice"), ("with_freight", "without_freight"), ("our_fault", "any_fault")):
        terms[draw.choice(pair)] = True
    if "exchange" in rules:
        terms["exchange"] = after(LAST, draw.choice([-15, 0, 1, 5]))
    terms |= {f"approver {noun}": draw.choice(HEADS).title for noun in NOUNS.values()}
    terms |= {f"sponsor {kind}": True for kind in ("split", "transfer", "waiver") if draw.random() < 0.5}
    return terms | {"signer": draw.choice([people.CONTROLLER, people.CHIEF]).title}


def amendments(draw: random.Random, terms: Terms, count: int) -> list[Amendment]:
    keys = [key for key in terms if key.split()[0] in _FIGURES and not key.startswith(("sponsor", "grace"))]
    keys += [f"uplift {each}" for each in GOODS if any(key.startswith("uplift") for key in terms)]
    signer, *others = sorted((*HEADS, people.CHIEF), key=lambda each: each.title != terms["signer"])
    made = []
    for place in range(count):
        starts = after(FIRST, draw.choice([draw.randint(-150, 0), draw.randint(1, 27), draw.randint(0, 61)]))
        starts = starts if place else after(FIRST, draw.randint(8, 20))
        signers = [signer] * (not place or draw.random() < 0.7) + draw.sample(others, draw.randint(0, 1))
        changed = draw.sample(keys, draw.randint(1, 2)) if place else [f"rate {draw.choice(GRADES)}"]
        new = {key: figure(draw, key, terms.get(key)) for key in changed}
        made.append(Amendment(after(min(starts, LAST), -draw.randint(6, 25)), starts, signers, new))
    made.sort(key=lambda each: each.written)
    # Only one that no earlier statement has used.
    recent = [number for number, each in enumerate(made, 1) if each.starts >= FIRST]
    for number in draw.sample(recent, len(recent) // 4):
        day = after(LAST, len(made) - count - 5)
        made.append(Amendment(day, day, [draw.choice([signer, signer, others[0]])], revokes=number))
    for number, each in enumerate(made, 1):
        each.number = number
    return made


def binding(terms: Terms, made: Iterable[Amendment]) -> list[Amendment]:
    """The weakest first."""
    signed = [each for each in made if any(person.title == terms["signer"] for person in each.signers)]
    revoked = {each.revokes for each in signed}
    return sorted((each for each in signed if each.number not in revoked), key=lambda each: (each.starts, each.number))
