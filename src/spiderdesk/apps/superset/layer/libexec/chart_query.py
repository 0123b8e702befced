"""The query that Superset's pages build from a chart's settings. The server cannot: it runs whatever was saved."""

from typing import Any

Settings = dict[str, Any]


def query_of(kind: str, settings: Settings) -> Settings:
    raw = settings.get("query_mode") == "raw" or ("query_mode" not in settings and settings.get("all_columns"))
    groups = _listed(settings.get("groupby"))
    metrics = _listed(settings.get("metric" if kind in ("pie", "funnel", "big_number_total") else "metrics"))
    query = {"columns": groups, "metrics": metrics, **_filters(settings)}
    if kind.startswith("echarts_timeseries") or kind == "echarts_area":
        query |= _series(settings, groups, metrics)
    elif kind == "histogram_v2":
        options = {key: settings.get(key) for key in ("cumulative", "normalize")}
        options |= {"column": _label(settings["column"]), "groupby": [*map(_label, groups)]}
        counting = {"operation": "histogram", "options": options | {"bins": int(settings.get("bins") or 5)}}
        query |= {"columns": [*groups, settings["column"]], "metrics": None, "post_processing": [counting]}
    elif kind == "big_number_total":
        query["columns"] = []
    elif kind == "table" and raw:
        query |= {"columns": _listed(settings.get("all_columns")), "metrics": None}
    elif kind in ("table", "pivot_table_v2"):
        if kind == "pivot_table_v2":
            groups = _listed(settings.get("groupbyColumns")) + _listed(settings.get("groupbyRows"))
            query |= {"series_columns": groups, "series_limit": int(settings.get("series_limit") or 0)}
        temporal = settings.get("temporal_columns_lookup") or {}
        query["columns"] = [_axis(each, settings) if temporal.get(_label(each)) else each for each in groups]
    if query["metrics"]:
        query["orderby"] = [[settings.get("timeseries_limit_metric") or metrics[0], False]]
    return query | {"row_limit": int(settings.get("row_limit") or 0) or None}


def _filters(settings: Settings) -> Settings:
    simple = list((settings.get("extra_form_data") or {}).get("filters") or [])
    clauses: dict[str, list[str]] = {"where": [], "having": []}
    for each in _listed(settings.get("adhoc_filters")):
        if each["expressionType"] == "SQL":
            clauses[each["clause"].lower()].append(f"({each['sqlExpression']}\n)")
        elif each.get("clause") == "WHERE":
            simple.append({"col": each["subject"], "op": each["operator"], "val": each.get("comparator")})
    return {"filters": simple, "extras": {clause: " AND ".join(parts) for clause, parts in clauses.items()}}


def _series(settings: Settings, groups: list[Any], metrics: list[Any]) -> Settings:
    if settings.get("time_compare") or settings.get("forecastEnabled"):
        raise ValueError("it adds a time shift or a forecast")
    labels = [_label(metric) for metric in metrics]
    spread = {"index": [_label(settings["x_axis"])], "columns": [*map(_label, groups)]}
    steps: list[tuple[str, Settings]] = [
        ("pivot", spread | {"aggregates": {each: {"operator": "mean"} for each in labels}})
    ]
    if (method := settings.get("resample_method")) and (rule := settings.get("resample_rule")):
        filled = {"method": "asfreq", "fill_value": 0} if method == "zerofill" else {"method": method}
        steps.append(("resample", {"rule": rule, **filled}))
    function, columns = settings.get("rolling_type"), {each: each for each in labels}
    if function == "cumsum":
        steps.append(("cum", {"operator": "sum", "columns": columns}))
    elif function in ("sum", "mean", "std"):
        window = {
            "window": int(settings.get("rolling_periods") or 1),
            "min_periods": int(settings.get("min_periods") or 0),
        }
        steps.append(("rolling", {"rolling_type": function, "columns": columns, **window}))
    if orientation := settings.get("contributionMode"):
        steps.append(("contribution", {"orientation": orientation}))
    return {
        "columns": [_axis(settings["x_axis"], settings), *groups],
        "series_columns": groups,
        "series_limit": int(settings.get("limit") or 0),
        "post_processing": [{"operation": name, "options": options} for name, options in [*steps, ("flatten", {})]],
    }


def _axis(column: Any, settings: Settings) -> Settings:
    named = {"expressionType": "SQL", "sqlExpression": column, "label": column} if isinstance(column, str) else column
    grain = settings.get("time_grain_sqla")
    return {"columnType": "BASE_AXIS", **({"timeGrain": grain} if grain else {}), **named}


def _label(each: Any) -> str:
    """Of a column or a metric."""
    if isinstance(each, str):
        return each
    return str(
        each.get("label") or each.get("sqlExpression") or f"{each['aggregate']}({each['column']['column_name']})"
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
