import dataclasses
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_folder_unchanged, compare_json
from spiderdesk.company import Company, csv_file
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import snow
from spiderdesk.suite.snowflake._project import SnowflakeTask, has_rows
from spiderdesk.suite.terminal import command, shell, write_all
from spiderdesk.tasks import Check, Folder, Output, Solution, alternative, near_miss

FORMAT = "TYPE = CSV FIELD_DELIMITER = '|' SKIP_HEADER = 1 NULL_IF = ('n/a')"
LOADED = 60


class StageAndCopy(SnowflakeTask):
    def prepare(self) -> None:
        self.stage = self.random.choice(("refund_files", "returns_in", "refund_drop"))
        self.refunds = self.company.refunds(150)
        self.unexplained = {each.refund_id for each in self.random.sample(self.refunds[LOADED:], 12)}
        sent = self.with_reasons("n/a")[LOADED:]
        self.files = {f"refunds_{part + 1}.csv": csv_file(sent[part * 30 : part * 30 + 30], "|") for part in range(3)}
        self.files["refunds_2.csv.bak"] = csv_file(sent[30:55], "|")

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
            A reason of n/a must become NULL. Leave the folder as it is. The command `snow` is set up.
        """

    def upload(self, files: str = "*.csv") -> str:
        return f"CREATE STAGE {self.stage}; PUT 'file:///home/user/incoming/{files}' @{self.stage}"

    def copy(self) -> str:
        return f"COPY INTO refunds FROM @{self.stage} FILE_FORMAT = ({FORMAT})"

    def solution(self) -> Solution:
        return {
            "Look at the files": [command("See how they are written", "head -n 3 incoming/*")],
            "Load them": [snow("Make the stage and upload them", self.upload()), snow("Copy them in", self.copy())],
        }

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the old rows and the new", "refunds", self.with_reasons(None))
        names = """jq 'map(.name | split("/")[-1] | rtrimstr(".gz")) | sort'"""
        listing = f"set -o pipefail; {snowflake.evidence_command(f'LIST @{self.stage}')} | {names}"
        staged = Output(listing, "staged.json", snowflake.SERVER_USER)
        yield Check("The stage holds the three files", staged, compare_json, list(self.files)[:3])
        yield Check("The folder is as it was", Folder("~/incoming"), compare_folder_unchanged, self.files)

    def load(self, desktop: Desktop, sql: str) -> None:
        shell(desktop, f'snow sql -q "{sql}"')

    @near_miss
    def loads_the_backup_too(self, desktop: Desktop) -> None:
        self.load(desktop, f"{self.upload('*')}; {self.copy()}")

    @near_miss
    def keeps_the_marker_as_text(self, desktop: Desktop) -> None:
        self.load(desktop, f"""{self.upload()}; {replaced(self.copy(), " NULL_IF = ('n/a')", "")}""")

    @alternative
    def names_a_file_format_and_uploads_with_snow_stage(self, desktop: Desktop) -> None:
        snowflake.run_sql(desktop, f"CREATE STAGE {self.stage}; CREATE FILE FORMAT piped {FORMAT}")
        shell(desktop, f"snow stage copy 'incoming/*.csv' @{self.stage}/new/")
        snowflake.run_sql(desktop, f"COPY INTO refunds FROM @{self.stage}/new/ FILE_FORMAT = piped")
