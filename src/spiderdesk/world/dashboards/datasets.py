"""The datasets, each with SQL for the ledger's rows that add up to the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from spiderdesk.world import figures
from spiderdesk.world.ledger import constants

DOLLARS, COUNT, PERCENT = "$,.2f", ",d", ".1%"


class Metric(NamedTuple):
    label: str
    expression: str
    """PostgreSQL and DuckDB both take it."""
    format: str
    description: str = ""
    measure: figures.Measure | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    description: str
    columns: str
    """Their names, in order, with a colon and a type for those that are not text."""
    metrics: Mapping[str, Metric]
    ledger: str
    calculated: Mapping[str, str] = field(default_factory=dict)
    sql: str | None = None
    """Of a virtual one. Any other is the mart of its name."""

    @property
    def id(self) -> int:
        return DATASETS.index(self) + 1

    @property
    def types(self) -> dict[str, str]:
        parts = (each.partition(":") for each in self.columns.split())
        return {name: kind.upper() or "TEXT" for name, _, kind in parts}

    @property
    def time_column(self) -> str:
        return next(iter(self.types))

    @property
    def rows(self) -> str:
        """SQL for the ledger's, with the calculated columns."""
        more = "".join(f", {sql} AS {name}" for name, sql in self.calculated.items())
        return f"(SELECT *{more} FROM ({self.ledger}))"

    def has(self, column: str) -> bool:
        return column in self.types or column in self.calculated


def _total(label: str, measure: figures.Measure, description: str = "") -> Metric:
    return Metric(label, f"SUM({measure.column})", DOLLARS if measure.unit else COUNT, description, measure)


def _ratio(label: str, part: str, whole: str, form: str, description: str, scale: str = "") -> Metric:
    return Metric(label, f"{scale}SUM({part}) / NULLIF(SUM({whole}), 0)", form, description)


def _side_by_side(*queries: str) -> str:
    return " UNION ALL BY NAME ".join(f"({each})" for each in queries)


_NET = "After discounts, and before tax and shipping."
_SALES, _CATEGORIES = figures.SALES.mart.ledger, figures.CATEGORY_SALES.mart.ledger
_REFUNDS, _FREIGHT = figures.REFUNDS.mart.ledger, figures.FREIGHT.mart.ledger
_SUPPLIER = "".join(f"\n  WHEN '{each.supplier_code}' THEN '{each.name}'" for each in constants.SUPPLIERS)

