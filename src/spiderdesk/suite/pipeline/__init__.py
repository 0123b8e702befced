"""Templates that cross three or more applications, and the steps that only they need."""

from spiderdesk.suite import superset as ui
from spiderdesk.suite.superset import explore
from spiderdesk.tasks import Step, click, see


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
