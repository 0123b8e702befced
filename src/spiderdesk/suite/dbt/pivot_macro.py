from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.checks import compare_database, compare_json
from spiderdesk.company import CHANNELS, Company, Order, totals
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import vscode
from spiderdesk.suite.dbt import (
    MANIFEST,
    PROJECT,
    WAREHOUSE,
    DbtTask,
    files_of,
    ref,
    relations,
    source,
    table,
    work,
)
from spiderdesk.suite.editor import dedented
from spiderdesk.tasks import Check, Solution, alternative, near_miss

MODEL = "models/marts/channel_sales.sql"
BUILD = "dbt run --select +channel_sales"


class PivotMacro(DbtTask):
    version = 2

    def prepare(self) -> None:
        self.channels = self.random.sample(CHANNELS, 3)
        self.measure = self.random.choice(("amount", "quantity"))
        self.by = self.random.choice(("region", "status", "sku"))
        self.name = self.random.choice(("sum_columns", "pivot_sums", "spread_sums", "sum_by_value"))
        self.file = f"macros/{self.name}.sql"

    def orders(self, company: Company) -> list[Order]:
        """One order is placed twice, and one group has sold in none of the listed channels."""
        *orders, last = company.orders(400)
        lone = replace(last, channel="kiosk", region="Islands", status="returned", sku="P-900")
        return [*orders, lone, replace(orders[0], order_id=last.order_id + 1)]

    def raw(self, company: Company) -> dict[str, Records]:
        return super().raw(company) | {"orders": self.orders(company), "refunds": company.refunds(60)}

    def files(self) -> dict[str, str]:
        files = super().files() | self.sources_with("refunds") | {"macros/.gitkeep": ""}
        settings = dedented(files["dbt_project.yml"]) + f"\nvars:\n  channels: [{', '.join(self.channels)}]"
        return files | {"dbt_project.yml": settings}

    def request(self) -> str:
        return f"""
            We pivot by hand too often. In the dbt project {PROJECT}, add a macro {self.name}(column, values, measure)
            for use in the select list of any grouped query. For each text in the list values, it gives one column:
            the sum of measure over the rows where column has that value, or 0 if there are none. The column's name
            is the value, with underscores for spaces and with any punctuation kept.
            Commas go between the columns, and not before or after them.

            Use it in a new table channel_sales, and build that. It has one row for each {self.by} in stg_orders,
            with the column {self.by} and the total {self.measure} of all its orders for each channel in the
            project's variable channels, whatever that is set to. Leave the existing files and the raw tables as they
            are.
        """

    def macro(self, otherwise: str = "0") -> str:
        return """
            {% macro NAME(column, values, measure) %}
            {% for value in values %}
                sum(case when {{ column }} = '{{ value | replace("'", "''") }}' then {{ measure }} else OTHERWISE end)
                    as "{{ value | replace(' ', '_') }}"{{ ',' if not loop.last }}
            {% endfor %}
            {% endmacro %}
        """.replace("OTHERWISE", otherwise).replace("NAME", self.name)

    def model(self, channels: str = "var('channels')") -> str:
        return f"""
            select {self.by}, {{{{ {self.name}('channel', {channels}, '{self.measure}') }}}}
            from {ref("stg_orders")}
            group by {self.by}
        """

    def solution(self) -> Solution:
        return {
            "Write the macro": vscode.add_file(
                self.file, "Write a macro that loops over the values, with a conditional sum for each", self.macro()
            ),
            "Use it": vscode.add_file(MODEL, "Write a grouped query that calls it with the variable", self.model()),
            "Build": [vscode.open_terminal(), vscode.command("Run the model and its parents with dbt", BUILD)],
        }

    def pivot(self, records: Records, by: str, column: str, values: Iterable[str], measure: str) -> dict[str, object]:
        sums = totals(records, lambda record: (getattr(record, by), getattr(record, column)), measure)
        names = {value: value.replace(" ", "_") for value in values}
        groups = sorted({group for group, _ in sums})
        return table([{by: group} | {names[each]: sums.get((group, each), 0) for each in names} for group in groups])

    def may_change(self) -> Iterable[str]:
        return [*files_of(self.file, MODEL), *relations("channel_sales")]

    def checks(self) -> Iterable[Check]:
        sales = self.pivot(self.orders(self.company), self.by, "channel", self.channels, self.measure)
        yield Check("The table is built", WAREHOUSE, compare_database, {"analytics.channel_sales": sales})
        reasons = ["wrong size", "damaged", "not as described", "lost in the post", "buyer's remorse", "e-mail"]
        columns = f"{{{{ {self.name}('reason', {reasons}, 'amount') }}}}"
        other_use = {
            "models/marts/refund_reasons.sql": f"select {columns}, category from {source('refunds')} group by all"
        }
        rerun = self.rerun(f"dbt run --vars '{{channels: [{', '.join(CHANNELS)}]}}'", other_use)
        sales = self.pivot(self.orders(self.unseen), self.by, "channel", CHANNELS, self.measure)
        refunds = self.pivot(self.unseen.refunds(60), "category", "reason", reasons, "amount")
        rebuilt = rerun.file(WAREHOUSE)
        yield Check("It follows the variable", rebuilt, compare_database, {"analytics.channel_sales": sales})
        yield Check("The macro works elsewhere", rebuilt, compare_database, {"analytics.refund_reasons": refunds})
        uses = {"nodes": {"model.shop.channel_sales": {"depends_on": {"macros": [f"macro.shop.{self.name}"]}}}}
        yield Check("The model uses the macro", rerun.file(MANIFEST), compare_json, uses, subset=True)

    @near_miss
    def lists_the_channels_in_the_model(self, desktop: Desktop) -> None:
        work(desktop, {self.file: self.macro(), MODEL: self.model(str(self.channels))}, BUILD)

    @near_miss
    def gives_null_for_no_rows(self, desktop: Desktop) -> None:
        work(desktop, {self.file: self.macro("null"), MODEL: self.model()}, BUILD)

    @alternative
    def joins_filtered_sums(self, desktop: Desktop) -> None:
        macro = """
            {% macro NAME(column, values, measure) %}
            {% set parts = [] %}
            {% for value in values %}
            {% set total = "sum(" ~ measure ~ ") filter (" ~ column ~ " = $$" ~ value ~ "$$)" %}
            {% do parts.append("coalesce(" ~ total ~ ", 0) as " ~ adapter.quote(value.replace(" ", "_"))) %}
            {% endfor %}
            {{ return(parts | join(", ")) }}
            {% endmacro %}
        """
        work(desktop, {"macros/pivots.sql": macro.replace("NAME", self.name), MODEL: self.model()}, "dbt build")
