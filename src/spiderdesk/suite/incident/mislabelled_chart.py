import glob
from collections.abc import Mapping

from spiderdesk.actions import Click
from spiderdesk.observation import Observation
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import BoardFault, Spot, values_of
from spiderdesk.tasks import Finding, Solution, Step, alternative, click, near_miss, press, see, write
from spiderdesk.tasks.steps import Gesture
from spiderdesk.world.dashboards import boards
from spiderdesk.world.dashboards.panels import Panel
from spiderdesk.world.estate import Estate


def _twin(spot: Spot) -> Panel | None:
    """The same chart for the other month."""
    what, name = spot.panel.name.rpartition(", ")[0], spot.panel.name
    return next((each for each in spot.board.panels if each.name.startswith(f"{what}, ") and each.name != name), None)


class MislabelledChart(BoardFault):
    """Two charts that look alike have changed places on a dashboard, and each is shown under the other's title."""

    needs_the_screen = "each chart is right by itself, and only the dashboard's layout misleads"
    aspect = "titles"

    def draw(self) -> None:
        self.choose(_twin)
        twin = _twin(self.spot)
        assert twin
        self.twin = twin

    def complaint(self) -> Complaint:
        by = self.panel.by
        slices = {by: self.random.choice(values_of(self.panel.dataset, by)[:4])} if by else {}
        return self.about(
            self.figure(None, **slices), "I mean {spot}.", "I took it from {spot}.", "I am looking at {spot}."
        )

    def arrange(self, estate: Estate, places: Mapping[str, tuple[Panel, str]]) -> None:
        """By the name of the chart that belongs there: the chart that lies there, and its title."""
        parts = self.board.positions()
        for meta in (part.get("meta", {}) for part in parts.values() if isinstance(part, dict)):
            if place := places.get(meta.get("sliceName", "")):
                meta |= {"chartId": boards.id_of(place[0]), "sliceName": place[0].name, "sliceNameOverride": place[1]}
        self.save_dashboard(estate, position_json=parts)

    def plant(self, estate: Estate) -> None:
        one, other = self.panel, self.twin
        self.arrange(estate, {one.name: (other, one.name), other.name: (one, other.name)})

    def fix(self, title: Finding[str]) -> Solution:
        def own_name(seen: Observation) -> str | None:
            found = seen.find("entry", "Chart title")
            return found.text if found else None

        name = Finding("the chart's own name", own_name)

        def where(seen: Observation) -> list[tuple[int, int]] | None:
            found = [seen.find("entry", text=glob.escape(each.value)) for each in (title, name)]
            return [each.box.center for each in found if each] if all(found) else None

        places = Finding("where the two titles are", where)

        def retitle(nth: int, text: Finding[str], sentence: str) -> Step:
            def field(seen: Observation) -> Gesture:
                return Gesture([Click(*places.value[nth])])

            return Step(sentence, field, press("ctrl+a"), write(lambda: text.value), press("enter"))

        return {
            "Find the cause": [
                pages.open_chart(title, name),
                Step("Go back to the dashboard.", click("push-button", "Back"), see("push-button", "More Options")),
            ],
            "Fix the titles": [
                Step("Click Edit dashboard.", pages.edit_dashboard().moves, places),
                retitle(0, name, "Give the chart the title that it ought to have."),
                retitle(1, title, "Do the same for the other one that is wrong."),
                pages.save_dashboard(),
            ],
        }

    @near_miss
    def retitles_only_one(self, estate: Estate) -> None:
        one, other = self.panel, self.twin
        self.arrange(estate, {one.name: (other, other.name), other.name: (one, other.name)})

    @near_miss
    def changes_the_charts_dates_instead(self, estate: Estate) -> None:
        self.save_chart(estate, self.twin.chart)

    @alternative
    def moves_the_charts_back(self, estate: Estate) -> None:
        self.save_dashboard(estate, position_json=self.board.positions())


class MislabelledChartIncident(Incident):
    fault_type = MislabelledChart
