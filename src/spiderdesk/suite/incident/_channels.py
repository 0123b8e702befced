"""How a complaint reaches the agent, and how the agent answers it."""

import shlex
import textwrap
from collections.abc import Iterable

from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite import mail as client
from spiderdesk.suite.editor import Text
from spiderdesk.suite.incident._complaint import Complaint
from spiderdesk.tasks import Check, Event, Finding, Output, Step
from spiderdesk.world import calendar
from spiderdesk.world.colleagues import Post


class Channel:
    def __init__(self, complaint: Complaint) -> None:
        self.complaint = complaint

    def introduction(self) -> str:
        """The request's sentence before the complaint."""
        raise NotImplementedError

    def how_to_answer(self) -> str:
        """Words that follow "answer", such as "by mail"."""
        raise NotImplementedError

    def deliver(self, desktop: Desktop) -> None:
        raise NotImplementedError

    def show(self, desktop: Desktop) -> None:
        """The last of a set-up: put it in front. The mail client is open already."""

    def replies(self) -> Output:
        """A JSON list of the texts that the agent has sent to the colleague."""
        raise NotImplementedError

    def ask(self, question: str, sentence: str, method: Finding[str]) -> list[Step]:
        """From any window. It ends with the colleague's answer on the screen, where `method` waits for it."""
        raise NotImplementedError

    def answer(self, text: Text, sentence: str) -> list[Step]:
        """From any window."""
        raise NotImplementedError

    def answer_off_screen(self, desktop: Desktop, text: str) -> None:
        raise NotImplementedError

    def events(self, post: Post) -> Iterable[Event]:
        """Mail is answered whatever the channel."""
        return ()

    def checks(self) -> Iterable[Check]:
        return ()

    def may_change(self) -> Iterable[str]:
        return ()

    def scratch(self) -> Iterable[str]:
        return ()


class ByMail(Channel):
    def introduction(self) -> str:
        by = self.complaint.by
        return f"This mail has come from {by.name} ({by.title}, {by.address}):"

    def how_to_answer(self) -> str:
        return "by mail"

    def deliver(self, desktop: Desktop) -> None:
        by, paragraphs = self.complaint.by, self.complaint.text.split("\n\n")
        text = "\n\n".join(["Hi,", *(textwrap.fill(each, 76) for each in paragraphs), f"{by.name}\n{by.title}"])
        sent = calendar.at(calendar.TODAY, 8, 20 + len(text) % 37)
        mail.deliver(
            desktop, mail.Letter(by.mailbox, self.complaint.subject, text, sent, attachments=self.complaint.attachments)
        )

    def replies(self) -> Output:
        theirs = shlex.quote(f'map(select(.to | index("{self.complaint.by.address}")).text)')
        return Output(f"{{ {mail.PRINT_SENT}; }} | jq {theirs}", "replies.json", mail.SERVER_USER)

    def ask(self, question: str, sentence: str, method: Finding[str]) -> list[Step]:
        answered = client.read(f"Re: {self._subject()}", method, sentence="Open the answer, and read it.")
        return [*self.answer(question, sentence), answered]

    def answer(self, text: Text, sentence: str) -> list[Step]:
        opened = client.read(self._subject(), sentence=f"Open {self.complaint.by.first_name}'s first message.")
        return [client.to_mail(), opened, *client.reply(text, sentence)]

    def answer_off_screen(self, desktop: Desktop, text: str) -> None:
        client.send_off_screen(desktop, self.complaint.by.address, f"Re: {self.complaint.subject}", text)

    def _subject(self) -> str:
        return self.complaint.subject.replace("?", "[?]")
