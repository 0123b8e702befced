"""The Dags of the layer's folder as the host knows them, with what each export holds by the ledger."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal

from spiderdesk.world import calendar, figures
from spiderdesk.world.figures import Measure
from spiderdesk.world.ledger import LEDGER

OUTBOX = "~/outbox"
PUBLISH, ANNOUNCE = "publish", "announce"

Table = list[list[str]]
"""With its header."""


@dataclass(frozen=True)
class Task:
    name: str
    operator: str
    seconds: int
    after: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Job:
    dag: str
    time: tuple[int, int]
    """At which it starts, on the morning after the day that it is for."""
    tasks: tuple[Task, ...]
    pool: str = field(default="warehouse", kw_only=True)
    last_day: datetime.date = field(default=calendar.LAST_DAY, kw_only=True)

    def interval(self, day: datetime.date) -> tuple[datetime.datetime, datetime.datetime]:
        """The run's logical date, and when it is due."""
        start, end = (calendar.at(each, *self.time) for each in (day, day + datetime.timedelta(1)))
        return start.astimezone(datetime.UTC), end.astimezone(datetime.UTC)

    def run_id(self, day: datetime.date) -> str:
        return f"scheduled__{self.interval(day)[1].isoformat()}"


@dataclass(frozen=True, eq=False)
class Export(Job):
    title: str
    """What colleagues call it."""
    prefix: str
    measure: Measure
    """Its files' last column."""
    columns: tuple[str, ...]
    """The first names a row."""
    parts: Mapping[str, tuple[str, ...]]
    """The rows that each of its Extract tasks asks for."""

    def path(self, day: datetime.date) -> str:
        return f"{OUTBOX}/{self.prefix}_{day}.csv"

    def values(self, part: str) -> str:
        """As the task logs them."""
        return f"keys={','.join(self.parts[part])}"

    def table(self, part: str, day: datetime.date) -> Table:
        rows = (row for row in self._sums(day, self.columns[1:]) if row[0] in self.parts[part])
        return [list(self.columns), *rows]

    def text(self, tables: Iterable[Table]) -> str:
        rows = sorted(row for table in tables for row in table[1:])
        return "".join(",".join(row) + "\n" for row in [self.columns, *rows])

    def file(self, day: datetime.date) -> str:
        return self.text(self.table(part, day) for part in self.parts)

    def _sums(self, day: datetime.date, columns: Iterable[str], condition: str = "true") -> Table:
        rows = LEDGER.rows(f"""
            SELECT day, {self.columns[0]}, {", ".join(f"sum({each})" for each in columns)}
            FROM ({self.measure.mart.ledger}) WHERE day >= '{calendar.KEPT_SINCE}' AND {condition}
            GROUP BY ALL ORDER BY ALL
        """)
        return [list(map(str, row.values()))[1:] for row in rows if row["day"] == day]


@dataclass(frozen=True, eq=False)
class Claim(Export):
    carrier: str
    percent: str

    @property
    def variable(self) -> str:
        return f"rebate_percent_{self.carrier}"

    def values(self, part: str) -> str:
        return f"carrier={self.carrier}, percent={self.percent}"

    def table(self, part: str, day: datetime.date) -> Table:
        def rebate(charges: str) -> str:
            return str((Decimal(charges) * Decimal(self.percent) / 100).quantize(Decimal("0.01"), ROUND_HALF_UP))

        rows = self._sums(day, self.columns[1:-1], f"carrier = '{self.carrier}'")
        return [list(self.columns), *([*row, rebate(row[-1])] for row in rows)]


def _export(dag: str, minute: int, title: str, prefix: str, measure: Measure, columns: str, **parts: str) -> Export:
    tasks = (*(Task(name, "Extract", 4) for name in parts), Task(PUBLISH, "Publish", 2, tuple(parts)))
    keys = {name: tuple(each.split()) for name, each in parts.items()}
    return Export(dag, (6, minute), tasks, title, prefix, measure, tuple(columns.split()), keys)


def _claim(carrier: str, percent: str) -> Claim:
    freight = figures.FREIGHT.mart
    rows = f"SELECT day, carrier, region, sum(parcels) AS parcels, sum(charges) AS charges FROM ({freight.ledger})"
    mart = replace(freight, ledger=f"{rows} GROUP BY ALL")
    measure = Measure("the rebate earned", mart, f"round(charges * {percent} * 0.01, 2)")
    tasks = (
        Task("extract", "Extract", 4),
        Task(PUBLISH, "Publish", 2, ("extract",)),
        Task(ANNOUNCE, "Announce", 2, (PUBLISH,)),
    )
    names = (f"rebate_claim_{carrier}", (6, 30), tasks, "the daily rebate claim", f"{carrier}/claim")
    return Claim(*names, measure, ("region", "parcels", "charges", "rebate"), {"extract": ()}, carrier, percent)


def _load(name: str, seconds: int, pool: str = "warehouse") -> Job:
    return Job(f"load_{name}", (4, 0), (Task("ingest", "BashOperator", seconds),), pool=pool)


EXPORTS = (
    _export(
        *("finance_revenue", 0, "the daily revenue export", "finance/revenue", figures.REVENUE),
        "channel net_sales shipping refunds revenue",
        own_sites="web app",
        other_online="phone marketplace",
        stores="store",
    ),
    _export(
        *("store_takings", 5, "the store takings export", "stores/takings", figures.STORE_SALES),
        "store_code receipts units tax net_sales",
        mountain="DEN BOU SLC BOI",
        pacific="PDX SEA",
        other_regions="FLG SAF DLH BTV",
    ),
    _export(
        *("treasury_payments", 10, "the treasury export", "treasury/payments", figures.PAYMENTS),
        "method payments fees amount",
        cards="card",
        other_methods="wallet gift_card",
    ),
    _export(
        *("buying_categories", 15, "the category export", "buying/categories", figures.CATEGORY_SALES),
        "category units net_sales",
        camp_and_climb="Camping Climbing",
        bike_and_boat="Cycling Paddling",
        softgoods="Clothing Footwear",
    ),
)
CLAIMS = (_claim("bluejay", "4.5"), _claim("overland", "3.25"), _claim("zipline", "6"))
LAST_YEARS_PERCENT = {"bluejay": "3.75", "overland": "2.5", "zipline": "7"}

SUPPLIERS, AD_SPEND, PAYOUTS = _load("suppliers", 5), _load("ad_spend", 9, "gateway"), _load("payouts", 4, "gateway")
TILLS, RATES = _load("tills", 11), _load("rates", 6, "gateway")
SYNC = Job("shop_sync", (0, 30), (Task("meltano", "BashOperator", 95),))
BUILD = Job(
    "build_warehouse", (4, 45), (Task("build", "BashOperator", 140), Task("test", "BashOperator", 55, ("build",)))
)
RETIRED = Job("marketplace_stock", (6, 45), (Task("export", "BashOperator", 3),), last_day=datetime.date(2025, 10, 31))
JOBS = (SYNC, TILLS, SUPPLIERS, _load("carriers", 7), RATES, AD_SPEND, PAYOUTS, BUILD, *EXPORTS, *CLAIMS, RETIRED)
