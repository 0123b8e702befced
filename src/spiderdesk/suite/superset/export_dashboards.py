import shlex
from collections.abc import Iterable, Sequence

from spiderdesk.apps import superset
from spiderdesk.checks import compare_json
from spiderdesk.desktop import Desktop
from spiderdesk.suite import superset as ui
from spiderdesk.suite.neighbours import hit, level_with
from spiderdesk.suite.superset import charts, objects
from spiderdesk.suite.superset._project import SupersetTask, recorded
from spiderdesk.suite.terminal import shell
from spiderdesk.tasks import Check, Output, Solution, Step, Target, alternative, click, near_miss, see

TITLES = ("Buying", "Depots", "Finance", "Returns", "Stores", "Web shop")
# The dashboards and the charts in the newest archive.
CONTENTS = """
import glob, json, os, re, zipfile
newest = max(glob.glob("/home/user/Downloads/*.zip"), key=os.path.getmtime, default=None)
archive = zipfile.ZipFile(newest or exit("~/Downloads has no zip file"))
text = "\\n".join(archive.open(name).read(1 << 20).decode() for name in archive.namelist()[:100])
print(json.dumps({key: sorted(re.findall(f"^{key}: (.*)", text, re.M)) for key in ("dashboard_title", "slice_name")}))
"""


class ExportDashboards(SupersetTask):
    page = "/dashboard/list/"

    def prepare(self) -> None:
        self.titles = self.random.sample(TITLES, 4)
        self.published = self.random.sample(self.titles, 2)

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
                tick(1, "Tick the other."),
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
        titles = sorted(self.published)
        contents = {"dashboard_title": titles, "slice_name": [f"{title} orders" for title in titles]}
        evidence = Output(shlex.join(["/usr/bin/python3", "-I", "-c", CONTENTS]), "contents.json")
        yield Check("The archive has just those, with their charts", evidence, compare_json, contents)
        rows = [{"dashboard_title": title, "published": int(title in self.published)} for title in self.titles]
        yield recorded(
            "The dashboards are as they were", "SELECT dashboard_title, published FROM dashboards ORDER BY id", rows
        )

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

    @alternative
    def uses_the_api_after_a_wrong_start(self, desktop: Desktop) -> None:
        self.export(desktop, self.titles, "wrong")
        self.export(desktop, self.published, "move")
