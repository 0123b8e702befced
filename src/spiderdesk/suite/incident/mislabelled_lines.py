from spiderdesk.desktop import App
from spiderdesk.suite import jupyter, windows
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._notebooks import NotebookFault, read_cell
from spiderdesk.tasks import Solution, Step, alternative, near_miss
from spiderdesk.world.estate import Estate
from spiderdesk.world.notebooks import STUDIES, Notebooks, runs
from spiderdesk.world.notebooks.versions import Version

CHART, NAMED = "*ax.legend(*", "ax.legend(ranked, "
VERSIONS = [
    Version(study, "chart", old, new)
    for study in STUDIES
    for old, new in ((NAMED, "ax.legend(daily.columns, "), ("weekly[ranked].plot(", "weekly.plot("))
]


class Runs(App):
    recipe, needs, memory_mb = runs(VERSIONS), (Notebooks,), 0


class MislabelledLines(NotebookFault):
    """A notebook draws its lines in one order and names them in another, so its chart's legend swaps them."""

    apps, versions, cells = ("jupyter", Runs), VERSIONS, ("daily", "chart")
    needs_the_screen = "what is wrong shows only in a chart's legend"
    changes_figures = False

    def ranked(self) -> list[str]:
        return sorted(self.weekly, key=lambda name: -self.weekly[name][-1])

    def shown(self) -> float:
        by_name = sorted(self.weekly)
        lines, names = (self.ranked(), by_name) if self.version.old == NAMED else (by_name, self.ranked())
        return self.weekly[lines[names.index(self.group)]][-1]

    def repair(self) -> Solution:
        code, reading = read_cell("the chart's code", CHART, r"\A(.*ax\.legend\()[\w.]+, (.*)\Z")
        return {
            "Find the cause": [
                windows.to_browser(),
                Step("Scroll to the chart's code, and compare what it draws with what its legend names.", reading),
            ],
            "Fix the chart": [
                Step(
                    "Let the legend take each name from its own line.",
                    jupyter.retype(CHART, lambda: code.value[1] + code.value[2]),
                )
            ],
            **self.finish(),
        }

    @near_miss
    def does_not_draw_it_again(self, estate: Estate) -> None:
        self.fix_without_running(estate)

    @near_miss
    def types_this_weeks_order_in(self, estate: Estate) -> None:
        self.run_with(estate, chart=self.study.cells()["chart"].replace(NAMED, f"ax.legend({self.ranked()}, "))

    @alternative
    def draws_and_names_them_alphabetically(self, estate: Estate) -> None:
        chart = self.study.cells()["chart"].replace("weekly[ranked]", "weekly")
        self.run_with(estate, chart=chart.replace(NAMED, "ax.legend(weekly.columns, "))


class MislabelledLinesIncident(Incident):
    fault_type = MislabelledLines
