"""The desk's last ten weeks of mail.

Each file of letters/ lists threads. A letter is `by` the desk, a name in people.py or a contact's code. Its text is a
Jinja template, in which each measure of figures.py gives the ledger's figure. An attachment is a query of the ledger.
"""

import datetime
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from spiderdesk.apps import mail
from spiderdesk.world import calendar, figures, people
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.office import machines, voices

_EVERYONE = f"Head office <office@{people.DOMAIN}>"


def letters() -> list[mail.Letter]:
    paths = sorted((Path(__file__).parent / "letters").glob("*.yml"))
    threads = (thread for path in paths for thread in yaml.safe_load(path.read_text(encoding="utf-8")))
    return [*(letter for thread in threads for letter in _thread(**thread)), *machines.letters()]


def files() -> dict[str, bytes]:
    """By their paths in the home folder."""
    addresses = {each.name: each.address for each in (*people.OFFICE, *people.CONTACTS.values())}
    return {letter.path: letter.as_bytes() for letter in letters()} | mail.address_book(addresses)


def _thread(subject: str, folder: str, letters: list[dict[str, Any]]) -> Iterator[mail.Letter]:
    last, quoted = None, ""
    for each in letters:
        by, day, text = each["by"], each["day"], _filled(each["text"])
        if by == "desk":
            assert last
            body = f"{voices.wrapped(text)}\n\n{mail.AGENT_NAME}"
            start = calendar.at(day, 8, voices.scatter(text, 60))
            letter = mail.Letter(mail.AGENT, subject, body, start, to=[last.sender], folder="Sent", read=True)
        else:
            letter = voices.letter(people.CONTACTS.get(by) or getattr(people, by), subject, text, day)
            letter = replace(letter, folder=folder, to=[_EVERYONE] if each.get("to_all") else letter.to)
        own = letter.text
        if last:
            soonest = last.sent + datetime.timedelta(seconds=240 + voices.scatter(text, 4000))
            letter = replace(
                letter,
                subject=f"Re: {subject}",
                text=f"{own}\n\n{quoted}",
                sent=max(letter.sent, soonest),
                in_reply_to=last.message_id,
            )
        last = replace(letter, attachments={name: LEDGER.csv(sql) for name, sql in each.get("attached", {}).items()})
        name = mail.AGENT_NAME if by == "desk" else last.sender.partition(" <")[0]
        quoted = f"On {last.sent:%m/%d/%Y} {name} wrote:\n" + textwrap.indent(own, "> ", lambda _: True)
        yield last


def _filled(text: str) -> str:
    import jinja2

    measures: Mapping[str, object] = {
        name: partial(_figure, each) for name, each in vars(figures).items() if isinstance(each, figures.Measure)
    }
    template = jinja2.Template(text, undefined=jinja2.StrictUndefined)
    return str(template.render(measures, one=LEDGER.value, manager=_manager))


def _figure(measure: figures.Measure, *days: str, **slices: str) -> str:
    """A day with no year is in this one."""
    dates = [datetime.date.fromisoformat(f"{calendar.TODAY.year}-{day}"[-10:]) for day in days]
    if not (truth := measure.of(dates[0], dates[-1], **slices).truth):
        raise ValueError(f"the ledger has no {measure.noun} for {days} and {slices}")
    return f"${truth:,}" if measure.unit == "$" else f"{truth:,} {measure.unit}".strip()


def _manager(store: str) -> str:
    return str(LEDGER.value(f"SELECT manager FROM store_managers WHERE store_code = '{store}' AND valid_to IS NULL"))
