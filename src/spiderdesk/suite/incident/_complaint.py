"""What a colleague writes, what they are to be told, and where they have gone wrong if the mistake is theirs."""

import datetime
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from spiderdesk.world import calendar
from spiderdesk.world.figures import Figure
from spiderdesk.world.people import Person

Amount = Decimal | int


@dataclass(frozen=True)
class Reason:
    """What accounts for the difference that a mistaken colleague saw."""

    words: str
    """A pattern for what any explanation would mention. Be generous."""
    explanation: str
    """A sentence that gives it, for the reference's reply."""
    amounts: Sequence[Amount] = ()
    """If it is an amount: how much, and any other figure that shows as well that it was worked out."""
    query: str = ""
    """SQL for the first of those, in the warehouse."""


@dataclass(frozen=True)
class Complaint:
    by: Person
    subject: str
    text: str
    """It names no cause, asks one question, and reads the same whether or not it is mistaken."""
    answer: Amount | str
    method: str
    """What they say when they are asked how they got their own figure, or what exactly they did."""
    query: str = ""
    """SQL that gives the answer as the warehouse shows it. It must give another while the fault is there."""
    reason: Reason | None = None
    rivals: Sequence[str] = ()
    """For an answer that is a name: the others that it could have been."""
    attachments: Mapping[str, bytes] = field(default_factory=dict)


_SUBJECTS = (
    *("{Noun} not adding up", "Question about {place}", "Can you check {place}?", "{Noun}: which figure is right?"),
    *("Something off in {place}", "{Noun} query", "Doesn't match my numbers", "Before I send this on"),
)
_OPENINGS = (
    "I was looking at {figure} in {place}, and I can't get it to agree with {source}, which I make {rough}.",
    "{Place} doesn't look right to me for {figure}. Going by {source} it should be {rough}.",
    "I have {figure} at {rough}, from {source}. {Place} says something else.",
    "Could you look into {figure}? I get {rough} from {source}, and that is not what {place} shows.",
    "I don't trust what {place} gives for {figure}. My own total, from {source}, is {rough}.",
    "We have two different numbers for {figure}: the one in {place}, and {rough} according to {source}.",
)
_OCCASIONS = (
    *("", "", "It is going into this afternoon's trading meeting.", "I have been asked to explain it by tomorrow."),
    *("I'd like it settled before the month is closed.", "It may be me, but I have added it up twice."),
    "I only noticed because someone quoted it in a call.",
)
_QUESTIONS = (
    *("What is the right figure{exactly}?", "Please let me have the true figure{exactly}."),
    *("Can you tell me what it really is{exactly}?", "I need the correct number{exactly}, please."),
)
_SOUND_METHODS = (
    "I went through {source} for exactly those dates, by the handbook's definition, and rounded the total.",
    "It is from {source}, for the same dates, and on the same basis as the handbook. I rounded it.",
    "I added it up from {source}. I checked the dates and the definition against the handbook. It is rounded.",
)
_LEAST_GAP, _LIKELY_GAP = Decimal("0.015"), Decimal("0.6")


def about(
    figure: Figure, draw: random.Random, mistaken: bool, *, place: str = "", remark: str = "", by: Person | None = None
) -> Complaint:
    """That a figure does not match the colleague's own, which they give roughly.

    `place` is where they saw it, such as "the Sales dashboard". `remark` is a sentence about what else they saw.
    """
    measure, truth = figure.measure, figure.truth
    place, source = place or f"the {measure.mart.report} report", draw.choice(measure.mart.sources)
    theirs, method, reason = truth, draw.choice(_SOUND_METHODS).format(source=source), None
    if mistaken:
        gaps = [(abs(Decimal(slip[0]) / truth - 1), slip) for slip in _slips(figure) if slip[0]]
        shown = [(gap, slip) for gap, slip in gaps if gap > _LEAST_GAP]
        theirs, method, reason = draw.choice(
            [slip for gap, slip in shown if gap <= max(_LIKELY_GAP, min(each for each, _ in shown))]
        )
    words = {"noun": measure.noun.removeprefix("the "), "place": place, "source": source, "figure": str(figure)}
    words |= {name.capitalize(): text[0].upper() + text[1:] for name, text in words.items()}
    words |= {"rough": _roughly(theirs, measure.unit, draw), "exactly": _precision(measure.unit)}
    opening, occasion, question = (draw.choice(each).format(**words) for each in (_OPENINGS, _OCCASIONS, _QUESTIONS))
    text = " ".join(filter(None, [opening, remark, occasion])) + f"\n\n{question}"
    by = by or draw.choice(measure.mart.readers)
    return Complaint(by, draw.choice(_SUBJECTS).format(**words), text, truth, method, figure.query, reason)


def with_an_occasion(opening: str, draw: random.Random) -> str:
    """For a complaint of one's own wording: perhaps with a sentence on why it matters now."""
    return f"{opening} {draw.choice(_OCCASIONS)}".strip()


def _slips(figure: Figure) -> Iterator[tuple[Amount, str, Reason]]:
    """Each figure that a colleague could have got instead, with what they would say of it."""

    def off_by(part: Figure, sign: int, method: str, words: str, explanation: str) -> tuple[Amount, str, Reason]:
        theirs = figure.truth + sign * part.truth
        return theirs, f"{method}.", Reason(words, f"Your figure {explanation}.", [part.truth, theirs], part.query)

    for slip in figure.measure.slips:
        yield off_by(figure.in_column(slip.column), slip.sign, slip.method, slip.words, slip.explanation)
    for first, last, odd, sign in _other_periods(figure):
        method = f"I have just looked, and my export runs from {first:%m/%d/%Y} to {last:%m/%d/%Y}, both included"
        words = rf"\b(days?|weeks?|dates?|period|range|window|{odd.first:%A}|{odd.first:%b}\w*)\b|\d\d[-/]\d\d"
        yield off_by(odd, sign, method, words, f"{'also takes in' if sign > 0 else 'leaves out'} {odd}")
    for part, name in figure.parts():
        method = f"I had a filter on, now that I look. Everything is ticked but “{name}”"
        yield off_by(part, -1, method, rf"{name.split()[0]}|filter", f"leaves out {part}")


def _other_periods(figure: Figure) -> Iterator[tuple[datetime.date, datetime.date, Figure, int]]:
    """Each that is a day or a week longer or shorter, with the part by which it differs, and that part's sign."""
    first, last, day = figure.first, figure.last, datetime.timedelta(1)
    for span in (day, 7 * day):
        yield first - span, last, replace(figure, first=first - span, last=first - day), 1
        if last + span <= calendar.LAST_DAY:
            yield first, last + span, replace(figure, first=last + day, last=last + span), 1
        if first + span <= last:
            yield first + span, last, replace(figure, last=first + span - day), -1
            yield first, last - span, replace(figure, first=last - span + day), -1


def _roughly(amount: Amount, unit: str, draw: random.Random) -> str:
    """To three digits, and never so many that it is the answer."""
    digits = len(str(abs(int(amount))))
    places = min(3 - digits, 0 if unit else -1)
    near = int(round(float(amount), places))
    rounded = f"{near + 10**-places * (near == amount):,}"
    stated = f"${rounded}" if unit == "$" else f"{rounded} {unit}".strip()
    return f"{draw.choice(('about', 'roughly', 'around', 'close to'))} {stated}"


def _precision(unit: str) -> str:
    return {"$": ", to the cent", "": ", exactly"}.get(unit, f", in {unit} to two decimals")
