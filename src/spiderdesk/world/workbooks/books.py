"""Finance's workbooks, as they stand while November is being closed."""

import datetime
from collections.abc import Iterable
from dataclasses import replace

from spiderdesk.world import calendar, figures, people
from spiderdesk.world.ledger import constants
from spiderdesk.world.workbooks.layout import (
    AMOUNT,
    COUNT,
    PERCENT,
    Assumption,
    Book,
    Column,
    Flag,
    Headline,
    Line,
    Paste,
    Report,
)

Period = tuple[datetime.date, datetime.date]
NOVEMBER, OCTOBER, SEPTEMBER = (calendar.month_of(datetime.date(2025, month, 1)) for month in (11, 10, 9))
_PASTED = "Pasted as values from the warehouse."


def _within(period: Period, column: str = "day") -> str:
    return f"{column} BETWEEN '{period[0]}' AND '{period[1]}'"


def _paste(name: str, note: str, columns: str, source: str) -> Paste:
    return Paste(name, f"{note} {_PASTED}", f"SELECT {columns} FROM {source} GROUP BY ALL ORDER BY ALL")


def _lines(period: Period, name: str, values: Iterable[str]) -> list[Line]:
    return [Line(value, *period, {name: value}) for value in values]


def pack(month: Period) -> Book:
    within = _within(month)
    refund_limit = Assumption("RefundLimit", "Refund rate that needs a comment", 0.06)
    margin_floor = Assumption("MarginFloor", "Lowest acceptable gross margin", 0.45)
    channels = [
        Column("Orders", "Sales[Orders]", COUNT, figures.ORDERS),
        Column("Net sales", "Sales[Net sales]", measure=figures.SALES),
        Column("Shipping", "Sales[Shipping]", measure=figures.SHIPPING),
        Column("Refunds", "Refunds[Amount]", measure=figures.REFUNDS),
        Column("Revenue", "C#+D#-E#", measure=figures.REVENUE),
        Column("Refund rate", "E#/C#", PERCENT),
    ]
    categories = [
        Column("Units", "Margin[Units]", COUNT, figures.UNITS_SOLD),
        Column("Net sales", "Margin[Net sales]", measure=figures.CATEGORY_SALES),
        Column("Cost", "Margin[Cost]"),
        Column("Gross margin", "C#-D#", measure=figures.MARGIN),
        Column("Margin %", "E#/C#", PERCENT),
    ]
    return Book(
        f"month-end-pack-{month[0]:%Y-%m}",
        f"Month-end pack, {month[0]:%B %Y}",
        "the month-end pack",
        people.CONTROLLER,
        [
            "Provisional until Priya signs off on working day 8.",
            "Revenue is net sales plus shipping, less refunds. Sales tax is in none of these figures.",
            "Refunds are by the day they were made. Freight is by the day of delivery.",
            "Beatriz reads the Cover and the two charts. Shaded lines need a comment.",
        ],
        [
            Headline("Net sales", "Sales[Net sales]", figures.SALES.of(*month)),
            Headline("Shipping charged", "Sales[Shipping]", figures.SHIPPING.of(*month)),
            Headline("Refunds", "Refunds[Amount]", figures.REFUNDS.of(*month)),
            Headline("Revenue", "B5+B6-B7", figures.REVENUE.of(*month)),
            Headline("Cost of sales", "Margin[Cost]"),
            Headline("Gross margin", "B5-B9", figures.MARGIN.of(*month)),
            Headline("Freight", "Freight[Charges]", figures.FREIGHT.of(*month)),
            Headline("Advertising", "Advertising[Spend]", figures.AD_SPEND.of(*month)),
        ],
        [
            Report(
                "Channels",
                "Revenue by channel",
                "Channel",
                _lines(month, "channel", constants.CHANNELS),
                channels,
                "Revenue",
                Flag("Refund rate", ">", refund_limit),
            ),
            Report(
                "Categories",
                "Margin by category",
                "Category",
                _lines(month, "category", sorted(constants.GOODS)),
                categories,
                "Gross margin",
                Flag("Margin %", "<", margin_floor),
            ),
        ],
        [
            _paste(
                "Sales",
                "Orders and receipts that count.",
                """day "Day", channel "Channel", region "Region", count(*) "Orders", sum(net) "Net sales",
                sum(shipping) "Shipping", sum(tax) "Tax" """,
                f"orders WHERE counts AND {within}",
            ),
            _paste(
                "Refunds",
                "Before tax.",
                'day "Day", channel "Channel", reason "Reason", count(*) "Lines", sum(amount) "Amount"',
                f"refunds WHERE counts AND {within}",
            ),
            _paste(
                "Margin",
                "At the cost in effect on the day.",
                'day "Day", category "Category", sum(quantity) "Units", sum(net) "Net sales", sum(cost) "Cost"',
                f"lines WHERE counts AND {within}",
            ),
            _paste(
                "Freight",
                "Parcels delivered.",
                'delivered_on "Day", carrier "Carrier", count(*) "Parcels", sum(charge) "Charges"',
                f"parcels WHERE {_within(month, 'delivered_on')}",
            ),
            _paste(
                "Advertising",
                "As the platforms report it.",
                'day "Day", platform "Platform", campaign "Campaign", sum(clicks) "Clicks", sum(spend) "Spend"',
                f"ad_spend WHERE {within}",
            ),
        ],
        [refund_limit, margin_floor],
    )


