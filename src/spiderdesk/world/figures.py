"""The figures that colleagues read, each as the ledger has it and as the warehouse gives it."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, NamedTuple

from spiderdesk.apps.reversible import literal
from spiderdesk.world import calendar, people
from spiderdesk.world.ledger import LEDGER, constants


@dataclass(frozen=True)
class Mart:
    """A table that has a `day`, and whose figures can be added up."""

    name: str
    """With its schema, unless that is marts."""
    report: str
    """That which colleagues run to read it."""
    slices: tuple[str, ...]
    ledger: str
    """SQL for rows that add up to the same, with the mart's names for their columns. It uses no part of dbt's."""
    readers: tuple[people.Person, ...]
    sources: tuple[str, ...]
    """Where a reader may have another figure from."""


_ORDERS = "FROM orders WHERE counts"
_SALES = Mart(
    "sales_daily",
    "sales",
    ("channel", "region"),
    f"""SELECT day, channel, region, 1 AS orders, units, gross AS gross_sales, discount AS discounts, net AS net_sales,
        tax, shipping {_ORDERS}""",
    (people.ONLINE, people.CONTROLLER, people.CHIEF, people.ACCOUNTANT),
    ("the shop's and the tills' own back offices", "the trading summaries that the teams send me"),
)
_STORES = Mart(
    "store_sales_daily",
    "stores",
    ("store_code", "manager"),
    """SELECT day, o.store_code, manager, 1 AS receipts, units, net AS net_sales, tax
        FROM orders o JOIN store_managers m ON m.store_code = o.store_code AND day >= valid_from
        WHERE counts AND (valid_to IS NULL OR day < valid_to)""",
    (people.RETAIL, people.STORE_SYSTEMS, people.ACCOUNTANT, people.PERSONNEL),
    ("the tills' end-of-day slips", "the cash-up sheets"),
)
_CATEGORIES = Mart(
    "category_sales_daily",
    "categories",
    ("category", "channel"),
    """SELECT day, category, channel, quantity AS units, net AS net_sales, cost, net - cost AS margin
        FROM lines WHERE counts""",
    (people.MERCHANDISER, people.BUYER, people.CONTROLLER),
    ("our range planning sheet", "the buyers' weekly trading notes"),
)
_REVENUE = Mart(
    "revenue_daily",
    "revenue",
    ("channel",),
    f"""SELECT day, channel, net AS net_sales, shipping, 0 AS refunds, net + shipping AS revenue {_ORDERS}
        UNION ALL SELECT day, channel, 0, 0, amount, -amount FROM refunds WHERE deleted_at IS NULL""",
    (people.CONTROLLER, people.ACCOUNTANT, people.CHIEF),
    ("the general ledger", "the draft management accounts"),
)
_CAPTURED = "FROM payments WHERE status = 'captured'"
_PAYMENTS = Mart(
    "payments_daily",
    "payments",
    ("method", "channel"),
    f"SELECT day, method, channel, 1 AS payments, amount, fee AS fees {_CAPTURED}",
    (people.TREASURER, people.ACCOUNTANT),
    ("the payment screens of the shop's back office", "our cash forecast's actuals"),
)
_PAYOUTS = Mart(
    "payout_reconciliation",
    "payouts",
    (),
    "SELECT day, amount AS paid_out, amount AS expected FROM payouts",
    (people.TREASURER, people.CONTROLLER),
    ("the bank statement", "the provider's remittance advices"),
)
_REFUNDS = Mart(
    "refunds_daily",
    "refunds",
    ("reason", "channel", "region", "category"),
    "SELECT day, reason, channel, region, category, 1 AS refunds, amount, tax FROM refunds WHERE deleted_at IS NULL",
    (people.SUPPORT, people.ACCOUNTANT, people.ONLINE),
    ("the returns desk's own log", "the refund screen of the shop's back office"),
)
_PURCHASES = Mart(
    "purchases_daily",
    "purchases",
    ("supplier_code", "category", "currency"),
    "SELECT day, supplier_code, category, currency, units, amount, value_usd FROM deliveries",
    (people.BUYER, people.ACCOUNTANT, people.MERCHANDISER),
    ("the dock's receiving book", "the suppliers' statements"),
)
_FREIGHT = Mart(
    "carriers_daily",
    "freight",
    ("carrier", "region"),
    """SELECT delivered_on AS day, carrier, region, 1 AS parcels, weight_kg, charge AS charges,
        (delivered_on - shipped_on > usual_days + 1)::INTEGER AS late_parcels
        FROM parcels JOIN carriers USING (carrier)""",
    (people.LOGISTICS, people.ACCOUNTANT),
    ("the carriers' own portals", "the weekly freight statements"),
)
_ADS = Mart(
    "campaigns_daily",
    "advertising",
    ("platform", "campaign"),
    "SELECT day, platform, campaign, spend, clicks FROM ad_spend",
    (people.MARKETING, people.ONLINE, people.ACCOUNTANT),
    ("the platforms' own consoles", "the agency's pacing sheet"),
)
_PROMOTIONS = Mart(
    "promotion_results",
    "promotions",
    ("promo_code",),
    f"""SELECT day, promo_code, 1 AS orders, discount AS discounts, net AS net_sales
        {_ORDERS} AND promo_code IS NOT NULL""",
    (people.MARKETING, people.MERCHANDISER),
    ("the promotion engine's own counter", "our campaign tracker"),
)
_NEW = Mart(
    "new_customers_daily",
    "new-customers",
    ("region",),
    f"""SELECT min(day) AS day, region, 1 AS new_customers
        {_ORDERS} AND customer_id IS NOT NULL GROUP BY customer_id, region""",
    (people.MARKETING, people.ONLINE),
    ("the welcome mails that went out", "the loyalty program's sign-up sheet"),
)
_HOURLY_SALES = replace(
    _SALES,
    name="online_sales_hourly",
    report="hourly-sales",
    slices=(),
    ledger=f"SELECT day, 1 AS orders, net AS net_sales {_ORDERS} AND channel <> 'store'",
    readers=(people.ONLINE, people.SHOP_ENGINEER),
    sources=("the shop's back office",),
)
_HOURLY_PAYMENTS = replace(
    _PAYMENTS,
    name="payments_hourly",
    report="hourly-payments",
    slices=(),
    ledger=f"SELECT day, 1 AS payments, amount {_CAPTURED}",
)


class Slip(NamedTuple):
    """A reader's figure that is off by another column of the same mart."""

    column: str
    sign: int
    method: str
    """What they say when asked how they got it."""
    words: str
    """A pattern for what any explanation would mention."""
    explanation: str


