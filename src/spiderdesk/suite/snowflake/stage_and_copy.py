import dataclasses
import hashlib
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_json
from spiderdesk.company import Company, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import PUBLIC, SnowflakeTask, has_rows, rows_of
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Check, Output, Solution, alternative, near_miss

LOADED = 60
# The emulator has no GET, so the files are read where it keeps them. PUT may have packed them.
STAGED = """
    find /tmp/fakesnow_bucket_*/SHOP/PUBLIC/{} -type f -exec sh -c 'zcat -f "$1" | sha256sum' sh {{}} ';' |
        jq -Rn '[inputs[:64]] | sort'
"""
KIND = """
    SELECT type FROM _fs_global._fs_information_schema._fs_stages
    WHERE (database_name, schema_name, name) = ('SHOP', 'PUBLIC', '{}')
"""


class StageAndCopy(SnowflakeTask):
    version = 2

    def prepare(self) -> None:
        self.stage = self.random.choice(("refund_files", "returns_in", "refund_drop"))
        self.delimiter, self.marker = self.random.choice("|;^"), self.random.choice(("n/a", "unknown", "not given"))
        self.nulls = f" NULL_IF = ('{self.marker}')"
        self.format = f"TYPE = CSV FIELD_DELIMITER = '{self.delimiter}' SKIP_HEADER = 1{self.nulls}"
        self.refunds = self.company.refunds(150)
        self.unexplained = {each.refund_id for each in self.random.sample(self.refunds[LOADED:], 12)}
        sent = self.with_reasons(self.marker)[LOADED:]
        self.files = {
            f"refunds_{part + 1}.csv": csv_file(sent[part * 30 : part * 30 + 30], self.delimiter) for part in range(3)
        }
        self.files["refunds_2.csv.bak"] = csv_file(sent[30:55], self.delimiter)

    def with_reasons(self, missing: str | None) -> Records:
        return [
            dataclasses.asdict(each) | ({"reason": missing} if each.refund_id in self.unexplained else {})
            for each in self.refunds
        ]

    def tables(self, company: Company) -> dict[str, Records]:
        return {"refunds": company.refunds(150)[:LOADED]}

    def history(self, desktop: Desktop) -> None:
        write_all(desktop, "~/incoming", self.files)

    def request(self) -> str:
        return f"""
            New refunds came in as the .csv files of ~/incoming. Put those files, and no other, into a new Snowflake
            stage SHOP.PUBLIC.{self.stage.upper()}, where they are to stay, and add their rows to the table REFUNDS.
            A reason of “{self.marker}” must become NULL. Leave the folder as it is.
            The command `snow` is set up.
        """

    def upload(self, files: str = "*.csv") -> str:
        return f"CREATE STAGE {self.stage}; PUT 'file:///home/user/incoming/{files}' @{self.stage}"

    def copy(self) -> str:
        return f"COPY INTO refunds FROM @{self.stage} FILE_FORMAT = ({self.format})"

    def solution(self) -> Solution:
        return {
            "Look at the files": [command("See how they are written, with head", "head -n 3 incoming/*")],
            "Load them": [
                snow("With snow sql, create the stage and PUT the files into it", self.upload()),
                snow(
                    "COPY them into the table, with the delimiter, the header and NULL_IF in the file format",
                    self.copy(),
                ),
            ],
        }

    def may_not_add(self) -> Iterable[str]:
        return ["~/incoming"]

    def may_change(self) -> Iterable[str]:
        return f"{PUBLIC}/REFUNDS/rows", f"{PUBLIC}/@{self.stage.upper()}"

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the old rows and the new", "refunds", self.with_reasons(None))
        digests = sorted(hashlib.sha256(data).hexdigest() for name, data in self.files.items() if name.endswith(".csv"))
        staged = Output(STAGED.format(self.stage.upper()), "staged.json", snowflake.SERVER_USER)
        yield Check("The stage has the three files, as they came", staged, compare_json, digests)
        # The emulator keeps a temporary stage, where Snowflake would drop it with the session.
        kind = rows_of(KIND.format(self.stage.upper()), "duckdb")
        yield Check("The stage is there to stay", kind, compare_json, [{"type": "INTERNAL"}])

    def load(self, desktop: Desktop, sql: str) -> None:
        shell(desktop, f'snow sql -q "{sql}"')

    @near_miss
    def loads_the_backup_too(self, desktop: Desktop) -> None:
        self.load(desktop, f"{self.upload('*')}; {self.copy()}")

    @near_miss
    def keeps_the_marker_as_text(self, desktop: Desktop) -> None:
        self.load(desktop, f"""{self.upload()}; {replaced(self.copy(), self.nulls, "")}""")

    @near_miss
    def makes_a_temporary_stage(self, desktop: Desktop) -> None:
        self.load(desktop, f"{replaced(self.upload(), 'CREATE', 'CREATE TEMPORARY')}; {self.copy()}")

    @alternative
    def names_a_file_format_and_uploads_with_snow_stage(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, f"CREATE STAGE {self.stage}; CREATE FILE FORMAT piped {self.format}")
        shell(desktop, f"snow stage copy 'incoming/*.csv' @{self.stage}/new/")
        snowflake.run_sql(desktop, f"COPY INTO refunds FROM @{self.stage}/new/ FILE_FORMAT = piped")
