import datetime
import operator
from collections.abc import Iterable
from dataclasses import dataclass

from spiderdesk.apps import postgres
from spiderdesk.company import totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.postgres import create
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, grouped, has_columns, recorded, returns
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, see

DEPOTS = ("depot_north", "depot_south", "depot_coast", "depot_city", "depot_hills")


@dataclass(frozen=True)
class Shipment:
    order_id: int
    ordered: datetime.date
    packed: datetime.date
    delivered: datetime.date
    amount: float


class PhysicalDataset(SupersetTask):
    version = 2
    category, page, datasets = "warehousing", "/tablemodelview/list/", ("orders",)

    def prepare(self) -> None:
        self.schema, self.other_schema = self.random.sample(DEPOTS, 2)
        self.table = self.random.choice(("shipments", "parcels", "consignments"))
        self.column = self.random.choice(("packed", "delivered"))

    def shipments(self, schema: str) -> list[Shipment]:
        draw = self.company.random(schema)
        days = [datetime.timedelta(number) for number in range(9)]
        return [
            Shipment(order.order_id, order.date, order.date + days[1], order.date + draw.choice(days[2:]), order.amount)
            for order in draw.sample(self.company.orders(600), draw.randint(60, 160))
        ]

    def history(self, desktop: Desktop) -> None:
        for schema in (self.schema, self.other_schema):
            postgres.run_sql(
                desktop, f"CREATE SCHEMA {schema};\n{create(f'{schema}.{self.table}', self.shipments(schema))}"
            )

    def request(self) -> str:
        return f"""
            Make the table {self.table} in the schema {self.schema} of the database {objects.WAREHOUSE} available in
            Superset, as a physical dataset of the same name. Its charts should go by the day on which an order was
            {self.column}, so make that its default datetime column. Add no other dataset, and keep the existing one.
        """

    def solution(self) -> Solution:
        return {
            "Add the dataset": [
                ui.button("Dataset"),
                ui.choose("Database", objects.WAREHOUSE),
                ui.choose("Schema", self.schema),
                Step(
                    f"Choose {self.table} as Table.",
                    ui.select(ui.field("Table", "combo-box"), f"table {self.table}", self.table),
                ),
                Step(
                    "Click Create and explore dataset.",
                    click("push-button", "Create*"),
                    see("heading", "Create a new chart"),
                ),
            ],
            "Set its datetime column": [
                ui.menu("Datasets"),
                ui.edit_row(self.table),
                ui.tab("Calculated columns"),
                ui.choose("Default datetime column", self.column),
                *ui.save_dataset(),
            ],
        }

    def checks(self) -> Iterable[Check]:
        dataset = f"""
            SELECT schema, coalesce(sql, '') = '' AS physical, main_dttm_col FROM tables
            WHERE table_name = '{self.table}'
        """
        place = [{"schema": self.schema, "physical": 1}]
        yield recorded("It is a physical dataset of that schema", dataset, place, "map(del(.main_dttm_col))")
        yield recorded("It goes by that date", dataset, [self.column], "map(.main_dttm_col)")
        yield has_columns("It has the table's columns", self.table, vars(self.shipments(self.schema)[0]))
        temporal = f"""
            SELECT is_dttm FROM table_columns JOIN tables ON tables.id = table_id
            WHERE table_name = '{self.table}' AND column_name = '{self.column}'
        """
        yield recorded("That column is still temporal", temporal, [{"is_dttm": 1}])
        sums = totals(self.shipments(self.schema), operator.attrgetter(self.column))
        by_day = grouped(self.table, [self.column], [charts.aggregate("SUM", "amount")])
        yield returns("It gives that table's rows", by_day, [{"day": day, "amount": sums[day]} for day in sums])

    def may_change(self) -> Iterable[str]:
        return [f"superset/datasets/{self.table}"]

    def may_not_add(self) -> Iterable[str]:
        return ["superset/datasets"]

    def register(self, desktop: Desktop, schema: str, **fields: object) -> None:
        objects.add(
            desktop,
            "dataset",
            database=objects.id_of(desktop, "database", objects.WAREHOUSE),
            schema=schema,
            table_name=self.table,
        )
        objects.change(desktop, "dataset", self.table, **fields)

    @near_miss
    def takes_the_other_depots_table(self, desktop: Desktop) -> None:
        self.register(desktop, self.other_schema, main_dttm_col=self.column)

    @near_miss
    def keeps_the_first_date_column(self, desktop: Desktop) -> None:
        self.register(desktop, self.schema, description=f"By the day {self.column}")

    @alternative
    def describes_it_too(self, desktop: Desktop) -> None:
        self.register(desktop, self.schema, main_dttm_col=self.column, description="The depot's shipments")
