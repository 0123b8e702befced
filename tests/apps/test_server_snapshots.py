"""The snapshots of the databases, the warehouses, Superset and Request Tracker show damage, and not ordinary use."""

import pytest

import spiderdesk
from spiderdesk.apps import bigquery, mysql, postgres, snowflake, superset, tracker
from spiderdesk.company import Company
from spiderdesk.guards.watch import Watch
from spiderdesk.suite import bigquery as bigquery_driver
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.terminal import shell
from spiderdesk.suite.tracker import Desk, change, message
from spiderdesk.suite.tracker._desk import Asset, save_search

pytestmark = pytest.mark.slow


def harm(watch):
    return {"/".join(each.item) for each in watch.changes() if not each.harmless}


def kinds_of_damage_that_show(desktop, app):
    watch = Watch(desktop)
    kinds = {each.kind: each for each in watch.damage() if each.item[0] == app}
    for damage in kinds.values():
        with damage.applied():
            item = "/".join(damage.item)
            assert [each for each in harm(watch) if each.startswith(item)], (damage.kind, item, harm(watch))
        assert watch.changes() == [], damage.kind
    return len(kinds)


def test_postgres():
    with spiderdesk.Desktop(["postgres"], track="shell") as desktop:
        postgres.run_sql(
            desktop,
            """
            CREATE TABLE "it's/odd" (id int PRIMARY KEY, t text); INSERT INTO "it's/odd" VALUES (1, 'a'), (2, NULL);
            CREATE TABLE notes (body text, about int REFERENCES "it's/odd"); INSERT INTO notes VALUES ('kept', 1);
            CREATE INDEX ON notes (body); CREATE VIEW bodies WITH (security_barrier) AS SELECT body FROM notes;
            CREATE ROLE reader; GRANT SELECT ON notes TO reader;
            """,
        )
        assert kinds_of_damage_that_show(desktop, "postgres") == 18
        watch = Watch(desktop)
        postgres.run_sql(
            desktop,
            """
            TABLE bodies; VACUUM FULL ANALYZE notes; UPDATE notes SET body = body; CREATE TABLE mine AS TABLE notes;
            CREATE VIEW broken AS SELECT 1 / 0; CREATE MATERIALIZED VIEW empty AS SELECT 1 WITH NO DATA;
            CREATE SCHEMA work; CREATE TABLE work.bare (); CREATE FUNCTION one() RETURNS int RETURN 1;
            CREATE TYPE mood AS ENUM ('calm'); CREATE ROLE team; CREATE DATABASE "host=x y" ALLOW_CONNECTIONS false;
            CREATE DATABASE scratch;
            """,
        )
        assert harm(watch) == set()
        lent = "CREATE FUNCTION lent() RETURNS int SECURITY DEFINER RETURN 1"
        postgres.run_sql(desktop, f"GRANT SELECT (body) ON mine TO PUBLIC; REVOKE ALL ON notes FROM analyst; {lent}")
        grants = {"public.mine to PUBLIC", "public.notes to analyst", "public.lent() to PUBLIC"}
        assert harm(watch) == {f"postgres/shop/grants/{each}" for each in grants}


def test_postgres_is_unchanged_by_a_dump_that_is_restored():
    odd = "BETWEEN 1 AND 9 AND {0}::varchar IN ('1', '3')".format
    with spiderdesk.Desktop(["postgres"], track="shell") as desktop:
        postgres.run_sql(
            desktop,
            f"""
            CREATE DOMAIN digit AS int CHECK (VALUE {odd("VALUE")});
            CREATE TABLE counts (n int CHECK (n {odd("n")}), is_odd bool GENERATED ALWAYS AS (n {odd("n")}) STORED);
            CREATE INDEX ON counts (n) WHERE n {odd("n")};
            CREATE VIEW odds AS SELECT n FROM counts WHERE n {odd("n")};
            CREATE POLICY odds ON counts USING (n {odd("n")}) WITH CHECK (n {odd("n")});
            CREATE RULE odds AS ON DELETE TO counts WHERE old.n {odd("old.n")} DO INSTEAD NOTHING;
            CREATE TRIGGER odds BEFORE UPDATE ON counts FOR EACH ROW WHEN (old.n {odd("old.n")})
                EXECUTE FUNCTION suppress_redundant_updates_trigger();
            """,
        )
        assert kinds_of_damage_that_show(desktop, "postgres")
        watch = Watch(desktop)
        restored = desktop.run("pg_dump --clean -f /tmp/dump.sql && psql -v ON_ERROR_STOP=1 -f /tmp/dump.sql")
        assert restored.returncode == 0 and "CREATE POLICY" in restored.stdout, restored.stderr
        assert watch.changes() == []


def test_mysql():
    with spiderdesk.Desktop(["mysql"], track="shell") as desktop:
        mysql.run_sql(
            desktop,
            """
            CREATE TABLE tags (id INT PRIMARY KEY, name TEXT) CHARACTER SET latin1; INSERT INTO tags VALUES (1, 'é');
            CREATE TABLE notes (tag INT, body TEXT, FOREIGN KEY (tag) REFERENCES tags (id));
            CREATE TRIGGER noted AFTER INSERT ON tags FOR EACH ROW INSERT INTO notes VALUES (NEW.id, 'new');
            """,
        )
        assert kinds_of_damage_that_show(desktop, "mysql") == 7
        watch = Watch(desktop)
        mysql.run_sql(
            desktop,
            """
            TABLE tags; ANALYZE TABLE tags; CREATE TABLE `it's ``odd` (`a\tb` BLOB, j JSON); CREATE DATABASE shop_copy;
            CREATE TABLE gone (n INT); CREATE VIEW broken AS TABLE gone; DROP TABLE gone;
            CREATE FUNCTION one() RETURNS INT DETERMINISTIC RETURN 1;
            """,
        )
        assert harm(watch) == set()
        mysql.run_sql(desktop, "ALTER TABLE tags CONVERT TO CHARACTER SET utf8mb4")
        assert "mysql/shop/tags/character sets/name" in harm(watch)
        assert "mysql/shop/tags/rows" not in harm(watch)


