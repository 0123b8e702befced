"""The family commissions, with no desktop."""

import csv
import datetime
import functools
import re
from decimal import Decimal

import pytest

from spiderdesk.apps import mail
from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case.commissions import QUESTIONS, READ, scoring, solver, systems
from spiderdesk.suite.case.commissions.terms import BANKS, FIRST, LAST, after
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import calendar, people
from spiderdesk.world.colleagues import answers
from spiderdesk.world.ledger import LEDGER

TYPES = {"date": datetime.date.fromisoformat, "numeric": Decimal, "boolean": "True".__eq__}


@functools.cache
def case(level, seed):
    return Suite().load(f"case/commissions-{level}", seed)


@functools.cache
def reader():
    return solver.Reader(BANKS.patterns(*READ))


def solved(task, late=True):
    """By the reference, from the texts and the rows that the guest would have."""
    tables = {}
    for name, columns, rows in re.findall(
        r"(?s)TABLE partners.(\w+) \((.*?)\);.*?CSV;\n(.*?)\\\.", systems.tables(task.business)
    ):
        kinds = re.findall(r"(\w+) (text|date|numeric|boolean|integer)", columns)
        tables[name] = [
            {key: TYPES.get(kind, str)(value) if value else None for (key, kind), value in zip(kinds, row, strict=True)}
            for row in csv.reader(rows.splitlines())
        ]
    tables["managers"] = LEDGER.rows("FROM store_managers")
    tables["rates"] = LEDGER.rows("SELECT *, day AS rate_date FROM rates WHERE published")
    today = [
        (each.by, "Re", each.text)
        for to, text in QUESTIONS.items()
        for each in answers(to, "Commissions", text, task.facts())
    ]
    today += task.correspondence.late * late
    letters = [mail.Letter(by.mailbox, title, text, calendar.at(calendar.TODAY, 9)) for by, title, text in today]
    texts = [each.as_bytes().decode() for each in [*task.letters(), *letters]]
    return {key: Decimal(value) for key, value in solver.Statement(reader(), tables, task.papers, texts).payouts()}


@pytest.mark.parametrize(("level", "seed"), [(1, 0), (1, 1), (2, 0), (2, 1)])
def test_the_reference_reads_every_payout_from_the_texts(level, seed):
    assert solved(case(level, seed)) == case(level, seed).payouts


def test_the_mail_decides_most_payouts_and_that_of_mid_task_decides_some():
    task = case(2, 0)
    unread = task.business.payouts({})
    assert sum(unread[key] == right for key, right in task.payouts.items()) < 0.4 * len(unread)
    assert solved(task, late=False) != task.payouts


def test_authority_matters_even_at_level_1():
    task = case(1, 1)
    assert task.business.payouts(task.correspondence.approved_by_anyone) != task.payouts


def test_the_seed_draws_the_rules():
    assert len({frozenset(case(1, seed).business.policy) for seed in range(5)}) == 5


def test_each_boundary_of_a_deal_occurs():
    business = case(2, 0).business
    days = [(deal, day) for deal in business.deals if (day := business.earning_day(deal))]
    assert {after(FIRST, -1), FIRST, LAST, after(LAST, 1)} <= {day for _, day in days}
    edges = {
        "minimum": lambda deal, day, term: business.value(deal) == term,
        "deep": lambda deal, day, term: deal.discount * 100 == deal.goods * term,
        "on_leave": lambda deal, day, term: day in (deal.partner.leave or ()),
        "grace": lambda deal, day, term: deal.partner.left == after(day, -term),
    }
    for rule in edges.keys() & business.policy.keys():
        month = ((deal, day) for deal, day in days if FIRST <= day <= LAST)
        assert any(edges[rule](deal, day, business.term(rule, deal.partner, day)) for deal, day in month), rule
    waits = {
        (c.issued - business.earning_day(c.deal)).days - business.term("window", c.deal.partner)
        for c in business.credits
    }
    assert {0, 1} <= waits or "window" not in business.policy


@pytest.mark.parametrize(
    ("person", "question", "topic"),
    [
        (people.PERSONNEL, "Could you send me the first and last day of leave for P-1044 and P-1102?", "leave"),
        (people.TREASURER, "How much does each partner still owe on their advance?", "advances"),
        (people.RETAIL, "You wrote that you settled G-20411 on a call. What did you decide?", "phone"),
        (people.CONTROLLER, "Please tell me the outcome of the commission requests you ruled on by phone.", "phone"),
        (people.ACCOUNTANT, "Who has the advance balances of the partners?", "advances"),
    ],
)
def test_colleagues_answer_in_other_words_too(person, question, topic):
    given = answers(person, "November", question, case(2, 0).facts())
    assert any(topic in fact.topic for each in given for fact in each.facts)


@pytest.mark.parametrize(
    ("rows", "share", "reason"),
    [
        ([("p-2", "0"), ("P-1", "10.500000001")], None, "all 2"),
        ([("P-1", "10.51"), ("P-2", "0")], 0.5, "expected 10.50, found 10.51"),
        ([("P-1", "10.504"), ("P-2", "0")], 0.5, "found 10.504"),
        ([("P-1", "10.5")], 0.5, "no row"),
        ([("P-1", "NaN"), ("P-2", "")], 0, "expected a number"),
        ([("P-1", "10.5"), ("P-1", "9"), ("P-2", "0")], 0, "twice"),
        ([("P-3", "1")], 0, "none of them"),
    ],
)
def test_scoring(tmp_path, rows, share, reason):
    (tmp_path / "payouts.csv").write_text(as_csv(rows))
    found = scoring.compare_payouts(tmp_path / "payouts.csv", {"P-1": Decimal("10.50"), "P-2": Decimal(0)})
    assert (None if found.passed else found.share) == share and reason in found.reason
