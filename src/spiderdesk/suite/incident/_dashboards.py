"""What the faults in the company's Superset share: where a chart lies, what it shows, and how it is saved."""

import datetime
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from spiderdesk.apps import superset
from spiderdesk.apps.superset.charts import Chart
from spiderdesk.desktop import Desktop
from spiderdesk.suite.incident import _dashboard_checks as judge
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._complaint import Complaint, about
from spiderdesk.suite.incident._fault import Fault
from spiderdesk.tasks import Check, Finding, Solution
from spiderdesk.world import calendar, dashboards
from spiderdesk.world.dashboards import Dashboards, boards
from spiderdesk.world.dashboards.datasets import Dataset
from spiderdesk.world.dashboards.panels import Form, Panel
from spiderdesk.world.estate import Estate
from spiderdesk.world.figures import Figure
from spiderdesk.world.ledger import LEDGER, constants
from spiderdesk.world.people import Person

_STORE_CODES = {store.name: store.store_code for store in constants.STORES}


@dataclass(frozen=True)
class Spot:
    """Where a chart lies, as a colleague would say it."""

    board: boards.Board
    tab: str
    row: str
    side: str
    panel: Panel

    def __str__(self) -> str:
        thing = "number" if self.panel.form is Form.TILE else "chart"
        return f"the {thing} at the {self.row} {self.side}" + f" of the {self.tab} tab" * bool(self.tab)

    @property
    def by_title(self) -> str:
        """For one who can be understood without the screen."""
        return f"“{self.panel.name}”" + f" on the {self.tab} tab" * bool(self.tab)


SPOTS = [
    Spot(board, tab, row, side, panel)
    for board in boards.PUBLISHED
    for tab, rows in board.tabs.items()
    for row, panels in zip(pages.ROWS, rows, strict=True)
    for side, panel in zip(pages.SIDES if len(panels) == 3 else ("left", "right"), panels, strict=True)
]


def values_of(dataset: Dataset, column: str) -> list[str]:
    """The largest first, by the dataset's first metric."""
    size = next(iter(dataset.metrics.values())).expression
    return LEDGER.column(
        f"SELECT {column} FROM {dataset.rows} WHERE day >= '2025-09-01' GROUP BY 1 ORDER BY {size} DESC"
    )


class SupersetFault(Fault):
    category, apps = "visualization", (Dashboards,)
    spoils_the_figure = False
    runs_queries: ClassVar[bool] = True
    """Whether its checks need the server."""

    def choose(self, fits: Callable[[Spot], object]) -> None:
        """The chart in which the colleague sees it."""
        self.spot = self.random.choice([spot for spot in SPOTS if fits(spot)])
        self.board, self.panel = self.spot.board, self.spot.panel
        self.period = self.panel.period
        if self.panel.grain == "week":
            self.period = calendar.week_of(self.recent_day(43, 2))

    def figure(self, period: tuple[datetime.date, datetime.date] | None = None, **slices: str) -> Figure:
        """One that the chart shows. The slices are by the dataset's columns."""
        measure = self.panel.metric.measure
        assert measure
        if "store" in slices:
            slices["store_code"] = _STORE_CODES[slices.pop("store")]
        mart = replace(measure.mart, ledger=self.panel.dataset.ledger)
        return Figure(replace(measure, mart=mart), *(period or self.period), slices)

    def about(self, figure: Figure, *remarks: str, by: Person | None = None) -> Complaint:
        """In one of the remarks, {spot} says where the chart lies, and {title} what it is called."""
        remark = self.random.choice(remarks).format(spot=self.spot, title=self.spot.by_title)
        place = f"the {self.board.title} dashboard"
        return about(figure, self.random, self.mistaken, place=place, remark=remark, by=by)

    def show(self, desktop: Desktop) -> None:
        if self.runs_queries:
            superset.await_server(desktop)
        desktop.open(dashboards.address_of())

    def fix(self, title: Finding[str]) -> Solution:
        """They begin on the dashboard, once `title` has been read there."""
        raise NotImplementedError

    def repair(self) -> Solution:
        title = self._title()
        return self._look(title) | self.fix(title)

    def look_into(self) -> Solution:
        return self._look(self._title())

    def _title(self) -> Finding[str]:
        spot = self.spot
        return pages.title_at(spot.row, spot.side) if self.needs_the_screen else pages.titled(spot.panel.name)

    def _look(self, title: Finding[str]) -> Solution:
        return {"Look at the dashboard": pages.visit(self.board.title, self.spot.tab, title)}

    def save_chart(self, estate: Estate, chart: Chart) -> None:
        fields = chart.fields(self.panel.dataset.id)
        dashboards.update(estate.desktop, "slices", f"id = {boards.id_of(self.panel)}", fields)

    def save_metric(self, estate: Estate, **fields: str) -> None:
        """The one that a headline number shows."""
        where = f"table_id = {self.panel.dataset.id} AND metric_name = '{self.panel.metrics}'"
        dashboards.update(estate.desktop, "sql_metrics", where, fields)

    @property
    def metric_item(self) -> str:
        return f"superset/datasets/{self.panel.dataset.name}/metrics/{self.panel.metrics}"

    def save_dashboard(self, estate: Estate, **fields: Mapping[str, Any]) -> None:
        texts = {name: json.dumps(value) for name, value in fields.items()}
        dashboards.update(estate.desktop, "dashboards", f"id = {self.board.id}", texts)


class ChartFault(SupersetFault):
    """It lies in the chart's own settings."""

    parts: ClassVar[tuple[str, ...]] = ("looks",)
    """The chart's items that a fix may change."""

    def may_change(self) -> Iterable[str]:
        return [f"superset/charts/{self.panel.name}/{part}" for part in self.parts]

    def checks(self) -> Iterable[Check]:
        in_the_figures = "query" in self.parts
        yield judge.figures(self.panel, self.board, goal=in_the_figures)
        yield judge.drawing(self.panel, self.board, goal=not in_the_figures)


class BoardFault(SupersetFault):
    """It lies in the dashboard. The pages save all of that anew, so all is judged by what it does."""

    runs_queries = False
    aspect: ClassVar[str]
    """That of `judge.ASPECTS` which is wrong."""

    def choose_filter(self) -> None:
        """A number on a dashboard, and the `column` of a filter that reaches it."""
        self.choose(lambda spot: spot.panel.form is Form.TILE and spot.panel.metric.measure)
        self.column = self.random.choice([each for each in self.board.filters if self.panel.dataset.has(each)])

    def may_change(self) -> Iterable[str]:
        parts = ("layout", "filters", "settings/label_colors")
        return [f"superset/dashboards/{self.board.title}/{part}" for part in parts]

    def checks(self) -> Iterable[Check]:
        return judge.dashboard(self.board, wrong=self.aspect)

    def save_filter(self, estate: Estate, column: str, **fields: object) -> None:
        """The sound dashboard, but for these fields of one filter. With none, it has no such filter."""
        details = self.board.details()
        filters = details["native_filter_configuration"]
        place = self.board.filters.index(column)
        filters[place : place + 1] = [filters[place] | fields] * bool(fields)
        self.save_dashboard(estate, json_metadata=details)
