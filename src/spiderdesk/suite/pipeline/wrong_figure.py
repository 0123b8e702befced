from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.company import CHANNELS, Company
from spiderdesk.company.files import Records
from spiderdesk.desktop import Desktop
from spiderdesk.suite import editor, windows
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.editor import replaced
from spiderdesk.suite.pipeline import _analytics as analytics
from spiderdesk.suite.pipeline._ticket import Request
from spiderdesk.suite.postgres import create_all, includes, save_rows
from spiderdesk.suite.superset import charts, explore, objects, recorded, returns, undistorted
from spiderdesk.suite.terminal import command, printed
from spiderdesk.tasks import Check, Rerun, Solution, Step, Task, alternative, click, near_miss, see

MODEL, CHART, ARTICLE = "order_facts", "Revenue", "What our figures mean"
FILE = f"models/{MODEL}.sql"
SQL = """
    -- One row for each order, with the manager who now runs its channel.
    select orders.order_id, orders.status, orders.amount, managers.manager
    from {{ source('raw', 'orders') }} as orders
    join {{ source('raw', 'channel_managers') }} as managers using (channel)
"""
JOIN, CURRENT = "using (channel)", "using (channel) where managers.left_on is null"


class WrongFigure(Task):
    version = 2
    category, interface = "transformation", "cli+gui"
    apps = ("dbt", "postgres", "superset", "tracker", "terminal", "editor")

    def prepare(self) -> None:
        self.dbt = analytics.project(("orders", "channel_managers"), {FILE: SQL})
        meanings = "Revenue is the amount of the orders whose status is shipped.\nBookings also count pending ones."
        complaint = f"The chart {CHART} on Superset's dashboard Sales is far above the ledger. What is the true figure?"
        self.ticket = Request(self.company, "Revenue looks too high", complaint, {ARTICLE: meanings})
        self.revenue = round(sum(each.amount for each in self.company.orders(400) if each.status == "shipped"), 2)

    def managers(self, company: Company) -> list[dict[str, object]]:
        """One who has left ran a channel before its manager did, and another stood in for a while since."""
        draw = company.random("managers")
        *people, former, stand_in = draw.sample(company.customers, len(CHANNELS) + 2)
        rows: list[dict[str, object]] = [
            {"channel": channel, "manager": each.name, "left_on": None}
            for channel, each in zip(CHANNELS, people, strict=True)
        ]
        first, last = (
            {"channel": channel, "manager": each.name, "left_on": each.signed_up}
            for channel, each in zip(draw.sample(CHANNELS, 2), (former, stand_in), strict=True)
        )
        return [first, *rows, last]

    def fill(self, desktop: Desktop, company: Company) -> None:
        managers = enumerate(self.managers(company), 1 if company is self.company else 11)
        tables: dict[str, Records] = {
            "raw.orders": company.orders(400),
            "raw.channel_managers": [{"id": number, **row} for number, row in managers],
        }
        postgres.run_sql(desktop, f"CREATE SCHEMA raw; {create_all(tables)}")

    def set_up(self, desktop: Desktop) -> None:
        self.fill(desktop, self.company)
        analytics.build(desktop, self.dbt)
        objects.stock_warehouse(desktop, {}, [MODEL])
        objects.add_chart(desktop, CHART, MODEL, charts.big_number(charts.aggregate("SUM", "amount")))
        objects.add_dashboard(desktop, "Sales", [[CHART]])
        objects.show(desktop, "/chart/list/")
        self.ticket.file(desktop)

    def request(self) -> str:
        return f"""
            Deal with ticket {self.ticket.number} in Request Tracker, whose articles say what our figures mean. Trace
            the wrong figure, and fix each cause where it arises: in Superset, or in the dbt project
            {analytics.ANALYTICS}, whose tables other reports read too. Leave the schema raw as it is. Then reply with
            the true figure, to the cent, and resolve the ticket.
        """

    def solution(self) -> Solution:
        figure = printed("the revenue", r"^ *(\d+\.\d\d)$")
        total = f"SELECT sum(amount) FROM {MODEL} WHERE status = 'shipped'"
        return {
            "Read the ticket": [*ui.read_ticket(self.ticket.number), *ui.read_article(ARTICLE)],
            "Fix the chart": [
                windows.to_tab(1, "Superset"),
                Step(
                    f"Click {CHART}, and read its settings.", click("link", CHART), see("push-button", "Update chart")
                ),
                *explore.keep("status", "shipped", "Choose the status that counts."),
                *explore.overwrite(),
            ],
            "Fix the model": [
                windows.start_terminal(),
                command("In the dbt project, read the chart's model", f"cd {analytics.ANALYTICS}; cat {FILE}"),
                command("With psql, look at the table that it joins", "psql -c 'TABLE raw.channel_managers'"),
                windows.start_editor(),
                editor.open_file(f"{analytics.ANALYTICS}/{FILE}"),
                editor.change("Make the join give one row for each order.", JOIN, CURRENT),
                editor.save(),
                windows.to_terminal(),
                command("Build it with dbt", "dbt build"),
                command("With psql, sum the orders that count", f'psql -c "{total}"'),
                Step("Read it.", figure),
            ],
            "Close the ticket": [
                windows.to_browser(),
                windows.to_tab(2, "Request Tracker"),
                *self.ticket.close(lambda: f"Revenue is {figure.value}.", "Type a message with that figure."),
            ],
        }

    def facts(self, company: Company) -> list[dict[str, object]]:
        current = {row["channel"]: row["manager"] for row in self.managers(company) if not row["left_on"]}
        return [
            {"order_id": each.order_id, "status": each.status, "amount": each.amount, "manager": current[each.channel]}
            for each in company.orders(400)
        ]

    def may_change(self) -> Iterable[str]:
        chart = f"superset/charts/{CHART}/query"
        return [f"{analytics.ANALYTICS}/{FILE}", f"postgres/shop/public.{MODEL}/rows", chart, *self.ticket.may_change()]

    def scratch(self) -> Iterable[str]:
        """A right way may add a test of the managers, so that the fault does not return, and explain the chart."""
        tables = f"{analytics.ANALYTICS}/models/sources.yml/sources/raw/tables/*"
        tests = [f"{tables}/{key}" for key in ("columns", "data_tests", "tests", "description")]
        chart = [f"superset/charts/{CHART}/{part}" for part in ("looks", "description")]
        return [*tests, *chart, *self.ticket.scratch()]

    def checks(self) -> Iterable[Check]:
        def start(desktop: Desktop) -> None:
            postgres.start_server(desktop)
            self.fill(desktop, self.unseen)

        yield includes("The table has each order once", f"public.{MODEL}", self.facts(self.company))
        other = self.facts(self.unseen)
        rerun = Rerun(f"{analytics.BUILD} && {save_rows(MODEL, other)}", [analytics.FOLDER], set_up=start)
        yield includes("The model is right on other data", MODEL, other, rerun=rerun)
        yield returns("The chart shows the true figure", ["chart", CHART], [{"revenue": self.revenue}])
        yield undistorted(CHART, money=True)
        typed = f"SELECT instr(params, '{self.revenue}') > 0 AS typed_in FROM slices WHERE slice_name = '{CHART}'"
        yield recorded("The chart works the figure out", typed, [{"typed_in": 0}])
        yield self.ticket.states(self.revenue, self.revenue / 100, also=[round(self.revenue)])
        yield self.ticket.resolved()

    def fix(self, desktop: Desktop, join: str, chart: charts.Chart | None) -> None:
        analytics.build(desktop, {FILE: replaced(self.dbt[FILE], JOIN, join)})
        if chart:
            objects.overwrite_chart(desktop, CHART, MODEL, chart)
        self.ticket.close_off_screen(desktop, f"It is ${self.revenue:,.2f}, not 1,000,000.00.")

    @near_miss
    def drops_unshipped_orders_from_the_shared_table(self, desktop: Desktop) -> None:
        self.fix(desktop, f"{CURRENT} and status = 'shipped'", None)

    @near_miss
    def fixes_the_model_alone(self, desktop: Desktop) -> None:
        self.fix(desktop, CURRENT, None)

    @alternative
    def filters_in_the_metric_and_in_the_join(self, desktop: Desktop) -> None:
        metric = charts.custom("sum(amount) FILTER (WHERE status = 'shipped')", "Revenue")
        self.fix(desktop, "on managers.channel = orders.channel and left_on is null", charts.big_number(metric))
        objects.change(desktop, "chart", CHART, description="Shipped orders only.")
