from spiderdesk.apps import tracker
from spiderdesk.apps.tracker import Call
from spiderdesk.desktop import Desktop
from spiderdesk.suite import tracker as ui
from spiderdesk.suite.neighbours import after, hit
from spiderdesk.suite.tracker._desk import Asset, Desk
from spiderdesk.suite.tracker._project import TrackerTask
from spiderdesk.tasks import Solution, Step, alternative, click, near_miss, press, see, write

MODELS = ("Field 13", "Studio 14", "Workshop 16")


class ReplaceLaptop(TrackerTask):
    version = 2

    def prepare(self) -> None:
        self.desk = Desk(self.company, 8)
        self.victim, *others = self.random.sample(self.desk.colleagues, 6)
        model, other, _ = self.random.sample(MODELS, 3)
        facts = [
            (model, "in-use", [self.victim.name]),
            (model, "new", []),
            (other, "new", []),
            (model, "allocated", []),
        ]
        facts += [(self.random.choice(MODELS), "in-use", [each.name]) for each in others]
        numbers = self.random.sample(range(1, len(facts) + 1), len(facts))
        assets = [
            Asset(number, f"Laptop {310 + 7 * number}", status, holders, {"Model": kind})
            for number, (kind, status, holders) in zip(numbers, facts, strict=True)
        ]
        self.stolen, self.spare, self.unlike = assets[:3]
        self.desk.assets = sorted(assets, key=lambda each: each.id)

    def request(self) -> str:
        return f"""
            The laptop that {self.victim.real_name} ({self.victim.email}) holds was stolen. Among Request Tracker's
            assets, give it the status stolen, and keep its holder on record. Then hand out the spare of the same
            model, which has the status new: it is to be held by that colleague, with the status in-use.
        """

    def solution(self) -> Solution:
        model = ui.beside("Model:")
        found = [ui.shows("Found 1 asset"), click("link", "Laptop *"), ui.shows("Asset #*")]
        searched = ui.menu("Assets", "Simple Search", title="Assets")
        holder = [hit(after("Add a person", "entry")), write(self.victim.email), press("tab")]
        return {
            "Find the laptop": [
                *searched,
                ui.fill("Held By", self.victim.email),
                Step("Click Search, and open the one asset that is found.", click("push-button", "Search"), found),
                Step("Read its model.", model),
            ],
            "Report it": [
                *ui.menu("Actions", "Report stolen", title="Asset #*"),
                Step("See that its status has changed.", ui.says("*to 'stolen'")),
            ],
            "Find the spare": [
                *searched,
                ui.choose("Status", "new"),
                ui.choose("Model", lambda: model.value, "Choose that model as Model."),
                Step("Click Search, and open the one asset that is found.", click("push-button", "Search"), found),
            ],
            "Hand it out": [
                *ui.menu("Actions", "Now in-use", title="Asset #*"),
                Step("Click People.", ui.says("*to 'in-use'"), click("link", "People"), see(name="Add a person")),
                Step("Under Add a person, type the colleague's address beside Held By.", holder),
                ui.button("Save", ui.says("*added*")),
            ],
        }

    def outcome(self, desk: Desk) -> None:
        spare = desk.assets[self.spare.id - 1]
        desk.assets[self.stolen.id - 1].status, spare.status, spare.held_by = "stolen", "in-use", [self.victim.name]

    def swap(self, desktop: Desktop, spare: Asset, *statuses: str) -> None:
        calls = [Call("Asset", spare.id, "SetStatus", [status], tracker.AGENT) for status in statuses]
        calls.append(Call("Asset", spare.id, "AddRoleMember", {"Type": "HeldBy", "User": self.victim.name}))
        tracker.apply(desktop, [*calls, Call("Asset", self.stolen.id, "SetStatus", ["stolen"], tracker.AGENT)])

    @near_miss
    def hands_out_another_model(self, desktop: Desktop) -> None:
        self.swap(desktop, self.unlike, "in-use")

    @near_miss
    def only_allocates_the_spare(self, desktop: Desktop) -> None:
        self.swap(desktop, self.spare, "allocated")

    @alternative
    def allocates_the_spare_first(self, desktop: Desktop) -> None:
        self.swap(desktop, self.spare, "allocated", "in-use")
