"""The server's state as a snapshot, and the ways to damage it."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from spiderdesk.apps.reversible import scripted
from spiderdesk.guards import Damage

MAY_ADD = ("shop_*", "shop/*")
"""A database, or a table, view or routine."""

# Each row is an item's path, and then its value. A key or an index goes by its definition, since its name is free.
_CATALOGUE = r"""
    SET group_concat_max_len = 65536;
    SELECT JSON_ARRAY(schema_name, 'settings', 'character set', default_collation_name)
        FROM information_schema.schemata WHERE schema_name LIKE 'shop%';
    SELECT JSON_ARRAY(table_schema, table_name, 'kind', CONCAT_WS(' ', table_type, engine)),
        JSON_ARRAY(table_schema, table_name, 'character sets', '(default)', table_collation)
        FROM information_schema.tables WHERE table_schema LIKE 'shop%';
    SELECT JSON_ARRAY(table_schema, table_name, 'columns', column_name, CONCAT_WS(' ', ordinal_position, column_type,
            IF(is_nullable = 'NO', 'NOT NULL', NULL), CONCAT('DEFAULT ', column_default), NULLIF(extra, ''),
            NULLIF(generation_expression, ''), NULLIF(column_comment, ''))),
        JSON_ARRAY(table_schema, table_name, 'character sets', column_name, collation_name)
        FROM information_schema.columns WHERE table_schema LIKE 'shop%' ORDER BY ordinal_position;
    SELECT JSON_ARRAY(table_schema, table_name, 'keys', CONCAT(
            IF(index_name = 'PRIMARY', 'PRIMARY KEY', IF(MAX(non_unique), 'INDEX', 'UNIQUE')),
            ' (', GROUP_CONCAT(COALESCE(column_name, expression) ORDER BY seq_in_index SEPARATOR ', '), ')'), TRUE)
        FROM information_schema.statistics WHERE table_schema LIKE 'shop%'
        GROUP BY table_schema, table_name, index_name;
    SELECT JSON_ARRAY(constraint_schema, table_name, 'keys', CONCAT(
            'FOREIGN KEY (', GROUP_CONCAT(column_name ORDER BY ordinal_position), ') REFERENCES ',
            MAX(r.referenced_table_name), ' (', GROUP_CONCAT(referenced_column_name ORDER BY ordinal_position), ')'),
            REPLACE(CONCAT('ON UPDATE ', MAX(update_rule), ' ON DELETE ', MAX(delete_rule)), 'NO ACTION', 'RESTRICT'))
        FROM information_schema.referential_constraints r
        JOIN information_schema.key_column_usage USING (constraint_schema, table_name, constraint_name)
        WHERE constraint_schema LIKE 'shop%' GROUP BY constraint_schema, table_name, constraint_name;
    SELECT JSON_ARRAY(constraint_schema, table_name, 'keys', CONCAT('CHECK ', check_clause), enforced)
        FROM information_schema.table_constraints
        JOIN information_schema.check_constraints USING (constraint_schema, constraint_name)
        WHERE constraint_schema LIKE 'shop%';
    SELECT JSON_ARRAY(trigger_schema, event_object_table, 'triggers', trigger_name,
            CONCAT_WS(' ', action_timing, event_manipulation, 'FOR EACH ROW', action_statement))
        FROM information_schema.triggers WHERE trigger_schema LIKE 'shop%';
    SELECT JSON_ARRAY(table_schema, table_name, 'definition', view_definition)
        FROM information_schema.views WHERE table_schema LIKE 'shop%';
    SELECT JSON_ARRAY(routine_schema, CONCAT(routine_name, '()'), 'definition', routine_definition)
        FROM information_schema.routines WHERE routine_schema LIKE 'shop%';
    SELECT JSON_ARRAY('events', CONCAT(event_schema, '.', event_name), event_definition) FROM information_schema.events;
    SELECT JSON_ARRAY('accounts', CONCAT(user, '@', host), LEFT(SHA2(authentication_string, 256), 12)) FROM mysql.user
