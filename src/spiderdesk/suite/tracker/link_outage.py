from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.company import REGIONS
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.tracker._desk import ACTIVE, Desk, Ticket
from spiderdesk.suite.tracker._project import TrackerTask, notes_on
from spiderdesk.tasks import Boundary, Solution, Step, alternative, near_miss


class LinkOutage(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 12)
        self.site, elsewhere = self.random.sample(REGIONS, 2)
        for status in (*ACTIVE, "resolved"):
            self.desk.add(queue="Data", status=status, fields={"Site": self.site})
        self.desk.add(queue="Data", status="open", fields={"Site": elsewhere})
        self.desk.add(queue="Software", status="open", fields={"Site": self.site})
        self.outage = self.desk.add(
            subject="Network is down", queue="Hardware", status="open", fields={"Site": self.site}
        )
        self.desk.shuffle()
        self.blocked = self.desk.active(queue="Data", fields={"Site": self.site})

    def request(self) -> str:
        return f"""
            Ticket {self.outage.id} in Request Tracker is a network outage, and the data team can do nothing at its site
            until it is over. Make each active ticket (new, open or stalled) of the queue Data at that same site depend
            on it.
        """

    def solution(self) -> Solution:
        site, found = ui.beside("Site:"), ui.listed()
        return {
            "Find the tickets": [
                ui.open_ticket(self.outage.id),
                Step("Read its site.", site),
                ui.search(
                    lambda: f"queue:Data cf.Site:{site.value}", "Search for `queue:Data cf.Site:` and that site."
                ),
                Step("Read their numbers.", found),
            ],
            "Link them": [
                ui.open_ticket(self.outage.id),
                ui.link("Links", "Link ticket*"),
                ui.fill(
                    "Depended on by:",
                    lambda: " ".join(map(str, found.value)) + " ",
                    "Type those numbers as Depended on by, with spaces between.",
                ),
                ui.button("Save Changes", ui.says("* depends on *")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        for each in self.blocked:
            desk.ticket(each.id).links.append(f"DependsOn {self.outage.id}")

    def scratch(self) -> Iterable[str]:
        return [*super().scratch(), *notes_on("tickets", self.outage.id)]

    def boundaries(self) -> Iterable[Boundary]:
        here = {"Site": self.site}
        closed_too = [each for each in self.desk.tickets if each.queue == "Data" and each.fields == here]
        yield Boundary("a closed ticket", self.blocked, closed_too)
        yield Boundary("a stalled ticket", self.blocked, [each for each in self.blocked if each.status != "stalled"])
        yield Boundary("another site", self.blocked, self.desk.active(queue="Data"))
        other_queues_too = [each for each in self.desk.active(fields=here) if each is not self.outage]
        yield Boundary("another queue", self.blocked, other_queues_too)

    def link(self, desktop: Desktop, tickets: list[Ticket], end: str) -> None:
        link = {"Type": "DependsOn", end: self.outage.id}
        calls = [tracker.Call("Ticket", each.id, "AddLink", link, tracker.AGENT) for each in tickets]
        tracker.apply(desktop, calls)

    @near_miss
    def links_the_other_way_round(self, desktop: Desktop) -> None:
        self.link(desktop, self.blocked, "Base")

    @near_miss
    def links_every_site(self, desktop: Desktop) -> None:
        self.link(desktop, self.desk.active(queue="Data"), "Target")

    @alternative
    def links_from_each_ticket(self, desktop: Desktop) -> None:
        self.link(desktop, self.blocked, "Target")
