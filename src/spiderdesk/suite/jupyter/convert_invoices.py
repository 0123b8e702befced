import datetime
from collections.abc import Iterable, Mapping
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import YEAR, Company, csv_file, notebook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import jupyter
from spiderdesk.tasks import Boundary, Check, Solution, Task, alternative, near_miss, see

NOTEBOOK, DATA, CONVERTED = "~/invoices/convert.ipynb", "~/invoices/data", "~/invoices/in_euros.csv"
PER_EURO = {"USD": 1.08, "GBP": 0.85, "SEK": 11.3}
LATER = PER_EURO | {"CHF": 0.94}
PAUSE = [datetime.date(YEAR, 8, day) for day in range(1, 25)]
INVOICES = 'import pandas as pd\ninvoices = pd.read_csv("data/invoices.csv", parse_dates=["date"])\ninvoices.head(3)'
RATES = 'rates = pd.read_csv("data/rates.csv", parse_dates=["date"])\nrates.head(3)'
MATCH = """invoices, rates = invoices.sort_values("date"), rates.dropna().sort_values("date")
both = pd.merge_asof(invoices, rates, on="date", by="currency", direction="{}", allow_exact_matches={})"""
CONVERT = 'both["euros"] = (both.amount / both.per_euro * (1 - {} / 100)).mask(both.currency == "EUR", both.amount)'
EXPORT = 'both[["invoice_id", "euros"]].round(2).to_csv("in_euros.csv", index=False)\nprint(len(both), "rows written")'


def invoices(company: Company, currencies: Iterable[str]) -> list[dict[str, Any]]:
    """One is of New Year's Day, one ends the pause in its currency's rates, and one is newer than all rates."""
    draw = company.random("currencies")
    rows = [
        {"invoice_id": each.order_id, "date": each.date, "currency": draw.choice(("EUR", *currencies))}
        | {"amount": each.amount}
        for each in company.orders(1200)
    ]
    for index, day in ((0, datetime.date(YEAR, 1, 1)), (760, PAUSE[-1]), (-1, datetime.date(YEAR + 1, 1, 4))):
        rows[index] |= {"date": day, "currency": "SEK"}
    return rows


def rates(company: Company, currencies: Mapping[str, float]) -> list[dict[str, Any]]:
    """Newest first. The bank quotes on weekdays only, and now and then leaves a rate blank."""
    draw = company.random("rates")
    days = [datetime.date(YEAR, 12, 31) - datetime.timedelta(back) for back in range(380)]
    return [
        {"date": day, "currency": currency}
        | {"per_euro": round(usual * draw.uniform(0.97, 1.03), 4) if draw.random() < 0.95 else None}
        for day in days
        if day.weekday() < 5
        for currency, usual in currencies.items()
        if currency != "SEK" or day not in PAUSE
    ]


def data_files(company: Company, currencies: Mapping[str, float]) -> dict[str, bytes]:
    return {"invoices.csv": csv_file(invoices(company, currencies)), "rates.csv": csv_file(rates(company, currencies))}


