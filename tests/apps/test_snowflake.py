"""The features of Snowflake that templates rest on give what Snowflake's SQL reference says, or are refused."""

import json

import pytest

import spiderdesk
from spiderdesk.apps import snowflake
from spiderdesk.errors import GuestError

pytestmark = pytest.mark.slow

SCORES = "CREATE OR REPLACE TABLE t (k INT, v INT); INSERT INTO t VALUES (1, 10), (2, 10), (3, 5), (4, NULL)"
BASKET = """
    CREATE OR REPLACE TABLE j (v VARIANT);
    INSERT INTO j SELECT PARSE_JSON('{"a": {"b": "x"}, "items": [{"n": 2}, {"n": 3}]}');
    INSERT INTO j SELECT PARSE_JSON('{"items": []}')
"""


@pytest.fixture(scope="module")
def server():
    with spiderdesk.Desktop(["snowflake"]) as desktop:
        yield desktop


def rows(desktop, script):
    return [list(row.values()) for row in snowflake.run_sql(desktop, script)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("SELECT k FROM t WHERE v > 0 QUALIFY RANK() OVER (ORDER BY v DESC) = 1 ORDER BY k", [[1], [2]]),
        ("SELECT k FROM t ORDER BY v DESC, k LIMIT 1", [[4]]),
        ("SELECT SUM(v), SUM(DISTINCT v), COUNT(v) FROM t", [[25, 15, 3]]),
        ("CREATE OR REPLACE TABLE c CLONE t; DELETE FROM t; SELECT COUNT(*) FROM c", [[4]]),
        (
            "CREATE OR REPLACE VIEW w AS SELECT COUNT(*) n FROM t; INSERT INTO t VALUES (5, 1); SELECT n FROM w",
            [[5]],
        ),
        (
            """
            MERGE INTO t USING (SELECT 1 k, 0 v UNION ALL SELECT 2, 7 UNION ALL SELECT 9, 9) s ON t.k = s.k
            WHEN MATCHED AND s.v = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET v = s.v
            WHEN NOT MATCHED THEN INSERT (k, v) VALUES (s.k, s.v);
            SELECT * FROM t ORDER BY k
            """,
            [[2, 7], [3, 5], [4, None], [9, 9]],
        ),
        (f"{BASKET}; SELECT v:a.b::STRING, v:items[1].n::INT FROM j ORDER BY 1", [["x", 3], [None, None]]),
        (f"{BASKET}; SELECT f.value:n::INT FROM j, LATERAL FLATTEN(INPUT => v:items) f ORDER BY 1", [[2], [3]]),
    ],
)
def test_a_statement_gives_what_is_documented(server, script, expected):
    assert rows(server, f"{SCORES}; {script}") == expected


def test_a_sum_is_exact_and_a_truncated_date_is_a_date_for_the_client(server):
    made = "CREATE TABLE cash (d DATE, n NUMBER(10, 2), k INT, s VARCHAR)"
    snowflake.run_sql(
        server, f"{made}; INSERT INTO cash VALUES ('2025-08-20', 0.1, 1, '2'), ('2025-08-21', 0.2, 2, '3')"
    )
    sums = "SUM(n), SUM(k) k, SUM(s) s, SUM(SUM(n)) OVER () o"
    query = f"SELECT DATE_TRUNC('WEEK', d) w, {sums} FROM shop.public.cash GROUP BY 1"
    printed = server.run(["snow", "sql", "--format=csv", "-q", query])
    assert printed.stdout.split() == ["W,SUM(N),K,S,O", "2025-08-18,0.30,3,5.0,0.30"], printed.stderr


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT TO_CHAR(v, '0000') FROM t",
        "SELECT * FROM j, LATERAL FLATTEN(INPUT => v:items, OUTER => TRUE)",
        "CREATE SCHEMA copy CLONE public",
        "SELECT * FROM t AT (OFFSET => -60)",
    ],
)
def test_what_would_be_wrong_is_refused(server, statement):
    with pytest.raises(GuestError, match="The emulator cannot run this"):
        snowflake.run_sql(server, f"{SCORES}; {BASKET}; {statement}")


@pytest.mark.parametrize("kind", ["TABLES", "OBJECTS"])
def test_a_table_is_not_listed_as_empty(server, kind):
    listed = snowflake.run_sql(server, f"{SCORES}; SHOW {kind}")
    assert [(each["rows"], each["bytes"]) for each in listed if each["name"] == "T"] == [(None, None)]


def test_snow_stages_files_and_copies_each_once(server):
    server.write("~/in/a.csv", "k|v\n1|n/a\n")
    server.write("~/in/b.csv", "k|v\n2|x\n")
    copy = "COPY INTO l FROM @s FILE_FORMAT = piped"
    form = "CREATE FILE FORMAT piped TYPE = CSV FIELD_DELIMITER = '|' SKIP_HEADER = 1 NULL_IF = ('n/a')"
    snowflake.run_sql(server, f"CREATE TABLE l (k INT, v VARCHAR); CREATE STAGE s; {form}")
    assert server.run("snow stage copy 'in/*.csv' @s").returncode == 0
    assert server.run(["snow", "sql", "-q", f"{copy}; {copy}"]).returncode == 0
    found = server.run("snow sql --format json -q 'SELECT * FROM l ORDER BY k'")
    assert json.loads(found.stdout) == [{"K": 1, "V": None}, {"K": 2, "V": "x"}]
