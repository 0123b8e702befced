"""The company's dates. Nothing depends on the real one."""

import datetime
from collections.abc import Iterator

FIRST_DAY, LAST_DAY = datetime.date(2023, 12, 1), datetime.date(2025, 12, 8)
"""The ledger's. Last night's jobs have loaded the last."""
TODAY = LAST_DAY + datetime.timedelta(1)
KEPT_SINCE = datetime.date(2025, 10, 27)
"""The first day that the landing folder, the APIs and the orchestrator still have."""
ZONE = "America/Denver"
"""That of the head office, in which an online order's day is counted."""


def days(first: datetime.date, last: datetime.date) -> Iterator[datetime.date]:
    return (first + datetime.timedelta(ahead) for ahead in range((last - first).days + 1))


def at(day: datetime.date, hour: int = 0, minute: int = 0) -> datetime.datetime:
    """A time at the head office. It follows the law's rule, since a host may have no table of time zones."""
    start, end = _first_sunday(datetime.date(day.year, 3, 8)), _first_sunday(datetime.date(day.year, 11, 1))
    is_summer = (start, 2) <= (day, hour) < (end, 2)
    zone = datetime.timezone(datetime.timedelta(hours=-6 if is_summer else -7))
    return datetime.datetime(day.year, day.month, day.day, hour, minute, tzinfo=zone)


def week_of(day: datetime.date) -> tuple[datetime.date, datetime.date]:
    """Monday and Sunday."""
    monday = day - datetime.timedelta(day.weekday())
    return monday, monday + datetime.timedelta(6)


def month_of(day: datetime.date) -> tuple[datetime.date, datetime.date]:
    first = day.replace(day=1)
    return first, (first + datetime.timedelta(31)).replace(day=1) - datetime.timedelta(1)


def spoken(day: datetime.date) -> str:
    """Such as `Monday, December 8`, with the year unless it is this one."""
    return f"{day:%A, %B} {day.day}" + f", {day.year}" * (day.year != TODAY.year)


def _first_sunday(since: datetime.date) -> datetime.date:
    return since + datetime.timedelta(6 - since.weekday())
