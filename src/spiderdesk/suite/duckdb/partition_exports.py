import shlex
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.checks import compare_tables, compare_text
from spiderdesk.company import YEAR, Order, csv_file
from spiderdesk.desktop import Desktop
from spiderdesk.suite.duckdb import rows_of, statement
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Check, Output, Solution, Task, alternative, near_miss

EXPORTS, LAKE = "~/exports", "~/lake"
TYPES = {
    "order_id": "BIGINT",
    "date": "DATE",
    "customer_id": "VARCHAR",
    "channel": "VARCHAR",
    "quantity": "INTEGER",
    "amount": "DECIMAL(10,2)",
}
RAW = "CREATE VIEW raw AS FROM read_csv('exports/*.csv', union_by_name = true, all_varchar = true, filename = true);"
LATEST = "QUALIFY row_number() OVER (PARTITION BY order_id ORDER BY filename DESC) = 1"
ORDERS = """CREATE TABLE orders AS SELECT order_id::BIGINT AS order_id,
    strptime(date, ['%Y-%m-%d', '{day_first}'])::DATE AS date, customer_id, channel,
    coalesce(quantity, {quantity})::INTEGER AS quantity,
    coalesce(amount::DOUBLE, {cents}::INTEGER / 100)::DECIMAL(10,2) AS amount FROM raw {latest};"""
WRITE = "COPY (SELECT *, strftime(date, '%Y-%m') AS {0} FROM orders) TO 'lake' (FORMAT parquet, PARTITION_BY {0});"
PARQUET = "/home/user/lake/**/*.parquet"
FILES = f"read_parquet('{PARQUET}', hive_partitioning = false, union_by_name = true)"


