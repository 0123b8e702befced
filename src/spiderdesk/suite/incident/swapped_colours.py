from collections.abc import Mapping

from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_steps as pages
from spiderdesk.suite.incident._dashboards import BoardFault, values_of
from spiderdesk.suite.neighbours import after, hit, later
from spiderdesk.tasks import Finding, Solution, Step, Target, alternative, click, near_miss, see, write
from spiderdesk.world.dashboards.boards import HOUSE_COLOURS, PAINTS
from spiderdesk.world.estate import Estate

CODES = {label: PAINTS[paint] for colours in HOUSE_COLOURS.values() for label, paint in colours.items()}


def _code_of(label: str) -> Target:
    return after(Target("static", f'"{label}"'), "static", '"#*"')


class SwappedColours(BoardFault):
    """A dashboard gives two series each other's house colours, so whoever knows the colours reads the wrong one."""

    needs_the_screen = "every figure is right, and only the colours in which they are drawn mislead"
    aspect = "colours"

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.grain == "week" and spot.panel.by in spot.board.colours)
        # The smaller series are much alike, so one of the two is the largest.
        largest, _, *smaller = values_of(self.panel.dataset, self.panel.by)
        self.pair = self.random.sample([largest, self.random.choice(smaller)], 2)

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(None, **{self.panel.by: self.pair[0]}),
            "I only saw it on the wall screen, from across the room: {spot}.",
            "I am going by a slide that has a picture of {spot}, too small to read the legend.",
            "It caught my eye as I walked past the wall screen, in {spot}.",
        )

    def paint(self, estate: Estate, colours: Mapping[str, str]) -> None:
        self.save_dashboard(estate, json_metadata=self.board.details() | {"label_colors": colours})

    def plant(self, estate: Estate) -> None:
        one, other = self.pair
        self.paint(estate, self.board.label_colours | {one: CODES[other], other: CODES[one]})

    def fix(self, title: Finding[str]) -> Solution:
        def unlike_the_handbook(seen: Observation) -> list[str] | None:
            found = {label: code.name for label in CODES if (code := _code_of(label).find(seen))}
            labels = [label for label, code in found.items() if code != f'"{CODES[label]}"']
            return labels if len(labels) == 2 else None

        wrong = Finding("the labels that have other colours than the handbook's", unlike_the_handbook)

        def repaint(nth: int, sentence: str) -> Step:
            selected = later(lambda: hit(_code_of(wrong.value[nth]), count=2))
            return Step(sentence, selected, write(lambda: CODES[wrong.value[nth]].removeprefix("#")))

        return {
            "Find the cause": [
                pages.edit_dashboard(),
                Step("Open the dashboard's menu.", click("push-button", "Menu actions trigger")),
                Step(
                    "Choose Edit properties.", click("menu-item", "Edit properties"), see("entry", "The display name*")
                ),
                Step(
                    "Unfold Advanced settings, and compare the colours with the handbook's.",
                    click("page-tab", "*Advanced settings*"),
                    wrong,
                ),
            ],
            "Fix the colours": [
                repaint(0, "Give the first label that is wrong its own colour."),
                repaint(1, "Do the same for the other."),
                ui.submit("Apply"),
                pages.save_dashboard(),
            ],
        }

    @near_miss
    def repaints_only_the_one_that_was_named(self, estate: Estate) -> None:
        self.paint(estate, self.board.label_colours | {self.pair[1]: CODES[self.pair[0]]})

    @near_miss
    def leaves_the_colours_to_superset(self, estate: Estate) -> None:
        self.paint(estate, {})

    @alternative
    def lists_all_house_colours_in_lower_case(self, estate: Estate) -> None:
        self.paint(estate, {label: code.lower() for label, code in CODES.items()})


class SwappedColoursIncident(Incident):
    fault_type = SwappedColours
