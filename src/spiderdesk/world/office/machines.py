"""The mail that IT's and the data team's jobs send."""

import datetime
import hashlib
from collections.abc import Iterator

from spiderdesk.apps import mail
from spiderdesk.world import calendar, feeds
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.office.voices import scatter
from spiderdesk.world.people import DOMAIN

SINCE = calendar.TODAY - datetime.timedelta(weeks=10)

_DAY = datetime.timedelta(1)
_BACKUPS, _JOBS = f"Backups <backups@{DOMAIN}>", f"Platform jobs <jobs@{DOMAIN}>"
_FOOT = "This message was sent automatically. Replies are not read."


def letters() -> Iterator[mail.Letter]:
    for day in calendar.days(SINCE, calendar.LAST_DAY):
        yield _backup(day)
        # They stop before the days on which an incident may have made a load go otherwise.
        if day <= calendar.KEPT_SINCE:
            yield _load_summary(day)
        if day.weekday() == 0:
            yield _cold_storage(day)


def _backup(day: datetime.date) -> mail.Letter:
    lines, seconds = [], 0
    for database in ("shop", "warehouse"):
        name = f"{database}-{day:%Y%m%d}.dump"
        seconds += 70 + scatter(name, 90)
        lines.append(f"  {name:<26}verified  {hashlib.sha256(name.encode()).hexdigest()[:16]}")
    text = "\n".join([f"Finished in {seconds // 60} min {seconds % 60} s.", "", *lines, "", _FOOT])
    sent = calendar.at(day, 21) + datetime.timedelta(seconds=seconds)
    is_read = day < calendar.LAST_DAY - 2 * _DAY
    return mail.Letter(_BACKUPS, f"[backup] OK {day}", text, sent, folder="Archive", read=is_read)


def _load_summary(day: datetime.date) -> mail.Letter:
    loaded = day - _DAY
    sources = {"till_lines": feeds.TILL_LINES, "deliveries": "deliveries", "parcels": feeds.PARCELS}
    lines = []
    for table, source in (sources | {"ad_spend": "ad_spend"}).items():
        counts = LEDGER.rows(f"SELECT day, count(*) AS n FROM {source} WHERE day >= '{SINCE - _DAY}' GROUP BY day")
        lines.append(f"  {table:<12}{sum(row['n'] for row in counts if row['day'] == loaded):>6} rows")
    text = "\n".join([f"Loaded into raw_feeds for {loaded}:", "", *lines, "", _FOOT])
    sent = calendar.at(day, 4, 1) + datetime.timedelta(seconds=scatter(text, 300))
    return mail.Letter(_JOBS, f"[ingest] Summary for {loaded}", text, sent, folder="Archive", read=True)


def _cold_storage(day: datetime.date) -> mail.Letter:
    oldest = day - (calendar.LAST_DAY - calendar.KEPT_SINCE)
    text = f"Files dated before {oldest} were moved from the landing folder to cold\nstorage.\n\n{_FOOT}"
    return mail.Letter(
        _BACKUPS, f"[retention] landing, {day}", text, calendar.at(day, 5, 30), folder="Archive", read=True
    )
