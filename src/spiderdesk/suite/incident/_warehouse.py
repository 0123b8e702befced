"""What the faults in the warehouse's hand-made objects share."""

import datetime
import shlex
from dataclasses import replace

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_text
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.tasks import Check, Output
from spiderdesk.world import figures, people, warehouse
from spiderdesk.world.figures import Measure
from spiderdesk.world.warehouse import by_hand

ITEMS = f"postgres/{warehouse.DATABASE}"
FINANCE = by_hand.MEMBERS[by_hand.FINANCE]
_POSTED = {
    "sales": figures.SALES,
    "refunds": figures.REFUNDS,
    "freight": figures.FREIGHT,
    "purchases": figures.PURCHASES,
    "fees": figures.FEES,
}


def kept_in(measure: Measure, table: str, readers: tuple[people.Person, ...], *slices: str) -> Measure:
    """The same measure, in a table that has its column and these slices."""
    return replace(measure, mart=replace(measure.mart, name=table, slices=slices, readers=readers), slips=())


def in_journal(journal: by_hand.Journal) -> Measure:
    return kept_in(_POSTED[journal.name], journal.table, FINANCE, journal.account)


def in_day_book(journal: by_hand.Journal) -> Measure:
    measure = kept_in(_POSTED[journal.name], "finance.day_book", FINANCE)
    ledger = f"SELECT day, {journal.column} AS {journal.name} FROM ({measure.mart.ledger})"
    return replace(measure, column=journal.name, mart=replace(measure.mart, ledger=ledger))


class JournalFault(Fault):
    """It keeps one journal's entries out of the day book. `draw` chooses the `journal`, and `since` when."""

    category, apps = "warehousing", ("postgres",)
    journal: by_hand.Journal
    since: datetime.date

    def complaint(self) -> Complaint:
        first = self.since - datetime.timedelta(self.random.randint(5, 30))
        figure = in_day_book(self.journal).of(first, self.since + datetime.timedelta(self.random.randint(2, 5)))
        return about(figure, self.random, self.mistaken, place="the day book")


def journal_named(name: str) -> by_hand.Journal:
    return next(each for each in by_hand.JOURNALS if name in (each.name, f"{each.name}_journal"))


def holds(name: str, condition: str) -> Check:
    """A goal, as a condition in SQL, which names each object with its schema."""
    query = f"--command=SELECT CASE WHEN ({condition}) THEN 'it holds' ELSE 'it does not hold' END"
    psql = postgres.client_command("psql", "-XAt", query, database=warehouse.DATABASE)
    return Check(name, Output(psql, user=postgres.SERVER_USER), compare_text, "it holds", goal=True)


def as_person(person: people.Person, query: str) -> Output:
    """What a query prints when they sign in themselves, and so have their own rights and settings."""
    psql = ["psql", "-XAt", "-h", "127.0.0.1", "-U", by_hand.role_of(person), "-d", warehouse.DATABASE, "-c", query]
    return Output(f"PGPASSWORD={by_hand.password_of(person)} {shlex.join(psql)} 2>&1; true", user=postgres.SERVER_USER)
