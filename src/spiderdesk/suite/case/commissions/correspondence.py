"""The requests for exceptions and what became of them, as letters and as the exceptions that stand."""

import datetime
import random
import textwrap
from dataclasses import dataclass, replace
from decimal import Decimal

from spiderdesk.apps import mail
from spiderdesk.suite.case._phrases import written
from spiderdesk.suite.case.commissions.business import Business, Deal, Partner
from spiderdesk.suite.case.commissions.terms import BANKS, FIRST, HEADS, LAST, NEEDS, NOUNS, Size, after
from spiderdesk.world import calendar, people
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.ledger.constants import STORES
from spiderdesk.world.office import voices
from spiderdesk.world.people import Person

_TOWNS = {each.store_code: each.name for each in STORES}
_DEPUTIES = (people.ACCOUNTANT, people.TREASURER, people.STORE_SYSTEMS, people.ONLINE, people.MERCHANDISER)
_FIGURES = {
    "rate": "7.5 8 8.5 9 9.5 10 11 12",
    "split": "20 25 30 35 40 45 60",
    "bonus": "25 40 50 60 75 90 100 125 150",
    "cap": "525 550 600 650 700 800",
}
_KINDS = {"rate": 6, "split": 4, "transfer": 3, "waiver": 2, "bonus": 4, "cap": 1, "pause": 1, "other": 6}
_LAST_ASKED = after(LAST, 1)
"""A matter takes a week at most."""


@dataclass(frozen=True)
class Staff(Person):
    email: str = ""
    store: str = ""
    hired: datetime.date = FIRST
    left: datetime.date | None = None

    @property
    def address(self) -> str:
        return self.email


@dataclass
class Matter:
    kind: str
    partner: Partner
    deal: Deal
    month: str
    day: datetime.date
    figure: Decimal
    second: Partner

    @property
    def key(self) -> tuple[str, str, str]:
        return (self.kind, self.partner.id, self.month) if self.month else (self.kind, self.deal.id, "")


