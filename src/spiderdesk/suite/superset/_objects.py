"""Makes Superset's objects through its REST API, for set-ups and for end states that are reached off screen."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from spiderdesk.apps import postgres, superset
from spiderdesk.apps.reversible import literal
from spiderdesk.apps.superset import layouts
from spiderdesk.apps.superset.charts import Chart
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.postgres import create_all

WAREHOUSE = "Shop"
"""What Superset calls the connection to the database shop."""

_UPLOAD = "/tmp/upload.csv"
_NAMES = {
    "database": ("dbs", "database_name"),
    "dataset": ("tables", "table_name"),
    "chart": ("slices", "slice_name"),
    "dashboard": ("dashboards", "dashboard_title"),
    "role": ("ab_role", "name"),
    "user": ("ab_user", "username"),
}

Rows = Sequence[Sequence[str]]
"""The names of a dashboard's charts, row by row."""


def look_up(desktop: Desktop, sql: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(
        desktop.run(superset.evidence_command("metadata", sql), user=superset.SERVER_USER).stdout
    )
    return rows


def id_of(desktop: Desktop, kind: str, name: str) -> int:
    table, column = _NAMES[kind]
    return int(look_up(desktop, f"SELECT id FROM {table} WHERE {column} = {literal(name)}")[-1]["id"])


def add(desktop: Desktop, path: str, **fields: object) -> int:
    return int(superset.call(desktop, "POST", f"{path}/", fields)["id"])


def change(desktop: Desktop, kind: str, name: str, **fields: object) -> None:
    superset.call(desktop, "PUT", f"{kind}/{id_of(desktop, kind, name)}", fields)


def show(desktop: Desktop, page: str) -> None:
    desktop.open(superset.ADDRESS + page)


def stock_warehouse(desktop: Desktop, tables: Mapping[str, Records], datasets: Sequence[str] = ()) -> None:
    """Fill the database shop, connect it, and register some of its tables as datasets."""
    postgres.run_sql(desktop, create_all(tables))
    address = f"postgresql+psycopg2://{postgres.AGENT}@127.0.0.1:{postgres.PORT}/{postgres.DATABASE}"
    add(desktop, "database", database_name=WAREHOUSE, sqlalchemy_uri=address, expose_in_sqllab=True)
    for name in datasets:
        add_dataset(desktop, name)


def add_dataset(desktop: Desktop, name: str, sql: str | None = None) -> None:
    add(desktop, "dataset", database=id_of(desktop, "database", WAREHOUSE), schema="public", table_name=name, sql=sql)


def define(
    desktop: Desktop,
    dataset: str,
    metrics: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    **metric_fields: str,
) -> None:
    """Add or replace a dataset's metrics and calculated columns, which are SQL by name."""
    within = f"WHERE table_id = {id_of(desktop, 'dataset', dataset)}"
    fields = {}
    for part, table, key, given, more in (
        ("metrics", "sql_metrics", "metric_name", metrics, metric_fields),
        ("columns", "table_columns", "column_name", columns, {"type": "TEXT"}),
    ):
        if given:
            # What the request leaves out would be deleted.
            items = {row[key]: row for row in look_up(desktop, f"SELECT id, {key}, expression FROM {table} {within}")}
            items |= {name: {**items.get(name, {key: name}), "expression": sql, **more} for name, sql in given.items()}
            fields[part] = list(items.values())
    change(desktop, "dataset", dataset, **fields)


def _chart_fields(desktop: Desktop, dataset: str, chart: Chart) -> dict[str, object]:
    return chart.fields(id_of(desktop, "dataset", dataset))


def add_chart(desktop: Desktop, name: str, dataset: str, chart: Chart, **fields: object) -> None:
    add(desktop, "chart", slice_name=name, **_chart_fields(desktop, dataset, chart), **fields)


def overwrite_chart(desktop: Desktop, name: str, dataset: str, chart: Chart) -> None:
    change(desktop, "chart", name, **_chart_fields(desktop, dataset, chart))


def add_dashboard(
    desktop: Desktop,
    title: str,
    layout: Rows | Mapping[str, Rows],
    *,
    filters: Sequence[Mapping[str, object]] = (),
    published: bool = True,
    height: int = 44,
) -> None:
    """A layout that is a mapping has a tab for each key. `height` is that of each chart, in units of 8 pixels."""
    parts = layouts.Layout()
    place = parts.place
    if isinstance(layout, Mapping):
        tabs = place("TABS", "ROOT_ID")
        pages = {place("TAB", tabs, text=name): rows for name, rows in layout.items()}
    else:
        pages = {place("GRID", "ROOT_ID"): layout}
    for page, rows in pages.items():
        for names in rows:
            row = place("ROW", page, background="BACKGROUND_TRANSPARENT")
            for name in names:
                size = {"width": 12 // len(names), "height": height}
                place("CHART", row, chartId=id_of(desktop, "chart", name), sliceName=name, **size)
    number = add(desktop, "dashboard", dashboard_title=title, published=published)
    # Only a change, not the making, links the charts that the layout names.
    details = {"positions": parts.positions(), "native_filter_configuration": list(filters)}
    superset.call(desktop, "PUT", f"dashboard/{number}", {"json_metadata": json.dumps(details)})


def value_filter(
    desktop: Desktop, name: str, dataset: str, column: str, *, default: Sequence[str] = (), excluded: Sequence[str] = ()
) -> dict[str, Any]:
    """A dashboard's filter, which applies to all charts but the `excluded` ones."""
    left_out = [id_of(desktop, "chart", chart) for chart in excluded]
    return layouts.value_filter(name, id_of(desktop, "dataset", dataset), column, default, left_out)


def add_user(desktop: Desktop, name: str, role: str) -> None:
    person = {"first_name": name, "last_name": "account", "email": f"{name}@example.com", "password": name}
    add(desktop, "security/users", username=name, active=True, roles=[id_of(desktop, "role", role)], **person)


def add_role(desktop: Desktop, name: str, datasets: Sequence[str], users: Sequence[str]) -> int:
    """A role that may query these datasets."""
    role = add(desktop, "security/roles", name=name)
    permissions = f"""
        SELECT pv.id FROM ab_permission_view pv JOIN ab_view_menu menu ON menu.id = view_menu_id
        JOIN tables ON perm = menu.name WHERE table_name IN ({", ".join(map(literal, datasets))})
    """
    granted = {"permission_view_menu_ids": [row["id"] for row in look_up(desktop, permissions)]}
    superset.call(desktop, "POST", f"security/roles/{role}/permissions", granted)
    holders = {"user_ids": [id_of(desktop, "user", user) for user in users]}
    superset.call(desktop, "PUT", f"security/roles/{role}/users", holders)
    return role


def upload(desktop: Desktop, table: str, text: str, **options: str) -> None:
    """A CSV file's text, as the dialog Upload CSV sends it."""
    fields = {"type": "csv", "schema": "public", "table_name": table, **options}
    desktop.write(_UPLOAD, text)
    form = [part for key, value in fields.items() if value for part in ("--form-string", f"{key}={value}")]
    path = f"database/{id_of(desktop, 'database', WAREHOUSE)}/upload/"
    superset.call(desktop, "POST", path, curl_options=[*form, "--form", f"file=@{_UPLOAD}"])