SALES = Dataset(
    "sales_daily",
    "The company's sales by day, channel and region. Start here.",
    """day:date channel channel_group region orders:bigint units:numeric gross_sales:numeric discounts:numeric
    net_sales:numeric tax:numeric shipping:numeric""",
    {
        "total_net_sales": _total("Net sales", figures.SALES, _NET),
        "total_gross_sales": Metric("Gross sales", "SUM(gross_sales)", DOLLARS, "At list price."),
        "total_orders": _total("Orders", figures.ORDERS, "Online orders and store receipts."),
        "average_order": _ratio("Average order", "net_sales", "orders", DOLLARS, "Net sales over orders."),
        "discount_rate": _ratio("Discount rate", "discounts", "gross_sales", PERCENT, "Discounts over gross sales."),
    },
    _SALES,
    {"trade": "CASE WHEN channel = 'store' THEN 'In store' ELSE 'Online' END"},
)
STORES = Dataset(
    "store_sales_daily",
    "Each store's day, from the tills' files.",
    "day:date store_code store region manager receipts:bigint units:numeric net_sales:numeric tax:numeric",
    {
        "total_net_sales": _total("Net sales", figures.STORE_SALES, _NET),
        "total_receipts": _total("Receipts", figures.RECEIPTS, "Voided receipts do not count."),
        "average_receipt": _ratio("Average receipt", "net_sales", "receipts", DOLLARS, "Net sales over receipts."),
    },
    f"SELECT t.*, name AS store, region FROM ({figures.STORE_SALES.mart.ledger}) t JOIN stores USING (store_code)",
)
CATEGORIES = Dataset(
    "category_sales_daily",
    "Sales, cost and gross margin, for Buying.",
    "day:date category channel units:numeric net_sales:numeric cost:numeric margin:numeric",
    {
        "total_net_sales": _total("Net sales", figures.CATEGORY_SALES, _NET),
        "total_margin": _total("Gross margin", figures.MARGIN),
        "margin_rate": _ratio("Margin rate", "margin", "net_sales", PERCENT, "Gross margin over net sales."),
        "price_per_unit": _ratio("Price per unit", "net_sales", "units", DOLLARS, "What a unit sold for, on average."),
    },
    _CATEGORIES,
)
REVENUE = Dataset(
    "revenue_daily",
    "Revenue as Finance reports it.",
    "day:date channel net_sales:numeric shipping:numeric refunds:numeric revenue:numeric",
    {"total_revenue": _total("Revenue", figures.REVENUE, "Net sales and shipping, less refunds.")},
    figures.REVENUE.mart.ledger,
)
BUDGET = Dataset(
    "budget_vs_actual",
    "Net sales against the budget. The current month's budget is for the whole month.",
    "month:date channel budget:numeric actual:numeric variance:numeric",
    {
        "total_budget": Metric("Budget", "SUM(budget)", DOLLARS),
        "total_actual": Metric("Actual", "SUM(actual)", DOLLARS),
        "total_variance": Metric("Variance", "SUM(actual) - SUM(budget)", DOLLARS, "Above zero is ahead of budget."),
    },
    _side_by_side(
        "SELECT month, channel, amount AS budget FROM budget",
        f"SELECT date_trunc('month', day)::DATE AS month, channel, net_sales AS actual FROM ({_SALES})",
    ),
)
REFUNDS = Dataset(
    "refunds_daily",
    "Refunds of online orders, on the day that they were made.",
    "day:date channel region category reason at_fault refunds:bigint amount:numeric tax:numeric",
    {"total_refunded": _total("Refunded", figures.REFUNDS, "Before tax.")},
    _REFUNDS,
)
CARRIERS = Dataset(
    "carriers_daily",
    "Parcels by the day of delivery, which is when a carrier bills us.",
    "day:date carrier region parcels:bigint late_parcels:bigint weight_kg:numeric charges:numeric",
    {
        "total_charges": _total("Freight charges", figures.FREIGHT),
        "total_parcels": _total("Parcels", figures.PARCELS),
        "late_rate": _ratio("Late", "late_parcels", "parcels", PERCENT, "Later than the carrier's terms promise."),
        "charge_per_parcel": _ratio(
            "Charge per parcel", "charges", "parcels", DOLLARS, "What a parcel cost us, on average."
        ),
    },
    _FREIGHT,
)
PURCHASES = Dataset(
    "purchases_daily",
    "Goods received. `amount` is in the supplier's currency, so never add it up across suppliers.",
    "day:date supplier_code category currency units:numeric amount:numeric value_usd:numeric",
    {
        "total_value": _total("Goods received", figures.PURCHASES, "In dollars, at the rate of the day of arrival."),
        "total_units": _total("Units", figures.UNITS_RECEIVED),
        "cost_per_unit": _ratio("Cost per unit", "value_usd", "units", DOLLARS, "What a unit cost us, on average."),
    },
    figures.PURCHASES.mart.ledger,
    {"supplier": f"CASE supplier_code{_SUPPLIER}\nEND"},
)
CAMPAIGNS = Dataset(
    "campaigns_daily",
    "What the advertising platforms report.",
    "day:date platform campaign spend:numeric clicks:bigint cost_per_click:numeric",
    {
        "total_spend": _total("Spend", figures.AD_SPEND),
        "total_clicks": _total("Clicks", figures.CLICKS),
        "cost_per_thousand": _ratio(
            "Cost per 1,000 clicks", "spend", "clicks", DOLLARS, "What 1,000 clicks cost us, on average.", "1000 * "
        ),
    },
    figures.AD_SPEND.mart.ledger,
)
REFUND_RATES = Dataset(
    "refund_rates",
    "Online sales beside the refunds made on the same day. Stores' returns are not in the warehouse.",
    "day:date category net_sales:numeric refunded:numeric",
    {
        "online_sales": Metric("Online sales", "SUM(net_sales)", DOLLARS, _NET),
        "total_refunded": Metric("Refunded", "SUM(refunded)", DOLLARS),
        "refund_rate": _ratio("Refund rate", "refunded", "net_sales", PERCENT, "Refunds over online net sales."),
    },
    _side_by_side(
        f"SELECT day, category, net_sales FROM ({_CATEGORIES}) WHERE channel <> 'store'",
        f"SELECT day, category, amount AS refunded FROM ({_REFUNDS})",
    ),
    sql="""\
with sold as (
    select day, category, sum(net_sales) as net_sales
    from marts.category_sales_daily where channel <> 'store' group by 1, 2
),
returned as (
    select day, category, sum(amount) as refunded from marts.refunds_daily group by 1, 2
)
select day, category, net_sales, refunded
from sold full join returned using (day, category)""",
)
RECOVERY = Dataset(
    "freight_recovery",
    "What carriers billed us, beside what we charged customers for shipping.",
    "day:date region charges:numeric shipping:numeric",
    {
        "total_charges": Metric("Freight", "SUM(charges)", DOLLARS),
        "recovered": _ratio("Recovered", "shipping", "charges", PERCENT, "Shipping charged, over freight charges."),
    },
    _side_by_side(f"SELECT day, region, charges FROM ({_FREIGHT})", f"SELECT day, region, shipping FROM ({_SALES})"),
    sql="""\
with billed as (
    select day, region, sum(charges) as charges from marts.carriers_daily group by 1, 2
),
charged as (
    select day, region, sum(shipping) as shipping from marts.sales_daily group by 1, 2
)
select day, region, charges, shipping
from billed full join charged using (day, region)""",
)

DATASETS = (SALES, STORES, CATEGORIES, REVENUE, BUDGET, REFUNDS, CARRIERS, PURCHASES, CAMPAIGNS, REFUND_RATES, RECOVERY)
