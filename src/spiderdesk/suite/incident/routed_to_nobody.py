import re
from collections.abc import Iterable
from decimal import Decimal

from spiderdesk.apps import tracker
from spiderdesk.apps.tracker import Call
from spiderdesk.checks import compare_json
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason
from spiderdesk.suite.incident._complaint import with_an_occasion
from spiderdesk.suite.incident._helpdesk import HelpdeskFault, home, notes_on
from spiderdesk.suite.neighbours import after, level_with, spot
from spiderdesk.tasks import Check, Finding, Output, Solution, Step, alternative, near_miss
from spiderdesk.world import helpdesk
from spiderdesk.world.estate import Estate
from spiderdesk.world.helpdesk import access, tickets
from spiderdesk.world.helpdesk.tickets import Ticket

QUEUES = (access.STORES, access.IT, access.FINANCE)
SUBJECTS = ("Our worklist doesn't add up", "Amount outstanding", "Figure for the weekly report")
OPENINGS = (
    "Every week I report the total Amount of {team}'s active tickets. My notebook makes it about ${rough}, and our "
    "worklist in Request Tracker comes to less.",
    "I added up the Amount column of {team}'s worklist, and it is short of the ${rough} or so that I have in my notes.",
    "By my own notes {team} has roughly ${rough} on tickets that aren't closed yet. The worklist doesn't agree.",
)
QUESTIONS = ("What is the right total, to the cent?", "Please let me have the true total, to the cent.")


def total(some: Iterable[Ticket]) -> Decimal:
    return sum((each.amount or Decimal(0) for each in some), Decimal(0))


