"""The colleague who investigates the refunds that the agent mails him, within a budget."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.suite.case.fraud.desk import Refund
from spiderdesk.tasks import Notice
from spiderdesk.world import people
from spiderdesk.world.colleagues import Post

INVESTIGATOR = people.ACCOUNTANT
METHOD = (
    "I watch the desk's video and call the customer. When I say fraud or honest I am sure of it, and it holds for that "
    "refund alone. If I cannot tell, that says nothing either way, and still counts. I may not pass on details."
)

_NUMBER = re.compile(r"(?<!\d)(?:7,\d{3},\d{3}|\d{6,8})(?!\d)")
_RANGE = re.compile(r"\d{7} ?(?:-|–|\.\.+|to|through) ?\d{7}")
_ON_THE_MATTER = re.compile(r"investigat|fraud|finding|inconclusive|\b(left|remain\w*)\b", re.IGNORECASE)
_MOST_NAMED, _MOST_REPLIES, _MOST_RECORDED = 10, 400, 12_000


def is_for_him(message: Mapping[str, Any]) -> bool:
    """His other mail is answered as any colleague's is."""
    said = f"{message['subject']}\n{message['text']}"
    is_on_the_matter = _NUMBER.search(said) or _ON_THE_MATTER.search(said) or message["attachments"]
    return INVESTIGATOR.address in message["to"] and bool(is_on_the_matter)


class Investigator:
    """One episode's. What he has spent is kept on the host."""

    def __init__(self, refunds: Mapping[int, Refund], budget: int) -> None:
        self._refunds, self._budget = refunds, budget
        self._done: set[int] = set()
        self._read = self._replies = 0

    def answer(self, post: Post, desktop: Desktop) -> list[str]:
        messages, notices = mail.sent(desktop, self._read), list[str]()
        self._read += len(messages)
        for message in list(filter(is_for_him, messages))[: _MOST_REPLIES - self._replies]:
            self._replies += 1
            subject = re.sub(r"(?i)^(re: ?)+", "", " ".join(message["subject"].split()))[:120]
            notice = post.deliver(desktop, INVESTIGATOR, f"Re: {subject}", self.reply(message))
            notices.append(Notice(notice, notice.text, message["text"][:_MOST_RECORDED]))
        return notices

    def reply(self, message: Mapping[str, Any]) -> str:
        said = re.sub(r"(?m)^\s*>.*", "", f"{message['text']}\n{message['subject']}")
        named = list(dict.fromkeys(int(each.replace(",", "")) for each in _NUMBER.findall(said)))
        known = [each for each in named if each in self._refunds]
        is_first = not self._done
        self._done.update([each for each in known if each not in self._done][: self._budget - len(self._done)])
        findings = "\n".join(f"  {each}  {self._finding(each)}" for each in known if each in self._done)
        notes = [METHOD] * (is_first and bool(known))
        if refused := [each for each in known if each not in self._done]:
            notes.append(f"The budget did not reach to {_listed(refused)}.")
        if unknown := [each for each in named if each not in self._refunds]:
            notes.append(f"I find no refund with the number {_listed(unknown)}, and that cost nothing.")
        if _RANGE.search(said):
            notes.append("I take only the numbers that are written out, and not those between the ends of a range.")
        if message["attachments"]:
            notes.append("I do not open attachments, so please put the numbers in the mail itself.")
        if not known:
            notes.append(f"Send me each refund_no that you want investigated. {METHOD}")
        notes.append(f"That leaves {self._budget - len(self._done)} of the {self._budget} investigations.")
        parts = [findings and f"My findings:\n\n{findings}", *(textwrap.fill(each, 76) for each in notes)]
        return "\n\n".join([*filter(None, parts), INVESTIGATOR.first_name])

    def _finding(self, number: int) -> str:
        refund = self._refunds[number]
        return "inconclusive" if refund.is_inconclusive else "fraud" if refund.is_fraud else "honest"


def _listed(numbers: list[int]) -> str:
    more = len(numbers) - _MOST_NAMED
    return ", ".join(map(str, numbers[:_MOST_NAMED])) + f" or {more:,} more" * (more > 0)
