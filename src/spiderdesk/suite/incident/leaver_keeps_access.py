import re
from collections.abc import Iterable

from spiderdesk.apps import tracker
from spiderdesk.apps.tracker import Call
from spiderdesk.checks import compare_json
from spiderdesk.observation import Observation
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.incident import Complaint, Incident, Reason, steps
from spiderdesk.suite.incident._complaint import with_an_occasion
from spiderdesk.suite.incident._helpdesk import HelpdeskFault
from spiderdesk.suite.neighbours import after, hit, later
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, click, near_miss, press, see, write
from spiderdesk.world import helpdesk, people
from spiderdesk.world.colleagues import Fact
from spiderdesk.world.estate import Estate
from spiderdesk.world.helpdesk import access, filling

SUBJECTS = ("Access review: one too many", "Store accounts don't add up", "Headcount in Request Tracker")
OPENINGS = (
    "I'm signing off the quarterly access review, and Request Tracker has one more store account than my list.",
    "We are being billed for one more Request Tracker account in the stores than I can account for.",
    "The count of people in the stores who can sign in to Request Tracker is one higher than I make it.",
)
QUESTIONS = ("Who is the extra one? The full name, please.", "Can you tell me whose it is, by first and last name?")
PAYROLL = """
    select split_part(email, '@', 1), name, title, left_on from raw_shop.staff
    where store_code is not null and (title = 'Store Manager' and coalesce(left_on, 'infinity') > '2025-06-01')
"""


