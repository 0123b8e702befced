"""The partners' tables in the warehouse, and the papers in the home folder."""

import random
import re
import tomllib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from spiderdesk.suite.case import filled
from spiderdesk.suite.case.commissions.business import Business, Partner, cents
from spiderdesk.suite.case.commissions.terms import BANKS, HEADS, Amendment, Terms
from spiderdesk.world import people
from spiderdesk.world.ledger.constants import STORES, TAX_RATES
from spiderdesk.world.office.voices import wrapped

FOLDER = "~/commissions"

_SECTIONS: dict[str, str] = tomllib.loads(Path(__file__).with_name("policy.toml").read_text())
_STORES = {each.store_code: each for each in STORES}


def tables(business: Business) -> str:
    register = """
        partner_id text PRIMARY KEY, name text, firm text, grade text, home_store text, currency text, joined_on date,
        left_on date, had_leave_in_november boolean, has_advance boolean
    """
    deals = """
        deal_id text PRIMARY KEY, partner_id text, customer text, category text, invoiced_on date, paid_on date,
        goods numeric(10, 2), discount numeric(10, 2), freight numeric(10, 2), tax numeric(10, 2), canceled boolean,
        rate_paid numeric
    """
    notes = "note_id integer PRIMARY KEY, deal_id text, issued_on date, amount numeric(10, 2), reason text"
    partners = (
        [p.id, p.name, p.firm, p.grade, p.store, p.currency, p.joined, p.left, bool(p.leave), bool(p.owed)]
        for p in business.partners
    )
    sold = (
        [
            *(d.id, d.partner.id, d.customer, d.category, d.invoiced, d.paid, d.goods, d.discount, d.freight),
            cents((d.goods - d.discount) * TAX_RATES[_STORES[d.partner.store].region] / 10_000),
            *(d.canceled, business.rate_paid(d)),
        ]
        for d in business.deals
    )
    credits = ([n, c.deal.id, c.issued, c.amount, c.reason] for n, c in enumerate(business.credits, 7001))
    return (
        f"CREATE SCHEMA partners; {filled('partners.register', register, partners)}"
        f"{filled('partners.deals', deals, sold)}{filled('partners.credit_notes', notes, credits)}"
    )


def papers(draw: random.Random, business: Business) -> dict[str, str]:
    """By their paths in the folder."""
    return {
        "policy.md": _page("Referral partners: commission policy", list(_sections(draw, business.policy))),
        **{f"amendments/{each.number:02}.md": _amendment(draw, each) for each in business.amendments},
        **{f"agreements/{each.id}.md": _agreement(draw, each) for each in business.partners},
    }


def _page(title: str, paragraphs: list[str]) -> str:
    return wrapped("\n\n".join([f"# {title}", *filter(None, paragraphs)])) + "\n"


def _stated(draw: random.Random, terms: Terms, wanted: str = "") -> list[str]:
    said = []
    for key, value in terms.items():
        bank, _, which = key.partition(" ")
        if wanted in ("", key, bank):
            values = dict.fromkeys(("percent", "money", "days", "points", "day", "role"), value)
            said.append(BANKS.sentence(draw, "terms", bank, which=which, **values))
    return said


def _sections(draw: random.Random, terms: Terms) -> Iterator[str]:
    banks, number = {key.split()[0] for key in terms}, 0
    for heading, text in _SECTIONS.items():
        title, _, needs = heading.partition(": ")
        if not needs or needs in banks:
            number += 1
            yield f"## {number}. {title}"
            yield re.sub(r"\[(.+?)\]", lambda at: " ".join(_stated(draw, terms, at[1])), BANKS.chosen(draw, text))


def _filler(draw: random.Random, bank: str, count: int, town: str = "") -> list[str]:
    """No two are of one pattern."""
    figures = {"percent": Decimal(draw.randint(9, 40)) / 2, "money": Decimal(draw.randint(4, 24) * 25)}
    values = {**figures, "days": Decimal(draw.choice([14, 30, 45, 60])), "town": town}
    return [BANKS.filled(draw, each, values) for each in draw.sample(BANKS.lines["filler"][bank], count)]


def _amendment(draw: random.Random, each: Amendment) -> str:
    if each.revokes:
        body = [BANKS.sentence(draw, "papers", "revokes", count=each.revokes)]
    else:
        body = [BANKS.sentence(draw, "papers", "starts", day=each.starts), *_stated(draw, each.terms)]
    ends = [
        BANKS.sentence(
            draw, "papers", "signed" if who in each.signers else "unsigned", partner=who.name, day=each.written
        )
        for who in draw.sample([*HEADS, people.CHIEF], 3)
        if who in each.signers or not each.signers or draw.random() < 0.4
    ]
    return _page(f"Amendment {each.number}", [" ".join(_filler(draw, "reason", 2)), " ".join(body), " ".join(ends)])


def _agreement(draw: random.Random, partner: Partner) -> str:
    clauses = _filler(draw, "clause", draw.randint(4, 7), _STORES[partner.store].name) + _stated(draw, partner.special)
    draw.shuffle(clauses)
    if partner.special_ends:
        clauses.append(BANKS.sentence(draw, "papers", "ends", day=partner.special_ends))
    parties = f"Between {people.COMPANY} and {partner.name}, of {partner.firm}, made on {partner.joined}."
    return _page(f"Agreement with partner {partner.id}", [parties, *clauses])
