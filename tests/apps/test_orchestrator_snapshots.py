"""Each kind of damage shows in Airflow's and Dagster's snapshots, and ordinary use does not."""

import pytest

import spiderdesk
from spiderdesk.apps.dagster import PROJECT, instance
from spiderdesk.apps.orchestrators import _reader
from spiderdesk.desktop.inspection import Inspector
from spiderdesk.guards import differences
from spiderdesk.guards.watch import Watch
from spiderdesk.suite.airflow import control, work
from spiderdesk.suite.editor import dedented

DAG = """
    from airflow.sdk import dag, task

    @dag(tags=["finance"], params={"day": "today"})
    def close():
        @task
        def count():
            return 1

        @task
        def book(number):
            print(number)

        book(count())

    close()
"""
DEFINITIONS = """
    import dagster as dg

    @dg.asset
    def orders():
        return 1

    nightly = dg.ScheduleDefinition(name="nightly", target=[orders], cron_schedule="0 0 29 2 *")
    weekly = dg.ScheduleDefinition(name="weekly", target=dg.AssetSelection.all(), cron_schedule="1 0 29 2 *")
    defs = dg.Definitions([orders], [nightly, weekly], executor=dg.in_process_executor)
"""
ASSETS = "LIMIT = 5\n\n@asset(group='feeds')\ndef orders(day):\n    return read('orders')\n"


def minded_in(folder, files):
    def code(name, contents):
        for path, text in {"definitions.py": "import assets, more", **contents}.items():
            (folder / name).mkdir(exist_ok=True)
            (folder / name / path).write_text(text)
        return _reader.code(str(folder / name), "definitions.py")

    changes = differences(code("old", {"assets.py": ASSETS}), code("new", files), ("*", "*/*", "*/*/*"))
    return {each.item[:2] for each in changes if not each.harmless}


@pytest.mark.parametrize(
    ("files", "minded"),
    [
        ({"assets.py": "", "more.py": ASSETS}, set()),
        ({"assets.py": "\ufeff# New.\r\n" + ASSETS.replace("):", '):\n    """Words."""').replace("'", '"')}, set()),
        ({"assets.py": ASSETS, "more.py": "LIMIT = 6\ndef helper(): pass"}, set()),
        ({"assets.py": ASSETS.replace("(day):", "(day: str) -> DataFrame:")}, set()),
        ({"assets.py": ASSETS, "more.py": "def broken(:"}, set()),
        ({"assets.py": ASSETS.replace("feeds", "other")}, {("orders", "decorators")}),
        ({"assets.py": ASSETS + "LIMIT = 6"}, {("LIMIT", "body")}),
        ({"assets.py": ASSETS.replace("read(", "skip("), "assets_old.py": ASSETS}, {("orders", "body")}),
        ({"assets.py": "LIMIT = 5"}, {("orders",)}),
    ],
)
def test_a_definition_is_known_by_its_name_and_its_code_in_any_file_that_is_used(tmp_path, files, minded):
    assert minded_in(tmp_path, files) == minded


def minded(watch):
    return [each for each in watch.changes() if not each.harmless]


def kinds_that_show(desktop, app):
    watch, shown = Watch(desktop), set()
    for damage in {each.kind: each for each in watch.damage() if each.item[0] == app}.values():
        with damage.applied():
            items = [each.item for each in minded(watch)]
        assert any(item[: len(damage.item)] == damage.item[: len(item)] for item in items), damage
        assert minded(watch) == [], damage
        shown.add(damage.kind)
    return shown


@pytest.mark.slow
def test_airflow():
    with spiderdesk.Desktop(["airflow"], track="shell") as desktop:
        work(
            desktop,
            {"close": DAG},
            control.run("close", "first"),
            control.call("PATCH", "dags/close/dagRuns/first", note="Checked"),
            control.call("POST", "variables", key="it's odd", value='{"a": 1}'),
            control.call("POST", "connections", connection_id="till", conn_type="http"),
        )
        watch = Watch(desktop)
        control.operate(
            desktop,
            control.run("close", "second"),
            control.call("PATCH", "connections/till", connection_id="till", conn_type="http", host="", extra="{}"),
            control.shell("airflow dags reserialize"),
        )
        assert minded(watch) == []
        control.operate(desktop, control.clear("close", "first", only_failed=False))
        assert {each.item[1:4] for each in minded(watch)} == {("runs", "close", "first")}
        # The Dag processor would otherwise follow the damaged files.
        Inspector(desktop).stop_user()
        assert len(kinds_that_show(desktop, "airflow")) == 16


@pytest.mark.slow
def test_dagster():
    with spiderdesk.Desktop(["dagster"], track="shell") as desktop:
        desktop.write(f"{PROJECT}/definitions.py", dedented(DEFINITIONS))
        instance.materialize(desktop)
        instance.start_schedule(desktop, "nightly")
        watch = Watch(desktop)
        instance.materialize(desktop)
        instance.start_schedule(desktop, "weekly")
        instance.stop_automation(desktop, "weekly")
        instance.reload(desktop)
        assert minded(watch) == []
        assert len(kinds_that_show(desktop, "dagster")) == 6
        instance.graphql(
            desktop, 'mutation { wipeAssets(assetPartitionRanges: [{assetKey: {path: ["orders"]}}]) { __typename } }'
        )
        instance.materialize(desktop)
        assert [each.item for each in minded(watch)] == [("dagster", "materialized", "orders", "whole")]
