import operator
from collections.abc import Iterable

from spiderdesk.apps import snowflake
from spiderdesk.company import CHANNELS, REGIONS, Company, totals, workbook
from spiderdesk.desktop import Desktop
from spiderdesk.suite import calc, pipeline, windows
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.snowflake import SnowflakeTask, connect, create, has_rows, snow
from spiderdesk.suite.superset import charts, explore, objects, returns, undistorted
from spiderdesk.suite.terminal import command
from spiderdesk.tasks import Check, Solution, Step, alternative, click, near_miss, see, see_gone

BOOK, PUBLIC = "~/budget.xlsx", "snowflake/SHOP/PUBLIC"
TITLES = ("Sales against budget", "Gap to target", "Ahead or behind", "Budget check")


class BudgetGap(SnowflakeTask):
    version = 2
    category, interface = "visualization", "cli+gui"
    apps = ("snowflake", "superset", "calc", "terminal")

    def prepare(self) -> None:
        self.by, self.title = self.random.choice(("region", "channel")), self.random.choice(TITLES)
        self.view = self.random.choice(("budget_gap", "target_gap", "sales_gap", "plan_gap"))
        self.sql = (
            f"CREATE VIEW {self.view} AS SELECT b.{self.by}, coalesce(sum(amount), 0) - target AS gap FROM budget b "
            f"LEFT JOIN orders o ON o.{self.by} = b.{self.by} AND status = 'shipped' GROUP BY b.{self.by}, target"
        )
        # The last has a target, and no order yet.
        places = (*REGIONS, "Islands") if self.by == "region" else (*CHANNELS, "kiosk")
        self.sheets = {
            name: [{self.by: place, "target": self.random.randrange(20_000, 45_000, 250)} for place in places]
            for name in ("Draft", "Approved")
        }
        with_totals = {
            name: [*rows, {self.by: "Total", "target": sum(int(str(row["target"])) for row in rows)}]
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
            {BOOK} has the approved sales target of each {self.by}. Load those into a new Snowflake table BUDGET, with
            the columns {self.by} and target, beside ORDERS. Make a view {self.view.upper()} there, with the columns
            {self.by} and gap: for every {self.by} in BUDGET, the amount of its shipped orders, if any, less its target.
            Then save a bar chart of that view in Superset, named “{self.title}”, with a bar for each {self.by}'s gap.
            Leave the workbook as it is. The command `snow` is set up, and Superset is connected.
        """

    def solution(self) -> Solution:
        table = f"CREATE TABLE budget ({self.by} VARCHAR, target NUMBER(10, 2))"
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
                command("With sed, take the line of the total out", "sed -i /^Total/d budget.csv"),
                snow("With snow sql, make the table and a stage", f"{table}; CREATE STAGE plans"),
                snow("Upload the file to the stage with PUT", "PUT 'file:///home/user/budget.csv' @plans"),
                snow(
                    "Load it with COPY INTO, skipping the header",
                    "COPY INTO budget FROM @plans FILE_FORMAT = (TYPE = CSV SKIP_HEADER = 1)",
                ),
                snow(
                    "Make the view, which joins the shipped orders to the budget and keeps all of the budget's rows",
                    f"{self.sql}; SELECT * FROM {self.view}",
                ),
            ],
            "Chart it": [
                windows.to_browser(),
                *pipeline.chart_table("Snowflake", self.view, "Bar Chart", icon="function"),
                explore.drop(self.by.upper(), "X-axis"),
                *explore.measure("GAP"),
                *explore.save_new(self.title),
            ],
        }

    def budget(self, company: Company) -> list[dict[str, object]]:
        """The unseen company has other targets, and more than a LIMIT that was left in the view lets through."""
        if company is self.company:
            return self.sheets["Approved"]
        return [*self.sheets["Draft"], *({self.by: f"New {number}", "target": number} for number in range(1000, 2000))]

    def gaps(self, company: Company) -> list[dict[str, object]]:
        shipped = [each for each in company.orders(400) if each.status == "shipped"]
        sold = totals(shipped, operator.attrgetter(self.by))
        targets = {str(row[self.by]): float(str(row["target"])) for row in self.budget(company)}
        return [{self.by: place, "gap": round(sold.get(place, 0) - target, 2)} for place, target in targets.items()]

    def start_on_unseen(self, desktop: Desktop) -> None:
        super().start_on_unseen(desktop)
        create(desktop, {"budget": self.budget(self.unseen)})

    def may_change(self) -> Iterable[str]:
        return [f"{PUBLIC}/BUDGET", f"{PUBLIC}/{self.view.upper()}", f"superset/charts/{self.title}"]

    def checks(self) -> Iterable[Check]:
        yield has_rows("The table has the approved targets", "budget", self.sheets["Approved"])
        yield self.follows_the_data(self.view, self.gaps(self.unseen))
        yield pipeline.chart_of("The chart has bars of that view", self.title, charts.BAR, self.view)
        yield returns("Its bars are right", ["chart", self.title], self.gaps(self.company))
        heights = [float(str(row["gap"])) for row in self.gaps(self.company)]
        yield undistorted(self.title, money=True, span=(min(heights), max(heights)))

    def load(self, desktop: Desktop, rows: list[dict[str, object]], sql: str = "", virtual: str = "") -> None:
        create(desktop, {"budget": rows})
        snowflake.run_sql(desktop, sql or self.sql)
        database, dataset = objects.id_of(desktop, "database", "Snowflake"), virtual or self.view
        query = f"SELECT * FROM {self.view}" if virtual else None
        objects.add(desktop, "dataset", database=database, schema="public", table_name=dataset, sql=query)
        objects.add_chart(
            desktop, self.title, dataset, charts.series(charts.BAR, self.by.upper(), charts.aggregate("AVG", "GAP"))
        )

    @near_miss
    def loads_the_draft(self, desktop: Desktop) -> None:
        self.load(desktop, self.sheets["Draft"])

    @near_miss
    def loads_the_total_as_a_row(self, desktop: Desktop) -> None:
        self.load(desktop, [*self.sheets["Approved"], {self.by: "Total", "target": 150_000}])

    @alternative
    def inserts_the_rows_and_takes_each_target_once(self, desktop: Desktop) -> None:
        self.load(
            desktop, self.sheets["Approved"], replaced(replaced(self.sql, "- target", "- max(target)"), ", target", "")
        )

    @alternative
    def charts_a_virtual_dataset_of_its_own_name(self, desktop: Desktop) -> None:
        self.load(desktop, self.sheets["Approved"], virtual="My gaps")
