"""The people who read what the agent mails."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.tasks import Notice
from spiderdesk.world import calendar, people
from spiderdesk.world.colleagues.answering import Answer, answers
from spiderdesk.world.colleagues.fact import Fact

MOST_ANSWERS = 200
"""In one episode. After that, nobody answers."""

_MORNING = calendar.at(calendar.TODAY, 9)
_MOST_RECIPIENTS, _MOST_RECORDED = 3, 12_000


class Post:
    """One episode's. Its `answer` is an event that repeats."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.facts = facts
        self.sets_aside: Callable[[Mapping[str, Any]], bool] = lambda _: False
        """Whether a sent message is left to an event of the task's own, so that it gets no second answer."""
        known = (*people.OFFICE, *people.CONTACTS.values(), *(fact.owner for fact in facts))
        self._people = {person.address: person for person in known}
        self._read = self._delivered = 0
        self._done: set[Fact] = set()

    def answer(self, desktop: Desktop) -> list[str]:
        notices: list[str] = []
        for message in mail.sent(desktop, self._read):
            self._read += 1
            if self.sets_aside(message):
                continue
            subject = " ".join(message["subject"].split())[:120]
            asked = [self._people[each] for each in dict.fromkeys(message["to"]) if each in self._people]
            given = [
                each
                for person in asked[:_MOST_RECIPIENTS]
                for each in answers(person, subject, message["text"], self.facts)
            ]
            for each in {each.text: each for each in given}.values() if self._delivered < MOST_ANSWERS else ():
                self.do(desktop, each)
                attachments = {name: data for fact in each.facts for name, data in fact.attachments.items()}
                title = subject if subject.lower().startswith("re:") else f"Re: {subject}"
                notice = self.deliver(desktop, each.by, title, f"{each.text}\n\n{each.by.first_name}", attachments)
                notices.append(Notice(notice, notice.text, message["text"][:_MOST_RECORDED]))
        return notices

    def do(self, desktop: Desktop, answer: Answer) -> None:
        for fact in answer.facts:
            if fact.deed and fact not in self._done:
                self._done.add(fact)
                fact.deed(desktop)

    def deliver(
        self, desktop: Desktop, by: people.Person, subject: str, text: str, attachments: dict[str, bytes] | None = None
    ) -> Notice:
        """A new letter, a minute after the last. Returns its notice."""
        self._delivered += 1
        sent = _MORNING + datetime.timedelta(minutes=self._delivered)
        return announce(desktop, mail.Letter(by.mailbox, subject, text, sent, attachments=attachments or {}))


def announce(desktop: Desktop, letter: mail.Letter) -> Notice:
    """Deliver a letter in mid-episode. Returns its notice."""
    mail.deliver(desktop, letter)
    sender, place = letter.sender.partition(" <")[0], f" (~/{letter.path})" * (not desktop.has_screen)
    return Notice(f"New mail from {sender}: {letter.subject}{place}", letter.text)
