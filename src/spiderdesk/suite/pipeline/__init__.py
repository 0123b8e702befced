"""Templates that cross three or more applications, and the steps and checks that only they need."""

from spiderdesk.apps.reversible import literal
from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import explore, recorded
from spiderdesk.tasks import Check, Step, click, see


def chart_table(database: str, table: str, kind: str, icon: str = "table") -> list[Step]:
    """From Superset's list of datasets: make a dataset of a table in the schema public, and start a chart on it."""
    created = [click("push-button", "Create*"), see("heading", "Create a new chart")]
    return [
        ui.button("Dataset"),
        ui.choose("Database", database),
        ui.choose("Schema", "public"),
        Step(f"Choose {table} as Table.", ui.select(ui.field("Table", "combo-box"), f"{icon} {table}", table)),
        Step("Click Create and explore dataset.", created),
        *explore.start(table, kind)[1:],
    ]


def chart_of(name: str, title: str, kind: str, table: str) -> Check:
    """That the chart is of this kind, and that its dataset is the table, or a query of it by any name."""
    query = f"""
        SELECT viz_type AS kind, coalesce(nullif(trim(sql), ''), table_name) AS source
        FROM slices JOIN tables ON tables.id = datasource_id WHERE trim(slice_name) = {literal(title)}
    """
    facts = f'map({{kind, reads_the_table: (.source | test("\\\\b{table}\\\\b"; "i"))}})'
    return recorded(name, query, [{"kind": kind, "reads_the_table": True}], facts)
