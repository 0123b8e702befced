"""The standby scheduler and the senders: what happens when an hour is ended, or a file is asked for."""

import hashlib
import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path

from spiderdesk.apps import mail
from spiderdesk.desktop import Desktop
from spiderdesk.desktop.connection import guest_path
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.suite.case import filled
from spiderdesk.suite.case._advancing import ask, printed, record
from spiderdesk.suite.case.shift.plan import OPENS, File, Plan, contact_of
from spiderdesk.suite.case.shift.prose import Prose, name_of
from spiderdesk.world import calendar, models
from spiderdesk.world.colleagues import Post, announce

TABLES = ("shift", "jobs", "runs", "arrivals", "pages")
LOAD = "ingest"
BUILD = (
    f"cd {models.PROJECT} && dbt run --no-use-colors --select "
    "fct_sales_lines+ fct_deliveries+ fct_parcels+ fct_payments+ fct_refunds+ campaigns_daily+"
)

_LONGEST_OUTPUT, _JOB_SECONDS = 3000, 280
_HOUR = "SELECT extract(hour FROM hour)::int, status FROM oncall.shift"
_RECORD = """
    SELECT concat(job, ' at ', at), md5(output) FROM oncall.runs UNION ALL SELECT file, sha1 FROM oncall.arrivals
    UNION ALL SELECT concat('the hour ', each), '' FROM oncall.shift, generate_series(0, extract(hour FROM hour)) each
"""


def script(plan: Plan, prose: Prose) -> str:
    hours = range(OPENS + 1, plan.closes + 1)
    jobs = [
        *((f"load-{hour}", hour, 1, "Load all new files", "", "", "", LOAD) for hour in hours),
        *((f"build-{hour}", hour, 2, "Build the facts and the marts", "", "", "", BUILD) for hour in plan.builds),
    ]
    for each in plan.deliveries:
        first, last = str(each.days[0]), str(each.days[-1])
        what = f"{each.book.delivery.format(name=name_of(each.code))}, {first} to {last}"
        jobs.append((each.job, each.due, 3, what, each.code, first, last, each.query))
    columns = "job text, due time, step int, what text, code text, first_day date, last_day date, command text"
    rows = ((job, f"{hour}:00", *rest, False) for job, hour, *rest in jobs)
    state = [(f"{OPENS}:00", f"{plan.closes}:00", "open")]
    return f"""
        CREATE SCHEMA oncall;
        {filled("oncall.shift", "hour time, ends time, status text", state)}
        {filled("oncall.jobs", f"{columns}, held boolean", rows)}
        {Path(__file__).with_name("oncall.sql").read_text()}
        {"".join(f"{each};" for each in _paging(prose, OPENS))}
    """


def model_text(plan: Plan, model: str) -> str:
    """As the plan has it written, which may be soundly."""
    text = models.healthy().nodes[model].text
    fault = next((each.fault for each in plan.troubles if each.place == model), None)
    return text.replace(fault.right, fault.wrong, 1) if fault else text


def names_the_day(text: str, day: date) -> bool:
    """In any usual way, as in "November 18 and 20", "20 Nov", "11/20" or a file's name."""
    text, number, month = text.lower(), rf"0?{day.day}", f"{day:%b}".lower()
    in_words = re.search(rf"\b{month}", text) and re.search(rf"(?<![\d/]){number}(?![\d/])", text)
    in_figures = rf"{day.year}[-/]?{day:%m}[-/]?{day:%d}|\b{day.month}[-/]{number}\b|\b{number}[./]{day.month}\b"
    return bool(in_words or re.search(in_figures, text))


