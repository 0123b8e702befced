from collections.abc import Iterable
from typing import Any

from spiderdesk.apps import bigquery
from spiderdesk.company import Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.bigquery._project import WITH_SQL_LAB, BigQueryTask, has_rows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.superset import sql_lab
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Solution, alternative, near_miss

PAGES = ("/", "/search", "/cart", "/checkout", "/help")


class UnnestView(BigQueryTask):
    interface, apps = "gui", WITH_SQL_LAB

    def prepare(self) -> None:
        self.page = self.random.choice(PAGES[1:])
        self.select = (
            "SELECT v.source.campaign, COUNT(DISTINCT v.visit_id) AS visits,\n"
            f"COUNT(DISTINCT IF(h.page = '{self.page}', v.visit_id, NULL)) AS reached\n"
            "FROM sales.visits v LEFT JOIN UNNEST(v.hits) AS h GROUP BY v.source.campaign"
        )
        self.sql = f"CREATE VIEW sales.campaign_reach AS\n{self.select}"

    def visits(self, company: Company) -> list[dict[str, Any]]:
        draw = company.random("visits")
        return [
            {
                "visit_id": number,
                "source": {"campaign": draw.choice(("spring", "clearance", "members")), "device": draw.choice("MD")},
                "hits": [
                    {"page": draw.choice(PAGES), "seconds": draw.randint(1, 90)} for _ in range(draw.randint(0, 6))
                ],
            }
            for number in range(1, 201)
        ]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"sales.visits": self.visits(company)}

    def request(self) -> str:
        return f"""
            Make a BigQuery view sales.campaign_reach over the table sales.visits, with a row for each campaign. Its
            columns are campaign; visits, the number of all its visits; and reached, the number of those that hit the
            page {self.page} at least once. SQL Lab is connected.
        """

    def solution(self) -> Solution:
        return {
            "Look at the visits": sql_lab.query("Type", "SELECT * FROM sales.visits LIMIT 20", "*device*"),
            "Make the view": sql_lab.query("Replace the query with", self.sql, "*no data*"),
            "Try it": sql_lab.query("Replace it with", "SELECT * FROM sales.campaign_reach", "clearance"),
        }

    def reach(self, company: Company) -> Records:
        campaigns: dict[str, list[bool]] = {}
        for visit in self.visits(company):
            reached = any(hit["page"] == self.page for hit in visit["hits"])
            campaigns.setdefault(visit["source"]["campaign"], []).append(reached)
        return [{"campaign": name, "visits": len(each), "reached": sum(each)} for name, each in campaigns.items()]

    def checks(self) -> Iterable[Check]:
        yield has_rows("Its rows are right", "sales.campaign_reach", self.reach(self.company))
        yield self.follows_the_data("sales.campaign_reach", self.reach(self.unseen))
        yield from self.kept()

    @near_miss
    def loses_the_visits_with_no_hit(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, " LEFT JOIN", ","))

    @near_miss
    def makes_a_table(self, desktop: Desktop) -> None:
        bigquery.run_sql(desktop, replaced(self.sql, "VIEW", "TABLE"))

    @alternative
    def uses_exists_and_bq(self, desktop: Desktop) -> None:
        hit = f"EXISTS(SELECT 1 FROM UNNEST(hits) h WHERE h.page = '{self.page}')"
        select = f"SELECT source.campaign, COUNT(*) visits, COUNTIF({hit}) reached FROM shop.sales.visits GROUP BY 1"
        shell(desktop, f'bq mk --view "{select}" sales.campaign_reach')
