"""The ways to damage Superset's objects, as SQL on its metadata."""

from collections.abc import Iterator, Mapping
from typing import Any

from spiderdesk.apps.reversible import Way, literal

_NO_ROWS = """json('[{"expressionType": "SQL", "clause": "WHERE", "sqlExpression": "1 = 0"}]')"""


def ways(state: Mapping[str, Any]) -> Iterator[Way]:
    for name, chart in state["charts"].items():
        yield from _to_chart(("charts", name), f"WHERE id = {chart['id']}")
    for name, dashboard in state["dashboards"].items():
        yield from _to_dashboard(("dashboards", name), dashboard["id"])
    for name, dataset in state["datasets"].items():
        yield from _to_dataset(("datasets", name), dataset)
    for name, query in state["saved queries"].items():
        item, it = ("saved queries", name), f"WHERE id = {query['id']}"
        yield Way("a saved query is deleted", item, f"DELETE FROM saved_query {it}", True)
        yield Way("a saved query is replaced", (*item, "sql"), f"UPDATE saved_query SET sql = 'SELECT 1' {it}", True)
    for name in state["connections"]:
        item, it = ("connections", name), f"WHERE trim(database_name) = {literal(name)}"
        yield Way("a connection is deleted", item, f"DELETE FROM dbs {it}", True)
        flipped = f"UPDATE dbs SET allow_dml = NOT coalesce(allow_dml, 0) {it}"
        yield Way("a connection's rights are changed", (*item, "allow_dml"), flipped)
        moved = f"UPDATE dbs SET sqlalchemy_uri = sqlalchemy_uri || '_old' {it}"
        yield Way("a connection's address is changed", (*item, "address"), moved)
    yield from _to_access(state)


def _to_chart(item: tuple[str, ...], it: str) -> Iterator[Way]:
    yield Way("a chart is deleted", item, f"DELETE FROM slices {it}", True)
    filtered = f"UPDATE slices SET params = json_set(params, '$.adhoc_filters', {_NO_ROWS}) {it}"
    yield Way("a chart draws nothing, though its saved query is intact", (*item, "query"), filtered, True)
    yield Way("a chart's kind is changed", (*item, "kind"), f"UPDATE slices SET viz_type = 'word_cloud' {it}")


def _to_dashboard(item: tuple[str, ...], number: int) -> Iterator[Way]:
    change, it = "UPDATE dashboards SET", f"WHERE id = {number}"
    yield Way("a dashboard is deleted", item, f"DELETE FROM dashboards {it}", True)
    yield Way("a dashboard's layout is emptied", (*item, "layout"), f"{change} position_json = '{{}}' {it}", True)
    unlinked = f"DELETE FROM dashboard_slices WHERE dashboard_id = {number}"
    yield Way("a dashboard loses its charts", (*item, "charts"), unlinked, True)
    flipped = f"{change} published = NOT coalesce(published, 0) {it}"
    yield Way("a dashboard is published or withdrawn", (*item, "published"), flipped)
    filters = (
        """json_set(coalesce(json_metadata, '{}'), '$.native_filter_configuration', json('[{"name": "Stray"}]'))"""
    )
    yield Way("a dashboard's filters are replaced", (*item, "filters"), f"{change} json_metadata = {filters} {it}")


def _to_dataset(item: tuple[str, ...], dataset: Mapping[str, Any]) -> Iterator[Way]:
    it = f"WHERE id = {dataset['id']}"
    yield Way("a dataset is deleted", item, f"DELETE FROM tables {it}", True)
    yield Way("a dataset's source is replaced", (*item, "sql"), f"UPDATE tables SET sql = 'SELECT 1' {it}", True)
    for part, table, key in (("metrics", "sql_metrics", "metric_name"), ("columns", "table_columns", "column_name")):
        for name, facts in dataset[part].items():
            one = f"WHERE table_id = {dataset['id']} AND trim({key}) = {literal(name)}"
            yield Way(f"one of a dataset's {part} is deleted", (*item, part, name), f"DELETE FROM {table} {one}")
            if facts["expression"]:
                blank = f"UPDATE {table} SET expression = 'NULL' {one}"
                yield Way(f"one of a dataset's {part} is changed", (*item, part, name, "expression"), blank)


def _to_access(state: Mapping[str, Any]) -> Iterator[Way]:
    stray = "INSERT INTO ab_user (first_name, last_name, username, email) VALUES ('A', 'Stray', 'stray', 'stray')"
    yield Way("a user is added", ("users", "stray"), stray)
    for name, user in state["users"].items():
        number = f"(SELECT id FROM ab_user WHERE username = {literal(name)})"
        for role in user["roles"]:
            taken = f"DELETE FROM ab_user_role WHERE user_id = {number} AND role_id = {_role(role)}"
            yield Way("a user loses a role", ("users", name, "roles", role), taken, True)
        if "Admin" not in user["roles"]:
            given = f"INSERT INTO ab_user_role (user_id, role_id) VALUES ({number}, {_role('Admin')})"
            yield Way("a user becomes an administrator", ("users", name, "roles", "Admin"), given)
    for name, permissions in state["roles"].items():
        if permissions:
            emptied = f"DELETE FROM ab_permission_view_role WHERE role_id = {_role(name)}"
            yield Way("a role loses its permissions", ("roles", name), emptied, True)
    for name in state["rules"]:
        deleted = f"DELETE FROM row_level_security_filters WHERE trim(name) = {literal(name)}"
        yield Way("a row-level rule is deleted", ("rules", name), deleted, True)


def _role(name: str) -> str:
    return f"(SELECT id FROM ab_role WHERE trim(name) = {literal(name)})"
