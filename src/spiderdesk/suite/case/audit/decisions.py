"""The planning season's mail: what was proposed for the plan, and which of it stands."""

import datetime
import random
from dataclasses import dataclass, replace
from decimal import Decimal

from spiderdesk.apps import mail
from spiderdesk.suite.case._phrases import Banks
from spiderdesk.suite.case._retries import tries
from spiderdesk.suite.case.audit.model import COLUMNS, METHODS, MONTHS, RATES, Cell, Content, Plan
from spiderdesk.world import calendar, people
from spiderdesk.world.office import voices
from spiderdesk.world.people import Person

BANKS = Banks("commissions", "audit")
CHOICES = [row for row, methods in METHODS.items() if len(methods) > 1]
"""The rows that have more than one method."""

_SALES = (people.RETAIL, people.MERCHANDISER, people.MARKETING)
_COSTS = (people.BUYER, people.ACCOUNTANT, people.LOGISTICS)
_OF_SALES = ("Units", "Price", "Discounts", "Returns", "growth", "price", "markdown", "promotion", "return")
_SHEETS = {name: sheet for sheet, names in RATES.items() for name in names}
_OPENING = datetime.date(2025, 9, 29)


@dataclass
class Proposal:
    bank: str
    topic: str
    """The row or the assumption, which says who decides."""
    cells: dict[Cell, Content]
    values: dict[str, object]
    stands: bool = False
    decided: float = 0


