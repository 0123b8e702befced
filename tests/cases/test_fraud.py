"""The refunds, their investigator and their scoring, with no desktop."""

import functools
import re
from types import SimpleNamespace

import pytest

from spiderdesk.apps import mail
from spiderdesk.suite.case import as_csv
from spiderdesk.suite.case.fraud import scoring
from spiderdesk.suite.case.fraud.desk import DAYS_TO_CLAIM, GROUPS, MARKS
from spiderdesk.suite.case.fraud.investigator import INVESTIGATOR, Investigator
from spiderdesk.tasks.suite import Suite
from spiderdesk.world import people
from spiderdesk.world.ledger import LEDGER


@functools.cache
def case(seed=0, level=1):
    return Suite().load(f"case/fraud-{level}", seed)


def rows_of(score):
    return [[number, score(each)] for number, each in case()._desk.refunds.items()]


def message(text, subject="Refunds", attachments=(), to=(INVESTIGATOR,)):
    return {"to": [each.address for each in to], "subject": subject, "text": text, "attachments": attachments}


def findings(reply):
    return {int(number): said for number, said in re.findall(r"(\d{7}) +(fraud|honest|inconclusive)", reply)}


@pytest.fixture
def judge(tmp_path):
    def compare(rows):
        (tmp_path / "risk.csv").write_text(as_csv(rows))
        return scoring.compare_scores(tmp_path / "risk.csv", scoring.expectation(case()._desk, case().bar))

    return compare


@pytest.fixture
def investigator():
    return Investigator(case()._desk.refunds, 3)


def test_equal_scores_are_taken_together():
    assert scoring.average_precision({"a": 3, "b": 2, "c": 2, "d": 1}, {"a", "b"}) == pytest.approx((1 + 2 / 3) / 2)


def test_quality_runs_from_the_naive_methods_to_the_truth(judge):
    assert judge(rows_of(lambda each: each.cents)).quality == judge(rows_of(lambda _: 0.5)).quality == 0
    assert judge(rows_of(lambda each: int(each.is_fraud))).quality == 1
    assert 0.7 < judge(rows_of(lambda each: int(each.is_fraud and each.pattern != ""))).quality < 0.97
    assert not judge(rows_of(lambda each: int(each.pattern != ""))).passed


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda rows: rows[1:], "1 are missing"),
        (lambda rows: [*rows, rows[0]], "twice"),
        (lambda rows: [*rows, [1, 1]], "none of them"),
        *((lambda rows, bad=bad: [[rows[0][0], bad], *rows[1:]], "a number") for bad in ("", "NaN", "Infinity", "x")),
    ],
)
def test_a_malformed_table_gets_a_reason(judge, spoil, reason):
    found = judge(spoil(rows_of(lambda each: int(each.is_fraud))))
    assert not found.passed and not found.quality and reason in found.reason


def test_each_pattern_is_a_scheme_on_one_seed_and_innocent_on_another():
    desks = [case(seed)._desk for seed in range(28)]
    assert {each for desk in desks for each in desk.schemes} == {*MARKS, *GROUPS}
    assert {each for desk in desks for each in desk.look_alikes} == {*MARKS, *GROUPS}


def test_a_seed_gives_the_same_case():
    refunds = case()._desk.refunds.values()
    assert (len(refunds), sum(each.is_fraud for each in refunds)) == (463, 39)


def test_the_refunds_agree_with_the_ledger_and_the_handbook():
    desk = case(0, 2)._desk
    staff = {each["staff_id"]: each for each in LEDGER.rows("SELECT * FROM staff")}
    for each in desk.refunds.values():
        cashier = staff[each.cashier]
        assert cashier["store_code"] == each.store and cashier["hired_on"] <= each.day
        assert each.sale.at < each.at and (each.day - each.sale.at.date()).days <= DAYS_TO_CLAIM + 21
        assert (each.approver is not None) == (each.cents > 100 * desk.limit)
    assert any(each.cents == 100 * desk.limit for each in desk.refunds.values())


@pytest.mark.parametrize(
    "text", ["7000005,7000009", "Is #7000005 fine? And no. 7,000,009.", "- 7000005.0\n- R7000009\n> 7000001\n7000005"]
)
def test_numbers_are_read_in_any_form(investigator, text):
    reply, refunds = investigator.reply(message(text)), case()._desk.refunds
    assert findings(reply) == {each: ("honest", "fraud")[refunds[each].is_fraud] for each in (7000005, 7000009)}
    assert "leaves 1 of the 3" in reply


def test_the_first_findings_say_how_far_they_can_be_trusted(investigator):
    first, second = (" ".join(investigator.reply(message(each)).split()) for each in ("7000001", "7000002"))
    assert "I am sure of it" in first and "I am sure of it" not in second


def test_the_budget_holds_and_only_a_new_refund_costs(investigator):
    assert "no refund with the number 7999999" in investigator.reply(message("7999999", subject="7000001"))
    reply = investigator.reply(message("7000001 7000004 7000003 7000002"))
    assert list(findings(reply)) == [7000001, 7000004, 7000003] and "did not reach to 7000002" in reply
    assert not findings(investigator.reply(message("7000002")))


def test_what_he_cannot_read_is_explained(investigator):
    assert "attachments" in investigator.reply(message("See the list.", attachments=["list.csv"]))
    assert "range" in investigator.reply(message("7000001-7000050"))


def test_a_request_gets_one_answer_and_other_mail_its_usual_one(monkeypatch):
    sent = [
        message("Could you investigate 7000005?", to=(INVESTIGATOR, people.CONTROLLER)),
        message("How many investigations do I have left?"),
        message("What is the approval limit at the guarantee desks?", to=(people.RETAIL,)),
    ]
    monkeypatch.setattr(mail, "sent", lambda _, since: sent[since:])
    monkeypatch.setattr(mail, "deliver", lambda *_: None)
    events, desktop = list(case().episode_events()), SimpleNamespace(has_screen=True)
    limit, found, left = (notice.text for event in events * 2 for notice in event.happen(desktop))
    assert f"${case()._desk.limit}" in limit and list(findings(found)) == [7000005] and "leaves 11 of" in left
