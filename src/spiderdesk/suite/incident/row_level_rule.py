import datetime
from collections.abc import Iterable

from spiderdesk.observation import Observation
from spiderdesk.suite import superset as ui
from spiderdesk.suite.incident import Complaint, Incident
from spiderdesk.suite.incident import _dashboard_checks as judge
from spiderdesk.suite.incident._dashboards import SupersetFault
from spiderdesk.suite.neighbours import hit, later, level_with
from spiderdesk.tasks import Check, Finding, Solution, Step, Target, alternative, near_miss, see
from spiderdesk.world import calendar, dashboards
from spiderdesk.world.dashboards import access
from spiderdesk.world.dashboards.panels import Form, Panel
from spiderdesk.world.estate import Estate


class RowLevelRule(SupersetFault):
    """One region's row-level rule lets the wrong rows through, which only that region's readers can see."""

    def draw(self) -> None:
        self.choose(lambda spot: spot.panel.form is Form.TILE and spot.panel.dataset in access.REGIONAL)
        self.reader = self.random.choice(access.managers())
        self.region, self.rule = self.reader.region, access.rule_of(self.reader.region)
        other = self.random.choice(sorted({each.region for each in access.managers()} - {self.region}))
        since = self.period[0] + datetime.timedelta(self.random.randint(5, 16))
        self.clause = self.random.choice(
            (
                f"region IN ('{self.region}', '{other}')",
                f"region <> '{other}'",
                f"{access.clause_of(self.region)} AND day >= '{since}'",
                f"{access.clause_of(self.region)} AND extract(isodow from day) < 6",
            )
        )

    def complaint(self) -> Complaint:
        return self.about(
            self.figure(region=self.region),
            "I mean {title}, when I am signed in as myself and choose nothing.",
            "It is {title}, as it comes up on my own computer.",
            "I opened it in the back office this morning, and read {title}.",
            by=self.reader,
        )

    def restrict(self, estate: Estate, clause: str) -> None:
        dashboards.update(estate.desktop, "row_level_security_filters", f"name = '{self.rule}'", {"clause": clause})

    def plant(self, estate: Estate) -> None:
        self.restrict(estate, self.clause)

    def may_change(self) -> Iterable[str]:
        return [f"superset/rules/{self.rule}/clause"]

    def checks(self) -> Iterable[Check]:
        ever = calendar.FIRST_DAY, calendar.LAST_DAY
        for dataset in access.REGIONAL:
            table = Panel("", Form.TABLE, dataset, "total_net_sales", ever, "region")
            name = f"The reader gets all of their region in {dataset.name}, and no other"
            yield judge.dataset_gives(name, table, only=self.region, user=self.reader.login)

    def fix(self, title: Finding[str]) -> Solution:
        def unlike_its_name(seen: Observation) -> str | None:
            for rule in seen.find_all("table-cell", access.rule_of("*")):
                region = rule.name.split()[0]
                clause = level_with(Target("table-cell", rule.name), "table-cell", "region *").find(seen)
                if clause and clause.name != access.clause_of(region):
                    return region
            return None

        region = Finding("the region whose rule is wrong", unlike_its_name)
        pencil = later(lambda: hit(level_with(access.rule_of(region.value), "push-button", "edit")))
        return {
            "Find the cause": [
                *ui.settings("Row Level Security"),
                Step("Compare each rule's clause with what the handbook says of it.", region),
            ],
            "Fix the rule": [
                Step("Click the pencil of the one that is wrong.", pencil, see("entry", text="region *")),
                ui.fill("Clause", lambda: access.clause_of(region.value), "Type the clause that it ought to have."),
                ui.submit("Save"),
            ],
        }

    @near_miss
    def lets_everything_through(self, estate: Estate) -> None:
        self.restrict(estate, "1 = 1")

    @near_miss
    def puts_only_that_month_right(self, estate: Estate) -> None:
        self.restrict(estate, f"{access.clause_of(self.region)} AND day >= '{self.period[0]}'")

    @alternative
    def writes_the_clause_otherwise(self, estate: Estate) -> None:
        self.restrict(estate, f"lower(region) in ('{self.region.lower()}')")


class RowLevelRuleIncident(Incident):
    fault_type = RowLevelRule