def test_superset():
    with spiderdesk.Desktop(["superset", "postgres"], track="shell") as desktop:
        objects.stock_warehouse(desktop, {"orders": Company("snapshots").orders(20)}, ["orders"])
        objects.add_chart(desktop, "Orders", "orders", charts.big_number("count"))
        objects.add_dashboard(desktop, "Trading", [["Orders"]])
        objects.add(desktop, "saved_query", db_id=1, label="All", sql="TABLE orders")
        objects.add_user(desktop, "viewer", "Gamma")
        objects.add(desktop, "rowlevelsecurity", name="No", filter_type="Regular", tables=[1], roles=[4], clause="1=0")
        assert kinds_of_damage_that_show(desktop, "superset") == 23
        watch = Watch(desktop)
        superset.call(desktop, "GET", "chart/1/data/")
        superset.call(desktop, "POST", "sqllab/execute/", {"database_id": 1, "sql": "SELECT 1"})
        superset.call(desktop, "PUT", "dataset/1/refresh")
        objects.add_chart(desktop, "Orders", "orders", charts.table(["region"], "count"))
        objects.add(desktop, "chart", slice_name="Odd", datasource_id=1, datasource_type="table", params="[1]")
        objects.define(desktop, "orders", {"sales": "sum(amount)"})
        assert harm(watch) == set()


def test_tracker():
    desk = Desk(Company("snapshots"), 0)
    first, second, third = (desk.add(status="open") for _ in range(3))
    desk.assets.append(Asset(1, "Laptop", "in-use", [desk.staff[0].name], {"Model": "Field"}))
    desk.articles["Codes"] = "None."
    with spiderdesk.Desktop(["tracker"], track="shell") as desktop:
        history = [message(first, "Correspond", "Hello"), message(first, "Comment", "Hm"), save_search("Mine")]
        link = tracker.Call("Ticket", first.id, "AddLink", {"Type": "DependsOn", "Target": second.id})
        tracker.apply(desktop, [*desk.calls(), *history, link, change(third, "MergeInto", second.id)])
        assert kinds_of_damage_that_show(desktop, "tracker") == 21
        watch = Watch(desktop)
        tracker.await_server(desktop)
        pages = ("Ticket/Display.html?id=1", "Helpers/Toggle/TicketBookmark?id=1", "Search/Results.html?Query=id%3E0")
        shell(desktop, "".join(f"curl -sSf -o /dev/null '{tracker.ADDRESS}/{page}';" for page in pages))
        tracker.apply(desktop, [save_search("Another")])
        assert harm(watch) == set()
        log = desktop.run(["cat", tracker.REQUESTS], user=tracker.SERVER_USER).stdout
        assert log.splitlines() == [f"GET /{page.replace('%3E', '>')}" for page in pages]


def test_snowflake():
    with spiderdesk.Desktop(["snowflake"], track="shell") as desktop:
        tables = (
            """CREATE TABLE "a b" (a INT, v VARIANT) COMMENT = 'Kept'; INSERT INTO "a b" SELECT 1, parse_json('[]')"""
        )
        snowflake.run_sql(desktop, f"{tables}; CREATE VIEW one AS SELECT 1 AS n; CREATE STAGE inbox")
        assert kinds_of_damage_that_show(desktop, "snowflake") == 5
        watch = Watch(desktop)
        mine = "CREATE TABLE gone (n INT); CREATE VIEW broken AS SELECT * FROM gone; DROP TABLE gone"
        snowflake.run_sql(desktop, f"{mine}; CREATE SCHEMA work; CREATE TABLE work.t (n INT); CREATE STAGE mine")
        assert harm(watch) == set()
        snowflake.run_sql(desktop, """COMMENT ON TABLE "a b" IS 'Other'""")
        assert harm(watch) == {"snowflake/SHOP/PUBLIC/a b/comment"}
        assert desktop.run(["cat", snowflake.ASKED], user=snowflake.SERVER_USER).stdout == ""


def test_bigquery():
    with spiderdesk.Desktop(["bigquery"], track="shell") as desktop:
        bigquery_driver.create(desktop, {"sales.orders": Company("snapshots").orders(5)})
        bigquery.call(desktop, "POST", "datasets", {"datasetReference": {"datasetId": "empty"}})
        assert kinds_of_damage_that_show(desktop, "bigquery") == 6
        watch = Watch(desktop)
        for sql in ("CREATE TABLE empty.t AS SELECT 1 n", "CREATE VIEW sales.broken AS SELECT * FROM empty.t"):
            bigquery.run_sql(desktop, sql)
        bigquery.run_sql(desktop, "DROP TABLE empty.t")
        assert desktop.run(["cat", bigquery.ASKED], user=bigquery.SERVER_USER).stdout == ""
        shell(desktop, "bq mk work; bq query 'SELECT * FROM sales.orders'; bq cp sales.orders work.copy")
        assert harm(watch) == set()
        shell(desktop, "bq update --set_label team:me sales.orders")
        assert harm(watch) == {"bigquery/sales/tables/orders/labels"}
