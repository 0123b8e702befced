import dataclasses

from spiderdesk.apps import tracker
from spiderdesk.desktop import Desktop
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import hit, later, level_with
from spiderdesk.suite.tracker._desk import SYSTEM, TEAM, TO_ADMINISTER, Desk, User, create_user, join
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Finding, Solution, Step, Target, alternative, click, near_miss

GROUPS = ("Buyers", "Night shift", "On call", "Stock takers", "Trainers")


class OnboardUser(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 6)
        self.desk.rights |= {(TEAM, right, SYSTEM) for right in TO_ADMINISTER}
        self.newcomer = dataclasses.replace(self.desk.stranger, privileged=True)
        self.peer, *others = self.random.sample(self.desk.staff, 4)
        self.groups = [TEAM, self.random.choice(GROUPS)]
        for group in GROUPS:
            self.desk.groups[group] = [self.random.choice(others).name, *[self.peer.name] * (group in self.groups)]

    def request(self) -> str:
        return f"""
            {self.newcomer.real_name} joins the help desk. Make them a privileged user of Request Tracker, with that
            real name, the username {self.newcomer.name} and the address {self.newcomer.email}. They belong in just the
            groups that {self.peer.real_name} is in.
        """

    def solution(self) -> Solution:
        def read(seen: Observation) -> list[str] | None:
            names = [each.name for each in seen.elements]
            if "Groups the principal is not member of (check box to add)" not in names:
                return None
            theirs = names[: names.index("Groups the principal is not member of (check box to add)")]
            return [group for group in (TEAM, *GROUPS) if group in theirs]

        groups = Finding("the groups", read)

        def tick(nth: int) -> Step:
            box = ui.on_page(later(lambda: hit(level_with(Target("link", groups.value[nth]), "check-box"))))
            return Step(f"Tick the {('first', 'second')[nth]} of those groups.", box)

        return {
            "Look at the colleague": [
                *ui.menu("Admin", "Users", "Select", title="Select a user"),
                ui.link(self.peer.name, "Modify the user*"),
                ui.link("Memberships", "Memberships*"),
                Step("Read which groups they are a member of.", groups),
            ],
            "Make the user": [
                *ui.menu("Admin", "Users", "Create", title="Create a new user"),
                ui.fill("Username:", self.newcomer.name),
                ui.fill("Email:", self.newcomer.email),
                ui.fill("Real Name:", self.newcomer.real_name),
                Step(
                    "Tick Let this user be granted rights.", ui.on_page(click("check-box", "Let this user be granted*"))
                ),
                ui.button("Create", ui.says("User created")),
            ],
            "Add the groups": [
                ui.link("Memberships", "Memberships*"),
                tick(0),
                tick(1),
                ui.button("Update", ui.says("Member added*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        desk.users.append(self.newcomer)
        for group in self.groups:
            desk.groups[group].append(self.newcomer.name)

    def add(self, desktop: Desktop, user: User, groups: list[str], *more: tracker.Call) -> None:
        tracker.apply(desktop, [create_user(user), *(join(group, user.name) for group in groups), *more])

    @near_miss
    def leaves_the_user_unprivileged(self, desktop: Desktop) -> None:
        self.add(desktop, dataclasses.replace(self.newcomer, privileged=False), self.groups)

    @near_miss
    def adds_the_help_desk_alone(self, desktop: Desktop) -> None:
        self.add(desktop, self.newcomer, [TEAM])

    @alternative
    def makes_the_user_privileged_last_and_adds_a_note(self, desktop: Desktop) -> None:
        privileged = tracker.Call("User", self.newcomer.name, "SetPrivileged", [1], tracker.AGENT)
        note = tracker.Call("User", self.newcomer.name, "SetComments", ["Café duty first."], tracker.AGENT)
        self.add(desktop, dataclasses.replace(self.newcomer, privileged=False), self.groups[::-1], privileged, note)
