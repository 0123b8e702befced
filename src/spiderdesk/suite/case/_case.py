"""What every family of cases shares."""

import inspect
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.app import AppChoice
from spiderdesk.suite.case._tables import filled
from spiderdesk.tasks import Check
from spiderdesk.world import calendar, desk, people, warehouse
from spiderdesk.world.estate import Estate, World
from spiderdesk.world.office import voices


class Case(desk.AtTheDesk):
    """A family subclasses it, and each level's file subclasses that with a size.

    `prepare` should draw little, since listing the tasks calls it. The data belongs in a cached property.
    """

    task_kind, interface = "case", "cli+gui"
    least_turns = 300
    # The reference is a program that reads the guest, so the same one solves every seed.
    seed_changes_work = False
    level: ClassVar[int]
    bar: ClassVar[float]
    """For graded work: the quality that passes."""
    uses: ClassVar[tuple[AppChoice, ...]] = ("postgres",)
    """The application in which the work lies, and then any server that the world does not start by itself."""
    asked_by: people.Person
    subject: str

    def __init_subclass__(cls) -> None:
        cls.apps = (*cls.uses, "science", World)

    def _draw(self, part: str) -> random.Random:
        """Each part has its own stream, so the order in which the parts are drawn changes nothing."""
        return random.Random(f"{self.id} {self.seed} {part}")

    def brief(self) -> str:
        """The colleague's mail: what is wanted, and where it is to be delivered."""
        raise NotImplementedError

    def scoring(self) -> str:
        """How the work is judged. For graded work: the measure, the naive method and the bar."""
        raise NotImplementedError

    def letters(self) -> Iterable[mail.Letter]:
        """Earlier mail, from `office.letter`."""
        return ()

    def furnish(self, estate: Estate) -> None:
        """Put the data in its systems."""
        raise NotImplementedError

    def goals(self) -> Iterable[Check]:
        raise NotImplementedError

    def request(self) -> str:
        by, paragraphs = self.asked_by, inspect.cleandoc(self.brief()).split("\n\n")
        return "\n\n".join(
            [
                f"{desk.OPENING} This mail has come from {by.name} ({by.title}, {by.address}):",
                *(f"> {each}" for each in paragraphs),
                f"{inspect.cleandoc(self.scoring())} Change nothing else.",
                desk.CLOSING,
            ]
        )

    def set_up(self, desktop: Desktop) -> None:
        estate = Estate(desktop)
        asking = voices.letter(self.asked_by, self.subject, inspect.cleandoc(self.brief()), calendar.TODAY)
        estate.file_mail(asking, *self.letters())
        with mail.opening(desktop):
            self.furnish(estate)
            estate.cover_tracks()

    def checks(self) -> Iterator[Check]:
        yield from self.goals()
        yield desk.other_data_is_kept()

    def difficulty(self) -> str:
        return ("easy", "medium", "hard")[self.level - 1]

    def summary(self) -> dict[str, Any]:
        family = self.id.rpartition("/")[2].removesuffix(f"-{self.level}")
        return {**super().summary(), "family": family, "level": self.level, "graded": self.is_graded}


class TableCase(Case):
    """Its result is one new table in the warehouse, with a value for each key."""

    table: ClassVar[str]
    columns: ClassVar[str]
    """With their types, the value's last, as near misses and alternatives make the table."""

    def may_change(self) -> Iterable[str]:
        return [f"postgres/{warehouse.DATABASE}/{self.table}"]

    def _deliver(self, desktop: Desktop, values: Mapping[Any, object], table: str = "") -> None:
        """A key of several columns has spaces between them."""
        rows = ([*str(key).split(), value] for key, value in values.items())
        warehouse.run_sql(desktop, filled(table or self.table, self.columns, rows))

    def _deliver_twice(self, desktop: Desktop, values: Mapping[Any, object], second: str) -> None:
        """A hedge: each key gets another row, whose columns `second` selects from the first."""
        self._deliver(desktop, values)
        warehouse.run_sql(desktop, f"INSERT INTO {self.table} SELECT {second} FROM {self.table}")

    def _deliver_as_view(self, desktop: Desktop, values: Mapping[Any, object], source: str, columns: str) -> None:
        self._deliver(desktop, values, source)
        warehouse.run_sql(desktop, f"CREATE VIEW {self.table} AS SELECT {columns} FROM {source}")
