import dataclasses
from collections.abc import Iterable

from spiderdesk.company import Company, Customer
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, meltano, windows
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.meltano import PROJECT, RUN, Elt, settings
from spiderdesk.suite.neighbours import in_page
from spiderdesk.suite.pipeline import _analytics as analytics
from spiderdesk.suite.pipeline._ticket import Request
from spiderdesk.suite.postgres import includes
from spiderdesk.suite.terminal import command, enter, printed, shell
from spiderdesk.tasks import Check, Solution, Step, alternative, near_miss

ARTICLE, SCHEMAS = "Erasing a customer", "filter_schemas: [public]"
RULES = """\
The webshop must keep its customers, so we erase one from the warehouse (the database shop) alone.
Their row leaves raw.customers, and no later sync of the Meltano project ~/elt may bring it back.
No table that the dbt project ~/analytics builds may keep their name or address.
Their orders stay, for the accounts.
Tell the requestor which customer_id was erased."""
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
        self.ticket.file(desktop)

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
                command("Try the sync", f"cd {PROJECT}; {RUN}"),
            ],
            "Clear the marts": [
                command("Read the models", f"cd {analytics.ANALYTICS}; tail models/*.sql"),
                command("Build them", "dbt build"),
                Step("With pg_dump and grep, see where that address is left.", left),
                delete("mailed"),
            ],
            "Close the ticket": [
                windows.to_browser(),
                *self.ticket.close(lambda: f"{number.value} is erased.", "Type a message with that customer_id."),
            ],
        }

    def checks(self) -> Iterable[Check]:
        others = [each for each in self.customers(self.company) if each != self.person]
        yield includes("Just that customer has left raw.customers", "raw.customers", others)
        addresses = [{"customer_id": each.customer_id, "email": each.email} for each in others]
        for table in ("mailing_list", "mailed"):
            yield includes(f"Just that customer has left {table}", f"public.{table}", addresses)
        yield includes("The orders are as they were", "raw.orders", self.company.orders(300))
        yield self.on_other_data("raw.customers", [each for each in self.customers(self.unseen) if each != self.person])
        yield from self.ticket.checks("C[0-9]{4}", self.person.customer_id)

    def erase(self, desktop: Desktop, condition: str, options: str) -> None:
        self.configure(desktop, {SCHEMAS: self.filtered(condition)} if condition else {})
        delete = f"DELETE FROM raw.customers WHERE email = '{self.person.email}'"
        shell(desktop, f'psql -c "{delete}"; cd {analytics.ANALYTICS}; dbt build {options}')
        self.ticket.close_off_screen(desktop, f"Erased: {self.person.customer_id}")

    @near_miss
    def lets_the_next_sync_bring_it_back(self, desktop: Desktop) -> None:
        self.erase(desktop, "", "--full-refresh")

    @near_miss
    def overlooks_the_incremental_model(self, desktop: Desktop) -> None:
        self.erase(desktop, f"customer_id != '{self.person.customer_id}'", "")

    @alternative
    def filters_by_address_and_rebuilds_in_full(self, desktop: Desktop) -> None:
        self.erase(desktop, f"email != '{self.person.email}'", "--full-refresh")
