import datetime
from collections.abc import Iterable
from dataclasses import dataclass, replace

from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, csv_file, notebook, totals
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, PAYMENTS, DAILY = "~/takings/trend.ipynb", "~/takings/payments.csv", "~/takings/daily.csv"
LOAD = 'import pandas as pd\npayments = pd.read_csv("payments.csv")\npayments.head(3)'
IN_UTC = 'payments["date"] = pd.to_datetime(payments.paid_at, utc=True).dt.tz_localize(None)'
BY_DAY = 'daily = payments.resample("D", on="date").amount.sum().to_frame("takings")'
EXPORT = 'daily.round(2).to_csv("daily.csv")\nprint(len(daily), "days written")'


@dataclass(frozen=True)
class Payment:
    payment_id: int
    paid_at: datetime.datetime
    amount: float


def payments(company: Company, month: int, length: int) -> list[Payment]:
    """Each is stamped in its payer's own time zone. On some days the payment service was down.

    The first and the last are a day earlier there than in UTC, and the last is earlier in its day than the first.
    Two differ only in their ids, and are at midnight.
    """
    draw = company.random("payments")
    start = datetime.datetime(YEAR, month, draw.randint(1, 28), tzinfo=datetime.UTC)
    days = [*range(1, 10), *draw.sample(range(10, length - 10), length - 30), *range(length - 10, length)]
    rows = []
    for order in company.orders(1200):
        moment = start + datetime.timedelta(draw.choice(days), draw.randrange(86_400))
        zone = datetime.timezone(datetime.timedelta(hours=draw.choice((-8, -5, 0, 1, 5.5, 9))))
        rows.append(Payment(order.order_id, moment.astimezone(zone), order.amount))
    for index, hours in ((100, 5), (200, 24 * length + 3), (300, 48), (301, 48)):
        moment = (start + datetime.timedelta(hours=hours)).astimezone(datetime.timezone(datetime.timedelta(hours=-8)))
        rows[index] = replace(rows[index], paid_at=moment, amount=rows[300].amount)
    return rows


class DailyTakings(Task):
    category, interface, apps = "processing", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.payments = payments(self.company, self.random.randint(1, 7), 90)
        self.window = self.random.randint(5, 30)
        self.smooth = f'daily["average"] = daily.takings.rolling({self.window}).mean()'

    def trend(self, rows: list[Payment]) -> list[dict[str, object]]:
        by_day = totals(rows, by=lambda row: row.paid_at.astimezone(datetime.UTC).date())
        days = [min(by_day) + datetime.timedelta(step) for step in range((max(by_day) - min(by_day)).days + 1)]
        takings = [by_day.get(day, 0) for day in days]
        return [
            {
                "date": day,
                "takings": takings[end - 1],
                "average": sum(takings[end - self.window : end]) / self.window if end >= self.window else None,
            }
            for end, day in enumerate(days, 1)
        ]

    def request(self) -> str:
        return f"""
            We need the trend in our takings. In trend.ipynb, write code that reads payments.csv and writes daily.csv
            beside it, with a row for each calendar day in UTC from the first payment's to the last's, oldest first. Its
            columns are date, takings (0 on a day with none) and average, to the cent. The average is the mean takings
            of the {self.window} days that end on that day, and is empty until there are that many.

            {jupyter.RUN_AND_SAVE} a later payments.csv. Do not change payments.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(PAYMENTS, csv_file(self.payments))
        desktop.write(NOTEBOOK, notebook("# Daily takings", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        return {
            "Load the payments": [
                jupyter.run_cell("read the payments and look at them", LOAD, see("column-header", "paid_at")),
                jupyter.run_cell("put the times in UTC", IN_UTC),
            ],
            "Make the series": [
                jupyter.run_cell("resample them to a sum for each calendar day", BY_DAY),
                jupyter.run_cell("add the rolling mean", self.smooth),
            ],
            "Export and save": [
                jupyter.run_cell("round and write the table", EXPORT, see("static", "* days written*")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [DAILY, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def boundaries(self) -> Iterable[Boundary]:
        trend = self.trend(self.payments)
        yield Boundary("a day with no payment", trend, [row for row in trend if row["takings"]])
        local = [replace(row, paid_at=row.paid_at.replace(tzinfo=datetime.UTC)) for row in self.payments]
        yield Boundary("a payment on another day in UTC", trend, self.trend(local))

    def checks(self) -> Iterable[Check]:
        unseen = payments(self.unseen, 11, 110)
        again = jupyter.rerun(NOTEBOOK, {PAYMENTS: csv_file(unseen)}, remove=DAILY).file(DAILY)
        rules = {"ordered": True, "tolerance": 0.0051, "decimals": 2, "format": "csv"}
        yield Check("The trend is right", DAILY, compare_tables, self.trend(self.payments), **rules)
        yield Check("The notebook works on a later file", again, compare_tables, self.trend(unseen), **rules)
        yield jupyter.was_run(again.rerun)

    @near_miss
    def ignores_the_time_zones(self, desktop: Desktop) -> None:
        local = 'payments["date"] = pd.to_datetime(payments.paid_at.str[:10])'
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, local, BY_DAY, self.smooth, EXPORT))

    @near_miss
    def skips_the_empty_days(self, desktop: Desktop) -> None:
        skip = "daily = daily[daily.takings > 0].copy()"
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, IN_UTC, BY_DAY, skip, self.smooth, EXPORT))

    @alternative
    def groups_and_keeps_the_zone(self, desktop: Desktop) -> None:
        group = """
            days = pd.to_datetime(payments.paid_at, utc=True).dt.floor("D").rename("date")
            daily = payments.groupby(days).amount.sum().asfreq("D", fill_value=0).to_frame("takings")
        """
        jupyter.write_executed(desktop, NOTEBOOK, notebook(LOAD, group, self.smooth, EXPORT))
