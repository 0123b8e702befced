import datetime
from collections.abc import Iterable

from spiderdesk.apps import superset
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_checks as judge
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import SupersetFault
from spiderdesk.suite.neighbours import after, hit
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, click, near_miss, press, see
from spiderdesk.world import dashboards, models
from spiderdesk.world.dashboards import boards
from spiderdesk.world.dashboards.panels import Form
from spiderdesk.world.estate import Estate

DAY = 86400
CACHED = f"""
    SELECT slice_name AS name FROM slices WHERE cache_timeout > 0 AND id <= {len(boards.PANELS)}
    UNION ALL SELECT table_name FROM tables WHERE cache_timeout > 0
"""
# An entry is a pickle, in which the time that it was made is a text of a fixed length.
BACKDATE = r"""sed -i -E "s/(dttm.{1,4})[0-9-]{10}T[0-9:]{8}/\1$1/" "$0"/*"""


class StaleCache(SupersetFault):
    """A chart keeps its result for many weeks, so it still shows what it found in the middle of the month."""

    needs_the_screen = "only the dashboard's own request finds the old result, and the chart's saved query does not"

    def draw(self) -> None:
        self.choose(
            lambda spot: spot.panel.form is Form.TILE and spot.panel.metric.measure and spot.panel.period[0].month == 11
        )
        self.last_day = datetime.date(2025, 11, self.random.choice((11, 12, 13, 17, 18, 19, 20, 23)))
        self.timeout = DAY * self.random.choice((30, 42, 60, 90))

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(),
            "I mean {spot}. I have reloaded the page.",
            "It is {spot}, and it is the same on my phone.",
            "I took it from {spot} a minute ago.",
        )

    def keep_for(self, estate: Estate, seconds: int) -> None:
        dashboards.update(estate.desktop, "slices", f"id = {boards.id_of(self.panel)}", {"cache_timeout": seconds})

    def plant(self, estate: Estate) -> None:
        """Superset is asked what the page would ask, while a policy hides the later days from it."""
        self.keep_for(estate, self.timeout)
        mart = f"marts.{self.panel.dataset.name}"
        estate.sql(f"""
            CREATE POLICY so_far ON {mart} TO {models.READERS} USING (day <= '{self.last_day}');
            ALTER TABLE {mart} ENABLE ROW LEVEL SECURITY;
        """)
        query = self.panel.chart.query | {"columns": [], "extras": {"having": "", "where": ""}, "order_desc": True}
        source, chart = {"id": self.panel.dataset.id, "type": "table"}, {"slice_id": boards.id_of(self.panel)}
        asked = {"datasource": source, "queries": [query], "form_data": chart, "result_type": "full"}
        superset.call(estate.desktop, "POST", "chart/data", asked)
        estate.sql(f"DROP POLICY so_far ON {mart}; ALTER TABLE {mart} DISABLE ROW LEVEL SECURITY;")
        made = f"{self.last_day + datetime.timedelta(1)}T15:41:07"
        estate.desktop.run(["env", "LC_ALL=C", "sh", "-c", BACKDATE, dashboards.CACHE, made], user=superset.SERVER_USER)

    def may_change(self) -> Iterable[str]:
        return [f"superset/charts/{self.panel.name}/looks"]

    def checks(self) -> Iterable[Check]:
        yield judge.drawing(self.panel, self.board, goal=False)
        yield ui.recorded("No chart or dataset keeps old results", CACHED, [])

    def fix(self, title: Finding[str]) -> Solution:
        timeout = after(Target("static", "Cache timeout"), "entry")
        return {
            "Find the cause": [pages.open_chart(title, see(name="*Cached*"))],
            "Fix the chart": [
                Step("Open the chart's menu.", click("push-button", "Menu actions trigger")),
                Step("Choose Edit chart properties.", click("menu-item", "Edit chart properties"), see("dialog")),
                Step("Unfold Configuration.", click("page-tab", "*Configuration*")),
                Step("Clear what makes it keep old results.", hit(timeout), press("ctrl+a", "delete")),
                ui.submit("Save"),
            ],
        }

    def refresh(self, estate: Estate) -> None:
        estate.desktop.run(["find", dashboards.CACHE, "-type", "f", "-delete"], user=superset.SERVER_USER)

    @near_miss
    def only_refreshes_it(self, estate: Estate) -> None:
        self.refresh(estate)

    @near_miss
    def refreshes_it_and_keeps_results_for_a_week(self, estate: Estate) -> None:
        self.refresh(estate)
        self.keep_for(estate, 7 * DAY)

    @alternative
    def makes_it_bypass_the_cache(self, estate: Estate) -> None:
        self.keep_for(estate, -1)


class StaleCacheIncident(Incident):
    fault_type = StaleCache
