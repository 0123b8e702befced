"""Superset's objects as a snapshot. What its pages fill in or refresh by themselves is left out."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from spiderdesk.guards import digest

Row = dict[str, Any]

TABLES = """
    slices dashboards dashboard_slices dashboard_roles dashboard_user slice_user tables table_columns sql_metrics dbs
    saved_query ab_user ab_user_role ab_user_group ab_group ab_group_role ab_role ab_permission_view_role
    ab_permission_view ab_permission ab_view_menu row_level_security_filters rls_filter_roles rls_filter_tables
    report_schedule embedded_dashboards
""".split()
MAY_ADD = (
    *("charts/*", "dashboards/*", "datasets/*", "saved queries/*", "datasets/*/metrics/*", "datasets/*/columns/*"),
    # Saving a chart in the pages adds the default of each setting that it lacked.
    "charts/*/looks/*",
)

_QUERY_SETTINGS = """
    x_axis groupby groupbyRows groupbyColumns all_columns column metric metrics limit bins rolling_type
    resample_rule contributionMode time_compare
""".split()
_NOT_LOOKS = _QUERY_SETTINGS + "adhoc_filters row_limit order_desc datasource viz_type slice_id dashboards".split()
_AMPLE_ROWS = 1000
_DASHBOARD_SETTINGS = ("refresh_frequency", "color_scheme", "label_colors", "filter_scopes")
_CONNECTION = """
    expose_in_sqllab allow_ctas allow_cvas allow_dml allow_file_upload allow_run_async impersonate_user
    force_ctas_schema cache_timeout