_TAX = Slip(
    "tax",
    1,
    "I took the totals at the foot, so just what the customers were charged for the goods, all in",
    r"\btax|\bvat\b",
    "includes sales tax",
)
_DISCOUNTS = Slip(
    "discounts",
    1,
    "I multiplied what was sold by the ticket prices",
    r"discount|promo|coupon|markdown|(list|ticket|full) price|gross",
    "is before discounts",
)
_UNREFUNDED = Slip(
    "refunds",
    1,
    "I added up everything that we billed for goods and delivery, before tax, and took nothing off",
    r"refund|return",
    "has no refunds taken off",
)
_NO_SHIPPING = Slip(
    "shipping",
    -1,
    "I took the goods alone, before tax, less what we paid back",
    r"shipping|delivery|postage|freight",
    "leaves out shipping",
)
_FEES = Slip(
    "fees",
    -1,
    "I used what was left for us once the provider had taken its cut",
    r"\bfees?\b|commission|\bcut\b|processing",
    "is after fees",
)


@dataclass(frozen=True)
class Measure:
    noun: str
    mart: Mart
    column: str
    unit: str = "$"
    """Or a word that follows the number. With none, it is a count."""
    slips: tuple[Slip, ...] = ()

    def of(self, first: datetime.date, last: datetime.date | None = None, **slices: str) -> "Figure":
        return Figure(self, first, last or first, slices)


