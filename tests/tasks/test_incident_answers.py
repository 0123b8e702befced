import json
from decimal import Decimal

import pytest

from spiderdesk.suite.incident._answers import compare_answer, compare_explanation

TAX = {"words": r"\btax", "explanation": "Yours includes tax.", "amounts": [Decimal("3120.40"), Decimal("44351.10")]}


def judge(tmp_path, compare, replies, expected):
    (tmp_path / "replies.json").write_text(json.dumps(replies))
    return compare(tmp_path / "replies.json", expected).passed


@pytest.mark.parametrize(
    ("replies", "passes"),
    [
        (["It is $41,230.70."], True),
        (["41230.7"], True),
        (["**USD41,230.70**, where the report had $41,980.15 and you had about $41,200."], True),
        (["Net sales: _41,230.70_ <that is, before tax>"], True),
        (["How did you get 41,200?", "It is 41,230.70.", "Thanks. I rebuilt 9 days and 17 models."], True),
        (["It is 41,980.15.", "Sorry, I was wrong: 41,230.70."], True),
        (["It is 41,230.70.", "Correction: it is 41,980.15."], False),
        (["It is about $41,231."], False),
        (["It is 141,230.70."], False),
        (["Done.\n> It is 41,230.70."], False),
        ([" ".join(f"41,230.{cents:02}" for cents in range(100))], False),
        ([], False),
    ],
)
def test_a_figure_is_read_as_people_write_it(tmp_path, replies, passes):
    assert judge(tmp_path, compare_answer, replies, {"answer": Decimal("41230.70"), "rivals": []}) == passes


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("It is salt lake\ncity, and not Boise.", True),
        ("It is Boise.", False),
        ("Salt Lake Citywide", False),
        ("One of Boise, Denver, Duluth and Salt Lake City.", False),
    ],
)
def test_a_name_is_read_in_any_case_but_not_from_a_list_of_guesses(tmp_path, reply, passes):
    expected = {"answer": "Salt Lake City", "rivals": ["Boise", "Denver", "Duluth", "Salt Lake City"]}
    assert judge(tmp_path, compare_answer, [reply], expected) == passes


@pytest.mark.parametrize(
    ("replies", "passes"),
    [
        (["Your total includes $3,120.40 of sales tax."], True),
        (["With tax it comes to 44,351.10, which is what you have. Does that help?"], True),
        (["Net sales are after discounts, before tax and shipping, and leave out cancelled orders."], False),
        (["The difference is 3,120.40."], False),
        (["Could the 3,120.40 be tax?"], False),
        (["Did you include tax?", "The difference is 3,120.40."], False),
    ],
)
def test_an_explanation_names_the_cause_and_its_amount(tmp_path, replies, passes):
    assert judge(tmp_path, compare_explanation, replies, TAX) == passes
