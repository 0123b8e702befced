from collections.abc import Iterable, Sequence

from spiderdesk.apps import superset
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._bundle import NEWEST, compare_bundle
from spiderdesk.suite.superset._project import SupersetTask
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Solution, Step, Target, alternative, click, near_miss, see

TITLES = ("Buying", "Depots", "Finance", "Fleet", "Loyalty", "Returns", "Stores", "Web shop")


class ExportDashboards(SupersetTask):
    version = 2
    page = "/dashboard/list/"
    seed_changes_work = True

    def prepare(self) -> None:
        self.titles = self.random.sample(TITLES, 7)
        self.published = self.random.sample(self.titles, 3)

    def history(self, desktop: Desktop) -> None:
        for title in self.titles:
            objects.add_chart(desktop, f"{title} orders", "orders", charts.big_number("count"))
            objects.add_dashboard(desktop, title, [[f"{title} orders"]], published=title in self.published)

    def request(self) -> str:
        return """
            We are moving to a new Superset server. Export the published dashboards, and no draft, as one zip file
            that it can import, and leave that as the newest zip file in ~/Downloads. Change no dashboard.
        """

    def solution(self) -> Solution:
        def tick(nth: int, sentence: str) -> Step:
            return Step(sentence, hit(level_with(Target("table-cell", "*Published", nth=nth), "check-box")))

        return {
            "Select them": [
                ui.button("Bulk select"),
                tick(0, "Tick the first published one."),
                tick(1, "Tick the second."),
                tick(2, "Tick the third."),
            ],
            "Export": [
                Step(
                    "Click Export, and wait for the download.",
                    click("push-button", "Export"),
                    see(name="*dashboard_export*.zip*"),
                )
            ],
        }

    def checks(self) -> Iterable[Check]:
        contents = {title: [f"{title} orders"] for title in sorted(self.published)}
        yield Check("The archive has just those, with all that they need", NEWEST, compare_bundle, contents)

    def may_change(self) -> Iterable[str]:
        return ["~/Downloads/*.zip"]

    def export(self, desktop: Desktop, titles: Sequence[str], name: str) -> None:
        ids = ",".join(str(objects.id_of(desktop, "dashboard", title)) for title in titles)
        curl = f"curl -sSfg -b /tmp/cookies -c /tmp/cookies --create-dirs {superset.ADDRESS}"
        shell(desktop, f"{curl}/login/desktop; {curl}'/api/v1/dashboard/export/?q=!({ids})' -o ~/Downloads/{name}.zip")

    @near_miss
    def exports_them_all(self, desktop: Desktop) -> None:
        self.export(desktop, self.titles, "all")

    @near_miss
    def exports_them_one_by_one(self, desktop: Desktop) -> None:
        for number, title in enumerate(self.published):
            self.export(desktop, [title], str(number))

    @near_miss
    def zips_a_list_of_the_titles(self, desktop: Desktop) -> None:
        desktop.write(
            "/tmp/list.txt", "".join(f"dashboard_title: {t}\nslice_name: {t} orders\n" for t in self.published)
        )
        shell(desktop, "mkdir -p Downloads; python3 -m zipfile -c Downloads/move.zip /tmp/list.txt")

    @alternative
    def uses_the_api_after_a_wrong_start(self, desktop: Desktop) -> None:
        self.export(desktop, self.titles, "wrong")
        self.export(desktop, self.published, "move")
