from spiderdesk.desktop import App
from spiderdesk.suite import jupyter, windows
from spiderdesk.suite.incident import Incident
from spiderdesk.suite.incident._notebooks import PAGE, NotebookFault, read_cell
from spiderdesk.suite.neighbours import reach
from spiderdesk.tasks import Solution, Step, alternative, near_miss, see
from spiderdesk.world.estate import Estate
from spiderdesk.world.notebooks import STUDIES, Notebooks, extracts, runs
from spiderdesk.world.notebooks.versions import Version

CHART = "*savefig*"
READ, PARSED = '*read_csv("data/*', ', parse_dates=["day"]'
VERSIONS = [Version(study, "read", f'.csv"{PARSED})', '.csv")') for study in STUDIES]


class Runs(App):
    recipe, needs, memory_mb = runs(VERSIONS), (Notebooks,), 0


class DatesAsText(NotebookFault):
    """A notebook reads its dates as text, so September sorts last, and its chart ends there instead of last week."""

    apps, versions, cells = ("jupyter", Runs), VERSIONS, ("read", "daily")
    needs_the_screen = "what is wrong shows in the order of a chart's axis"

    def shown(self) -> float:
        as_text = [{**row, "day": f"{row['day'].month}/{row['day'].day}"} for row in self.rows]
        return extracts.weekly(self.study, as_text)[self.group][-1]

    def repair(self) -> Solution:
        code, reading = read_cell("how it reads the extract", READ, r'\A(.*\.csv")(\).*)\Z')
        return {
            "Find the cause": [
                windows.to_browser(),
                Step("See how the notebook reads its extract.", reading),
                Step(
                    "Scroll to the chart, and read along its axis.", reach(see("entry", text=CHART), over=PAGE, up=-5)
                ),
                Step("Scroll back to where the extract is read.", reach(see("entry", text=READ), over=PAGE, up=5)),
            ],
            "Fix the notebook": [
                Step(
                    "Have the days read as what they are.",
                    jupyter.retype(READ, lambda: code.value[1] + PARSED + code.value[2]),
                )
            ],
            **self.finish(),
        }

    @near_miss
    def does_not_run_it_again(self, estate: Estate) -> None:
        self.fix_without_running(estate)

    @near_miss
    def sorts_only_for_the_table(self, estate: Estate) -> None:
        in_order = "daily.sort_index(key=pd.to_datetime).rolling(7).sum()"
        table = self.study.cells()["table"].replace("weekly.", f"{in_order}.")
        self.run_with(estate, table=table)

    @alternative
    def converts_the_days_before_the_pivot(self, estate: Estate) -> None:
        day = f'{self.study.frame}["day"]'
        self.run_with(estate, daily=f'{day} = pd.to_datetime({day}, format="%m/%d/%Y")\n{self.study.cells()["daily"]}')


class DatesAsTextIncident(Incident):
    fault_type = DatesAsText
