from collections.abc import Iterable

from spiderdesk.apps import postgres
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import after, carry, spot
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, recorded
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, click, near_miss, press, see

CHARTS = {
    "Revenue": charts.big_number(charts.aggregate("SUM", "amount")),
    "Units": charts.big_number(charts.aggregate("SUM", "quantity")),
    "Orders": charts.big_number("count"),
    "Regions": charts.table(["region"], "count"),
    "Channels": charts.table(["channel"], "count"),
}
# The charts' names, row by row. A chart or a row may lie in a column, and a row in a tab. The pages show the charts
# that are linked to a dashboard, whatever its layout names.
ROWS = """map((.position_json // "{}" | fromjson) as $parts | (.names | fromjson) as $names
    | def below: $parts[.] | ., (.children[]? | below);
    def charts: [below | .meta.chartId // empty | $names[tostring]];
    def cells: [.children[] | charts | select(. != []) | join(" over ")];
    def rows: if $parts[.].type == "CHART" then [charts]
        else $parts[.] | if .type == "ROW" and (cells | length > 1) then [cells] else [.children[]? | rows[]] end end;
    {
        published, linked: (.linked | fromjson | map($names[tostring]) | sort), rows: ("ROOT_ID" | rows),
        tabs: any("ROOT_ID" | below | select(.type == "TABS").children[1:][]; rows != []),
        renamed: any("ROOT_ID" | below | .meta | select((.sliceNameOverride // "") != "");
            .sliceNameOverride != $names[.chartId | tostring]),
        filtered: any(.json_metadata // "{}" | fromjson? | .native_filter_configuration[]?;
            .defaultDataMask.extraFormData // {} | length > 0)
    })"""


class ArrangeDashboard(SupersetTask):
    version = 2
    page = "/dashboard/list/"

    def prepare(self) -> None:
        self.title = f"{self.random.choice(('Monday', 'Board', 'Trading', 'Morning'))} review"
        self.rows = [self.random.sample(list(CHARTS)[:3], 2), [self.random.choice(list(CHARTS)[3:])]]

    def history(self, desktop: Desktop) -> None:
        for name, chart in CHARTS.items():
            objects.add_chart(desktop, name, "orders", chart)

    def request(self) -> str:
        (left, right), (below,) = self.rows
        return f"""
            Make a dashboard “{self.title}” in Superset from our existing charts, and publish it. Its first row has
            {left} on the left and {right} beside it. A second row, below that, has {below}. It has no other chart.
        """

    def solution(self) -> Solution:
        (left, right), (below,) = self.rows

        def place(name: str, where: str, target: Target, right: int = 0, down: int = 0) -> Step:
            card = after(Target("entry", "Filter your charts"), "static", name)
            return Step(f"Drag {name} {where}.", carry(card, target, right, down), spot(placed(name)))

        def placed(name: str) -> Target:
            return Target("entry", text=name)

        return {
            "Start the dashboard": [
                ui.button("Dashboard"),
                Step(
                    f"Name it {self.title}.",
                    ui.type_over(Target("entry", "Dashboard title"), self.title),
                    press("enter"),
                ),
            ],
            "Place the charts": [
                place(left, "onto the empty dashboard", Target("static", "Drag and drop components*"), down=-200),
                place(right, f"to the right of {left}, in its row", placed(left), right=700, down=150),
                place(below, "below that row", placed(left), right=300, down=430),
            ],
            "Save and publish": [
                Step("Click Save.", click("push-button", "Save"), see("push-button", "Edit dashboard")),
                Step(
                    "Click Draft, which publishes it.", click("push-button", "*Draft"), see(name="*is now published*")
                ),
            ],
        }

    def checks(self) -> Iterable[Check]:
        dashboard = f"""
            SELECT published, position_json, json_metadata,
                (SELECT json_group_object(id, slice_name) FROM slices WHERE id <= {len(CHARTS)}) AS names,
                (SELECT json_group_array(slice_id) FROM dashboard_slices WHERE dashboard_id = it.id) AS linked
            FROM dashboards it WHERE trim(dashboard_title) = '{self.title}'
        """
        layout: dict[str, object] = {"linked": sorted([*self.rows[0], *self.rows[1]]), "rows": self.rows}
        layout |= dict.fromkeys(("tabs", "renamed", "filtered"), False)
        yield recorded("It has those rows and no other chart", dashboard, [layout], f"{ROWS} | map(del(.published))")
        yield recorded("It is published", dashboard, [1], "map(.published)")

    def may_change(self) -> Iterable[str]:
        return [f"superset/dashboards/{self.title}"]

    @near_miss
    def drops_the_orders_afterwards(self, desktop: Desktop) -> None:
        objects.add_dashboard(desktop, self.title, self.rows)
        postgres.run_sql(desktop, "DROP TABLE orders")

    @near_miss
    def gives_each_row_a_tab(self, desktop: Desktop) -> None:
        objects.add_dashboard(desktop, self.title, {"First": self.rows[:1], "Second": self.rows[1:]})

    @near_miss
    def puts_all_in_one_row(self, desktop: Desktop) -> None:
        objects.add_dashboard(desktop, self.title, [[*self.rows[0], *self.rows[1]]])

    @near_miss
    def leaves_it_a_draft(self, desktop: Desktop) -> None:
        objects.add_dashboard(desktop, self.title, self.rows, published=False)

    @alternative
    def makes_them_taller_within_a_tab(self, desktop: Desktop) -> None:
        objects.add_dashboard(desktop, self.title, {"Overview": self.rows}, height=70)
