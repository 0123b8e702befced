"""A saved chart: how Superset keeps it, and the figures that the ledger has for it."""

import datetime
import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from spiderdesk.apps.superset import charts
from spiderdesk.world.dashboards.datasets import DOLLARS, Dataset, Metric
from spiderdesk.world.ledger import LEDGER

Period = tuple[datetime.date, datetime.date]
Cells = dict[str, list[float]]
"""The values at each point, bar or row, by its date and its labels."""

_GRAINS = {"day": "P1D", "week": "P1W", "month": "P1M"}


class Form(enum.Enum):
    TILE = enum.auto()
    BARS = enum.auto()
    """One for each value of a dimension."""
    STACKS = enum.auto()
    """A bar for each period, in parts."""
    LINES = enum.auto()
    PIE = enum.auto()
    TABLE = enum.auto()
    PIVOT = enum.auto()


@dataclass(frozen=True)
class Panel:
    name: str
    form: Form
    dataset: Dataset
    metrics: str
    """Their names, with spaces between them."""
    period: Period
    by: str = ""
    grain: str = ""
    across: str = ""
    """A pivot table's columns."""
    rolling: tuple[str, int, int] | None = None
    """As `charts.series` takes it."""
    description: str = ""

    @property
    def metric(self) -> Metric:
        """The first."""
        return self.dataset.metrics[self.metrics.split()[0]]

    @property
    def keys(self) -> list[str]:
        """SQL for what tells its figures apart."""
        when = f"date_trunc('{self.grain}', {self.dataset.time_column})::DATE" if self.grain else ""
        return [each for each in (when, self.across, self.by) if each]

    @property
    def is_filtered(self) -> bool:
        """Whether a dashboard's filters are to apply to it."""
        return not self.name.startswith("Whole company")

    @property
    def chart(self) -> charts.Chart:
        return self._drawn().during(self.dataset.time_column, *self.period)

    @property
    def truth(self) -> Cells:
        values = [self.dataset.metrics[name].expression for name in self.metrics.split()]
        if self.rolling:
            values = [f"avg({each}) OVER (ORDER BY key0 ROWS {self.rolling[1] - 1} PRECEDING)" for each in values]
        keys = [f"key{place}" for place in range(len(self.keys))]
        named = "".join(f", {sql} AS {key}" for key, sql in zip(keys, self.keys, strict=True))
        rows = LEDGER.rows(f"""
            SELECT concat_ws(', ', NULL{"".join(f", {key}" for key in keys)}) AS key, [{", ".join(values)}] AS values
            FROM (SELECT *{named} FROM {self.dataset.rows})
            WHERE {self.dataset.time_column} BETWEEN '{self.period[0]}' AND '{self.period[1]}'
            GROUP BY {", ".join(keys) or "()"} ORDER BY key
        """)
        return {row["key"]: [round(float(each), 6) for each in row["values"]] for row in rows}

    def _drawn(self) -> charts.Chart:
        first, *others = self.metrics.split()
        whole = "$,d" if self.metric.format == DOLLARS else self.metric.format
        match self.form:
            case Form.TILE:
                sizes = {"header_font_size": 0.4, "subtitle_font_size": 0.15}
                return charts.big_number(first).set(y_axis_format=self.metric.format, **sizes)
            case Form.BARS:
                bars = charts.series(charts.BAR, self.by, first).limit(10000)
                order = {"x_axis_sort": first, "x_axis_sort_asc": False, "xAxisLabelInterval": "0"}
                order |= {"xAxisLabelRotation": 45} if self.by == "store" else {}
                return bars.set(y_axis_format=whole, show_legend=False, **order)
            case Form.PIE:
                shares = charts.shares("pie", self.by, first).limit(100)
                return shares.set(donut=True, label_type="key_percent", number_format=whole, show_legend=False)
            case Form.TABLE:
                return charts.table([self.by], first, *others).set(show_cell_bars=False)
            case Form.PIVOT:
                pivot = charts.pivot(self.by, self.across, first).limit(10000)
                return pivot.set(valueFormat=whole, rowTotals=True, colTotals=True, metricsLayout="ROWS")
        kind, grain = charts.LINE if self.form is Form.LINES else charts.BAR, _GRAINS[self.grain]
        series = charts.series(kind, self.dataset.time_column, first, grain=grain, by=self.by, rolling=self.rolling)
        looks = {"show_legend": bool(self.by), "x_axis_time_format": "%b %Y" if self.grain == "month" else "%b %d"}
        return series.limit(10000).set(y_axis_format=whole, stack="Stack" if kind == charts.BAR else None, **looks)


def cells_of(result: Mapping[str, Any], keys: int) -> Cells:
    """Of what the layer's `read chart` or `read dataset` prints, whose figures are told apart by so many keys."""

    def label(value: object) -> str:
        is_time = isinstance(value, int | float)
        return str(datetime.datetime.fromtimestamp(float(str(value)) / 1000, datetime.UTC).date() if is_time else value)

    columns, rows = result["columns"], result["rows"]
    if keys > 1 and result.get("kind", "").startswith("echarts"):
        # Each series has a column.
        series = [name.split(", ")[-1] for name in columns[1:]]
        rows = [[row[0], name, value] for row in rows for name, value in zip(series, row[1:], strict=True)]
    elif columns[-1].endswith("__contribution"):
        rows = [row[:-1] for row in rows]
    filled = (row for row in rows if None not in row[keys:])
    return {", ".join(map(label, row[:keys])): [float(each) for each in row[keys:]] for row in filled}