"""
_PARTS = ("keys", "triggers")
_LOOSELY = "SET foreign_key_checks = 0;\n"


def snapshot(query: Callable[[str], str]) -> dict[str, Any]:
    """It runs no view or routine of the agent's. Rows count by their text, in whatever character set."""
    state: dict[str, Any] = {"events": {}}
    _put(state, query(_CATALOGUE))
    digests = []
    for database, name, table in _tables(state):
        table |= {part: table.get(part, {}) for part in _PARTS}
        row = f"JSON_ARRAY({', '.join(map(_quoted, table['columns']))})"
        path = ", ".join(f"CONVERT(X'{part.encode().hex()}' USING utf8mb4)" for part in (database, name, "rows"))
        digest = f"CONCAT(COUNT(*), ' rows, ', COALESCE(SUM(CRC32(SHA2({row}, 256))), 0))"
        digests.append(f"SELECT JSON_ARRAY({path}, {digest}) FROM {_quoted(database, name)};")
    if digests:
        _put(state, query("".join(digests)))
    return state


def damage(state: Mapping[str, Any], run: Callable[[str], object]) -> Iterator[Damage]:
    """`run` takes a script to the server as the agent."""
    for database, name, table in _tables(state):
        for kind, item, script, undo, removes in _damage_to(database, name, table):
            applied = partial(scripted, run, _LOOSELY + script, _LOOSELY + undo)
            yield Damage(kind, (database, name, *item), applied, removes)


def _damage_to(database: str, name: str, table: Mapping[str, Any]) -> Iterator[tuple[str, list[str], str, str, bool]]:
    it, stray = _quoted(database, name), _quoted(database, "stray")
    yield "a table is gone", [], f"RENAME TABLE {it} TO {stray}", f"RENAME TABLE {stray} TO {it}", True
    triggers = {
        trigger: (
            f"DROP TRIGGER {_quoted(database, trigger)};\n",
            f"DELIMITER //\nCREATE TRIGGER {_quoted(database, trigger)} "
            + body.replace(" FOR EACH ROW", f" ON {it} FOR EACH ROW", 1)
            + "//\nDELIMITER ;\n",
        )
        for trigger, body in table["triggers"].items()
    }
    for trigger, (drop, create) in triggers.items():
        yield "a trigger is dropped", ["triggers", trigger], drop, create, True
    added = f"CREATE TRIGGER {stray} BEFORE INSERT ON {it} FOR EACH ROW SIGNAL SQLSTATE '45000'"
    yield "a trigger is added", ["triggers", "stray"], added, f"DROP TRIGGER {stray}", False
    if not table["rows"].startswith("0 "):
        # The triggers would log the damage, and its undoing.
        off, on = ("".join(pair[which] for pair in triggers.values()) for which in (0, 1))
        keep = f"{off}CREATE TABLE {stray} AS TABLE {it};"
        restore = f"{off}DELETE FROM {it}; INSERT INTO {it} TABLE {stray}; DROP TABLE {stray};\n{on}"
        yield "a table is emptied", ["rows"], f"{keep} DELETE FROM {it};\n{on}", restore, True
        yield "a row is deleted", ["rows"], f"{keep} DELETE FROM {it} LIMIT 1;\n{on}", restore, False
    last = list(table["columns"])[-1]
    rename = f"ALTER TABLE {it} RENAME COLUMN"
    there, back = f"{rename} {_quoted(last)} TO stray", f"{rename} stray TO {_quoted(last)}"
    yield "a column is renamed", ["columns", last], there, back, False
    for key, rules in table["keys"].items():
        if key.startswith("FOREIGN KEY") and (columns := key.split()[2].strip("()")).isidentifier():
            find = f"""
                SELECT CONCAT('ALTER TABLE {it} DROP FOREIGN KEY `', constraint_name, '`') INTO @statement
                FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL
                AND (table_schema, table_name, column_name) = ('{database}', '{name}', '{columns}');
                PREPARE statement FROM @statement; EXECUTE statement
            """
            yield "a foreign key is dropped", ["keys", key], find, f"ALTER TABLE {it} ADD {key} {rules}", False


def _put(state: dict[str, Any], rows: str) -> None:
    # JSON has no raw tab or line end, so those separate the values.
    for cell in filter(None, rows.replace("\t", "\n").split("\n")):
        *parents, key, value = json.loads(cell)
        place = state
        for part in parents:
            place = place.setdefault(part, {})
        place[key] = value


def _tables(state: Mapping[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for database, contents in state.items():
        for name, facts in contents.items():
            if isinstance(facts, dict) and facts.get("kind", "").startswith("BASE TABLE"):
                yield database, name, facts


def _quoted(*names: str) -> str:
    return ".".join("`" + name.replace("`", "``") + "`" for name in names)
