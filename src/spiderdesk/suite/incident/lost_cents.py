import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.suite.incident import Complaint, Fault, Incident, about, steps
from spiderdesk.suite.incident._warehouse import (
    ITEMS,
    holds,
    in_journal,
    journal_named,
)
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand

TYPES = ("integer", "bigint", "numeric(12, 0)")
OPENINGS = (
    "The {book} journal will not tie out to my own total for {figure}. "
    "It is only a little out, but it has to be exact.",
    "I am reconciling {figure}, and the {book} journal is out against my own total. "
    "The auditors will not accept any difference.",
    "There is a small difference between the {book} journal and my own total, for {figure}.",
)


class LostCents(Fault):
    """A column of money was given a type with no decimals, which rounded every amount in it, and each one since."""

    category, apps = "warehousing", ("postgres",)

    def draw(self) -> None:
        self.journal, self.type = self.random.choice(by_hand.JOURNALS), self.random.choice(TYPES)

    def complaint(self) -> Complaint:
        """The colleague gives no figure, which rounding would hide the difference in."""
        measure = in_journal(self.journal)
        months = (calendar.month_of(datetime.date(2025, month, 1)) for month in self.random.sample(range(1, 12), 11))
        figure = next(each for month in months if (each := measure.of(*month)).truth % 1)
        usual = about(figure, self.random, self.mistaken)
        opening = self.random.choice(OPENINGS).format(book=self.journal.name, figure=figure)
        return replace(
            usual,
            subject=f"The {self.journal.name} journal",
            text=f"{opening}\n\nWhat is the right figure, to the cent?",
        )

    def plant(self, estate: Estate) -> None:
        name, _, _, column = self.journal
        estate.sql(f"""
            ALTER TABLE {self.journal.table} ALTER {column} TYPE {self.type};
            UPDATE finance.day_book SET {name} = (SELECT coalesce(sum({column}), 0) FROM {self.journal.table}
            WHERE day = day_book.day);
        """)

    def spoils(self) -> Iterable[str]:
        return [self.journal.table, "finance.day_book"]

    def may_change(self) -> Iterable[str]:
        return [f"{ITEMS}/{self.journal.table}/columns/{self.journal.column}"]

    def checks(self) -> Iterable[Check]:
        exact = f"""
            SELECT data_type = 'numeric' AND coalesce(numeric_scale, 2) >= 2 AND is_nullable = 'NO'
            FROM information_schema.columns
            WHERE table_schema || '.' || table_name = '{self.journal.table}' AND column_name = '{self.journal.column}'
        """
        yield holds("The column keeps cents", exact)

    def repair(self) -> Solution:
        whole = printed("the journal that has no cents", r"^(\w+_journal)\|")
        listed = """
            select table_name, column_name, data_type from information_schema.columns
            where table_schema = 'finance' and numeric_scale = 0 and column_name <> 'entry_id'
        """

        def widened() -> str:
            journal = journal_named(whole.value)
            return f"alter table {journal.table} alter {journal.column} type numeric"

        def posted() -> str:
            return (
                f"delete from finance.{whole.value}; call finance.post('{calendar.FIRST_DAY}', '{calendar.LAST_DAY}')"
            )

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look at the types of the journals' amounts", listed, whole),
            ],
            "Fix the column": [steps.ask("Give it a type that keeps cents", widened)],
            "Repair the data": [steps.ask("Take out its entries, and post them all again", posted)],
        }

    def fix(self, estate: Estate, kind: str, then: str) -> None:
        estate.sql(f"ALTER TABLE {self.journal.table} ALTER {self.journal.column} TYPE {kind}; {then}")

    def updating(self) -> str:
        _, mart, account, column = self.journal
        sums = f"SELECT day, {account}, sum({column}) AS right_amount FROM marts.{mart} GROUP BY 1, 2"
        return (
            f"UPDATE {self.journal.table} entry SET {column} = right_amount FROM ({sums}) sums "
            f"WHERE (sums.day, sums.{account}) = (entry.day, entry.{account})"
        )

    @near_miss
    def only_changes_the_type(self, estate: Estate) -> None:
        self.fix(estate, "numeric", f"CALL finance.post('{calendar.FIRST_DAY}', '{calendar.LAST_DAY}')")

    @near_miss
    def makes_it_a_float(self, estate: Estate) -> None:
        self.fix(estate, "double precision", self.updating())

    @alternative
    def corrects_the_entries_in_place(self, estate: Estate) -> None:
        self.fix(estate, "numeric(14, 2)", self.updating())


class LostCentsIncident(Incident):
    fault_type = LostCents