def budget(last: datetime.date) -> Book:
    year = last.replace(month=1, day=1), last
    months = [calendar.month_of(last.replace(month=number, day=1)) for number in range(1, last.month + 1)]
    tolerance = Assumption("Tolerance", "Variance that needs an explanation", -0.012)
    columns = [
        Column("Orders", "Actuals[Orders]", COUNT, figures.ORDERS),
        Column("Net sales", "Actuals[Net sales]", measure=figures.SALES),
        Column("Budget", "Budget[Amount]"),
        Column("Variance", "C#-D#"),
        Column("Variance %", "E#/D#", PERCENT),
    ]
    by_month = [Line(f"{month[0]:%b}", *month, {}) for month in months]
    return Book(
        f"budget-vs-actual-{last.year}",
        f"Budget against actual, January to {last:%B %Y}",
        "the budget workbook",
        people.ACCOUNTANT,
        [
            "The budget is net sales as the board approved it. It changes only on Priya's written instruction.",
            "Whole months only. I add each month once it has ended.",
            "A positive variance is ahead of budget.",
        ],
        [
            Headline("Net sales, year to date", "Actuals[Net sales]", figures.SALES.of(*year)),
            Headline("Budget, year to date", "Budget[Amount]"),
            Headline("Variance", "B5-B6"),
        ],
        [
            Report(
                "Months", "Month by month", "Month", by_month, columns, "Net sales", Flag("Variance %", "<", tolerance)
            ),
            Report(
                "Channels",
                "Year to date by channel",
                "Channel",
                _lines(year, "channel", constants.CHANNELS),
                columns,
            ),
        ],
        [
            _paste(
                "Actuals",
                "Orders and receipts that count.",
                """day "Day", channel "Channel", strftime(day, '%b') "Month", count(*) "Orders",
                sum(net) "Net sales" """,
                f"orders WHERE counts AND {_within(year)}",
            ),
            _paste(
                "Budget",
                "As approved.",
                """month "From", channel "Channel", strftime(month, '%b') "Month", sum(amount) "Amount" """,
                f"budget WHERE {_within(year, 'budget.month')}",
            ),
        ],
        [tolerance],
    )


def scorecard(month: Period, before: Period) -> Book:
    growth = Assumption("GrowthTarget", "Growth on last month that each store should reach", 0.15)
    stores = [Line(store.name, *month, {"store_code": store.store_code}) for store in constants.STORES]
    sales = Column("Net sales", "Tills[Net sales]", measure=figures.STORE_SALES)
    tills = """day "Day", name "Store", count(*) "Receipts", sum(units) "Units", sum(net) "Net sales" """
    source = "orders JOIN stores USING (store_code) WHERE counts AND"
    trading = [
        Column("Receipts", "Tills[Receipts]", COUNT, figures.RECEIPTS),
        sales,
        Column("Average receipt", "C#/B#"),
        Column("Last month", "Previous[Net sales]"),
        Column("Growth", "C#/E#-1", PERCENT),
    ]
    pools = [
        Column("Sales", "Scorecard!C#"),
        Column("Team pool", "ROUND(B#*TeamRate,2)"),
        Column("Manager", "ROUND(B#*ManagerRate,2)"),
        Column("Commission", "C#+D#"),
    ]
    return Book(
        f"store-scorecard-{month[0]:%Y-%m}",
        f"Store scorecard and commissions, {month[0]:%B %Y}",
        "the store scorecard",
        people.RETAIL,
        [
            "Voided receipts are left out. Each store's day is by its own clock.",
            "Ibrahim splits each team pool by hours worked, and the manager's share by days in post.",
            "The target for growth is set each month, for the season.",
        ],
        [
            Headline("Store net sales", "Tills[Net sales]", figures.STORE_SALES.of(*month)),
            Headline("Last month", "Previous[Net sales]", figures.STORE_SALES.of(*before)),
            Headline("Commission to pay", f"Commissions!E{5 + len(stores)}"),
        ],
        [
            Report("Scorecard", "Trading by store", "Store", stores, trading, "Net sales", Flag("Growth", "<", growth)),
            Report("Commissions", "Commission by store", "Store", stores, pools),
        ],
        [
            _paste("Tills", f"{month[0]:%B}.", tills, f"{source} {_within(month)}"),
            _paste("Previous", f"{before[0]:%B}.", tills, f"{source} {_within(before)}"),
        ],
        [
            growth,
            Assumption("TeamRate", "Team's share of net sales", 0.012),
            Assumption("ManagerRate", "Manager's share of net sales", 0.003),
        ],
    )


