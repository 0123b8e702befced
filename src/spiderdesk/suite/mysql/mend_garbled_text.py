import re
from collections.abc import Iterable

from spiderdesk.apps.mysql import run_sql
from spiderdesk.checks import compare_catalogue, compare_tables
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite.mysql import connect, execute, rows_of, statement
from spiderdesk.suite.mysql._garbled_shop import COLUMNS, FREE_TEXT, PARENTS, creation, original_and_stored
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Finding, Solution, Step, Task, alternative, near_miss

CATALOGUE = """(
    SELECT 'charset' kind, 'shop' object, default_character_set_name detail
        FROM information_schema.schemata WHERE schema_name = 'shop'
    UNION SELECT 'charset', table_name, SUBSTRING_INDEX(table_collation, '_', 1)
        FROM information_schema.tables WHERE table_schema = 'shop'
    UNION SELECT 'charset', table_name, character_set_name
        FROM information_schema.columns WHERE table_schema = 'shop' AND character_set_name IS NOT NULL
    UNION SELECT 'design', table_name, CONCAT_WS(' ', column_name, column_type,
        IF(is_nullable = 'NO', 'NOT NULL', NULL), CONCAT('DEFAULT ', column_default),
        NULLIF(TRIM(REPLACE(extra, 'DEFAULT_GENERATED', '')), ''))
        FROM information_schema.columns WHERE table_schema = 'shop'
    UNION SELECT 'design', table_name, CONCAT(column_name, ' key ', COALESCE(referenced_table_name, constraint_name))
        FROM information_schema.key_column_usage WHERE table_schema = 'shop'
) catalogue"""
OUTDATED = "SELECT table_name, table_collation FROM information_schema.tables WHERE table_schema = 'shop';"
CONVERT, REPAIR = "ALTER TABLE {} CONVERT TO CHARACTER SET utf8mb4;", "UPDATE {0} SET {1} = repaired({1}){2};"
KEEP_STAMP = ", updated_at = updated_at"
# Text is garbled if it fits in latin1, and its bytes there are well-formed UTF-8.
FUNCTION = """CREATE FUNCTION repaired(t TEXT) RETURNS TEXT DETERMINISTIC RETURN
    IF(HEX(CONVERT(CONVERT(t USING latin1) USING utf8mb4)) = HEX(t) AND HEX(CONVERT(t USING latin1))
    REGEXP '^([0-7].|[CD].[89AB].|E.([89AB].){2}|F.([89AB].){3})*$',
    CONVERT(UNHEX(HEX(CONVERT(t USING latin1))) USING utf8mb4), t);"""
EVERY_TEXT = " UNION ALL ".join(f"SELECT '{each}' place, {each} t FROM {each.split('.')[0]}" for each in FREE_TEXT)
DAMAGE = f"SELECT place, COUNT(*) FROM ({EVERY_TEXT}) x WHERE HEX(t) <> HEX(repaired(t)) GROUP BY place;"


def last_result(what: str, pattern: str) -> Finding[list[str]]:
    def read(seen: Observation) -> list[str] | None:
        screen = seen.find("terminal")
        answered = screen.text.rpartition("mysql>")[0] if screen else ""
        return re.findall(pattern, answered.rpartition("mysql>")[2]) or None

    return Finding(what, read)