class LeaverKeepsAccess(HelpdeskFault):
    """A store's last manager was never taken off the help desk, and still has an account and the store's laptop."""

    interface = "cli+gui"

    def draw(self) -> None:
        # A name with an accent can be spelt in two ways, and one that two people share would be no answer.
        others = {each.name for each in (*people.OFFICE, *people.CONTACTS.values())}
        self.leavers = [each for each in access.managers() if each.left_on and each.name not in others]
        self.leaver = self.random.choice([each for each in self.leavers if re.fullmatch("[A-Za-z ]+", each.name)])
        assert self.leaver.left_on
        self.successor = access.manager_of(self.leaver.store, self.leaver.left_on)
        self.laptop = filling.laptop_of(self.leaver.store)

    def complaint(self) -> Complaint:
        by, deputy = self.random.choice((people.SYSTEMS, people.PERSONNEL, people.CONTROLLER)), access.deputy()
        subject, opening, question = map(self.random.choice, (SUBJECTS, OPENINGS, QUESTIONS))
        method = "My list is the ten people who are Store Managers on today's payroll"
        method += ", and nobody else." if self.mistaken else ", and the one person for whom Mateo asked in November."
        reason = Reason(
            r"cover|acting|deput|stand.?in|temporar|approv|authori[sz]|Mateo|January|associate",
            "That is an associate who is covering for a manager, at Mateo's request.",
        )
        answer, rivals = deputy if self.mistaken else self.leaver, [each.name for each in (*self.leavers, deputy)]
        text = f"{with_an_occasion(opening, self.random)}\n\n{question}"
        return Complaint(
            by, subject, text, answer.name, method, reason=reason if self.mistaken else None, rivals=rivals
        )

    def plant(self, estate: Estate) -> None:
        back = filling.handing_over(self.leaver.store, self.successor.login, self.leaver.login)
        tracker.apply(estate.desktop, [*back, Call("User", self.leaver.login, "SetDisabled", [0])])
        user = f"(SELECT id FROM Users WHERE Name = '{self.leaver.login}')"
        theirs = f"(ObjectType, ObjectId) IN (VALUES ('RT::User', {user}), ('RT::Asset', {self.laptop}))"
        helpdesk.change(
            estate.desktop,
            f"DELETE FROM Transactions WHERE {theirs} AND Created > '{self.leaver.left_on}'",
            f"UPDATE Assets SET LastUpdated = Created WHERE id = {self.laptop}",
            f"UPDATE Users SET LastUpdated = Created WHERE id = {user}",
        )

    def facts(self) -> Iterable[Fact]:
        yield Fact(
            people.RETAIL,
            "who has the stores' laptops",
            "laptop equipment asset handed over returned holds kept successor device computer",
            "A manager's laptop never leaves the store's office. Whoever is the manager today has it.",
        )

    def may_change(self) -> Iterable[str]:
        return [f"tracker/users/{self.leaver.login}/enabled", f"tracker/assets/{self.laptop}/held_by"]

    def scratch(self) -> Iterable[str]:
        """More may be taken from the account, and either may get a note."""
        user = f"tracker/users/{self.leaver.login}"
        parts = [f"{user}/privileged", f"{user}/details/Comments", f"tracker/assets/{self.laptop}/details/Description"]
        return [] if self.mistaken else [*parts, f"tracker/groups/{access.MANAGERS}/{self.leaver.login}"]

    def checks(self) -> Iterable[Check]:
        enabled = ui.state(f'.users[] | select(.name == "{self.leaver.login}").enabled')
        yield Check("The leaver's account is disabled", enabled, compare_json, 0, goal=True)
        holders = ui.state(f".assets[] | select(.id == {self.laptop}).held_by")
        yield Check("Their successor holds the laptop", holders, compare_json, [self.successor.login], goal=True)

    def compare_lists(self) -> tuple[list[Step], Finding[dict[str, list[str]]], Finding[list[str]]]:
        """With the payroll's managers by their logins, and the stores' accounts."""

        def rows(seen: Observation) -> dict[str, list[str]] | None:
            screen = seen.find("terminal")
            lines = [line.split("|") for line in (screen.text if screen else "").splitlines() if "|" in line]
            return {login: facts for login, *facts in lines} or None

        def logins(seen: Observation) -> list[str] | None:
            found = [each.name for each in seen.find_all("link", "*.*.???") if "@" not in each.name]
            return found if len(found) > 10 and not seen.partial else None

        payroll, accounts = Finding("the managers", rows), Finding("the stores' accounts", logins)
        address = f"{tracker.ADDRESS}/Admin/Users/?UserField=Organization&UserOp=LIKE&UserString=+store"
        return (
            [
                steps.terminal(),
                steps.ask("With psql, list the stores' managers, with the days on which any left", PAYROLL, payroll),
                *steps.visit(address, "Under Admin, list the stores' users.", ui.shows("Select a user"), accounts),
            ],
            payroll,
            accounts,
        )

    def look_into(self) -> Solution:
        listed, payroll, accounts = self.compare_lists()

        def name(seen: Observation) -> str | None:
            extra = next(each for each in accounts.value if each not in payroll.value)
            found = after(Target("link", extra), "table-cell").find(seen)
            return found.name if found else None

        self.found = Finding("the name", name)
        return {"Compare the lists": [*listed, Step("Read the name of the one who is no manager.", self.found)]}

    def repair(self) -> Solution:
        listed, payroll, accounts = self.compare_lists()

        def leaver() -> str:
            return next(each for each in accounts.value if payroll.value.get(each, [""])[-1])

        def successor() -> str:
            return next(each for each, facts in payroll.value.items() if each[-4:] == leaver()[-4:] and not facts[-1])

        self.found = Finding("the leaver's name", lambda _: payroll.value[leaver()][0])
        holder = [hit(after("Add a person", "entry")), write(lambda: f"{successor()}@{people.DOMAIN}"), press("tab")]
        return {
            "Compare the lists": listed,
            "Pass on the laptop": [
                *ui.menu("Assets", "Simple Search", title="Assets"),
                ui.fill("Held By", lambda: f"{leaver()}@{people.DOMAIN}", "Type the address of the one who has left."),
                Step(
                    "Click Search, and open the asset that is found.",
                    click("push-button", "Search"),
                    [ui.shows("Found 1 asset"), click("link", "Laptop *"), ui.shows("Asset #*")],
                ),
                Step("Click People.", click("link", "People"), see(name="Add a person")),
                Step("Tick the leaver, to remove them.", hit(after("Held By*", "check-box"))),
                Step("Under Add a person, type the address of that store's manager beside Held By.", holder),
                ui.button("Save", ui.says("*added*")),
            ],
            "Close the account": [
                *ui.menu("Admin", "Users", "Select", title="Select a user"),
                Step(
                    "Open the leaver.", ui.on_page(later(lambda: click("link", leaver()))), ui.shows("Modify the user*")
                ),
                Step("Untick Let this user access RT.", ui.on_page(click("check-box", "Let this user access RT"))),
                ui.button("Save Changes", [ui.says("User disabled"), self.found]),
            ],
        }

    def offboard(self, estate: Estate, *more: Call, laptop: bool = True) -> None:
        handed = filling.handing_over(self.leaver.store, self.leaver.login, self.successor.login) * laptop
        tracker.apply(estate.desktop, [*handed, *more, Call("User", self.leaver.login, "SetDisabled", [1])])

    @near_miss
    def forgets_the_laptop(self, estate: Estate) -> None:
        self.offboard(estate, laptop=False)

    @near_miss
    def disables_the_deputy_too(self, estate: Estate) -> None:
        self.offboard(estate, Call("User", access.deputy().login, "SetDisabled", [1]))

    @alternative
    def takes_them_out_of_the_group_too(self, estate: Estate) -> None:
        self.offboard(estate, Call("Group", access.MANAGERS, "DeleteMember", [{"id": ["User", self.leaver.login]}]))


class LeaverKeepsAccessIncident(Incident):
    fault_type = LeaverKeepsAccess
