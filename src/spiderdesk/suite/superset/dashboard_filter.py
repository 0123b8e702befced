from collections.abc import Iterable, Sequence

from spiderdesk.apps import superset
from spiderdesk.company import CHANNELS, REGIONS
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with, reach
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, recorded
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, click, near_miss, see

DASHBOARD = "Trading"
SALES = charts.aggregate("SUM", "amount")
FILTERS = """.[0] | (.position_json | fromjson) as $parts | (.json_metadata | fromjson).native_filter_configuration
    | map(. as $filter | {
        name: (.name | gsub("^ +| +$"; "")), kind: .filterType, several: (.controlValues.multiSelect != false),
        dataset: .targets[0].datasetId, column: .targets[0].column.name,
        inverse: (.controlValues.inverseSelection == true), first_item: (.controlValues.defaultToFirstItem == true),
        narrowed: ((.adhoc_filters // []) != [] or (.time_range // "No filter") != "No filter"),
        shown: ([.defaultDataMask.filterState.value] | flatten),
        default: (.defaultDataMask.extraFormData.filters // []
            | map({col, op: (.op | sub("^==$"; "IN")), val: ([.val] | flatten)})),
        charts: [
            $parts[] | objects | select(.type == "CHART") | (.parents + [.id]) as $path | .meta
            | select(($filter.scope.rootPath - $path) != $filter.scope.rootPath)
            | select([.chartId] - $filter.scope.excluded != []).sliceName
        ] | sort
    })"""


class DashboardFilter(SupersetTask):
    version = 2
    page = "/superset/dashboard/1/"

    def prepare(self) -> None:
        self.column, values = self.random.choice((("region", REGIONS), ("channel", CHANNELS)))
        self.default = self.random.choice(values)
        self.name = self.random.choice(("Sales {}", "Pick a {}", "Order {}", "Which {}")).format(self.column)
        self.charts = {
            "Sales": charts.big_number(SALES),
            "Whole company": charts.big_number(SALES),
            "By status": charts.table(["status"], SALES),
        }

    def history(self, desktop: Desktop) -> None:
        for name, chart in self.charts.items():
            objects.add_chart(desktop, name, "orders", chart)
        objects.add_dashboard(desktop, DASHBOARD, [list(self.charts)])

    def request(self) -> str:
        return f"""
            Give Superset's dashboard {DASHBOARD} a filter named “{self.name}”, with which a viewer picks one
            {self.column} at a time from a list. It is on {self.default} whenever the dashboard is opened. It applies to
            every chart but Whole company, which is there for comparison. Leave the charts and their layout as they are.
        """

    def solution(self) -> Solution:
        single, settings = click("static", "Can select multiple values"), Target("push-button", "* Filter Settings")
        excluded = level_with(Target("tree-item", "*Whole company"), "check-box")
        return {
            "Start a filter": [
                Step("Unfold the filter bar on the left.", click("push-button", "vertical-align filter")),
                Step("Click its gear.", click("push-button", "setting")),
                ui.button("Add or edit filters and controls"),
                ui.fill("Filter name", self.name),
                ui.choose("Column", self.column),
            ],
            "Set its choices": [
                Step("Untick Can select multiple values.", reach(single, over=settings, up=-2)),
                ui.tick("Filter has default value"),
                Step(
                    f"Choose {self.default} as Default Value.",
                    see("static", "* options"),
                    ui.choose("Default Value", self.default).moves,
                ),
            ],
            "Scope it": [
                ui.tab("Scoping"),
                Step("Untick Whole company.", hit(excluded)),
                Step("Click Save.", ui.submit("Save").moves, see("heading", self.name)),
            ],
        }

    def checks(self) -> Iterable[Check]:
        wanted = {
            "name": self.name,
            "kind": "filter_select",
            "column": self.column,
            "dataset": 1,
            **dict.fromkeys(("several", "inverse", "first_item", "narrowed"), False),
            "shown": [self.default],
            "default": [{"col": self.column, "op": "IN", "val": [self.default]}],
            "charts": ["By status", "Sales"],
        }
        dashboard = f"SELECT position_json, json_metadata FROM dashboards WHERE dashboard_title = '{DASHBOARD}'"
        yield recorded("It has just that filter", dashboard, [wanted], FILTERS)

    def may_change(self) -> Iterable[str]:
        return [f"superset/dashboards/{DASHBOARD}/filters"]

    def add(self, desktop: Desktop, excluded: Sequence[str], **controls: bool) -> None:
        added = objects.value_filter(
            desktop, self.name, "orders", self.column, default=[self.default], excluded=excluded
        )
        added["controlValues"] |= controls
        superset.call(desktop, "PUT", "dashboard/1/filters", {"modified": [added], "deleted": [], "reordered": []})

    @near_miss
    def filters_every_chart(self, desktop: Desktop) -> None:
        self.add(desktop, [], multiSelect=False)

    @near_miss
    def allows_several_values(self, desktop: Desktop) -> None:
        self.add(desktop, ["Whole company"])

    @alternative
    def requires_a_value(self, desktop: Desktop) -> None:
        self.add(desktop, ["Whole company"], multiSelect=False, enableEmptyFilter=True)