class FixGarbledText(Task):
    category, interface, apps = "transformation", "cli", ("mysql", "terminal")

    def prepare(self) -> None:
        self.original, self.stored = original_and_stored(self.company)
        self.character_sets = dict.fromkeys(COLUMNS, "latin1") | {"reviews": "utf8mb4"}
        self.character_sets["suppliers"] = self.random.choice(("latin1", "utf8mb3"))

    def request(self) -> str:
        return """
            Some text in the MySQL database shop (`mysql` connects to it) is garbled, with “Ã©” where “é” was meant:
            for years, an importer took UTF-8 for latin1. Nobody knows which columns and rows it spoilt, or how often.
            Restore every such value to what was first written. Also move the database to utf8mb4, in any collation:
            its own default, each table's default and every text column.

            Everything else must end up as it is now: the text that is sound, all other values (updated_at too, which
            our sync goes by), and the tables' columns, types, defaults and keys.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.open("~", app="terminal")
        run_sql(desktop, creation(self.stored, self.character_sets))

    def solution(self) -> Solution:
        old = last_result("the tables in other character sets", r"\| (\w+) +\| (?:latin1|utf8mb3)")
        hurt, still = (last_result("the garbled columns", r"\| (\w+\.\w+) +\| +\d") for _ in range(2))

        def convert(which: str, index: int) -> Step:
            sentence = f"Convert the {which} table that is not in utf8mb4: `{CONVERT.format('NAME')}`"
            return Step(sentence, execute(lambda: CONVERT.format(old.value[index])))

        def repair(which: str, places: Finding[list[str]], index: int) -> Step:
            sentence = f"Fix {which}: `{REPAIR.format('TABLE', 'COLUMN', KEEP_STAMP)}`"
            return Step(sentence, execute(lambda: REPAIR.format(*places.value[index].split("."), KEEP_STAMP)))

        return {
            "Survey the database": [
                command("Take a backup", "mysqldump shop > before.sql"),
                command("Read the tables' definitions", "mysqldump --no-data --compact shop | grep -v '^/'"),
                connect(),
                Step(f"List the tables' collations: `{OUTDATED}`", execute(OUTDATED), old),
            ],
            "Move to utf8mb4": [
                statement("Change the database's default", "ALTER DATABASE shop CHARACTER SET utf8mb4;"),
                statement("Let the two sides of a key differ for now", "SET foreign_key_checks = 0;"),
                *(convert(which, index) for index, which in enumerate(("first", "second", "third"))),
                statement("Enforce the keys again", "SET foreign_key_checks = 1;"),
            ],
            "Fix the text": [
                statement("Define a repair that leaves correct text alone", FUNCTION),
                Step(f"Count what it would change in each column: `{DAMAGE}`", execute(DAMAGE), hurt),
                *(repair(f"the {nth} column listed", hurt, at) for at, nth in enumerate(("first", "second", "third"))),
                Step("Run the count again.", execute(DAMAGE), still),
                repair("what is still listed", still, 0),
                Step("Run the count again, to see that nothing is left.", execute(DAMAGE)),
                statement("Remove the function", "DROP FUNCTION repaired;"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        for table, rows in self.original.items():
            yield Check(f"The {table} are as first written", rows_of(table, COLUMNS[table]), compare_tables, rows)
        catalogue, objects = rows_of(CATALOGUE, ("kind", "object", "detail")), ["shop", *COLUMNS]
        design = [(table, f"{name} {kind}") for table, columns in COLUMNS.items() for name, kind in columns.items()]
        design += [(table, f"{next(iter(columns))} key PRIMARY") for table, columns in COLUMNS.items()]
        design += [(table, f"{column} key {parent}") for table, (column, parent) in PARENTS.items()]
        for name, kind, facts in (
            ("Everything is in utf8mb4", "charset", [(each, "utf8mb4") for each in objects]),
            ("The columns and keys are as they were", "design", design),
        ):
            expected = [{"object": each, "detail": detail} for each, detail in facts]
            yield Check(name, catalogue, compare_catalogue, expected, within={"kind": kind, "object": objects})

    def convert_and_fix(self, desktop: Desktop, rounds: int = 2, also: str = KEEP_STAMP) -> None:
        conversions = "".join(map(CONVERT.format, COLUMNS))
        repairs = "".join(REPAIR.format(*place.split("."), also) for place in FREE_TEXT) * rounds
        start = "ALTER DATABASE CHARACTER SET utf8mb4; SET foreign_key_checks = 0;"
        run_sql(desktop, start + conversions + FUNCTION + repairs)

    @near_miss
    def fixes_only_once(self, desktop: Desktop) -> None:
        self.convert_and_fix(desktop, rounds=1)

    @near_miss
    def lets_the_time_stamps_move(self, desktop: Desktop) -> None:
        self.convert_and_fix(desktop, also="")

    @near_miss
    def drops_the_key_that_is_in_the_way(self, desktop: Desktop) -> None:
        run_sql(desktop, "ALTER TABLE orders DROP FOREIGN KEY orders_ibfk_1;")
        self.convert_and_fix(desktop)

    @alternative
    def rebuilds_the_tables_and_keeps_a_copy(self, desktop: Desktop) -> None:
        copy = "CREATE TABLE customers_before CHARACTER SET latin1 AS SELECT * FROM customers;"
        tables = creation(self.original, dict.fromkeys(COLUMNS, "utf8mb4 COLLATE utf8mb4_unicode_ci"))
        run_sql(desktop, f"{copy} DROP TABLE {', '.join(COLUMNS)}; {tables} ALTER DATABASE CHARACTER SET utf8mb4;")