class Correspondence:
    def __init__(self, draw: random.Random, business: Business, size: Size) -> None:
        self._draw, self._business, self._tangled = draw, business, size.tangled
        self.letters: list[mail.Letter] = []
        self.granted: dict[tuple[str, str, str], tuple[Decimal, str]] = {}
        self.approved_by_anyone: dict[tuple[str, str, str], tuple[Decimal, str]] = {}
        self.calls: dict[Person, list[str]] = {each: [] for each in HEADS}
        self.late: list[tuple[Person, str, str]] = []
        """Who writes in mid-task, with the subject and the text."""
        columns = "name, title, email, store_code, hired_on, left_on"
        rows = LEDGER.rows(f"SELECT {columns} FROM staff WHERE store_code IS NOT NULL ORDER BY staff_id")
        self._staff = [
            Staff(name, title, f"{_TOWNS[store]} store", people.DOMAIN, email, store, *days)
            for name, title, email, store, *days in map(dict.values, rows)
        ]
        self._deputies: list[tuple[Person, Person, datetime.date, datetime.date]] = []
        self._taken: set[str] = set()
        self._open: list[Matter] = []
        self._favored: set[str] = set()
        days = ((each, business.earning_day(each)) for each in business.deals)
        self._earning = [each for each, day in days if day and FIRST <= day <= after(LAST, 3)]
        if size.tangled:
            self._name_deputies()
        for _ in range(size.threads):
            self._thread()
        if size.tangled:
            self._write_late(1 + size.partners // 100)
        # In a small case, chance may leave the mail, or who wrote it, without any effect.
        while business.payouts(self.granted) in map(business.payouts, ({}, self.approved_by_anyone)):
            self._thread()

    def _name_deputies(self) -> None:
        draw = self._draw
        for head, start in ((head, start) for head in HEADS for start in (-6, 7, 20)):
            deputy, first = draw.choice(_DEPUTIES), after(FIRST, start + draw.randint(0, 4))
            last, act = after(first, draw.randint(3, 7)), draw.choice(["deputy", "deputy", "away"])
            self._deputies += [(head, deputy, first, last)] * (act == "deputy")
            said = BANKS.sentence(draw, "acts", act, partner=deputy.name, day=first, last=last)
            self._send(head, deputy, [said], after(first, -draw.randint(1, 4)), self._matter("other"))

    def _matter(self, kind: str = "", store: str = "") -> Matter:
        """One that no other letter is about."""
        draw, business = self._draw, self._business
        kinds = {each: weight for each, weight in _KINDS.items() if NEEDS.get(each, "signer") in business.policy}
        kind = kind or draw.choices(list(kinds), list(kinds.values()))[0]
        credit = draw.choice(business.credits) if kind == "waiver" and business.credits else None
        for _ in range(60):
            deal = credit.deal if credit else draw.choice(self._earning)
            # Exceptions are spread over the partners, so that few payouts can be had without the mail.
            is_due = deal.partner.id not in self._favored or draw.random() < 0.1
            if is_due and store in ("", deal.partner.store) and (kind != "pause" or deal.partner.owed):
                break
        month = draw.choice(["November"] * 5 + ["December"]) if kind in ("bonus", "cap", "pause") else ""
        name = f"{kind} {deal.partner.id} {month}" if month else deal.id
        since = max(credit.issued if credit else deal.invoiced, after(FIRST, -3))
        is_moot = (kind == "pause" and not deal.partner.owed) or (kind == "waiver" and (not credit or since < FIRST))
        if is_moot or since > _LAST_ASKED or deal.canceled or (kind != "other" and name in self._taken):
            return self._matter("other" if draw.random() < 0.2 else "", store)
        self._taken |= {name} if kind != "other" else set()
        day = after(since, draw.randint(0, (_LAST_ASKED - since).days))
        second = draw.choice([each for each in business.partners if each is not deal.partner and not each.left])
        return Matter(kind, deal.partner, deal, month, day, self._figure(kind), second)

    def _figure(self, kind: str) -> Decimal:
        return Decimal(self._draw.choice(_FIGURES.get(kind, "5 10 15 20").split()))

    def _at(self, store: str, title: str, day: datetime.date) -> list[Staff]:
        there = (each for each in self._staff if (each.store, each.title) == (store, title))
        return [each for each in there if each.hired <= day < (each.left or calendar.TODAY)]

    def _head(self, matter: Matter) -> Person:
        title = self._business.policy.get(f"approver {NOUNS.get(matter.kind)}")
        return next((each for each in HEADS if each.title == title), None) or self._draw.choice(HEADS)

    def _decider(self, matter: Matter, day: datetime.date) -> Person:
        """Mostly someone who may decide."""
        draw, head = self._draw, self._head(matter)
        (sponsor,) = self._at(matter.partner.store, "Store Manager", day)
        (stranger,) = self._at(draw.choice(STORES).store_code, "Store Manager", day)
        near = [who for _, who, first, last in self._deputies if after(first, -2) <= day <= after(last, 2)]
        choices = [head, sponsor, people.CHIEF, stranger, draw.choice(HEADS), draw.choice(near or [head])]
        return draw.choices(choices, [8, 5, 2, 1, 1, 4])[0]

    def _may(self, who: Person, matter: Matter, day: datetime.date, figure: Decimal = Decimal(0)) -> bool:
        policy, head = self._business.policy, self._head(matter)
        if who in (head, people.CHIEF) or any(
            (head, who) == each[:2] and each[2] <= day <= each[3] for each in self._deputies
        ):
            return True
        within = f"sponsor {matter.kind}" in policy or figure <= policy.get(f"sponsor_{matter.kind}", -1)
        return within and who in self._at(matter.partner.store, "Store Manager", day)

    def _decide(self, who: Person, matter: Matter, day: datetime.date, figure: Decimal | None) -> None:
        """An approval at that figure, or with None the end of one."""
        if matter.kind == "other":
            return
        if figure is None and self._may(who, matter, day):
            self.granted.pop(matter.key, None)
        elif figure is not None:
            self.approved_by_anyone[matter.key] = figure, matter.second.id
            if self._may(who, matter, day, figure):
                self.granted[matter.key] = figure, matter.second.id
                self._favored.add(matter.partner.id)

    def _values(self, matter: Matter) -> dict[str, object]:
        draw, deal = self._draw, matter.deal
        named = matter.second if matter.kind in ("split", "transfer") else matter.partner
        money = matter.figure * (20 if matter.kind == "other" else 1)
        return {
            "partner": draw.choice([named.name, named.name, named.firm, f"partner {named.id}"]),
            "town": _TOWNS[matter.partner.store],
            "month": matter.month or "November",
            "number": deal.id,
            "customer": deal.customer,
            "invoiced": deal.invoiced,
            "percent": matter.figure,
            "kept": 100 - matter.figure,
            "money": money,
        }

    def _about(self, act: str, matter: Matter) -> str:
        slot, group = ("former", "granted") if act in ("withdraw", "keep") else ("what", "wanted")
        thing = BANKS.phrase(self._draw, group, matter.kind, **self._values(matter))
        return BANKS.sentence(self._draw, "acts", act, **{slot: thing})

    def _text(self, paragraphs: list[str], matter: Matter) -> tuple[str, str]:
        """A subject, and the paragraphs among small talk."""
        draw = self._draw

        def chat() -> list[str]:
            values = self._values(replace(matter, kind="other", figure=self._figure("rate")))
            return [BANKS.sentence(draw, "filler", "chat", **values) for _ in range(draw.choice([0, 0, 1, 1, 2]))]

        parts = [" ".join(chat()), *paragraphs, " ".join(chat())]
        text = draw.choice([" ", "\n\n"]).join(filter(None, parts))
        return BANKS.sentence(draw, "filler", "subject", **self._values(replace(matter, kind="other"))), text

    def _send(
        self,
        by: Person,
        to: Person,
        said: list[str],
        day: datetime.date,
        matter: Matter,
        last: mail.Letter | None = None,
    ) -> mail.Letter:
        draw, (subject, text) = self._draw, self._text(said, matter)
        letter = voices.letter(by, subject, text, day)
        sent = calendar.at(day, 7) + datetime.timedelta(seconds=draw.randrange(9 * 3600))
        letter = replace(letter, sent=sent, to=[to.mailbox], cc=[mail.AGENT])
        if last:
            quoted = f"\n\n{last.sender.partition(' <')[0]} wrote:\n{textwrap.indent(last.text, '> ', lambda _: True)}"
            subject, text = f"Re: {last.subject.removeprefix('Re: ')}", letter.text + quoted * (draw.random() < 0.4)
            letter = replace(letter, subject=subject, text=text, in_reply_to=last.message_id)
        self.letters.append(letter)
        return letter

    def _asker(self, matter: Matter, day: datetime.date) -> Person:
        return self._draw.choice(self._at(matter.partner.store, "Sales Associate", day) or [people.MARKETING])

    def _thread(self) -> None:
        draw, matter = self._draw, self._matter()
        day, asker, form = matter.day, self._asker(matter, matter.day), draw.random()
        if form < 0.18:
            act, who = draw.choice(["grant", "grant", "muse", "muse", "deny"]), self._decider(matter, day)
            self._send(who, asker, [self._about(act, matter)], day, matter)
            if act == "grant":
                self._decide(who, matter, day, matter.figure)
                self._afterwards(matter, day, None)
            return
        matters = [matter, self._matter(store=matter.partner.store)] if self._tangled and form > 0.75 else [matter]
        day = max(each.day for each in matters)
        answered = after(day, draw.randint(1, 2))
        who = self._decider(matter, answered)
        asker = self._asker(matter, day)
        letter = self._send(asker, who, [self._about("ask", each) for each in matters], day, matter)
        if draw.random() < 0.07:
            return
        answers = [self._answer(who, each, answered) for each in matters]
        said = [text for _, text in answers]
        if len(matters) > 1:
            said = [
                f"{BANKS.sentence(draw, 'acts', n)} {text}" for n, text in zip(("first", "second"), said, strict=True)
            ]
            draw.shuffle(said)
        letter = self._send(who, asker, said, answered, matter, letter)
        for each, (act, _) in zip(matters, answers, strict=True):
            if len(matters) == 1 and act in ("wait", "yes") and draw.random() < (0.7 if act == "wait" else 0.15):
                day, last_word = after(answered, draw.randint(1, 3)), draw.choice(["yes", "yes", "no"])
                who = self._decider(each, day)
                self._send(who, asker, [BANKS.sentence(draw, "acts", last_word)], day, each, letter)
                self._decide(who, each, day, each.figure if last_word == "yes" else None)
            elif act in ("yes", "counter"):
                self._afterwards(each, answered, letter if len(matters) == 1 else None)

    def _answer(self, who: Person, matter: Matter, day: datetime.date) -> tuple[str, str]:
        draw, figure, paid = self._draw, matter.figure, matter.deal.paid
        lower = [each for each in map(Decimal, _FIGURES.get(matter.kind, "").split()) if each < figure]
        weights = {
            "yes": 10,
            "no": 4,
            "wait": 3,
            # A split may be asked for by either partner's share, so a bare figure would be unclear.
            "counter": 5 * (bool(lower) and matter.kind != "split"),
            "provided": 3 * (self._tangled and not matter.month and matter.kind != "waiver" and paid is not None),
            "phone": 2 * (self._tangled and matter.kind != "other" and who == self._head(matter)),
        }
        act, values = draw.choices(list(weights), list(weights.values()))[0], dict[str, object]()
        approved = act in ("yes", "counter")
        if act == "counter":
            figure, unit = draw.choice(lower), "percent" if matter.kind == "rate" else "money"
            values = {
                "figure": written(draw, unit, figure),
                "unmet": written(draw, unit, matter.figure),
            }
        elif act == "provided" and paid:
            slack = draw.choice([-4, -1, 0, 0, 3, 6])
            values, approved = {"day": after(paid, slack)}, slack >= 0
        elif act == "phone":
            approved, figure = draw.random() < 0.7, draw.choice([*lower, figure])
            self.calls[who].append(self._about("grant" if approved else "deny", replace(matter, figure=figure)))
        if approved:
            self._decide(who, matter, day, figure)
        return act, BANKS.sentence(draw, "acts", act, **values)

    def _afterwards(self, matter: Matter, day: datetime.date, thread: mail.Letter | None) -> None:
        """What may follow an approval, whether or not it was valid."""
        draw, day = self._draw, after(day, self._draw.randint(1, 3))
        who, asker = self._decider(matter, day), self._asker(matter, day)
        higher = [each for each in map(Decimal, _FIGURES.get(matter.kind, "").split()) if each > matter.figure]
        act = draw.choices(["", "withdraw", "keep", "again"], [10, 4, 2, 3 * bool(higher)])[0]
        if act == "again":
            matter, day = replace(matter, figure=draw.choice(higher)), after(day, 1)
            who, word = self._decider(matter, day), draw.choice(["yes", "no"])
            letter = self._send(asker, who, [self._about("ask", matter)], after(day, -1), matter)
            self._send(who, asker, [BANKS.sentence(draw, "acts", word)], day, matter, letter)
            if word == "yes":
                self._decide(who, matter, day, matter.figure)
        elif act:
            thread = thread if act == "withdraw" and draw.random() < 0.4 else None
            said = BANKS.sentence(draw, "acts", "retract") if thread else self._about(act, matter)
            self._send(who, asker, [said], day, matter, thread)
            if act == "withdraw":
                self._decide(who, matter, day, None)
        elif matter.key in self.granted and matter.month != "December":
            self._open.append(matter)

    def _write_late(self, count: int) -> None:
        fresh = (self._matter("bonus") for _ in range(count))
        for act, matter in [*(("withdraw", each) for each in self._open[:count]), *(("grant", each) for each in fresh)]:
            head = self._head(matter)
            self.late.append((head, *self._text([self._about(act, matter)], matter)))
            self._decide(head, matter, calendar.TODAY, matter.figure if act == "grant" else None)
