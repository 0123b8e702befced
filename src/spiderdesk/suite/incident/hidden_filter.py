from spiderdesk.apps.superset.layouts import value_filter
from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import BoardFault, values_of
from spiderdesk.suite.neighbours import after
from spiderdesk.tasks import Finding, Solution, Step, Target, alternative, click, near_miss, see_gone
from spiderdesk.world.estate import Estate


class HiddenFilter(BoardFault):
    """One of a dashboard's filters was saved with a default that lacks a value, so every reader opens it filtered."""

    needs_the_screen = "the colleague points to a place on a dashboard, and the cause is in its filter bar"
    aspect = "filters"

    def draw(self) -> None:
        self.choose_filter()
        self.offered = next(
            values_of(panel.dataset, self.column) for panel in self.board.panels if panel.dataset.has(self.column)
        )
        self.left_out = self.random.choice(values_of(self.panel.dataset, self.column)[1:])

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(),
            "I mean {spot}, just as it comes up.",
            "All I did was open it and read {spot}.",
            "It is {spot}. I didn't touch anything.",
        )

    def start_with(self, estate: Estate, values: list[str]) -> None:
        mask = value_filter("", 0, self.column, sorted(values))["defaultDataMask"]
        self.save_filter(estate, self.column, defaultDataMask=mask)

    def plant(self, estate: Estate) -> None:
        self.start_with(estate, [each for each in self.offered if each != self.left_out])

    def fix(self, title: Finding[str]) -> Solution:
        def narrowed(seen: Observation) -> str | None:
            """A filter in which nothing is chosen says how many options it has."""
            names = [each.name for each in seen.find_all("heading") if each.name != "Other dates"]
            texts = {name: after(Target("heading", name), "static").find(seen) for name in names}
            chosen = [name for name, text in texts.items() if text and not text.name.endswith(" options")]
            return chosen[0] if len(chosen) == 1 else None

        name = Finding("the filter that is set", narrowed)
        cleared = [click("static", "Filter has default value"), see_gone("static", "Default Value")]
        return {
            "Find the cause": [Step("In the filter bar, see what is chosen already.", name)],
            "Fix the filter": [
                *pages.open_filter(lambda: name.value, "Click that filter."),
                Step("Take its default away.", cleared),
                ui.submit("Save"),
            ],
        }

    @near_miss
    def deletes_the_filter(self, estate: Estate) -> None:
        self.save_filter(estate, self.column)

    @near_miss
    def keeps_the_default_and_applies_it_to_nothing(self, estate: Estate) -> None:
        mask = value_filter("", 0, self.column, self.offered[:-1])["defaultDataMask"]
        self.save_filter(estate, self.column, defaultDataMask=mask, scope={"rootPath": [], "excluded": []})

    @alternative
    def makes_the_filter_anew(self, estate: Estate) -> None:
        mask = {"extraFormData": {"filters": []}, "filterState": {"value": None}}
        self.save_filter(estate, self.column, id="NATIVE_FILTER-x1Qk7", defaultDataMask=mask, description="")


class HiddenFilterIncident(Incident):
    fault_type = HiddenFilter
