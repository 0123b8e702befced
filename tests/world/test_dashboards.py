"""With no fault planted, the company's Superset shows what the ledger has."""

import json
from pathlib import Path

import pytest

from spiderdesk import world
from spiderdesk.apps import postgres, superset
from spiderdesk.desktop import Desktop
from spiderdesk.world.dashboards import Dashboards, access, boards, datasets
from spiderdesk.world.dashboards.panels import cells_of


@pytest.fixture(scope="module")
def desktop():
    with Desktop([Dashboards], track="shell") as desktop:
        postgres.await_server(desktop)
        superset.await_server(desktop)
        yield desktop


def read(desktop, *arguments):
    result = desktop.run(superset.evidence_command(*arguments), user=superset.SERVER_USER)
    assert not result.returncode, result.stderr
    return json.loads(result.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("panel", boards.PANELS, ids=lambda panel: panel.name)
def test_a_chart_agrees_with_the_ledger(desktop, panel):
    shown = cells_of(read(desktop, "chart", panel.name), len(panel.keys))
    assert shown
    assert shown == {key: pytest.approx(values, abs=1e-4) for key, values in panel.truth.items()}


@pytest.mark.slow
@pytest.mark.parametrize("dataset", datasets.DATASETS, ids=lambda dataset: dataset.name)
def test_a_dataset_has_the_columns_that_superset_would_find(desktop, dataset):
    found = superset.call(desktop, "GET", f"../../datasource/external_metadata/table/{dataset.id}/")
    kinds = {"STRING": "TEXT", "DECIMAL": "NUMERIC"}
    types = {each["column_name"]: each["type"].partition("(")[0] for each in found}
    assert {name: kinds.get(kind, kind) for name, kind in types.items()} == dataset.types


@pytest.mark.slow
def test_the_saved_queries_run(desktop):
    for query in read(desktop, "metadata", "SELECT sql FROM saved_query"):
        assert desktop.run(["psql", "-c", "SET ROLE reporting", "-c", query["sql"]]).returncode == 0


@pytest.mark.slow
def test_a_manager_reads_one_region_and_the_office_all(desktop):
    query = json.dumps({"columns": ["region"], "metrics": ["total_net_sales"]})

    def regions(dataset, login):
        return {row[0] for row in read(desktop, "dataset", dataset.name, query, login)["rows"]}

    for manager in access.managers():
        assert [regions(each, manager.login) for each in access.REGIONAL] == [{manager.region}] * 2
    assert read(desktop, "reach", manager.login) == sorted(each.name for each in access.REGIONAL)
    assert regions(datasets.SALES, boards.FINANCE.owner.login) == set(boards.HOUSE_COLOURS["region"])


def test_the_handbook_states_the_house_colours():
    page = (Path(world.__file__).parent / "office/handbook/chart-style.md").read_text()
    for paint, code in boards.PAINTS.items():
        labels = [
            {colour: label for label, colour in each.items()}.get(paint) for each in boards.HOUSE_COLOURS.values()
        ]
        assert (
            " ".join(" | ".join(["", paint.capitalize(), f"`{code}`", *(each or "" for each in labels), ""]).split())
            in page
        )
