"""How each person's letters open and close, and when they are sent."""

import datetime
import textwrap
import zlib

from spiderdesk.apps import mail
from spiderdesk.world import calendar, people
from spiderdesk.world.people import CONTACTS, Person

_WIDTH = 76
_MANNERS = {
    people.CHIEF: ("", "BW"),
    people.CONTROLLER: ("Hello,", "Regards,\n{name}\n{title}"),
    people.ACCOUNTANT: ("Good day,", "{name}\n{title}, Finance"),
    people.TREASURER: ("Hi,", "Thanks,\n{first}"),
    people.RETAIL: ("Hey team,", "{first}\n\nSent from my phone"),
    people.STORE_SYSTEMS: ("Hi all,", "{first}\nStore Systems"),
    people.ONLINE: ("Hi,", "{first}"),
    people.SHOP_ENGINEER: ("", "-d"),
    people.MARKETING: ("Hi hi,", "{first}\n{title} | Larkfell Outdoor"),
    people.MERCHANDISER: ("Hello,", "Best,\n{first}"),
    people.BUYER: ("", "{first}"),
    people.LOGISTICS: ("", "jamal"),
    people.SUPPORT: ("Hi there,", "Warmly,\n{first}"),
    people.PERSONNEL: ("Hello,", "{name}\nPeople Operations"),
    people.SYSTEMS: ("", "{name}\nIT"),
    people.DATA_LEAD: ("Hi,", "{first}"),
    people.ANALYST: ("Hey,", "K"),
    CONTACTS["tallpine"]: ("Hi Larkfell team,", "All the best,\n{card}"),
    CONTACTS["redmesa"]: ("Folks,", "{card}"),
    CONTACTS["quarry"]: ("To our trading partners:", "{card}"),
    CONTACTS["bergwerk"]: ("Dear Sir or Madam,", "Mit freundlichen Grüßen / Kind regards\n{card}"),
    CONTACTS["valdorso"]: ("Dear customer,", "Cordiali saluti,\n{card}"),
    CONTACTS["fellside"]: ("Dear all,", "Yours sincerely,\n{card}"),
    CONTACTS["laurentide"]: ("Bonjour, hello,", "Merci,\n{card}"),
    CONTACTS["kitayama"]: ("Dear Larkfell Outdoor,", "Respectfully,\n{card}"),
    CONTACTS["bluejay"]: ("Hello,", "Thank you for shipping with us,\n{card}"),
    CONTACTS["overland"]: ("Dear shipper,", "Sincerely,\n{card}"),
    CONTACTS["zipline"]: ("Hi there,", "Cheers,\n{card}"),
}


def letter(by: Person, subject: str, text: str, day: datetime.date) -> mail.Letter:
    """A read letter in the Inbox, like any other of theirs. `text` has no greeting and no signature."""
    greeting, closing = _MANNERS.get(by, ("Hello,", "{card}"))
    card = f"{by.name}\n{by.title}, {by.department}"
    signature = closing.format(name=by.name, first=by.first_name, title=by.title, card=card)
    body = "\n\n".join(filter(None, [greeting, wrapped(text), signature]))
    return mail.Letter(by.mailbox, subject, body, _time(day, subject), read=True)


def wrapped(text: str) -> str:
    """A paragraph that is indented keeps its lines."""
    return "\n\n".join(
        each if each.startswith(" ") else textwrap.fill(each, _WIDTH, break_on_hyphens=False, break_long_words=False)
        for each in text.strip("\n").split("\n\n")
    )


def scatter(text: str, span: int) -> int:
    return zlib.crc32(text.encode()) % span


def _time(day: datetime.date, subject: str) -> datetime.datetime:
    """Today's are in before the desk opens."""
    hours = 1 if day == calendar.TODAY else 7
    return calendar.at(day, 7) + datetime.timedelta(seconds=scatter(subject, hours * 3600))
