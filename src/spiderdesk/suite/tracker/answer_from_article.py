import re
from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.company import REGIONS
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import page_text
from spiderdesk.suite.tracker._codes import compare_code
from spiderdesk.suite.tracker._desk import Desk, change, message
from spiderdesk.suite.tracker._project import TrackerTask, replies
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, near_miss

CODE = "[A-Z]{2}-[0-9]{5}"
TOPICS = ("label printer", "card reader", "stock scanner")


class AnswerFromArticle(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 10)
        self.topic, self.site = self.random.choice(TOPICS), self.random.choice(REGIONS)
        numbers = iter(self.random.sample(range(10_000, 99_999), 2 * len(TOPICS) * len(REGIONS)))
        self.codes = {}
        for topic in TOPICS:
            for kind, notice in (("Unlocking", "Withdrawn: these codes no longer work."), ("Resetting", "In force.")):
                codes = self.codes[topic, kind] = {site: f"{topic[:2].upper()}-{next(numbers)}" for site in REGIONS}
                lines = [f"Site {site}: {code}" for site, code in codes.items()]
                self.desk.articles[f"{kind} the {topic}"] = "\n".join([notice, "Type the site's code.", *lines])
        self.ticket = self.desk.add(
            subject=f"Locked out of the {self.topic}",
            text=f"Our {self.topic} asks for a code after three wrong tries. Which is it?",
            queue="Hardware",
            status="open",
            owner=tracker.AGENT,
            fields={"Site": self.site},
        )
        self.desk.shuffle()
        self.code = self.codes[self.topic, "Resetting"][self.site]

    def request(self) -> str:
        return f"""
            The requestor of ticket {self.ticket.id} in Request Tracker needs a code, which is in our articles. Send
            them a reply with the one code that works at the ticket's site, and no other, then resolve the ticket.
        """

    def solution(self) -> Solution:
        site = ui.beside("Site:")

        def read(seen: Observation) -> str | None:
            match = re.search(rf"In force.*Site {site.value}: ({CODE})", page_text(seen), re.DOTALL)
            return match[1] if match else None

        code = Finding("the site's code", read)
        return {
            "Read the ticket": [ui.open_ticket(self.ticket.id), Step("Read its subject and its site.", site)],
            "Find the answer": [
                ui.link("Articles", "Articles"),
                ui.link(
                    f"Resetting the {self.topic}", "Article #*", "Open the article on that device that is in force."
                ),
                Step("Read the site's code.", code),
            ],
            "Reply": [
                ui.link("Home", "RT at a glance"),
                ui.open_ticket(self.ticket.id),
                *ui.resolve(lambda: f"The code is {code.value}.", "Type a message with that code."),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        desk.ticket(self.ticket.id).status = "resolved"

    def checks(self) -> Iterable[Check]:
        others = [code for codes in self.codes.values() for code in codes.values() if code != self.code]
        expected = {"code": self.code, "others": others}
        yield Check("The requestor was sent that code alone", replies(self.ticket), compare_code, expected)
        yield from super().checks()

    def may_change(self) -> Iterable[str]:
        return [*super().may_change(), f"tracker/tickets/{self.ticket.id}/messages/replies"]

    def answer(self, desktop: Desktop, *messages: tuple[str, str]) -> None:
        sent = [message(self.ticket, kind, text) for kind, text in messages]
        tracker.apply(desktop, [*sent, change(self.ticket, "SetStatus", "resolved")])

    @near_miss
    def answers_in_a_private_comment(self, desktop: Desktop) -> None:
        self.answer(desktop, ("Comment", self.code))

    @near_miss
    def sends_the_withdrawn_code(self, desktop: Desktop) -> None:
        self.answer(desktop, ("Correspond", self.codes[self.topic, "Unlocking"][self.site]))

    @near_miss
    def pastes_the_whole_article(self, desktop: Desktop) -> None:
        self.answer(desktop, ("Correspond", self.desk.articles[f"Resetting the {self.topic}"]))

    @near_miss
    def types_the_last_digit_twice(self, desktop: Desktop) -> None:
        self.answer(desktop, ("Correspond", f"Hello, the code is {self.code}{self.code[-1]}. Regards"))

    @alternative
    def notes_the_old_code_in_private_and_links_an_article(self, desktop: Desktop) -> None:
        old = self.codes[self.topic, "Unlocking"][self.site]
        self.answer(desktop, ("Comment", f"{old} is withdrawn."), ("Correspond", f"Hello,\n\nplease try {self.code}"))
        link = {"Type": "RefersTo", "Target": "a:1"}
        tracker.apply(desktop, [tracker.Call("Ticket", self.ticket.id, "AddLink", link, tracker.AGENT)])
