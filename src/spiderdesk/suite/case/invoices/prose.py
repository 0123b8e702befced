"""The matching policy, and the mail in which changes to orders are asked for and answered."""

import datetime
import random
from collections.abc import Iterator
from dataclasses import replace

from spiderdesk.apps import mail
from spiderdesk.suite.case.invoices.matching import Order, Policy, money
from spiderdesk.world.office import letter
from spiderdesk.world.people import BUYER, CONTACTS

ORDERS, LINES, RECEIPTS = "purchasing.orders", "purchasing.order_lines", "purchasing.goods_receipts"

ANSWERS = {
    "yes": (
        "That's agreed.",
        "Go ahead and bill it at {asked}.",
        "I can't say I like it, but we'll pay it.",
        "No objection from us.",
        "I won't hold up the order over this, so {asked} it is.",
        "We don't need to stay at {old}. Use your new figure.",
        "Fine by me, for this order only.",
    ),
    "no": (
        "We can't accept {asked}.",
        "The order stands as we placed it.",
        "I'd like to say yes, but it has to stay at {old}.",
        "We agreed {old}, and that is what we'll pay.",
        "Not on this order. Bring it up again in the spring.",
        "I have to turn this one down.",
        "It would be fine on a new order, but not on one that you have already confirmed.",
    ),
    "offer": (
        "I can go to {offer}, and no further. Take that as agreed.",
        "{asked} is too much. We'll pay {offer}.",
        "Let's settle at {offer}, as we said on the phone.",
        "Not {asked}, but you may bill {offer}.",
        "We'll share the cost with you, which makes it {offer}.",
    ),
}
_FIGURES = {"yes": "{asked}", "no": "{old}", "offer": "{offer}"}
_SUBJECTS = ("{}", "Your order {}", "{}: a request", "Before we ship {}", "Question on {}", "Confirmation of {}")
_PRICE_REASONS = (
    "Our materials have gone up since we quoted.",
    "The last batch at the old cost is sold out.",
    "We confirmed this order from last season's list by mistake.",
    "We had to finish this run at our second workshop.",
    "",
)
_PRICE_REQUESTS = (
    "May we bill the {item} at {asked} an item, in place of {old}?",
    "For the {item} we would need {asked} each. Your order has {old}.",
    "The unit price of the {item} will be {asked}.",
    "Please note that the {item} goes from {old} to {asked} per item.",
)
_FREIGHT_REASONS = (
    "Our carrier has raised its rates.",
    "To keep your date, this has to go by a faster service.",
    "The goods take up more room than we reckoned.",
    "",
)
_FREIGHT_REQUESTS = (
    "Could you raise the freight allowance from {old} to {asked}?",
    "The freight will come to {asked}.",
    "We would need {asked} for freight, where the order allows {old}.",
)
_OPENINGS = ("", "", "Thanks for the warning.", "Sorry for the slow answer.", "I've looked at the numbers.")
_SECOND_OPENINGS = ("Please disregard the earlier answer.", "We've talked this over again.", "A change of plan.")
_CLOSINGS = ("", "", "Please keep to the delivery date.", "Quote the order on the invoice.", "Call me if need be.")


def thread(draw: random.Random, order: Order) -> Iterator[mail.Letter]:
    if not (change := order.change):
        return

    def written(amount: int) -> str:
        return f"{order.supplier.currency} {money(amount, order.supplier)}"

    words = {"old": written(change.old), "asked": written(change.asked)}
    if product := change.product:
        words["item"] = draw.choice((product.name, f"{product.name} ({product.sku})"))
    parts = (_PRICE_REASONS, _PRICE_REQUESTS) if product else (_FREIGHT_REASONS, _FREIGHT_REQUESTS)
    contact, subject = CONTACTS[order.supplier.supplier_code], draw.choice(_SUBJECTS).format(order.number)
    day = _workdays_after(order.ordered_on, draw.randint(1, 2))
    first = letter(contact, subject, " ".join(map(draw.choice, parts)).strip().format(**words), day)
    first = replace(first, to=(BUYER.mailbox,), cc=first.to)
    yield first
    for n, reply in enumerate(change.replies):
        day = _workdays_after(day, draw.randint(1, 3))
        # A second answer names its figure, or it could be taken to confirm the first.
        forms = [each for each in ANSWERS[reply.verdict] if not n or _FIGURES[reply.verdict] in each]
        said = " ".join(map(draw.choice, (_SECOND_OPENINGS if n else _OPENINGS, forms, _CLOSINGS)))
        answer = letter(reply.by, f"Re: {subject}", said.strip().format(**words, offer=written(reply.amount)), day)
        yield replace(answer, to=(contact.mailbox,), cc=first.cc, in_reply_to=first.message_id)


def _workdays_after(day: datetime.date, count: int) -> datetime.date:
    later = (day + datetime.timedelta(ahead) for ahead in range(1, 8))
    return [each for each in later if each.weekday() < 5][count - 1]


def rules(policy: Policy, is_plain: bool) -> str:
    """In Markdown."""
    too_dear = "the limit" if policy.pays_the_limit else "the agreed price"
    too_much = "we pay the allowance" if policy.caps_freight else "we pay no freight at all on that invoice"
    paragraphs = [
        f"An invoice is matched to its order (`{ORDERS}` and `{LINES}`) and to what reached the dock for that order "
        f"(`{RECEIPTS}`). The warehouse counts and prices single items, even where a supplier bills by the case. We "
        "pay in the invoice's currency.",
        "## Goods",
        "**Quantity.** For each line we pay for the least of what is billed, what was received, and what was ordered "
        f"plus {policy.spare_cases} spare case{'s' * (policy.spare_cases > 1)}. `core.dim_products` has the sizes of "
        "the cases.",
        f"**Price.** The limit for a single item is its agreed price plus {policy.price_permille / 10:g}%, rounded "
        "down to the cent (or the yen). A price up to and including the limit is paid as billed, even if it is below "
        f"the agreed price. Above the limit, we pay {too_dear}.",
        "## Charges",
        f"**Freight** is paid as billed, up to and including the agreed allowance. If more is billed, {too_much}.",
    ]
    if not is_plain:
        paragraphs += [
            f"**Other charges.** We pay these as billed: {', '.join(policy.fees).lower()}. We pay no others, and "
            "nothing for a product that is not on the order.",
            "**Duty** is worked out again at the order's rate, on what we pay for the goods"
            f"{' and the freight' if policy.duty_on_freight else ' alone'}. It is rounded once, to the nearest cent "
            "(or yen), with a half rounded up.",
            "## Repeats",
            "An order may be billed in parts. An invoice that has reached us twice is paid on the scan with the lower "
            "number, and nothing is payable on the other.",
        ]
    paragraphs += [
        "## Agreed changes",
        "The agreed price and the agreed allowance are the order's, unless they were changed by mail, on which the "
        "data desk is copied. Such changes are not entered in the warehouse. A supplier's request or notice changes "
        f"nothing by itself. Only {BUYER.name} and {policy.deputy.name} may answer one for us, and the latest answer "
        "from either of them holds. It holds for that order alone.",
    ]
    return "\n\n".join(paragraphs)
