import csv
import datetime
import itertools
from collections.abc import Iterable
from typing import Any

from spiderdesk.checks import compare_tables
from spiderdesk.company import Company, csv_file
from spiderdesk.company.names import WEB_PATHS
from spiderdesk.desktop import Desktop
from spiderdesk.suite.terminal import command, shell
from spiderdesk.tasks import Boundary, Check, Rerun, Solution, Task, alternative, near_miss

CLICKS, QUERY, SESSIONS = "~/web/clicks.csv", "~/web/sessions.sql", "~/web/sessions.csv"
RUN = "duckdb -csv < sessions.sql > sessions.csv"
CLEAN = "SELECT DISTINCT * FROM 'clicks.csv' WHERE visitor IS NOT NULL"


def traffic(company: Company, minutes: int, visitors: int = 60) -> tuple[bytes, list[dict[str, Any]]]:
    """A file of clicks, and the sessions that they were made from. Some pauses are at the limit, or just past it.

    Some clicks share their second with the visitor's previous one, but never with a session's first.
    """
    draw, limit = company.random("clicks"), minutes * 60
    clicks: list[dict[str, Any]] = []
    sessions = []
    for arrival, number in zip(
        company.web_requests(visitors, days=3), draw.sample(range(1, 900), visitors), strict=True
    ):
        visitor, time = f"C{number:04}", arrival.time
        for _ in range(draw.randint(1, 4)):
            started, paths = time, draw.choices(WEB_PATHS[:7], k=draw.randint(1, 7))
            for index, path in enumerate(paths):
                if index:
                    pause = limit if len(clicks) % 9 == 0 else draw.randint(2, limit)
                    at_once = index > 1 and path not in paths[:index] and len(clicks) % 9 == 4
                    time += datetime.timedelta(seconds=0 if at_once else pause)
                clicks.append({"visitor": visitor, "clicked_at": time, "path": path})
            session = {"visitor": visitor, "started": started, "ended": time}
            sessions.append(session | {"clicks": len(paths), "landing_page": paths[0]})
            time += datetime.timedelta(seconds=limit + (1, 20, 900, 30_000, 86_460 - limit)[len(sessions) % 5])
    # Another visitor's only click differs from this one in nothing else.
    twin = clicks[0] | {"visitor": "C0999"}
    clicks.append(twin)
    alone = {"visitor": twin["visitor"], "started": twin["clicked_at"], "ended": twin["clicked_at"]}
    sessions.append(alone | {"clicks": 1, "landing_page": twin["path"]})
    clicks += draw.sample(clicks, 25) + [each | {"visitor": None} for each in draw.sample(clicks, 20)]
    # The collector writes a click when it arrives, which may be an hour late.
    clicks.sort(key=lambda each: each["clicked_at"] + datetime.timedelta(seconds=draw.randrange(3600)))
    return csv_file(clicks), sorted(sessions, key=lambda each: (each["visitor"], each["started"]))


