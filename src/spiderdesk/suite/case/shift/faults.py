"""The mistakes that the team itself may make, in a model or in an API's settings."""

from typing import NamedTuple

from spiderdesk.suite.case.shift.books import ADVERTISING, FREIGHT, PAYMENTS, PURCHASES, REFUNDS, TAKINGS, Book
from spiderdesk.world.ledger import constants


class Fault(NamedTuple):
    place: str
    """A model or a feed."""
    right: str
    wrong: str
    book: Book
    codes: tuple[str, ...]
    column: str


_STORES = tuple(each.store_code for each in constants.STORES)
_CARRIERS, _FOREIGN = ("overland", "zipline"), ("bergwerk", "fellside", "kitayama")
_METHODS, _PLATFORMS = ("card", "wallet"), ("search", "social", "video")
_CUSTOMERS_OWN = ("wrong_size", "changed_mind")
_JOINED, _NOT_CARRIERS = "reasons.reason = refunds.reason", " and reasons.at_fault <> 'carrier'"
_MICROS = '\ncolumns = { spend = { from = "cost_micros", divided_by = 100000 } }\n'
_ROUNDED = '\ncolumns = { rate = { from = "close", round = 2 } }\n'
_BUYS_IN = {"eur": ("bergwerk", "valdorso"), "gbp": ("fellside",), "cad": ("laurentide",), "jpy": ("kitayama",)}

IN_MODELS = (
    Fault("fct_parcels", "> terms.", ">= terms.", FREIGHT, _CARRIERS, "late_parcels"),
    Fault("carriers_daily", "where is_late", "where transit_days > 4", FREIGHT, _CARRIERS, "late_parcels"),
    Fault("fct_deliveries", "= deliveries.day", "= deliveries.day - 1", PURCHASES, _FOREIGN, "value_usd"),
    Fault("purchases_daily", "sum(value_usd)", "round(sum(value_usd))", PURCHASES, _FOREIGN, "value_usd"),
    Fault("store_sales_daily", "count(*)", "count(*) filter (where promo_code is null)", TAKINGS, _STORES, "receipts"),
    Fault("fct_payments", "payments.fee", "trunc(payments.fee, 1) as fee", PAYMENTS, _METHODS, "fees"),
    Fault("payments_daily", "sum(amount)", "sum(amount - fee)", PAYMENTS, _METHODS, "amount"),
    Fault("fct_refunds", "refunds.amount", "refunds.amount + refunds.tax as amount", REFUNDS, _CUSTOMERS_OWN, "amount"),
    Fault("refunds_daily", _JOINED, _JOINED + _NOT_CARRIERS, REFUNDS, ("damaged", "late"), "refunds"),
    Fault("campaigns_daily", "campaign, spend", "campaign, round(spend) as spend", ADVERTISING, _PLATFORMS, "spend"),
)
IN_SETTINGS = (
    Fault("ads-search", 'next = "next_page"\n', "", ADVERTISING, ("search",), "clicks"),
    *(Fault(f"ads-{each}", "\n", _MICROS, ADVERTISING, (each,), "spend") for each in ("display", "affiliate")),
    *(Fault(f"rates-{money}", "\n", _ROUNDED, PURCHASES, codes, "value_usd") for money, codes in _BUYS_IN.items()),
)
