"""The dashboards and their charts."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spiderdesk.apps.superset import layouts
from spiderdesk.world import calendar, people
from spiderdesk.world.dashboards import datasets as on
from spiderdesk.world.dashboards.panels import Form, Panel

PAINTS = {
    "blue": "#2F6FB5",
    "orange": "#F08A24",
    "purple": "#8E5FBF",
    "red": "#D6403F",
    "green": "#3A9D5D",
    "gray": "#8A8F94",
}
HOUSE_COLOURS = {
    "channel": {"web": "blue", "app": "orange", "phone": "purple", "marketplace": "red", "store": "green"},
    "region": {"Mountain": "green", "Pacific": "blue", "Southwest": "orange", "Midwest": "purple"}
    | {"Northeast": "red", "Southeast": "gray"},
    "carrier": {"bluejay": "blue", "overland": "green", "zipline": "orange"},
    "platform": {"search": "blue", "social": "purple", "video": "red", "display": "orange", "affiliate": "green"},
}
"""The handbook states them."""

_OCTOBER, _NOVEMBER = (calendar.month_of(datetime.date(2025, month, 1)) for month in (10, 11))
_WEEKS = datetime.date(2025, 9, 1), datetime.date(2025, 12, 7)
_DAYS = _NOVEMBER[0], calendar.LAST_DAY
_YEAR = datetime.date(2025, 1, 1), _NOVEMBER[1]
_HOLIDAYS = datetime.date(2024, 11, 25), datetime.date(2024, 12, 15)
_TILE_HEIGHT, _NOTE_HEIGHT, _PAGE_HEIGHT = 19, 8, 84

Rows = Sequence[Sequence[Panel]]


@dataclass(frozen=True, eq=False)
class Board:
    title: str
    owner: people.Person
    changed_on: str
    tabs: Mapping[str, Rows]
    """One that has no tabs has its rows under no name."""
    note: str
    filters: Sequence[str] = ()
    """Their columns."""
    colours: Sequence[str] = ()
    """The columns whose house colours it uses."""
    published: bool = True

    @property
    def id(self) -> int:
        return BOARDS.index(self) + 1

    @property
    def panels(self) -> list[Panel]:
        return [panel for rows in self.tabs.values() for row in rows for panel in row]

    @property
    def label_colours(self) -> dict[str, str]:
        return {label: PAINTS[paint] for column in self.colours for label, paint in HOUSE_COLOURS[column].items()}

    def positions(self) -> dict[str, Any]:
        layout = layouts.Layout()
        tabs = "" if "" in self.tabs else layout.place("TABS", "ROOT_ID")
        for number, (name, rows) in enumerate(self.tabs.items()):
            page = layout.place("TAB", tabs, text=name) if tabs else layout.place("GRID", "ROOT_ID")
            tiles = [all(panel.form is Form.TILE for panel in row) for row in rows]
            room = _PAGE_HEIGHT - _TILE_HEIGHT * sum(tiles) - _NOTE_HEIGHT * (not number)
            for panels, is_tiles in zip(rows, tiles, strict=True):
                row = layout.place("ROW", page, background="BACKGROUND_TRANSPARENT")
                size = {"width": 12 // len(panels), "height": _TILE_HEIGHT if is_tiles else room // tiles.count(False)}
                for panel in panels:
                    layout.place("CHART", row, chartId=id_of(panel), sliceName=panel.name, **size)
            if not number:
                row = layout.place("ROW", page, background="BACKGROUND_TRANSPARENT")
                layout.place("MARKDOWN", row, code=self.note, width=12, height=_NOTE_HEIGHT)
        # The pages keep a grid even beside tabs.
        grid = {"id": "GRID_ID", "type": "GRID", "children": [], "parents": ["ROOT_ID"]}
        header = {"id": "HEADER_ID", "type": "HEADER", "meta": {"text": self.title}}
        return {"GRID_ID": grid, "HEADER_ID": header} | layout.positions()

    def details(self) -> dict[str, Any]:
        """Its JSON metadata."""
        return {
            "label_colors": self.label_colours,
            "color_scheme": "supersetColors",
            "cross_filters_enabled": False,
            "refresh_frequency": 0,
            "native_filter_configuration": list(self._filters()),
        }

    def _filters(self) -> Iterator[dict[str, Any]]:
        whole = [id_of(panel) for panel in self.panels if not panel.is_filtered]
        for column in self.filters:
            dataset = next(panel.dataset for panel in self.panels if panel.dataset.has(column))
            yield layouts.value_filter(column.capitalize(), dataset.id, column, excluded=whole)
        if self.filters:
            yield layouts.period_filter("Other dates", whole)


def id_of(panel: Panel) -> int:
    return [each.name for each in PANELS].index(panel.name) + 1


def _month(
    what: str, form: Form, dataset: on.Dataset, metrics: str, by: str = "", *, earlier: bool = False, across: str = ""
) -> Panel:
    period = _OCTOBER if earlier else _NOVEMBER
    return Panel(f"{what}, {period[0]:%B}", form, dataset, metrics, period, by, across=across)


def _tile(what: str, dataset: on.Dataset, metric: str, earlier: bool = False) -> Panel:
    return _month(what, Form.TILE, dataset, metric, earlier=earlier)


def _weekly(what: str, form: Form, dataset: on.Dataset, metric: str, by: str) -> Panel:
    about = "September 1 through the last full week. A week is shown at its Monday."
    return Panel(f"Weekly {what} by {by}", form, dataset, metric, _WEEKS, by, "week", description=about)


def _daily(what: str, dataset: on.Dataset, metric: str) -> Panel:
    about = "Each day's own figure, from November 1 through last night's load."
    return Panel(f"Daily {what}", Form.LINES, dataset, metric, _DAYS, grain="day", description=about)


_NET = "total_net_sales"
SALES = Board(
    "Sales",
    people.ONLINE,
    "2025-12-01 16:12",
    {
        "Last month": [
            [
                _tile("Net sales", on.SALES, _NET),
                _tile("Net sales", on.SALES, _NET, earlier=True),
                _tile("Orders", on.SALES, "total_orders"),
            ],
            [
                _month("Net sales by region", Form.BARS, on.SALES, _NET, "region"),
                _month("Channel mix", Form.PIE, on.SALES, _NET, "channel"),
                _month("Online and in store", Form.PIVOT, on.SALES, _NET, "region", across="trade"),
            ],
        ],
        "Trends": [
            [
                _weekly("net sales", Form.STACKS, on.SALES, _NET, "channel"),
                _weekly("orders", Form.LINES, on.SALES, "total_orders", "region"),
            ],
            [
                _daily("net sales", on.SALES, _NET),
                Panel(
                    "Whole company, 7-day average of net sales",
                    *(Form.LINES, on.SALES, _NET, (_YEAR[0], calendar.LAST_DAY)),
                    grain="day",
                    rolling=("mean", 7, 1),
                    description="For comparison, so no filter applies to it.",
                ),
            ],
        ],
    },
    "**Net sales** are after discounts, and before tax, shipping and refunds. For revenue, see the Finance dashboard. "
    "Questions to Elif, or to the data desk.",
    ("channel", "region"),
    ("channel", "region"),
)
STORES = Board(
    "Stores",
    people.RETAIL,
    "2025-12-02 09:40",
    {
        "Last month": [
            [
                _tile("Store sales", on.STORES, _NET),
                _tile("Store sales", on.STORES, _NET, earlier=True),
                _tile("Receipts", on.STORES, "total_receipts"),
            ],
            [
                _month("Sales by store", Form.BARS, on.STORES, _NET, "store"),
                _month("Sales by store", Form.BARS, on.STORES, _NET, "store", earlier=True),
            ],
        ],
        "Trading": [
            [
                _weekly("store sales", Form.LINES, on.STORES, _NET, "region"),
                _weekly("receipts", Form.STACKS, on.STORES, "total_receipts", "store"),
            ],
            [
                _daily("store sales", on.STORES, _NET),
                _month("League table", Form.TABLE, on.STORES, f"{_NET} total_receipts average_receipt", "store"),
            ],
        ],
    },
    "Net sales from the tills' nightly files, without voids. Store managers see their own region. "
    "If a store's day is missing, tell Thandi before you tell Mateo.",
    ("region", "store"),
    ("region",),
)
FINANCE = Board(
    "Finance",
    people.CONTROLLER,
    "2025-12-03 14:05",
    {
        "Revenue": [
            [
                _tile("Revenue", on.REVENUE, "total_revenue"),
                _tile("Revenue", on.REVENUE, "total_revenue", earlier=True),
                _tile("Refunds", on.REFUNDS, "total_refunded"),
            ],
            [
                _weekly("revenue", Form.LINES, on.REVENUE, "total_revenue", "channel"),
                Panel(
                    "Net sales against budget, January to November",
                    *(Form.TABLE, on.BUDGET, "total_actual total_budget total_variance", _YEAR, "channel"),
                ),
            ],
        ],
        "Refunds": [
            [
                _weekly("refunds", Form.STACKS, on.REFUNDS, "total_refunded", "reason"),
                _month("Refunds by region", Form.BARS, on.REFUNDS, "total_refunded", "region"),
            ],
            [
                _daily("refunds", on.REFUNDS, "total_refunded"),
                _month(
                    "Refund rate", Form.TABLE, on.REFUND_RATES, "online_sales total_refunded refund_rate", "category"
                ),
            ],
        ],
    },
    "**Revenue** is net sales and shipping, less the refunds made on the day. It has no sales tax in it. "
    "These are management figures, and unaudited.",
    ("channel", "category"),
    ("channel",),
)
SUPPLY = Board(
    "Supply",
    people.LOGISTICS,
    "2025-12-01 11:27",
    {
        "Freight": [
            [
                _tile("Freight charges", on.CARRIERS, "total_charges"),
                _tile("Freight charges", on.CARRIERS, "total_charges", earlier=True),
                _tile("Charge per parcel", on.CARRIERS, "charge_per_parcel"),
            ],
            [
                _weekly("freight", Form.STACKS, on.CARRIERS, "total_charges", "carrier"),
                _month("Carriers", Form.TABLE, on.CARRIERS, "total_parcels charge_per_parcel late_rate", "carrier"),
                _month("Freight recovered", Form.TABLE, on.RECOVERY, "total_charges recovered", "region"),
            ],
        ],
        "Buying": [
            [
                _tile("Goods received", on.PURCHASES, "total_value"),
                _tile("Cost per unit received", on.PURCHASES, "cost_per_unit"),
                _tile("Price per unit sold", on.CATEGORIES, "price_per_unit"),
            ],
            [
                _month("Suppliers", Form.TABLE, on.PURCHASES, "total_value total_units cost_per_unit", "supplier"),
                _month("Categories", Form.TABLE, on.CATEGORIES, f"{_NET} margin_rate price_per_unit", "category"),
            ],
        ],
    },
    "A parcel counts on the day that it is delivered, so the last few days' orders are not here yet. "
    "The Buying tab is Mei's and Oskar's.",
    ("carrier", "region", "category"),
    ("carrier",),
)
MARKETING = Board(
    "Marketing",
    people.MARKETING,
    "2025-12-02 15:51",
    {
        "": [
            [
                _tile("Ad spend", on.CAMPAIGNS, "total_spend"),
                _tile("Ad spend", on.CAMPAIGNS, "total_spend", earlier=True),
                _tile("Cost per 1,000 clicks", on.CAMPAIGNS, "cost_per_thousand"),
            ],
            [
                _weekly("ad spend", Form.LINES, on.CAMPAIGNS, "total_spend", "platform"),
                _month("Campaigns", Form.TABLE, on.CAMPAIGNS, "total_spend total_clicks cost_per_thousand", "campaign"),
            ],
        ]
    },
    "Spend is what the platforms report, without the agency's fee. We do not attribute sales to campaigns here.",
    ("platform", "campaign"),
    ("platform",),
)
DRAFT = Board(
    "Holiday 2024 war room (WIP)",
    people.SHOP_ENGINEER,
    "2024-12-16 18:33",
    {
        "": [
            [
                Panel("BF orders v2", Form.STACKS, on.SALES, "total_orders", _HOLIDAYS, "trade", "day"),
                Panel("discounts test", Form.TABLE, on.SALES, "total_gross_sales discount_rate", _HOLIDAYS, "channel"),
            ]
        ]
    },
    "TODO: hourly view, conversion, compare with 2023 (only December is loaded?)",
    published=False,
)

BOARDS = (DRAFT, SALES, STORES, FINANCE, SUPPLY, MARKETING)
PUBLISHED = tuple(board for board in BOARDS if board.published)
LOOSE = (
    Panel("Margin by category, for the range review", Form.PIE, on.CATEGORIES, "total_margin", _YEAR, "category"),
    Panel("Late parcels (Jamal)", Form.LINES, on.CARRIERS, "late_rate", _YEAR, "carrier", "month"),
)
"""On no dashboard."""
PANELS = (*DRAFT.panels, *LOOSE, *(panel for board in PUBLISHED for panel in board.panels))
