from collections.abc import Sequence

from spiderdesk.actions import Click
from spiderdesk.observation import Element, Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import BoardFault, values_of
from spiderdesk.tasks import Finding, Solution, Step, alternative, near_miss, see
from spiderdesk.tasks.steps import Gesture
from spiderdesk.world.dashboards import boards
from spiderdesk.world.dashboards.panels import Panel
from spiderdesk.world.estate import Estate

CARET = 24
"""How far it is to the left of a tab's box, in pixels."""


def _scope(seen: Observation) -> list[tuple[Element, Element]]:
    """Each line of the tree below its root, with its box."""
    pairs = zip(seen.elements, seen.elements[1:], strict=False)
    return [(line, box) for line, box in pairs if (line.role, box.role) == ("tree-item", "check-box")][1:]


def _unfold(seen: Observation) -> Gesture:
    for line, box in _scope(seen):
        if line.name.startswith("caret") and "expanded" not in line.states:
            return Gesture([Click(box.box.center[0] - CARET, box.box.center[1])], line, again=True)
    return Gesture()


def _tick(seen: Observation) -> Gesture:
    for line, box in _scope(seen):
        if not (line.name.startswith("caret") or "checked" in box.states or "Whole company" in line.name):
            return Gesture([Click(*box.box.center)], box, again=True)
    return Gesture()


class FilterScope(BoardFault):
    """A dashboard's filter leaves two charts out of its scope, so they show everything whatever a reader chooses."""

    needs_the_screen = "the colleague points to a place on a dashboard, and the cause is in a filter's dialog"
    aspect = "filters"

    def draw(self) -> None:
        self.choose_filter()
        self.value = self.random.choice(values_of(self.panel.dataset, self.column))
        others = (each for each in self.board.panels if each.is_filtered and each.dataset.has(self.column))
        self.other = self.random.choice([each for each in others if each != self.panel])

    def complaint(self) -> Complaint:
        choice = f"{self.value} under {self.column.capitalize()}"
        return self.about(
            self.figure(None, **{self.column: self.value}),
            f"I picked {choice}, applied it, and read {{spot}}.",
            f"I mean {{spot}}, with {choice}.",
            f"That is {{spot}}, once I have chosen {choice}.",
        )

    def leave_out(self, estate: Estate, panels: Sequence[Panel], roots: Sequence[str] = ("ROOT_ID",)) -> None:
        excluded = [*panels, *(each for each in self.board.panels if not each.is_filtered)]
        scope = {"rootPath": roots, "excluded": sorted(map(boards.id_of, excluded))}
        self.save_filter(estate, self.column, scope=scope)

    def plant(self, estate: Estate) -> None:
        self.leave_out(estate, [self.panel, self.other])

    def fix(self, title: Finding[str]) -> Solution:
        return {
            "Find the cause": [
                *pages.open_filter(self.column.capitalize(), "Click the filter that was used."),
                Step("Click Scoping.", ui.tab("Scoping").moves, see("tree-item")),
                Step("Unfold any tabs, and see which charts it reaches.", _unfold),
            ],
            "Fix the filter": [Step("Tick each chart that it ought to reach.", _tick), ui.submit("Save")],
        }

    @near_miss
    def brings_back_only_the_chart_that_was_named(self, estate: Estate) -> None:
        self.leave_out(estate, [self.other])

    @near_miss
    def deletes_the_filter(self, estate: Estate) -> None:
        self.save_filter(estate, self.column)

    @alternative
    def names_the_tabs_and_only_charts_with_the_column(self, estate: Estate) -> None:
        tabs = [key for key in self.board.positions() if key.startswith("TAB-")]
        lacking = [each for each in self.board.panels if not each.dataset.has(self.column)]
        self.leave_out(estate, lacking, tabs or ["GRID_ID"])


class FilterScopeIncident(Incident):
    fault_type = FilterScope
