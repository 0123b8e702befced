"""The Pantry's tables that both families have."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby

from spiderdesk.suite.case import filled
from spiderdesk.suite.case._demand.market import Market

ABOUT = (
    "The Trail Pantry, the counter of food and sundries that we run for a concession in the stores. It has tills and "
    "suppliers of its own, so none of this is in the company''s sales or stock. A week is known by its Monday. The "
    "stores'' local news comes by mail, where a later letter overrides an earlier one."
)


def shared(market: Market) -> str:
    """A psql script that makes the schema."""
    stores = ((each.store_code, each.name) for each in market.stores)
    products = ((sku, name, group.department, group.name) for sku, name, group in market.products)
    offers = "store_code text, sku text, starts_on date, ends_on date, percent_off integer, on_display boolean"
    return f"""
        CREATE SCHEMA pantry; COMMENT ON SCHEMA pantry IS '{ABOUT}';
        {filled("pantry.stores", "store_code text, town text", stores)}
        {filled("pantry.products", "sku text, name text, department text, product_group text", products)}
        {filled("pantry.prices", "sku text, valid_from date, valid_to date, price numeric(6, 2)", _prices(market))}
        {filled("pantry.promotions", offers, sorted(_promotions(market), key=lambda row: str(row[2])))}
        COMMENT ON TABLE pantry.prices IS 'Regular prices, past and planned. valid_to is not included.';
        COMMENT ON TABLE pantry.promotions IS 'Past and planned. ends_on is included.';
    """


def _prices(market: Market) -> Iterator[tuple[object, ...]]:
    for (sku, *_), prices in zip(market.products, market.price.tolist(), strict=True):
        changes = [week for week, price in enumerate(prices) if not week or price != prices[week - 1]]
        ends = [*(market.weeks[week] for week in changes[1:]), None]
        yield from ((sku, market.weeks[week], end, prices[week]) for week, end in zip(changes, ends, strict=True))


def _promotions(market: Market) -> Iterator[tuple[object, ...]]:
    cuts, shown = (each.reshape(-1, len(market.weeks)).tolist() for each in (market.percent_off, market.display))
    for series, percents, displays in zip(market.series(), cuts, shown, strict=True):
        for percent, run in groupby(range(len(percents)), percents.__getitem__):
            if percent:
                weeks = list(run)
                last = market.weeks[weeks[-1]] + timedelta(6)
                yield *series, market.weeks[weeks[0]], last, percent, displays[weeks[0]]
