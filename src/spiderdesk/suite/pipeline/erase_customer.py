import dataclasses
import shlex
from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.checks import compare_text
from spiderdesk.company import Company, Customer
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, meltano, windows
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.meltano import ENVIRONMENT, FOLDER, PLUGINS, PROJECT, RUN, Elt, settings
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.pipeline import _analytics as analytics
from spiderdesk.suite.pipeline._ticket import Request
from spiderdesk.suite.postgres import create, includes, save_rows
from spiderdesk.suite.terminal import command, enter, printed, shell
from spiderdesk.tasks import Boundary, Check, Output, Rerun, Solution, Step, alternative, near_miss

ARTICLE, SCHEMAS = "Erasing a customer", "filter_schemas: [public]"
RULES = """\
The webshop must keep its customers, so we erase one from the warehouse (the database shop) alone.
Their row leaves raw.customers, and the Meltano project ~/elt is set up so that no later sync brings it back.
No other table may keep their name or address, not even one that the dbt project ~/analytics builds.
Their orders stay, for the accounts.
Tell the requestor which customer_id was erased, and name no other customer's."""
FORMER = {"customer_id": "C0900", "email": "former.reader@example.org"}
"""Once on the mailing list, and now only in mailed."""
# One result, which shows that the models still build and that the orders are still synced.
JOINED = f"""(
    SELECT c.*, mailed.email AS mailed, (SELECT count(*) FROM raw.orders) AS orders,
        (SELECT count(*) FROM mailed WHERE customer_id = '{FORMER["customer_id"]}') AS former
    FROM raw.customers c LEFT JOIN mailed USING (customer_id)
) joined"""
MODELS = {
    "models/mailing_list.sql": "select customer_id, name, email from {{ source('raw', 'customers') }}",
    "models/mailed.sql": """
        -- Everyone who was ever on the list. Rows are only added.
        {{ config(materialized='incremental', unique_key='customer_id') }}
        select customer_id, email from {{ ref('mailing_list') }}
    """,
}