""".split()
_DATASET = ("schema", "sql", "description", "fetch_values_predicate", "offset", "always_filter_main_dttm")
_COLUMN = ("expression", "type", "verbose_name", "description", "is_dttm", "groupby", "filterable")
_PART = ("chartId", "width", "height", "text", "code")
_METRIC = ("expression", "verbose_name", "description", "d3format")


def snapshot(tables: Mapping[str, list[Row]]) -> dict[str, Any]:
    store = _Store(tables)
    return {
        "charts": store.named("slices", store.chart),
        "dashboards": store.named("dashboards", store.dashboard),
        "datasets": store.named("tables", store.dataset),
        "connections": store.named("dbs", _connection),
        "saved queries": store.named("saved_query", store.saved_query),
        "users": store.named("ab_user", store.user),
        "groups": store.named("ab_group", lambda row: store.linked("ab_group_role", "group_id", row, "ab_role")),
        "roles": store.named("ab_role", store.role),
        "rules": store.named("row_level_security_filters", store.rule),
        "reports": store.named("report_schedule", lambda row: _picked(row, ("active", "crontab", "sql"))),
    }


class _Store:
    _NAMES = (
        *("slice_name", "dashboard_title", "table_name", "database_name", "username"),
        *("name", "label", "metric_name", "column_name"),
    )

    def __init__(self, tables: Mapping[str, list[Row]]) -> None:
        self._tables = tables
        self._by_id = {name: {row.get("id"): row for row in rows} for name, rows in tables.items()}

    def name(self, table: str, number: object) -> str:
        row = self._by_id[table].get(number, {}) if isinstance(number, int) else {}
        return next((str(row[key]).strip() for key in self._NAMES if key in row), "")

    def named(self, table: str, facts: Callable[[Row], object], **where: object) -> dict[str, object]:
        """Of several with one name, the later ones are `NAME (2)` and so on."""
        found: dict[str, object] = {}
        for row in self._tables[table]:
            if where.items() <= row.items():
                name = key = self.name(table, row["id"])
                number = 1
                while key in found:
                    key = f"{name} ({(number := number + 1)})"
                found[key] = facts(row)
        return found

    def linked(self, links: str, own: str, row: Row, table: str) -> dict[str, bool]:
        """The names in `table` that a table of pairs gives for this row."""
        pairs = (pair for pair in self._tables[links] if pair[own] == row["id"])
        return {self.name(table, other): True for pair in pairs for other in _others(pair, own)}

    def chart(self, row: Row) -> Row:
        settings = _parsed(row["params"])
        filters = [
            [each.get(key) for key in ("clause", "subject", "operator", "comparator", "sqlExpression")]
            for each in _mappings(settings.get("adhoc_filters"))
            if each.get("comparator") != "No filter"
        ]
        limit = settings.get("row_limit")
        query = {key: _bare(settings[key]) for key in _QUERY_SETTINGS if settings.get(key) not in (None, [], "None", 0)}
        query |= {"filters": filters, "rows": limit if isinstance(limit, int) and 0 < limit < _AMPLE_ROWS else None}
        query["ascending"] = settings.get("order_desc") is False
        return {
            "id": row["id"],
            "kind": row["viz_type"],
            "dataset": self.name("tables", row["datasource_id"]),
            "query": json.dumps(query, sort_keys=True),
            "looks": {key: json.dumps(value) for key, value in settings.items() if key not in _NOT_LOOKS},
            "description": row["description"] or None,
            "owners": self.linked("slice_user", "slice_id", row, "ab_user"),
        }

    def dashboard(self, row: Row) -> Row:
        details = _parsed(row["json_metadata"])
        filters = [
            {key: value for key, value in each.items() if key not in ("chartsInScope", "tabsInScope")}
            for each in _mappings(details.get("native_filter_configuration"))
        ]
        settings = _picked(details, _DASHBOARD_SETTINGS) | _picked(row, ("slug", "css", "description", "theme_id"))
        return {
            "id": row["id"],
            "published": bool(row["published"]),
            "charts": self.linked("dashboard_slices", "dashboard_id", row, "slices"),
            "layout": digest(_layout(_parsed(row["position_json"]))),
            "filters": digest(json.dumps(filters, sort_keys=True)),
            "settings": settings | {"cross filters": details.get("cross_filters_enabled") is not False},
            "owners": self.linked("dashboard_user", "dashboard_id", row, "ab_user"),
            "roles": self.linked("dashboard_roles", "dashboard_id", row, "ab_role"),
            "embedded": any(each["dashboard_id"] == row["id"] for each in self._tables["embedded_dashboards"]),
        }

    def dataset(self, row: Row) -> Row:
        return _picked(row, _DATASET) | {
            "id": row["id"],
            "connection": self.name("dbs", row["database_id"]),
            "time column": row["main_dttm_col"],
            "columns": self.named("table_columns", lambda each: _picked(each, _COLUMN), table_id=row["id"]),
            "metrics": self.named("sql_metrics", lambda each: _picked(each, _METRIC), table_id=row["id"]),
        }

    def saved_query(self, row: Row) -> Row:
        return _picked(row, ("id", "sql", "schema", "description")) | {"connection": self.name("dbs", row["db_id"])}

    def user(self, row: Row) -> Row:
        return _picked(row, ("first_name", "last_name", "email", "active")) | {
            "password": digest(row["password"]),
            "roles": self.linked("ab_user_role", "user_id", row, "ab_role"),
            "groups": self.linked("ab_user_group", "user_id", row, "ab_group"),
        }

    def role(self, row: Row) -> Row:
        held = [each for each in self._tables["ab_permission_view_role"] if each["role_id"] == row["id"]]
        pairs = [self._by_id["ab_permission_view"].get(each["permission_view_id"]) for each in held]
        return {self._permission(pair): True for pair in pairs if pair}

    def _permission(self, pair: Row) -> str:
        action = self.name("ab_permission", pair["permission_id"])
        return f"{action} on {self.name('ab_view_menu', pair['view_menu_id'])}"

    def rule(self, row: Row) -> Row:
        return _picked(row, ("clause", "filter_type", "group_key")) | {
            "roles": self.linked("rls_filter_roles", "rls_filter_id", row, "ab_role"),
            "datasets": self.linked("rls_filter_tables", "rls_filter_id", row, "tables"),
        }


def _connection(row: Row) -> Row:
    extra = _parsed(row["extra"])
    arguments = extra.get("engine_params")
    return _picked(row, _CONNECTION) | {
        "address": re.sub(r":X+@", "@", row["sqlalchemy_uri"]),
        "password": row["password"] and digest(row["password"]),
        "upload schemas": extra.get("schemas_allowed_for_file_upload") or None,
        "driver settings": json.dumps(_without_blanks(arguments), sort_keys=True),
    }


def _layout(parts: Row) -> list[list[str]]:
    """Each part's id, its children, and its chart, size and text."""
    return sorted(
        [key, json.dumps([part.get("children"), _picked(_parsed(part.get("meta")), _PART)])]
        for key, part in parts.items()
        if isinstance(part, dict) and part.get("type") != "HEADER"
    )


def _bare(value: object) -> object:
    """A metric that was made on the spot, less the copy of its column that the pages keep in it."""
    if isinstance(value, list):
        return [_bare(each) for each in value]
    if isinstance(value, dict):
        return value.get("sqlExpression") or [value.get("aggregate"), _parsed(value.get("column")).get("column_name")]
    return value


def _without_blanks(value: object) -> object:
    if not isinstance(value, dict):
        return value or None
    return {key: kept for key, each in value.items() if (kept := _without_blanks(each))} or None


def _picked(row: Row, keys: Iterable[str]) -> Row:
    """The pages save an empty text or false where the API left nothing."""
    return {key: row.get(key) or None for key in keys}


def _others(pair: Row, own: str) -> list[object]:
    return [value for key, value in pair.items() if key not in ("id", own)]


def _mappings(value: object) -> list[Row]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _parsed(value: object) -> Row:
    """The API stores any text, or any JSON, in most of these places."""
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