class PartitionExports(Task):
    category, interface, apps = "ingestion", "cli", ("duckdb", "terminal")
    version = 2

    def prepare(self) -> None:
        draw, orders = self.random, self.company.orders(960)
        self.second_layout, self.third_layout = draw.randint(3, 5), draw.randint(8, 10)
        self.key = draw.choice(("month", "order_month", "period"))
        self.quantity, self.cents = draw.choice(("qty", "units", "items")), draw.choice(("amount_cents", "total_cents"))
        self.day_first = draw.choice(("%d/%m/%Y", "%d.%m.%Y"))
        self.orders = ORDERS.format(day_first=self.day_first, quantity=self.quantity, cents=self.cents, latest=LATEST)
        self.write = WRITE.format(self.key)
        self.exports: dict[str, bytes] = {}
        self.latest: dict[int, dict[str, object]] = {}
        for month in range(1, 13):
            earlier, new = orders[: 80 * (month - 1)], orders[80 * (month - 1) : 80 * month]
            corrected = [
                replace(each, quantity=each.quantity * month, amount=round(each.amount * month, 2))
                for each in draw.sample(earlier, min(4, len(earlier)))
            ]
            batch = [each if each.order_id % 17 else replace(each, customer_id="") for each in new + corrected]
            self.exports[f"orders-{YEAR}-{month:02}.csv"] = csv_file([self.exported(each, month) for each in batch])
            for order in batch:
                folder = f"{self.key}={order.date:%Y-%m}"
                row = {name: getattr(order, name) or None for name in TYPES} | {"folder": folder}
                self.latest[order.order_id] = row | ({"channel": None} if month < self.second_layout else {})

    def exported(self, order: Order, month: int) -> dict[str, object]:
        keys = {"order_id": order.order_id, "customer_id": order.customer_id}
        if month < self.second_layout:
            day = order.date.strftime(self.day_first)
            return keys | {"date": day, self.quantity: order.quantity, "amount": order.amount}
        shared = {"date": order.date, "channel": order.channel, "quantity": order.quantity}
        if month < self.third_layout:
            return keys | shared | {"amount": order.amount}
        return shared | keys | {self.cents: round(order.amount * 100)}

    def request(self) -> str:
        columns = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())
        return f"""
            The monthly order exports in {EXPORTS} changed their layout as the year went on. Turn them into one Parquet
            data set in {LAKE} (DuckDB is installed), partitioned Hive-style by the month of each order's date, in
            folders such as {LAKE}/{self.key}={YEAR}-03 and with files named *.parquet.

            Besides {self.key}, its columns are {columns}. An amount is like 12.50, never in cents, and whatever an
            export does not give is NULL. An order that was corrected appears again in a later export: keep only its
            latest row. Leave {EXPORTS} as it is.
        """

    def set_up(self, desktop: Desktop) -> None:
        write_all(desktop, EXPORTS, self.exports)
        desktop.open("~", app="terminal")

    def solution(self) -> Solution:
        return {
            "See how the layout drifted": [
                command("Look at the start of each export", "head -qn 2 exports/*"),
                statement("Start DuckDB's shell", "duckdb"),
                statement("Make a view that reads them all as text, by column name, with each file's name", RAW),
                statement("Count the rows and the orders", "SELECT count(*), count(DISTINCT order_id) FROM raw;"),
            ],
            "Write the data set": [
                statement("Make a table of each order's last row, with the layouts brought to one", self.orders),
                statement("Look for gaps", "SELECT count(COLUMNS(*)) FROM orders;"),
                statement("Copy it to Parquet with PARTITION_BY", self.write),
                statement("Read them back", f"SELECT {self.key}, count(*) FROM 'lake/*/*.parquet' GROUP BY ALL;"),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [LAKE]

    def may_not_add(self) -> Iterable[str]:
        return [EXPORTS]

    def checks(self) -> Iterable[Check]:
        folder = "regexp_extract(filename, '^/home/user/lake/(.*)/', 1) AS folder"
        rows = rows_of(f"SELECT {', '.join(TYPES)}, {folder} FROM {FILES}")
        yield Check("Each order is in its month, as last sent", rows, compare_tables, list(self.latest.values()))
        # Reading them all at once would hide a file that lacks a column or gives it another type.
        schemas = f"parquet_schema('{PARQUET}') WHERE type IS NOT NULL AND name <> '{self.key}'"
        everywhere = f"count(*) = (SELECT count(*) FROM glob('{PARQUET}')) AS in_every_file"
        columns = rows_of(f"SELECT name, duckdb_type, {everywhere} FROM {schemas} GROUP BY name, duckdb_type")
        types = [{"name": name, "duckdb_type": kind, "in_every_file": True} for name, kind in TYPES.items()]
        yield Check("The columns have their types", columns, compare_tables, types)
        # Readers skip the names that start with a dot or an underscore.
        strays = Output("! cd /home/user/lake || find . -type f -name '[!._]*' ! -name '*.parquet'")
        yield Check("The data set has only Parquet files", strays, compare_text, "")

    def run(self, desktop: Desktop, *statements: str) -> None:
        shell(desktop, shlex.join(["duckdb", "-bail", "-c", " ".join(statements)]))

    @near_miss
    def keeps_the_first_row_of_a_corrected_order(self, desktop: Desktop) -> None:
        self.run(desktop, RAW, self.orders.replace(" DESC", ""), self.write)

    @near_miss
    def partitions_by_the_month_of_the_export(self, desktop: Desktop) -> None:
        orders = self.orders.replace(" FROM raw", f", filename[-11:-5] AS {self.key} FROM raw")
        self.run(desktop, RAW, orders, f"COPY orders TO 'lake' (FORMAT parquet, PARTITION_BY {self.key});")

    @near_miss
    def leaves_the_amounts_as_floats(self, desktop: Desktop) -> None:
        self.run(desktop, RAW, self.orders.replace("::DECIMAL(10,2)", ""), self.write)

    @near_miss
    def leaves_the_first_month_without_a_type_for_channel(self, desktop: Desktop) -> None:
        first = f"{self.key}={YEAR}-01"
        rows = "SELECT * REPLACE (NULL AS channel) FROM orders WHERE month(date) = 1 AND channel IS NULL"
        others = "FROM orders WHERE month(date) = 1 AND channel IS NOT NULL"
        copies = (f"COPY ({query}) TO 'lake/{first}/data_{at}.parquet';" for at, query in enumerate((rows, others)))
        self.run(desktop, RAW, self.orders, self.write, *copies)

    @alternative
    def writes_each_month_with_its_column(self, desktop: Desktop) -> None:
        months = [f"{YEAR}-{number:02}" for number in range(1, 13)]
        shell(desktop, f"mkdir -p {LAKE}/{self.key}={{{','.join(months)}}}")
        rows = f"SELECT strftime(date, '%Y-%m') AS {self.key}, * FROM orders WHERE {self.key} = '{{0}}' ORDER BY date"
        copy = f"COPY ({rows}) TO 'lake/{self.key}={{0}}/orders.parquet' (COMPRESSION zstd);"
        self.run(desktop, RAW, self.orders, *map(copy.format, months))