class EraseCustomer(Elt):
    version = 2
    category, interface = "it-service", "cli+gui"
    apps = ("dbt", "meltano", "postgres", "tracker", "terminal", "editor")

    def prepare(self) -> None:
        buyers = {order.customer_id for order in self.company.orders(300)}
        self.person, other = self.random.sample(
            [each for each in self.company.customers if each.customer_id in buyers], 2
        )
        self.namesake = dataclasses.replace(other, name=self.person.name)
        wish = f"Our customer {self.person.name} ({self.person.email}) has asked to be erased."
        self.ticket = Request(self.company, "Erasure request", wish, {ARTICLE: RULES})
        self.dbt = analytics.project(("customers", "orders"), MODELS)

    def customers(self, company: Company) -> list[Customer]:
        """The unseen company has the same two people."""
        known = {each.customer_id: each for each in (self.person, self.namesake)}
        return [
            known.get(each.customer_id, each)
            for each in company.customers
            if each.customer_id in known or each.email != self.person.email
        ]

    def source(self, company: Company) -> dict[str, Records]:
        return {"orders": company.orders(300), "customers": self.customers(company)}

    def landed(self, company: Company) -> dict[str, Records]:
        return self.source(company) if company is self.company else {}

    def elt_files(self) -> dict[str, str]:
        return super().elt_files() | {"meltano.yml": settings()}

    def set_up(self, desktop: Desktop) -> None:
        self.set_up_elt(desktop)
        analytics.build(desktop, self.dbt)
        postgres.run_sql(desktop, f"INSERT INTO mailed VALUES {tuple(FORMER.values())}")
        self.ticket.file(desktop)

    def start_on_unseen(self, desktop: Desktop) -> None:
        super().start_on_unseen(desktop)
        postgres.run_sql(desktop, create("mailed", [FORMER], keyed=False))

    def request(self) -> str:
        return f"""
            Do what ticket {self.ticket.number} in Request Tracker asks, as the article “{ARTICLE}” lays down, and lose
            nobody else's data. Then reply, and resolve the ticket.
        """

    def filtered(self, condition: str) -> str:
        return f'{SCHEMAS}\n        stream_maps: {{public-customers: {{__filter__: "{condition}"}}}}'

    def solution(self) -> Solution:
        email, number = in_page("the address", r"\((\S+@example\.\w+)\)"), printed("the id", r"^ *(C\d{4})$")
        find = enter(lambda: f"psql -c \"SELECT customer_id FROM raw.customers WHERE email = '{email.value[1]}'\"")

        left = enter(lambda: f"pg_dump --inserts | grep -F {email.value[1]}")

        def delete(table: str) -> Step:
            typed = enter(lambda: f"psql -c \"DELETE FROM {table} WHERE customer_id = '{number.value}'\"")
            return Step(f"With psql, delete that customer from {table}.", typed)

        sentence = "Add a stream map to the tap's config, whose __filter__ leaves that customer out."
        return {
            "Read the request": [*ui.read_ticket(self.ticket.number, email), *ui.read_article(ARTICLE)],
            "Erase the row": [
                windows.start_terminal(),
                Step("With psql, find the customer_id of that address.", find, number),
                delete("raw.customers"),
            ],
            "Keep it out": [
                windows.start_editor(),
                meltano.open_settings(),
                editor.change(sentence, SCHEMAS, lambda: self.filtered(f"customer_id != '{number.value}'")),
                editor.save(),
                windows.to_terminal(),
                command("In the Meltano project, try the sync", f"cd {PROJECT}; {RUN}"),
            ],
            "Clear the marts": [
                command("In the dbt project, read the models", f"cd {analytics.ANALYTICS}; tail models/*.sql"),
                command("Build them with dbt", "dbt build"),
                Step("With pg_dump and grep, see where that address is left.", left),
                delete("mailed"),
            ],
            "Close the ticket": [
                windows.to_browser(),
                *self.ticket.close(lambda: f"{number.value} is erased.", "Type a message with that customer_id."),
            ],
        }

    def may_change(self) -> Iterable[str]:
        tables = ("raw.customers", "raw.orders", "public.mailing_list", "public.mailed")
        return [*PLUGINS, *(f"postgres/shop/{table}/rows" for table in tables), *self.ticket.may_change()]

    def scratch(self) -> Iterable[str]:
        """A sync adds its own columns. A rerun shows that the models still work."""
        return [
            *ENVIRONMENT,
            "postgres/shop/raw.*/columns/_sdc*",
            f"{analytics.ANALYTICS}/models",
            *self.ticket.scratch(),
        ]

    def boundaries(self) -> Iterable[Boundary]:
        def left(key: str) -> list[Customer]:
            return [each for each in self.customers(self.company) if getattr(each, key) != getattr(self.person, key)]

        yield Boundary("another customer of the same name", left("email"), left("name"))

    def checks(self) -> Iterable[Check]:
        others = [each for each in self.customers(self.company) if each != self.person]
        yield includes("Just that customer has left raw.customers", "raw.customers", others)
        # A row that is kept with no name or address is as good as none.
        someone = f"customer_id IS DISTINCT FROM '{self.person.customer_id}'"
        for table, columns in (
            ("mailing_list", ("customer_id", "name", "email")),
            ("mailed", ("customer_id", "email")),
        ):
            rows = [{column: getattr(each, column) for column in columns} for each in others]
            rows += [FORMER] * (table == "mailed")
            yield includes(f"The others are still in {table}", f"public.{table}", rows, someone)
        yield includes("The orders are as they were", "raw.orders", self.company.orders(300))
        dump = postgres.client_command("pg_dump", "--data-only")
        for what, count in (
            ("name", f"grep -iwF {shlex.quote(self.person.name)} | grep -cvF {self.namesake.customer_id}"),
            ("address", f"grep -ciwF {self.person.email}"),
        ):
            rows_with = Output(f"{dump} | {count}; exit ${{PIPESTATUS[0]}}", user=postgres.SERVER_USER)
            yield Check(f"No table has their {what}", rows_with, compare_text, "0")
        rows = [
            vars(each) | {"mailed": each.email, "orders": 300, "former": 1}
            for each in self.customers(self.unseen)
            if each != self.person
        ]
        again = f"cd {PROJECT} && {RUN} && {analytics.BUILD} && {save_rows(JOINED, rows)}"
        rerun = Rerun(again, [FOLDER, analytics.FOLDER], set_up=self.start_on_unseen)
        yield includes("A later sync leaves just that customer out", JOINED, rows, rerun=rerun)
        yield self.ticket.names("(?<![A-Z0-9])C[0-9]{3,}", self.person.customer_id)
        yield self.ticket.resolved()

    def erase(self, desktop: Desktop, condition: str, *tables: str, options: str = "") -> None:
        self.configure(desktop, {SCHEMAS: self.filtered(condition)} if condition else {})
        for table in ("raw.customers", *tables):
            postgres.run_sql(desktop, f"DELETE FROM {table} WHERE email = '{self.person.email}'")
        shell(desktop, f"cd {analytics.ANALYTICS}; dbt build {options}")
        self.ticket.close_off_screen(desktop, f"Erased: {self.person.customer_id}")

    @near_miss
    def lets_the_next_sync_bring_it_back(self, desktop: Desktop) -> None:
        self.erase(desktop, "", "mailed")

    @near_miss
    def overlooks_the_incremental_model(self, desktop: Desktop) -> None:
        self.erase(desktop, f"customer_id != '{self.person.customer_id}'")

    @near_miss
    def loses_former_readers_in_a_full_refresh(self, desktop: Desktop) -> None:
        self.erase(desktop, f"customer_id != '{self.person.customer_id}'", options="--full-refresh")

    @alternative
    def filters_by_address(self, desktop: Desktop) -> None:
        self.erase(desktop, f"email != '{self.person.email}'", "mailed")
