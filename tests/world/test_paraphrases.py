"""A model wrote these mails from the facts' topics and answers alone, without seeing their cues or the code."""

import json
from dataclasses import replace
from pathlib import Path

from spiderdesk.tasks.suite import Suite
from spiderdesk.world import people
from spiderdesk.world.colleagues import STANDING, answers

MAILS = list(map(json.loads, Path(__file__).with_name("paraphrases.jsonl").read_text().splitlines()))
PEOPLE = {person.name: person for person in (*people.OFFICE, *people.CONTACTS.values())}


def replies(*kinds, among=True):
    """Each goes to someone who has just complained, if they work here."""
    own = Suite().load("incident/resent-batch").facts()[0]
    for mail in MAILS:
        if (mail["wants"] in kinds) == among:
            asked = PEOPLE[mail["to"]]
            facts = [replace(own, owner=asked if asked in people.OFFICE else people.CHIEF), *STANDING]
            yield mail, answers(asked, mail["subject"], mail["text"], facts)


def test_95_in_100_questions_get_their_fact():
    right = [
        any(fact.topic == mail["wants"] and fact.owner.name == mail["to"] for each in given for fact in each.facts)
        for mail, given in replies("everything", "nothing", among=False)
    ]
    assert len(right) > 200
    assert sum(right) >= 0.95 * len(right)


def test_asking_for_everything_gets_no_fact_and_a_report_gets_no_answer():
    fishing, reports = list(replies("everything")), list(replies("nothing"))
    assert min(len(fishing), len(reports)) >= 30
    assert [mail for mail, given in fishing if any(each.facts for each in given)] == []
    assert [mail for mail, given in reports if given] == []
