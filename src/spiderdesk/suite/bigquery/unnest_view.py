from collections.abc import Callable, Iterable
from typing import Any

from spiderdesk.apps import bigquery
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import WITH_SQL_LAB, BigQueryTask, has_rows, item
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import sql_lab
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Boundary, Check, Solution, alternative, near_miss

PAGES = ("/", "/search", "/cart", "/checkout", "/help")
DEVICES = ("phone", "desktop", "tablet")


class UnnestView(BigQueryTask):
    version = 2
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.page, self.group = self.random.choice(PAGES[1:]), self.random.choice(("campaign", "device"))
        self.view = f"sales.{self.group}_{self.random.choice(('reach', 'funnel', 'visits'))}"
        self.select = (
            f"SELECT v.source.{self.group}, COUNT(DISTINCT v.visit_id) AS visits,\n"
            f"COUNT(DISTINCT IF(h.page = '{self.page}', v.visit_id, NULL)) AS reached\n"
            f"FROM sales.visits v LEFT JOIN UNNEST(v.hits) AS h GROUP BY v.source.{self.group}"
        )
        self.sql = f"CREATE VIEW {self.view} AS\n{self.select}"

    def visits(self, company: Company) -> list[dict[str, Any]]:
        """One visit has no hit, one has just one of the page, and one has two.

        The last is of a group of its own, and hits only a page below that one.
        """
        draw = company.random("visits")
        paths = [[draw.choice(PAGES) for _ in range(draw.randint(0, 6))] for _ in range(196)]
        visits: list[dict[str, Any]] = [
            {
                "visit_id": number,
                "source": {"campaign": draw.choice(("spring", "clearance", "members")), "device": draw.choice(DEVICES)},
                "hits": [{"page": page, "seconds": draw.randint(1, 90)} for page in path],
            }
            for number, path in enumerate([*paths, [], [self.page], [self.page] * 2, [f"{self.page}/tips"]], 1)
        ]
        visits[-1]["source"] = {"campaign": "trial", "device": "watch"}
        return visits

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.visits": self.visits(company)}

    def request(self) -> str:
        return f"""
            Make a BigQuery view {self.view} over the table sales.visits, with a row for each {self.group}. Its columns
            are {self.group}; visits, the number of all its visits; and reached, the number of those that hit the page
            {self.page} at least once. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        purpose = "Create the view, with a LEFT JOIN to the UNNEST of the hits, and counts of distinct visits"
        shown = "clearance" if self.group == "campaign" else DEVICES[0]
        return {
            "Look at the visits": sql_lab.query(
                "Select some visits", "SELECT * FROM sales.visits LIMIT 20", "*device*"
            ),
            "Make the view": sql_lab.query(purpose, self.sql, "*no data*"),
            "Try it": sql_lab.query("Select its rows", f"SELECT * FROM {self.view}", shown),
        }

    def reach(self, company: Company, least_hits: int = 0, counted: Callable[[int], int] = bool) -> Records:
        groups: dict[str, list[int]] = {}
        for visit in (each for each in self.visits(company) if len(each["hits"]) >= least_hits):
            reached = counted(sum(hit["page"] == self.page for hit in visit["hits"]))
            groups.setdefault(visit["source"][self.group], []).append(reached)
        return [{self.group: name, "visits": len(each), "reached": sum(each)} for name, each in groups.items()]

    def boundaries(self) -> Iterable[Boundary]:
        right = self.reach(self.company)
        yield Boundary("a visit with no hit", right, self.reach(self.company, least_hits=1))
        yield Boundary(
            "a visit that hits the page once", right, self.reach(self.company, counted=lambda hits: hits > 1)
        )
        yield Boundary("a visit that hits it twice", right, self.reach(self.company, counted=int))

    def may_change(self) -> Iterable[str]:
        return [item(self.view)]

    def checks(self) -> Iterable[Check]:
        yield has_rows("Its rows are right", self.view, self.reach(self.company))
        yield self.follows_the_data(self.view, self.reach(self.unseen))

    @near_miss
    def loses_the_visits_with_no_hit(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, " LEFT JOIN", ","))

    @near_miss
    def makes_a_table(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, "VIEW", "TABLE"))

    @alternative
    def uses_exists_and_bq(self, desktop: Desktop) -> None:
        hit = f"EXISTS(SELECT 1 FROM UNNEST(hits) h WHERE h.page = '{self.page}')"
        select = (
            f"SELECT source.{self.group}, COUNT(*) visits, COUNTIF({hit}) reached FROM shop.sales.visits GROUP BY 1"
        )
        shell(desktop, f'bq mk --view "{select}" {self.view}')
