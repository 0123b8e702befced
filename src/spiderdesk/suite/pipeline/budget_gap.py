from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.checks import compare_workbook_unchanged
from spiderdesk.company import REGIONS, Company, totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc, pipeline, windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import SnowflakeTask, connect, create, has_rows, snow
from spiderdesk.suite.superset import charts, drawn, explore, objects, returns
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, see, see_gone

BOOK, VIEW, TITLE = "~/budget.xlsx", "budget_gap", "Sales against budget"
TABLE = "CREATE TABLE budget (region VARCHAR, target NUMBER(10, 2))"
SQL = (
    f"CREATE VIEW {VIEW} AS SELECT region, sum(amount) - target AS gap FROM budget JOIN orders USING (region) "
    "WHERE status = 'shipped' GROUP BY region, target"
)


class BudgetGap(SnowflakeTask):
    version = 2
    category, interface = "visualization", "cli+gui"
    apps = ("snowflake", "superset", "calc", "terminal")

    def prepare(self) -> None:
        self.sheets = {
            name: [{"region": region, "target": self.random.randrange(20_000, 45_000, 250)} for region in REGIONS]
            for name in ("Draft", "Approved")
        }
        with_totals = {
            name: [*rows, {"region": "Total", "target": sum(int(str(row["target"])) for row in rows)}]
            for name, rows in self.sheets.items()
        }
        self.book = workbook(with_totals)

    def set_up(self, desktop: Desktop) -> None:
        create(desktop, self.tables(self.company))
        connect(desktop)
        objects.show(desktop, "/tablemodelview/list/")
        desktop.write(BOOK, self.book)
        desktop.open(BOOK)

    def request(self) -> str:
        return f"""
            {BOOK} has the approved sales target of each region. Load those into a new Snowflake table BUDGET, with the
            columns region and target, beside ORDERS. Make a view {VIEW.upper()} there, with the columns region and gap:
            the amount of the region's shipped orders, less its target. Then save a bar chart of that view in Superset,
            named “{TITLE}”, with a bar for each region's gap. Leave the workbook as it is. The command `snow` is set
            up, and Superset is connected.
        """

    def solution(self) -> Solution:
        warning = [see("label", "*active sheet*"), click("push-button", "OK"), see_gone("push-button", "OK")]
        return {
            "Export the sheet": [
                calc.show_sheet("Approved"),
                *calc.save_as("budget.csv"),
                calc.confirm("Export Text File"),
                Step("Click OK on the warning that only this sheet was saved.", warning),
            ],
            "Load it": [
                windows.start_terminal(),
                command("Look at the file", "cat budget.csv"),
                command("Take the total out", "sed -i /^Total/d budget.csv"),
                snow("Make the table and a stage", f"{TABLE}; CREATE STAGE plans"),
                snow("Upload the file", "PUT 'file:///home/user/budget.csv' @plans"),
                snow("Copy it in", "COPY INTO budget FROM @plans FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1)"),
                snow("Make the view", f"{SQL}; SELECT * FROM {VIEW}"),
            ],
            "Chart it": [
                windows.to_browser(),
                *pipeline.chart_table("Snowflake", VIEW, "Bar Chart", icon="function"),
                explore.drop("REGION", "X-axis"),
                *explore.measure("GAP"),
                *explore.save_new(TITLE),
            ],
        }

    def gaps(self, company: Company) -> list[dict[str, object]]:
        sold = totals([each for each in company.orders(400) if each.status == "shipped"], lambda each: each.region)
        targets = {row["region"]: float(str(row["target"])) for row in self.sheets["Approved"]}
        return [{"region": region, "gap": round(sold[region] - targets[region], 2)} for region in REGIONS]

    def start_on_unseen(self, desktop: Desktop) -> None:
        super().start_on_unseen(desktop)
        create(desktop, {"budget": self.sheets["Approved"]})

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the approved targets", "budget", self.sheets["Approved"])
        yield self.follows_the_data(VIEW, self.gaps(self.unseen))
        facts = "{kind, dataset: (.dataset | ascii_downcase)}"
        yield drawn("The chart has bars of that view", TITLE, facts, {"kind": charts.BAR, "dataset": VIEW})
        yield returns("Its bars are right", ["chart", TITLE], self.gaps(self.company))
        yield Check("The workbook is as it was", BOOK, compare_workbook_unchanged, self.book)

    def load(self, desktop: Desktop, rows: list[dict[str, object]], sql: str = SQL) -> None:
        create(desktop, {"budget": rows})
        snowflake.run_sql(desktop, sql)
        database = objects.id_of(desktop, "database", "Snowflake")
        objects.add(desktop, "dataset", database=database, schema="public", table_name=VIEW)
        objects.add_chart(desktop, TITLE, VIEW, charts.series(charts.BAR, "REGION", charts.aggregate("AVG", "GAP")))

    @near_miss
    def loads_the_draft(self, desktop: Desktop) -> None:
        self.load(desktop, self.sheets["Draft"])

    @near_miss
    def loads_the_total_as_a_region(self, desktop: Desktop) -> None:
        self.load(desktop, [*self.sheets["Approved"], {"region": "Total", "target": 150_000}])

    @alternative
    def inserts_the_rows_and_takes_each_target_once(self, desktop: Desktop) -> None:
        self.load(
            desktop, self.sheets["Approved"], replaced(replaced(SQL, "- target", "- max(target)"), ", target", "")
        )