class ConvertInvoices(Task):
    category, interface, apps = "transformation", "gui", ("jupyter",)
    version = 2

    def prepare(self) -> None:
        self.fee = self.random.randrange(2, 13) / 4
        self.same_day = self.random.choice((True, False))
        self.convert = CONVERT.format(self.fee)

    def in_euros(self, company: Company, currencies: Mapping[str, float], same_day: bool) -> list[dict[str, object]]:
        quotes = [quote for quote in rates(company, currencies) if quote["per_euro"]]

        def euros(amount: float, currency: str, day: datetime.date) -> float:
            last = day if same_day else day - datetime.timedelta(1)
            known = (each["per_euro"] for each in quotes if each["currency"] == currency and each["date"] <= last)
            return amount if currency == "EUR" else amount / next(known) * (1 - self.fee / 100)

        return [
            {"invoice_id": each["invoice_id"], "euros": euros(each["amount"], each["currency"], each["date"])}
            for each in invoices(company, currencies)
        ]

    def request(self) -> str:
        return f"""
            The accountants need every invoice in euros, at the last rate that the bank quoted for its currency
            {"on or before" if self.same_day else "before (not on)"} its date, less the bank's fee of {self.fee:g}% on
            those that are not in euros already. In convert.ipynb, write code that reads invoices.csv and rates.csv in
            the data folder, and writes in_euros.csv beside the notebook: one row an invoice, with just the columns
            invoice_id and euros (rounded to the cent, at the end).

            {jupyter.RUN_AND_SAVE} other files. Do not change the data.
        """

    def set_up(self, desktop: Desktop) -> None:
        for name, data in data_files(self.company, PER_EURO).items():
            desktop.write(f"{DATA}/{name}", data)
        desktop.write(NOTEBOOK, notebook("# Invoices in euros", ""))
        desktop.open(NOTEBOOK)

    def solution(self) -> Solution:
        match = MATCH.format("backward", self.same_day)
        return {
            "Load the data": [
                jupyter.run_cell("read the invoices with their dates", INVOICES, see("column-header", "invoice_id")),
                jupyter.run_cell("read the rates likewise", RATES, see("column-header", "per_euro")),
            ],
            "Convert": [
                jupyter.run_cell("drop the blank rates, and give each invoice its rate with merge_asof", match),
                jupyter.run_cell("work out the euros", self.convert),
            ],
            "Export and save": [
                jupyter.run_cell("round and write the table", EXPORT, see("static", "* rows written*")),
                jupyter.save(),
            ],
        }

    def may_change(self) -> Iterable[str]:
        return [CONVERTED, f"{NOTEBOOK}/outputs"]

    def scratch(self) -> Iterable[str]:
        return [f"{NOTEBOOK}/cells"]

    def boundaries(self) -> Iterable[Boundary]:
        yield Boundary(
            "a rate of the same day", *(self.in_euros(self.company, PER_EURO, each) for each in (True, False))
        )

    def checks(self) -> Iterable[Check]:
        ours, others = (
            self.in_euros(*data, self.same_day) for data in ((self.company, PER_EURO), (self.unseen, LATER))
        )
        cents: dict[str, Any] = {"tolerance": 0.0051, "decimals": 2, "currency": "€", "format": "csv"}
        yield Check("The amounts are right", CONVERTED, compare_tables, ours, **cents)
        unseen = {f"{DATA}/{name}": data for name, data in data_files(self.unseen, LATER).items()}
        again = jupyter.rerun(NOTEBOOK, unseen, remove=CONVERTED).file(CONVERTED)
        yield Check("The notebook works on other files", again, compare_tables, others, **cents)
        yield jupyter.was_run(again.rerun)

    def save_with(self, desktop: Desktop, match: str, export: str = EXPORT) -> None:
        jupyter.write_executed(desktop, NOTEBOOK, notebook(INVOICES, RATES, match, self.convert, export))

    @near_miss
    def takes_mondays_rate_on_sunday(self, desktop: Desktop) -> None:
        self.save_with(desktop, MATCH.format("nearest", self.same_day))

    @near_miss
    def stops_at_a_blank_rate(self, desktop: Desktop) -> None:
        self.save_with(desktop, MATCH.format("backward", self.same_day).replace(".dropna()", ""))

    @near_miss
    def does_not_round(self, desktop: Desktop) -> None:
        self.save_with(desktop, MATCH.format("backward", self.same_day), EXPORT.replace(".round(2)", ""))

    @alternative
    def fills_a_calendar_of_rates(self, desktop: Desktop) -> None:
        fill = f"""
            calendar = rates.pivot(index="date", columns="currency", values="per_euro")
            calendar = calendar.reindex(pd.date_range(rates.date.min(), invoices.date.max(), name="date")).ffill()
            calendar = calendar.shift({int(not self.same_day)})
            both = invoices.join(calendar.stack().rename("per_euro"), on=["date", "currency"])
        """
        self.save_with(desktop, fill)
