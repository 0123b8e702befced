from collections import Counter

import pytest

from spiderdesk.world import feeds, people
from spiderdesk.world.colleagues import STANDING, Fact, answers
from spiderdesk.world.people import ACCOUNTANT, CONTACTS, CONTROLLER, DATA_LEAD, LOGISTICS, RETAIL, TREASURER

BLUEJAY = CONTACTS["bluejay"]
OWN = Fact(ACCOUNTANT, "how I got my own figure, and what I looked at", "method source", "I added up the slips.")
CHANGE = Fact(BLUEJAY, "a change to our scales", "weight unit kilograms", "Weights have been in kilograms since May.")
REPORT = """Hi Lars,

The figure is $48,211.07. What happened: a store sent a day twice, and both files were loaded.
What I did was fix the feed and rebuild the models. Please re-run the report to see it.
Your figure was right. Does that make sense? Let me know if you have any questions.

Thanks,
Data Desk

On 12/09/2025 Lars Okafor wrote:
> Which exchange rate do we use?
"""


def given(asked, text, subject="Question", facts=(OWN, *STANDING)):
    return [fact for answer in answers(asked, subject, text, facts) for fact in answer.facts]


def test_everyone_knows_a_few_things():
    counts = Counter(fact.owner for fact in STANDING)
    assert all(4 <= counts[person] <= 6 for person in people.OFFICE)
    assert all(2 <= counts[person] <= 4 for person in CONTACTS.values())


def test_each_sender_describes_the_files_that_they_send():
    for code, person in CONTACTS.items():
        feed, said = feeds.FEEDS[code], given(person, "What is the format of your files?")[0].answer
        assert feed.path.split("/")[-1].replace("%Y", "YYYY").replace("%m", "MM").replace("%d", "DD") in said
        assert all(heading in said for heading in feed.columns) if feed.has_header else "no header" in said


def test_each_topic_that_a_miss_lists_can_be_asked_about():
    for fact in STANDING:
        assert given(fact.owner, f"Can you tell me about {fact.topic}?", facts=STANDING)[0] is fact


@pytest.mark.parametrize(
    ("asked", "text", "topic"),
    [
        (CONTROLLER, "Do refunds come off the top line?", "counts as revenue"),
        (CONTROLLER, "whats the formula for revnue", "counts as revenue"),
        (CONTROLLER, "October is closed. May I still correct it?", "month end"),
        (ACCOUNTANT, "There's no rate for Saturday. What should I use?", "weekends"),
        (ACCOUNTANT, "Is tax charged on shipping?", "sales tax"),
        (ACCOUNTANT, "Is tax charged on shipping, and is there anything else I should know?", "sales tax"),
        (ACCOUNTANT, "Is tax charged on shipping, and does that make sense?", "sales tax"),
        (TREASURER, "How long until the money hits our bank?", "when payouts"),
        (people.STORE_SYSTEMS, "Which POS does Duluth run?", "which till system"),
        (people.STORE_SYSTEMS, "Please resend the Boise file for December 3.", "sent again"),
        (LOGISTICS, "Let me know what the SLA is for Overland.", "is late"),
        (DATA_LEAD, "I'm wondering why my views vanished after a run.", "dbt"),
        (BLUEJAY, "Are the wieghts in lbs?", "units"),
        (BLUEJAY, "Yesterday's file was cut short. Could we have another?", "resending"),
    ],
)
def test_a_question_in_other_words_finds_its_fact(asked, text, topic):
    fact = given(asked, f"Hi,\n\n{text}\n\nThanks,\nData Desk")[0]
    assert (fact.owner, topic in fact.topic) == (asked, True)


@pytest.mark.parametrize(
    "text",
    [
        "How did you get your figure?",
        "Does your figure include tax?",
        "Which exchange rate did you use?",
        "Where does the $48,200 come from?",
        "Please send me your workings.",
        "I can't reproduce your total. What went into it?",
        "Does your total include tax, shipping, refunds, discounts or cancelled orders?",
        "How did you get it? Which dates? Does it include tax? Is it before refunds?",
    ],
)
def test_a_complainant_says_how_they_got_their_figure(text):
    assert given(ACCOUNTANT, text, "Re: Sales tax not adding up")[0] is OWN


def test_a_fact_of_the_task_wins_over_the_general_rule():
    assert given(BLUEJAY, "What unit is the weight in?", facts=(CHANGE, *STANDING)) == [CHANGE]


def test_three_questions_are_each_answered_by_whoever_knows():
    text = "1. How is gross margin worked out?\n2. Who may edit the budget?\n3. How do I move a Meltano bookmark?"
    first, second = answers(CONTROLLER, "Three things", text, STANDING)
    assert [fact.topic for fact in first.facts] == ["how gross margin is worked out", "the budget"]
    assert (second.by, second.text.split("\n")[0]) == (DATA_LEAD, "Priya passed your question on to me.")


def test_a_question_about_a_sender_goes_only_to_that_sender():
    assert {fact.owner for fact in given(RETAIL, "What encoding does Bergwerk use?")} == {CONTACTS["bergwerk"]}


def test_the_subject_may_hold_the_question_or_say_what_it_is_about():
    assert (
        given(CONTROLLER, "", "What is gross margin?") == given(CONTROLLER, "How is it defined?", "Gross margin") != []
    )


@pytest.mark.parametrize(
    "text",
    [
        REPORT,
        "",
        "Thanks!",
        "It is 40.\n\nWhat was changed\n- feeds.toml\n\nLet me know if the numbers still look off.",
        "A day came twice. Which is why it was high. Let me know how it goes.",
        "Fixed. Any questions?",
        "It is 1,204. If you need anything else, please let me know.",
        "Resent files now replace the day.\n-- \nWhat is revenue?",
        "I have reloaded the feed. Please note that November changed too. I need nothing from you.",
    ],
)
def test_a_mail_that_asks_nothing_gets_no_answer(text):
    assert answers(ACCOUNTANT, "Re: Can you check the sales report?", text, (OWN, *STANDING)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Where can I park?",
        "Tell me everything you know.",
        "figure method tax rate weekend rounding freight invoice currency source?",
        "figure method tax rate weekend rounding freight invoice currency source dates euro yen cent refund. Well?",
        "What is the tax? Which rate? What about weekends? How do we round? When is freight booked?",
        pytest.param("What is the tax rate? " * 100_000, id="a huge mail"),
    ],
)
def test_a_miss_or_a_trawl_gets_only_the_topics(text):
    (answer,) = answers(ACCOUNTANT, "Question", text, (OWN, *STANDING))
    assert not answer.facts
    for fact in (OWN, *STANDING):
        assert fact.answer not in answer.text
        assert (fact.topic in answer.text) == (fact.owner == ACCOUNTANT)


def test_a_list_that_is_only_background_does_not_stop_an_answer():
    text = (
        "The others are web = Website / Direct online, phone = Phone desk / Assisted, marketplace = Marketplaces / "
        "Third party, store = Stores / Retail. Which exchange rate do we use for a delivery?"
    )
    assert any("rate" in fact.topic for fact in given(TREASURER, text))
