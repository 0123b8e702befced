"""Charts as Superset saves them: the settings of its editor, and the query that its pages build from those."""

import datetime
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

Metric = str | dict[str, Any]
"""A saved metric's name, or one made on the spot."""

LINE, BAR = "echarts_timeseries_line", "echarts_timeseries_bar"


@dataclass(frozen=True)
class Chart:
    kind: str
    settings: dict[str, Any]
    query: dict[str, Any] = field(repr=False)

    def set(self, **settings: object) -> "Chart":
        """With other settings, which change only how it is drawn."""
        return replace(self, settings=self.settings | settings)

    def limit(self, rows: int) -> "Chart":
        return Chart(self.kind, self.settings | {"row_limit": rows}, self.query | {"row_limit": rows})

    def where(self, column: str, operator: str, *values: str) -> "Chart":
        """With one more filter. The operator is IN or NOT IN."""
        shown = {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column, "comparator": list(values)}
        shown |= {"operator": operator, "operatorId": operator.replace(" ", "_")}
        return self._filtered(shown)

    def during(self, column: str, first: datetime.date, last: datetime.date) -> "Chart":
        """With a time range that includes both days."""
        period = f"{first}T00:00:00 : {last + datetime.timedelta(1)}T00:00:00"
        shown = {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column, "comparator": period}
        return self._filtered(shown | {"operator": "TEMPORAL_RANGE"})

    def fields(self, dataset: int) -> dict[str, object]:
        """As the REST API takes it, and the metadata keeps it, on the dataset with that id."""
        settings = {"datasource": f"{dataset}__table", "viz_type": self.kind, **self.settings}
        context = {"datasource": {"id": dataset, "type": "table"}, "queries": [self.query], "form_data": settings}
        saved = {"viz_type": self.kind, "params": json.dumps(settings), "query_context": json.dumps(context)}
        return {"datasource_id": dataset, "datasource_type": "table", **saved}

    def _filtered(self, shown: Mapping[str, object]) -> "Chart":
        sent = {"col": shown["subject"], "op": shown["operator"], "val": shown["comparator"]}
        settings = self.settings | {"adhoc_filters": [*self.settings.get("adhoc_filters", []), shown]}
        return Chart(self.kind, settings, self.query | {"filters": [*self.query.get("filters", []), sent]})


def aggregate(function: str, column: str) -> Metric:
    label = f"{function}({column})"
    return {"expressionType": "SIMPLE", "aggregate": function, "column": {"column_name": column}, "label": label}


def custom(sql: str, label: str) -> Metric:
    return {"expressionType": "SQL", "sqlExpression": sql, "label": label, "hasCustomLabel": True}


def big_number(metric: Metric) -> Chart:
    return Chart("big_number_total", {"metric": metric, "y_axis_format": ",.2f"}, {"metrics": [metric]})


def table(dimensions: Sequence[str], *metrics: Metric) -> Chart:
    """Its largest row comes first."""
    settings = {"query_mode": "aggregate", "groupby": list(dimensions), "metrics": list(metrics), "order_desc": True}
    query = {"columns": list(dimensions), "metrics": list(metrics), "orderby": [[metrics[0], False]]}
    return Chart("table", settings, query).limit(1000)


def shares(kind: str, dimension: str, metric: Metric) -> Chart:
    """A pie or a funnel."""
    query = {"columns": [dimension], "metrics": [metric], "orderby": [[metric, False]]}
    return Chart(kind, {"groupby": [dimension], "metric": metric, "sort_by_metric": True}, query)


def pivot(rows: str, columns: str, metric: Metric) -> Chart:
    settings = {"groupbyRows": [rows], "groupbyColumns": [columns], "metrics": [metric], "aggregateFunction": "Sum"}
    return Chart("pivot_table_v2", settings, {"columns": [columns, rows], "metrics": [metric]})


def histogram(column: str, bins: int, rows: int) -> Chart:
    counting = {"operation": "histogram", "options": {"column": column, "groupby": [], "bins": bins}}
    query = {"columns": [column], "post_processing": [counting]}
    return Chart("histogram_v2", {"column": column, "bins": bins}, query).limit(rows)


def series(
    kind: str, x: str, metric: Metric, *, grain: str = "", by: str = "", rolling: tuple[str, int, int] | None = None
) -> Chart:
    """A line or bar chart. `grain` is a period such as P1W. `rolling` is a function, its periods and their minimum."""
    label, dimensions = metric if isinstance(metric, str) else metric["label"], [by] if by else []
    settings: dict[str, Any] = {"x_axis": x, "metrics": [metric], "groupby": dimensions}
    axis = {"columnType": "BASE_AXIS", "expressionType": "SQL", "sqlExpression": x, "label": x}
    if grain:
        settings["time_grain_sqla"] = axis["timeGrain"] = grain
    spread = {"index": [x], "columns": dimensions, "aggregates": {label: {"operator": "mean"}}}
    steps: list[dict[str, Any]] = [{"operation": "pivot", "options": spread}]
    if rolling:
        function, periods, least = rolling
        settings |= {"rolling_type": function, "rolling_periods": periods, "min_periods": least}
        window = {"rolling_type": function, "window": periods, "min_periods": least, "columns": {label: label}}
        steps.append({"operation": "rolling", "options": window})
    query = {"columns": [axis, *dimensions], "metrics": [metric], "series_columns": dimensions}
    return Chart(kind, settings, query | {"post_processing": [*steps, {"operation": "flatten"}]})