SALES = Measure("net sales", _SALES, "net_sales", slips=(_TAX, _DISCOUNTS))
ORDERS = Measure("the number of orders", _SALES, "orders", "")
SALES_TAX = Measure("sales tax collected", _SALES, "tax")
SHIPPING = Measure("shipping charged", _SALES, "shipping")
STORE_SALES = Measure("net sales", _STORES, "net_sales", slips=(_TAX,))
RECEIPTS = Measure("the number of receipts", _STORES, "receipts", "")
CATEGORY_SALES = Measure("net sales", _CATEGORIES, "net_sales")
UNITS_SOLD = Measure("units sold", _CATEGORIES, "units", "")
MARGIN = Measure("gross margin", _CATEGORIES, "margin")
REVENUE = Measure("revenue", _REVENUE, "revenue", slips=(_UNREFUNDED, _NO_SHIPPING))
PAYMENTS = Measure("payments taken", _PAYMENTS, "amount", slips=(_FEES,))
FEES = Measure("payment fees", _PAYMENTS, "fees")
PAYOUTS = Measure("the amount paid out", _PAYOUTS, "paid_out")
REFUNDS = Measure("the amount refunded", _REFUNDS, "amount", slips=(_TAX,))
PURCHASES = Measure("the value of goods received", _PURCHASES, "value_usd")
UNITS_RECEIVED = Measure("units received", _PURCHASES, "units", "")
FREIGHT = Measure("freight charges", _FREIGHT, "charges")
WEIGHT = Measure("the weight delivered", _FREIGHT, "weight_kg", "kg")
PARCELS = Measure("the number of parcels", _FREIGHT, "parcels", "")
LATE_PARCELS = Measure("the number of late parcels", _FREIGHT, "late_parcels", "")
AD_SPEND = Measure("advertising spend", _ADS, "spend")
CLICKS = Measure("the number of clicks", _ADS, "clicks", "")
DISCOUNTS = Measure("discounts given", _PROMOTIONS, "discounts")
NEW_CUSTOMERS = Measure("the number of new customers", _NEW, "new_customers", "")
HOURLY_SALES = Measure("online net sales", _HOURLY_SALES, "net_sales")
HOURLY_PAYMENTS = Measure("payments taken", _HOURLY_PAYMENTS, "amount")
MEASURES = tuple(each for each in list(globals().values()) if isinstance(each, Measure))

_NAMES = {str(each[0]): str(each[1]) for each in (*constants.STORES, *constants.SUPPLIERS, *constants.CARRIERS)}
_SLICE_WORDS = {
    "channel": "in the {} channel",
    "region": "in the {} region",
    "store_code": "at the {} store",
    "manager": "under {}",
    "category": "in {}",
    "method": "by {}",
    "reason": "for the reason “{}”",
    "supplier_code": "from {}",
    "currency": "billed in {}",
    "carrier": "with {}",
    "platform": "on {}",
    "campaign": "for the campaign “{}”",
    "promo_code": "under the code {}",
}


@dataclass(frozen=True)
class Figure:
    """A measure, added up over some days and within some slices."""

    measure: Measure
    first: datetime.date
    last: datetime.date
    slices: Mapping[str, str] = field(default_factory=dict)

    @property
    def truth(self) -> Decimal | int:
        found: Any = LEDGER.value(self._sum(f"({self.measure.mart.ledger})"))
        return Decimal(found).quantize(Decimal("0.01")) if self.measure.unit else int(found)

    @property
    def query(self) -> str:
        """For the warehouse."""
        name = self.measure.mart.name
        return self._sum(name if "." in name else f"marts.{name}")

    def in_column(self, column: str) -> "Figure":
        return replace(self, measure=replace(self.measure, column=column))

    def parts(self) -> list[tuple["Figure", str]]:
        """The figure within each value of the mart's first slice that it does not fix, with that value's name."""
        free = [
            name for name in self.measure.mart.slices if name not in self.slices and name not in ("manager", "currency")
        ]
        if not free or "manager" in self.slices:
            return []
        values = LEDGER.column(f"SELECT DISTINCT {free[0]} FROM ({self.measure.mart.ledger}) ORDER BY 1")
        return [(replace(self, slices={**self.slices, free[0]: each}), _name_of(each)) for each in values]

    def __str__(self) -> str:
        """Such as `net sales at the Boise store on Monday, December 8`."""
        within = [_SLICE_WORDS[name].format(_name_of(value)) for name, value in self.slices.items()]
        if self.first == self.last:
            period = f"on {calendar.spoken(self.first)}"
        elif (self.first, self.last) == calendar.month_of(self.first):
            period = f"in {self.first:%B %Y}"
        else:
            period = f"from {calendar.spoken(self.first)} through {calendar.spoken(self.last)}"
        return " ".join([self.measure.noun, *within, period])

    def _sum(self, source: str) -> str:
        within = "".join(f" and {name} = {literal(value)}" for name, value in self.slices.items())
        period = f"day between '{self.first}' and '{self.last}'"
        return f"select coalesce(sum({self.measure.column}), 0) from {source} where {period}{within}"


def _name_of(value: str) -> str:
    return _NAMES.get(value, value).replace("_", " ")
