from collections.abc import Iterable

from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._warehouse import ITEMS, JournalFault, holds
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand


class SequenceBehind(JournalFault):
    """After a restore, a sequence is behind its table. New entries collide with old ones, and are silently skipped."""

    def draw(self) -> None:
        self.journal, self.since = self.random.choice(by_hand.JOURNALS), self.recent_day(25, 6)
        self.sequence = f"pg_get_serial_sequence('{self.journal.table}', 'entry_id')"

    def plant(self, estate: Estate) -> None:
        estate.sql(f"DELETE FROM {self.journal.table} WHERE day >= '{self.since}'; SELECT setval({self.sequence}, 140)")

    def spoils(self) -> Iterable[str]:
        return [self.journal.table, "finance.day_book"]

    def scratch(self) -> Iterable[str]:
        """A right fix may also make the posting fail aloud."""
        return [] if self.mistaken else [f"{ITEMS}/finance.post(date, date)/definition"]

    def checks(self) -> Iterable[Check]:
        upcoming = f"SELECT last_value + is_called::integer FROM {self.journal.table}_entry_id_seq"
        yield holds(
            "Tomorrow's entries will get new numbers",
            f"({upcoming}) > (SELECT max(entry_id) FROM {self.journal.table})",
        )

    def repair(self) -> Solution:
        behind = printed("the journal whose sequence is behind", r"^(\w+_journal)\|")
        day = printed("its last day", r"^\w+_journal\|(20[\d-]+)")
        listed = " union all ".join(
            f"""select '{each.name}_journal', max(day) from {each.table}
            having max(entry_id) > (select last_value from {each.table}_entry_id_seq)"""
            for each in by_hand.JOURNALS
        )

        def moved() -> str:
            return f"select setval('finance.{behind.value}_entry_id_seq', max(entry_id)) from finance.{behind.value}"

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, compare each journal's numbers with its sequence", listed, behind, day),
            ],
            "Fix the sequence": [steps.ask("Move it past the last entry", moved)],
            "Repair the data": [
                steps.ask("Post the missing days", lambda: f"call finance.post('{day.value}', '{calendar.LAST_DAY}')")
            ],
        }

    @near_miss
    def numbers_the_entries_by_hand(self, estate: Estate) -> None:
        _, mart, account, column = self.journal
        estate.sql(f"""
            INSERT INTO {self.journal.table} SELECT 90000 + row_number() OVER (), day, {account}, sum({column})
            FROM marts.{mart} WHERE day >= '{self.since}' GROUP BY day, {account}
        """)

    @near_miss
    def corrects_only_the_day_book(self, estate: Estate) -> None:
        name, mart, _, column = self.journal
        estate.sql(f"""
            SELECT setval({self.sequence}, 90000);
            UPDATE finance.day_book SET {name} = (SELECT coalesce(sum({column}), 0) FROM marts.{mart}
            WHERE day = day_book.day)
            WHERE day >= '{self.since}'
        """)

    @alternative
    def restarts_the_identity_far_ahead(self, estate: Estate) -> None:
        estate.sql(f"""
            ALTER TABLE {self.journal.table} ALTER entry_id RESTART 100000;
            CALL finance.post('{self.since}', '{calendar.LAST_DAY}')
        """)


class SequenceBehindIncident(Incident):
    fault_type = SequenceBehind