class RoutedToNobody(HelpdeskFault):
    """A queue's default sends its new tickets to a team that has closed, so they are on nobody's worklist."""

    def draw(self) -> None:
        self.queue, self.closed_team = self.random.choice(QUEUES), self.random.choice(access.CLOSED_TEAMS)
        self.active = tickets.worklist(self.queue.team)
        untouched = [each for each in self.active if each.queue is self.queue and each.status == "new"]
        self.lost = untouched[-self.random.randint(2, 4) :]

    def complaint(self) -> Complaint:
        team, truth = self.queue.team, total(self.active)
        closed = [each for each in tickets.tickets() if each.team == team and each.status == "resolved" and each.amount]
        stale = self.random.choice(closed[-4:])
        noted = sorted([*self.active, *[stale] * self.mistaken], key=lambda each: each.id)
        words = {"team": team, "rough": f"{int(round(total(noted), -1)):,}"}
        subject, opening, question = (
            self.random.choice(each).format(**words) for each in (SUBJECTS, OPENINGS, QUESTIONS)
        )
        numbers = ", ".join(str(each.id) for each in noted)
        method = f"I note each of our tickets when its mail comes, and strike it out later. I still have {numbers}."
        reason = Reason(
            r"resolved|closed|inactive|no longer (active|open)",
            f"Your notes still have ticket {stale.id}, for {stale.amount}, which is resolved.",
            [total([stale]), total(noted)],
        )
        by, text = self.queue.workers[0], f"{with_an_occasion(opening, self.random)}\n\n{question}"
        return Complaint(by, subject, text, truth, method, reason=reason if self.mistaken else None)

    def plant(self, estate: Estate) -> None:
        team, lost = f"'{self.queue.team}'", ", ".join(str(each.id) for each in self.lost)
        queue = f"ObjectType = 'RT::Queue' AND ObjectId = (SELECT id FROM Queues WHERE Name = '{self.queue.name}')"
        helpdesk.change(
            estate.desktop,
            f"""UPDATE Attributes SET Content = edited(Content, {team}, '{self.closed_team}')
                WHERE Name = 'CustomFieldDefaultValues' AND {queue}""",
            f"""UPDATE ObjectCustomFieldValues SET Content = '{self.closed_team}'
                WHERE ObjectType = 'RT::Ticket' AND ObjectId IN ({lost}) AND Content = {team}""",
        )

    def may_change(self) -> Iterable[str]:
        teams = (f"tracker/tickets/{each.id}/fields/Team" for each in self.lost)
        return [f"tracker/defaults/{self.queue.name}/Team", *teams]

    def scratch(self) -> Iterable[str]:
        return notes_on(each.id for each in self.active)

    def checks(self) -> Iterable[Check]:
        query = f"SELECT value FROM ({helpdesk.DEFAULTS}) WHERE queue = '{self.queue.name}' AND field = 'Team'"
        default = Output(helpdesk.sql_command(query), "default.json", tracker.SERVER_USER)
        yield Check("New tickets go to the queue's team", default, compare_json, [[self.queue.team]], goal=True)
        lost = ", ".join(str(each.id) for each in self.lost)
        teams = ui.state(f"[.tickets[] | select(.id | IN({lost})).fields.Team] | unique")
        yield Check("The lost tickets are on its worklist", teams, compare_json, [self.queue.team], goal=True)

    def look_into(self) -> Solution:
        def added(seen: Observation) -> str | None:
            cells = [each.name for each in seen.find_all("table-cell") if re.fullmatch(r"\d+\.\d\d", each.name)]
            return str(sum(map(Decimal, cells))) if cells and not seen.partial else None

        self.found = Finding("the total", added)
        return {
            "Add up the worklist": [
                *home(),
                *ui.menu("Search", "Tickets", "New Search", title="Query Builder"),
                Step(
                    "Under Load saved search, choose the team's worklist.",
                    ui.pick(after("Load saved search*", "combo-box"), f"Worklist: {self.queue.team}"),
                ),
                ui.button("Load", ui.says("*Loaded saved search*")),
                ui.link("Show Results", "Found * tickets"),
                Step("Add up its amounts.", self.found),
            ]
        }

    def repair(self) -> Solution:
        """The handbook gives each team's queue."""
        team, shown = self.queue.team, level_with("Team:", "combo-box")

        def default(seen: Observation) -> str | None:
            return next((each for each in access.CLOSED_TEAMS if seen.find(name=each)), None)

        wrong = Finding("the default", default)
        return {
            "Fix the default": [
                *home(),
                *ui.menu("Admin", "Queues", "Select", title="Admin queues"),
                ui.link(self.queue.name, "Configuration for queue*", "Click the team's queue."),
                ui.link("Default Values", "Default Values*"),
                Step("See to which team its new tickets go.", wrong),
                Step("Choose the queue's own.", ui.pick(shown, team)),
                ui.button("Save Changes", ui.says("*efault values changed*")),
            ],
            "Bring the tickets back": [
                ui.search(lambda: f'cf.Team:"{wrong.value}"', "Search for the active tickets that have that team."),
                ui.link("Bulk Update", "Update multiple tickets"),
                Step("Give them the right team.", ui.on_page(spot(shown)), ui.pick(shown, team)),
                ui.button("Update", ui.says("*changed to*")),
            ],
            **self.look_into(),
        }

    def put_right(self, estate: Estate, some: Iterable[Ticket], *, default: bool = True) -> None:
        team, queue = self.queue.team, {"object": ["Queue", self.queue.name]}
        calls = [Call("Ticket", each.id, "AddCustomFieldValue", {"Field": "Team", "Value": team}) for each in some]
        calls += [Call("CustomField", "Team", "SetDefaultValues", {"Object": queue, "Values": team})] * default
        tracker.apply(estate.desktop, calls)

    @near_miss
    def moves_the_tickets_and_leaves_the_default(self, estate: Estate) -> None:
        self.put_right(estate, self.lost, default=False)

    @near_miss
    def takes_every_new_ticket_of_the_queue(self, estate: Estate) -> None:
        new = [each for each in tickets.tickets() if each.queue is self.queue and each.status == "new"]
        self.put_right(estate, [each for each in new if each in self.lost or each.team != self.queue.team])

    @alternative
    def notes_it_on_a_ticket(self, estate: Estate) -> None:
        self.put_right(estate, self.lost)
        noted = Call("Ticket", self.lost[0].id, "Comment", {"Content": "This had gone astray."}, tracker.AGENT)
        tracker.apply(estate.desktop, [noted])


class RoutedToNobodyIncident(Incident):
    fault_type = RoutedToNobody
