"""Half a year's tickets, and the searches and charts that are kept of them."""

import datetime
import functools
import random
import tomllib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from spiderdesk.world import calendar, figures, people
from spiderdesk.world.helpdesk import access
from spiderdesk.world.helpdesk.access import DATA, FINANCE, IT, STORES, Queue
from spiderdesk.world.ledger import LEDGER, constants

HEAD_OFFICE = "Head office"
SITES = tuple(store.name for store in constants.STORES)
UNTOUCHED_SINCE = calendar.TODAY - datetime.timedelta(6)
"""Nobody has yet taken up a ticket that was raised from this day on."""
APPROVED_ON = datetime.date(2025, 11, 17)

_SEED = 170
"""One with which each chart has a single tallest bar."""
_OLDER = {STORES: 46, IT: 30, FINANCE: 32, DATA: 24}
_UNTOUCHED = 5
_OUTSOURCED_UNTIL = datetime.date(2025, 7, 31)
_MEASURES = (figures.SALES, figures.REVENUE, figures.REFUNDS, figures.FREIGHT, figures.AD_SPEND, figures.PAYMENTS)


@dataclass(frozen=True)
class Ticket:
    queue: Queue
    created: datetime.datetime
    requestor: str
    site: str
    subject: str
    text: str
    status: str
    owner: str
    """Or nothing."""
    team: str
    priority: int = 0
    reference: str = ""
    amount: Decimal | None = None
    note: str = ""
    reply: str = ""
    id: int = 0

    @property
    def is_active(self) -> bool:
        return self.status in ("new", "open", "stalled")


@functools.cache
def tickets() -> list[Ticket]:
    """In the order of their numbers. No incident's seed changes them."""
    draw = random.Random(f"{people.COMPANY} {_SEED}")
    made = sorted([*_drawn(draw), _approval()], key=lambda each: each.created)
    return [replace(each, id=number) for number, each in enumerate(made, 1)]


def _drawn(draw: random.Random) -> Iterator[Ticket]:
    kinds = tomllib.loads(Path(__file__).with_name("tickets.toml").read_text(encoding="utf-8"))
    older = list(calendar.days(access.OPENED + datetime.timedelta(1), UNTOUCHED_SINCE - datetime.timedelta(1)))
    latest = list(calendar.days(UNTOUCHED_SINCE, calendar.LAST_DAY))
    for queue, count in _OLDER.items():
        days = sorted(draw.sample(older[:-20], count - 6) + draw.sample(older[-20:], 6))
        days += [] if queue is DATA else sorted(draw.sample(latest, _UNTOUCHED))
        statuses = [draw.choice([*["resolved"] * 9, "rejected"]) for _ in range(count - 6)]
        statuses += (
            draw.sample(["resolved", "resolved", "resolved", "open", "open", "stalled"], 6) + ["new"] * _UNTOUCHED
        )
        for place, (day, status) in enumerate(zip(days, statuses, strict=False)):
            team = queue.team
            if queue is not DATA and day <= _OUTSOURCED_UNTIL and draw.random() < 0.5:
                team = draw.choice(access.CLOSED_TEAMS)
            # The last but one was raised for another team than the queue's own.
            elif queue is not DATA and place == count + _UNTOUCHED - 2:
                team = {STORES: IT, IT: FINANCE, FINANCE: STORES}[queue].team
            yield _ticket(draw, queue, day, status, team, draw.choice(kinds[queue.name]))


def _ticket(
    draw: random.Random, queue: Queue, day: datetime.date, status: str, team: str, kind: dict[str, str]
) -> Ticket:
    before = day - datetime.timedelta(1)
    site = draw.choices(SITES, [store.size for store in constants.STORES])[0]
    requestor = access.manager_of(site, day).login
    if queue is DATA:
        figure = draw.choice(_MEASURES).of(*calendar.week_of(day - datetime.timedelta(13)))
        site, requestor = HEAD_OFFICE, draw.choice(figure.measure.mart.readers).login
        reference, amount = str(figure), Decimal(figure.truth)
    elif queue is IT:
        reference, amount = f"Q-{day:%j}{draw.randrange(10, 99)}", Decimal(draw.randrange(9000, 70000)).scaleb(-2)
        if draw.random() < 0.15:
            site, requestor = HEAD_OFFICE, draw.choice(people.OFFICE).login
    else:
        while (site, before) not in _receipts():
            before -= datetime.timedelta(1)
        reference, amount = _receipts()[site, before][queue is FINANCE]
    facts = {"ref": reference, "amount": f"{amount:,}", "day": calendar.spoken(before)}
    subject, text, note, reply = (kind[part].format(**facts) for part in ("subject", "text", "note", "reply"))
    created = calendar.at(day, draw.randint(9, 16), draw.randrange(60))
    owner = "" if status == "new" else draw.choice(queue.workers).login
    priority = draw.choice((0, 0, 50, 50, 100))
    ticket = Ticket(queue, created, requestor, site, subject, text, status, owner, team, priority)
    ticket = replace(ticket, note=note, reply=reply)
    return ticket if queue is DATA else replace(ticket, reference=reference, amount=amount)


@functools.cache
def _receipts() -> dict[tuple[str, datetime.date], list[tuple[str, Decimal]]]:
    """The two largest of each store and day."""
    rows = LEDGER.rows(f"""
        SELECT name, day, max((total, order_key), 2) AS largest FROM orders JOIN stores USING (store_code)
        WHERE counts AND day >= DATE '{access.OPENED}' - 7 GROUP BY ALL HAVING count(*) > 1
    """)
    return {(row["name"], row["day"]): [(key, total) for total, key in row["largest"]] for row in rows}


def _approval() -> Ticket:
    deputy = access.deputy()
    return Ticket(
        *(IT, calendar.at(APPROVED_ON, 8, 35), people.RETAIL.login, deputy.store),
        f"Manager's access for {deputy.name}",
        f"{deputy.name} is covering for the manager in {deputy.store} on days off, through January 31. Please give "
        "them what the managers have in here.",
        *("resolved", people.SYSTEMS.login, IT.team),
        note="Still a Sales Associate on the payroll. To be removed on February 1.",
        reply=f"Done. They are in the group {access.MANAGERS}.",
    )


def worklist(team: str) -> list[Ticket]:
    return [each for each in tickets() if each.team == team and each.is_active]


class Chart(NamedTuple):
    name: str
    place: str
    """On the dashboard."""
    condition: str
    counts: Callable[[Ticket], bool]

    @property
    def query(self) -> str:
        return f"{self.condition} AND CF.{{Site}} != '{HEAD_OFFICE}'"

    def tickets(self) -> list[Ticket]:
        return [each for each in tickets() if each.site != HEAD_OFFICE and self.counts(each)]


def leaders(some: Iterable[Ticket]) -> list[str]:
    """The sites with the most of these."""
    counts = Counter(each.site for each in some)
    return [site for site in SITES if counts[site] == max(counts.values(), default=0)]


BY_SITE = "CF.{2}"
"""A chart can group by a field only by its number."""
DASHBOARD = "Service review"
CHARTS = (
    Chart("Store systems tickets by store", "top left", "Queue = 'Store systems'", lambda each: each.queue is STORES),
    Chart("IT tickets by store", "bottom left", "Queue = 'IT'", lambda each: each.queue is IT),
    Chart("Finance tickets by store", "top right", "Queue = 'Finance systems'", lambda each: each.queue is FINANCE),
    Chart("All tickets by store", "bottom right", "Queue != 'Data'", lambda each: each.queue is not DATA),
)
