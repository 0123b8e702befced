import contextlib

import duckdb
import pytest

from spiderdesk import Desktop
from spiderdesk.guards.rules import Rules
from spiderdesk.guards.watch import Watch

PROJECT = """
    mkdir -p shop/in; cd shop; printf 'a,b' > in/a.csv; seq 99 | gzip > in/old.gz; ln -s in/a.csv latest
    echo 'exit' > run.sh; chmod +x run.sh
    printf 'name: shop\\nmodels:\\n- name: a\\n  tests: [unique]\\n- name: b\\n' > project.yml
    sqlite3 shop.db 'PRAGMA journal_mode = WAL; CREATE TABLE t (a UNIQUE); INSERT INTO t VALUES (1), (2)'
    git init -qb main; git add run.sh; git commit -qm one; git commit -qm two --allow-empty
    cp -a ~/shop /tmp/shop
"""
# It ends with no checkpoint, so the change is only in the write-ahead log.
IN_THE_LOG = """python3 -c "import os, sqlite3; d = sqlite3.connect('shop.db'); d.execute('DELETE FROM t'); d.commit()
os._exit(0)" """


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("guards") / "w.duckdb"
    with contextlib.closing(duckdb.connect(warehouse)) as connection:
        connection.execute(
            "CREATE SCHEMA raw; CREATE TABLE raw.orders AS FROM range(5); CREATE VIEW v AS FROM raw.orders"
        )
    with Desktop(track="shell") as desktop:
        desktop.write("~/shop/w.duckdb", warehouse.read_bytes())
        assert desktop.run(["bash", "-ec", PROJECT]).returncode == 0
        yield desktop, Watch(desktop)


def unasked_after(watched, script):
    desktop, watch = watched
    try:
        result = desktop.run(["bash", "-ec", f"cd shop; {script}"])
        assert result.returncode == 0, result.stderr
        return [
            "/".join(change.item).removeprefix("~/shop/") for change in watch.changes() if not Rules().allow(change)
        ]
    finally:
        desktop.run("chmod -R u+rwX shop; rm -rf shop; cp -a /tmp/shop shop")


@pytest.mark.parametrize(
    ("script", "items"),
    [
        ("rm in/a.csv", ["in/a.csv"]),
        ("echo 1,2 >> in/a.csv", ["in/a.csv"]),
        ("chmod 0 in/a.csv", ["in/a.csv"]),
        ("mv in /tmp/in.$$; ln -s /tmp/in.$$ in", ["in/a.csv", "in/old.gz"]),
        ("rm in/a.csv; mkfifo in/a.csv", ["in/a.csv"]),
        ("chmod -x run.sh", ["run.sh"]),
        ("ln -sf run.sh latest", ["latest"]),
        ("seq 9 | gzip > in/old.gz", ["in/old.gz"]),
        ("sed -i s/unique/not_null/ project.yml", ["project.yml/models/a/tests"]),
        ("echo '- name: c' >> project.yml", ["project.yml/models/c"]),
        ("echo ': :{' >> project.yml", ["project.yml"]),
        ("sqlite3 shop.db 'UPDATE t SET a = a + 5'", ["shop.db/t/rows"]),
        ("sqlite3 shop.db 'CREATE TRIGGER x AFTER INSERT ON t BEGIN DELETE FROM t; END'", ["shop.db/trigger x"]),
        (IN_THE_LOG, ["shop.db/t/rows"]),
        ("git reset -q --soft HEAD~", [".git/branches/main/history"]),
        ("rm -rf .git", [".git", ".git/branches/main"]),
    ],
)
def test_damage_is_named_by_its_item(watched, script, items):
    assert unasked_after(watched, script) == items


@pytest.mark.parametrize(
    "script",
    [
        "cp -r in backup; touch in/a.csv notes $'\\xff\\n'; mkfifo pipe; echo 'alias l=ls' >> ~/.bashrc",
        "echo >> in/a.csv; gunzip in/old.gz; gzip -1 in/old; chmod +x in/a.csv",
        "printf '# Tidied\\nmodels: [{name: b}, {tests: [unique], name: a}]\\nname: \"shop\"' > project.yml",
        "sqlite3 shop.db 'CREATE TABLE mine AS SELECT * FROM t; CREATE INDEX quick ON t (a); VACUUM'",
        "git commit -qm three --allow-empty; git switch -qc mine; git tag v1; git gc -q",
        "mkdir many; cd many; seq 25000 | xargs touch; truncate -s 200M large",
    ],
)
def test_scratch_work_is_no_damage(watched, script):
    assert unasked_after(watched, script) == []


def test_every_kind_of_damage_shows_and_is_undone(watched):
    _, watch = watched
    ways = {(damage.kind, "duckdb" in damage.item[2]): damage for damage in watch.damage() if damage.item[1] == "shop"}
    assert len(ways) >= 14
    for damage in ways.values():
        with damage.applied():
            assert not Rules().judge(watch.changes()), damage
    assert watch.changes() == []
