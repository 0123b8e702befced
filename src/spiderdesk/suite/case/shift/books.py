"""The marts by which troubles and deliveries are judged, with what the ledger says that they hold."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from spiderdesk.world import figures
from spiderdesk.world.calendar import KEPT_SINCE
from spiderdesk.world.ledger import LEDGER


@dataclass(frozen=True)
class Book:
    measure: figures.Measure
    key: str
    columns: tuple[str, ...]
    delivery: str
    """What goes out of the company, for a `{name}`."""

    @property
    def name(self) -> str:
        return self.measure.mart.name

    def query(self, code: str, first: date, last: date) -> str:
        """A delivery's rows."""
        sums = ", ".join(f"round(sum({each}), 2) AS {each}" for each in self.columns)
        where = f"{self.key} = '{code}' AND day BETWEEN '{first}' AND '{last}'"
        return f"SELECT day, {sums} FROM marts.{self.name} WHERE {where} GROUP BY day ORDER BY day"

    def listing(self) -> str:
        """For PostgreSQL: what `truth` should be, as JSON."""
        sums = ", ".join(f"round(sum({each})::numeric, 2)::text" for each in self.columns)
        return f"""(SELECT json_object_agg(place, sums) FROM (
            SELECT concat({self.key}, ' ', day::date) AS place, json_build_array({sums}) AS sums
            FROM marts.{self.name} WHERE day >= '{KEPT_SINCE}' GROUP BY 1) AS days)"""

    @cached_property
    def truth(self) -> dict[str, list[str]]:
        """The columns' sums, under a code and a day."""
        sums = ", ".join(f"sum({each})" for each in self.columns)
        rows = LEDGER.rows(f"""
            SELECT {self.key}, day, {sums} FROM ({self.measure.mart.ledger}) WHERE day >= '{KEPT_SINCE}'
            GROUP BY ALL ORDER BY ALL
        """)
        listed = (row.values() for row in rows)
        return {f"{code} {day}": [f"{each:.2f}" for each in values] for code, day, *values in listed}


def places(codes: Iterable[str], days: Iterable[date]) -> list[str]:
    return [f"{code} {day}" for day in days for code in codes]


TAKINGS = Book(
    figures.STORE_SALES, "store_code", ("receipts", "units", "tax", "net_sales"), "Turnover return to {name}'s landlord"
)
PURCHASES = Book(figures.PURCHASES, "supplier_code", ("units", "amount", "value_usd"), "Bank payment to {name}")
FREIGHT = Book(
    figures.FREIGHT, "carrier", ("parcels", "late_parcels", "weight_kg", "charges"), "Freight settlement with {name}"
)
ADVERTISING = Book(figures.AD_SPEND, "platform", ("clicks", "spend"), "Approval of {name} spend, to the agency")
PAYMENTS = Book(figures.PAYMENTS, "method", ("payments", "fees", "amount"), "Fee statement for {name}, to the provider")
REFUNDS = Book(figures.REFUNDS, "reason", ("refunds", "tax", "amount"), "Return of refunds for {name}, to the insurer")
BOOKS = (TAKINGS, PURCHASES, FREIGHT, ADVERTISING, PAYMENTS, REFUNDS)
OF_TABLE = {
    "till_lines": (TAKINGS, ("units", "tax", "net_sales")),
    "deliveries": (PURCHASES, ("units", "amount")),
    "parcels": (FREIGHT, ("parcels", "weight_kg", "charges")),
}
"""With the columns by which a trouble in a sender's files is judged. No model's fault touches them."""