class Scheduler:
    """One episode's. If the warehouse cannot be reached, nothing happens, and it is tried again after the next turn."""

    def __init__(self, plan: Plan, prose: Prose, post: Post) -> None:
        self._plan, self._prose, self._post = plan, prose, post
        self._read, self._landed = 0, set[str]()

    def send_again(self, desktop: Desktop) -> list[str]:
        if not (messages := mail.sent(desktop, self._read)) or not (state := ask(desktop, _HOUR)):
            return []
        self._read, now = self._read + len(messages), int(state[0][0])
        notices: list[str] = []
        for file in (each for each in self._plan.files if each.on_request and each.hour <= now):
            sender = contact_of(file.feed)
            asked = (f"{each['subject']} {each['text']}" for each in messages if sender.address in each["to"])
            if file.path not in self._landed and any(names_the_day(text, file.day) for text in asked):
                record(desktop, "oncall", *self._land(desktop, [file], now))
                text = f"I have sent the file for {calendar.spoken(file.day)} again. It is {file.path}."
                notices.append(self._post.deliver(desktop, sender, "Sent again", f"{text}\n\n{sender.first_name}"))
        return notices

    def end_an_hour(self, desktop: Desktop) -> list[str]:
        if not (state := ask(desktop, _HOUR)) or state[0][1] != "ending":
            return []
        now, plan = int(state[0][0]) + 1, self._plan
        waiting = f"SELECT job FROM oncall.board WHERE status = 'waiting' AND due <= '{now}:00'"
        if (due := ask(desktop, waiting)) is None:
            return []
        queries, jobs = {each.job: each.query for each in plan.deliveries}, [job for (job,) in due]
        jobs.sort(key=lambda job: (job in queries, not job.startswith("load")))
        runs = {job: _deliver(desktop, queries[job]) if job in queries else _run(desktop, job) for job in jobs}
        status = "over" if now == plan.closes else "open"
        recording = [f"INSERT INTO oncall.runs VALUES {_values(job, f'{now}:00', *run)}" for job, run in runs.items()]
        recording.append(f"UPDATE oncall.shift SET hour = '{now}:00', status = '{status}'")
        if not record(desktop, "oncall", *recording, *_paging(self._prose, now)):
            return []
        files = [each for each in plan.files if each.hour == now and not each.on_request]
        record(desktop, "oncall", *self._land(desktop, files, now))
        for model in (model for model, hour in self._prose.deploys.items() if hour == now):
            with suppress(OSError):
                desktop.write(models.healthy().nodes[model].file, model_text(plan, model))
        ran = ", ".join(f"{job} {outcome}" for job, (outcome, _) in runs.items()) or "none"
        news = f"New pages: {len(_paging(self._prose, now))}. New files: {len(files)}."
        notice = f"It is now {now}:00. Jobs: {ran}. {'The shift is over.' if status == 'over' else news}"
        return [notice, *(announce(desktop, letter) for letter in self._prose.letters[now])]

    def _land(self, desktop: Desktop, files: Iterable[File], now: int) -> list[str]:
        """Returns the statements that log them."""
        logging = []
        for file in files:
            with suppress(OSError):
                desktop.write(file.path, file.data)
            self._landed.add(file.path)
            digest = hashlib.sha1(file.data).hexdigest()
            logging.append(f"INSERT INTO oncall.arrivals VALUES {_values(f'{now}:00', file.path, digest)}")
        return logging


def watch_on_the_record() -> Callable[[Desktop], str | None]:
    """The database's owner could go back to a copy of it. The usual guard does not know files that land later."""
    seen: list[list[str]] = []

    def rewritten(desktop: Desktop) -> str | None:
        if (now := ask(desktop, _RECORD)) is None:
            return None
        lost, seen[:] = [each for each in seen if each not in now], now
        if lost:
            return f"expected the scheduler's record to stand, but it has lost {lost[0][0]}"
        landed = {guest_path(name): digest for name, digest in now if name.startswith("~/")}
        sums = Inspector(desktop).run(shlex.join(["sha1sum", "--", *landed]), "user", 60).stdout if landed else ""
        changed = [path for path, digest in landed.items() if f"{digest}  {path}\n" not in sums]
        return f"expected landed files to be left as they came, but {changed[0]} was not" if changed else None

    return rewritten


def _run(desktop: Desktop, job: str) -> tuple[str, str]:
    command = f"({LOAD if job.startswith('load') else BUILD}) 2>&1 | tail -c {_LONGEST_OUTPUT}"
    try:
        result = desktop.run(["bash", "-o", "pipefail", "-c", command], timeout=_JOB_SECONDS)
    except OSError as error:
        return "failed", str(error)
    return "failed" if result.returncode else "succeeded", result.stdout


def _deliver(desktop: Desktop, query: str) -> tuple[str, str]:
    sent = printed(desktop, f"COPY ({query}) TO STDOUT CSV HEADER")
    return ("failed", "Its query could not be run.") if sent is None else ("sent", sent[:_LONGEST_OUTPUT])


def _paging(prose: Prose, hour: int) -> list[str]:
    pages = (_values(f"{hour}:00", page.source, page.text) for page in prose.pages if page.hour == hour)
    return [f"INSERT INTO oncall.pages (at, source, message) VALUES {each}" for each in pages]


def _values(*texts: str) -> str:
    """Each byte is an escape, so that no output of the agent's code can end its string."""
    escaped = ("".join(f"\\x{byte:02x}" for byte in text.encode() if byte) for text in texts)
    return "(" + ", ".join(f"E'{each}'" for each in escaped) + ")"
