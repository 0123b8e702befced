"""The outside APIs that the company reads: the bank's rates, the advertising platforms and the payment provider."""

import datetime
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spiderdesk.apps import api
from spiderdesk.desktop import Desktop
from spiderdesk.sandbox.recipe import Recipe
from spiderdesk.world.calendar import KEPT_SINCE
from spiderdesk.world.layers import generated
from spiderdesk.world.ledger import LEDGER, constants

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Service:
    """Its address lists the days that it has, and `ADDRESS/DAY` gives one."""

    name: str
    """As in the loader's feeds.toml."""
    table: str
    address: str
    query: str
    """For the ledger's records as it gives them, beside their `day`."""
    page: Callable[[Sequence[Row], str | None], object]
    """Of some records, and the next page's address."""

    def pages(self, size: int = 2) -> dict[str, object]:
        by_day: dict[datetime.date, list[Row]] = {}
        for row in LEDGER.rows(f"FROM ({self.query}) WHERE day >= '{KEPT_SINCE}' ORDER BY ALL"):
            by_day.setdefault(row.pop("day"), []).append(row)
        pages: dict[str, object] = {self.address: {"days": list(by_day)}}
        for day, rows in by_day.items():
            starts = range(0, len(rows), size)
            addresses = [f"{self.address}/{day}" + f"?offset={start}" * bool(start) for start in starts]
            for start, address, later in zip(starts, addresses, [*addresses[1:], None], strict=True):
                pages[address] = self.page(rows[start : start + size], later)
        return pages


RATES = tuple(
    Service(
        f"rates-{currency.lower()}",
        "rates",
        f"/bank/v1/series/{currency}-USD",
        f"SELECT day, day AS date, rate AS close FROM rates WHERE published AND currency = '{currency}'",
        lambda rows, _: {"observations": rows},
    )
    for currency in constants.USUAL_RATES
    if currency != "USD"
)
ADS = tuple(
    Service(
        f"ads-{platform}",
        "ad_spend",
        f"/ads/v2/{platform}/reports",
        f"""
            SELECT day, day AS date, campaign AS campaign_name, (spend * 1000000)::BIGINT AS cost_micros, clicks
            FROM ad_spend WHERE platform = '{platform}'
        """,
        lambda rows, later: {"results": rows, "next_page": later},
    )
    for platform in dict.fromkeys(each.platform for each in constants.CAMPAIGNS)
)
PAYOUTS = Service(
    "payouts",
    "payouts",
    "/payments/v1/payouts",
    """
        SELECT day, payout_id AS id, day AS balance_date, paid_on AS arrival_date, 'usd' AS currency,
            (COLUMNS('^(charges|fees|refunds)$') * 100)::BIGINT AS '\\1', (amount * 100)::BIGINT AS net FROM payouts
    """,
    lambda rows, _: {"object": "list", "data": rows},
)
SERVICES = {each.name: each for each in (*RATES, *ADS, PAYOUTS)}


def pages() -> dict[str, object]:
    """For `api.serve`, with which a fault changes some."""
    listed = {"/": {"series": [each.address for each in SERVICES.values()]}}
    return listed | {address: page for each in SERVICES.values() for address, page in each.pages().items()}


def _site() -> dict[str, bytes]:
    return {"/tmp/site.json": json.dumps({"pages": pages(), "token": ""}, default=str).encode()}


class Services(api.Api):
    recipe = Recipe(
        "api",
        on=api.Api.recipe,
        generated=generated(_site, "services.py"),
        script=f"install -o {api.SERVER_USER} -m 600 /tmp/site.json /opt/api/state",
    )

    def start(self, desktop: Desktop) -> None:
        desktop.launch("api", ["/opt/api/bin/serve-api", str(api.PORT)], user=api.SERVER_USER)

    def offer_to_shell(self, desktop: Desktop) -> str:
        desktop.await_port("api", api.PORT)
        return ""