def suppliers(month: Period) -> Book:
    source = f"deliveries JOIN suppliers USING (supplier_code, currency) WHERE {_within(month)}"
    lines = [Line(each.name, *month, {"supplier_code": each.supplier_code}) for each in constants.SUPPLIERS]
    columns = [
        Column("Units", "Received[Units]", COUNT, figures.UNITS_RECEIVED),
        Column("Value", "Received[Value]", measure=figures.PURCHASES),
        Column("Our books", "Received[Amount]", AMOUNT),
        Column("Statement", "Statements[Amount]", AMOUNT),
        Column("Difference", "ROUND(D#-E#,2)", AMOUNT),
    ]
    statements = _paste(
        "Statements",
        "",
        'day "Day", name "Supplier", delivery_no "Delivery", currency "Currency", sum(amount) "Amount"',
        source,
    )
    return Book(
        f"supplier-statements-{month[0]:%Y-%m}",
        f"Supplier statement reconciliation, {month[0]:%B %Y}",
        "the supplier reconciliation",
        people.ACCOUNTANT,
        [
            "Value is in dollars, at the rate of the day the goods arrived.",
            "Amount, Our books, Statement and Difference are in the supplier's own currency, so they have no total.",
            "Any difference goes to Mei before the supplier is paid.",
        ],
        [Headline("Goods received", "Received[Value]", figures.PURCHASES.of(*month))],
        [Report("Suppliers", "Goods received against statements", "Supplier", lines, columns, "Value")],
        [
            _paste(
                "Received",
                "Delivery notes, line by line.",
                """day "Day", name "Supplier", delivery_no "Delivery", sku "SKU", sum(units) "Units",
                sum(amount) "Amount", sum(value_usd) "Value" """,
                source,
            ),
            statements._replace(note="Keyed in from the suppliers' monthly statements."),
        ],
    )


def cash(last: datetime.date) -> Book:
    weeks = [calendar.week_of(last - datetime.timedelta(weeks=back)) for back in reversed(range(10))]
    period = weeks[0][0], weeks[-1][1]
    limit = Assumption("RefundShare", "Share of takings refunded that needs watching", 0.072)
    columns = [
        Column("Takings", "Payouts[Takings]"),
        Column("Fees", "Payouts[Fees]", measure=figures.FEES),
        Column("Refunded", "Payouts[Refunded]"),
        Column("Paid out", "Payouts[Paid out]", measure=figures.PAYOUTS),
        Column("Refunded %", "D#/B#", PERCENT),
    ]
    lines = [Line(f"{week[0]:%G-W%V}", *week, {}) for week in weeks]
    methods = [
        Column("Payments", "Payments[Count]", COUNT),
        Column("Amount", "Payments[Amount]", measure=figures.PAYMENTS),
        Column("Fees", "Payments[Fees]", measure=figures.FEES),
        Column("Fee rate", "D#/C#", PERCENT),
    ]
    by_method = _lines(period, "method", ("card", "wallet", "gift_card"))
    return Book(
        "cash-and-payouts",
        f"Cash and payouts, ten weeks to {last:%B} {last.day}, {last.year}",
        "the cash workbook",
        people.TREASURER,
        [
            "Online only. The stores bank their own takings.",
            "A payout is under the day of the takings. It reaches the bank two days later.",
            "Takings are card and wallet. Refunded includes the tax that went back.",
        ],
        [
            Headline("Payments taken", "Payments[Amount]", figures.PAYMENTS.of(*period)),
            Headline("Provider's fees", "Payments[Fees]", figures.FEES.of(*period)),
            Headline("Paid out to us", "Payouts[Paid out]", figures.PAYOUTS.of(*period)),
        ],
        [
            Report("Weeks", "Payouts by week", "Week", lines, columns, "Paid out", Flag("Refunded %", ">", limit)),
            Report("Methods", "Payments by method", "Method", by_method, methods),
        ],
        [
            _paste(
                "Payouts",
                "Agreed to the bank statement.",
                """day "Day", strftime(day, '%G-W%V') "Week", paid_on "Banked", sum(charges) "Takings",
                sum(fees) "Fees", sum(refunds) "Refunded", sum(amount) "Paid out" """,
                f"payouts WHERE {_within(period)}",
            ),
            _paste(
                "Payments",
                "Captured payments.",
                """day "Day", method "Method", channel "Channel", count(*) "Count", sum(amount) "Amount",
                sum(fee) "Fees" """,
                f"payments WHERE status = 'captured' AND {_within(period)}",
            ),
        ],
        [limit],
    )


def _archived(book: Book) -> Book:
    return replace(book, file=f"archive/{book.file}", notes=["Closed and signed off. Do not edit.", *book.notes[1:]])


BOOKS = (pack(NOVEMBER), budget(NOVEMBER[1]), scorecard(NOVEMBER, OCTOBER), suppliers(NOVEMBER), cash(NOVEMBER[1]))
ARCHIVE = (_archived(pack(OCTOBER)), _archived(scorecard(OCTOBER, SEPTEMBER)))
