"""The guarantee's schema in the warehouse, and its page in the handbook."""

from datetime import date

from spiderdesk.suite.case import filled
from spiderdesk.suite.case.fraud.desk import CLOSING, DAYS_TO_CLAIM, OPENING, Claimant, Desk
from spiderdesk.world import people
from spiderdesk.world.office.intranet import Page

APART = (
    "The guarantee's insurer pays these refunds, through a terminal of its own. They do not pass through the tills, "
    "and are in neither our revenue nor our reports."
)

_REFUNDS = """
    refund_no integer PRIMARY KEY, refunded_at timestamp, store_code text, cashier_id integer, approver_id integer,
    claimant_id integer, order_key text, sku text, amount numeric(8, 2), paid_by text, card_token text, reason text,
    goods_returned boolean
"""


def script(desk: Desk) -> str:
    ids: dict[Claimant, int] = {}
    refunds = [
        [
            *(number, each.at, each.store, each.cashier, each.approver, ids.setdefault(each.claimant, 1 + len(ids))),
            *(each.sale.order_key * each.has_receipt, each.sale.sku, f"{each.cents / 100:.2f}", each.paid_by),
            *(each.card, each.reason, "goods not returned" not in each.marks),
        ]
        for number, each in desk.refunds.items()
        if each.sale
    ]
    claimants = ((number, each.name, each.phone) for each, number in ids.items())
    rota = ((day, store, each) for (store, day), staff in desk.rota.items() for each in staff)
    return f"""
        CREATE SCHEMA guarantee;
        {filled("guarantee.refunds", _REFUNDS, refunds)}
        {filled("guarantee.claimants", "claimant_id integer PRIMARY KEY, name text, phone text", claimants)}
        {filled("guarantee.rota", "day date, store_code text, staff_id integer", rota)}
        {filled("guarantee.staff_cards", "staff_id integer, card_token text", desk.staff_cards.items())}
        COMMENT ON SCHEMA guarantee IS 'The stores'' refund desks. See "The Larkfell Guarantee" in the handbook.';
        COMMENT ON COLUMN guarantee.refunds.refunded_at IS 'On the store''s own clock.';
        COMMENT ON COLUMN guarantee.refunds.cashier_id IS 'The staff_id that was signed in to the terminal.';
        COMMENT ON COLUMN guarantee.refunds.order_key IS 'The receipt, as in core.fct_sales_lines. NULL if none.';
        COMMENT ON COLUMN guarantee.refunds.amount IS 'In dollars, for one unit, without tax.';
        COMMENT ON TABLE guarantee.rota IS 'Who was planned for the desk. Swaps are not always entered.';
        COMMENT ON TABLE guarantee.staff_cards IS 'The cards that staff have registered for their discount.';
    """


def page(desk: Desk) -> Page:
    text = f"""
Each store's refund desk pays back a customer who is unhappy with something bought in any of our stores. {APART}

## The rules

- The desk is open from {OPENING}:00 to {CLOSING}:00, and is worked by whoever is on the rota.
- A claim is made within {DAYS_TO_CLAIM} days of the sale. The customer gives a name and a phone number.
- With a receipt, we pay back at most what was paid, once. Without one, we pay at most the list price. Worn goods may
  get a part of that.
- A refund of more than ${desk.limit} needs the store manager's approval, which may be given by phone.
- It is paid to the customer's card or on a gift card, and in cash only if they insist.
- The goods are handed in, unless they are unsafe or soiled.
- Nobody should deal with a claim of their own.

The terminal enforces none of this, and the desks bend the rules for many honest reasons. A refund is *fraudulent* only
if someone got money that they knew they had no claim to.

## The records

They are in the warehouse's schema `guarantee`. The sales are in `core.fct_sales_lines`, and the staff in
`raw_shop.staff`. So far, no refund has been investigated.
"""
    return Page(text, "The Larkfell Guarantee", "Policies", people.RETAIL.name, date(2025, 12, 2))
