from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.tracker._desk import QUEUES, SYSTEM, TEAM, TO_ADMINISTER, Desk, grant
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Solution, Step, alternative, click, near_miss

# Rights for staff, in the words of Request Tracker's pages.
FURTHER = {"ShowTicketComments": "tickets' private commentary", "ShowOutgoingEmail": "exact outgoing email messages"}


class GrantRights(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 6)
        self.queue, other = self.random.sample(QUEUES, 2)
        self.group = self.random.choice(("Auditors", "Insurers", "Trainees"))
        self.excess = self.random.choice(("CreateTicket", "ReplyToTicket", "CommentOnTicket", "Watch"))
        self.wanted = ("SeeQueue", "ShowTicket", self.random.choice(sorted(FURTHER)))
        self.desk.groups[self.group] = [user.name for user in self.desk.colleagues[:2]]
        self.desk.rights |= {(TEAM, right, SYSTEM) for right in TO_ADMINISTER}
        self.desk.rights |= {(self.group, self.excess, self.queue), (self.group, self.excess, other)}

    def request(self) -> str:
        return f"""
            In Request Tracker, the group {self.group} is to read the queue {self.queue} and do nothing else there. On
            that queue it must have the rights to view the queue, ticket summaries and {FURTHER[self.wanted[2]]},
            and no other. Leave all other rights as they are.
        """

    def solution(self) -> Solution:
        def tick(right: str, sentence: str = "") -> Step:
            return Step(sentence or f"Tick {right}.", ui.on_page(click("check-box", f"* {right}")))

        return {
            "Open the queue's rights": [
                *ui.menu("Admin", "Queues", "Select", title="Admin queues"),
                ui.link(self.queue, "Configuration for queue*"),
                ui.link("Group Rights", "Modify group rights*"),
                Step(f"Click {self.group}.", click("page-tab", self.group), ui.says(self.group)),
            ],
            "Set them": [
                tick(self.excess, "Untick the right that the group has."),
                tick("SeeQueue"),
                tick("ShowTicket"),
                Step("Click Rights for Staff.", click("page-tab", "Rights for Staff")),
                tick(self.wanted[2]),
                ui.button("Save Changes", ui.says("Granted right*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        desk.rights ^= {(self.group, right, self.queue) for right in (*self.wanted, self.excess)}

    def give(self, desktop: Desktop, place: str, rights: tuple[str, ...], *revoked: str) -> None:
        calls = [grant(self.group, right, place) for right in rights]
        tracker.apply(desktop, [*calls, *(grant(self.group, right, self.queue, "RevokeRight") for right in revoked)])

    @near_miss
    def leaves_the_old_right(self, desktop: Desktop) -> None:
        self.give(desktop, self.queue, self.wanted)

    @near_miss
    def grants_them_on_every_queue(self, desktop: Desktop) -> None:
        self.give(desktop, SYSTEM, self.wanted, self.excess)

    @alternative
    def grants_one_too_many_and_revokes_it(self, desktop: Desktop) -> None:
        self.give(desktop, self.queue, (*self.wanted, "OwnTicket"), self.excess, "OwnTicket")
