from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.apps.tracker import Call
from spiderdesk.checks import compare_json
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident._helpdesk import HelpdeskFault, home, notes_on
from spiderdesk.suite.neighbours import after, later
from spiderdesk.tasks import Check, Finding, Solution, Step, alternative, click, near_miss
from spiderdesk.world import helpdesk
from spiderdesk.world.estate import Estate
from spiderdesk.world.helpdesk import access, filling, tickets

RIGHT = "ShowTicket"
SUBJECTS = ("Can't find a ticket", "Where has {ref} gone?", "Ticket about {ref}", "Search comes up empty")
OPENINGS = (
    "The {site} store tells me that they raised a ticket about {ref}, but when I search for it I get nothing.",
    "I can't find the ticket on {ref} in Request Tracker. {site} are certain that they put one in.",
    "There is supposed to be a ticket from {site} about {ref}. My search says that there isn't.",
)
QUESTIONS = (
    "What is the amount on it, to the cent?",
    "I shouldn't have to ask you each time, but for now, what exactly is its Amount?",
    "Can you tell me how much it is for, to the cent?",
)


class RevokedRight(HelpdeskFault):
    """A group has lost its right to see a queue's tickets, so its members' searches quietly find nothing there."""

    def draw(self) -> None:
        places = [
            (group, person, queue)
            for group, (members, queues) in access.READERS.items()
            for person in members
            for queue in queues
            if queue is not access.DATA and person not in queue.workers
        ]
        self.group, self.person, self.queue = self.random.choice(places)
        statuses = ("resolved",) if self.mistaken else ("new", "open", "stalled")
        fitting = [each for each in tickets.tickets() if each.queue is self.queue and each.status in statuses]
        self.ticket = self.random.choice(
            [each for each in fitting if each.site != tickets.HEAD_OFFICE and each.amount][-8:]
        )
        self.right = f"{self.group}: {RIGHT} on {self.queue.name}"

    def complaint(self) -> Complaint:
        words = {"ref": self.ticket.reference, "site": self.ticket.site}
        subject, opening, question = (
            self.random.choice(each).format(**words) for each in (SUBJECTS, OPENINGS, QUESTIONS)
        )
        method = f"I typed just {self.ticket.reference} in the box at the top of the page, and it found 0 tickets."
        reason = Reason(
            r"resolved|closed|inactive|only\W+(\w+\W+){0,4}(active|open)\b",
            "The ticket is resolved, and the search box finds only active ones.",
        )
        assert self.ticket.amount
        text = f"{opening}\n\n{question}"
        return Complaint(
            self.person, subject, text, self.ticket.amount, method, reason=reason if self.mistaken else None
        )

    def plant(self, estate: Estate) -> None:
        group = f"SELECT id FROM Groups WHERE Domain = 'UserDefined' AND Name = '{self.group}'"
        queue = f"SELECT id FROM Queues WHERE Name = '{self.queue.name}'"
        its = f"(PrincipalId, RightName, ObjectType, ObjectId) = (({group}), '{RIGHT}', 'RT::Queue', ({queue}))"
        helpdesk.change(estate.desktop, f"DELETE FROM ACL WHERE {its}")

    def may_change(self) -> Iterable[str]:
        return [f"tracker/rights/{self.right}"]

    def scratch(self) -> Iterable[str]:
        return notes_on([self.ticket.id])

    def checks(self) -> Iterable[Check]:
        held = ui.state(f'.rights | map(select(. == "{self.right}"))')
        yield Check("The group can read the queue again", held, compare_json, [self.right], goal=True)

    def look_into(self) -> Solution:
        named = after("Queue:", "link")
        self.its_queue = Finding("its queue", lambda seen: link.name if (link := named.find(seen)) else None)
        self.found = ui.beside("Amount:")
        return {
            "Find the ticket": [
                *home(),
                ui.search(f"any {self.ticket.reference}", "Search for that reference, among closed tickets too."),
                ui.link(f"*{self.ticket.reference}*", "#*", "Open the ticket."),
                Step("Read its queue and its amount.", self.its_queue, self.found),
            ]
        }

    def repair(self) -> Solution:
        def read(seen: Observation) -> str | None:
            names = [each.name for each in seen.elements]
            others = "Groups the principal is not member of (check box to add)"
            theirs = names[: names.index(others)] if others in names else []
            return next((each for each in access.READERS if each in theirs), None)

        group, found = Finding("their group", read), self.look_into()
        queue = self.its_queue
        return found | {
            "See what they should have": [
                *ui.menu("Admin", "Users", "Select", title="Select a user"),
                ui.link(self.person.login, "Modify the user*"),
                ui.link("Memberships", "Memberships*"),
                Step("Read which group gives them access. The handbook says what it may read.", group),
            ],
            "Restore the right": [
                *ui.menu("Admin", "Queues", "Select", title="Admin queues"),
                Step(
                    "Click the ticket's queue.", later(lambda: click("link", queue.value)), ui.shows("Configuration*")
                ),
                ui.link("Group Rights", "Modify group rights*"),
                Step("Click their group.", later(lambda: click("page-tab", group.value))),
                Step("Tick the right that it lacks.", ui.on_page(click("check-box", f"* {RIGHT}"))),
                ui.button("Save Changes", ui.says("Granted right*")),
            ],
        }

    @near_miss
    def grants_it_on_every_queue(self, estate: Estate) -> None:
        tracker.apply(estate.desktop, [filling.grant(self.group, RIGHT)])

    @near_miss
    def puts_them_in_the_queues_team_as_well(self, estate: Estate) -> None:
        joined = Call("Group", self.queue.team, "AddMember", [{"id": ["User", self.person.login]}])
        tracker.apply(estate.desktop, [filling.grant(self.group, RIGHT, self.queue.name), joined])

    @alternative
    def leaves_a_comment_too(self, estate: Estate) -> None:
        noted = Call("Ticket", self.ticket.id, "Comment", {"Content": "Head office is asking."}, tracker.AGENT)
        tracker.apply(estate.desktop, [filling.grant(self.group, RIGHT, self.queue.name), noted])


class RevokedRightIncident(Incident):
    fault_type = RevokedRight
