"""What only the mail tells: crowds in a store's town, and days on which its counter is shut."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from spiderdesk.apps import mail
from spiderdesk.world import calendar, people
from spiderdesk.world.office import voices

CROWDS = {
    "race": ("Half Marathon", "50K", "Relay", "Trail Run"),
    "festival": ("Festival", "Fair", "Carnival", "Jamboree"),
    "convention": ("Expo", "Conference", "Trade Show", "Symposium"),
}
CLOSURE = "closure"

_ELSEWHERE = ("Bend", "Moab", "Bozeman", "Spokane", "Durango", "Taos", "Marquette", "Tucson")
_NAMES = """Juniper Ironwood Lantern Riverside Founders Granite Timberline Foothills Larkspur Cottonwood Northstar
    Pioneer Kestrel Highline Millrace Bristlecone Lakeshore Copper Aspen Wolverine Skyline Tamarack Heron""".split()
_COMING = (
    "The {name} is in {town} on {day}.",
    "{town} has the {name} on {day}, a few blocks from the middle of town.",
    "I hear from {town} that the {name} has its permit for {day}.",
    "One for the calendar: {day}, the {name}, in {town}.",
    "A flyer has come for the {name}, which {town} is hosting on {day}.",
    "On {day} they are holding the {name} in {town}.",
)
_SIZE = (
    "The organizers expect {size} people.",
    "They are planning for about {size}.",
    "Some {size} have signed up.",
    "The city puts the crowd at {size}.",
    "Reckon on {size} visitors.",
)
_JOBS = ("New flooring", "Rewiring", "Shelving refit", "Roof repair", "Painting", "Sprinkler work", "New lighting")
_WORKS = (
    "The contractors have {town} down for {day} through {last}.",
    "Work at {town} starts on {day}, and its last day is {last}.",
    "From {day} through {last} there will be a crew in the Pantry's corner at {town}.",
    "The landlord in {town} has given us {day} through {last} for this.",
)
_SHUT = (
    "The Pantry counter is shut on those days, though the store trades as usual.",
    "The store stays open, but nothing can be sold from the Pantry until they are out.",
    "We have to rope the Pantry off throughout. The rest of the floor is not affected.",
)
_OPEN = (
    "They work at night, so the Pantry need not be shut.",
    "The Pantry moves across the aisle meanwhile, and sells as usual.",
    "We had meant to rope the Pantry off, but they can work around it.",
)
_CALLED_OFF = ("This is called off.", "Please take this off the calendar. It is canceled.", "It is not going ahead.")
_MOVED = ("This has moved to {when}.", "They could not keep the slot, so it is now {when}.", "Put back to {when}.")
_RESIZED = ("The latest count is {size} people.", "They now tell me {size}, so go by that.")
_ASIDES = (
    *("Parking will be tight.", "No need to reply.", "I have told the people who need to know there."),
    *("Shout if you want the contact.", "It came up on this week's call.", "Sorry if you have had this twice."),
    *("I will write again if anything changes.", "Passing it on in case it shows in your numbers.", "", "", ""),
)


@dataclass
class Notice:
    """As it finally stands. Its size is a number of people or of days, and 0 if nothing comes of it."""

    kind: str
    town: str
    day: date
    size: int
    letters: list[mail.Letter] = field(default_factory=list)


def drawn(
    draw: random.Random, towns: Sequence[str], mondays: Sequence[date], closures: bool, known_by: date
) -> list[Notice]:
    """No letter is later than `known_by`. The coming weeks always have a crowd, and a closure if there are any."""
    coming = [each for each in mondays if each > calendar.TODAY][:-1]
    kinds = [*CROWDS, CLOSURE]
    sure = [(kind, draw.choice(towns), draw.choice(coming), True) for kind in kinds]
    sure += [(kind, draw.choice(towns), draw.choice(mondays[8:90]), True) for kind in kinds * 2]
    others = [
        (draw.choice(kinds), town, monday, False)
        for town in towns
        for monday in mondays[8:]
        if draw.random() < (0.2 if monday in coming else 0.1)
    ]
    return [_notice(draw, *each, closures, known_by) for each in sure + others]


def _notice(
    draw: random.Random, kind: str, town: str, monday: date, is_sure: bool, closures: bool, known_by: date
) -> Notice:
    written = min(monday - timedelta(draw.randint(22, 45)), known_by - timedelta(draw.randint(6, 20)))
    if kind == CLOSURE:
        day, days = monday + timedelta(draw.randrange(7)), draw.randint(2, 6)
        is_shut = closures and (is_sure or draw.random() < 0.7)
        notice = Notice(kind, town, day, days * is_shut)
        by, subject = draw.choice((people.RETAIL, people.STORE_SYSTEMS)), f"{draw.choice(_JOBS)} at {town}"
        said = [draw.choice(_WORKS), draw.choice(_SHUT if is_shut else _OPEN)]
        name = ""
    else:
        town = town if is_sure or draw.random() < 0.85 else draw.choice(_ELSEWHERE)
        notice, days = Notice(kind, town, monday + timedelta(draw.randint(3, 6)), _crowd(draw)), 1
        name = f"{draw.choice(_NAMES)} {draw.choice(CROWDS[kind])}"
        by = draw.choice((people.RETAIL, people.MARKETING))
        subject = draw.choice((name, f"{name}, {town}", f"Heads up: {name}", f"Coming up in {town}"))
        said = [draw.choice(_COMING), draw.choice(_SIZE)]

    def write(title: str, sentences: list[str], day: date) -> None:
        first, last = spoken(draw, notice.day), spoken(draw, notice.day + timedelta(days - 1))
        text = " ".join([*sentences, draw.choice(_ASIDES)]).format(
            name=name,
            town=town,
            day=first,
            last=last,
            size=f"{notice.size:,}",
            when=f"{first} through {last}" if kind == CLOSURE else first,
        )
        letter = voices.letter(by, title, text, day - timedelta(max(0, day.weekday() - 4)))
        folder = "Archive" if day < calendar.TODAY - timedelta(180) else "Inbox"
        earlier = notice.letters[0].message_id if notice.letters else ""
        notice.letters.append(replace(letter, folder=folder, in_reply_to=earlier))

    write(subject, said, written)
    change = 1 if is_sure else draw.random()
    if change < 0.1:
        notice.size, said = 0, [draw.choice(_CALLED_OFF)]
    elif change < 0.22:
        notice.day, said = notice.day + timedelta(7 * draw.randint(1, 2)), [draw.choice(_MOVED)]
    elif change < 0.3 and kind != CLOSURE:
        notice.size, said = _crowd(draw), [draw.choice(_RESIZED)]
    else:
        return notice
    write(f"Re: {subject}", said, min(written + timedelta(draw.randint(4, 12)), known_by - timedelta(1)))
    return notice


def _crowd(draw: random.Random) -> int:
    return 100 * round(8 * 12 ** draw.random())


def spoken(draw: random.Random, day: date) -> str:
    return draw.choice((f"{day:%A, %B} {day.day}", f"{day:%B} {day.day}", f"{day:%a %b} {day.day}"))
