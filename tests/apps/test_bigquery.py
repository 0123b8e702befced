"""The features of BigQuery that templates rest on give what Google's reference says, or are refused."""

import json

import pytest

import spiderdesk
from spiderdesk.apps import bigquery
from spiderdesk.errors import GuestError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server():
    with spiderdesk.Desktop(["bigquery"]) as desktop:
        bigquery.await_server(desktop)
        bq(desktop, "mk --dataset d")
        bigquery.run_sql(desktop, "CREATE TABLE d.t AS SELECT k, k * 10 AS v FROM UNNEST([1, 2, 3]) AS k")
        yield desktop


def bq(desktop, arguments):
    result = desktop.run(f"bq {arguments}")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def rows(desktop, sql):
    return json.loads(desktop.run(bigquery.evidence_command("rows", sql)).stdout)


def test_records_nest_and_unnest(server):
    nest = "SELECT ARRAY_AGG(STRUCT(t.k, v AS w) ORDER BY k DESC LIMIT 2) AS items FROM d.t AS t"
    bigquery.run_sql(server, f"CREATE TABLE d.nested AS {nest}")
    assert rows(server, "SELECT * FROM d.nested") == [{"items": [{"k": 3, "w": 30}, {"k": 2, "w": 20}]}]
    assert rows(server, "SELECT SUM(i.w) AS total FROM d.nested, UNNEST(items) AS i") == [{"total": 50}]


def test_a_truncated_date_is_a_date_and_a_week_starts_on_sunday(server):
    bigquery.run_sql(server, "CREATE TABLE d.days AS SELECT DATE '2025-08-20' day, DATETIME '2025-08-20 10:30:00' at_")
    cuts = {"m": "DATE_TRUNC(day, MONTH)", "w": "DATE_TRUNC(day, WEEK)", "h": "DATETIME_TRUNC(at_, HOUR)"}
    listed = ", ".join(f"{cut} AS {name}" for name, cut in cuts.items())
    (row,) = json.loads(bq(server, f"query --format=json 'SELECT {listed} FROM d.days GROUP BY 1, 2, 3'"))
    assert row == {"m": "2025-08-01", "w": "2025-08-17", "h": "2025-08-20T10:00:00"}


def test_a_load_follows_its_schema_and_options(server):
    server.write("~/in.csv", "title\nzip;fee\n007;NA\n")
    bq(
        server,
        "load --skip_leading_rows=2 --field_delimiter=';' --null_marker=NA d.loaded in.csv zip:STRING,fee:NUMERIC",
    )
    assert rows(server, "SELECT * FROM d.loaded") == [{"zip": "007", "fee": None}]


def test_a_result_is_saved_by_its_write_disposition(server):
    save = "query --destination_table d.saved {} 'SELECT k FROM d.t'"
    counts = []
    for option in ("", "--append_table", "--replace"):
        bq(server, save.format(option))
        counts += rows(server, "SELECT COUNT(*) AS n FROM d.saved")
    assert counts == [{"n": 3}, {"n": 6}, {"n": 3}]
    assert "Already Exists" in server.run(f"bq {save.format('')}").stdout


def test_a_changed_schema_is_described(server):
    for statement in (
        "CREATE TABLE d.c (a INT64, b INT64)",
        "ALTER TABLE d.c ADD COLUMN e STRING",
        "DELETE d.c WHERE true",
    ):
        bigquery.run_sql(server, statement)
    bigquery.run_sql(server, "ALTER TABLE d.c DROP COLUMN b")
    assert [field["name"] for field in json.loads(bq(server, "show --schema d.c"))] == ["a", "e"]


def test_a_view_shows_its_query_and_can_be_changed(server):
    bigquery.run_sql(server, "CREATE VIEW d.w AS SELECT MAX(k) AS k FROM d.t")
    assert "MAX(k)" in json.loads(bq(server, "show --format=json d.w"))["view"]["query"]
    bq(server, "update --view 'SELECT MIN(k) AS k FROM d.t' d.w")
    assert rows(server, "SELECT * FROM d.w") == [{"k": 1}]


def test_the_client_loads_records_from_memory(server):
    schema = "b.LoadJobConfig(schema=[b.SchemaField('n', 'INTEGER')])"
    load = f"b.Client().load_table_from_json([{{'n': 7}}], 'd.sent', job_config={schema}).result()"
    assert server.run(["python", "-c", f"from google.cloud import bigquery as b; {load}"]).stderr == ""
    assert rows(server, "SELECT n FROM d.sent") == [{"n": 7}]


def test_the_client_lists_projects_and_raises_for_a_failed_query(server):
    code = "from google.cloud.bigquery import Client; c = Client(); print(*(p.project_id for p in c.list_projects()))"
    result = server.run(["python", "-c", f"{code}; c.query_and_wait('SELECT * FROM d.none')"])
    assert result.stdout == "shop\n"
    assert "NotFound: 404" in result.stderr


@pytest.mark.parametrize(
    "statement", ["ALTER TABLE d.t RENAME TO u", "ALTER TABLE d.t SET OPTIONS (description = 'x')"]
)
def test_what_would_be_ignored_is_refused(server, statement):
    with pytest.raises(GuestError, match="The emulator cannot"):
        bigquery.run_sql(server, statement)