class Decisions:
    def __init__(self, draw: random.Random, plan: Plan, count: int) -> None:
        self._draw, self._plan = draw, plan
        self.owners = {
            topic: draw.choice(_SALES if any(word in topic for word in _OF_SALES) else _COSTS)
            for topic in (*CHOICES, *_SHEETS)
        }
        self.letters: list[mail.Letter] = []
        self.proposals: list[Proposal] = []
        """In the order in which they were decided."""
        self._taken: set[tuple[str, str, str]] = set()
        self._debated: list[tuple[str, str]] = []
        for _ in tries(self.proposals, count, "decisions"):
            self._propose()
        # Even the smallest plan has an exception to its methods.
        while not any(each.stands and each.bank[-1].isdigit() for each in self.proposals):
            self._propose()
        self.proposals.sort(key=lambda each: each.decided)

    def _propose(self) -> None:
        kind = self._draw.choices(["method", "value", "base", "typed", "other"], [8, 7, 2, 2, 2])[0]
        if proposal := self._value() if kind == "value" else self._change(kind):
            self._discuss(proposal)
            self.proposals.append(proposal)

    def _scope(self, store: str, line: str, when: str = "") -> str:
        draw = self._draw
        goods = line and (f"for {line}" if line in self._plan.lines.values() else f"for the {line} line")
        one, every = [f"at {store}", f"in the {store} store"], ["in every store", "across the company", "in all stores"]
        return " ".join(filter(None, [goods, draw.choice(one if store else every), when]))

    def _figures(self) -> dict[str, object]:
        draw, name = self._draw, self._draw.choice(list(_SHEETS))
        percent = Decimal(draw.randint(*RATES[_SHEETS[name]][name])) / 10
        return {"which": name, "percent": percent, "count": draw.randint(8, 90), "town": draw.choice(self._plan.stores)}

    def _value(self) -> Proposal:
        """Often for an assumption that has come up before."""
        draw, plan = self._draw, self._plan
        name = draw.choice(list(_SHEETS))
        of = draw.choice({"Stores": plan.stores, "Lines": list(plan.lines), "Assumptions": [""]}[_SHEETS[name]])
        name, of = draw.choice(self._debated) if self._debated and draw.random() < 0.4 else (name, of)
        self._debated.append((name, of))
        tenths = draw.randint(*RATES[_SHEETS[name]][name])
        scope = self._scope(*((of, "") if of in plan.stores else ("", of)))
        values = {"which": name, "percent": Decimal(tenths) / 10, "scope": scope}
        return Proposal("value", name, {plan.inputs[name, of][:3]: tenths / 1000}, values)

    def _change(self, kind: str) -> Proposal | None:
        """No two are alike in their row, store and line, so a withdrawal can mean only one."""
        draw, plan = self._draw, self._plan
        store, line, column = draw.choice(plan.stores), draw.choice(list(plan.lines)), draw.choice(COLUMNS)
        row = draw.choice(CHOICES) if kind == "method" else "Units"
        if kind == "method":
            places = [(store, line), (store, plan.lines[line]), (store, ""), ("", line), ("", "")]
            store, line = draw.choices(places, [10, 6, 4, 4, 0.5])[0]
        if (key := (row if kind == "method" else kind, store, line)) in self._taken:
            return None
        self._taken.add(key)
        if kind != "method":
            sold = plan.cells[plan.base(store, line, column)]
            assert isinstance(sold, int)
            count = max(1, sold * draw.choice([50, 70, 130, 160]) // 100) + draw.randint(0, 3)
            cell = plan.base(store, line, column) if kind == "base" else plan.cell(store, line, row, column)
            scope = self._scope(store, line, f"in {MONTHS[column - 2]}")
            values = self._figures() | {"count": count, "scope": scope}
            return Proposal(kind, row, {} if kind == "other" else {cell: count}, values)
        method = draw.choice([each for each in range(len(METHODS[row])) if each != plan.methods[row]])
        since = draw.choice([COLUMNS[0], column])
        cells: dict[Cell, Content] = {
            plan.cell(*block, row, each): plan.formula(*block, row, each, method)
            for block in plan.blocks()
            if store in ("", block[0]) and line in ("", block[1], plan.lines[block[1]])
            for each in range(since, COLUMNS.stop)
        }
        when = draw.choice(["from {} on", "starting with {}"]).format(MONTHS[since - 2]) if since > COLUMNS[0] else ""
        return Proposal(f"{row} {method}", row, cells, {"which": row, "scope": self._scope(store, line, when)})

    def _discuss(self, proposal: Proposal) -> None:
        draw, owner = self._draw, self.owners[proposal.topic]
        day = _OPENING + datetime.timedelta(7 * draw.randrange(9) + draw.randrange(3))

        def someone() -> Person:
            return draw.choices([owner, people.CONTROLLER, draw.choice([*_SALES, *_COSTS])], [6, 1, 2])[0]

        who = someone()
        asker = draw.choice([each for each in (*_SALES, *_COSTS, people.ANALYST) if each != who])
        what = BANKS.phrase(draw, "wanted", proposal.bank, **proposal.values)
        act = draw.choices(["grant", "muse", "deny", "yes", "no", "wait"], [5, 2, 1, 7, 2, 1])[0]
        asking = self._send(asker, who, day, "ask", what=what) if act in ("yes", "no", "wait") else None
        day += datetime.timedelta(draw.randint(1, 2))
        proposal.decided = self._send(who, asker, day, act, asking, what=what).sent.timestamp()
        proposal.stands = act in ("grant", "yes") and who in (owner, people.CONTROLLER)
        if act in ("grant", "yes") and proposal.bank not in ("value", "other") and draw.random() < 0.35:
            bank = {"base": "restated", "typed": "pinned"}.get(proposal.bank, "change")
            who, act = someone(), draw.choice(["withdraw", "withdraw", "keep"])
            former = BANKS.phrase(draw, "granted", bank, **proposal.values)
            self._send(who, asker if asker != who else people.ANALYST, day + datetime.timedelta(7), act, former=former)
            proposal.stands &= act == "keep" or who not in (owner, people.CONTROLLER)

    def _send(
        self, by: Person, to: Person, day: datetime.date, act: str, last: mail.Letter | None = None, **about: str
    ) -> mail.Letter:
        draw = self._draw
        said = [BANKS.sentence(draw, "filler", "chat", **self._figures()) for _ in range(draw.randint(0, 3))]
        said.insert(draw.randint(0, len(said)), BANKS.sentence(draw, "acts", act, **about))
        subject = f"Re: {last.subject}" if last else BANKS.sentence(draw, "filler", "subject", **self._figures())
        letter = voices.letter(by, subject, draw.choice([" ", "\n\n"]).join(said), day)
        # No two are sent in the same second.
        sent = calendar.at(day, 7) + datetime.timedelta(
            seconds=4000 * draw.randrange(8) + len(self.letters) * 997 % 4000
        )
        reply = last.message_id if last else ""
        self.letters.append(replace(letter, sent=sent, to=[to.mailbox], cc=[mail.AGENT], in_reply_to=reply))
        return self.letters[-1]
