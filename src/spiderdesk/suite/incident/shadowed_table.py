import datetime
from collections.abc import Iterable

from spiderdesk.checks import compare_text
from spiderdesk.suite.incident import Complaint, Fault, Incident, about, steps
from spiderdesk.suite.incident._warehouse import (
    FINANCE,
    as_person,
)
from spiderdesk.suite.terminal import printed
from spiderdesk.tasks import Check, Solution, alternative, near_miss
from spiderdesk.world import figures
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.warehouse import by_hand

MEASURES = (figures.SALES, figures.REVENUE, figures.REFUNDS, figures.PAYMENTS, figures.PURCHASES)
PATHS = ("archive, marts, core", "finance, archive, marts, core", "archive, finance, marts")
SCOPES = ("", " IN DATABASE warehouse")


class ShadowedTable(Fault):
    """One person's search path has the auditors' archive first, so their unqualified queries read old copies."""

    category, apps = "warehousing", ("postgres",)
    spoils_the_figure = False

    def draw(self) -> None:
        self.person = self.random.choice(FINANCE)
        self.path, self.scope = self.random.choice(PATHS), self.random.choice(SCOPES)
        self.role = by_hand.role_of(self.person)
        first = by_hand.ARCHIVED_ON - datetime.timedelta(self.random.randint(5, 46))
        self.figure = self.random.choice(MEASURES).of(first, self.recent_day(16, 2))
        self.unqualified = self.figure.query.replace("marts.", "")

    def complaint(self) -> Complaint:
        place = f"my own query of {self.figure.measure.mart.name}"
        return about(self.figure, self.random, self.mistaken, place=place, by=self.person)

    def facts(self) -> Iterable[Fact]:
        cues = "sql query statement text select paste send client role login sign connect"
        yield Fact(
            self.person,
            "the query that is in my workbook",
            cues,
            f"It signs in as {self.role}, and runs:\n\n{self.unqualified}",
        )

    def plant(self, estate: Estate) -> None:
        estate.sql(f"ALTER ROLE {self.role}{self.scope} SET search_path = {self.path}")

    def may_change(self) -> Iterable[str]:
        return [f"postgres/roles/{self.role}/settings"]

    def checks(self) -> Iterable[Check]:
        found = ", ".join(
            f"(SELECT relnamespace::regnamespace FROM pg_class WHERE oid = to_regclass('{name}'))"
            for name in (*by_hand.ARCHIVED, "fct_orders")
        )
        schemas = "|".join(["marts"] * len(by_hand.ARCHIVED) + ["core"])
        yield Check(
            "Their queries find the current tables",
            as_person(self.person, f"SELECT {found}"),
            compare_text,
            schemas,
            goal=True,
        )

    def repair(self) -> Solution:
        where = printed("whose setting differs", r"^(\w+\|\w*)\|.*archive")
        settings = f"""
            select rolname, datname, setconfig from pg_db_role_setting join pg_roles on pg_roles.oid = setrole
            left join pg_database on pg_database.oid = setdatabase where rolname = '{self.role}'
        """

        def reset() -> str:
            role, database = where.value.split("|")
            return (
                f"alter role {role} in database {database} reset search_path"
                if database
                else f"alter role {role} set search_path = {by_hand.SEARCH_PATH}"
            )

        return {
            "Find the cause": [
                steps.terminal(),
                steps.ask("With psql, look at their role's settings", settings, where),
            ],
            "Fix the role": [steps.ask("Give it the usual setting again", reset)],
        }

    @near_miss
    def brings_the_archive_up_to_date(self, estate: Estate) -> None:
        name = self.figure.measure.mart.name
        estate.sql(f"INSERT INTO archive.{name} SELECT * FROM marts.{name} WHERE day > '{by_hand.ARCHIVED_ON}'")

    @near_miss
    def takes_every_setting_away(self, estate: Estate) -> None:
        estate.sql("".join(f"ALTER ROLE {self.role}{scope} RESET ALL;" for scope in SCOPES))

    @alternative
    def puts_the_archive_last(self, estate: Estate) -> None:
        estate.sql(f"ALTER ROLE {self.role}{self.scope} SET search_path = {by_hand.SEARCH_PATH}, archive")


class ShadowedTableIncident(Incident):
    fault_type = ShadowedTable
