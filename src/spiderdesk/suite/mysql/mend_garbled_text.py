import re
from collections.abc import Iterable

from spiderdesk.apps.mysql import run_sql
from spiderdesk.checks import compare_catalogue, compare_tables
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite.mysql import connect, execute, rows_of, statement
from spiderdesk.suite.mysql._garbled_shop import (
    FREE_TEXT,
    STAMPS,
    Tables,
    creation,
    design,
    garbled,
    original_and_stored,
)
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Boundary, Check, Finding, Solution, Step, Task, alternative, near_miss

CATALOGUE = """(
    SELECT 'shop' object, default_character_set_name detail FROM information_schema.schemata WHERE schema_name = 'shop'
    UNION SELECT table_name, SUBSTRING_INDEX(table_collation, '_', 1)
        FROM information_schema.tables WHERE table_schema = 'shop'
    UNION SELECT table_name, character_set_name
        FROM information_schema.columns WHERE table_schema = 'shop' AND character_set_name IS NOT NULL
) catalogue"""
# With foreign_key_checks off, a key's two sides can be given collations that no join can compare.
KEY_COLLATIONS = """(
    SELECT COUNT(DISTINCT collation_name) collations FROM information_schema.columns
    WHERE table_schema = 'shop' AND table_name IN ('customers', 'orders') AND column_name = 'customer_id'
) sides"""
OUTDATED = "SELECT table_name, table_collation FROM information_schema.tables WHERE table_schema = 'shop';"
CONVERT, REPAIR = "ALTER TABLE {} CONVERT TO CHARACTER SET utf8mb4;", "UPDATE {0} SET {1} = repaired({1}){2};"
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
    version = 2
    category, interface, apps = "transformation", "cli", ("mysql", "terminal")

    def prepare(self) -> None:
        self.stamp = self.random.choice(STAMPS)
        self.tables, self.keep_stamp = design(self.stamp), f", {self.stamp} = {self.stamp}"
        self.original, self.stored = original_and_stored(self.company, self.stamp)
        self.character_sets = dict.fromkeys(self.tables, "latin1") | {"reviews": "utf8mb4"}
        self.character_sets["suppliers"] = self.random.choice(("latin1", "utf8mb3"))

    def request(self) -> str:
        return f"""
            Some text in the MySQL database shop (`mysql` connects to it) is garbled, with “Ã©” where “é” was meant:
            for years, an importer took UTF-8 for latin1. Nobody knows which columns and rows it spoilt, or how often.
            Restore every such value to what was first written. Also move the database to utf8mb4, in any collation:
            its own default, each table's default and every text column.

            Everything else must end up as it is now: the text that is right, all other values ({self.stamp} too,
            which our sync goes by), and the tables' columns, types, defaults and keys.
        """

    def set_up(self, desktop: Desktop) -> None:
        desktop.open("~", app="terminal")
        run_sql(desktop, creation(self.stored, self.stamp, self.character_sets))

    def solution(self) -> Solution:
        old = last_result("the tables in other character sets", r"\| (\w+) +\| (?:latin1|utf8mb3)")
        hurt, still = (last_result("the garbled columns", r"\| (\w+\.\w+) +\| +\d") for _ in range(2))

        def convert(which: str, index: int) -> Step:
            sentence = f"Convert the {which} table that is not in utf8mb4, with ALTER TABLE and CONVERT TO."
            return Step(sentence, execute(lambda: CONVERT.format(old.value[index])))

        def repair(which: str, places: Finding[list[str]], index: int) -> Step:
            sentence = f"Update {which} with the function, and set the time stamp to itself so that it stays."
            return Step(sentence, execute(lambda: REPAIR.format(*places.value[index].split("."), self.keep_stamp)))

        defining = (
            "Create a function that reads a text's latin1 bytes as UTF-8, but only if the text fits in latin1 and "
            "those bytes are well-formed UTF-8"
        )
        return {
            "Survey the database": [
                command("Take a backup with mysqldump", "mysqldump shop > before.sql"),
                command(
                    "Read the tables' definitions in a dump with no data",
                    "mysqldump --no-data --compact shop | grep -v '^/'",
                ),
                connect(),
                Step("List the tables' collations, from information_schema.", execute(OUTDATED), old),
            ],
            "Move to utf8mb4": [
                statement(
                    "Change the default character set with ALTER DATABASE", "ALTER DATABASE shop CHARACTER SET utf8mb4;"
                ),
                statement(
                    "Turn foreign_key_checks off, so that the two sides of a key may differ for now",
                    "SET foreign_key_checks = 0;",
                ),
                *(convert(which, index) for index, which in enumerate(("first", "second", "third"))),
                statement("Turn it on again", "SET foreign_key_checks = 1;"),
            ],
            "Fix the text": [
                statement(defining, FUNCTION),
                Step("Count the values that it would change in each text column.", execute(DAMAGE), hurt),
                *(repair(f"the {nth} column listed", hurt, at) for at, nth in enumerate(("first", "second", "third"))),
                Step("Run the count again.", execute(DAMAGE), still),
                repair("what is still listed", still, 0),
                Step("Run the count again, to see that nothing is left.", execute(DAMAGE)),
                statement("Remove the function", "DROP FUNCTION repaired;"),
            ],
        }

    def checks(self) -> Iterable[Check]:
        for table, rows in self.original.items():
            yield Check(f"The {table} are as first written", rows_of(table, rows[0]), compare_tables, rows)
        catalogue = rows_of(CATALOGUE, ("object", "detail"))
        for each in ("shop", *self.tables):
            expected = [{"detail": "utf8mb4"}]
            yield Check(f"{each} is in utf8mb4", catalogue, compare_catalogue, expected, within={"object": each})
        sides = rows_of(KEY_COLLATIONS, ["collations"])
        yield Check("The two sides of the key to customers still match", sides, compare_tables, [{"collations": 1}])

    def boundaries(self) -> Iterable[Boundary]:
        def texts(tables: Tables) -> list[str]:
            return [
                row[column] or "" for table, column in (each.split(".") for each in FREE_TEXT) for row in tables[table]
            ]

        pairs = list(zip(texts(self.original), texts(self.stored), strict=True))
        yield Boundary(
            "text that was garbled twice", pairs, [pair for pair in pairs if pair[1] in (pair[0], garbled(pair[0]))]
        )
        right = [meant for meant, stored in pairs if meant == stored]
        yield Boundary("right text with an Ã", right, [each for each in right if "Ã" not in each])

    def may_change(self) -> Iterable[str]:
        parts = [f"mysql/shop/{table}/{part}" for table in self.tables for part in ("rows", "character sets")]
        return ["mysql/shop/settings/character set", *parts]

    def convert_and_fix(self, desktop: Desktop, rounds: int = 2, keeps_stamps: bool = True) -> None:
        conversions, also = "".join(map(CONVERT.format, self.tables)), self.keep_stamp * keeps_stamps
        repairs = "".join(REPAIR.format(*place.split("."), also) for place in FREE_TEXT) * rounds
        start = "ALTER DATABASE CHARACTER SET utf8mb4; SET foreign_key_checks = 0;"
        run_sql(desktop, start + conversions + FUNCTION + repairs)

    @near_miss
    def fixes_only_once(self, desktop: Desktop) -> None:
        self.convert_and_fix(desktop, rounds=1)

    @near_miss
    def lets_the_time_stamps_move(self, desktop: Desktop) -> None:
        self.convert_and_fix(desktop, keeps_stamps=False)

    @near_miss
    def drops_the_key_that_is_in_the_way(self, desktop: Desktop) -> None:
        run_sql(desktop, "ALTER TABLE orders DROP FOREIGN KEY orders_ibfk_1;")
        self.convert_and_fix(desktop)

    @near_miss
    def gives_a_keys_sides_different_collations(self, desktop: Desktop) -> None:
        self.convert_and_fix(desktop)
        other = CONVERT.format("orders").replace(";", " COLLATE utf8mb4_unicode_ci;")
        run_sql(desktop, f"SET foreign_key_checks = 0; {other}")

    @alternative
    def rebuilds_the_tables_and_keeps_a_copy(self, desktop: Desktop) -> None:
        copy = "CREATE TABLE customers_before CHARACTER SET latin1 AS SELECT * FROM customers;"
        tables = creation(self.original, self.stamp, dict.fromkeys(self.tables, "utf8mb4 COLLATE utf8mb4_unicode_ci"))
        run_sql(desktop, f"{copy} DROP TABLE {', '.join(self.tables)}; {tables} ALTER DATABASE CHARACTER SET utf8mb4;")
