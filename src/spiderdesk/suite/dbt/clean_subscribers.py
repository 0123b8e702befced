import datetime
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_database
from spiderdesk.company import REGIONS, YEAR, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    PROJECT,
    WAREHOUSE,
    DbtTask,
    files_of,
    relations,
    source,
    work,
)
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

MODEL = "models/staging/stg_subscribers.sql"
BUILD = "dbt run --select stg_subscribers"
ANSWERS = {True: ("Y", "yes", "TRUE", "1"), False: ("N", "no", "false", "0", None)}


class CleanSubscribers(DbtTask):
    version = 2
    seed_changes_work = True

    def prepare(self) -> None:
        self.placeholder = self.random.choice(("N/A", "unknown", "-"))
        self.joined = self.random.choice(("joined", "join_date", "member_since"))
        self.opt_in = self.random.choice(("opt_in", "optin", "opt_in_answer"))
        self.updated = self.random.choice(("updated_at", "last_updated", "update_time"))

    def versions(self, company: Company) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        """Each row as it should be and as it was typed, oldest first."""
        draw = company.random("subscribers")
        versions = []
        people = self.newcomers(company) + draw.choices(company.customers, k=320)
        for person, minute in zip(people, sorted(draw.sample(range(500_000), len(people))), strict=True):
            opted_in = draw.random() < 0.7
            email = person.email if draw.random() < 0.95 else None
            region = draw.choice(REGIONS) if draw.random() < 0.8 else None
            day = person.signed_up
            typed = {
                "email": draw.choice((email, email.title(), f" {email} ") if email else (None, "", " ")),
                "region": region or draw.choice((None, "", self.placeholder)),
                self.joined: draw.choice((f"{day}", f"{day:%d.%m.%Y}")),
                self.opt_in: draw.choice(ANSWERS[opted_in]),
                self.updated: datetime.datetime(YEAR, 1, 1) + datetime.timedelta(minutes=minute),
            }
            versions.append(({"email": email, "region": region, "joined_on": day, "opted_in": opted_in}, typed))
        # The newest rows count whatever came before them, so these are sure to show.
        newest = [version for version in versions if version[0]["email"]][-6:]
        for (row, typed), missing in zip(newest, ("", self.placeholder, None) * 2, strict=True):
            row |= {"region": None, "opted_in": False}
            typed |= {"region": missing, self.opt_in: None}
        return versions

    def raw(self, company: Company) -> dict[str, Records]:
        rows = [typed for _, typed in self.versions(company)]
        company.random("load order").shuffle(rows)
        return super().raw(company) | {"subscribers": rows}

    def files(self) -> dict[str, str]:
        return super().files() | self.sources_with("subscribers")

    def request(self) -> str:
        return f"""
            The newsletter's export, the source table raw.subscribers, is a mess. In the dbt project {PROJECT}, add a
            staging model stg_subscribers and build it as a view, with exactly the columns email, region, joined_on
            and opted_in.

            Emails are trimmed and in lower case, and rows without one are dropped. Each email has one row, its most
            recently updated. An empty region, or one that only stands in for a missing value, is null. joined_on is
            a date; where the export has dots, the day is first. opted_in is a boolean, however yes and no were spelt,
            and no answer means no. Leave the existing files and the raw tables as they are.
        """

    def model(self, key: str = "lower(trim(email))", newest: str = "desc") -> str:
        return f"""
            select
                lower(trim(email)) as email,
                case when region in {REGIONS} then region end as region,
                strptime({self.joined}, ['%Y-%m-%d', '%d.%m.%Y'])::date as joined_on,
                coalesce(try_cast({self.opt_in} as boolean), false) as opted_in
            from {source("subscribers")} as s
            where trim(email) != ''
            qualify row_number() over (partition by {key} order by {self.updated} {newest}) = 1
        """

    def solution(self) -> Solution:
        spellings = f"select list(distinct region), list(distinct {self.opt_in}) from raw.subscribers"
        return {
            "Look at the export": [
                vscode.open_terminal(),
                vscode.command("See some rows with duckdb", f'duckdb {WAREHOUSE} "from raw.subscribers limit 8"'),
                vscode.command("List the spellings of regions and answers", f'duckdb -line {WAREHOUSE} "{spellings}"'),
            ],
            "Write the model": vscode.add_file(
                MODEL,
                "Write a query that cleans each column, and keeps each email's newest row with qualify",
                self.model(),
            ),
            "Build it": [vscode.command("Run the model with dbt", BUILD)],
        }

    def view(self, company: Company) -> dict[str, object]:
        latest = {row["email"]: row for row, _ in self.versions(company) if row["email"]}
        columns = {"email": "text", "region": "text", "joined_on": "date", "opted_in": "boolean"}
        return {"analytics.stg_subscribers": {"kind": "view", "columns": columns, "rows": list(latest.values())}}

    def may_change(self) -> Iterable[str]:
        return [*files_of(MODEL), *relations("stg_subscribers")]

    def boundaries(self) -> Iterable[Boundary]:
        versions = [(row, typed) for row, typed in self.versions(self.company) if row["email"]]
        latest = {row["email"]: typed for row, typed in versions}
        yield Boundary("an older row", latest, {row["email"]: typed for row, typed in reversed(versions)})
        yield Boundary("an email in two spellings", len(latest), len({typed["email"] for _, typed in versions}))
        for column, value in (("region", ""), ("region", self.placeholder), (self.opt_in, None)):
            others = {email: typed for email, typed in latest.items() if typed[column] != value}
            yield Boundary(f"a missing {column} as {value!r}", latest, others)

    def checks(self) -> Iterable[Check]:
        yield Check("The view is built", WAREHOUSE, compare_database, self.view(self.company))
        rebuilt = self.rerun("dbt run --select +stg_subscribers").file(WAREHOUSE)
        yield Check("It cleans another export", rebuilt, compare_database, self.view(self.unseen))

    @near_miss
    def deduplicates_before_cleaning(self, desktop: Desktop) -> None:
        work(desktop, {MODEL: self.model(key="s.email")}, BUILD)

    @near_miss
    def keeps_the_oldest_row(self, desktop: Desktop) -> None:
        work(desktop, {MODEL: self.model(newest="asc")}, BUILD)

    @alternative
    def uses_distinct_on(self, desktop: Desktop) -> None:
        model = f"""
            with cleaned as (
                select
                    nullif(lower(trim(email)), '') as email,
                    nullif(nullif(region, ''), '{self.placeholder}') as region,
                    coalesce(try_strptime({self.joined}, '%d.%m.%Y')::date, try_cast({self.joined} as date)) joined_on,
                    lower(coalesce({self.opt_in}, 'n')) in ('y', 'yes', 'true', '1') as opted_in,
                    {self.updated} as updated_at
                from {source("subscribers")}
            )
            select distinct on (email) * exclude (updated_at) from cleaned
            where email is not null order by email, updated_at desc
        """
        work(desktop, {MODEL: model}, "dbt build")