class WebSessions(Task):
    category, interface, apps = "transformation", "cli", ("duckdb", "terminal")
    version = 2

    def prepare(self) -> None:
        self.minutes = self.random.randint(15, 45)
        self.clicks, self.sessions = traffic(self.company, self.minutes)
        self.pause = f"clicked_at - lag(clicked_at) OVER w > INTERVAL {self.minutes} MINUTE"
        window = "WINDOW w AS (PARTITION BY visitor ORDER BY clicked_at)"
        self.query = (
            f"WITH marked AS (SELECT *, CASE WHEN {self.pause} THEN 1 ELSE 0 END AS fresh FROM ({CLEAN}) {window}),"
            f" numbered AS (SELECT *, sum(fresh) OVER w AS n FROM marked {window})"
            " SELECT visitor, min(clicked_at) AS started, max(clicked_at) AS ended, count(*) AS clicks,"
            " arg_min(path, clicked_at) AS landing_page FROM numbered GROUP BY visitor, n ORDER BY visitor, started;"
        )

    def count(self, seconds: int) -> int:
        """How many sessions the clicks make if a longer pause than this ends one."""
        rows = csv.DictReader(self.clicks.decode().splitlines())
        clicks = sorted((row["visitor"], datetime.datetime.fromisoformat(row["clicked_at"])) for row in rows)
        pairs = itertools.pairwise(click for click in clicks if click[0])
        return 1 + sum(one[0] != other[0] or (other[1] - one[1]).total_seconds() > seconds for one, other in pairs)

    def request(self) -> str:
        return f"""
            Write a DuckDB query, saved as {QUERY}, that groups the clicks in clicks.csv beside it into sessions. A
            visitor's session ends when more than {self.minutes} minutes pass before their next click. Ignore clicks
            with no visitor, and count a line that was logged twice only once.

            Give a row for each session, ordered by visitor and then by time, with the columns visitor, started and
            ended (the times of its first and last click), clicks (how many) and landing_page (its first path). Each
            week we will run `{RUN}` in that folder, on a new clicks.csv. Do so once now, and do not change clicks.csv.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.write(CLICKS, self.clicks)
        desktop.open("~/web", app="terminal")

    def solution(self) -> Solution:
        purpose = "Save a query that marks long pauses with lag, numbers sessions by a running sum, and groups them"
        return {
            "Write the query": [
                command("Look at the clicks", "head clicks.csv"),
                command(purpose, f'echo "{self.query}" > sessions.sql'),
            ],
            "Run it": [command("Run the weekly command", RUN), command("Read the first few", "head sessions.csv")],
        }

    def boundaries(self) -> Iterable[Boundary]:
        for name, error in (("a pause of exactly the limit", -1), ("a pause of one second more", 1)):
            yield Boundary(name, self.count(self.minutes * 60), self.count(self.minutes * 60 + error))
        lines = set(self.clicks.decode().splitlines())
        moments = {line.rpartition(",")[0] for line in lines if not line.startswith(",")}
        yield Boundary("two clicks in one second", sum(not line.startswith(",") for line in lines), len(moments))

    def may_change(self) -> Iterable[str]:
        return [QUERY, SESSIONS]

    def checks(self) -> Iterable[Check]:
        # More sessions than a LIMIT that was left in the query lets through.
        clicks, sessions = traffic(self.unseen, self.minutes, visitors=500)
        again = Rerun(f"cd ~/web && {RUN}", [QUERY], {CLICKS: clicks}).file(SESSIONS)
        yield Check("The sessions are right", SESSIONS, compare_tables, self.sessions, ordered=True, format="csv")
        yield Check("The query works on another week", again, compare_tables, sessions, ordered=True, format="csv")

    def save_and_run(self, desktop: Desktop, query: str) -> None:
        desktop.write(QUERY, query)
        shell(desktop, f"cd ~/web && {RUN}")

    @near_miss
    def measures_pauses_in_whole_minutes(self, desktop: Desktop) -> None:
        coarse = f"date_diff('minute', lag(clicked_at) OVER w, clicked_at) > {self.minutes}"
        self.save_and_run(desktop, self.query.replace(self.pause, coarse))

    @near_miss
    def counts_repeated_lines(self, desktop: Desktop) -> None:
        self.save_and_run(desktop, self.query.replace("DISTINCT ", ""))

    @near_miss
    def takes_clicks_in_one_second_for_a_repeat(self, desktop: Desktop) -> None:
        self.save_and_run(desktop, self.query.replace("DISTINCT *", "DISTINCT ON (visitor, clicked_at) *"))

    @near_miss
    def pastes_the_answer(self, desktop: Desktop) -> None:
        rows = ", ".join(str(tuple(map(str, each.values()))) for each in self.sessions)
        self.save_and_run(desktop, f"FROM (VALUES {rows}) answer({', '.join(self.sessions[0])});")

    @alternative
    def joins_each_click_to_its_start(self, desktop: Desktop) -> None:
        query = f"""
            CREATE TEMP TABLE c AS {CLEAN};
            WITH starts AS (
                SELECT visitor, clicked_at AS started, path AS landing_page FROM c WHERE NOT EXISTS (
                    FROM c b WHERE b.visitor = c.visitor AND b.clicked_at < c.clicked_at
                        AND b.clicked_at >= c.clicked_at - INTERVAL {self.minutes} MINUTE))
            SELECT c.visitor, started, landing_page, max(clicked_at) AS ended, count(*) AS clicks
            FROM c ASOF JOIN starts s ON c.visitor = s.visitor AND clicked_at >= started GROUP BY ALL ORDER BY 1, 2;
        """
        self.save_and_run(desktop, query)
