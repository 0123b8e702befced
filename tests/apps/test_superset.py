import pytest

import spiderdesk
from spiderdesk.apps import superset
from spiderdesk.suite.superset import objects

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def desktop():
    with spiderdesk.Desktop(["superset", "postgres"]) as desktop:
        superset.await_server(desktop)
        yield desktop


def test_the_user_has_no_way_in_but_the_pages_and_the_api(desktop):
    assert "Permission denied" in desktop.run("ls /opt/superset-metadata/home").stderr
    assert desktop.run(superset.evidence_command("reach", "admin")).returncode
    posing = ["curl", "-s", "-o", "/dev/null", "-w", "%{http_code}", "-H", "X-User: admin"]
    assert desktop.run([*posing, f"{superset.ADDRESS}/api/v1/me/"]).stdout == "401"


def test_permissions_can_be_searched_as_a_roles_dialog_does(desktop):
    search = "(filters:!((col:view_menu.name,opr:ct,value:all_datasource)))"
    found = superset.call(desktop, "GET", f"security/permissions-resources/?q={search}")["result"]
    assert [each["permission"]["name"] for each in found] == ["all_datasource_access"]


def test_sql_lab_keeps_the_smaller_of_a_querys_limit_and_its_own(desktop):
    objects.stock_warehouse(desktop, {})
    asked = {"database_id": objects.id_of(desktop, "database", objects.WAREHOUSE), "queryLimit": 10}
    for limit, count in (("LIMIT 3", 3), ("LIMIT 30", 10), ("", 10)):
        sql = f"SELECT * FROM generate_series(1, 50) {limit}"
        assert len(superset.call(desktop, "POST", "sqllab/execute/", asked | {"sql": sql})["data"]) == count
