"""The script and the files with which the layer's build fills the shop's database and the warehouse."""

import hashlib

import yaml

from spiderdesk.apps import postgres
from spiderdesk.world import feeds, models
from spiderdesk.world.calendar import KEPT_SINCE
from spiderdesk.world.ledger import LEDGER
from spiderdesk.world.warehouse import tables

FOLDER = "/tmp/world"
DATABASE, SHOP = "warehouse", "shop"

# The analyst's database keeps its OID, by which pgAdmin opens it.
_DATABASES = f"""
    ALTER DATABASE {postgres.DATABASE} RENAME TO {DATABASE};
    CREATE DATABASE {SHOP};
    SET ROLE {postgres.AGENT};
    CREATE ROLE {models.READERS};
    GRANT {models.READERS} TO {postgres.AGENT};
"""
_SCHEMAS = "raw_shop raw_feeds history reference staging intermediate core marts".split()
_LOAD_LOG = """
    CREATE TABLE raw_feeds.load_log (
        feed text, batch date, name text, digest text, rows bigint, outcome text, loaded_at timestamptz DEFAULT now()
    );
"""


def files() -> dict[str, bytes]:
    project, data, script = models.healthy(), dict[str, bytes](), [_DATABASES, f"\\c {SHOP}"]

    def fill(relation: str, columns: str, rows: bytes) -> None:
        name = relation.removeprefix("raw_shop.")
        data[f"{FOLDER}/{name}.csv"] = rows
        script.extend([f"CREATE TABLE {relation} ({columns});", f"\\copy {relation} FROM '{name}.csv' CSV HEADER"])

    shop = {table: LEDGER.csv(f"{table.rows} ORDER BY 1") for table in tables.SHOP}
    for table, rows in shop.items():
        fill(table.name, table.columns, rows)
        script.append(f"ALTER TABLE {table.name} ADD PRIMARY KEY ({table.columns.split()[0]});")
    script += [f"CREATE INDEX ON {table.name} (updated_at);" for table in tables.INCREMENTAL]
    script += [f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {postgres.AGENT};", "VACUUM FREEZE ANALYZE;"]

    script += [f"\\c {DATABASE}", f"SET ROLE {postgres.AGENT}; SET work_mem = '64MB';"]
    script += [f"CREATE SCHEMA {name};" for name in _SCHEMAS]
    script.append(f"GRANT USAGE ON SCHEMA core, marts TO {models.READERS};")
    for table, rows in shop.items():
        # As Meltano's loader makes them.
        fill(f"raw_shop.{table.name}", table.columns.replace("timestamptz", "timestamp").replace(" NOT NULL", ""), rows)
        script.append(f"ALTER TABLE raw_shop.{table.name} ADD PRIMARY KEY ({table.columns.split()[0]});")
    script.append(_LOAD_LOG)
    for table in tables.raw_feeds():
        fill(f"raw_feeds.{table.name}", table.columns, LEDGER.csv(table.rows))
        script.append(f"CREATE INDEX ON raw_feeds.{table.name} (_batch);")
        script.append(f"""
            INSERT INTO raw_feeds.load_log
            SELECT _feed, _batch, _source, '', count(*), 'loaded', _batch + interval '35 h'
            FROM raw_feeds.{table.name} WHERE _batch >= '{KEPT_SINCE}' GROUP BY 1, 2, 3 ORDER BY 2, 1;
        """)
    for path, content in feeds.landing().items():
        name, digest = path.removeprefix(f"{feeds.LANDING}/"), hashlib.sha1(content).hexdigest()[:12]
        script.append(f"UPDATE raw_feeds.load_log SET digest = '{digest}' WHERE name = '{name}';")
    for table in tables.OTHERS:
        fill(table.name, table.columns, LEDGER.csv(table.rows))
    for seed in yaml.safe_load(project.files["seeds/_seeds.yml"])["seeds"]:
        columns = ", ".join(" ".join(each) for each in seed["config"]["column_types"].items())
        text = project.nodes[seed["name"]].text.encode()
        fill(f"reference.{seed['name']}", columns, text or LEDGER.csv(tables.BUDGET))
    script += ["ANALYZE;", project.build(), "RESET ROLE;", "VACUUM FREEZE ANALYZE;"]
    return {**data, f"{FOLDER}/fill.sql": "\n".join(script).encode()}
