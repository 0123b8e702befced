from collections.abc import Iterable

from spiderdesk.suite.incident import Incident, steps
from spiderdesk.suite.incident._warehouse import ITEMS, JournalFault, holds, journal_named
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import calendar
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand


class DisabledTrigger(JournalFault):
    """A trigger was switched off for a bulk load and never on again, so a summary has missed what was posted since."""

    def draw(self) -> None:
        self.journal, self.since = self.random.choice(by_hand.JOURNALS), self.recent_day(35, 6)

    def plant(self, estate: Estate) -> None:
        estate.sql(f"""
            ALTER TABLE {self.journal.table} DISABLE TRIGGER to_day_book;
            UPDATE finance.day_book SET {self.journal.name} = 0 WHERE day >= '{self.since}';
        """)

    def spoils(self) -> Iterable[str]:
        return ["finance.day_book"]

    def may_change(self) -> Iterable[str]:
        return [f"{ITEMS}/{self.journal.table}/triggers/to_day_book"]

    def checks(self) -> Iterable[Check]:
        fires = f"""
            SELECT tgenabled IN ('O', 'A') AND tgtype = 29 AND tgqual IS NULL
            AND tgfoid = 'finance.carry_to_day_book'::regproc
                AND pg_get_triggerdef(oid) LIKE '%(''{self.journal.name}'', ''{self.journal.column}'')'
            FROM pg_trigger WHERE tgrelid = to_regclass('{self.journal.table}') AND tgname = 'to_day_book'
        """
        yield holds("The trigger fires again", fires)

    def repair(self) -> Solution:
        off = printed("the journal whose trigger is off", r"^finance\.(\w+)\|D$")
        listed = "select tgrelid::regclass, tgenabled from pg_trigger where not tgisinternal"
        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look at the triggers that keep the day book", listed, off),
            ],
            "Fix the trigger": [
                steps.ask("Switch it on", lambda: f"alter table finance.{off.value} enable trigger to_day_book")
            ],
            "Repair the data": [
                steps.ask("Work that column out again from its journal", lambda: self.summing(journal_named(off.value)))
            ],
        }

    def summing(self, journal: by_hand.Journal) -> str:
        total = (
            f"select coalesce(sum({journal.column}), 0) from {journal.table} as entries "
            "where entries.day = day_book.day"
        )
        return f"update finance.day_book set {journal.name} = ({total});"

    def posting_again(self) -> str:
        return f"CALL finance.post('{self.since}', '{calendar.LAST_DAY}');"

    @near_miss
    def sums_it_again_and_leaves_the_trigger(self, estate: Estate) -> None:
        estate.sql(self.summing(self.journal))

    @near_miss
    def posts_again_with_the_trigger_on_throughout(self, estate: Estate) -> None:
        """The deletion takes off what was never added."""
        table = self.journal.table
        estate.sql(
            f"ALTER TABLE {table} ENABLE TRIGGER to_day_book; DELETE FROM {table} WHERE day >= '{self.since}'; "
            f"{self.posting_again()}"
        )

    @alternative
    def takes_the_entries_out_first(self, estate: Estate) -> None:
        table = self.journal.table
        estate.sql(
            f"DELETE FROM {table} WHERE day >= '{self.since}'; ALTER TABLE {table} ENABLE TRIGGER to_day_book; "
            f"{self.posting_again()}"
        )


class DisabledTriggerIncident(Incident):
    fault_type = DisabledTrigger
